// The columns that no file of a table holds: those of folders such as `day=1`, and the one with each row's file.
import { resolve } from "node:path";
import type { ColumnType } from "../../core/job/column-types.ts";
import { parseS3Url } from "../../core/job/names.ts";
import { doubtFinder, FactGatherer, GAP, partitionsIn, readCell, typeOf, valueRules } from "../../core/parsing.ts";
import type { Constant } from "./adapters.ts";
import type { FoundOutput } from "./find.ts";

export interface AddedColumn {
  readonly type: ColumnType;
  /** One for each file. */
  readonly cells: readonly Constant[];
}

const RULES = valueRules({});

/** Types the cells as a conversion would. */
function typed(texts: readonly string[]): AddedColumn {
  const values = new Map(texts.map((text) => [text, readCell(text, RULES)]));
  const facts = new FactGatherer(undefined);
  for (const [text, value] of values) facts.add(text, value, { line: 1 });
  const judged = { ...facts, hasUnsureCommas: false };
  const type = doubtFinder([judged], undefined)(judged) ? "text" : typeOf(facts.traits, undefined);
  const cells = texts.map((text): Constant => {
    const value = values.get(text);
    if (type === "text") return text;
    return value?.traits === GAP ? undefined : type === "float64" ? value?.float : value?.integer;
  });
  return { type, cells };
}

/** @param wanted whether all of a path's folders count, or none. By default those below the folder that was given do. */
export function partitionColumns(files: readonly FoundOutput[], wanted: boolean | undefined): Map<string, AddedColumn> {
  const all = files.map(
    ({ location, name }) => new Map(wanted === false ? [] : partitionsIn(wanted ? location : name)),
  );
  const names = new Set(all.flatMap((own) => [...own.keys()]));
  return new Map([...names].map((name) => [name, typed(all.map((own) => own.get(name) ?? ""))]));
}

export function sourceColumn(files: readonly FoundOutput[]): AddedColumn {
  return { type: "text", cells: files.map(({ location }) => (parseS3Url(location) ? location : resolve(location))) };
}
