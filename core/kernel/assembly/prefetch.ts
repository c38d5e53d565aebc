// Brings a wide table's next columns into the processor's cache.
import { CELL_SIZE } from "./codes";
import { rows } from "./rows";

/** With rows this many bytes apart, the processor's own prefetcher no longer follows a column. */
const FAR_STRIDE: usize = 4096;
const CACHE_LINE: usize = 64;
const COLUMNS_PER_LINE = <u32>CACHE_LINE / CELL_SIZE;
/** The loaded values are stored here, so that the compiler does not remove the loads. */
const fetched: usize = memory.data(4);

/** Every few columns, loads the next columns' records and text for all rows, so that the cache misses overlap. */
export function prefetch(firstCell: usize, stride: usize, index: u32): void {
  if (stride < FAR_STRIDE || index % COLUMNS_PER_LINE !== 0) return;
  let sum: u32 = 0;
  for (let cell = firstCell, end = firstCell + rows * stride; cell < end; cell += stride)
    sum += load<u32>(cell, CACHE_LINE) + load<u8>(load<u32>(cell), CACHE_LINE - 1);
  store<u32>(fetched, sum);
}
