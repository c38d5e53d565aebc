// Finds a row's cells where the delimiter has several bytes, is a run of blanks, or has spaces after it.
import { byteAt, SPACE } from "./bytes";
import { CELL_SIZE, SKIPS_INITIAL_SPACE, SPLITS_AT_BLANKS } from "./codes";
import { delimiterAt, lineEndAt, newline, options } from "./dialect";
import { readSpecialCell, textLength, textStart } from "./special-cell";

/** How many cells the last row had. */
export let complexRowCells: u32 = 0;

/**
 * Writes the cell records of the row at `start`. Returns the address of its line end, or `end` if the row is
 * unfinished. Cells past the table's width all overwrite the record at `lastCell`.
 */
export function splitComplexRow(start: usize, end: usize, firstCell: usize, lastCell: usize): usize {
  let at = start;
  complexRowCells = 0;
  while (true) {
    if (options & SPLITS_AT_BLANKS) {
      while (delimiterAt(at)) at++;
      if (complexRowCells && lineEndAt(at)) return lineEndAt(at);
    } else if (options & SKIPS_INITIAL_SPACE) while (byteAt(at) === SPACE) at++;
    at = readSpecialCell(at, end);
    if (at >= end) return end;
    const record = min(firstCell + complexRowCells++ * CELL_SIZE, lastCell);
    store<u32>(record, textStart);
    store<u32>(record, textLength, 4);
    if (byteAt(at) === newline) return at;
    at += delimiterAt(at);
  }
}
