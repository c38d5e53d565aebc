import type { ColumnType } from "../../job/column-types.ts";
import type { RequestedType } from "./cell.ts";
import { BOOLEAN, COMMA, FRACTION, GAP, GROUPED, INEXACT, INTEGER, POINT, POINT_OR_GROUP, TEXT } from "./traits.ts";

export function joinTraits(a: number, b: number): number {
  return (a | b) & TEXT ? TEXT : a | b;
}

/** Whether a table shows decimal commas anywhere, which makes `1.234` doubtful in all its columns. */
export function hasDecimalCommas(traits: readonly number[]): boolean {
  return traits.some((column) => (column & COMMA) !== 0 && !(column & (POINT | BOOLEAN)));
}

/** Whether a column holds only numbers, but ones whose marks can be read in two ways. */
export function isDoubtful(traits: number, tableHasCommas: boolean): boolean {
  if (traits & (TEXT | BOOLEAN)) return false;
  if (traits & GROUPED || (traits & COMMA && traits & (POINT | POINT_OR_GROUP))) return true;
  return tableHasCommas && (traits & (POINT | POINT_OR_GROUP)) === POINT_OR_GROUP;
}

/** Whether a column holds only numbers, but neither int64 nor float64 holds them all. */
export function isTooWide(traits: number): boolean {
  return (traits & INEXACT) !== 0 && (traits & (FRACTION | GAP)) !== 0 && !(traits & BOOLEAN);
}

/** The narrowest type that every cell fits. */
export function typeOf(traits: number, requestedType: RequestedType | undefined, tableHasCommas: boolean): ColumnType {
  const numberType = traits & (FRACTION | GAP) ? "float64" : "int64";
  if (requestedType !== undefined) return requestedType === "number" ? numberType : requestedType;
  if (traits === BOOLEAN) return "bool";
  if (traits & (TEXT | BOOLEAN) || !(traits & (INTEGER | FRACTION))) return "text";
  return isDoubtful(traits, tableHasCommas) || isTooWide(traits) ? "text" : numberType;
}
