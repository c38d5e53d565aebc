// How a shard keeps its row groups and its rejected rows: one frame after another.
//
//   frame    u32 size, with this header | u32 count | f64 address | body, padded to 8
//
// A row group's count is its rows, and its references count from its address. Its body has each column in turn:
//
//   AS_REFERENCE               16 bytes a row
//   AS_FLOAT, AS_INTEGER       8 bytes a row
//   AS_BOOLEAN                 1 byte a row, padded to 8
//   AS_MASKED_INTEGER          an i64 for each row, then for each a byte that is 1 for a gap; padded to 8
//   AS_TIME…                   each row's seconds as an f64, NaN for a gap, then its nanoseconds as a u32; padded to 8
//   AS_BYTES, AS_EXACT_BYTES   each row's end as a u32, then the text; each of the two padded to 8
//
// Sparse and wide matrices are the exceptions: see matrices.ts.
// A frame of no rows, at the end, holds the distinct values of some columns: see engine/columns/distinct-values.ts.
// A rejected row's count is its line, and its body is its text in the rejects file, of which `address` is the length.
import { missing, required } from "../job/required.ts";
import type { Source } from "../job/source.ts";
import {
  AS_BOOLEAN,
  AS_BYTES,
  AS_EXACT_BYTES,
  AS_FLOAT,
  AS_INTEGER,
  AS_MASKED_INTEGER,
  AS_REFERENCE,
  AS_TIME,
  AS_TIME_MONTH_FIRST,
} from "./assembly/codes.ts";

export const FRAME_HEADER = 16;
const SIZE = 0;
const COUNT = 4;
const ADDRESS = 8;
const LEAST_BUFFER = 1 << 16;

export const padded = (length: number): number => Math.ceil(length / 8) * 8;

const BYTES_PER_ROW: Readonly<Record<number, number>> = {
  [AS_REFERENCE]: 16,
  [AS_BYTES]: 4,
  [AS_EXACT_BYTES]: 4,
  [AS_FLOAT]: 8,
  [AS_INTEGER]: 8,
  [AS_BOOLEAN]: 1,
  [AS_MASKED_INTEGER]: 9,
  [AS_TIME]: 12,
  [AS_TIME_MONTH_FIRST]: 12,
};

/** What each row adds to a column of a row group, apart from any text. */
export const bytesPerRow = (storage: number): number => BYTES_PER_ROW[storage] ?? missing("a storage's width");

/** Whether a column with this storage has its text in the row group itself. */
export const isBytes = (storage: number): boolean => storage === AS_BYTES || storage === AS_EXACT_BYTES;

export function writeFrameHeader(frame: Buffer, count: number, address: number): void {
  frame.writeUInt32LE(frame.length, SIZE);
  frame.writeUInt32LE(count, COUNT);
  frame.writeDoubleLE(address, ADDRESS);
}

/** The same memory, seen in three ways. */
export interface Views {
  readonly bytes: Buffer;
  readonly words: Uint32Array;
  readonly floats: Float64Array;
}

/** A frame's header fields, and views of its body. Reading the next frame overwrites the body. */
export interface Frame extends Views {
  readonly count: number;
  readonly address: number;
}

export function viewsOf(size: number): Views {
  const memory = new ArrayBuffer(padded(size));
  return { bytes: Buffer.from(memory), words: new Uint32Array(memory), floats: new Float64Array(memory) };
}

/** The frame that `bytes` hold, which start at a multiple of 8 in their memory. */
export function frameIn({ buffer, byteOffset, length }: Uint8Array): Frame {
  const header = Buffer.from(buffer, byteOffset, FRAME_HEADER);
  const [start, size] = [byteOffset + FRAME_HEADER, length - FRAME_HEADER];
  return {
    count: header.readUInt32LE(COUNT),
    address: header.readDoubleLE(ADDRESS),
    bytes: Buffer.from(buffer, start, size),
    words: new Uint32Array(buffer, start, size / 4),
    floats: new Float64Array(buffer, start, size / 8),
  };
}

export async function* readFrames(source: Source): AsyncGenerator<Frame> {
  const header = Buffer.alloc(FRAME_HEADER);
  let body = viewsOf(LEAST_BUFFER);
  if (source.size > 0) await source.read(header, 0);
  for (let at = 0; at < source.size; ) {
    const [size, count, address] = [
      header.readUInt32LE(SIZE),
      header.readUInt32LE(COUNT),
      header.readDoubleLE(ADDRESS),
    ];
    if (size < FRAME_HEADER || at + size > source.size) throw new Error(`a shard is damaged at byte ${at}`);
    if (size > body.bytes.length) body = viewsOf(size * 1.25);
    // The next frame's header comes with this one's body, to halve the reads.
    await source.read(body.bytes.subarray(0, Math.min(size, source.size - at - FRAME_HEADER)), at + FRAME_HEADER);
    body.bytes.copy(header, 0, size - FRAME_HEADER, size);
    yield { count, address, bytes: body.bytes, words: body.words, floats: body.floats };
    at += size;
  }
}

/** Fills `starts` with where each column begins in a row group's body. */
export function locateColumns({ count, words }: Frame, storage: readonly number[], starts: Uint32Array): void {
  let at = 0;
  let column = 0;
  for (const kept of storage) {
    starts[column++] = at;
    const textBytes = isBytes(kept) ? required(words[at / 4 + count - 1], "the end of a column's text") : 0;
    at += padded(count * bytesPerRow(kept)) + padded(textBytes);
  }
}
