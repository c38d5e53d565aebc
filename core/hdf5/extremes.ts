// Finds the least and the greatest of a chunk's elements. Every compressed cell passes through here, so each hot loop
// meets few kinds of array, since V8 compiles a loop that meets many to far slower code.
import type { ColumnType } from "../job/column-types.ts";

/** Gaps are left out of the least and the greatest. Where all are gaps, the least is above the greatest. */
type Extremes = readonly [least: number | bigint, greatest: number | bigint, hasGaps: boolean];
/** `start` is a multiple of 8, and `count` is 1 or more. */
type Finder = (buffer: ArrayBufferLike, start: number, count: number) => Extremes;

/** With this bit flipped, an unsigned word sorts as a signed one. Subtracting it then gives the unsigned value. */
const TOP_BIT = 1 << 31;

/** A search for a byte is native. */
function ofBooleans(buffer: ArrayBufferLike, start: number, count: number): Extremes {
  const values = Buffer.from(buffer, start, count);
  return [values.includes(0) ? 0 : 1, values.includes(1) ? 1 : 0, false];
}

/**
 * Returns the index of the first word, from `from` on, in which some lane's `value - least` is above `range`.
 * Each argument has a lane for each short integer of a word, and `tops` has each lane's top bit.
 */
function firstOutside(words: Int32Array, from: number, least: number, range: number, tops: number): number {
  for (let at = from; at < words.length; at++) {
    const word = words[at] ?? 0;
    // With its top bit set, no lane borrows from the next.
    const above = ((word | tops) - (least & ~tops)) ^ (~(word ^ least) & tops);
    const fits = (range & ~above) | (~(range ^ above) & ((range | tops) - (above & ~tops)));
    if ((fits & tops) !== tops) return at;
  }
  return words.length;
}

/** Skips whole words that lie within the extremes so far, as nearly all do. */
function ofShortIntegers(values: Int8Array | Uint8Array | Int16Array | Uint16Array): Extremes {
  const words = new Int32Array(values.buffer, values.byteOffset, values.byteLength >> 2);
  const [lanes, mask, ones] = values.BYTES_PER_ELEMENT === 1 ? [4, 0xff, 0x01010101] : [2, 0xffff, 0x00010001];
  const inEachLane = (value: number): number => Math.imul(value & mask, ones);
  const tops = inEachLane((mask + 1) / 2);
  let least = values[0] ?? 0;
  let greatest = least;
  for (let word = 0; word <= words.length; word++) {
    word = firstOutside(words, word, inEachLane(least), inEachLane(greatest - least), tops);
    for (let at = word * lanes; at < Math.min(values.length, (word + 1) * lanes); at++) {
      least = Math.min(least, values[at] ?? 0);
      greatest = Math.max(greatest, values[at] ?? 0);
    }
  }
  return [least, greatest, false];
}

/** NaN is a gap. */
function ofFloats(values: Float32Array | Float64Array): Extremes {
  let least = Infinity;
  let greatest = -Infinity;
  let hasGaps = false;
  for (let at = 0; at < values.length; at++) {
    const value = values[at] ?? 0;
    if (value >= least && value <= greatest) continue;
    if (value < least) least = value;
    if (value > greatest) greatest = value;
    if (Number.isNaN(value)) hasGaps = true;
  }
  return [least, greatest, hasGaps];
}

function ofWords(words: Int32Array, isSigned: boolean): Extremes {
  const flip = isSigned ? 0 : TOP_BIT;
  let least = (words[0] ?? 0) ^ flip;
  let greatest = least;
  for (let at = 1; at < words.length; at++) {
    const value = (words[at] ?? 0) ^ flip;
    if (value < least) least = value;
    if (value > greatest) greatest = value;
  }
  return [least - flip, greatest - flip, false];
}

/** The least int64 is a gap, as it is among times. BigInts are slow, so each value is compared as two words. */
function ofLongIntegers(words: Int32Array, isSigned: boolean): Extremes {
  const highFlip = isSigned ? 0 : TOP_BIT;
  let leastHigh = ~TOP_BIT;
  let leastLow = ~TOP_BIT;
  let greatestHigh = TOP_BIT;
  let greatestLow = TOP_BIT;
  let hasGaps = false;
  for (let at = 0; at < words.length; at += 2) {
    const low = (words[at] ?? 0) ^ TOP_BIT;
    const high = (words[at + 1] ?? 0) ^ highFlip;
    if (high === leastHigh ? low < leastLow : high < leastHigh) {
      if (high === TOP_BIT && low === TOP_BIT && isSigned) {
        hasGaps = true;
        continue;
      }
      leastHigh = high;
      leastLow = low;
    }
    if (high === greatestHigh ? low > greatestLow : high > greatestHigh) {
      greatestHigh = high;
      greatestLow = low;
    }
  }
  const joined = (high: number, low: number): bigint => (BigInt(high - highFlip) << 32n) + BigInt(low - TOP_BIT);
  return [joined(leastHigh, leastLow), joined(greatestHigh, greatestLow), hasGaps];
}

export const FINDERS: Readonly<Partial<Record<ColumnType, Finder>>> = {
  bool: ofBooleans,
  int8: (...view) => ofShortIntegers(new Int8Array(...view)),
  uint8: (...view) => ofShortIntegers(new Uint8Array(...view)),
  int16: (...view) => ofShortIntegers(new Int16Array(...view)),
  uint16: (...view) => ofShortIntegers(new Uint16Array(...view)),
  int32: (...view) => ofWords(new Int32Array(...view), true),
  uint32: (...view) => ofWords(new Int32Array(...view), false),
  float32: (...view) => ofFloats(new Float32Array(...view)),
  float64: (...view) => ofFloats(new Float64Array(...view)),
  int64: (buffer, start, count) => ofLongIntegers(new Int32Array(buffer, start, 2 * count), true),
  uint64: (buffer, start, count) => ofLongIntegers(new Int32Array(buffer, start, 2 * count), false),
};
