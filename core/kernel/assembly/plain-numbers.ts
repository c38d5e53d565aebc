// Parses runs of numbers in their simplest spellings, each in one or two vectors with no branch on its digits. There
// are three loops, each more general and slower than the last. A cell that a loop cannot parse goes back to values.ts.
// A loop handles a batch of cells in two steps: it checks their spelling and aligns their digits, and then computes
// their values. In a single step, each cell's chain of dependent instructions would be too long for the processor to
// overlap several cells.
import { MAX_CODE_PLACES, MEASURED, WHOLE, ZERO_BEFORE_MARK } from "../../input/cells/spellings";
import { FRACTION, GAP, INTEGER, POINT, POINT_OR_GROUP } from "../../input/cells/traits";
import { byteAt, COMMA_BYTE, LETTER_E, LOWER_CASE, MINUS, PLUS, POINT_BYTE, ZERO } from "./bytes";
import { CELL_SIZE, COLUMN_MAX_ALLOWED, COLUMN_MIN_ALLOWED, SPELLINGS_SHIFT } from "./codes";
import { allowsGaps, checksDigits, IS_MEASURED, TRAIT_BITS } from "./column-facts";
import { joinEights, KEEP_LAST } from "./digits";
import { EXACT_TENS, scaled, surelyRoundTrips } from "./float";

/** `-123`, with up to 15 digits, which float64 holds exactly; and empty cells. */
export const INTEGERS = 0;
/** Also `-1.25`, with up to 15 digits. */
export const SHORT_DECIMALS = 1;
/** Also up to 19 digits after any zeros, and an exponent such as `e-05`; but no empty cells. */
const LONG_DECIMALS = 2;
/** As `SHORT_DECIMALS`, for cells that each belong to another column. */
const ALONG_ROW = 3;
/** The same for columns that were asked to be numbers, whose styles do not matter. */
const ALONG_TYPED_ROW = 4;

const MAX_EXACT_DIGITS: u32 = 15;
const NO_MARK: u32 = 32;

/**
 * A lookup table of u32 words of traits and spellings, indexed by a cell's decimal places, its length, and whether it
 * starts and ends with 0. An entry of 0 means that these loops do not parse such a cell.
 */
const TRAITS_BY_SPELLING: usize = memory.data((NO_MARK + 1) * 128 * 4, 16);
/** Kept in memory, since V8 would build each constant vector afresh inside the loop. */
const VECTORS: usize = memory.data<u32>([0x30303030, 0x76767676, 0x0a010a01, 0x1_0064, 0x1_2710, 0]);
const MARK_VECTOR: usize = 20;

/** Numbers of 15 digits lie within this of zero. */
const SHORT_RANGE: f64 = 1e15;

// What the first step leaves for each cell of a batch. A short number has its 16 digits, one a byte, and the signed
// power of ten that divides them. A long one has 16 more digits before those, its power, its traits and its sign.
const BATCH: usize = 32;
const LAST_DIGITS = 0;
const DIVISOR = 16;
const FIRST_DIGITS = 16;
const POWER = 32;
const TRAITS = 36;
const SIGN_BIT = 40;
const ENTRY: usize = 48;
const batch: usize = memory.data(<i32>((BATCH + 1) * ENTRY), 16);

/** For an empty cell, a positive integer and a negative one. */
const INTEGER_FACTORS: usize = memory.data<f64>([NaN, 1, -1]);
/** An empty cell's divisor, which makes its value NaN. */
const NAN_BITS: u64 = (<u64>0x7ff8) << 48;

/** The traits and spellings of the cells that the last call read. */
export let plainTraits: u32 = 0;

function traitsEntry(places: u32, length: u32, startsWithZero: bool, endsWithZero: bool): usize {
  return TRAITS_BY_SPELLING + (((places << 7) + (length << 2) + ((<u32>startsWithZero) << 1) + <u32>endsWithZero) << 2);
}

/** The spellings of a decimal that is not zero, and has digits on both sides of its mark and no exponent. */
export function decimalSpellings(places: u32, startsWithZero: bool, endsWithZero: bool): u32 {
  if (places > <u32>MAX_CODE_PLACES) return MEASURED;
  return (1 << (2 * places + <u32>endsWithZero)) | (startsWithZero ? ZERO_BEFORE_MARK : 0);
}

function setDecimalEntries(places: u32, length: u32, startsWithZero: bool, traits: u32): void {
  for (let last = 0; last < 2; last++) {
    const spellings = decimalSpellings(places, startsWithZero, last === 0);
    store<u32>(traitsEntry(places, length, startsWithZero, last === 0), traits | (spellings << SPELLINGS_SHIFT));
  }
}

/** The mark for which the table was last filled. */
let tabledMark = u32.MAX_VALUE;

/** @param mark the decimal mark, or 0 where either may be */
export function setPlainMark(mark: u32): void {
  if (mark === tabledMark) return;
  tabledMark = mark;
  store<u32>(VECTORS, (mark ? mark : POINT_BYTE) * 0x01010101, MARK_VECTOR);
  for (let last = 0; last < 2; last++) {
    for (let length: u32 = 1; length <= MAX_EXACT_DIGITS; length++)
      store<u32>(traitsEntry(NO_MARK, length, false, last === 0), INTEGER | (WHOLE << SPELLINGS_SHIFT));
    store<u32>(traitsEntry(NO_MARK, 1, true, last === 0), INTEGER);
    store<u32>(traitsEntry(NO_MARK, 0, false, last === 0), GAP);
  }
  for (let places: u32 = 1; places < 30; places++) {
    setDecimalEntries(places, places + 2, true, mark ? FRACTION : FRACTION | POINT);
    for (let whole: u32 = 1; whole + 1 + places < 32; whole++) {
      const point = places === 3 && whole <= 3 ? POINT_OR_GROUP : POINT;
      setDecimalEntries(places, whole + 1 + places, false, mark ? FRACTION : FRACTION | point);
    }
  }
}

/** Zero shows no style. */
function withoutStyleOfZero(word: u32, digits: v128): u32 {
  return select<u32>(word, word & (TRAIT_BITS | IS_MEASURED), v128.any_true(digits));
}

/**
 * Loads the 16 digits that end at `end`, skipping the decimal mark before the last `places`. All but the last `count`
 * are zeroed.
 */
function digitsBefore(end: usize, places: i32, count: i32, zeros: v128): v128 {
  const closed = v128.bitselect(v128.load(end - 16), v128.load(end - 17), v128.load(KEEP_LAST + places));
  return v128.and(i8x16.sub(closed, zeros), v128.load(KEEP_LAST + count));
}

/** The first step for `INTEGERS`. Their traits follow from all their digits and signs together, so it needs no table. */
function alignIntegers(firstCell: usize, stride: usize, entriesEnd: usize, column: usize): usize {
  const zeros = v128.load32_splat(VECTORS);
  const overNine = v128.load32_splat(VECTORS, 4);
  const shortest = <u32>!inline.always(allowsGaps(column));
  let allDigits = i32x4.splat(0);
  let kinds: u32 = 0;
  let entry = batch;
  for (let cell = firstCell; entry < entriesEnd; entry += ENTRY, cell += stride) {
    const start = <usize>load<u32>(cell);
    const length = load<u32>(cell, 4);
    const negative = <u32>(byteAt(start) === MINUS);
    const count = length - negative;
    if (count > MAX_EXACT_DIGITS || count < (negative | shortest)) break;
    // With a leading zero, the difference is 0 and the count over 1.
    if ((byteAt(start + negative) ^ ZERO) * 16 + 1 < count) break;
    const digits = v128.and(i8x16.sub(v128.load(start + length - 16), zeros), v128.load(KEEP_LAST + count));
    if (i8x16.bitmask(i8x16.add_sat_u(digits, overNine))) break;
    const kind = <u32>(length !== 0) + negative;
    v128.store(entry, digits, LAST_DIGITS);
    store<u64>(entry, load<u64>(INTEGER_FACTORS + kind * 8), DIVISOR);
    allDigits = v128.or(allDigits, digits);
    kinds |= 1 << kind;
  }
  plainTraits |= (kinds & 1 ? GAP : 0) | (kinds > 1 ? INTEGER : 0) | (kinds & 4 ? IS_MEASURED : 0);
  if (v128.any_true(allDigits)) plainTraits |= WHOLE << SPELLINGS_SHIFT;
  return entry;
}

/**
 * The first step for the other loops. Fills entries up to `entriesEnd`, or up to a cell that it cannot parse, and returns where it stopped.
 * @param cellTraits for `ALONG_ROW`, a u32 for each cell, to which its traits are added
 */
function alignDigits(
  loop: i32,
  firstCell: usize,
  stride: usize,
  entriesEnd: usize,
  column: usize,
  cellTraits: usize,
): usize {
  const readsGaps = loop === SHORT_DECIMALS;
  const wanted = INTEGER | FRACTION | (readsGaps && inline.always(allowsGaps(column)) ? GAP : 0);
  const zeros = v128.load32_splat(VECTORS);
  const overNine = v128.load32_splat(VECTORS, 4);
  const marks = v128.load32_splat(VECTORS, MARK_VECTOR);
  let all: u32 = 0;
  let entry = batch;
  let own = cellTraits;
  for (let cell = firstCell; entry < entriesEnd; entry += ENTRY, cell += stride) {
    const start = <usize>load<u32>(cell);
    // A minus alone is no sign, and must not leave what looks like an empty cell.
    const negative = <u32>(byteAt(start) === MINUS) & <u32>(!readsGaps || load<u32>(cell, 4) > 1);
    let end = start + load<u32>(cell, 4);
    let length = load<u32>(cell, 4) - negative;
    if (length > (loop === LONG_DECIMALS ? 31 : MAX_EXACT_DIGITS + 1)) break;

    let exponent: i32 = 0;
    let hasExponent = false;
    if (loop === LONG_DECIMALS && (byteAt(end - 4) | LOWER_CASE) === LETTER_E) {
      const sign = byteAt(end - 3);
      const high = byteAt(end - 2) - ZERO;
      const low = byteAt(end - 1) - ZERO;
      if (length < 5 || high > 9 || low > 9 || (sign - PLUS) & ~(MINUS - PLUS)) break;
      // In ASCII the comma lies between plus and minus, so the difference is 1 or -1.
      exponent = <i32>((high * 10 + low) * (COMMA_BYTE - sign));
      hasExponent = true;
      end -= 4;
      length -= 4;
    }

    let found = (<u32>i8x16.bitmask(i8x16.eq(v128.load(end - 16), marks))) << 16;
    if (loop === LONG_DECIMALS) found |= <u32>i8x16.bitmask(i8x16.eq(v128.load(end - 32), marks));
    const places = select<u32>(clz(found), NO_MARK, clz(found) < length);
    const findsStyle = loop !== ALONG_TYPED_ROW;
    const endsWithZero = findsStyle && byteAt(end - 1) === ZERO;
    let traits = load<u32>(inline.always(traitsEntry(places, length, byteAt(start + negative) === ZERO, endsWithZero)));
    if (!(traits & wanted)) break;
    const count = <i32>(length - <u32>(places !== NO_MARK));
    const last = inline.always(digitsBefore(end, <i32>places, count, zeros));
    v128.store(entry, last, LAST_DIGITS);
    if (loop === LONG_DECIMALS) {
      const first = inline.always(digitsBefore(end - 16, <i32>places - 16, count - 16, zeros));
      if (i8x16.bitmask(i8x16.add_sat_u(i8x16.max_u(first, last), overNine))) break;
      if (hasExponent) traits = IS_MEASURED | FRACTION | select<u32>(POINT, 0, traits & (POINT | POINT_OR_GROUP));
      traits = inline.always(withoutStyleOfZero(traits, v128.or(first, last)));
      v128.store(entry, first, FIRST_DIGITS);
      store<i32>(entry, exponent - <i32>(places % NO_MARK), POWER);
      store<u32>(entry, traits | (negative * IS_MEASURED), TRAITS);
      store<u64>(entry, (<u64>negative) << 63, SIGN_BIT);
    } else {
      if (i8x16.bitmask(i8x16.add_sat_u(last, overNine))) break;
      const divisor = load<u64>(EXACT_TENS + (places % NO_MARK) * 8) | ((<u64>negative) << 63);
      store<u64>(entry, readsGaps ? select<u64>(divisor, NAN_BITS, length) : divisor, DIVISOR);
      if (findsStyle) traits = inline.always(withoutStyleOfZero(traits, last));
      if (loop !== ALONG_TYPED_ROW) traits |= negative * IS_MEASURED;
      if (loop >= ALONG_ROW) store<u32>(own, load<u32>(own) | traits);
      else all |= traits;
      own += 4;
    }
  }
  plainTraits |= all;
  return entry;
}

/**
 * The second step for short numbers, two at a time. Returns the end of the values, or the first that is out of the
 * column's range.
 */
function computeShort(loop: i32, entriesEnd: usize, column: usize, target: usize): usize {
  const tens = v128.load32_splat(VECTORS, 8);
  const hundreds = v128.load32_splat(VECTORS, 12);
  const tenThousands = v128.load32_splat(VECTORS, 16);
  const eightPlaces = v128.load64_splat(EXACT_TENS, 8 * 8);
  let out = target;
  for (let entry = batch; entry < entriesEnd; entry += 2 * ENTRY) {
    const next = entry + ENTRY;
    const eights = inline.always(
      joinEights(v128.load(entry, LAST_DIGITS), v128.load(next, LAST_DIGITS), tens, hundreds, tenThousands),
    );
    const high = f64x2.convert_low_i32x4_s(i32x4.shuffle(eights, eights, 0, 2, 0, 2));
    const low = f64x2.convert_low_i32x4_s(i32x4.shuffle(eights, eights, 1, 3, 1, 3));
    const divisors = v128.load64_lane(next, v128.load64_zero(entry, DIVISOR), 1, DIVISOR);
    const digits = f64x2.add(f64x2.mul(high, eightPlaces), low);
    const values = loop === INTEGERS ? f64x2.mul(digits, divisors) : f64x2.div(digits, divisors);
    if (next < entriesEnd) {
      v128.store(out, values);
      out += 16;
    } else {
      v128.store64_lane(out, values, 0);
      out += 8;
    }
  }
  const lowest = load<f64>(column, COLUMN_MIN_ALLOWED);
  const highest = load<f64>(column, COLUMN_MAX_ALLOWED);
  if (lowest > -SHORT_RANGE || highest < SHORT_RANGE)
    for (let at = target; at < out; at += 8) if (load<f64>(at) < lowest || load<f64>(at) > highest) return at;
  return out;
}

/** The second step for long numbers. Returns the end of the values, or the first that a slower reader must check. */
function computeLong(entriesEnd: usize, column: usize, target: usize): usize {
  const tens = v128.load32_splat(VECTORS, 8);
  const hundreds = v128.load32_splat(VECTORS, 12);
  const tenThousands = v128.load32_splat(VECTORS, 16);
  const lowest = load<f64>(column, COLUMN_MIN_ALLOWED);
  const highest = load<f64>(column, COLUMN_MAX_ALLOWED);
  let all: u32 = 0;
  let out = target;
  for (let entry = batch; entry < entriesEnd; entry += ENTRY, out += 8) {
    const eights = inline.always(
      joinEights(v128.load(entry, FIRST_DIGITS), v128.load(entry, LAST_DIGITS), tens, hundreds, tenThousands),
    );
    const first = <u64>i64x2.extract_lane(eights, 0);
    const last = <u64>i64x2.extract_lane(eights, 1);
    if (<u32>first || first >> 32 >= 1000) break;
    const digits = ((first >> 32) * 100000000 + (last & 0xffffffff)) * 100000000 + (last >> 32);
    const power = load<i32>(entry, POWER);
    const size = inline.always(scaled(digits, power));
    if (!inline.always(surelyRoundTrips(digits, power)) && checksDigits(column)) break;
    const value = reinterpret<f64>(reinterpret<u64>(size) | load<u64>(entry, SIGN_BIT));
    if (!(value >= lowest)) break;
    if (value > highest) break;
    store<f64>(out, value);
    all |= load<u32>(entry, TRAITS);
  }
  plainTraits |= all;
  return out;
}

function readPlainCells(
  loop: i32,
  firstCell: usize,
  stride: usize,
  column: usize,
  target: usize,
  targetEnd: usize,
  cellTraits: usize = 0,
): usize {
  plainTraits = 0;
  let out = target;
  for (let cell = firstCell; out < targetEnd; cell += BATCH * stride) {
    const from = out;
    const batchEnd = batch + min(BATCH, (targetEnd - from) >> 3) * ENTRY;
    const entriesEnd =
      loop === INTEGERS
        ? inline.always(alignIntegers(cell, stride, batchEnd, column))
        : inline.always(alignDigits(loop, cell, stride, batchEnd, column, cellTraits + ((from - target) >> 1)));
    out =
      loop === LONG_DECIMALS
        ? computeLong(entriesEnd, column, from)
        : inline.always(computeShort(loop, entriesEnd, column, from));
    if (out - from < BATCH * 8) break;
  }
  return out;
}

// Each of these stores floats from `target` on, and returns where it stopped. index.ts exports them only so that they
// are not inlined in their one caller, where they would run short of registers.
export function readIntegers(cell: usize, stride: usize, column: usize, target: usize, end: usize): usize {
  return inline.always(readPlainCells(INTEGERS, cell, stride, column, target, end));
}

export function readShortDecimals(cell: usize, stride: usize, column: usize, target: usize, end: usize): usize {
  return inline.always(readPlainCells(SHORT_DECIMALS, cell, stride, column, target, end));
}

export function readLongDecimals(cell: usize, stride: usize, column: usize, target: usize, end: usize): usize {
  return inline.always(readPlainCells(LONG_DECIMALS, cell, stride, column, target, end));
}

export function readAlongRow(cell: usize, column: usize, target: usize, end: usize, cellTraits: usize): usize {
  return inline.always(readPlainCells(ALONG_ROW, cell, CELL_SIZE, column, target, end, cellTraits));
}

export function readAlongTypedRow(cell: usize, column: usize, target: usize, end: usize, cellTraits: usize): usize {
  return inline.always(readPlainCells(ALONG_TYPED_ROW, cell, CELL_SIZE, column, target, end, cellTraits));
}
