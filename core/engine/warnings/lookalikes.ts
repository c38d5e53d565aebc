// About the types that are read only when they are asked for: which columns look like them, and what is doubtful.
import { isSeparatorDoubtful, separatorFor } from "../../input/cells/list.ts";
import { give } from "../../job/advice.ts";
import { type ColumnType, definitionOf, isText } from "../../job/column-types.ts";
import type { Finding } from "../../job/diagnostics.ts";
import type { JudgedColumn } from "../../schema/facts.ts";
import { sourceAt } from "../../schema/heading.ts";
import type { Column } from "../../schema/schema.ts";
import { typeSetting } from "../../schema/wording.ts";
import type { Plan } from "../plan/plan.ts";
import { aboutColumn, firstFew } from "./columns.ts";

/** The type that a column's opening cells look like, unless it has one of that kind, or was given one. */
export function lookalikeFor({ tables }: Plan, column: Column, type: ColumnType): ColumnType | undefined {
  const table = tables.find(({ hasRows }) => hasRows);
  const source = table && sourceAt(table, column.position);
  if (typeof source !== "number" || column.requestedType !== undefined) return undefined;
  const lookalike = table?.hints.lookalikes[source];
  return isText(type) || lookalike === "timestamp" ? lookalike : undefined;
}

const LOOKS = { boolean: "booleans", float: "amounts with a sign", time: "times since 1970", list: "lists" };

export function lookalikeNotes(plan: Plan, columns: readonly JudgedColumn[]): Finding[] {
  const notes = columns.flatMap(({ column, type }) => {
    const lookalike = lookalikeFor(plan, column, type);
    const kind = lookalike && definitionOf(lookalike).kind;
    if (lookalike === undefined || kind === undefined || kind === "text" || kind === "integer") return [];
    // Neither of these layouts can hold a list.
    if (kind === "list" && (plan.settings.anndata || plan.settings.records)) return [];
    const advice = [give`${typeSetting(column, lookalike)} to store them so`];
    return [[kind, aboutColumn("type-available", column, `looks like ${LOOKS[kind]}`, advice)] as const];
  });
  return firstFew(notes);
}

export function separatorWarnings({ settings }: Plan, columns: readonly JudgedColumn[]): Finding[] {
  const warnings = columns.flatMap(({ column, type, facts: { details } }) => {
    if (type !== "list<text>" || settings.listSeparator || !isSeparatorDoubtful(details)) return [];
    const chosen = separatorFor(details);
    const other = chosen === "comma" ? "space" : "comma";
    const advice = [
      give`${{ listSeparator: other }} to cut at ${other}s`,
      give`${{ listSeparator: chosen }} to confirm`,
    ];
    const cause = `has commas and spaces between its words, and its lists were cut at the ${chosen}s`;
    return [[chosen, aboutColumn("doubtful-separator", column, cause, advice)] as const];
  });
  return firstFew(warnings);
}
