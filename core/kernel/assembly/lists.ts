// Encodes a column of lists or vectors. It parses the common spellings, and leaves every other cell, and every verdict
// that a cell is bad, to the host, where input/cells/list.ts defines them all. kernel/row-groups.ts shows the bytes.
import { MAX_LIST_BYTES } from "../../input/cells/details";
import { GAP } from "../../input/cells/traits";
import { byteAt, padded } from "./bytes";
import {
  AS_LIST_CUT_AT_SPACES,
  CELL_LENGTH,
  COLUMN_BYTES,
  COLUMN_ELEMENT_BYTES,
  COLUMN_ELEMENTS,
  COLUMN_GAPS,
  COLUMN_OPTIONS,
  COLUMN_REQUESTED_TYPE,
  COLUMN_STORAGE,
  COLUMN_VECTOR_LENGTH,
  LIST_BAD,
  LIST_GAP,
  LIST_HEADER,
  LIST_RARE,
  MUST_BE_TEXT,
  REQUIRES_VALUE,
  TAKES_GAPS,
  VALUE_DETAILS,
  VALUE_SIZE,
  VALUE_UNIT,
} from "./codes";
import { addDetails, count } from "./column-facts";
import { readCommonCell } from "./common-cell";
import { decodeCell } from "./decode";
import { readRareList } from "./host";
import { readNumberList } from "./list-numbers";
import { isBlank, MAX_ELEMENTS, readTextList } from "./list-text";
import { rows } from "./rows";
import { mayBeLongToken } from "./strays";
import { markTypeError } from "./values";

/** The longest token for a gap that the kernel knows. */
const SHORT_TOKEN: u32 = 7;
const value: usize = memory.data(VALUE_SIZE, 8);

/** Room for one decoded cell, and for the text of one column's elements. */
let decoded: usize = 0;
let text: usize = 0;
export let listErrors: u32 = 0;

export function setListRoom(forCell: usize, forText: usize): void {
  decoded = forCell;
  text = forText;
}

/** Returns the count of elements, or `LIST_GAP` or `LIST_RARE`. */
function readCommonList(cellStart: usize, cellLength: u32, column: usize, target: usize, textBefore: u32): i32 {
  let start = cellStart;
  let end = cellStart + cellLength;
  while (start < end && isBlank(byteAt(start))) start++;
  while (start < end && isBlank(byteAt(end - 1))) end--;
  const length = <u32>(end - start);
  if (length <= SHORT_TOKEN && readCommonCell(start, length, false) === GAP)
    return load<u8>(column, COLUMN_OPTIONS) & TAKES_GAPS ? LIST_GAP : LIST_RARE;
  if (mayBeLongToken(start)) return LIST_RARE;
  const cutsAtSpaces = load<u8>(column, COLUMN_STORAGE) === AS_LIST_CUT_AT_SPACES;
  const found =
    load<u8>(column, COLUMN_REQUESTED_TYPE) === MUST_BE_TEXT
      ? readTextList(start, end, cutsAtSpaces, target, text, textBefore, value)
      : readNumberList(start, end, column, target);
  const wanted = load<i32>(column, COLUMN_VECTOR_LENGTH);
  return found > MAX_ELEMENTS || (wanted && found !== wanted) ? LIST_RARE : found;
}

/** Writes a column's lists at `target`, and returns their end. `listErrors` counts the rows that it marks. */
export function writeLists(firstCell: usize, stride: usize, column: usize, index: u32, target: usize): usize {
  const ends = target + LIST_HEADER;
  const gaps = ends + rows * 4;
  const elements = ends + padded(rows * 5);
  const size = <usize>load<u8>(column, COLUMN_ELEMENT_BYTES);
  const isRequired = (load<u8>(column, COLUMN_OPTIONS) & REQUIRES_VALUE) !== 0;
  let total: u32 = 0;
  let textBytes: u32 = 0;
  listErrors = 0;
  store<u64>(elements - 8, 0);
  for (let row: u32 = 0, cell = firstCell; row < rows; row++, cell += stride) {
    let start = <usize>load<u32>(cell);
    let length = load<u32>(cell, 4) & CELL_LENGTH;
    // Unescaping removes at most half of a cell.
    if (load<u32>(cell, 4) > <u32>CELL_LENGTH && length <= <u32>(2 * MAX_LIST_BYTES)) {
      length = decodeCell(start, load<u32>(cell, 4), decoded, true);
      start = decoded;
    }
    const out = elements + <usize>total * size;
    store<u64>(value, 0, VALUE_DETAILS);
    let found = length > <u32>MAX_LIST_BYTES ? LIST_RARE : readCommonList(start, length, column, out, textBytes);
    if (found === LIST_RARE) found = readRareList(start, length, index, row, out, text, textBytes, value);
    if (found === LIST_BAD || (found === LIST_GAP && isRequired)) {
      markTypeError(row, index);
      listErrors++;
    } else if (found === LIST_GAP) count(column, COLUMN_GAPS, 1);
    else {
      total += found;
      textBytes += load<u32>(value, VALUE_UNIT);
      addDetails(column, index, row, load<u32>(value, VALUE_DETAILS));
    }
    store<u32>(ends + row * 4, total);
    store<u8>(gaps + row, <u8>(found < 0));
  }

  const characters = elements + padded(total * <u32>size);
  store<u64>(elements + <usize>total * size, 0);
  memory.copy(characters, text, textBytes);
  store<u64>(characters + textBytes, 0);
  const end = characters + padded(textBytes);
  store<u64>(target, <u64>(end - target));
  store<f64>(column, load<f64>(column, COLUMN_ELEMENTS) + <f64>total, COLUMN_ELEMENTS);
  store<f64>(column, load<f64>(column, COLUMN_BYTES) + <f64>textBytes, COLUMN_BYTES);
  return end;
}
