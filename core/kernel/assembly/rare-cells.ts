// Finds a row's cells where the delimiter has several bytes, is a run of blanks, or has spaces after it.
import { byteAt, SPACE } from "./bytes";
import { CELL_SIZE, SKIPS_INITIAL_SPACE, SPLITS_AT_BLANKS } from "./codes";
import { delimiterAt, lineEndAt, newline, options } from "./dialect";
import { readOddCell, textLength, textStart } from "./odd-cell";

/** How many cells the last row had. */
export let rareCells: u32 = 0;

/**
 * Writes the records of the row at `start`, and returns the address of its line end: `end` if there is none yet.
 * Surplus cells all land on `lastCell`.
 */
export function readRareCells(start: usize, end: usize, firstCell: usize, lastCell: usize): usize {
  let at = start;
  rareCells = 0;
  while (true) {
    if (options & SPLITS_AT_BLANKS) {
      while (delimiterAt(at)) at++;
      if (rareCells && lineEndAt(at)) return lineEndAt(at);
    } else if (options & SKIPS_INITIAL_SPACE) while (byteAt(at) === SPACE) at++;
    at = readOddCell(at, end);
    if (at >= end) return end;
    const record = min(firstCell + rareCells++ * CELL_SIZE, lastCell);
    store<u32>(record, textStart);
    store<u32>(record, textLength, 4);
    if (byteAt(at) === newline) return at;
    at += delimiterAt(at);
  }
}
