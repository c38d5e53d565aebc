// Turns a file that is compressed, or not UTF-8, into plain UTF-8.
import { ConversionError, lineError } from "../../job/errors.ts";
import { KiB, MiB } from "../../job/limits.ts";
import type { Compression } from "../../job/report.ts";
import type { Settings } from "../../job/settings.ts";
import { type Source, slice } from "../../job/source.ts";
import { excerpt } from "../../job/text.ts";
import { SIGNATURE_BYTES } from "../codecs/codec.ts";
import { codecOf, detectCompression } from "../codecs/index.ts";
import { CR, countOf, LF } from "../rows/syntax.ts";
import { refuseUtf32 } from "./signatures.ts";

/** A file's compression and character encoding. */
export interface ByteFormat {
  readonly compression: Compression;
  /** The character encoding, by its WHATWG name. */
  readonly encoding: string;
}

export const PLAIN: ByteFormat = { compression: "none", encoding: "utf-8" };

/** The bytes of UTF-8 that one core makes from another encoding in a second, at the slowest in `bench/codecs.ts`. */
export const TRANSCODED_BYTES_PER_SECOND = 136e6;

export function isPlainUtf8({ compression, encoding }: ByteFormat): boolean {
  return compression === "none" && encoding === "utf-8";
}

export async function firstBytes(chunks: AsyncIterable<Buffer>, length: number): Promise<Buffer> {
  // Copy into one buffer as the chunks arrive. Joining them at the end would hold a huge first line in memory twice.
  const head = Buffer.allocUnsafe(length);
  let total = 0;
  for await (const chunk of chunks) {
    total += chunk.copy(head, total);
    if (total >= length) break;
  }
  return head.subarray(0, total);
}

const loadEncodings = () => import("@exodus/bytes/encoding.js");

/** Short text in an encoding that reads any bytes. */
export async function decoded(bytes: Buffer, encoding: string): Promise<string> {
  return new (await loadEncodings()).TextDecoder(encoding).decode(bytes);
}

/** The canonical name of the encoding that the settings give. */
export async function characterEncodingOf({ encoding = "utf-8" }: Settings): Promise<string> {
  const name = encoding === "utf-8" ? encoding : (await loadEncodings()).normalizeEncoding(encoding);
  if (name !== null && name !== "replacement") return name;
  throw new ConversionError(
    "settings",
    `--encoding ${excerpt(encoding)} is not known; give a WHATWG name such as utf-8, utf-16le, windows-1252, macintosh, shift_jis or gbk`,
  );
}

export async function detectByteFormat(source: Source, settings: Settings): Promise<ByteFormat> {
  const start = await slice(source, 0, SIGNATURE_BYTES);
  const compression = detectCompression(start);
  const text = compression === "none" ? start : await firstBytes(codecOf({ compression }).stream(source, 16 * KiB), 4);
  refuseUtf32(text);
  const given = await characterEncodingOf(settings);
  const mayHaveMark = text.length > 0 && text.readUInt8(0) >= 0xef;
  return { compression, encoding: (mayHaveMark && (await loadEncodings()).getBOMEncoding(text)) || given };
}

/** A strict decoder does not say where it failed, so a lenient one reads the file again to find out. */
async function locateInvalid(
  source: Source,
  { compression, encoding }: ByteFormat,
  validBytes: number,
): Promise<ConversionError> {
  const decoder = new (await loadEncodings()).TextDecoder(encoding);
  let [lfs, crs, read, shown] = [0, 0, 0, ""];
  for await (const chunk of codecOf({ compression }).stream(source, MiB)) {
    const text = decoder.decode(chunk, { stream: true });
    read += chunk.length;
    const at = read > validBytes ? text.indexOf("\ufffd") : -1;
    const valid = Buffer.from(at < 0 ? text : text.slice(0, at));
    lfs += countOf(LF, valid);
    crs += countOf(CR, valid);
    if (at < 0) continue;
    shown = `: ${excerpt(text.slice(Math.max(text.lastIndexOf("\n", at) + 1, at - 40), at + 1))}`;
    break;
  }
  return lineError(
    1 + (lfs || crs),
    `the text is not valid ${encoding}${shown}. Give --encoding with the file's encoding`,
  );
}

/** The file's text as UTF-8. */
export function unpack(source: Source, byteFormat: ByteFormat, pieceSize = MiB): AsyncGenerator<Buffer> {
  return toUtf8(codecOf(byteFormat).stream(source, pieceSize), source, byteFormat);
}

/** @param chunks the decompressed bytes of `source`, which is read again only to find the line of an error */
export async function* toUtf8(
  chunks: AsyncIterable<Buffer>,
  source: Source,
  byteFormat: ByteFormat,
): AsyncGenerator<Buffer> {
  if (byteFormat.encoding === "utf-8") return yield* chunks;
  const decoder = new (await loadEncodings()).TextDecoder(byteFormat.encoding, { fatal: true });
  let validBytes = 0;
  try {
    for await (const chunk of chunks) {
      yield Buffer.from(decoder.decode(chunk, { stream: true }));
      validBytes += chunk.length;
    }
    yield Buffer.from(decoder.decode());
  } catch (error) {
    throw error instanceof TypeError ? await locateInvalid(source, byteFormat, validBytes) : error;
  }
}
