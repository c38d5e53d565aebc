// Runs rounds until the shards settle.
import { isDeepStrictEqual } from "node:util";
import * as engine from "../../core/engine/index.ts";
import { RELAY_LIMITS, type Relay, type RelayLimits, relayFor } from "../../core/engine/index.ts";
import { required } from "../../core/job/required.ts";
import { engineInput } from "../inputs/open.ts";
import { runRound, type ThreadPool, unreadRound } from "./rounds.ts";
import { type LocalReport, spooledSource, type ThreadResult } from "./thread-work.ts";

export interface ReadOptions {
  readonly signal?: AbortSignal | undefined;
  readonly relayLimits?: RelayLimits;
}

export interface Read extends engine.Round<LocalReport> {
  readonly layout: engine.Layout;
  /** The chunks, if a relay has written them already. Otherwise the cells are in the spools. */
  readonly placed?: ThreadResult["placed"];
}

/** Returns the layout with the relay's chunks, or undefined unless they hold exactly its rows, with its types. */
function asRelayed(
  layout: engine.Layout,
  { reports }: engine.Round<LocalReport>,
  relay: Relay,
): engine.Layout | undefined {
  const relayed = reports.flat().map((report) => (report && "rows" in report && !report.stopped ? report.rows : NaN));
  const isWhole = relayed.reduce((sum, rows) => sum + rows, 0) === layout.report.rows;
  return isWhole ? engine.withPredictedChunks(layout, relay.datasets) : undefined;
}

/**
 * Upper bound on the rounds. Each table may need `MAX_ROUNDS` of its own, since an error in one stops the round for all.
 * A round runs twice if a relay fails and its cells must be spooled.
 */
const maxRounds = ({ tables }: engine.Plan): number => 2 * engine.MAX_ROUNDS * tables.length;

export async function readAll(
  pool: ThreadPool,
  first: engine.Plan,
  replan: (known: readonly engine.EarlierResult[]) => Promise<engine.Plan>,
  heapStart: number,
  { signal, relayLimits = RELAY_LIMITS }: ReadOptions,
): Promise<Read> {
  let round: engine.Round<LocalReport> = unreadRound(first);
  let mayRelay: boolean = true;
  const access: engine.Access<LocalReport> = {
    replan,
    readHead: (table, length) => engine.headOf(engineInput(required(pool.inputs[table], "an input")))(length),
    openCells: ({ cells }) => spooledSource(cells),
  };
  for (let count = 0; count < maxRounds(first); count++) {
    signal?.throwIfAborted();
    const isFresh = !round.reports.flat().some(Boolean);
    const relay = mayRelay && isFresh ? relayFor(round.plan, relayLimits) : undefined;
    const { placed, ...read } = await runRound(pool, round, heapStart, relay);
    const verdict = await engine.settle(read, access);
    if (relay === undefined) {
      if ("layout" in verdict) return { ...read, layout: verdict.layout };
      round = verdict;
      continue;
    }
    const layout = "layout" in verdict ? asRelayed(verdict.layout, read, relay) : undefined;
    if (layout) return { ...read, layout, placed };
    // A relay's cells were not spooled, so all are read again: by another relay, if the plan has learnt something.
    const plan: engine.Plan = "layout" in verdict ? { ...read.plan, proposed: verdict.proposed } : verdict.plan;
    mayRelay = !isDeepStrictEqual(plan, round.plan);
    round = unreadRound(plan);
  }
  throw new Error(`the shards still disagree after ${maxRounds(first)} rounds`);
}
