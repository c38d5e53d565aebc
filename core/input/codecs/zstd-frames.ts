// Finds the edges of Zstandard's frames, as RFC 8878 lays them out, without unpacking them.
//
//   frame       28 b5 2f fd │ flags │ window, if any │ dictionary, if any │ size of text, if any │ blocks │ checksum, if any
//   block       3 bytes: is last (1 bit), type (2), size (21) │ content
//   skippable   5? 2a 4d 18 │ size of content │ content
import { RUN_BLOCK } from "./assembly/zstd/codes.ts";

export const MAX_HEADER_BYTES = 18;
export const BLOCK_HEADER_BYTES = 3;

const MAGIC = 0xfd2fb528;
const SKIPPABLE_MAGIC = 0x184d2a50;
const SKIPPABLE_SIZE_AT = 4;
const SKIPPABLE_HEADER_BYTES = 8;
const FLAGS_AT = 4;
const WINDOW_AT = 5;
const FLAG = { checksum: 0x04, reserved: 0x08, singleSegment: 0x20 };
const CHECKSUM_BYTES = 4;

export interface FrameHeader {
  readonly length: number;
  /** How far back in its text the frame may refer. */
  readonly windowBytes: number;
  readonly textBytes: number | undefined;
  readonly needsDictionary: boolean;
  readonly hasReservedFlag: boolean;
  readonly checksumBytes: number;
}

export interface BlockHeader {
  readonly isLast: boolean;
  readonly type: number;
  readonly size: number;
  readonly contentBytes: number;
}

/** The whole size of the skippable frame at `at`, if one starts there. */
export function skippableSize(bytes: Buffer, at: number): number | undefined {
  if (at + SKIPPABLE_HEADER_BYTES > bytes.length || (bytes.readUInt32LE(at) & ~0xf) !== SKIPPABLE_MAGIC)
    return undefined;
  return SKIPPABLE_HEADER_BYTES + bytes.readUInt32LE(at + SKIPPABLE_SIZE_AT);
}

const numberIn = (field: Buffer): number => field.reduceRight((sum, byte) => sum * 256 + byte, 0);

/** Undefined unless `bytes` holds a frame's whole header at `at`. */
export function headerAt(bytes: Buffer, at: number): FrameHeader | undefined {
  if (at + WINDOW_AT >= bytes.length || bytes.readUInt32LE(at) !== MAGIC) return undefined;
  const flags = bytes.readUInt8(at + FLAGS_AT);
  const hasWindow = (flags & FLAG.singleSegment) === 0;
  const dictionaryAt = at + WINDOW_AT + Number(hasWindow);
  const sizeAt = dictionaryAt + ((1 << (flags & 3)) >> 1);
  const sizeBytes = flags >> 6 === 0 && hasWindow ? 0 : 1 << (flags >> 6);
  const end = sizeAt + sizeBytes;
  if (end > bytes.length) return undefined;
  // A two-byte size is stored minus 256, since one byte covers the smaller sizes.
  const size = numberIn(bytes.subarray(sizeAt, end)) + (sizeBytes === 2 ? 256 : 0);
  const window = bytes.readUInt8(at + WINDOW_AT);
  return {
    length: end - at,
    windowBytes: hasWindow ? 2 ** (10 + (window >> 3)) * (1 + (window & 7) / 8) : size,
    textBytes: sizeBytes > 0 ? size : undefined,
    needsDictionary: numberIn(bytes.subarray(dictionaryAt, sizeAt)) !== 0,
    hasReservedFlag: (flags & FLAG.reserved) !== 0,
    checksumBytes: flags & FLAG.checksum ? CHECKSUM_BYTES : 0,
  };
}

export function blockAt(bytes: Buffer, at: number): BlockHeader {
  const fields = bytes.readUIntLE(at, BLOCK_HEADER_BYTES);
  const [type, size] = [(fields >> 1) & 3, fields >> 3];
  return { isLast: (fields & 1) === 1, type, size, contentBytes: type === RUN_BLOCK ? 1 : size };
}

/** Counts any skippable frames in front as part of the frame. */
export function frameSize(bytes: Buffer, at: number): number | undefined {
  let start = at;
  for (let size = skippableSize(bytes, start); size !== undefined; size = skippableSize(bytes, start)) start += size;
  const header = headerAt(bytes, start);
  if (header === undefined) return undefined;
  let end = start + header.length;
  for (let isOver = false; !isOver; ) {
    if (end + BLOCK_HEADER_BYTES > bytes.length) return undefined;
    const { isLast, contentBytes } = blockAt(bytes, end);
    end += BLOCK_HEADER_BYTES + contentBytes;
    isOver = isLast;
  }
  end += header.checksumBytes;
  return end <= bytes.length ? end - at : undefined;
}
