// How a shard keeps its row groups, one after another:
//
//   u32 size, with this header | u32 count of rows | f64 heap address that its references count from | body
//
// The body has each column in turn:
//
//   AS_REFERENCE               16 bytes a row
//   AS_FLOAT, AS_INTEGER       8 bytes a row
//   AS_BOOLEAN                 1 byte a row, padded to 8
//   AS_MASKED_INTEGER          an i64 for each row, then for each a byte that is 1 for a gap; padded to 8
//   AS_TIME…                   each row's seconds as an f64, NaN for a gap, then its nanoseconds as a u32; padded to 8
//   AS_BYTES, AS_EXACT_BYTES   each row's end as a u32, then the text; each of the two padded to 8
//   AS_LIST…                   a u64 for its size; each row's last element as a u32, then for each row a byte that is 1
//                              for a gap; the numbers, or each element's end as a u32; the elements' text. Each of the
//                              last three is padded to 8
//
// Sparse and wide matrices are the exceptions: see matrices.ts.
// A last group of no rows holds the distinct values of some columns, in place of cells: see distinct-values.ts.
import { type ColumnType, definitionOf } from "../job/column-types.ts";
import { missing, required } from "../job/required.ts";
import type { Source } from "../job/source.ts";
import {
  AS_BOOLEAN,
  AS_BYTES,
  AS_EXACT_BYTES,
  AS_FLOAT,
  AS_INTEGER,
  AS_LIST,
  AS_LIST_CUT_AT_SPACES,
  AS_MASKED_INTEGER,
  AS_REFERENCE,
  AS_TIME,
  AS_TIME_MONTH_FIRST,
} from "./assembly/codes.ts";

export const GROUP_HEADER_BYTES = 16;
const SIZE = 0;
const COUNT = 4;
const ADDRESS = 8;
const MIN_BUFFER_BYTES = 1 << 16;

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
  [AS_LIST]: 5,
  [AS_LIST_CUT_AT_SPACES]: 5,
};

/** What each row adds to a column of a row group, apart from any text. */
export const bytesPerRow = (storage: number): number => BYTES_PER_ROW[storage] ?? missing("a storage's width");

/** Whether a column with this storage has its text in the row group itself. */
export const isBytes = (storage: number): boolean => storage === AS_BYTES || storage === AS_EXACT_BYTES;

export const holdsLists = (storage: number): boolean => storage >= AS_LIST;

/** What each element of a list takes in a row group. A float16 is kept as a float64, and text as where it ends. */
export function elementBytesOf(type: ColumnType): number {
  const { element, bits, bytes } = definitionOf(type);
  return element === "text" ? 4 : bits ? 8 : bytes;
}

export function writeGroupHeader(encoded: Buffer, count: number, address: number): void {
  encoded.writeUInt32LE(encoded.length, SIZE);
  encoded.writeUInt32LE(count, COUNT);
  encoded.writeDoubleLE(address, ADDRESS);
}

/** Three typed views of the same memory. */
export interface Views {
  readonly bytes: Buffer;
  readonly words: Uint32Array;
  readonly floats: Float64Array;
}

/** A row group's header fields, and views of its body. Reading the next group overwrites the body. */
export interface EncodedGroup extends Views {
  readonly count: number;
  readonly address: number;
}

export function viewsOf(size: number): Views {
  const memory = new ArrayBuffer(padded(size));
  return { bytes: Buffer.from(memory), words: new Uint32Array(memory), floats: new Float64Array(memory) };
}

/** Views a row group's bytes in place. They must start at a multiple of 8 in their buffer. */
export function viewGroup({ buffer, byteOffset, length }: Uint8Array): EncodedGroup {
  const header = Buffer.from(buffer, byteOffset, GROUP_HEADER_BYTES);
  const [start, size] = [byteOffset + GROUP_HEADER_BYTES, length - GROUP_HEADER_BYTES];
  return {
    count: header.readUInt32LE(COUNT),
    address: header.readDoubleLE(ADDRESS),
    bytes: Buffer.from(buffer, start, size),
    words: new Uint32Array(buffer, start, size / 4),
    floats: new Float64Array(buffer, start, size / 8),
  };
}

export async function* readGroups(source: Source): AsyncGenerator<EncodedGroup> {
  const header = Buffer.alloc(GROUP_HEADER_BYTES);
  let body = viewsOf(MIN_BUFFER_BYTES);
  if (source.size > 0) await source.read(header, 0);
  for (let at = 0; at < source.size; ) {
    const [size, count, address] = [
      header.readUInt32LE(SIZE),
      header.readUInt32LE(COUNT),
      header.readDoubleLE(ADDRESS),
    ];
    if (size < GROUP_HEADER_BYTES || at + size > source.size) throw new Error(`a shard is damaged at byte ${at}`);
    if (size > body.bytes.length) body = viewsOf(size * 1.25);
    // The next group's header comes with this one's body, to halve the reads.
    await source.read(
      body.bytes.subarray(0, Math.min(size, source.size - at - GROUP_HEADER_BYTES)),
      at + GROUP_HEADER_BYTES,
    );
    body.bytes.copy(header, 0, size - GROUP_HEADER_BYTES, size);
    yield { count, address, bytes: body.bytes, words: body.words, floats: body.floats };
    at += size;
  }
}

/** Fills `starts` with where each column begins in a row group's body. */
export function locateColumns({ count, words }: EncodedGroup, storage: readonly number[], starts: Uint32Array): void {
  let at = 0;
  let column = 0;
  for (const kept of storage) {
    starts[column++] = at;
    if (holdsLists(kept)) {
      at += required(words[at / 4], "the size of a column's lists");
      continue;
    }
    const textBytes = isBytes(kept) ? required(words[at / 4 + count - 1], "the end of a column's text") : 0;
    at += padded(count * bytesPerRow(kept)) + padded(textBytes);
  }
}
