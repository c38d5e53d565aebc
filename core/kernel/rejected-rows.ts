// How a shard keeps the rows that were skipped, one after another:
//
//   u32 line, from the shard's start | u32 length | the reason and the row, as the rest of a line of the rejects file
import { BACKSLASH } from "../input/rows/syntax.ts";
import { KiB } from "../job/limits.ts";
import { missing } from "../job/required.ts";
import { type Source, slice } from "../job/source.ts";

const LINE = 0;
const LENGTH = 4;
const HEADER_BYTES = 8;
const READ_AHEAD = 256 * KiB;
const [TAB, NEWLINE] = [Buffer.from("\t"), Buffer.from("\n")];

const ESCAPES = { "\\": "\\", "\t": "t", "\n": "n", "\r": "r", "\0": "0", '"': '"' };
/** For each byte that is escaped, the one that follows its backslash. Otherwise 0. */
const ESCAPE_LETTERS = new Uint8Array(256);
for (const [byte, letter] of Object.entries(ESCAPES)) ESCAPE_LETTERS[byte.charCodeAt(0)] = letter.charCodeAt(0);

/** Text as a cell of the rejects file. It stays bytes, since a row with its escapes may be too long for a string. */
export function escaped(text: Uint8Array): Buffer {
  const bytes = Buffer.allocUnsafe(2 * text.length);
  let to = 0;
  for (let at = 0; at < text.length; at++) {
    const byte = text[at] ?? missing("a byte of a row");
    const letter = ESCAPE_LETTERS[byte];
    if (letter) bytes[to++] = BACKSLASH;
    bytes[to++] = letter || byte;
  }
  return bytes.subarray(0, to);
}

export function encodeRejectedRow(line: number, reason: string, row: Uint8Array): Buffer {
  const bytes = Buffer.concat([Buffer.alloc(HEADER_BYTES), escaped(Buffer.from(reason)), TAB, escaped(row), NEWLINE]);
  bytes.writeUInt32LE(line, LINE);
  bytes.writeUInt32LE(bytes.length - HEADER_BYTES, LENGTH);
  return bytes;
}

/** Reads `source` once, in order, and in large pieces, since most rows are short. */
export async function* readRejectedRows(source: Source): AsyncGenerator<{ line: number; text: Buffer }> {
  let buffered: Buffer = Buffer.alloc(0);
  let readUpTo = 0;
  const readMore = async (needed: number): Promise<void> => {
    const end = Math.min(source.size, readUpTo + needed + READ_AHEAD);
    buffered = Buffer.concat([buffered, await slice(source, readUpTo, end)]);
    readUpTo = end;
    if (buffered.length < needed) throw new Error("a shard is damaged: its last rejected row is cut short");
  };
  while (buffered.length > 0 || readUpTo < source.size) {
    if (buffered.length < HEADER_BYTES) await readMore(HEADER_BYTES);
    const size = HEADER_BYTES + buffered.readUInt32LE(LENGTH);
    if (buffered.length < size) await readMore(size);
    yield { line: buffered.readUInt32LE(LINE), text: buffered.subarray(HEADER_BYTES, size) };
    buffered = buffered.subarray(size);
  }
}
