// The lines above a table that can be told only once its rows have been read: titles, and `#` lines.

import { isDeepStrictEqual } from "node:util";
import type { Settings } from "../../../job/settings.ts";
import { linesUnderNames } from "../../../job/settings.ts";
import { valueRules } from "../../cells/cell.ts";
import { alignNames, judgeFirstRow } from "../header/first-row.ts";
import { couldBeNames, HEADER, type HeaderVerdict, judgeHeader } from "../header/header.ts";
import { isProse } from "../header/header-votes.ts";
import { usualWidth } from "../row-bounds.ts";
import { columnOf, filledCells, isBlank, type SampleRow } from "../sample.ts";
import { isPlainComment } from "./preamble.ts";

/** Counts the first rows that pass `test`. Returns 0 if all rows pass, because then they are the table itself. */
function countLeading(rows: readonly SampleRow[], test: (row: SampleRow) => boolean): number {
  const count = rows.findIndex((row) => !test(row));
  return Math.max(0, count);
}

/** Whether a line of one word, above two columns, is a header as R writes it: with no name for the first column. */
function isLoneName({ cells }: SampleRow, body: readonly SampleRow[]): boolean {
  const isWord = /^\p{L}\S*$/u.test(cells[0] ?? "");
  return isWord && alignNames(cells, body).length === 2 && !isProse(columnOf(body, 0));
}

/** How many of the first rows stand above the table. */
export function countTitles(rows: readonly SampleRow[], settings: Settings): number {
  const bare = countLeading(rows, (row) => row.width === 1 && row.linesAfter === row.linesBefore + 1);
  const width = usualWidth(rows.slice(bare));
  if (width === 1) return 0;
  // The lines of a tall header may be as sparse as titles are.
  if (settings.header === false || linesUnderNames(settings) > 0) return bare;
  const verdictAt = (at: number): HeaderVerdict => judgeFirstRow(rows.slice(at), valueRules(settings));
  const isSureHeader = (at: number): boolean => isDeepStrictEqual(verdictAt(at), HEADER);

  // Export details and group names fill a few cells. It takes a plain header under them to tell them from rows.
  const sparse = countLeading(rows, (row) => filledCells(row) < width && filledCells(row) <= Math.max(2, width / 2));
  if (sparse > bare && rows[sparse]?.width === width && isSureHeader(sparse)) return sparse;

  // Under a title, a block such as an instrument's statistics may fill more cells, though never all.
  const partial = countLeading(rows, (row) => filledCells(row) < width);
  if (sparse > 0 && partial > sparse && rows[partial]?.width === width && isSureHeader(partial)) return partial;

  // Spreadsheets pad a title to the table's width, and often leave an empty row under it.
  const padded = countLeading(rows, ({ cells }) => cells.slice(1).every(isBlank));
  const filled = rows.slice(0, padded).map(filledCells);
  const isSetOff = filled.at(-1) === 0 && filled.includes(1);
  if (padded > bare && (isSetOff || (verdictAt(padded).isHeader && !verdictAt(bare).isSure))) return padded;

  const last = rows[bare - 1];
  return last && isLoneName(last, rows.slice(bare)) && !verdictAt(bare).isHeader ? bare - 1 : bare;
}

/** The opening `#` lines that belong to the table. */
export interface MarkedRows {
  readonly rows: readonly SampleRow[];
  /** Present if `rows` is a single row that is the header. */
  readonly verdict?: HeaderVerdict;
}

/** Finds the header among the opening `#` lines, or else those that are rows, such as `#ff0000`. */
export function chooseMarked(marked: readonly SampleRow[], body: readonly SampleRow[], settings: Settings): MarkedRows {
  if (marked.length === 0) return { rows: [] };
  const rules = valueRules(settings);
  const mayHaveHeader = settings.header !== false;
  const height = 1 + linesUnderNames(settings);
  const own = judgeFirstRow(body, rules);
  if (mayHaveHeader && own.isHeader && own.isSure && height === 1) return { rows: [] };

  const width = usualWidth(body.length > 0 ? body : marked.slice(-1));
  const isComment = (row: SampleRow): boolean => isPlainComment(row.cells[0] ?? "");
  const full = marked.filter((row) => row.width === width && !row.cells[0]?.startsWith("##"));
  if (height > 1) {
    const rows = marked.slice(marked.findLastIndex((row) => !full.includes(row)) + 1).slice(-height);
    // Under a # line of names, units may stand on a plain line. Under a remark, that line holds the names.
    return { rows: rows.length === height || (width > 1 && !rows.some(isComment)) ? rows : [] };
  }
  const named = full.findLast(({ cells }) => couldBeNames(cells, rules));
  if (named !== undefined && mayHaveHeader && (width > 1 || !isComment(named))) {
    const others = [...full.filter((row) => row !== named && !isComment(row)), ...body].map(({ cells }) => cells);
    const verdict = judgeHeader(named.cells, others, rules, !others.some(([first]) => first?.startsWith("#")));
    if (verdict.isHeader || settings.header) return { rows: [named], verdict };
    if (!verdict.isSure && (isComment(named) || settings.comment !== undefined)) {
      return { rows: [named], verdict: { isHeader: true, isSure: false } };
    }
  }
  if (settings.comment !== undefined) return { rows: [] };
  return { rows: marked.slice(marked.findLastIndex((row) => row.width !== width || isComment(row)) + 1) };
}
