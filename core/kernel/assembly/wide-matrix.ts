// Reads a wide matrix along its rows, which is the order of both its text and its output. That takes only short, plain
// numbers. A column with any other cell is then read again by itself, as columns outside a matrix are.
import { NOT_TIME } from "../../input/cells/details";
import { BOOLEAN, FRACTION, TEXT } from "../../input/cells/traits";
import {
  ANY,
  CELL_SIZE,
  COLUMN_LEAST,
  COLUMN_MATRIX,
  COLUMN_MOST,
  COLUMN_OPTIONS,
  COLUMN_POSITION,
  COLUMN_PRECISION,
  COLUMN_REQUESTED_TYPE,
  COLUMN_SIZE,
  ENDS_WIDE_MATRIX,
  MUST_BE_INTEGER,
  SEEKS_SMALLER_TYPE,
} from "./codes";
import { addFacts, traitsOf } from "./column-facts";
import { tokensFirst } from "./common-cell";
import { fetchAhead } from "./fetch-ahead";
import { mayBeLost } from "./narrow";
import { countNonZeros } from "./non-zeros";
import { readAlongRow } from "./plain-numbers";
import { cellRecords, rows } from "./rows";
import { noteSpellings } from "./spellings";
import { isPlainlyText } from "./strays";
import { readValues } from "./values";

/** Among the traits that a column's cells have shown, this says that one of them was not taken. */
const NOT_TAKEN: u32 = TEXT;

/** How many columns the matrix has that starts with this one. */
export function matrixWidth(first: usize): u32 {
  let width: u32 = 1;
  for (let column = first; load<u8>(column, COLUMN_MATRIX) !== ENDS_WIDE_MATRIX; column += COLUMN_SIZE) width++;
  return width;
}

function firstCellOf(column: usize): usize {
  return cellRecords + load<u32>(column, COLUMN_POSITION) * CELL_SIZE;
}

/** The columns of anndata's X can each be asked for another type. Kind and range tell those types apart. */
function haveSameType(column: usize, other: usize): bool {
  return (
    load<u8>(column, COLUMN_REQUESTED_TYPE) === load<u8>(other, COLUMN_REQUESTED_TYPE) &&
    load<f64>(column, COLUMN_LEAST) === load<f64>(other, COLUMN_LEAST) &&
    load<f64>(column, COLUMN_MOST) === load<f64>(other, COLUMN_MOST)
  );
}

/** Whether the columns are neighbours in the text, and one record's rules serve for all. */
function canReadAlongRows(first: usize, width: u32): bool {
  for (let place: u32 = 0, column = first; place < width; place++, column += COLUMN_SIZE) {
    if (firstCellOf(column) !== firstCellOf(first) + place * CELL_SIZE) return false;
    if (!inline.always(haveSameType(column, first))) return false;
    if (load<u8>(column, COLUMN_OPTIONS) & SEEKS_SMALLER_TYPE) return false;
  }
  return !tokensFirst;
}

/**
 * Writes the values that it takes at `target`, and adds their traits to a u32 for each column at `shown`.
 * Returns false if it gave up, since it would leave most columns to be read again.
 */
function readAlongRows(first: usize, width: u32, stride: usize, target: usize, shown: usize): bool {
  const isNarrow = load<u8>(first, COLUMN_PRECISION) !== 0;
  let columnsNotTaken: u32 = 0;
  memory.fill(shown, 0, width * 4);
  for (let row: u32 = 0; row < rows; row++) {
    const cells = firstCellOf(first) + row * stride;
    const values = target + <usize>row * width * 8;
    for (let place: u32 = 0; place < width; place++) {
      const end = readAlongRow(
        cells + place * CELL_SIZE,
        first,
        values + place * 8,
        values + width * 8,
        shown + place * 4,
      );
      place = <u32>(end - values) >> 3;
      if (place === width) break;
      if (!(load<u32>(shown + place * 4) & NOT_TAKEN) && ++columnsNotTaken > width / 2) return false;
      store<u32>(shown + place * 4, NOT_TAKEN);
    }
    for (let place: u32 = 0; isNarrow && place < width; place++)
      if (inline.always(mayBeLost(first, load<f64>(values + place * 8)))) store<u32>(shown + place * 4, NOT_TAKEN);
  }
  return true;
}

function mustReadAgain(column: usize, shown: u32): bool {
  if (shown & NOT_TAKEN || traitsOf(column) & (TEXT | BOOLEAN) || isPlainlyText(column)) return true;
  return (shown & FRACTION) !== 0 && load<u8>(column, COLUMN_REQUESTED_TYPE) === MUST_BE_INTEGER;
}

/**
 * Does as `readValues` does for each of a matrix's columns, but writes their floats in the order of rows.
 * It also uses the memory after them: 8 bytes for each row, and 4 for each column.
 */
export function readWideMatrix(first: usize, firstIndex: u32, width: u32, stride: usize, target: usize): u32 {
  const rowBytes = <usize>width * 8;
  const ownValues = target + rows * rowBytes;
  const shown = ownValues + rows * 8;
  const isRead = canReadAlongRows(first, width) && readAlongRows(first, width, stride, target, shown);
  let typeErrors: u32 = 0;
  for (let place: u32 = 0, column = first; place < width; place++, column += COLUMN_SIZE) {
    const index = firstIndex + place;
    const traits = load<u32>(shown + place * 4);
    if (isRead && !inline.always(mustReadAgain(column, traits))) {
      inline.always(addFacts(column, index, 0, traits, NOT_TIME));
      if (load<u8>(column, COLUMN_REQUESTED_TYPE) === ANY && traitsOf(column) & FRACTION)
        noteSpellings(firstCellOf(column), stride, rows, column, index, 0);
      continue;
    }
    if (!isRead) fetchAhead(firstCellOf(column), stride, index);
    typeErrors += readValues(firstCellOf(column), stride, rows, column, index, ownValues);
    for (let row: u32 = 0; row < rows; row++)
      store<u64>(target + row * rowBytes + place * 8, load<u64>(ownValues + row * 8));
  }
  countNonZeros(first, target, rows * width, false);
  return typeErrors;
}
