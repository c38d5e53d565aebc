// The rule for numbers: a column becomes numbers without a warning only if nothing that its cells say is lost.

import * as detail from "../input/cells/details.ts";
import { type ColumnFacts, holdsMeasurements } from "../input/cells/facts.ts";
import { COMMA } from "../input/cells/traits.ts";
import { type ColumnType, TYPES } from "../job/column-types.ts";
import { required } from "../job/required.ts";
import type { Settings } from "../job/settings.ts";
import type { Column, Loss } from "./schema.ts";

const ONE_SIZE = (1 << detail.MAX_CODE_PLACES) - 1;

/** For each size of decimal, the counts of places that it has, as bits. */
const bySize = (shapes: number): number[] =>
  Array.from({ length: detail.LARGEST_SIZE + 1 }, (_, size) => (shapes >>> (size * detail.MAX_CODE_PLACES)) & ONE_SIZE);

/** Whether a decimal ends in 0 while another has fewer places, so that the two may be stored alike. */
function mayCollide(places: number, closingZeroPlaces: number): boolean {
  const fewest = places & -places;
  return (closingZeroPlaces & ~fewest) !== 0;
}

function hasCodesWithZeros({ shapes, closingZeroShapes }: ColumnFacts): boolean {
  const closing = bySize(closingZeroShapes);
  return bySize(shapes).some((places, size) => mayCollide(places, required(closing[size], "a size of decimal")));
}

/** Pairs such as `3,10` and `12,5` lose their zeros whatever their sizes. */
export function hasPairs(facts: ColumnFacts): boolean {
  const anySize = (shapes: number): number => bySize(shapes).reduce((all, places) => all | places);
  const hasZeros = mayCollide(anySize(facts.shapes), anySize(facts.closingZeroShapes));
  return (facts.traits & COMMA) !== 0 && hasZeros && !holdsMeasurements(facts);
}

/** The first thing that is lost in a column whose type was inferred. */
function inferredLoss(column: Column, facts: ColumnFacts, { decimal }: Settings): Loss | undefined {
  if (facts.details & detail.ROUNDED) return { kind: "digits", detail: detail.ROUNDED };
  if (column.requestedType !== undefined || holdsMeasurements(facts)) return undefined;
  if (hasPairs(facts)) return { kind: "pair", detail: detail.CLOSING_ZERO };
  if (hasCodesWithZeros(facts) && decimal !== ",") return { kind: "closing zero", detail: detail.CLOSING_ZERO };
  if (facts.details & detail.PHONE_NUMBER) return { kind: "plus", detail: detail.PHONE_NUMBER };
  if (facts.details & detail.BARE_EXPONENT && facts.shapes === 0)
    return { kind: "exponent", detail: detail.BARE_EXPONENT };
  return undefined;
}

/** A requested type may round fractions, and nothing else. */
const LOSSES_IN_REQUESTED_TYPE: readonly Loss[] = [
  { kind: "underflow", detail: detail.UNDERFLOW },
  { kind: "integer", detail: detail.ROUNDED },
];

/** What a column's cells say that their values in `type` do not. */
export function lossesIn(column: Column, type: ColumnType, facts: ColumnFacts, settings: Settings): Loss[] {
  if (TYPES[type].kind !== "float" && TYPES[type].kind !== "integer") return [];
  if ((column.requestedType ?? "number") !== "number")
    return LOSSES_IN_REQUESTED_TYPE.filter((loss) => facts.details & loss.detail);
  const loss = inferredLoss(column, facts, settings);
  return loss ? [loss] : [];
}
