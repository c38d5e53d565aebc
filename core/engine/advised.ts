// Plan and settle as the drivers call them: their errors and warnings name only remedies that have been tried.
import type { Settings } from "../job/settings.ts";
import { type Layout, layOut } from "./layout/layout.ts";
import {
  type EarlierResult,
  headOf,
  type Input,
  makePlan as makeUntriedPlan,
  type Plan,
  type Sizing,
} from "./plan/plan.ts";
import { Adviser } from "./remedies/adviser.ts";
import { judgeRound, type Round } from "./settle/judge.ts";
import type { OpenCells } from "./shard/distinct-values.ts";
import type { ShardReport } from "./shard/shard.ts";
import { findingsAbout } from "./warnings/warnings.ts";

export async function makePlan(
  inputs: readonly Input[],
  settings: Settings,
  sizing: Sizing,
  known?: readonly EarlierResult[],
): Promise<Plan> {
  try {
    return await makeUntriedPlan(inputs, settings, sizing, known);
  } catch (error) {
    const heads = inputs.map((input) => ({ name: input.name, path: input.path, readHead: headOf(input) }));
    throw await new Adviser(heads, settings).error(error);
  }
}

/** How `settle` reaches a job's inputs and shards again. */
export interface Access<Report> {
  /** Calls `makePlan` again as before, with `known` as its last argument. */
  replan(known: readonly EarlierResult[]): Promise<Plan>;
  /** The first `length` bytes of the text of the plan's table with this index. */
  readHead(table: number, length: number): Promise<Buffer>;
  /** Opens the cells of the shard that gave a report. */
  openCells(report: Report): OpenCells;
}

/**
 * Returns the output's layout, or another round to run. Throws what is wrong with the input.
 * @param runId goes into the output's attributes
 */
export async function settle<Report extends ShardReport>(
  round: Round<Report>,
  { replan, readHead, openCells }: Access<Report>,
  runId?: string,
): Promise<Round<Report> | { readonly layout: Layout; readonly proposed: Plan["proposed"] }> {
  const { tables, settings } = round.plan;
  const adviser = new Adviser(
    tables.map((table, index) => ({
      name: table.name,
      path: table.path,
      table,
      readHead: (length) => readHead(index, length),
    })),
    settings,
  );
  // The error of a new plan has been tried already.
  let planError: unknown;
  const replanned = (known: readonly EarlierResult[]): Promise<Plan> =>
    replan(known).catch((error) => {
      planError = error;
      throw error;
    });
  const verdict = await judgeRound(round, replanned, openCells).catch(async (error) => {
    throw error === planError ? error : await adviser.error(error);
  });
  if (!("schema" in verdict)) return verdict;
  const findings = await adviser.findings(findingsAbout(verdict));
  return { layout: layOut(verdict, findings, runId), proposed: verdict.plan.proposed };
}
