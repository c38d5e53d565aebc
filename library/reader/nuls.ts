// Turns the character that an output stores for a NUL back into a NUL.

import { definitionOf } from "../../core/job/column-types.ts";
import { missing } from "../../core/job/required.ts";
import { replaceEach } from "../../core/job/text.ts";
import type { NodeReader, TextCells } from "../../core/reading.ts";

/** Copies the cells, since other rows may share their bytes. */
function restored(cells: TextCells, symbol: Buffer): TextCells {
  const { bytes, starts, ends } = cells;
  if (!bytes.includes(symbol)) return cells;
  const copy = Buffer.allocUnsafe(ends.reduce((sum, end, row) => sum + end - (starts[row] ?? missing("a cell")), 0));
  const bounds = new Uint32Array(starts.length + 1);
  let length = 0;
  for (const [row, start] of starts.entries()) {
    const cell = bytes.subarray(start, ends[row]);
    let from = 0;
    for (let at = cell.indexOf(symbol); at >= 0; at = cell.indexOf(symbol, from)) {
      length += cell.copy(copy, length, from, at);
      copy[length++] = 0;
      from = at + symbol.length;
    }
    length += cell.copy(copy, length, from);
    bounds[row + 1] = length;
  }
  return { bytes: copy.subarray(0, length), starts: bounds.subarray(0, -1), ends: bounds.subarray(1) };
}

export function withNulsRestored(node: NodeReader, symbol: string): NodeReader {
  if (definitionOf(node.type).kind !== "text") return node;
  const bytes = Buffer.from(symbol);
  const pattern = new RegExp(`\\u{${symbol.codePointAt(0)?.toString(16)}}`, "gu");
  return {
    ...node,
    cells: (...range) => node.cells(...range).map((cells) => ("bytes" in cells ? restored(cells, bytes) : cells)),
    read: (...range) =>
      node
        .read(...range)
        .map((cells) => Array.from<unknown, string>(cells, (cell) => replaceEach(String(cell), pattern, "\0"))),
  };
}
