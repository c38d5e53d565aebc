// What a number type that was asked for loses of a column's cells. A type that is inferred loses nothing: see doubts.ts.
import * as detail from "../input/cells/details.ts";
import type { ColumnFacts } from "../input/cells/facts.ts";
import { type ColumnType, definitionOf } from "../job/column-types.ts";
import type { Column, Loss } from "./schema.ts";

/** A requested type may round fractions, and nothing else. */
const IN_REQUESTED_TYPE: readonly Loss[] = [
  { kind: "underflow", detail: detail.UNDERFLOW },
  { kind: "integer", detail: detail.ROUNDED },
];
/** For a matrix of no type, and for a schema's `number`. */
const IN_ANY_NUMBER: readonly Loss[] = [
  { kind: "underflow", detail: detail.UNDERFLOW },
  { kind: "digits", detail: detail.ROUNDED },
];

export function lossesIn({ requestedType, keepsDigits }: Column, type: ColumnType, facts: ColumnFacts): Loss[] {
  const { kind } = definitionOf(definitionOf(type).element ?? type);
  if (requestedType === undefined || (kind !== "float" && kind !== "integer")) return [];
  return (requestedType === "number" || keepsDigits ? IN_ANY_NUMBER : IN_REQUESTED_TYPE).filter(
    (loss) => facts.details & loss.detail,
  );
}
