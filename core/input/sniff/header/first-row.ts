// Decides whether a table's first row is its header, allowing for a header that has one name too few or too many.
import type { ValueRules } from "../../cells/cell.ts";
import { usualWidth } from "../row-bounds.ts";
import { columnOf, isBlank, type SampleRow } from "../sample.ts";
import { couldBeNames, DATA, type HeaderVerdict, judgeHeader } from "./header.ts";
import { voteOf } from "./header-votes.ts";

const NEARLY_ALL = 0.9;

/** A header's names, one for each column, where it has one too few or one too many. */
export function alignNames(cells: readonly string[], body: readonly SampleRow[]): readonly string[] {
  const width = usualWidth(body);
  const usual = body.filter((row) => row.width === width);
  if (body.length === 0 || body[0]?.width === cells.length || usual.length < NEARLY_ALL * body.length) return cells;
  if (cells.length === width + 1 && isBlank(cells.at(-1))) return cells.slice(0, -1);
  if (cells.length !== width - 1) return cells;
  // Rows that all end in a delimiter have their extra cell last; R's have their row names first.
  return usual.every((row) => isBlank(row.cells.at(-1))) ? [...cells, ""] : ["", ...cells];
}

export function judgeFirstRow([row, ...body]: readonly SampleRow[], rules: ValueRules): HeaderVerdict {
  if (row === undefined) return DATA;
  const names = alignNames(row.cells, body);
  const asWide = body.filter(({ width }) => width === names.length);
  const below = (asWide.length > 0 ? asWide : body).map(({ cells }) => cells);
  const verdict = judgeHeader(names, below, rules);
  if (names.length <= row.width) return verdict;

  // A row that starts as the others do is no short header: it has lost its last cell.
  const opening = voteOf(row.cells[0]?.trim() ?? "", columnOf(asWide, 0), rules);
  if (!verdict.isSure && (opening === "data" || opening === "value over values")) return DATA;
  return !verdict.isSure && couldBeNames(row.cells, rules) ? { isHeader: true, isSure: false } : verdict;
}
