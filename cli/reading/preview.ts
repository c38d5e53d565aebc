import { isList, isText } from "../../core/job/column-types.ts";
import { counted, printable, slicesOf } from "../../core/job/text.ts";
import type { Table } from "../../library/reader/index.ts";
import { roundedCellText } from "./cells.ts";
import { GAP, grid, shorten, widest } from "./grid.ts";

/** The header and the first rows of the first `width` columns, as text. */
function* firstRows(table: Table, rows: number, width: number): Generator<string[]> {
  const columns = table.columns.slice(0, width);
  const names = columns.map(({ name }) => name);
  yield names;
  for (const { start, end, values } of table.batches({ end: rows, names })) {
    for (let row = 0; row < end - start; row++) {
      yield columns.map(({ type }, at) => roundedCellText(values[at]?.[row] ?? "", type));
    }
  }
}

const PIECE_LENGTH = 65_536;

/** For a pipe: every column in full, between tabs. With its escapes, a row may be too long for one string. */
export function* plainPreview(table: Table, rows: number): Generator<string> {
  let piece = "";
  for (const cells of firstRows(table, rows, Infinity)) {
    for (const [at, cell] of cells.entries()) {
      for (const slice of slicesOf(cell)) {
        piece += printable(slice);
        if (piece.length < PIECE_LENGTH) continue;
        yield piece;
        piece = "";
      }
      piece += at === cells.length - 1 ? "\n" : "\t";
    }
    yield piece;
    piece = "";
  }
}

/** Text is never shortened to less than this; columns are left out instead. */
const NARROWEST_TEXT = 16;

/** For a terminal: aligned, with as many columns as fit and long text shortened. */
export function alignedPreview(table: Table, rows: number, lineWidth: number): string[] {
  const lines = Array.from(firstRows(table, rows, Math.ceil(lineWidth / (1 + GAP.length))), (cells) =>
    cells.map((cell) => printable(cell.slice(0, 2 * lineWidth))),
  );
  const columns = table.columns.slice(0, lines[0]?.length).map(({ type }, at) => {
    const cells = lines.map((line) => line[at] ?? "");
    return { cells, alignRight: !isText(type) && !isList(type), width: widest({ cells }) };
  });
  const widthWith = (count: number, maxWidth: number) =>
    columns
      .slice(0, count)
      .reduce(
        (sum, { alignRight, width }) => sum + GAP.length + (alignRight ? width : Math.min(width, maxWidth)),
        -GAP.length,
      );
  let count = columns.length;
  while (count > 1 && widthWith(count, NARROWEST_TEXT) > lineWidth) count--;
  let maxWidth = lineWidth;
  while (maxWidth > NARROWEST_TEXT && widthWith(count, maxWidth) > lineWidth) maxWidth--;
  const shown = columns.slice(0, count).map(({ cells, alignRight }) => ({
    alignRight,
    cells: alignRight ? cells : cells.map((cell) => shorten(cell, maxWidth)),
  }));
  const hidden = table.columns.length - count;
  return [...grid(shown), ...(hidden > 0 ? [`… and ${counted(hidden, "more column")}\n`] : [])];
}
