import { ZERO } from "./bytes";

/** The 16 bytes from `KEEP_LAST + n` keep the last n lanes of a vector, for any n from -16 to 32. */
export const KEEP_LAST: usize = memory.data<i64>([0, 0, 0, 0, -1, -1, -1, -1]) + 16;
const TENS: usize = memory.data<u64>([
  1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000, 1000000000, 10000000000, 100000000000, 1000000000000,
  10000000000000, 100000000000000, 1000000000000000,
]);

/** More digits than this may not fit in a u64. */
export const MAX_DIGITS: u32 = 19;

export function tenTo(power: u32): u64 {
  return power < 16 ? load<u64>(TENS + power * 8) : load<u64>(TENS + (power - 8) * 8) * 100000000;
}

function nonDigits16(address: usize): u32 {
  return <u32>i8x16.bitmask(i8x16.gt_u(i8x16.sub(v128.load(address), i8x16.splat(<i8>ZERO)), i8x16.splat(9)));
}

/** A bit for each of the `length` bytes at `start` that is no digit, and one for the end. `length` is under 32. */
export function nonDigits(start: usize, length: u32): u32 {
  const first = inline.always(nonDigits16(start)) | (1 << length);
  return length < 16 ? first : first | (inline.always(nonDigits16(start + 16)) << 16);
}

/**
 * Turns two vectors of 16 digits into four 8-digit numbers, one in each lane. The three multipliers join digits into
 * pairs, pairs into fours, and fours into eights.
 */
export function joinEights(first: v128, second: v128, tens: v128, hundreds: v128, tenThousands: v128): v128 {
  const firstFours = i32x4.dot_i16x8_s(i16x8.shr_u(i16x8.mul(first, tens), 8), hundreds);
  const secondFours = i32x4.dot_i16x8_s(i16x8.shr_u(i16x8.mul(second, tens), 8), hundreds);
  return i32x4.dot_i16x8_s(i16x8.narrow_i32x4_s(firstFours, secondFours), tenThousands);
}

function valueOf16(end: usize, count: u32): u64 {
  const digits = v128.and(i8x16.sub(v128.load(end - 16), i8x16.splat(<i8>ZERO)), v128.load(KEEP_LAST + count));
  const eights = inline.always(
    joinEights(digits, digits, i16x8.splat(0x0a01), i32x4.splat(0x1_0064), i32x4.splat(0x1_2710)),
  );
  const both = <u64>i64x2.extract_lane(eights, 0);
  return (both & 0xffffffff) * 100000000 + (both >> 32);
}

/** The value of the `count` digits, 19 at most, that end at `end`. */
export function valueOfDigits(end: usize, count: u32): u64 {
  const last = inline.always(valueOf16(end, min<u32>(count, 16)));
  return count <= 16 ? last : inline.always(valueOf16(end - 16, count - 16)) * tenTo(16) + last;
}
