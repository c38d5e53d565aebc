// Finds the cells of a matrix that are not zero. A zero is a value with no bit set, so NaN and -0.0 are kept.
// kernel/matrices.ts shows the bytes of a sparse matrix in a row group.
import { INTEGER } from "../../input/cells/traits";
import { byteAt, padded, ZERO } from "./bytes";
import { CANDIDATE_SIZE, COLUMN_NON_ZEROS, NON_ZERO_SIZE } from "./codes";
import { count, traitsOf } from "./column-facts";
import { checksTokensFirst } from "./common-cell";
import { listRows } from "./listed-rows";
import { readValues } from "./values";

// A candidate is a cell that may be non-zero:
// u64 its cell record, later replaced by its value | u32 row | u32 column of the matrix
const CANDIDATE_ROW = 8;
const CANDIDATE_COLUMN = 12;

/** The candidates of the current matrix, column after column. */
let candidates: usize = 0;
let candidatesEnd: usize = 0;
let matrixColumn: u32 = 0;

/** @param area has room for every cell of a sparse matrix in one row group, plus one */
export function setCandidateArea(area: usize): void {
  candidates = candidatesEnd = area;
  matrixColumn = 0;
}

export function countNonZeros(column: usize, values: usize, rows: u32, isBoolean: bool): void {
  let nonZeros: u32 = 0;
  if (isBoolean) for (let at = values; at < values + rows; at++) nonZeros += <u32>(load<u8>(at) !== 0);
  else for (let at = values; at < values + rows * 8; at += 8) nonZeros += <u32>(load<u64>(at) !== 0);
  count(column, COLUMN_NON_ZEROS, nonZeros);
}

/** Appends a column's cells to the candidates, and returns how many. If `skips` is 1, leaves out cells written `0`. */
function listCells(firstCell: usize, stride: usize, rows: u32, skips: u32): u32 {
  let end = candidatesEnd;
  let place = (<u64>matrixColumn) << 32;
  for (let cell = firstCell; <u32>place < rows; place++, cell += stride) {
    // Writing every cell, and moving on only past those that are wanted, needs no branch.
    const record = load<u64>(cell);
    store<u64>(end, record);
    store<u64>(end, place, CANDIDATE_ROW);
    const isSkipped = skips & <u32>(record >> 32 === 1) & <u32>(byteAt(<u32>record) === ZERO);
    end += (1 - isSkipped) * CANDIDATE_SIZE;
  }
  return <u32>(end - candidatesEnd) / CANDIDATE_SIZE;
}

/** Like `readValues`, but collects the non-zeros for `writeSparseRows`. Overwrites the memory at `scratch`. */
export function gatherNonZeros(
  firstCell: usize,
  stride: usize,
  rows: u32,
  column: usize,
  index: u32,
  scratch: usize,
  isBoolean: bool,
): u32 {
  // Once a column has an integer, a `0` adds nothing to its traits, unless `0` may be a missing-value token.
  const skipsZeros = (traitsOf(column) & INTEGER) !== 0 && !checksTokensFirst;
  const listed = inline.always(listCells(firstCell, stride, rows, <u32>skipsZeros));
  matrixColumn++;
  if (listed === 0) return 0;
  listRows(candidatesEnd + CANDIDATE_ROW);
  const typeErrors = readValues(candidatesEnd, CANDIDATE_SIZE, listed, column, index, scratch);
  listRows(0);

  let end = candidatesEnd;
  for (let at: u32 = 0; at < listed; at++) {
    const bits = isBoolean ? reinterpret<u64>(<f64>load<u8>(scratch + at)) : load<u64>(scratch + at * 8);
    store<u64>(end, bits);
    store<u64>(end, load<u64>(candidatesEnd + at * CANDIDATE_SIZE, CANDIDATE_ROW), CANDIDATE_ROW);
    end += <usize>(bits !== 0) * CANDIDATE_SIZE;
  }
  count(column, COLUMN_NON_ZEROS, <u32>(end - candidatesEnd) / CANDIDATE_SIZE);
  candidatesEnd = end;
  return typeErrors;
}

/** Writes what was gathered at `target`, in the order of rows, by a counting sort. Returns the end. */
export function writeSparseRows(target: usize, rows: u32): usize {
  const rowsEnd = target + rows * 4;
  memory.fill(target, 0, padded(rows * 4));
  for (let cell = candidates; cell < candidatesEnd; cell += CANDIDATE_SIZE) {
    const counter = target + load<u32>(cell, CANDIDATE_ROW) * 4;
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
  for (let cell = candidates; cell < candidatesEnd; cell += CANDIDATE_SIZE) {
    const counter = target + load<u32>(cell, CANDIDATE_ROW) * 4;
    const at = load<u32>(counter);
    store<u32>(counter, at + 1);
    store<u64>(values + at * 8, load<u64>(cell));
    store<u32>(columns + at * 4, load<u32>(cell, CANDIDATE_COLUMN));
  }
  for (let counter = target; counter < rowsEnd; counter += 4) store<u32>(counter, load<u32>(counter) * NON_ZERO_SIZE);
  setCandidateArea(candidates);
  return values + padded(total * NON_ZERO_SIZE);
}
