// What a column's cells show together. The kernel gathers these facts for each shard. `FactGatherer` does the
// same from cells as strings, which defines them, and lets `verify` judge a column by its own reading.
import { type CellValue, isNumber, withoutSpaces } from "./cell.ts";
import * as detail from "./details.ts";
import { joinTraits } from "./inference.ts";

/** A column's first cell with one of the `SHOWN_DETAILS`. */
export interface Example {
  readonly detail: number;
  /** The start of the cell. */
  readonly text: string;
  readonly line: number;
  /** In a merge, the name of the input that it is in. */
  readonly input?: string;
}

export interface ColumnFacts {
  readonly traits: number;
  readonly details: number;
  /** The shapes of its decimals, and of those with a `CLOSING_ZERO`. Incomplete once `holdsMeasurements`. */
  readonly shapes: number;
  readonly closingZeroShapes: number;
  readonly examples: readonly Example[];
}

export const EXAMPLE_CHARACTERS = 40;

/** Whether a column's numbers show themselves to be amounts, whose spelling says nothing, and not codes. */
export function holdsMeasurements({ details, shapes }: Pick<ColumnFacts, "details" | "shapes">): boolean {
  if (details & (detail.NEGATIVE | detail.SCIENTIFIC)) return true;
  return (details & detail.ZERO_AFTER_MARK) !== 0 && (shapes & ~detail.THREE_DIGIT_SHAPES) !== 0;
}

export function exampleOf<Found extends Example>(
  { examples }: { readonly examples: readonly Found[] },
  wanted: number,
): Found | undefined {
  return examples.find((example) => example.detail & wanted);
}

const SPELLING = /^([-+]?)(\d*)(?:([.,])(\d*))?(?:[eE]([-+]?)\d+)?$/;

/** How a number is spelled. One with groups of thousands has no shape. */
function spellingOf(text: string, decimal: string | undefined): { details: number; shape: number } {
  const negative = text.startsWith("-") ? detail.NEGATIVE : 0;
  const [match, sign, whole = "", mark, places = "", exponentSign] = SPELLING.exec(text) ?? [];
  const only = (details: number) => ({ details: details | negative, shape: 0 });
  if (match === undefined || (mark !== undefined && mark !== (decimal ?? mark))) return only(0);
  if (exponentSign !== undefined) return only(mark || exponentSign ? detail.SCIENTIFIC : detail.BARE_EXPONENT);
  if (!mark) return only(sign === "+" && whole.length >= detail.FEWEST_PHONE_DIGITS ? detail.PHONE_NUMBER : 0);
  if (places.length > detail.MAX_CODE_PLACES) return only(detail.SCIENTIFIC);
  if (places === "") return only(0);
  const size = whole === "0" ? 0 : Math.min(whole.length, detail.LARGEST_SIZE);
  const zeros =
    (places.startsWith("0") ? detail.ZERO_AFTER_MARK : 0) | (places.endsWith("0") ? detail.CLOSING_ZERO : 0);
  return { ...only(places.length > 1 ? zeros : 0), shape: 1 << (size * detail.MAX_CODE_PLACES + places.length - 1) };
}

export class FactGatherer implements ColumnFacts {
  traits = 0;
  details = 0;
  shapes = 0;
  closingZeroShapes = 0;
  readonly examples: Example[] = [];
  private readonly decimal: string | undefined;

  constructor(decimal: string | undefined) {
    this.decimal = decimal;
  }

  add(text: string, cell: CellValue, place: Pick<Example, "input" | "line">): void {
    let { details } = cell;
    if (isNumber(cell) && !holdsMeasurements(this)) {
      const spelling = spellingOf(withoutSpaces(text), this.decimal);
      details |= spelling.details;
      this.shapes |= spelling.shape;
      if (details & detail.CLOSING_ZERO) this.closingZeroShapes |= spelling.shape;
    }
    const fresh = details & ~this.details & detail.SHOWN_DETAILS;
    if (fresh) this.examples.push({ ...place, detail: fresh, text: text.slice(0, EXAMPLE_CHARACTERS) });
    this.traits = joinTraits(this.traits, cell.traits);
    this.details |= details;
  }
}
