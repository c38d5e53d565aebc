// Parses the common spellings of amounts: commas between thousands, parentheses, and the sign that the column already has.
// input/cells/cell.ts defines them all.
import { OPEN_GROUPS, OTHER_UNIT, SEVERAL_TOKENS, WITH_UNIT } from "../../input/cells/details";
import { MEASURED } from "../../input/cells/spellings";
import { FRACTION, GROUPED, INEXACT, INTEGER, POINT, SURE_GROUPS } from "../../input/cells/traits";
import { byteAt, COMMA_BYTE, isDigit, MINUS, POINT_BYTE } from "./bytes";
import { COLUMN_UNIT, SLACK, SPELLINGS_SHIFT } from "./codes";
import { checksDigits, TRAIT_BITS } from "./column-facts";
import { checksTokensFirst, decimalMark, RARE, readCommonCell } from "./common-cell";

const LONGEST: u32 = 40;
const OPENER: u32 = 0x28;
const CLOSER: u32 = 0x29;
const bare: usize = memory.data(LONGEST + 2 * SLACK) + SLACK;

/** The last amount's details. */
export let amountDetails: u32 = 0;

/** Adds a cell's sign to its column's, and returns the cell's details. */
export function addUnit(column: usize, unit: u32): u32 {
  const known = load<u32>(column, COLUMN_UNIT);
  const isSame = known === 0 || known === unit;
  store<u32>(column, isSame ? unit : SEVERAL_TOKENS, COLUMN_UNIT);
  return isSame ? WITH_UNIT : OTHER_UNIT;
}

/** How many bytes of the column's sign stand at `start`, or end there if it `closes`. */
function unitBytesAt(start: usize, column: usize, closes: bool): usize {
  const unit = load<u32>(column, COLUMN_UNIT);
  if (unit <= <u32>SEVERAL_TOKENS) return 0;
  const unusedBits = clz(unit) & ~7;
  const length = <usize>(4 - (unusedBits >> 3));
  return (load<u32>(closes ? start - length : start) << unusedBits) >> unusedBits === unit ? length : 0;
}

/** Returns what `readCommonCell` does, and leaves the value where that does. */
export function readAmount(cellStart: usize, length: u32, column: usize, isRequested: bool): u32 {
  if (length - 2 > LONGEST - 2 || decimalMark === COMMA_BYTE || checksTokensFirst) return RARE;
  let at = cellStart;
  let end = cellStart + length;
  const hasParentheses = isRequested && byteAt(at) === OPENER && byteAt(end - 1) === CLOSER;
  const isNegative = hasParentheses || byteAt(at) === MINUS;
  at += <usize>isNegative;
  end -= <usize>hasParentheses;
  const before = unitBytesAt(at, column, false);
  const after = before ? 0 : unitBytesAt(end, column, true);
  at += before;
  end -= after;
  if (at >= end || !isDigit(byteAt(at))) return RARE;

  store<u8>(bare, MINUS);
  let out = bare + <usize>isNegative;
  let groups = 0;
  let digits = 0;
  for (; at < end && byteAt(at) !== POINT_BYTE; at++) {
    const byte = byteAt(at);
    if (isDigit(byte)) {
      store<u8>(out++, byte);
      digits++;
    } else if (byte === COMMA_BYTE && (groups++ ? digits === 3 : digits <= 3)) digits = 0;
    else return RARE;
  }
  if (groups ? digits !== 3 : !(before || after || hasParentheses)) return RARE;
  if (at < end) store<u8>(out++, byteAt(at++));
  for (; at < end; at++) {
    if (!isDigit(byteAt(at))) return RARE;
    store<u8>(out++, byteAt(at));
  }
  let traits = readCommonCell(bare, <u32>(out - bare), checksDigits(column)) & TRAIT_BITS;
  if (!(traits & (INTEGER | FRACTION))) return RARE;

  amountDetails = 0;
  if (groups && !decimalMark) {
    if (traits & FRACTION) traits = FRACTION | POINT | SURE_GROUPS;
    else if (isRequested && groups > 1) traits |= POINT | SURE_GROUPS;
    else {
      amountDetails = OPEN_GROUPS;
      if (!isRequested) return GROUPED | (traits & INEXACT);
      traits |= GROUPED;
    }
  }
  return before || after ? traits : traits | ((<u32>MEASURED) << SPELLINGS_SHIFT);
}
