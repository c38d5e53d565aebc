// The first rows of a table, read into cells.

import { isUtf8 } from "node:buffer";
import { MAX_COLUMNS } from "../../job/limits.ts";
import { excerpt } from "../../job/text.ts";
import { type Row, readRows } from "../rows/reference.ts";
import { quoteOf, type Syntax, WHITESPACE } from "../rows/syntax.ts";
import { type Head, LONGEST_SAMPLED, locateRows, type RowBounds } from "./row-bounds.ts";
import type { Line } from "./surroundings/preamble.ts";

export type SampleRow = RowBounds & Omit<Row, "line" | "kind">;

const SHOWN_CELLS = 200;

export const lineOf = (row: RowBounds): number => row.linesBefore + 1;
export const isBlank = (cell: string | undefined): boolean => cell?.trim() === "";
export const filledCells = ({ cells }: SampleRow): number => cells.filter((cell) => !isBlank(cell)).length;

/** The start of a row, for a message. */
export const shown = ({ cells }: SampleRow): string => excerpt(cells.slice(0, SHOWN_CELLS).join(" ").trim(), 40);

/** A column's cells, trimmed. */
export function columnOf(rows: readonly SampleRow[], position: number): string[] {
  return rows.map(({ cells }) => cells[position]?.trim() ?? "");
}

const LONG_CELL = Buffer.alloc(LONGEST_SAMPLED + 1, "long_cell_");

function abridged(bytes: Buffer, { start, end, width, longCells }: RowBounds): Buffer[] {
  // Only a `#` line is read although it is wider than any table. Its first two bytes tell whether it is a remark.
  if (width > MAX_COLUMNS) return [bytes.subarray(start, start + 2), LONG_CELL, bytes.subarray(end - 1, end)];
  const parts: Buffer[] = [];
  let at = start;
  for (const [cellStart, cellEnd] of longCells) {
    parts.push(bytes.subarray(at, cellStart), LONG_CELL);
    at = cellEnd;
  }
  return [...parts, bytes.subarray(at, end)];
}

/** The cells of a line in which every delimiter ends one, and nothing else has a meaning. Otherwise undefined. */
function plainCells(line: Buffer, syntax: Syntax): string[] | undefined {
  const { delimiter, newline, quotes, escapes, skipsInitialSpace } = syntax;
  if (delimiter === WHITESPACE || skipsInitialSpace || !isUtf8(line)) return undefined;
  const text = line.toString().replace(newline === "\n" ? /\r?\n$/ : /\r$/, "");
  const isPlain =
    !/[\r\n\ufeff]/.test(text) &&
    (quotes === "none" || !text.includes(quoteOf(syntax))) &&
    !(escapes && text.includes("\\"));
  return isPlain ? text.split(delimiter) : undefined;
}

/**
 * Reads located rows. A very long cell is replaced by a placeholder. Plain rows are only split, since the reference
 * parser would take a tenth of a small job's time.
 */
export async function readSample({ bytes }: Head, rows: readonly RowBounds[], syntax: Syntax): Promise<SampleRow[]> {
  const { comment: _, ...withoutComments } = syntax;
  const lines = rows.map((row) => Buffer.concat(abridged(bytes, row)));
  const split = lines.map((line) => plainCells(line, syntax));
  const others = lines.filter((_, index) => split[index] === undefined);
  const parsed: Row[] = [];
  if (others.length > 0)
    for await (const batch of readRows([Buffer.concat(others)], withoutComments)) parsed.push(...batch);
  return rows.map((row, index) => {
    const cells = split[index];
    return { cells: cells ?? [], hasStrayQuote: false, ...(cells ? {} : parsed.shift()), ...row };
  });
}

/** Moves a row's offsets from a part of the file to the whole file. The part starts at byte `start`, on line `line`. */
export function placed(row: SampleRow, start: number, line: number): SampleRow {
  return {
    ...row,
    start: row.start + start,
    end: row.end + start,
    linesBefore: row.linesBefore + line - 1,
    linesAfter: row.linesAfter + line - 1,
  };
}

/** Reads each line as a row of its own, even a comment, so that a quote in one cannot run into the next. */
export async function readLines(bytes: Buffer, lines: readonly Line[], syntax: Syntax): Promise<SampleRow[]> {
  const { comment: _, ...withoutComments } = syntax;
  const rows: SampleRow[] = [];
  for (const { start, end, number } of lines) {
    const head = { bytes: bytes.subarray(start, end), isWhole: true };
    const sample = await readSample(head, locateRows(head, withoutComments).rows, withoutComments);
    rows.push(...sample.map((row) => placed(row, start, number)));
  }
  return rows;
}
