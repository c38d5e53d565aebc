// Consecutive cells of one column, in a few arrays and with no object for each cell.
import type { NumberArray } from "../../job/column-types.ts";
import { missing } from "../../job/required.ts";

/**
 * Text, categories and times, as UTF-8. Row `r` is `bytes` from `starts[r]` up to `ends[r]`.
 * Other bytes may lie between the cells, and several rows may point at the same bytes. Times are ISO 8601 text, and a
 * missing time is empty.
 */
export interface TextCells {
  readonly bytes: Buffer;
  readonly starts: Uint32Array;
  readonly ends: Uint32Array;
}

/** Numbers and booleans. `float16` is widened to a Float32Array, and a boolean is a byte that is 0 for false. */
export interface NumberCells {
  readonly values: NumberArray;
  /** For a nullable type: a byte for each row, which is 0 unless the row is a gap. */
  readonly gaps?: Uint8Array;
}

export type Cells = TextCells | NumberCells;

/** Appends the cells to `strings`, and returns that. */
export function stringsOf({ bytes, starts, ends }: TextCells, strings: string[] = []): string[] {
  for (let row = 0; row < starts.length; row++) strings.push(bytes.toString(undefined, starts[row], ends[row]));
  return strings;
}

/** Splits fixed-width, null-padded strings into cells. */
export function paddedCells(bytes: Buffer, width: number): TextCells {
  const rows = bytes.length / width;
  const [starts, ends] = [new Uint32Array(rows), new Uint32Array(rows)];
  for (let row = 0, start = 0; row < rows; row++, start += width) {
    let end = start + width;
    while (end > start && bytes[end - 1] === 0) end--;
    starts[row] = start;
    ends[row] = end;
  }
  return { bytes, starts, ends };
}

/** Cells that lie end to end, from the start of `bytes`. */
export function adjacentCells(bytes: Buffer, lengths: ArrayLike<number>): TextCells {
  const bounds = new Uint32Array(lengths.length + 1);
  for (let row = 0, end = 0; row < lengths.length; row++) {
    end += lengths[row] ?? missing("a cell's length");
    bounds[row + 1] = end;
  }
  return { bytes, starts: bounds.subarray(0, -1), ends: bounds.subarray(1) };
}
