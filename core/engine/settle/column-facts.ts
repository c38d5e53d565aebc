// Joins what shards found about each column into facts about the whole table.

import { joinTraits } from "../../input/cells/inference.ts";
import { required } from "../../job/required.ts";
import { type ColumnTally, joinTally } from "../../kernel/column-tallies.ts";
import type { RangeReport } from "../../kernel/request.ts";
import type { PlacedExample, TableColumnFacts } from "../../schema/facts.ts";
import type { ConfirmedShard } from "./confirmed.ts";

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
  const texts = reports.flatMap(({ text }) => text ?? []);
  const matrices = reports.flatMap(({ nonZeros }) => (nonZeros ? [nonZeros] : []));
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
    longest: texts.reduce((most, { longest }) => Math.max(most, longest[column] ?? 0), 0),
    textBytes: texts.reduce((sum, { bytes }) => sum + (bytes[column] ?? 0), 0),
    nonZeros: matrices[0]?.[column] === undefined ? 0 : matrices.reduce((sum, each) => sum + (each[column] ?? 0), 0),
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
