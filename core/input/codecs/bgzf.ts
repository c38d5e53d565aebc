// BGZF is gzip whose members are small blocks, each with its own size in an extra field:
//
//   1f 8b 08 04 │ 6 bytes │ length of extra fields │ … "BC" 02 00 size-1 … │ deflate │ CRC-32 │ size of text
//   0           4         10                       12                                 -8       -4
import { type Source, slice } from "../../job/source.ts";
import { damaged } from "./refusals.ts";

/** No block is larger, and none holds more text. */
export const MAX_BLOCK_BYTES = 65_536;

const MAGIC = Buffer.from("1f8b0804", "hex");
const EXTRA_LENGTH_AT = 10;
const EXTRA_FIELDS_AT = 12;
const FIELD_HEADER_BYTES = 4;
const SIZE_FIELD = Buffer.from("BC\x02\0", "latin1");
const TRAILER_BYTES = 8;
const TEXT_SIZE_BYTES = 4;

const holds = (bytes: Buffer, at: number, part: Buffer): boolean => part.equals(bytes.subarray(at, at + part.length));

export const textSizeOf = (block: Buffer): number => block.readUInt32LE(block.length - TEXT_SIZE_BYTES);

/** The block that starts at `at`. Undefined unless `bytes` holds a whole one there. */
export function blockAt(bytes: Buffer, at: number): Buffer | undefined {
  if (!holds(bytes, at, MAGIC) || at + EXTRA_FIELDS_AT > bytes.length) return undefined;
  const headerEnd = at + EXTRA_FIELDS_AT + bytes.readUInt16LE(at + EXTRA_LENGTH_AT);
  if (headerEnd + TRAILER_BYTES > bytes.length) return undefined;
  let field = at + EXTRA_FIELDS_AT;
  while (field < headerEnd && !holds(bytes, field, SIZE_FIELD))
    field += FIELD_HEADER_BYTES + bytes.readUInt16LE(field + 2);
  if (field >= headerEnd) return undefined;
  const end = at + bytes.readUInt16LE(field + FIELD_HEADER_BYTES) + 1;
  if (end < headerEnd + TRAILER_BYTES || end > bytes.length) return undefined;
  const block = bytes.subarray(at, end);
  return textSizeOf(block) <= MAX_BLOCK_BYTES ? block : undefined;
}

/** Every stretch of `bytes` that looks like a block. Compressed data can do so by chance. */
export function* likelyBlocks(bytes: Buffer): Generator<{ readonly at: number; readonly block: Buffer }> {
  for (let at = bytes.indexOf(MAGIC); at >= 0; at = bytes.indexOf(MAGIC, at + 1)) {
    const block = blockAt(bytes, at);
    if (block) yield { at, block };
  }
}

export async function startsAsBgzf(source: Source): Promise<boolean> {
  return blockAt(await slice(source, 0, MAX_BLOCK_BYTES), 0) !== undefined;
}

/** Refuses a truncated file. A complete BGZF file ends with an empty block, so the last block must hold no text. */
export async function checkNotCut(source: Source, end: number): Promise<void> {
  const tail = await slice(source, Math.max(0, end - MAX_BLOCK_BYTES), end);
  const last = [...likelyBlocks(tail)].find(({ at, block }) => at + block.length === tail.length);
  if (last && textSizeOf(last.block) > 0) throw damaged("gzip", "BGZF's closing block is missing");
}
