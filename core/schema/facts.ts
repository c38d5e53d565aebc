// What a whole table shows about each of its columns. The schema is decided from this and the settings.

import type { ColumnFacts, Example } from "../input/cells/facts.ts";
import type { ColumnType } from "../job/column-types.ts";
import type { Column, Doubt, Loss } from "./schema.ts";
export interface PlacedExample extends Example {
  /** The index of its input, and the rows of that input before it and after it. */
  readonly table: number;
  readonly rowsBefore: number;
  readonly rowsAfter: number;
  /** How many cells of its column and its input stand above it and are no gaps. */
  readonly filledBefore: number;
}

export interface TableColumnFacts extends ColumnFacts {
  /** How many cells are gaps, strays, and strays that start like numbers. Incomplete for a column of plain text. */
  readonly gaps: number;
  readonly strays: number;
  readonly nearNumbers: number;
  /** Whether its strays are all one token; and under `compact`, whether its filled cells that are no times are. */
  readonly hasOneStray: boolean;
  readonly hasOneNonTime: boolean;
  /** Whether some input, taken by itself, does not show the order of its days and months; or that its commas are decimal. */
  readonly hasOpenOrder: boolean;
  readonly hasUnsureCommas?: boolean;
  /** Whether some input has commas that may group thousands, and does not show that they do. */
  readonly hasOpenGroups?: boolean;
  /** Its currency or percent sign, as the kernel keeps it. */
  readonly unit: number;
  /** The name of the first input that has numbers other than 0, and no such sign in any cell. */
  readonly plainInput?: string | undefined;
  readonly nuls: number;
  /** Under `compact`, the greatest integer and the magnitude of the least. Both are 2 ** 32 - 1 past 32 bits. */
  readonly greatest: number;
  readonly mostNegative: number;
  /** The finest unit that its times need, as an index into `TIME_UNITS`. */
  readonly finestUnit: number;
  /** As in a schema's column. */
  readonly longest: number;
  readonly textBytes: number;
  readonly elements: number;
  readonly nonZeros: number;
  readonly examples: readonly PlacedExample[];
}

/** A column, with its type and the facts that decided it. */
export interface JudgedColumn<Facts extends ColumnFacts = TableColumnFacts> {
  readonly column: Column;
  readonly type: ColumnType;
  readonly facts: Facts;
  readonly losses?: readonly Loss[];
  readonly doubt?: Doubt | undefined;
}
