// The errors that all codecs share.
import { ConversionError } from "../../job/errors.ts";
import { MiB } from "../../job/limits.ts";
import type { Compression } from "../../job/report.ts";
import { pieces, type Source, section } from "../../job/source.ts";
import { formatBytes } from "../../job/text.ts";

export const ENDS_TOO_SOON = "it ends too soon";
export const WRONG_DATA = "its data or a checksum is wrong";

export function damaged(codec: Compression, why: string): ConversionError {
  return new ConversionError("input", `the ${codec} file is cut short or damaged (${why}); copy or compress it again`);
}

export function windowTooLong(codec: Compression, maxBytes: number): ConversionError {
  return new ConversionError(
    "limit",
    `the ${codec} file needs over ${formatBytes(maxBytes)} of memory to unpack; compress it with a shorter window, or unpack it first`,
  );
}

/** Zeros may follow the compressed data, since some programs pad what they write to whole blocks. */
export async function checkOnlyZerosFollow(codec: Compression, source: Source, end: number): Promise<void> {
  for await (const rest of pieces(section(source, end, source.size - end), MiB)) {
    if (rest.some((byte) => byte !== 0)) throw damaged(codec, "other bytes follow its compressed data");
  }
}
