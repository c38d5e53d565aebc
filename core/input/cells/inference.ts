import type { ColumnType } from "../../job/column-types.ts";
import type { RequestedType } from "./cell.ts";
import {
  BOOLEAN,
  COMMA,
  FRACTION,
  GAP,
  GROUPED,
  INEXACT,
  INTEGER,
  POINT,
  POINT_OR_GROUP,
  SURE_GROUPS,
  TEXT,
} from "./traits.ts";

export function joinTraits(a: number, b: number): number {
  return (a | b) & TEXT ? TEXT : a | b;
}

/** Whether a column's marks make sense only once it is known which of them groups thousands. */
export function hasClashingMarks(traits: number): boolean {
  return (
    (traits & (GROUPED | SURE_GROUPS)) === GROUPED ||
    ((traits & COMMA) !== 0 && (traits & (POINT | POINT_OR_GROUP)) !== 0)
  );
}

/** Whether a column holds only numbers, but neither int64 nor float64 holds them all. */
export function isTooWide(traits: number): boolean {
  return (traits & INEXACT) !== 0 && (traits & (FRACTION | GAP)) !== 0 && !(traits & BOOLEAN);
}

/** The narrowest type that every cell fits. */
export function typeOf(traits: number, requestedType: RequestedType | undefined): ColumnType {
  const numberType = traits & (FRACTION | GAP) ? "float64" : "int64";
  if (requestedType !== undefined) return requestedType === "number" ? numberType : requestedType;
  if (traits === BOOLEAN) return "bool";
  if (traits & (TEXT | BOOLEAN) || !(traits & (INTEGER | FRACTION))) return "text";
  return hasClashingMarks(traits) || isTooWide(traits) ? "text" : numberType;
}
