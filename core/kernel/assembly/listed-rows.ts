// Maps the index of a cell that `readValues` was given to its row in the group. The two are equal, except in a sparse
// matrix, where `readValues` gets a list of only the cells that may be non-zero.
import { CANDIDATE_SIZE } from "./codes";

let firstRow: usize = 0;

/** @param first the address of the first cell's row, a u32, or 0 for no list */
export function listRows(first: usize): void {
  firstRow = first;
}

export function rowInGroup(cell: u32): u32 {
  return firstRow ? load<u32>(firstRow + cell * CANDIDATE_SIZE) : cell;
}
