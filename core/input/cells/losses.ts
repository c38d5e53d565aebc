// The rule for numbers: a column becomes numbers without a warning only if nothing that its cells say is lost.
import { type ColumnType, TYPES } from "../../job/column-types.ts";
import { required } from "../../job/required.ts";
import type { Settings } from "../../job/settings.ts";
import { type ColumnMessage, flagFor, type JudgedColumn, showExample } from "./column-messages.ts";
import * as detail from "./details.ts";
import { type ColumnFacts, exampleOf, holdsMeasurements } from "./facts.ts";
import { COMMA } from "./traits.ts";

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

/** The detail that shows a loss in a column whose type was inferred, and what the loss is. */
function inferredLoss(
  { column, facts }: JudgedColumn,
  { decimal }: Settings,
): [detail: number, what: string] | undefined {
  if (facts.details & detail.ROUNDED) return [detail.ROUNDED, "has more digits than float64 keeps"];
  if (column.requestedType !== undefined || holdsMeasurements(facts)) return undefined;
  if (hasPairs(facts)) return [detail.CLOSING_ZERO, "may be a pair of numbers, and loses its last 0 as a decimal"];
  if (hasCodesWithZeros(facts) && decimal !== ",")
    return [detail.CLOSING_ZERO, "may be a code, and as a number cannot be told from one without the last 0"];
  if (facts.details & detail.PHONE_NUMBER) return [detail.PHONE_NUMBER, "may be a phone number, and loses its +"];
  if (facts.details & detail.BARE_EXPONENT && facts.shapes === 0)
    return [detail.BARE_EXPONENT, "may be a code, but was read as a power of ten"];
  return undefined;
}

function remedyFor({ column, type, facts }: JudgedColumn): string {
  if (column.matrix !== undefined)
    return "leave the column out of --matrix and give it --type NAME=text, or end --matrix with :float64 to confirm";
  const [keep, confirm] = hasPairs(facts)
    ? [`${flagFor(column, "text")} or --decimal .`, "--decimal ,"]
    : [flagFor(column, "text"), flagFor(column, type)];
  return `give ${keep} to keep the cells as written, or ${confirm} to confirm`;
}

function aboutInferredType(judged: JudgedColumn, settings: Settings): ColumnMessage[] {
  const { column, type, facts } = judged;
  const [found, what] = inferredLoss(judged, settings) ?? [];
  if (found === undefined || what === undefined) return [];
  const remedy = remedyFor(judged);
  return [
    {
      kind: what,
      column,
      text: `is stored as ${type}, but ${showExample(exampleOf(facts, found))} ${what}; ${remedy}`,
    },
  ];
}

function aboutRequestedType({ column, facts }: JudgedColumn, type: ColumnType): ColumnMessage[] {
  const losses = [
    { found: detail.UNDERFLOW, what: "became 0" },
    { found: detail.ROUNDED, what: "became another integer" },
  ];
  const wider = TYPES[type].narrow ? "float64" : "text";
  return losses
    .filter(({ found }) => facts.details & found)
    .map(({ found, what }) => {
      const remedy = column.matrix === undefined ? `give ${flagFor(column, wider)}` : "give --matrix a wider type";
      const text = `is stored as ${type}, in which ${showExample(exampleOf(facts, found))} ${what}; ${remedy} if that matters`;
      return { kind: what, column, text };
    });
}

/** The warnings about what a column of numbers lost. */
export function lossesOf(judged: JudgedColumn, settings: Settings): ColumnMessage[] {
  const { column, type } = judged;
  if (TYPES[type].kind !== "float" && TYPES[type].kind !== "integer") return [];
  const isRequested = column.requestedType !== undefined && column.requestedType !== "number";
  return isRequested ? aboutRequestedType(judged, type) : aboutInferredType(judged, settings);
}
