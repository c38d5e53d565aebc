// Converts a decimal to the nearest float64, by Clinger's exact case or else the method of Eisel and Lemire.
import { NOISE_PLACES } from "../../input/cells/details";
import { MAX_POWER, MIN_POWER } from "./codes";

/** Filled by the driver: for each power of five, its top 64 bits and then the next 64, cut short and not rounded. */
export const powersOfFive: usize = memory.data((MAX_POWER - MIN_POWER + 1) * 16, 16);

export const EXACT_TENS: usize = memory.data<f64>([
  1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20,
  1e21, 1e22,
]);
const MAX_EXACT_TEN = 22;
const MANTISSA_BITS: u64 = 52;
const EXPONENT_BIAS = 1023;
/** log2(10), times 2 ** 16. */
const BITS_PER_DIGIT = 217706;

/**
 * A product halfway between two floats is a multiple of 512. These bits are 0 in such a multiple, and in it plus one.
 */
const NEAR_HALFWAY: u64 = 0x1fe;

/** 10 ** MAX_PRINTED_DIGITS. */
const MAX_PRINTED: u64 = 100_000_000_000_000_000;
/** Slightly under a half, by a margin larger than the rounding error of the comparison that uses it. */
const SURELY_HALF: f64 = 0.499999;

function highProduct(a: u64, b: u64): u64 {
  const low: u64 = 0xffffffff;
  const middle = (a >> 32) * (b & low) + (((a & low) * (b & low)) >> 32);
  return (a >> 32) * (b >> 32) + (middle >> 32) + (((a & low) * (b >> 32) + (middle & low)) >> 32);
}

function eiselLemire(digits: u64, power: i32): f64 {
  if (digits === 0) return 0;
  if (power < MIN_POWER || power > MAX_POWER) return NaN;
  const shift = clz(digits);
  const normal = digits << shift;
  const five = powersOfFive + <usize>(power - MIN_POWER) * 16;
  let high = inline.always(highProduct(normal, load<u64>(five)));
  // Without the power's next 64 bits, `high` falls short by under 2. That matters only near halfway between two floats.
  if (((high + 1) & NEAR_HALFWAY) === 0) {
    const carried = inline.always(highProduct(normal, load<u64>(five, 8)));
    const low = normal * load<u64>(five) + carried;
    high += <u64>(low < carried);
    // Now the product falls short by under 2 in `low`, so it rounds the right way unless it is that close.
    const halfway = (<u64>1) << (9 + (high >> 63));
    const past = high & (2 * halfway - 1);
    if ((past === halfway && low === 0) || (past === halfway - 1 && low >= <u64>-3)) return NaN;
  }

  // `high` holds the 53 bits to keep, then `spare` more.
  const top = high >> 63;
  const spare = 10 + top;
  const exponent = ((BITS_PER_DIGIT * power) >> 16) + 63 + <i32>top - <i32>shift + EXPONENT_BIAS;
  if (exponent <= 0 || exponent >= 2 * EXPONENT_BIAS) return NaN;
  // The mantissa's leading bit adds one to the exponent, and a carry out of rounding adds another.
  return reinterpret<f64>(((<u64>(exponent - 1)) << MANTISSA_BITS) + (high >> spare) + ((high >> (spare - 1)) & 1));
}

/** `digits` × 10 ** `power`, correctly rounded, or NaN in the few cases that need more precision. */
export function scaled(digits: u64, power: i32): f64 {
  if (digits >> (MANTISSA_BITS + 1) || abs(power) > MAX_EXACT_TEN) return inline.always(eiselLemire(digits, power));
  const ten = load<f64>(EXACT_TENS + <usize>abs(power) * 8);
  return power < 0 ? <f64>(<i64>digits) / ten : <f64>(<i64>digits) * ten;
}

/** Whether the number has so few digits that float64 always keeps them. input/cells/precision.ts has the rule. */
function isShort(digits: u64, power: i32): bool {
  return digits < select<u64>(MAX_PRINTED, (<u64>1) << MANTISSA_BITS, power <= -NOISE_PLACES);
}

function isWithinHalfAPlace(written: u64, writtenPower: i32): bool {
  let digits = written;
  let power = writtenPower;
  for (; digits % 10 === 0; power++) digits /= 10;
  if (isShort(digits, power)) return true;
  if (power < MIN_POWER || power > MAX_POWER) return false;
  const normal = digits << clz(digits);
  const five = powersOfFive + <usize>(power - MIN_POWER) * 16;
  const carried = inline.always(highProduct(normal, load<u64>(five, 8)));
  const low = normal * load<u64>(five) + carried;
  const high = inline.always(highProduct(normal, load<u64>(five))) + <u64>(low < carried);
  // In units of the last bit of `high`: the distance between floats, and how far past the lower one the number lies.
  const spacing = (<u64>1) << (10 + (high >> 63));
  const past = <f64>(high & (spacing - 1)) + <f64>(low >> 32) / 4294967296.0;
  return min(past, <f64>spacing - past) * <f64>digits < SURELY_HALF * <f64>high;
}

/** Whether the nearest float64 certainly keeps the digits of `digits` × 10 ** `power`. If not, the host decides. */
export function surelyRoundTrips(digits: u64, power: i32): bool {
  return inline.always(isShort(digits, power)) || isWithinHalfAPlace(digits, power);
}
