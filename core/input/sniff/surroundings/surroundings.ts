// What stands around a table's rows, as far as the start of the file shows it.
import type { Settings } from "../../../job/settings.ts";
import { type ValueRules, valueRules } from "../../cells/cell.ts";
import { type Syntax, WHITESPACE } from "../../rows/syntax.ts";
import { couldBeNames, judgeHeader, MAX_JUDGED } from "../header/header.ts";
import { cellsOfHeaderLine, valuePositions } from "../header/header-lines.ts";
import { usesNamingWord } from "../header/header-votes.ts";
import { columnOf, lineOf } from "../sample.ts";
import type { Shape } from "../shape.ts";
import type { FooterRule } from "./footer.ts";
import type { GctShape } from "./preamble.ts";

export interface Surroundings {
  /** The header's lines after the names, each with a cell for every column. */
  readonly headerLines: readonly (readonly string[])[];
  /** Whether a rule of dashes under the names was skipped. */
  readonly hasRule: boolean;
  readonly gct?: GctShape;
  readonly footerRule: FooterRule;
  /** Which of the first columns start with mostly numbers or booleans. */
  readonly valuePositions: readonly number[];
  /** Where the sampled rows change width after an empty line: the line of the first, which may be a title, and the header's. */
  readonly secondTable?: { readonly line: number; readonly headerLine: number };
  /** In a table of nothing but text, the line of a sampled row that follows an empty line and reads as a header. */
  readonly secondHeaderAt?: number;
  /** The number of the file's last line that is not empty, if the head held the whole file or all rows are read. */
  readonly lastLine?: number;
}

export function footerRuleOf(
  newline: Syntax["newline"],
  delimiter: string | undefined,
  settings: Settings,
): FooterRule {
  return { newline, lines: settings.skipFooter, keepsCtrlZ: delimiter === "\x1a", keepsCount: false };
}

function findSecondTable({ rows, width }: Shape, rules: ValueRules): Surroundings["secondTable"] {
  const at = rows.findIndex((row) => row.width !== width);
  const [before, first] = [rows[at - 1], rows[at]];
  if (!before || !first || first.linesBefore === before.linesAfter) return undefined;
  const [header, next] = rows.slice(first.width === 1 ? at + 1 : at);
  if (!header || header.width === 1 || header.width !== next?.width || !couldBeNames(header.cells, rules))
    return undefined;
  const verdict = judgeHeader(header.cells, [next.cells], rules);
  return verdict.isHeader || !verdict.isSure ? { line: lineOf(first), headerLine: lineOf(header) } : undefined;
}

/** Where empty lines are more frequent than this, they separate groups of rows and not tables. */
const MAX_TABLES = 4;

/** A second table of the same width shows in the columns of numbers, if there are any. Text has only this to show it. */
function findSecondHeader({ rows, width, names }: Shape, rules: ValueRules): number | undefined {
  const starts = rows.flatMap((row, at) => (at > 0 && row.linesBefore !== rows[at - 1]?.linesAfter ? [at] : []));
  if (!names || width === 1 || starts.length >= MAX_TABLES) return undefined;
  for (const [index, start] of starts.entries()) {
    const [header, ...below] = rows.slice(start, starts[index + 1]);
    if (header?.width !== width || below.length === 0 || !couldBeNames(header.cells, rules)) continue;
    if (header.cells.every((cell, at) => cell.trim() === names[at]?.trim())) continue;
    const others = rows.filter((row) => row !== header);
    if (header.cells.slice(0, MAX_JUDGED).some((cell, at) => columnOf(others, at).includes(cell.trim()))) continue;
    const cells = below.map((row) => row.cells);
    const { isHeader, isSure } = judgeHeader(header.cells, cells, rules);
    if (isHeader && (isSure || header.cells.some(usesNamingWord))) return lineOf(header);
  }
  return undefined;
}

export function surroundingsOf(shape: Shape, { newline, delimiter }: Syntax, settings: Settings): Surroundings {
  const { rows, width, gct } = shape;
  const positions = valuePositions(rows, width, valueRules(settings));
  const secondTable = findSecondTable(shape, valueRules(settings));
  const mayHideTable = positions.length === 0 && settings.skipFooter === undefined;
  const secondHeaderAt = mayHideTable ? findSecondHeader(shape, valueRules(settings)) : undefined;
  // A count such as `(14 rows)` is one cell, unless spaces separate cells.
  const couldCountFit = width === 1 || delimiter === " " || delimiter === WHITESPACE;
  const keepsCount = couldCountFit && positions.length === 0;
  const endsInEmptyRows = settings.skipFooter === undefined && settings.skipEmptyRows === undefined;
  const canBeEmpty = width > 1 && Buffer.byteLength(delimiter) === 1 && delimiter !== " ";
  return {
    headerLines: shape.headerLines.map((line) => cellsOfHeaderLine(line, shape)),
    valuePositions: positions,
    ...(secondTable && { secondTable }),
    ...(secondHeaderAt !== undefined && { secondHeaderAt }),
    hasRule: shape.rule !== undefined,
    ...(gct && { gct }),
    footerRule: {
      ...footerRuleOf(newline, delimiter, settings),
      keepsCount,
      ...(endsInEmptyRows && canBeEmpty && { emptyRowsOf: delimiter }),
    },
  };
}
