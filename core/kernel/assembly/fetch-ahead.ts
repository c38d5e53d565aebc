// Brings a wide table's next columns into the processor's cache.
import { CELL_SIZE } from "./codes";
import { rows } from "./rows";

/** With rows this far apart, the processor does not foresee which bytes a column needs. */
const FAR_STRIDE: usize = 4096;
const CACHE_LINE: usize = 64;
const COLUMNS_PER_LINE = <u32>CACHE_LINE / CELL_SIZE;
/** Takes what is read, so that the reads are not optimized away. */
const fetched: usize = memory.data(4);

/** Every few columns, reads the records and the text that follow their cells, so that the waits for memory overlap. */
export function fetchAhead(firstCell: usize, stride: usize, index: u32): void {
  if (stride < FAR_STRIDE || index % COLUMNS_PER_LINE !== 0) return;
  let sum: u32 = 0;
  for (let cell = firstCell, end = firstCell + rows * stride; cell < end; cell += stride)
    sum += load<u32>(cell, CACHE_LINE) + load<u8>(load<u32>(cell), CACHE_LINE - 1);
  store<u32>(fetched, sum);
}
