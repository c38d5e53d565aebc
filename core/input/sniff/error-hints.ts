// Facts about the first rows that help to explain a bad row or a column's type later. They change messages, never
// values.
import type { Settings } from "../../job/settings.ts";
import { readCell, valueRules } from "../cells/cell.ts";
import { COMMA } from "../cells/traits.ts";
import { MAX_JUDGED } from "./header/header.ts";
import { likelyHeaderLines, suspectedHeaderLines } from "./header/header-lines.ts";
import { kindOf } from "./header/header-votes.ts";
import { usualWidth } from "./row-bounds.ts";
import { columnOf, lineOf } from "./sample.ts";
import type { Shape } from "./shape.ts";

export interface ErrorHints {
  /** The character that opens the table's first line. */
  readonly opening: string;
  /** The most cells in a sampled row. */
  readonly widest: number;
  /** How many lines stand above a run of rows that agree on another width than the table's. */
  readonly linesAboveEvenRows?: number;
  /** The first row's line, if a warning says that the row looks like more of the header. */
  readonly secondHeaderLine?: number;
  /** How many lines the header would then take. */
  readonly likelyHeaderLines?: number;
  /** Whether a cell such as `255,0,0` shows that commas separate numbers. */
  readonly hasNumberLists: boolean;
  /** In any column, whether or not it is selected. */
  readonly hasDecimalCommas: boolean;
}

const NUMBER_LIST = /^\d+,(\d+,)*$|^\d+(,\d+){2,}$/;

export function gatherErrorHints(shape: Shape, settings: Settings): ErrorHints {
  const { first, rows, width } = shape;
  const rules = valueRules(settings);
  const suspected = suspectedHeaderLines(shape, settings);
  const usual = usualWidth(rows);
  const even = rows.slice(rows.findLastIndex((row) => row.width !== usual) + 1);
  const whole = rows.filter((row) => row.width === width);
  const positions = Array.from({ length: Math.min(width, MAX_JUDGED) }, (_, position) => position);
  const isList = (cell: string): boolean => NUMBER_LIST.test(cell) && kindOf(cell, rules) === "text";
  return {
    opening: first.cells[0]?.[0] ?? "",
    widest: Math.max(width, ...rows.map((row) => row.width)),
    ...(usual !== width && even[0] && even.length * 2 >= rows.length && { linesAboveEvenRows: even[0].linesBefore }),
    ...(suspected[0] && {
      secondHeaderLine: lineOf(suspected[0]),
      likelyHeaderLines: likelyHeaderLines(shape, suspected),
    }),
    hasDecimalCommas: positions.some((position) =>
      columnOf(whole, position).some((cell) => cell.includes(",") && readCell(cell, rules).traits & COMMA),
    ),
    hasNumberLists: positions.some((position) => columnOf(whole, position).some(isList)),
  };
}
