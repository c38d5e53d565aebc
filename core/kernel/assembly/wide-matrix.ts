// Reads a wide matrix row by row, which is the order of both its text and its output. This path parses only short,
// plain numbers. A column with any other cell is then read again by itself, like a column outside a matrix.
import { BOOLEAN, FRACTION, TEXT } from "../../input/cells/traits";
import {
  ANY,
  CELL_SIZE,
  COLUMN_MATRIX,
  COLUMN_MAX_ALLOWED,
  COLUMN_MIN_ALLOWED,
  COLUMN_OPTIONS,
  COLUMN_PRECISION,
  COLUMN_REQUESTED_TYPE,
  COLUMN_SIZE,
  ENDS_WIDE_MATRIX,
  MUST_BE_INTEGER,
  SEEKS_SMALLER_TYPE,
} from "./codes";
import { firstCellOf, strideOf } from "./column-cells";
import { addPlainNumbers, TRAIT_BITS, traitsOf } from "./column-facts";
import { checksTokensFirst } from "./common-cell";
import { mayBeLost } from "./narrow";
import { countNonZeros } from "./non-zeros";
import { readAlongRow, readAlongTypedRow } from "./plain-numbers";
import { prefetch } from "./prefetch";
import { rows } from "./rows";
import { isKnownText } from "./strays";
import { readValues } from "./values";

/** Set among a column's traits when one of its cells could not be parsed along the row. */
const NEEDS_REREAD: u32 = TEXT;

/** The number of columns in the matrix that starts at the record `first`. */
export function matrixWidth(first: usize): u32 {
  let width: u32 = 1;
  for (let column = first; load<u8>(column, COLUMN_MATRIX) !== ENDS_WIDE_MATRIX; column += COLUMN_SIZE) width++;
  return width;
}

/** Each column of anndata's X can have its own requested type. Kind and range together identify a type. */
function haveSameType(column: usize, other: usize): bool {
  return (
    load<u8>(column, COLUMN_REQUESTED_TYPE) === load<u8>(other, COLUMN_REQUESTED_TYPE) &&
    load<f64>(column, COLUMN_MIN_ALLOWED) === load<f64>(other, COLUMN_MIN_ALLOWED) &&
    load<f64>(column, COLUMN_MAX_ALLOWED) === load<f64>(other, COLUMN_MAX_ALLOWED)
  );
}

/**
 * Whether the columns are adjacent in the text and have the same settings, so that the first one's record serves for
 * all.
 */
function canReadAlongRows(first: usize, width: u32): bool {
  for (let place: u32 = 0, column = first; place < width; place++, column += COLUMN_SIZE) {
    if (firstCellOf(column) !== firstCellOf(first) + place * CELL_SIZE || !strideOf(column)) return false;
    if (!inline.always(haveSameType(column, first))) return false;
    if (load<u8>(column, COLUMN_OPTIONS) & SEEKS_SMALLER_TYPE) return false;
  }
  return !checksTokensFirst;
}

/**
 * Writes the values at `target`, and their traits at `traitsArea`, a u32 for each column. Gives up and returns false
 * once over half of the columns would have to be read again.
 */
function readAlongRows(first: usize, width: u32, stride: usize, target: usize, traitsArea: usize): bool {
  const isNarrow = load<u8>(first, COLUMN_PRECISION) !== 0;
  const isTyped = load<u8>(first, COLUMN_REQUESTED_TYPE) !== ANY;
  let columnsToReread: u32 = 0;
  memory.fill(traitsArea, 0, width * 4);
  for (let row: u32 = 0; row < rows; row++) {
    const cells = firstCellOf(first) + row * stride;
    const values = target + <usize>row * width * 8;
    for (let place: u32 = 0; place < width; place++) {
      const cell = cells + place * CELL_SIZE;
      const out = values + place * 8;
      const end = isTyped
        ? readAlongTypedRow(cell, first, out, values + width * 8, traitsArea + place * 4)
        : readAlongRow(cell, first, out, values + width * 8, traitsArea + place * 4);
      place = <u32>(end - values) >> 3;
      if (place === width) break;
      if (!(load<u32>(traitsArea + place * 4) & NEEDS_REREAD) && ++columnsToReread > width / 2) return false;
      store<u32>(traitsArea + place * 4, NEEDS_REREAD);
    }
    for (let place: u32 = 0; isNarrow && place < width; place++)
      if (inline.always(mayBeLost(first, load<f64>(values + place * 8))))
        store<u32>(traitsArea + place * 4, NEEDS_REREAD);
  }
  return true;
}

function mustReadAgain(column: usize, traits: u32): bool {
  if (traits & NEEDS_REREAD || traitsOf(column) & (TEXT | BOOLEAN) || isKnownText(column)) return true;
  return (traits & FRACTION) !== 0 && load<u8>(column, COLUMN_REQUESTED_TYPE) === MUST_BE_INTEGER;
}

/**
 * Like `readValues` for each of a matrix's columns, but writes their floats row by row. Uses the memory after the
 * floats as scratch: 8 bytes for each row, and 4 for each column.
 */
export function readWideMatrix(first: usize, firstIndex: u32, width: u32, target: usize): u32 {
  const rowBytes = <usize>width * 8;
  const ownValues = target + rows * rowBytes;
  const traitsArea = ownValues + rows * 8;
  const isRead = canReadAlongRows(first, width) && readAlongRows(first, width, strideOf(first), target, traitsArea);
  let typeErrors: u32 = 0;
  for (let place: u32 = 0, column = first; place < width; place++, column += COLUMN_SIZE) {
    const index = firstIndex + place;
    const traits = load<u32>(traitsArea + place * 4);
    if (isRead && !inline.always(mustReadAgain(column, traits))) {
      // Spellings were looked for only in columns of no given type.
      inline.always(
        addPlainNumbers(column, load<u8>(column, COLUMN_REQUESTED_TYPE) === ANY ? traits : traits & TRAIT_BITS),
      );
      continue;
    }
    if (!isRead) prefetch(firstCellOf(column), strideOf(column), index);
    typeErrors += readValues(firstCellOf(column), strideOf(column), rows, column, index, ownValues);
    for (let row: u32 = 0; row < rows; row++)
      store<u64>(target + row * rowBytes + place * 8, load<u64>(ownValues + row * 8));
  }
  countNonZeros(first, target, rows * width, false);
  return typeErrors;
}
