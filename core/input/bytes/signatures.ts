// What a file's first bytes say about it.

import { act, refusal } from "../../job/advice.ts";
import { ConversionError } from "../../job/errors.ts";
import { countOf } from "../rows/syntax.ts";

const starts = (bytes: Buffer, signature: string): boolean =>
  bytes.toString("latin1", 0, signature.length) === signature;

export const byteOrderMarkLength = (bytes: Buffer): number => (starts(bytes, "\xef\xbb\xbf") ? 3 : 0);

const TWICE = "that was compressed again; unpack it once";
const UNREAD = "which is not read; unpack it first";
const SAVE = "save the sheet as tab-separated text or CSV";
const AS_ARCHIVE = "give an archive as an input of its own, with nothing packed around it";
const FOREIGN: readonly (readonly [signature: RegExp, what: string])[] = [
  [/^504b0304/, `a zip archive or an Excel workbook; ${AS_ARCHIVE}, or ${SAVE}`],
  [/^d0cf11e0/, `an Excel workbook; ${SAVE}`],
  [/^425a683.314159/, `bzip2 ${TWICE}`],
  [/^fd377a585a/, `xz ${TWICE}`],
  [/^28b52ffd/, `Zstandard ${TWICE}`],
  [/^1f8b/, `gzip ${TWICE}`],
  [/^04224d18/, `LZ4, ${UNREAD}`],
  [/^5d0000/, `LZMA, ${UNREAD}`],
  [/^1f9d/, `the .Z format of compress, ${UNREAD}`],
  [/^ff060000734e61507059/, `Snappy, ${UNREAD}`],
  [/^377abcaf271c/, `a 7z archive, ${UNREAD}`],
  [/^526172211a07/, `a RAR archive, ${UNREAD}`],
  [/^894844460d0a/, "HDF5 already; give the table's text file"],
  [/^5041523115/, "Parquet; give the table's text file"],
  [/^255044462d/, "a PDF; give the table's text file"],
  [/^.{514}7573746172(00|2020)/, `a tar archive; ${AS_ARCHIVE}`],
];

export function workbookError(): ConversionError {
  return new ConversionError("input", `the file is not text but an Excel workbook or a like document; ${SAVE}`);
}

export function refuseUtf32(bytes: Buffer): void {
  if (starts(bytes, "\xff\xfe\0\0") || starts(bytes, "\0\0\xfe\xff")) {
    throw new ConversionError("input", "the file's encoding is UTF-32, which is not read; save it as UTF-8");
  }
}

/** Refuses a file that is empty or is not text. A few NULs are tolerated. */
export function refuseBinary(head: Buffer): void {
  if (head.length === byteOrderMarkLength(head))
    throw new ConversionError("input", "the file is empty: there is no table to convert");
  const hex = head.toString("hex", 0, 512);
  const [, what] = FOREIGN.find(([signature]) => signature.test(hex)) ?? [];
  if (what !== undefined) throw new ConversionError("input", `the file is not text but ${what}`);
  const nuls = countOf(0, head);
  if (nuls > 3 && nuls > head.length / 8) {
    throw refusal("input", "the file is not UTF-8 text: it is full of NUL bytes", [
      act`if it is UTF-16, give ${{ encoding: "utf-16le" }} or ${{ encoding: "utf-16be" }}`,
    ]);
  }
}
