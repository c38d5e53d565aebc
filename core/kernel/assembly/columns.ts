// The second pass over a block: encodes the rows that rows.ts found, one column at a time.
import { NAN_AS_TEXT } from "../../input/cells/details";
import { padded } from "./bytes";
import {
  AS_BOOLEAN,
  AS_EXACT_BYTES,
  AS_LIST,
  AS_MASKED_INTEGER,
  AS_REFERENCE,
  AS_TIME,
  COLUMN_MATRIX,
  COLUMN_OPTIONS,
  COLUMN_SIZE,
  COLUMN_STORAGE,
  ENDS_SPARSE_MATRIX,
  IN_DENSE_MATRIX,
  IN_SPARSE_MATRIX,
  IN_WIDE_MATRIX,
  NUMBERS_BLOCKS,
  ROW_BLOCK,
  ROW_SIZE,
  WATCHES_NAN,
} from "./codes";
import { firstCellOf, strideOf } from "./column-cells";
import { addDetails } from "./column-facts";
import { checkListedCells, ruleArea } from "./listed-cells";
import { listErrors, writeLists } from "./lists";
import { countNonZeros, gatherNonZeros, writeSparseRows } from "./non-zeros";
import { prefetch } from "./prefetch";
import { rowRecords, rows } from "./rows";
import { finishHeap, startHeap, writeBytes, writeReferences } from "./text";
import { readValues } from "./values";
import { matrixWidth, readWideMatrix } from "./wide-matrix";

export let heapBytes: usize = 0;
export let typeErrors: u32 = 0;

const NAN_TEXT: u32 = 0x6e616e;
let blocksBefore: i64 = 0;

/** @param count what to add to the shard's own numbers of blocks, to make them the table's */
export function setBlocksBefore(count: f64): void {
  blocksBefore = <i64>count;
}

function writeBlockNumbers(target: usize): usize {
  for (let row: u32 = 0; row < rows; row++)
    store<i64>(target + row * 8, blocksBefore + load<u32>(rowRecords + row * ROW_SIZE, ROW_BLOCK));
  return target + rows * 8;
}

function findNan(firstCell: usize, stride: usize, column: usize, index: u32): void {
  for (let row: u32 = 0, cell = firstCell; row < rows; row++, cell += stride)
    if (load<u32>(cell, 4) === 3 && (load<u32>(load<u32>(cell)) & 0xffffff) === NAN_TEXT)
      addDetails(column, index, row, NAN_AS_TEXT);
}

function bytesPerValue(storage: i32): u32 {
  return storage >= AS_TIME ? 12 : storage === AS_MASKED_INTEGER ? 9 : storage === AS_BOOLEAN ? 1 : 8;
}

/** Writes the group's cells at `target` and its text at `heap`, and returns the end of the cells. */
export function writeColumns(columns: usize, count: u32, target: usize, heap: usize): usize {
  let out = target;
  typeErrors = 0;
  for (let index: u32 = 0; ruleArea && index < count; index++)
    typeErrors += checkListedCells(columns + index * COLUMN_SIZE, index);
  startHeap(heap);
  for (let index: u32 = 0; index < count; index++) {
    const column = columns + index * COLUMN_SIZE;
    const firstCell = firstCellOf(column);
    const stride = strideOf(column);
    const storage = <i32>load<u8>(column, COLUMN_STORAGE);
    const matrix = <i32>load<u8>(column, COLUMN_MATRIX);
    const options = <i32>load<u8>(column, COLUMN_OPTIONS);
    if (options & NUMBERS_BLOCKS) {
      out = writeBlockNumbers(out);
      continue;
    }
    if (storage >= AS_LIST) {
      out = writeLists(firstCell, stride, column, index, out);
      typeErrors += listErrors;
      continue;
    }
    if (options & WATCHES_NAN) findNan(firstCell, stride, column, index);
    if (matrix === IN_WIDE_MATRIX) {
      const places = matrixWidth(column);
      typeErrors += readWideMatrix(column, index, places, out);
      out += <usize>rows * places * 8;
      index += places - 1;
      continue;
    }
    prefetch(firstCell, stride, index);
    if (matrix >= IN_SPARSE_MATRIX) {
      typeErrors += gatherNonZeros(firstCell, stride, rows, column, index, out, storage === AS_BOOLEAN);
      if (matrix === ENDS_SPARSE_MATRIX) out = writeSparseRows(out, rows);
      continue;
    }
    // The padding after the values is zeroed, so that a shard's bytes never depend on what was in memory before.
    const valueBytes = padded(rows * bytesPerValue(storage));
    store<u64>(out + valueBytes - 8, 0);
    typeErrors += readValues(firstCell, stride, rows, column, index, out);
    if (matrix === IN_DENSE_MATRIX) countNonZeros(column, out, rows, storage === AS_BOOLEAN);
    if (storage === AS_REFERENCE) out = writeReferences(firstCell, stride, rows, column, out);
    else if (storage <= AS_EXACT_BYTES)
      out = writeBytes(firstCell, stride, rows, column, out, storage === AS_EXACT_BYTES);
    else out += valueBytes;
  }
  heapBytes = finishHeap();
  return out;
}
