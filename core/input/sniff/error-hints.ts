// Facts about the first rows that help to explain a bad row later, or to tell what the marks in numbers mean.

import type { ColumnType } from "../../job/column-types.ts";
import type { Settings } from "../../job/settings.ts";
import { readCell, valueRules } from "../cells/cell.ts";
import { lookalikeOf } from "../cells/lookalikes.ts";
import { COMMA } from "../cells/traits.ts";
import { MAX_JUDGED } from "./header/header.ts";
import type { SuspectedHeader } from "./header/header-lines.ts";
import { suspectHeader } from "./header/header-lines.ts";
import { kindOf } from "./header/header-votes.ts";
import { usualWidth } from "./row-bounds.ts";
import { columnOf } from "./sample.ts";
import type { Shape } from "./shape.ts";

export interface ErrorHints {
  /** The character that opens the table's first line. */
  readonly opening: string;
  /** The most cells in a sampled row. */
  readonly widest: number;
  /** The bytes of a sampled line, on average. */
  readonly lineBytes: number;
  /** How many lines stand above a run of rows that agree on another width than the table's. */
  readonly linesAboveEvenRows?: number;
  readonly suspectedHeader?: SuspectedHeader;
  /** Whether a cell such as `255,0,0` shows that commas separate numbers. */
  readonly hasNumberLists: boolean;
  /** In any column, whether or not it is selected. */
  readonly hasDecimalCommas: boolean;
  /** By position, the types that columns look like, and get only when they are asked for. */
  readonly lookalikes: Readonly<Record<number, ColumnType>>;
}

const NUMBER_LIST = /^\d+,(\d+,)*$|^\d+(,\d+){2,}$/;

export function gatherErrorHints(shape: Shape, settings: Settings): ErrorHints {
  const { first, rows, width } = shape;
  const rules = valueRules(settings);
  const suspectedHeader = suspectHeader(shape, settings);
  const last = rows.at(-1) ?? first;
  const usual = usualWidth(rows);
  const even = rows.slice(rows.findLastIndex((row) => row.width !== usual) + 1);
  const whole = rows.filter((row) => row.width === width);
  const positions = Array.from({ length: Math.min(width, MAX_JUDGED) }, (_, position) => position);
  const isList = (cell: string): boolean => NUMBER_LIST.test(cell) && kindOf(cell, rules) === "text";
  return {
    opening: first.cells[0]?.[0] ?? "",
    lineBytes: (last.end - first.start) / (last.linesAfter - first.linesBefore),
    widest: Math.max(width, ...rows.map((row) => row.width)),
    ...(usual !== width && even[0] && even.length * 2 >= rows.length && { linesAboveEvenRows: even[0].linesBefore }),
    ...(suspectedHeader && { suspectedHeader }),
    hasDecimalCommas: positions.some((position) =>
      columnOf(whole, position).some((cell) => cell.includes(",") && readCell(cell, rules).traits & COMMA),
    ),
    hasNumberLists: positions.some((position) => columnOf(whole, position).some(isList)),
    lookalikes: Object.fromEntries(
      positions.flatMap((position) => {
        const type = lookalikeOf(shape.names?.[position] ?? "", columnOf(whole, position), rules);
        return type ? [[position, type]] : [];
      }),
    ),
  };
}
