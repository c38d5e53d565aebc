// Finds where a table starts among its first rows, whether it has a header, and how wide it is.

import type { Settings } from "../../job/settings.ts";
import { valueRules } from "../cells/cell.ts";
import { alignNames, judgeFirstRow } from "./header/first-row.ts";
import { couldBeNames, HEADER } from "./header/header.ts";
import { isCertainRule, isRule } from "./header/header-lines.ts";
import { usualWidth } from "./row-bounds.ts";
import type { SampleRow } from "./sample.ts";
import type { Shape } from "./shape.ts";
import type { GctShape } from "./surroundings/preamble.ts";
import { chooseMarked, countTitles } from "./surroundings/titles.ts";

function widthWithoutHeader(rows: readonly SampleRow[], { badRows, columns = [] }: Settings): number {
  if (badRows === "pad") return Math.max(columns.length, ...rows.map(({ width }) => width));
  return usualWidth(badRows === "skip" ? rows : rows.slice(0, 1));
}

/** Where short rows are padded, `--columns` may name more columns than the header does. */
function withUnnamedColumns(names: readonly string[], { badRows, columns = [] }: Settings): readonly string[] {
  return badRows === "pad" ? [...names, ...columns.slice(names.length).fill("")] : names;
}

/**
 * Returns undefined if the sample has no rows.
 * @param marked the opening `#` lines, each read as a row
 */
export function findShape(
  marked: readonly SampleRow[],
  sample: readonly SampleRow[],
  settings: Settings,
  gct?: GctShape,
): Shape | undefined {
  const rules = valueRules(settings);
  const titles = sample.slice(0, settings.skipLines === undefined && !gct ? countTitles(sample, settings) : 0);
  const chosen = chooseMarked(titles.length === 0 && !gct ? marked : [], sample, settings);
  const rows = [...chosen.rows, ...sample.slice(titles.length)];
  const [first, second, ...others] = rows;
  if (first === undefined) return undefined;

  const isUnderlined = second !== undefined && isRule(second) && couldBeNames(first.cells, rules);
  const isRuled = isUnderlined && isCertainRule(second, first, others, rules);
  const verdict = isRuled ? HEADER : (chosen.verdict ?? judgeFirstRow(isUnderlined ? [first, ...others] : rows, rules));
  const start = {
    marked: marked.filter((row) => row.start < first.start),
    titles,
    first,
    isCloseCall: settings.header === undefined && !verdict.isSure,
    ...(gct && { gct }),
  };
  if (!(settings.header ?? verdict.isHeader))
    return { ...start, headerLines: [], rows, width: widthWithoutHeader(rows, settings) };

  const rule = isRuled && settings.headerLines === undefined ? second : undefined;
  const headerLines = rows.slice(1, settings.headerLines ?? 1);
  const body = rule ? others : rows.slice(1 + headerLines.length);
  const names = withUnnamedColumns(alignNames(first.cells, body), settings);
  return { ...start, names, headerLines, ...(rule && { rule }), rows: body, width: names.length };
}
