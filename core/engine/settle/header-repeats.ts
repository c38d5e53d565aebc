// Decides from the whole table whether a line that repeats the header could be one of its rows.

import { readCell, valueRules } from "../../input/cells/cell.ts";
import { TEXT } from "../../input/cells/traits.ts";
import type { Correction } from "../../input/rows/corrections.ts";
import { sourceAt } from "../../schema/heading.ts";
import type { TypeChoice } from "../../schema/schema.ts";
import type { InputTable, Plan } from "../plan/plan.ts";
import type { ConfirmedShard } from "./confirmed.ts";
import { firstLine } from "./confirmed.ts";

/** Returns a correction if repeats were skipped, and no column of numbers or booleans has a name that is plainly text. */
export function doubtfulRepeat(
  { columns, settings }: Plan,
  table: InputTable,
  confirmed: readonly ConfirmedShard[],
  choices: readonly TypeChoice[],
): Correction | undefined {
  const { repeats } = table;
  const line = firstLine(confirmed, "firstHeaderRepeatLine");
  if (line === undefined || !repeats?.areSkipped || !repeats.fitsAsRow || settings.concatenated) return undefined;
  const rules = valueRules(settings);
  const isText = (name = ""): boolean => (readCell(name, rules).traits & TEXT) !== 0;
  const nameAt = (source: number | string): string | undefined =>
    typeof source === "number" ? repeats.cells[source] : undefined;
  const isNoRow = columns.some(
    ({ position }, index) => choices[index]?.type !== "text" && isText(nameAt(sourceAt(table, position))),
  );
  return isNoRow ? undefined : { kind: "repeatIsData", line };
}
