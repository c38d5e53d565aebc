// The lines that stand between a header's names and the rows: units, a GCT's sample rows, or a rule of dashes.

import { give } from "../../../job/advice.ts";
import type { Finding } from "../../../job/diagnostics.ts";
import { finding } from "../../../job/diagnostics.ts";
import { ConversionError, lineError } from "../../../job/errors.ts";
import { MAX_HEADER_LINES } from "../../../job/limits.ts";
import type { Remedy, Settings } from "../../../job/settings.ts";
import { linesUnderNames } from "../../../job/settings.ts";
import { counted } from "../../../job/text.ts";
import { isSpelledAsNumber, type ValueRules, valueRules } from "../../cells/cell.ts";
import { isChromosome, PLACEHOLDER } from "../../cells/strays.ts";
import { NUL_SYMBOL } from "../../names.ts";
import { LONGEST_SAMPLED } from "../row-bounds.ts";
import { columnOf, isBlank, lineOf, type SampleRow, shown } from "../sample.ts";
import type { Shape } from "../shape.ts";
import type { GctShape } from "../surroundings/preamble.ts";
import { MAX_JUDGED } from "./header.ts";
import { holdsValues, kindOf } from "./header-votes.ts";

/** More lines than this without a number are rows whose numbers are missing. */
const MAX_SUSPECTED = 8;
const UNIT = /[\p{L}%‰°$€£]|\[.*\]|\(.*\)/u;

/** A reading that is past a limit, such as `<LOD`. A type such as `<dbl>` is none. */
const OUT_OF_RANGE = /^[<>≤≥][^>]*$/;

/** Whether text above numbers reads as a unit or a name, and not as something that rows have in place of a number. */
function isUnit(cell: string, columnName: string): boolean {
  const isPlaceholder = PLACEHOLDER.test(cell) && /\p{L}/u.test(cell);
  const isValue =
    isPlaceholder ||
    OUT_OF_RANGE.test(cell) ||
    isSpelledAsNumber(cell) ||
    (cell.length <= 2 && isChromosome(columnName, cell));
  return UNIT.test(cell) && !isValue;
}

/** The settings, with the header that they or a GCT's opening lines imply. */
export function withImpliedHeader(settings: Settings, gct: GctShape | undefined): Settings {
  if (settings.headerLines !== undefined) return { ...settings, header: true };
  if (gct === undefined || settings.header === false) return settings;
  // Without a matrix, sample rows can be stored as rows of text, which loses nothing.
  if (!settings.anndata && !settings.matrix?.length) return { ...settings, header: true };
  if (gct.sampleRows < MAX_HEADER_LINES) return { ...settings, header: true, headerLines: 1 + gct.sampleRows };
  const limit = `${counted(MAX_HEADER_LINES, "line")}, which is the limit`;
  throw new ConversionError("limit", `the GCT's sample rows make a header of over ${limit}; remove some`);
}

/** The positions, among the first columns, at which `rows` hold mostly numbers or booleans. */
export function valuePositions(rows: readonly SampleRow[], width: number, rules: ValueRules): number[] {
  const positions = Array.from({ length: Math.min(width, MAX_JUDGED) }, (_, position) => position);
  return positions.filter((position) => holdsValues(columnOf(rows, position), rules));
}

/** `---`, `:--:` or `===` in every cell, or psql's `---+---`. One dash in each cell is a row of missing values. */
export function isRule({ cells }: SampleRow): boolean {
  const areDashes = cells.every((cell) => /^\s*(:?[-=][-=+ ]*:?\s*)?$/.test(cell));
  const isFull = !cells.slice(1, -1).some(isBlank);
  return areDashes && isFull && cells.some((cell) => /[-=]{2}/.test(cell));
}

/** Whether a rule could not be a row: it has too few cells, or stands above numbers that never have such dashes. */
export function isCertainRule(
  rule: SampleRow,
  header: SampleRow,
  rows: readonly SampleRow[],
  rules: ValueRules,
): boolean {
  if (rule.width === 1 && header.width > 1) return true;
  if (rule.width !== header.width && rule.width !== rows[0]?.width) return false;
  const positions = valuePositions(rows, rule.width, rules);
  const recurs = (position: number): boolean => columnOf(rows, position).includes(rule.cells[position]?.trim() ?? "");
  return positions.some((position) => kindOf(rule.cells[position] ?? "", rules) === "text" && !recurs(position));
}

/**
 * The first rows, if they look like more of the header: a rule, or lines with more text than values in the columns of
 * values, the last of which has a unit or a name that its column has nowhere else.
 */
function suspectedRows(shape: Shape, settings: Settings): SampleRow[] {
  const { names, rows, first, width, gct } = shape;
  const [second] = rows;
  if (!names || !second || settings.headerLines !== undefined || shape.headerLines.length > 0) return [];
  if (gct) return rows.slice(0, gct.sampleRows);
  const rules = valueRules(settings);
  const later = rows.slice(Math.min(MAX_SUSPECTED, Math.max(1, Math.floor(rows.length / 2))));
  const positions = rows.length < 3 || settings.allText ? [] : valuePositions(later, width, rules);
  const countOf = (kind: string, { cells }: SampleRow): number =>
    positions.filter((position) => kindOf(cells[position] ?? "", rules) === kind).length;
  const isRow = (row: SampleRow): boolean =>
    countOf("value", row) >= Math.max(1, countOf("text", row)) ||
    row.cells.every((cell, at) => cell.trim() === first.cells[at]?.trim());
  const firstRow = rows.findIndex(isRow);
  if (firstRow < 0 || firstRow > MAX_SUSPECTED) return isRule(second) ? [second] : [];

  const below = rows.slice(firstRow);
  const isNew = ({ cells }: SampleRow, position: number): boolean => {
    const cell = cells[position]?.trim() ?? "";
    return kindOf(cell, rules) === "text" && !columnOf(below, position).includes(cell);
  };
  const isHeaderLine = (row: SampleRow): boolean =>
    positions.some((at) => isNew(row, at) && (isRule(row) || isUnit(row.cells[at]?.trim() ?? "", names[at] ?? "")));
  return rows.slice(0, rows.slice(0, firstRow).findLastIndex(isHeaderLine) + 1);
}

/** Rows that look like more of the header, and were kept as rows. */
export interface SuspectedHeader {
  /** The line of the first, and how many there are. A GCT may have more than were sampled. */
  readonly line: number;
  readonly rows: number;
  /** The settings that take them into the header. */
  readonly remedy: Remedy;
}

export function suspectHeader(shape: Shape, settings: Settings): SuspectedHeader | undefined {
  const suspected = suspectedRows(shape, settings);
  const rows = shape.gct ? shape.gct.sampleRows : suspected.length + (shape.rule ? 1 : 0);
  return suspected[0] && { line: lineOf(suspected[0]), rows, remedy: { headerLines: 1 + rows } };
}

export function warnOfSuspectedHeader(shape: Shape, settings: Settings): Finding | undefined {
  const [first, ...others] = suspectedRows(shape, settings);
  const suspected = suspectHeader(shape, settings);
  if (first === undefined || suspected === undefined) return undefined;
  const advice = [
    give`${suspected.remedy} to keep ${suspected.rows > 1 ? "them" : "it"} with the names`,
    give`${{ headerLines: shape.rule ? 2 : 1 }} to confirm`,
  ];
  const where = `line ${suspected.line} (${shown(first)})`;
  const more = others.length > 0 ? `, with ${counted(others.length, "more such line")}` : "";
  const what = isRule(first) ? "a rule under the header" : "units or more of the header";
  const cause = shape.gct
    ? `the GCT's ${counted(suspected.rows, "sample row")}, from ${where} on, stayed among the rows`
    : `${where} looks like ${what}, but was kept as a row${more}`;
  return finding("possible-header-lines", cause, advice, { line: suspected.line });
}

export function headerCutShort(shape: Shape, settings: Settings): ConversionError | undefined {
  const [found, wanted] = [1 + shape.headerLines.length, 1 + linesUnderNames(settings)];
  if (found >= wanted) return undefined;
  const cause = `the file has only ${found} of its ${wanted} header lines`;
  return new ConversionError("input", `${cause}; check that it is whole, or give a lower --header-lines`);
}

/** A header line's cells, one for each column. A short line is padded where the names were, or else at its end. */
export function cellsOfHeaderLine(line: SampleRow, { first, names = [], width }: Shape): string[] {
  if (line.rowError || line.longCells.length > 0 || !line.cells.slice(width).every(isBlank)) {
    const fault = line.rowError
      ? "a stray quote or invalid text"
      : line.longCells.length > 0
        ? `a cell of over ${LONGEST_SAMPLED} bytes`
        : `${counted(line.width, "cell")}, and the header has ${width}`;
    throw lineError(lineOf(line), `this header line has ${fault}; mend it, or lower --header-lines`);
  }
  const lacksCorner = line.width === first.width && names.length > first.width && names.at(-1) === first.cells.at(-1);
  const cells = lacksCorner ? ["", ...line.cells] : line.cells;
  return Array.from({ length: width }, (_, at) => (cells[at] ?? "").trim().replaceAll("\0", NUL_SYMBOL));
}
