// `readValues` counts the cells that it is given from 0. Those are a group's rows, unless it is given only some of a
// column's cells, in a list that says each one's row.
import { FOUND_SIZE } from "./codes";

let firstRow: usize = 0;

/** @param first the address of the first cell's row, a u32, or 0 for no list */
export function listRows(first: usize): void {
  firstRow = first;
}

export function rowInGroup(cell: u32): u32 {
  return firstRow ? load<u32>(firstRow + cell * FOUND_SIZE) : cell;
}
