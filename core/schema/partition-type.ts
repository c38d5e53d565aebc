// Types the cells that folders such as `day=1` give a column. They are judged all together, whichever parts they are of.
import { readCell, type ValueRules } from "../input/cells/cell.ts";
import { FactGatherer } from "../input/cells/facts.ts";
import { typeOf } from "../input/cells/inference.ts";
import type { ColumnType } from "../job/column-types.ts";
import { doubtFinder } from "./doubts.ts";

/** Undefined if the cells are numbers that must stay text, as `3.1` beside `3.10` must. */
export function partitionType(cells: Iterable<string>, rules: ValueRules): ColumnType | undefined {
  const facts = new FactGatherer(rules.decimal);
  for (const cell of new Set(cells)) facts.add(cell, readCell(cell, rules), { line: 1 });
  return doubtFinder([facts], undefined)(facts) ? undefined : typeOf(facts.traits, undefined);
}
