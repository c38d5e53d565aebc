// What a schema's rules for a column mean for one cell. The kernel does the same in assembly/listed-cells.ts.
import { readCell, type ValueRules, withoutPadding } from "../input/cells/cell.ts";
import { GAP } from "../input/cells/traits.ts";
import { isText } from "../job/column-types.ts";
import type { Column } from "./schema.ts";

/** Whether the column keeps its cells as they are written, so that padding and the usual gaps mean nothing. */
export const isLiteral = ({ requestedType = "number" }: Column): boolean =>
  requestedType !== "number" && isText(requestedType);

export const hasRules = ({ nullTokens, allowed, isRequired }: Column): boolean =>
  nullTokens !== undefined || allowed !== undefined || isRequired === true;

const asListed = (column: Column, cell: string): string => (isLiteral(column) ? cell : withoutPadding(cell));

/** The cell, or the empty one if it is among the column's own tokens for a gap. */
export const withoutNullToken = (column: Column, cell: string): string =>
  column.nullTokens?.includes(asListed(column, cell)) ? "" : cell;

/** The rule that a cell breaks, if any. */
export function brokenRule(column: Column, written: string, rules: ValueRules): "required" | "categories" | undefined {
  const cell = asListed(column, withoutNullToken(column, written));
  const isGap = isLiteral(column) ? cell === "" : readCell(cell, rules).traits === GAP;
  if (isGap) return column.isRequired ? "required" : undefined;
  return column.allowed && !column.allowed.includes(cell) ? "categories" : undefined;
}
