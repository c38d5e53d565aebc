// Where a column's cell records are. A constant column has one record, which serves for every row.
import { CELL_SIZE, COLUMN_OPTIONS, COLUMN_POSITION, IS_CONSTANT } from "./codes";
import { width } from "./dialect";
import { cellRecords } from "./rows";

function isConstant(column: usize): bool {
  return (load<u8>(column, COLUMN_OPTIONS) & IS_CONSTANT) !== 0;
}

export function firstCellOf(column: usize): usize {
  const position = <usize>load<u32>(column, COLUMN_POSITION);
  return isConstant(column) ? position : cellRecords + position * CELL_SIZE;
}

/** The bytes from one row's record to the next row's. */
export function strideOf(column: usize): usize {
  return isConstant(column) ? 0 : <usize>width * CELL_SIZE;
}
