// Joins what shards found about each column into facts about the whole table.

import type { ColumnFacts, Example } from "../../input/cells/facts.ts";
import { joinTraits } from "../../input/cells/inference.ts";
import { required } from "../../job/required.ts";
import { type ColumnTally, joinTally } from "../../kernel/column-tallies.ts";
import type { RangeReport } from "../../kernel/request.ts";
import type { ConfirmedShard } from "../settle/chain.ts";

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
  readonly nuls: number;
  /** Under `compact`, the greatest integer and the magnitude of the least. Both are 2 ** 32 - 1 past 32 bits. */
  readonly greatest: number;
  readonly mostNegative: number;
  /** The finest unit that its times need, as one of the kernel's codes. */
  readonly finestUnit: number;
  readonly examples: readonly PlacedExample[];
}

/** @param examples by column; a sample needs none */
export function joinFacts(
  columns: number,
  reports: readonly RangeReport[],
  examples: ReadonlyMap<number, readonly PlacedExample[]> = new Map(),
): TableColumnFacts[] {
  const shards = reports.map(({ tallies }) => tallies);
  const joined = (name: ColumnTally): ((column: number) => number) => joinTally(name, shards, columns);
  const [traits, details] = [joined("traits"), joined("details")];
  const [shapes, closingZeroShapes] = [joined("shapes"), joined("closingZeroShapes")];
  const [gaps, strays, nearNumbers] = [joined("gaps"), joined("strays"), joined("nearNumbers")];
  const [nuls, finestUnit] = [joined("nuls"), joined("finestUnit")];
  const [greatest, mostNegative] = [joined("greatest"), joined("mostNegative")];
  return Array.from({ length: columns }, (_, column) => ({
    traits: joinTraits(0, traits(column)),
    details: details(column),
    shapes: shapes(column),
    closingZeroShapes: closingZeroShapes(column),
    gaps: gaps(column),
    strays: strays(column),
    nearNumbers: nearNumbers(column),
    nuls: nuls(column),
    greatest: greatest(column),
    mostNegative: mostNegative(column),
    finestUnit: finestUnit(column),
    examples: examples.get(column) ?? [],
  }));
}

function gapsIn({ tallies }: RangeReport, column: number): number {
  return tallies.gaps ? required(tallies.gaps[column], "a column's gaps") : 0;
}

/** For each column, its first cell with each detail. `names` are the inputs', in the order of `confirmed`. */
export function firstExamples(
  confirmed: readonly (readonly ConfirmedShard[])[],
  names: readonly string[],
): Map<number, PlacedExample[]> {
  const examples = new Map<number, PlacedExample[]>();
  for (const [table, shards] of confirmed.entries()) {
    const input = names.length > 1 ? names[table] : undefined;
    const rows = shards.reduce((sum, { report }) => sum + report.rows, 0);
    let earlierRows = 0;
    for (const [index, { report, linesBefore }] of shards.entries()) {
      for (const { column, row, gapsBefore, line, detail, text } of report.examples) {
        const own = examples.get(column) ?? [];
        const fresh = own.reduce((left, known) => left & ~known.detail, detail);
        if (fresh === 0) continue;
        const gaps = shards.slice(0, index).reduce((sum, earlier) => sum + gapsIn(earlier.report, column), gapsBefore);
        const rowsBefore = earlierRows + row;
        own.push({
          detail: fresh,
          text,
          line: linesBefore + line,
          ...(input !== undefined && { input }),
          table,
          rowsBefore,
          rowsAfter: rows - rowsBefore - 1,
          filledBefore: rowsBefore - gaps,
        });
        examples.set(column, own);
      }
      earlierRows += report.rows;
    }
  }
  return examples;
}
