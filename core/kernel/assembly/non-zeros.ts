// Finds the cells of a matrix that are not zero. A zero is a value with no bit set, so NaN and -0.0 are kept.
// kernel/matrices.ts shows the bytes of a sparse matrix in a row group.
import { INTEGER } from "../../input/cells/traits";
import { byteAt, padded, ZERO } from "./bytes";
import { COLUMN_NON_ZEROS, FOUND_SIZE, NON_ZERO_SIZE } from "./codes";
import { count, traitsOf } from "./column-facts";
import { tokensFirst } from "./common-cell";
import { listRows } from "./listed-rows";
import { readValues } from "./values";

// A cell that was found: u64 its record, and later its value | u32 row | u32 column of the matrix
const FOUND_ROW = 8;
const FOUND_COLUMN = 12;

/** The cells found so far in the matrix that is being read, column after column. */
let found: usize = 0;
let foundEnd: usize = 0;
let matrixColumn: u32 = 0;

/** @param area has room for one more than a row group's cells of a sparse matrix */
export function setFoundArea(area: usize): void {
  found = foundEnd = area;
  matrixColumn = 0;
}

export function countNonZeros(column: usize, values: usize, rows: u32, isBoolean: bool): void {
  let nonZeros: u32 = 0;
  if (isBoolean) for (let at = values; at < values + rows; at++) nonZeros += <u32>(load<u8>(at) !== 0);
  else for (let at = values; at < values + rows * 8; at += 8) nonZeros += <u32>(load<u64>(at) !== 0);
  count(column, COLUMN_NON_ZEROS, nonZeros);
}

/** Lists a column's cells after those found so far, and returns how many. With `skips` 1, none that is written `0`. */
function listCells(firstCell: usize, stride: usize, rows: u32, skips: u32): u32 {
  let end = foundEnd;
  let place = (<u64>matrixColumn) << 32;
  for (let cell = firstCell; <u32>place < rows; place++, cell += stride) {
    // Writing every cell, and moving on only past those that are wanted, needs no branch.
    const record = load<u64>(cell);
    store<u64>(end, record);
    store<u64>(end, place, FOUND_ROW);
    const isSkipped = skips & <u32>(record >> 32 === 1) & <u32>(byteAt(<u32>record) === ZERO);
    end += (1 - isSkipped) * FOUND_SIZE;
  }
  return <u32>(end - foundEnd) / FOUND_SIZE;
}

/** Does as `readValues` does, but sets the non-zeros aside, and leaves nothing of use at `scratch`. */
export function gatherNonZeros(
  firstCell: usize,
  stride: usize,
  rows: u32,
  column: usize,
  index: u32,
  scratch: usize,
  isBoolean: bool,
): u32 {
  // Once a column has an integer, a `0` can show nothing new, unless it may be a token for a missing value.
  const skipsZeros = (traitsOf(column) & INTEGER) !== 0 && !tokensFirst;
  const listed = inline.always(listCells(firstCell, stride, rows, <u32>skipsZeros));
  matrixColumn++;
  if (listed === 0) return 0;
  listRows(foundEnd + FOUND_ROW);
  const typeErrors = readValues(foundEnd, FOUND_SIZE, listed, column, index, scratch);
  listRows(0);

  let end = foundEnd;
  for (let at: u32 = 0; at < listed; at++) {
    const bits = isBoolean ? reinterpret<u64>(<f64>load<u8>(scratch + at)) : load<u64>(scratch + at * 8);
    store<u64>(end, bits);
    store<u64>(end, load<u64>(foundEnd + at * FOUND_SIZE, FOUND_ROW), FOUND_ROW);
    end += <usize>(bits !== 0) * FOUND_SIZE;
  }
  count(column, COLUMN_NON_ZEROS, <u32>(end - foundEnd) / FOUND_SIZE);
  foundEnd = end;
  return typeErrors;
}

/** Writes what was gathered at `target`, in the order of rows, by a counting sort. Returns the end. */
export function writeSparseRows(target: usize, rows: u32): usize {
  const rowsEnd = target + rows * 4;
  memory.fill(target, 0, padded(rows * 4));
  for (let cell = found; cell < foundEnd; cell += FOUND_SIZE) {
    const counter = target + load<u32>(cell, FOUND_ROW) * 4;
    store<u32>(counter, load<u32>(counter) + 1);
  }
  let total: u32 = 0;
  for (let counter = target; counter < rowsEnd; counter += 4) {
    const own = load<u32>(counter);
    store<u32>(counter, total);
    total += own;
  }

  // Each row's counter now says where its next cell goes, and so ends at the row's end.
  const values = target + padded(rows * 4);
  const columns = values + total * 8;
  for (let cell = found; cell < foundEnd; cell += FOUND_SIZE) {
    const counter = target + load<u32>(cell, FOUND_ROW) * 4;
    const at = load<u32>(counter);
    store<u32>(counter, at + 1);
    store<u64>(values + at * 8, load<u64>(cell));
    store<u32>(columns + at * 4, load<u32>(cell, FOUND_COLUMN));
  }
  for (let counter = target; counter < rowsEnd; counter += 4) store<u32>(counter, load<u32>(counter) * NON_ZERO_SIZE);
  setFoundArea(found);
  return values + padded(total * NON_ZERO_SIZE);
}
