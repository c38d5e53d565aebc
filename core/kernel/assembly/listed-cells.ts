// Holds a column's cells to its lists: its own tokens for a gap, and the only values that it may have.
// schema/fields.ts defines the rules.
//
//   list   u32 count | for each entry: u32 its text's offset from the list, u32 its length | text
//
// Entries are sorted by their length, and then by their bytes.
import { LONGEST_VALUE } from "../../input/cells/traits";
import { byteAt, isPadding } from "./bytes";
import {
  AS_LIST,
  CELL_LENGTH,
  COLUMN_ALLOWED,
  COLUMN_NULL_TOKENS,
  COLUMN_OPTIONS,
  COLUMN_REQUESTED_TYPE,
  COLUMN_STORAGE,
  MUST_BE_TEXT,
  REQUIRES_VALUE,
  SLACK,
} from "./codes";
import { firstCellOf, strideOf } from "./column-cells";
import { decodeCell } from "./decode";
import { rows } from "./rows";
import { markTypeError } from "./values";

const ENTRY: usize = 8;
/** Unescaping removes at most half of a cell. */
const LONGEST_ENCODED: u32 = 2 * LONGEST_VALUE;
const decoded: usize = memory.data(LONGEST_ENCODED + 2 * SLACK) + SLACK;

/** Where the lists lie, or 0 if no column has a rule. A column's record has offsets from here. */
export let ruleArea: usize = 0;

export function setRuleArea(area: usize): void {
  ruleArea = area;
}

function isListed(list: usize, start: usize, length: u32): bool {
  let low: u32 = 0;
  let high = load<u32>(list);
  while (low < high) {
    const middle = (low + high) >> 1;
    const entry = list + 4 + middle * ENTRY;
    const order = <i32>(length - load<u32>(entry, 4)) || memory.compare(start, list + load<u32>(entry), length);
    if (order === 0) return true;
    if (order < 0) high = middle;
    else low = middle + 1;
  }
  return false;
}

/** Empties the cells that are tokens for a gap. Marks the rows whose cell breaks a rule, and returns how many. */
export function checkListedCells(column: usize, index: u32): u32 {
  const nullTokens = load<u32>(column, COLUMN_NULL_TOKENS);
  const allowed = load<u32>(column, COLUMN_ALLOWED);
  const isRequired = (load<u8>(column, COLUMN_OPTIONS) & REQUIRES_VALUE) !== 0;
  if (!nullTokens && !allowed && !isRequired) return 0;
  const isLiteral =
    load<u8>(column, COLUMN_REQUESTED_TYPE) === MUST_BE_TEXT && <i32>load<u8>(column, COLUMN_STORAGE) < AS_LIST;
  const stride = strideOf(column);
  let errors: u32 = 0;
  for (let row: u32 = 0, cell = firstCellOf(column); row < rows; row++, cell += stride) {
    let start = <usize>load<u32>(cell);
    let length = load<u32>(cell, 4);
    if (length > <u32>CELL_LENGTH && <u32>(length & CELL_LENGTH) <= LONGEST_ENCODED) {
      length = decodeCell(start, length, decoded, true);
      start = decoded;
    } else length &= CELL_LENGTH;
    for (; !isLiteral && length && isPadding(byteAt(start)); length--) start++;
    while (!isLiteral && length && isPadding(byteAt(start + length - 1))) length--;
    if (nullTokens && isListed(ruleArea + nullTokens, start, length)) {
      length = 0;
      store<u32>(cell, 0, 4);
    }
    if (length ? !allowed || isListed(ruleArea + allowed, start, length) : !isRequired) continue;
    markTypeError(row, index);
    errors++;
  }
  return errors;
}
