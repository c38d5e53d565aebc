// Checks how a column's numbers are spelled, for signs that they are codes such as `2.10`. Most columns show within a
// few cells that they hold measurements, and the check then ends. input/cells/facts.ts defines these details.
import {
  BARE_EXPONENT,
  CLOSING_ZERO,
  FEWEST_PHONE_DIGITS,
  LARGEST_SIZE,
  MAX_CODE_PLACES,
  NEGATIVE,
  PHONE_NUMBER,
  SCIENTIFIC,
  THREE_DIGIT_SHAPES,
  ZERO_AFTER_MARK,
} from "../../input/cells/details";
import { byteAt, COMMA_BYTE, isDigit, LETTER_E, LOWER_CASE, MINUS, PLUS, POINT_BYTE, SPACE, ZERO } from "./bytes";
import { CELL_LENGTH, COLUMN_CLOSING_ZERO_SHAPES, COLUMN_SHAPES } from "./codes";
import { addDetails, detailsOf } from "./column-facts";
import { decimalMark } from "./common-cell";
import { nonDigits } from "./digits";

/** The shape of the last cell, or 0. */
let shape: u32 = 0;

function afterDigits(from: usize, end: usize): usize {
  let at = from;
  let digits: u32 = 0;
  do {
    digits = ctz(inline.always(nonDigits(at, <u32>min(end - at, 15))));
    at += digits;
  } while (digits === 15);
  return at;
}

/** The details of a cell that is a number. */
function spellingOf(cellStart: usize, cellEnd: usize): u32 {
  let start = cellStart;
  let end = cellEnd;
  while (byteAt(start) === SPACE) start++;
  while (byteAt(end - 1) === SPACE) end--;
  const sign = byteAt(start);
  if (sign === PLUS || sign === MINUS) start++;
  const wholeEnd = inline.always(afterDigits(start, end));
  const whole = <i32>(wholeEnd - start);
  shape = 0;
  if (wholeEnd === end) return sign === PLUS && whole >= FEWEST_PHONE_DIGITS ? PHONE_NUMBER : 0;

  const mark = byteAt(wholeEnd);
  if ((mark | LOWER_CASE) === LETTER_E) return isDigit(byteAt(wholeEnd + 1)) ? BARE_EXPONENT : SCIENTIFIC;
  if (decimalMark ? mark !== decimalMark : mark !== POINT_BYTE && mark !== COMMA_BYTE) return 0;
  const places = <i32>(inline.always(afterDigits(wholeEnd + 1, end)) - wholeEnd - 1);
  if (wholeEnd + 1 + places < end || places > MAX_CODE_PLACES) return SCIENTIFIC;
  if (places === 0) return 0;
  const size = whole === 1 && byteAt(start) === ZERO ? 0 : min(whole, LARGEST_SIZE);
  shape = 1 << (size * MAX_CODE_PLACES + places - 1);
  if (places === 1) return 0;
  return (byteAt(wholeEnd + 1) === ZERO ? ZERO_AFTER_MARK : 0) | (byteAt(end - 1) === ZERO ? CLOSING_ZERO : 0);
}

function holdsMeasurements(details: u32, shapes: u32): bool {
  if (details & (NEGATIVE | SCIENTIFIC)) return true;
  return (details & ZERO_AFTER_MARK) !== 0 && (shapes & ~THREE_DIGIT_SHAPES) !== 0;
}

/** @param floats the cells' values, in which a gap is NaN; or 0 for a column that is kept as integers */
export function noteSpellings(
  firstCell: usize,
  stride: usize,
  rows: u32,
  column: usize,
  index: u32,
  floats: usize,
): void {
  // The first pass only looks for a sign of measurements, so that such a column reports no examples to the host.
  for (let pass = 0; pass < 2; pass++) {
    const known = detailsOf(column);
    let details = known;
    let shapes = load<u32>(column, COLUMN_SHAPES);
    let closingZeroShapes = load<u32>(column, COLUMN_CLOSING_ZERO_SHAPES);
    let cell = firstCell;
    for (let row: u32 = 0; row < rows && !holdsMeasurements(details, shapes); row++, cell += stride) {
      const length = load<u32>(cell, 4);
      // Skips cells of under two bytes, escaped cells and gaps, whose spelling says nothing.
      if (length - 2 >= <u32>CELL_LENGTH - 1 || (floats && !(abs(load<f64>(floats + row * 8)) >= 0))) continue;
      const own = spellingOf(load<u32>(cell), load<u32>(cell) + length);
      if (pass) addDetails(column, index, row, own);
      details |= own;
      shapes |= shape;
      if (own & CLOSING_ZERO) closingZeroShapes |= shape;
    }
    store<u32>(column, shapes, COLUMN_SHAPES);
    store<u32>(column, closingZeroShapes, COLUMN_CLOSING_ZERO_SHAPES);
    if (holdsMeasurements(details, shapes)) addDetails(column, index, 0, details & (SCIENTIFIC | ZERO_AFTER_MARK));
    if (holdsMeasurements(details, shapes) || details === known) return;
  }
}
