// A float64 as the shortest decimal that reads back as it, by Giulietti's method, Schubfach. The text is JavaScript's,
// except that a whole number ends in `.0` and infinity is `Inf`. cli/reading/cells.ts defines it.
import { LEAST_TEN, MAX_TEN } from "./codes";
import { EIGHT_DIGITS, eightDigits, MINUS, writeUnsigned, ZEROS } from "./integers";

/** Filled by the driver: the top 128 bits of each power of ten, rounded up, with the low half first. */
export const powersOfTen: usize = memory.data((MAX_TEN - LEAST_TEN + 1) * 16, 16);

const FRACTION_BITS: u64 = 52;
const LEADING_BIT: u64 = (<u64>1) << FRACTION_BITS;
const NOT_FINITE = 0x7ff;
/** For a mantissa that is read as an integer. */
const EXPONENT_BIAS = 1075;
/** log10(2) and log10(4/3), times 2^22; and log2(10), times 2^19. */
const DIGITS_PER_BIT = 1_262_611;
const DIGITS_OF_FOUR_THIRDS = 524_031;
const BITS_PER_DIGIT = 1_741_647;

const MAX_DIGITS = 17;
const SIXTEEN_DIGITS: u64 = 10_000_000_000_000_000;
/** JavaScript writes an exponent for a number with more digits than this before its point, or zeros after it. */
const MAX_WHOLE_DIGITS = 21;
const MAX_LEADING_ZEROS = 5;

// Text, with its first character in the lowest byte.
const POINT: u8 = 0x2e;
const POINT_ZERO: u16 = 0x302e;
const E_PLUS: u16 = 0x2b65;
const E_MINUS: u16 = 0x2d65;
const NAN_TEXT: u32 = 0x4e614e;
const INF_TEXT: u32 = 0x666e49;

function highProduct(a: u64, b: u64): u64 {
  const low: u64 = 0xffffffff;
  const middle = (a >> 32) * (b & low) + (((a & low) * (b & low)) >> 32);
  return (a >> 32) * (b >> 32) + (middle >> 32) + (((a & low) * (b >> 32) + (middle & low)) >> 32);
}

/** The top 64 bits of a value times a power of ten, made odd if any were lost below them. */
function scaled(ten: usize, value: u64): u64 {
  const carried = inline.always(highProduct(load<u64>(ten), value));
  const middle = load<u64>(ten, 8) * value + carried;
  return (inline.always(highProduct(load<u64>(ten, 8), value)) + <u64>(middle < carried)) | <u64>(middle > 1);
}

/**
 * The digits of `mantissa × 2^exponent ÷ 10^power`, rounded as far as will still read back.
 * @param isEdge whether the float below is half as far away as the one above
 */
function shortestDigits(mantissa: u64, exponent: i32, power: i32, isEdge: bool): u64 {
  const ten = powersOfTen + <usize>(-power - LEAST_TEN) * 16;
  const shift = <u64>(exponent + ((-power * BITS_PER_DIGIT) >> 19) + 1);
  // In quarters: the value, and the bounds of what rounds to it. A tie goes to an even mantissa.
  const value = inline.always(scaled(ten, (4 * mantissa) << shift));
  const least = inline.always(scaled(ten, (4 * mantissa - 2 + <u64>isEdge) << shift)) + (mantissa & 1);
  const most = inline.always(scaled(ten, (4 * mantissa + 2) << shift)) - (mantissa & 1);
  const below = value >> 2;
  // At most one multiple of ten lies within the bounds.
  const tenBelow = (below / 10) * 10;
  const tenBelowFits = least <= 4 * tenBelow;
  if (below >= 10 && tenBelowFits !== 4 * tenBelow + 40 <= most) return tenBelowFits ? tenBelow : tenBelow + 10;
  const belowFits = least <= 4 * below;
  if (belowFits !== 4 * below + 4 <= most) return below + <u64>!belowFits;
  return below + <u64>(value + (below & 1) > 4 * below + 2);
}

/** Writes `digits × 10^power`, which is not zero. */
function writeDecimal(at: usize, digits: u64, power: i32): usize {
  /** How many digits stand before the point. */
  let whole = power + MAX_DIGITS;
  let all = digits;
  for (; all < SIXTEEN_DIGITS; whole--) all *= 10;
  const upper = <u32>(all / EIGHT_DIGITS);
  const middle = inline.always(eightDigits(upper % <u32>EIGHT_DIGITS));
  const last = inline.always(eightDigits(<u32>(all - <u64>upper * EIGHT_DIGITS)));
  const count = MAX_DIGITS - <i32>(select<u64>(clz(last), 64 + clz(middle), last !== 0) >> 3);
  const first = <u8>((upper / <u32>EIGHT_DIGITS) | <u32>ZEROS);
  const others = i64x2(middle | ZEROS, last | ZEROS);

  if (whole > MAX_WHOLE_DIGITS || whole < -MAX_LEADING_ZEROS) {
    store<u8>(at, first);
    store<u8>(at, POINT, 1);
    v128.store(at, others, 2);
    const end = at + <usize>(count > 1 ? count + 1 : 1);
    store<u16>(end, whole > 0 ? E_PLUS : E_MINUS);
    return writeUnsigned(end + 2, <u64>abs(whole - 1));
  }
  if (whole <= 0) {
    store<u64>(at, ZEROS);
    store<u8>(at, POINT, 1);
    const start = at + <usize>(2 - whole);
    store<u8>(start, first);
    v128.store(start, others, 1);
    return start + <usize>count;
  }
  store<u8>(at, first);
  v128.store(at, others, 1);
  const point = at + <usize>whole;
  if (count <= whole) {
    store<u64>(at, ZEROS, MAX_DIGITS);
    store<u16>(point, POINT_ZERO);
    return point + 2;
  }
  // The digits after the point move up by one.
  const places = i8x16.add(i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15), i8x16.splat(<i8>(whole - 1)));
  store<u8>(point, POINT);
  v128.store(point, i8x16.swizzle(others, places), 1);
  return at + <usize>count + 1;
}

/** Writes at `start`, and returns where the text ends. */
export function writeFloat(start: usize, value: f64): usize {
  if (Number.isNaN(value)) {
    store<u32>(start, NAN_TEXT);
    return start + 3;
  }
  const bits = reinterpret<u64>(value);
  const fraction = bits & (LEADING_BIT - 1);
  const biased = <i32>(bits >> FRACTION_BITS) & NOT_FINITE;
  store<u8>(start, MINUS);
  const at = start + <usize>(bits >> 63);
  if (biased === NOT_FINITE) {
    store<u32>(at, INF_TEXT);
    return at + 3;
  }
  if (abs(value) < <f64>LEADING_BIT && trunc(value) === value) {
    const end = writeUnsigned(at, <u64>(<i64>abs(value)));
    store<u16>(end, POINT_ZERO);
    return end + 2;
  }
  const exponent = max(biased, 1) - EXPONENT_BIAS;
  const isEdge = fraction === 0 && biased > 1;
  const power = (exponent * DIGITS_PER_BIT - (isEdge ? DIGITS_OF_FOUR_THIRDS : 0)) >> 22;
  const digits = inline.always(shortestDigits(biased > 0 ? fraction | LEADING_BIT : fraction, exponent, power, isEdge));
  return inline.always(writeDecimal(at, digits, power));
}
