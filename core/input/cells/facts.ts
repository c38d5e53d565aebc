// What a column's cells show together. The kernel gathers these facts for each shard. `FactGatherer` does the
// same from cells as strings, which defines them, and lets `verify` judge a column by its own reading.
import { type CellValue, isNumber, withoutPadding } from "./cell.ts";
import { SHOWN_DETAILS } from "./details.ts";
import { joinTraits } from "./inference.ts";
import { detailsOfSpellings, isOneStyle, spellingsOf } from "./style.ts";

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
  readonly spellings: number;
  /** Whether its numbers are written in more than one style. In a merge, each part is judged by itself. */
  readonly hasMixedStyles: boolean;
  readonly examples: readonly Example[];
}

export const EXAMPLE_CHARACTERS = 40;

export function exampleOf<Found extends Example>(
  { examples }: { readonly examples: readonly Found[] },
  wanted: number,
): Found | undefined {
  return examples.find((example) => example.detail & wanted);
}

/** Gathers the facts of one column of one input. */
export class FactGatherer implements ColumnFacts {
  traits = 0;
  details = 0;
  spellings = 0;
  hasMixedStyles = false;
  readonly examples: Example[] = [];
  private readonly decimal: string | undefined;

  constructor(decimal: string | undefined) {
    this.decimal = decimal;
  }

  add(text: string, cell: CellValue, place: Pick<Example, "input" | "line">): void {
    const spellings = isNumber(cell) ? spellingsOf(withoutPadding(text), this.decimal) : 0;
    const details = cell.details | detailsOfSpellings(spellings);
    const fresh = details & ~this.details & SHOWN_DETAILS;
    if (fresh) this.examples.push({ ...place, detail: fresh, text: text.slice(0, EXAMPLE_CHARACTERS) });
    this.traits = joinTraits(this.traits, cell.traits);
    this.details |= details;
    this.spellings |= spellings;
    this.hasMixedStyles = !isOneStyle(this.spellings);
  }
}
