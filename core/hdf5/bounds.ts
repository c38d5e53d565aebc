// A compressed dataset's attribute `chunk_bounds`, by which a query skips chunks. It is text, with a line for each chunk:
//
//   least greatest gaps check
//
// Editing a chunk leaves no mark on a file, so `check` ties a line to the chunk as it was stored. docs/format.md defines it.
import { crc32 } from "node:zlib";
import type { ColumnType } from "../job/column-types.ts";
import { chunkCount, type Dataset } from "./structure.ts";

export const BOUNDS_ATTRIBUTE = "chunk_bounds";
/** Two floats of 25 characters, a flag, a CRC-32, three spaces and a line feed. */
export const MAX_BOUNDS_LINE_BYTES = 65;
/** They include the deflate stream's checksum of all the chunk's elements. */
const CHECKED_TAIL_BYTES = 16;

/** Gaps are left out of the least and the greatest. Where all are gaps, the least is above the greatest. */
type Bounds = readonly [least: number | bigint, greatest: number | bigint, hasGaps: boolean];
type FindBounds = (buffer: ArrayBufferLike, start: number, count: number) => Bounds;

/** A search for a byte is native, and far faster than a loop. */
function ofBooleans(buffer: ArrayBufferLike, start: number, count: number): Bounds {
  const values = Buffer.from(buffer, start, count);
  return [values.includes(0) ? 0 : 1, values.includes(1) ? 1 : 0, false];
}

// V8 slows a loop that meets more than four kinds of array, so short integers and other numbers each have their own.

function ofShortIntegers(values: Int8Array | Uint8Array | Int16Array | Uint16Array): Bounds {
  let least = values[0] ?? 0;
  let greatest = least;
  for (let at = 1; at < values.length; at++) {
    const value = values[at] ?? 0;
    if (value < least) least = value;
    else if (value > greatest) greatest = value;
  }
  return [least, greatest, false];
}

/** NaN is a gap. */
function ofNumbers(values: Int32Array | Uint32Array | Float32Array | Float64Array): Bounds {
  let [least, greatest, hasGaps] = [Infinity, -Infinity, false];
  for (let at = 0; at < values.length; at++) {
    const value = values[at] ?? 0;
    if (value >= least && value <= greatest) continue;
    if (value < least) least = value;
    if (value > greatest) greatest = value;
    if (Number.isNaN(value)) hasGaps = true;
  }
  return [least, greatest, hasGaps];
}

/** The least int64 is a gap, as it is among times. BigInts are slow, so each value is compared as two words. */
function ofLongIntegers(words: Int32Array, isSigned: boolean): Bounds {
  // With its top bit flipped, an unsigned word sorts as a signed one.
  const TOP_BIT = 1 << 31;
  const highFlip = isSigned ? 0 : TOP_BIT;
  let [leastHigh, leastLow, greatestHigh, greatestLow, hasGaps] = [~TOP_BIT, ~TOP_BIT, TOP_BIT, TOP_BIT, false];
  for (let at = 0; at < words.length; at += 2) {
    const low = (words[at] ?? 0) ^ TOP_BIT;
    const high = (words[at + 1] ?? 0) ^ highFlip;
    if (high === TOP_BIT && low === TOP_BIT && isSigned) {
      hasGaps = true;
      continue;
    }
    if (high < leastHigh || (high === leastHigh && low < leastLow)) {
      leastHigh = high;
      leastLow = low;
    }
    if (high > greatestHigh || (high === greatestHigh && low > greatestLow)) {
      greatestHigh = high;
      greatestLow = low;
    }
  }
  const joined = (high: number, low: number): bigint =>
    (BigInt(isSigned ? high : (high ^ TOP_BIT) >>> 0) << 32n) + BigInt((low ^ TOP_BIT) >>> 0);
  return [joined(leastHigh, leastLow), joined(greatestHigh, greatestLow), hasGaps];
}

const FINDERS: Readonly<Partial<Record<ColumnType, FindBounds>>> = {
  bool: ofBooleans,
  int8: (...view) => ofShortIntegers(new Int8Array(...view)),
  uint8: (...view) => ofShortIntegers(new Uint8Array(...view)),
  int16: (...view) => ofShortIntegers(new Int16Array(...view)),
  uint16: (...view) => ofShortIntegers(new Uint16Array(...view)),
  int32: (...view) => ofNumbers(new Int32Array(...view)),
  uint32: (...view) => ofNumbers(new Uint32Array(...view)),
  float32: (...view) => ofNumbers(new Float32Array(...view)),
  float64: (...view) => ofNumbers(new Float64Array(...view)),
  int64: (buffer, start, count) => ofLongIntegers(new Int32Array(buffer, start, 2 * count), true),
  uint64: (buffer, start, count) => ofLongIntegers(new Int32Array(buffer, start, 2 * count), false),
};

/** Only a compressed chunk has a checksum that shows an edit. In a dataset of one chunk there is little to skip. */
export function hasBounds(dataset: Dataset): boolean {
  return dataset.isQueried === true && dataset.deflate > 0 && chunkCount(dataset) > 1 && dataset.type in FINDERS;
}

/**
 * Returns a chunk's line of the attribute.
 * @param elements those of the chunk's rows, without its padding
 * @param stored the chunk after its filters
 */
export function boundsLine({ type, elementBytes }: Dataset, elements: Uint8Array, stored: Uint8Array): string {
  const [find, rows] = [FINDERS[type], elements.length / elementBytes];
  if (find === undefined) throw new Error(`${type} has no bounds`);
  const [least, greatest, hasGaps] = find(elements.buffer, elements.byteOffset, rows);
  const figures = `${least} ${greatest} ${Number(hasGaps)}`;
  const check = crc32(`${type} ${rows} ${stored.length} ${figures}`, crc32(stored.subarray(-CHECKED_TAIL_BYTES)));
  return `${figures} ${check}\n`;
}
