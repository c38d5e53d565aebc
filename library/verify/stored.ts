// Rows of one dataset or group of an output, in the form in which they are compared.
import { isUtf8 } from "node:buffer";
import { type ColumnType, definitionOf } from "../../core/job/column-types.ts";
import { missing, required } from "../../core/job/required.ts";
import type { ListValue, NodeReader, NumberCells, TextCells } from "../../core/reading.ts";

/** One whole row after another, each of `width` values. */
export interface StoredNumbers {
  readonly cells: NumberCells;
  readonly width: number;
  /** Each value exactly, or NaN for a gap. Of a 64-bit integer, it lacks the lower half. */
  readonly floats: Float64Array;
  /** For 64-bit integers, the lower and the upper half of each. */
  readonly halves: Uint32Array | undefined;
}

export type StoredRows = TextCells | StoredNumbers | { readonly lists: readonly ListValue[] };

const WORD = 2 ** 32;

export function readStored(node: NodeReader, start: number, end: number): StoredRows {
  if (node.lists) return { lists: node.lists(start, end) };
  const whole = node.wholeRows?.(start, end);
  const cells = whole ? { values: whole } : required(node.cells(start, end, [0])[0], "a column's cells");
  if ("bytes" in cells) return cells;
  const { values, gaps }: NumberCells = cells;
  let floats: Float64Array;
  let halves: Uint32Array | undefined;
  if (values instanceof BigInt64Array || values instanceof BigUint64Array) {
    const isSigned = values instanceof BigInt64Array;
    halves = new Uint32Array(values.buffer, values.byteOffset, 2 * values.length);
    floats = new Float64Array(values.length);
    for (let at = 0; at < floats.length; at++) {
      const upper = halves[2 * at + 1] ?? missing("a cell");
      floats[at] = (isSigned ? upper | 0 : upper) * WORD;
    }
  } else floats = values instanceof Float64Array && !gaps ? values : new Float64Array(values);
  if (gaps) for (let at = 0; at < floats.length; at++) if (gaps[at]) floats[at] = Number.NaN;
  return { cells, width: node.columns, floats, halves };
}

/** One value, as the library gives it. Bytes that are not UTF-8 read as U+FFFD, which the source may hold too. */
export function valueAt(
  type: ColumnType,
  stored: StoredRows,
  row: number,
  index: number,
): { value: unknown; isValid: boolean } {
  if ("lists" in stored) return { value: stored.lists[row], isValid: true };
  if ("bytes" in stored) {
    const bytes = stored.bytes.subarray(stored.starts[row], stored.ends[row]);
    const value = bytes.toString();
    return { value, isValid: !value.includes("\ufffd") || isUtf8(bytes) };
  }
  const at = row * stored.width + index;
  const value = required(stored.cells.values[at], "a stored value");
  if (stored.cells.gaps?.[at]) return { value: Number.NaN, isValid: true };
  return { value: definitionOf(type).kind === "boolean" ? value !== 0 : value, isValid: true };
}
