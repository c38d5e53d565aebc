// Parses a list of plain numbers, each of which surely fits its type with no loss that is still to be reported.
import { UNDERFLOW } from "../../input/cells/details";
import { byteAt, COMMA_BYTE, isDigit, LETTER_E, LOWER_CASE, MINUS, PLUS, POINT_BYTE, SPACE, ZERO } from "./bytes";
import {
  COLUMN_ELEMENT_BYTES,
  COLUMN_MAX_ALLOWED,
  COLUMN_MIN_ALLOWED,
  COLUMN_PRECISION,
  COLUMN_REQUESTED_TYPE,
  COLUMN_UNDERFLOW_LIMIT,
  LIST_RARE,
  MUST_BE_INTEGER,
} from "./codes";
import { detailsOf } from "./column-facts";
import { MAX_DIGITS, nonDigits, tenTo, valueOfDigits } from "./digits";
import { scaled } from "./float";
import { afterBlanks, BRACE, BRACKET, MAX_ELEMENTS, TO_CLOSER } from "./list-text";

const LONGEST_NUMBER: usize = 31;
const FLOAT64_PRECISION: u64 = 53;

/** Where the last number ended. */
let numberEnd: usize = 0;

/** Returns the size of the number at `start`, which has no sign, or NaN. A whole one must be below 2 ** `precision`. */
function readSize(start: usize, end: usize, precision: u64): f64 {
  const stops = inline.always(nonDigits(start, <u32>min(end - start, LONGEST_NUMBER)));
  const whole = ctz(stops);
  if (whole - 1 >= MAX_DIGITS) return NaN;
  let digits = inline.always(valueOfDigits(start + whole, whole));
  let at = start + whole;
  let power: i32 = 0;
  if (at < end && byteAt(at) === POINT_BYTE) {
    const places = ctz(stops >> (whole + 1));
    at += 1 + places;
    let significant = places;
    if (!digits) while (significant > MAX_DIGITS && byteAt(at - significant) === ZERO) significant--;
    if (significant + (digits ? whole : 0) > MAX_DIGITS) return NaN;
    digits = digits * inline.always(tenTo(significant)) + inline.always(valueOfDigits(at, significant));
    power = -(<i32>places);
  } else if (digits >> precision) return NaN;
  if (at + 1 < end && (byteAt(at) | LOWER_CASE) === LETTER_E) {
    const sign = byteAt(++at);
    if (sign === MINUS || sign === PLUS) at++;
    const first = at;
    let exponent = 0;
    while (at < end && at < first + 3 && isDigit(byteAt(at))) exponent = exponent * 10 + <i32>(byteAt(at++) - ZERO);
    if (at === first) return NaN;
    power += sign === MINUS ? -exponent : exponent;
  }
  numberEnd = at;
  return inline.always(scaled(digits, power));
}

/** Stores the numbers at `target`, and returns how many there are, or `LIST_RARE`. */
export function readNumberList(cellStart: usize, cellEnd: usize, column: usize, target: usize): i32 {
  const opener = byteAt(cellStart);
  const hasBrackets = (opener === BRACKET || opener === BRACE) && byteAt(cellEnd - 1) === opener + TO_CLOSER;
  const end = cellEnd - <usize>hasBrackets;
  const size = <usize>load<u8>(column, COLUMN_ELEMENT_BYTES);
  const isInteger = load<u8>(column, COLUMN_REQUESTED_TYPE) === MUST_BE_INTEGER;
  const least = load<f64>(column, COLUMN_MIN_ALLOWED);
  const greatest = load<f64>(column, COLUMN_MAX_ALLOWED);
  const narrowPrecision = <u64>load<u8>(column, COLUMN_PRECISION);
  const precision = narrowPrecision ? narrowPrecision : FLOAT64_PRECISION;
  const vanishing = detailsOf(column) & UNDERFLOW ? 0 : load<f64>(column, COLUMN_UNDERFLOW_LIMIT);
  let found = 0;
  let commas = 0;
  for (let at = afterBlanks(cellStart + <usize>hasBrackets, end), out = target; at < end; out += size) {
    const isNegative = byteAt(at) === MINUS;
    at += <usize>isNegative;
    if (isInteger) {
      const count = ctz(inline.always(nonDigits(at, <u32>min(end - at, LONGEST_NUMBER))));
      if (count - 1 >= MAX_DIGITS - 1) return LIST_RARE;
      at += count;
      const digits = <i64>inline.always(valueOfDigits(at, count));
      const integer = select<i64>(-digits, digits, isNegative);
      if (<f64>integer < least || <f64>integer > greatest) return LIST_RARE;
      // The next element overwrites the bytes that a narrower type does not have.
      store<i64>(out, integer);
    } else {
      const magnitude = inline.always(readSize(at, end, precision));
      if (!(magnitude <= greatest) || (magnitude <= vanishing && magnitude !== 0)) return LIST_RARE;
      const float = reinterpret<f64>(reinterpret<u64>(magnitude) | ((<u64>isNegative) << 63));
      if (size === 4) store<f32>(out, <f32>float);
      else store<f64>(out, float);
      at = numberEnd;
    }
    if (++found > MAX_ELEMENTS) return LIST_RARE;
    const after = at;
    if (byteAt(at) !== COMMA_BYTE) at = inline.always(afterBlanks(at, end));
    if (at < end && byteAt(at) === COMMA_BYTE) {
      commas++;
      at += 1 + <usize>(byteAt(at + 1) === SPACE);
      if (byteAt(at) <= SPACE) at = afterBlanks(at, end);
    } else if (at === after && at < end) return LIST_RARE;
  }
  return commas === 0 || (commas === found - 1 && !endsInComma(cellStart, end)) ? found : LIST_RARE;
}

function endsInComma(start: usize, end: usize): bool {
  let at = end - 1;
  while (at > start && byteAt(at) <= SPACE) at--;
  return byteAt(at) === COMMA_BYTE;
}
