// Finds the least and the greatest of some numbers. NaN and the least int64 are gaps, and are left out.
import { sumOfLanes } from "./bytes";

/** The last result: 16 bytes that start with the least, and 16 that start with the greatest. */
export const extremes: usize = memory.data(32, 16);

/** Returns how many gaps there are. Where all are gaps, the least is above the greatest. */
function findExtremesOf<T extends number>(start: usize, end: usize, highest: T, lowest: T): u32 {
  let at = start;
  let lows = v128.splat<T>(highest);
  let highs = v128.splat<T>(lowest);
  let gapBytes = i32x4.splat(0);
  // WebAssembly has no minimum of 64-bit integer lanes.
  for (; (isFloat<T>() || sizeof<T>() < 8) && at + 16 <= end; at += 16) {
    const values = v128.load(at);
    if (isFloat<T>()) {
      lows = v128.pmin<T>(lows, values);
      highs = v128.pmax<T>(highs, values);
      gapBytes = i32x4.sub(gapBytes, i32x4.shl(v128.ne<T>(values, values), 2));
    } else if (sizeof<T>() < 8) {
      lows = v128.min<T>(lows, values);
      highs = v128.max<T>(highs, values);
    }
  }
  v128.store(extremes, lows);
  v128.store(extremes, highs, 16);
  let least = highest;
  let greatest = lowest;
  for (let lane = extremes; lane < extremes + 16; lane += sizeof<T>()) {
    least = min<T>(least, load<T>(lane));
    greatest = max<T>(greatest, load<T>(lane, 16));
  }
  let gaps = <u32>(inline.always(sumOfLanes(gapBytes)) / sizeof<T>());
  for (; at < end; at += sizeof<T>()) {
    const value = load<T>(at);
    if (isFloat<T>() ? Number.isNaN(<f64>value) : isSigned<T>() && sizeof<T>() === 8 && value === lowest) gaps++;
    else {
      least = select<T>(value, least, value < least);
      greatest = select<T>(value, greatest, value > greatest);
    }
  }
  store<T>(extremes, least);
  store<T>(extremes, greatest, 16);
  return gaps;
}

export function findFloatExtremes(start: usize, end: usize, width: usize): u32 {
  if (width === 4) return findExtremesOf<f32>(start, end, Infinity, -Infinity);
  return findExtremesOf<f64>(start, end, Infinity, -Infinity);
}

export function findSignedExtremes(start: usize, end: usize, width: usize): u32 {
  if (width === 1) return findExtremesOf<i8>(start, end, i8.MAX_VALUE, i8.MIN_VALUE);
  if (width === 2) return findExtremesOf<i16>(start, end, i16.MAX_VALUE, i16.MIN_VALUE);
  if (width === 4) return findExtremesOf<i32>(start, end, i32.MAX_VALUE, i32.MIN_VALUE);
  return findExtremesOf<i64>(start, end, i64.MAX_VALUE, i64.MIN_VALUE);
}

export function findUnsignedExtremes(start: usize, end: usize, width: usize): u32 {
  if (width === 1) return findExtremesOf<u8>(start, end, u8.MAX_VALUE, 0);
  if (width === 2) return findExtremesOf<u16>(start, end, u16.MAX_VALUE, 0);
  if (width === 4) return findExtremesOf<u32>(start, end, u32.MAX_VALUE, 0);
  return findExtremesOf<u64>(start, end, u64.MAX_VALUE, 0);
}
