// The third step: check the shards against each other, and send back those that were wrong.

import { isDeepStrictEqual } from "node:util";
import { type Correction, withCorrection } from "../../input/rows/corrections.ts";
import { required } from "../../job/required.ts";
import type { Range } from "../../kernel/request.ts";
import { AT_ROW } from "../../kernel/scan.ts";
import { chooseTypes, schemaOf } from "../../schema/decide.ts";
import { about, type EarlierResult, type InputTable, type Plan } from "../plan/plan.ts";
import { type Storage, storageFor } from "../plan/storage.ts";
import { joinValues, type OpenCells } from "../shard/distinct-values.ts";
import type { ShardReport } from "../shard/shard.ts";
import { withBlockNumbers } from "./blocks.ts";
import { followChain } from "./chain.ts";
import { firstExamples, joinFacts } from "./column-facts.ts";
import type { ConfirmedShard } from "./confirmed.ts";
import { firstLine, total } from "./confirmed.ts";
import { withEnding } from "./ending.ts";
import { doubtfulRepeat } from "./header-repeats.ts";
import { betterNulSymbol } from "./nul-symbol.ts";
import type { Settled } from "./settled.ts";

/** By table, then by range. A gap is a shard still to be run. */
export type Reports<Report> = readonly (readonly (Report | undefined)[])[];

export interface Round<Report> {
  readonly plan: Plan;
  readonly reports: Reports<Report>;
}

/**
 * For one table whose shards all report: read, scan and read again; the same after each of the four corrections that one
 * table can have; one more reading for types and blocks; and two for the symbol of a NUL.
 */
export const MAX_ROUNDS = 18;

/** Each range with its true state, once all have been scanned. */
function withStates(ranges: readonly Range[], reports: readonly (ShardReport | undefined)[]): Range[] | undefined {
  const known: Range[] = [];
  let state: number | undefined = AT_ROW;
  for (const [index, range] of ranges.entries()) {
    const report = reports[index];
    if (state === undefined || report === undefined || !("states" in report)) return undefined;
    known.push({ ...range, state });
    state = report.states[state];
  }
  return known;
}

export function unread(table: InputTable): InputTable {
  return table.isStreamed ? { ...table, ranges: [] } : table;
}

/** What decides how a table's rows are read, apart from its quotes. */
function readingOf({ syntax, repeats, dataStart, width }: InputTable) {
  return { syntax: { ...syntax, quotes: undefined }, repeats, dataStart, width };
}

/**
 * A new plan after a correction. A table that it does not change keeps its shards. Where quotes have proved to be data and
 * nothing else has changed, so does a shard that met no quote.
 */
function replanned<Report extends ShardReport>({ plan: old, reports }: Round<Report>, plan: Plan): Round<Report> {
  if (!isDeepStrictEqual([old.columns, old.storage], [plan.columns, plan.storage])) return { plan, reports: [] };
  // Rows now end elsewhere, and so may the limit, in this table or a later one.
  if (plan.settings.limit !== undefined) return { plan, reports: [] };
  const rounds = plan.tables.map((table, index) => {
    const [before, own = []] = [old.tables[index], reports[index]];
    const isAlike = before !== undefined && isDeepStrictEqual(readingOf(before), readingOf(table));
    if (isAlike && before.syntax.quotes === table.syntax.quotes)
      return { table: { ...before, corrections: table.corrections }, own };
    if (table.isStreamed || !isAlike) return { table, own: [] };
    const stands = (report: Report | undefined): boolean =>
      report !== undefined && "rows" in report && !report.stopped && report.rowsWithQuotes === 0;
    return { table, own: own.map((report) => (stands(report) ? report : undefined)) };
  });
  return { plan: { ...plan, tables: rounds.map(({ table }) => table) }, reports: rounds.map(({ own }) => own) };
}

/** Returns a correction if quotes were on trial and joined only lines that could each be a row. As data they lose nothing. */
function doubtfulJoin({ syntax, width }: InputTable, confirmed: readonly ConfirmedShard[]): Correction | undefined {
  const line = firstLine(confirmed, "firstSpanningLine");
  // In a table of one column, any line could be a row.
  if (line === undefined || syntax.quotes !== "trial" || width === 1 || total(confirmed, "raggedLines") > 0)
    return undefined;
  return { kind: "quotesJoinRows", line };
}

/** Returns the settled table, or another round to run. Throws what is wrong with the input. */
export async function judgeRound<Report extends ShardReport>(
  round: Round<Report>,
  replan: (known: readonly EarlierResult[]) => Promise<Plan>,
  openCells: (report: Report) => OpenCells,
): Promise<Round<Report> | Settled> {
  const { plan } = round;
  const tables = [...plan.tables];
  const reports = tables.map((_, index) => round.reports[index] ?? []);
  const known: EarlierResult[] = [...tables];
  const confirmed: (readonly ConfirmedShard[])[] = [];
  const remember = (index: number, { shardBytes, corrections, name }: InputTable, correction: Correction): void => {
    known[index] = { shardBytes, corrections: withCorrection(corrections, correction, name) };
  };
  const hasCorrections = (): boolean => known.some((each, index) => each !== plan.tables[index]);

  for (const [index, table] of plan.tables.entries()) {
    const restart = (changes: Partial<InputTable>): void => {
      tables[index] = { ...table, ...changes };
      reports[index] = [];
    };
    if (table.isScanning) {
      const ranges = withStates(table.ranges, reports[index] ?? []);
      if (ranges) restart({ ranges, isScanning: false });
      continue;
    }
    const chain = followChain(plan, table, reports[index] ?? []);
    if (chain.is === "whole") confirmed.push(chain.confirmed);
    const join = chain.is === "whole" ? doubtfulJoin(table, chain.confirmed) : undefined;
    if (join) remember(index, table, join);
    if (chain.is === "misread") remember(index, table, chain.correction);
    // The first file's error comes first, however the shards were timed.
    if (chain.is === "refused" && confirmed.length === index) throw about(table.name, chain.error, tables.length > 1);
    if (chain.is !== "misguessed") continue;
    if (table.ranges[0]?.state !== undefined)
      throw new Error("shards disagree on where rows start, although no start was guessed");
    restart({ isScanning: true });
  }

  const next = { plan: { ...plan, tables }, reports };
  if (hasCorrections()) return replanned(next, await replan(known));
  if (confirmed.length < tables.length) return next;

  const ended = confirmed.map((own, index) => {
    const table = required(tables[index], "a confirmed table");
    try {
      return withEnding(table, own);
    } catch (error) {
      throw about(table.name, error, tables.length > 1);
    }
  });
  const names = tables.map(({ name }) => name);
  const examples = firstExamples(confirmed, names);
  const facts = joinFacts(
    plan.columns.length,
    confirmed.map((own) => own.map(({ report }) => report)),
    examples,
    names,
  );
  const choices = chooseTypes(plan, facts);
  const kept = storageFor(plan, choices, facts);
  for (const [index, table] of tables.entries()) {
    const correction = doubtfulRepeat(plan, table, required(confirmed[index], "a table's shards"), choices);
    if (correction) remember(index, table, correction);
  }
  if (hasCorrections()) return replanned(next, await replan(known));
  const numbered = plan.settings.blockColumn === undefined ? tables : withBlockNumbers(tables, confirmed);
  const nulSymbol = betterNulSymbol(plan, confirmed.flat());
  const readingWith = (own: readonly InputTable[], { storage }: Storage) => [
    storage,
    own.map((each) => each.blocksBefore),
  ];
  if (nulSymbol !== undefined || !isDeepStrictEqual(readingWith(numbered, kept), readingWith(tables, plan)))
    return { plan: { ...plan, ...kept, ...(nulSymbol && { nulSymbol }), tables: numbered.map(unread) }, reports: [] };
  const listed = confirmed.flatMap((own, table) =>
    own.flatMap(({ range }) => {
      const report: Report = required(reports[table]?.[range], "a confirmed shard's report");
      return "listBytes" in report && report.listBytes
        ? [{ listBytes: report.listBytes, open: () => openCells(report) }]
        : [];
    }),
  );
  const categories = await joinValues(plan, listed);
  const schema = schemaOf(plan, choices, { rows: total(confirmed.flat(), "rows"), facts, categories });
  return { plan: { ...plan, proposed: kept.proposed, tables: ended }, confirmed, facts, schema };
}
