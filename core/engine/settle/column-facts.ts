// Joins what shards found about each column into facts about the whole table.

import { DAY_FIRST, EITHER_ORDER, MONTH_FIRST, SEVERAL_TOKENS, SPELLING_DETAILS } from "../../input/cells/details.ts";
import { joinTraits } from "../../input/cells/inference.ts";
import { SURE_COMMA } from "../../input/cells/spellings.ts";
import { isOneStyle } from "../../input/cells/style.ts";
import { COMMA, GROUPED, SURE_GROUPS } from "../../input/cells/traits.ts";
import { required } from "../../job/required.ts";
import { type ColumnTally, type JoinedTallies, joinTallies } from "../../kernel/column-tallies.ts";
import type { RangeReport } from "../../kernel/request.ts";
import type { PlacedExample, TableColumnFacts } from "../../schema/facts.ts";
import type { ConfirmedShard } from "./confirmed.ts";

/** What one input leaves open about a column, as bits. What another input shows does not settle it. */
const OPEN = { style: 1, order: 2, commas: 4, groups: 8 } as const;

const talliesOf = (reports: readonly RangeReport[]): JoinedTallies =>
  joinTallies(reports.map(({ tallies }) => tallies));

/** Returns a function from a column's index to its value. */
const byColumn = (values: JoinedTallies[ColumnTally]) => (column: number) => values?.[column] ?? 0;

function openQuestionsIn(input: JoinedTallies): (column: number) => number {
  const [traits, details, spellings] = [byColumn(input.traits), byColumn(input.details), byColumn(input.spellings)];
  return (column) =>
    (isOneStyle(spellings(column)) ? 0 : OPEN.style) |
    ((details(column) & (DAY_FIRST | MONTH_FIRST | EITHER_ORDER)) === EITHER_ORDER ? OPEN.order : 0) |
    (traits(column) & COMMA && !(spellings(column) & SURE_COMMA) ? OPEN.commas : 0) |
    ((traits(column) & (GROUPED | SURE_GROUPS)) === GROUPED ? OPEN.groups : 0);
}

/**
 * @param byInput the reports of each input's shards
 * @param examples by column. A sample needs neither those nor the inputs' `names`.
 */
export function joinFacts(
  columns: number,
  byInput: readonly (readonly RangeReport[])[],
  examples: ReadonlyMap<number, readonly PlacedExample[]> = new Map(),
  names: readonly string[] = [],
): TableColumnFacts[] {
  const reports = byInput.flat();
  const open = new Uint8Array(columns);
  const isOpen = (column: number, question: number): boolean => ((open[column] ?? 0) & question) !== 0;
  const inputs = byInput.map(talliesOf);
  for (const own of inputs) {
    const questions = openQuestionsIn(own);
    for (let column = 0; column < columns; column++) open[column] = (open[column] ?? 0) | questions(column);
  }
  function plainInput(column: number): string | undefined {
    const at = inputs.findIndex(({ spellings, unit }) => spellings?.[column] && !unit?.[column]);
    return names[at];
  }
  const all = joinTallies(inputs);
  const joined = (name: ColumnTally): ((column: number) => number) => byColumn(all[name]);
  const [traits, details] = [joined("traits"), joined("details")];
  const [spellings, strayToken, nonTimeToken] = [joined("spellings"), joined("strayToken"), joined("nonTimeToken")];
  const [gaps, strays, nearNumbers] = [joined("gaps"), joined("strays"), joined("nearNumbers")];
  const [nuls, finestUnit, unit] = [joined("nuls"), joined("finestUnit"), joined("unit")];
  const lists = reports.flatMap(({ elements }) => (elements ? [elements] : []));
  const [greatest, mostNegative] = [joined("greatest"), joined("mostNegative")];
  const texts = reports.flatMap(({ text }) => text ?? []);
  const matrices = reports.flatMap(({ nonZeros }) => (nonZeros ? [nonZeros] : []));
  return Array.from({ length: columns }, (_, column) => ({
    traits: joinTraits(0, traits(column)),
    details: details(column),
    spellings: spellings(column),
    hasMixedStyles: isOpen(column, OPEN.style),
    hasOpenOrder: isOpen(column, OPEN.order),
    hasUnsureCommas: isOpen(column, OPEN.commas),
    hasOpenGroups: isOpen(column, OPEN.groups),
    unit: unit(column),
    plainInput: plainInput(column),
    hasOneStray: strayToken(column) > SEVERAL_TOKENS,
    hasOneNonTime: nonTimeToken(column) > SEVERAL_TOKENS,
    gaps: gaps(column),
    strays: strays(column),
    nearNumbers: nearNumbers(column),
    nuls: nuls(column),
    greatest: greatest(column),
    mostNegative: mostNegative(column),
    finestUnit: finestUnit(column),
    longest: texts.reduce((most, { longest }) => Math.max(most, longest[column] ?? 0), 0),
    textBytes: texts.reduce((sum, { bytes }) => sum + (bytes[column] ?? 0), 0),
    elements: lists.reduce((sum, each) => sum + (each[column] ?? 0), 0),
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
    // A cell that raises a question is worth showing only from an input that leaves it open.
    if (shards.every(({ report }) => report.examples.length === 0)) continue;
    const questions = openQuestionsIn(talliesOf(shards.map(({ report }) => report)));
    const answered = (column: number): number =>
      (questions(column) & OPEN.style ? 0 : SPELLING_DETAILS) | (questions(column) & OPEN.order ? 0 : EITHER_ORDER);
    let earlierRows = 0;
    for (const [index, { report, linesBefore }] of shards.entries()) {
      for (const { column, row, gapsBefore, line, detail, text } of report.examples) {
        const own = examples.get(column) ?? [];
        const fresh = own.reduce((left, known) => left & ~known.detail, detail & ~answered(column));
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
