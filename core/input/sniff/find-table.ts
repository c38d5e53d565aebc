// Reads a file's first rows with a given syntax, and finds where the table starts among them.

import { give, refusal } from "../../job/advice.ts";
import { ConversionError, lineError } from "../../job/errors.ts";
import { MAX_COLUMNS, MAX_ROW_BYTES, MiB } from "../../job/limits.ts";
import type { Settings } from "../../job/settings.ts";
import { linesUnderNames } from "../../job/settings.ts";
import { describeRowError, invalidTextError } from "../errors/describe.ts";
import type { Correction, CorrectionKind, Corrections } from "../rows/corrections.ts";
import { hasEscapedQuotes } from "../rows/quote-signs.ts";
import { type Syntax, WHITESPACE } from "../rows/syntax.ts";
import { findShape } from "./find-shape.ts";
import { headerCutShort, withImpliedHeader } from "./header/header-lines.ts";
import { type Head, LONGEST_SAMPLED, type LocatedRows, locateRows } from "./row-bounds.ts";
import { filledCells, lineOf, placed, readLines, readSample, type SampleRow } from "./sample.ts";
import { type CleanShape, findCleanShape } from "./surroundings/extras.ts";
import type { Opening } from "./surroundings/preamble.ts";

export type TableSearch =
  | ({ readonly is: "found" } & CleanShape)
  /** The head holds too few rows to judge by. */
  | { readonly is: "short" }
  /** A row shows that the table must be read in another way. */
  | { readonly is: "misread"; readonly correction: Correction };

/** How the table is being read, and what could still change that. */
export interface Attempt {
  readonly syntax: Syntax;
  readonly watched: readonly CorrectionKind[];
  readonly corrections: Corrections;
}

/** The head grows up to this size to hold a few rows. It grows further only while the first row has not ended. */
export const AMPLE_HEAD = 16 * MiB;
const WANTED_ROWS = 4;
const SHOWN_BYTES = 400;

/** Refuses a table whose first or second row has too many cells. A later row that wide is an ordinary bad row. */
function refuseTooWide({ rows, unfinished }: LocatedRows, opening: Opening): void {
  const row = [rows[0] ?? unfinished, rows[1]].find((each) => each && each.width > MAX_COLUMNS);
  if (row === undefined) return;
  const most = MAX_COLUMNS.toLocaleString("en-US");
  const message = `the table has more than ${most} columns, which is the limit; split it or transpose it`;
  throw lineError(opening.line + row.linesBefore, message, "limit");
}

export function firstLineTooLong(head: Buffer): ConversionError {
  const syntax: Syntax = { delimiter: "\t", newline: "\n", quotes: "none", escapes: false };
  return describeRowError(
    { kind: "too-long", line: 1, text: head.toString("utf8", 0, SHOWN_BYTES) },
    { syntax, width: 0 },
  );
}

function emptyFile({ skipLines }: Settings): ConversionError {
  const which = skipLines ? `after the ${skipLines} skipped; lower --skip-lines` : "but empty lines and comments";
  return new ConversionError("input", `the file is empty: it has no lines ${which}`);
}

function checkHeader(row: SampleRow, { bytes }: Head, syntax: Syntax): void {
  const { rowError, cells, width, longCells } = row;
  if (rowError === "encoding")
    throw describeRowError(invalidTextError(bytes.subarray(row.start, row.end - 1), lineOf(row)), { syntax, width });
  if (rowError)
    throw describeRowError(
      { kind: rowError, line: lineOf(row), text: cells.join(syntax.delimiter) },
      { syntax, width },
    );
  if (longCells.length > 0) {
    const cause = `line ${lineOf(row)}: a column's name is over ${LONGEST_SAMPLED} bytes long`;
    throw refusal("input", cause, [give`${{ header: false }} if this line is data`], lineOf(row));
  }
}

const misread = (kind: CorrectionKind, line: number): TableSearch => ({ is: "misread", correction: { kind, line } });

/** Whether the two quotes around one of the row's cells could each be a cell of their own. */
function hasLoneQuotes({ cells }: SampleRow, { delimiter, newline }: Syntax): boolean {
  const edges = [...(delimiter === WHITESPACE ? [" ", "\t"] : [delimiter]), newline];
  const opensAlone = (cell: string): boolean => [...edges, "\r\n", "\r\r\n"].some((edge) => cell.startsWith(edge));
  return cells.some((cell) => opensAlone(cell) && edges.some((edge) => cell.endsWith(edge)));
}

export function isEvenWithoutQuotes(body: Head, syntax: Syntax): boolean {
  return new Set(locateRows(body, { ...syntax, quotes: "none" }).rows.map(({ width }) => width)).size === 1;
}

/** Rows of empty cells say nothing about a table. Those among its first rows may still set a title off. */
function withoutEmptyRows(sample: readonly SampleRow[], fewest: number, { skipEmptyRows }: Settings): SampleRow[] {
  const lastFilled = sample.findLastIndex((row) => filledCells(row) > 0);
  const isWanted = skipEmptyRows === false || lastFilled < 0;
  return sample.slice(0, isWanted ? undefined : Math.max(fewest, lastFilled + 1));
}

export async function findTable(
  head: Head,
  opening: Opening,
  { syntax, watched, corrections }: Attempt,
  given: Settings,
): Promise<TableSearch> {
  const settings = withImpliedHeader(opening.matrixMarket ? { header: false, ...given } : given, opening.gct);
  const underNames = linesUnderNames(settings);
  const body = { ...head, bytes: head.bytes.subarray(opening.start) };
  const located = locateRows(body, syntax, underNames);
  refuseTooWide(located, opening);
  const { rows, unfinished } = located;
  const isAmple = head.bytes.length >= AMPLE_HEAD && rows.length > 0;
  const isShort = !head.isWhole && rows.length < WANTED_ROWS + underNames && !isAmple;
  // A longer head has these rows too. They are worth parsing twice only to learn that an open quote is none.
  if (isShort && rows.length > 0 && !unfinished?.isQuoted) return { is: "short" };
  const readable = rows.filter(({ width }) => width <= MAX_COLUMNS);
  const sample = (await readSample(body, readable, syntax)).map((row) => placed(row, opening.start, opening.line));

  // A title's quotes say nothing about the table's, so a row of one cell counts only once it is known to be no title.
  const isOnTrial = syntax.quotes === "trial";
  const misquoted = isOnTrial ? sample.filter((row) => row.hasStrayQuote) : [];
  const plainRow = misquoted.find(({ width, cells }) => width > 1 || /[\t\r\n]/.test(cells[0] ?? ""));
  if (plainRow) return misread("quotesAreData", lineOf(plainRow));
  const withLoneQuotes = isOnTrial ? sample.find((row) => hasLoneQuotes(row, syntax)) : undefined;
  if (withLoneQuotes && isEvenWithoutQuotes(body, syntax)) return misread("quotesAreData", lineOf(withLoneQuotes));
  for (const row of sample) {
    const kind = row.signs?.find((sign) => watched.includes(sign));
    if (kind) return misread(kind, lineOf(row));
  }

  if (unfinished && (head.isWhole || unfinished.end - unfinished.start > MAX_ROW_BYTES)) {
    const line = opening.line + unfinished.linesBefore;
    if (isOnTrial && unfinished.isQuoted) return misread("quotesAreData", line);
    const mayBeEscaped = unfinished.isQuoted && watched.includes("escapedQuote");
    if (mayBeEscaped && hasEscapedQuotes(body.bytes.toString("latin1", unfinished.start), syntax))
      return misread("escapedQuote", line);
    const kind = head.isWhole ? "unfinished" : unfinished.isQuoted ? "quote-too-long" : "too-long";
    const text = body.bytes.toString("utf8", unfinished.start, unfinished.start + SHOWN_BYTES);
    if (rows.length === 0) throw describeRowError({ kind, line, text }, { syntax, width: 0 });
  }
  if (isShort) return { is: "short" };

  const clean = findCleanShape(
    (marked, rows) => findShape(marked, rows, settings, opening.gct),
    await readLines(head.bytes, opening.marked, syntax),
    withoutEmptyRows(sample, 1 + underNames, settings),
    syntax,
    settings,
    corrections,
  );
  if (clean === undefined) throw emptyFile(settings);
  const { shape } = clean;
  const cutShort = headerCutShort(shape, settings);
  if (cutShort && !head.isWhole && head.bytes.length < MAX_ROW_BYTES) return { is: "short" };
  if (cutShort) throw cutShort;
  const loneCell = misquoted.find((row) => !shape.titles.some(({ start }) => start === row.start));
  if (loneCell) return misread("quotesAreData", lineOf(loneCell));
  if (shape.names) checkHeader(shape.first, head, syntax);
  return { is: "found", ...clean };
}
