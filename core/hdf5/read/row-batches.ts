import { missing } from "../../job/required.ts";

/** Text whose cells differ in length, and whose lengths can be looked up without reading the text. */
interface Weighable {
  textLengths?(start: number, end: number): ArrayLike<number>;
}

/** How many rows' lengths are looked up at once. */
const WINDOW_ROWS = 65_536;

/**
 * Cuts rows `start` up to `end` into batches of at most `budget` bytes, or of one row where that is larger.
 * A row's size is `rowBytes` plus the lengths of its cells in `nodes`.
 */
export function* rowBatches(
  start: number,
  end: number,
  budget: number,
  rowBytes: number,
  nodes: readonly Weighable[] = [],
): Generator<readonly [start: number, end: number]> {
  const varying = nodes.filter(({ textLengths }) => textLengths !== undefined);
  const maxRows = Math.max(1, Math.floor(budget / rowBytes));
  const windowRows = varying.length === 0 ? maxRows : Math.min(maxRows, WINDOW_ROWS);
  for (let first = start; first < end; first += windowRows) {
    const last = Math.min(end, first + windowRows);
    let from = first;
    if (varying.length > 0) {
      let bytes = 0;
      const weights = weigh(first, last, rowBytes, varying);
      for (let at = 0; at < weights.length; at++) {
        const weight = weights[at] ?? missing("a row's weight");
        if (bytes > 0 && bytes + weight > budget) {
          yield [from, first + at];
          [from, bytes] = [first + at, 0];
        }
        bytes += weight;
      }
    }
    yield [from, last];
  }
}

function weigh(start: number, end: number, rowBytes: number, nodes: readonly Weighable[]): Float64Array {
  const weights = new Float64Array(end - start).fill(rowBytes);
  for (const node of nodes) {
    const lengths = node.textLengths?.(start, end) ?? [];
    for (let at = 0; at < lengths.length; at++)
      weights[at] = (weights[at] ?? missing("a row's weight")) + (lengths[at] ?? missing("a cell's length"));
  }
  return weights;
}
