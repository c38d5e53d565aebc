// Turns the floats in which shards keep their cells into the output's elements. Each function works in place, on the
// floats from `start` up to `end`, and may change a few bytes after them.

/** Adding this to a whole float of under 51 bits leaves the integer in the sum's lowest bits. For NaN those are zeros. */
const INTEGER_SHIFT: f64 = 6755399441055744;

function toShortElements(start: usize, end: usize, width: usize, marksGaps: bool): void {
  const shift = f64x2.splat(INTEGER_SHIFT);
  let lowBytes = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  if (width === 2) lowBytes = i8x16(0, 1, 4, 5, 8, 9, 12, 13, 0, 0, 0, 0, 0, 0, 0, 0);
  if (width === 1) lowBytes = i8x16(0, 4, 8, 12, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
  for (let at = start, out = start; at < end; at += 32, out += 4 * width) {
    const first = v128.load(at);
    const second = v128.load(at, 16);
    const words = marksGaps
      ? i32x4.neg(i32x4.shuffle(f64x2.ne(first, first), f64x2.ne(second, second), 0, 2, 4, 6))
      : i32x4.shuffle(f64x2.add(first, shift), f64x2.add(second, shift), 0, 2, 4, 6);
    v128.store(out, i8x16.swizzle(words, lowBytes));
  }
}

/** Gives integers of `width` bytes. A gap, which is NaN, becomes 0. */
export function toIntegers(start: usize, end: usize, width: usize): void {
  if (width < 8) {
    inline.always(toShortElements(start, end, width, false));
    return;
  }
  const shift = f64x2.splat(INTEGER_SHIFT);
  const limit = f64x2.splat(INTEGER_SHIFT / 3);
  for (let at = start; at < end; at += 16) {
    const pair = v128.load(at);
    if (i64x2.all_true(f64x2.lt(f64x2.abs(pair), limit))) v128.store(at, i64x2.sub(f64x2.add(pair, shift), shift));
    else {
      store<i64>(at, <i64>f64x2.extract_lane(pair, 0));
      store<i64>(at, <i64>f64x2.extract_lane(pair, 1), 8);
    }
  }
}

/** Gives a byte for each, which is 1 for a gap. */
export function toGapMask(start: usize, end: usize): void {
  inline.always(toShortElements(start, end, 1, true));
}

/**
 * The floats are seconds, and their nanoseconds follow them as u32s. Gives int64 counts of a unit of time, with the least
 * int64 for a gap.
 */
export function toTimeCounts(start: usize, end: usize, unitNanoseconds: f64): void {
  const perSecond = <i64>max(1, 1e9 / unitNanoseconds);
  const unitSeconds = max(1, unitNanoseconds / 1e9);
  for (let at = start, part = end; at < end; at += 8, part += 4) {
    const seconds = load<f64>(at);
    let count = <i64>(unitSeconds > 1 ? seconds / unitSeconds : seconds);
    if (perSecond > 1) count = count * perSecond + <i64>(<f64>load<i32>(part) / unitNanoseconds);
    store<i64>(at, select<i64>(i64.MIN_VALUE, count, Number.isNaN(seconds)));
  }
}
