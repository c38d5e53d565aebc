import pMap from "p-map";
import {
  buildSkeleton,
  type EarlierResult,
  type Layout,
  MAX_ROUNDS,
  paddingHeap,
  settle as settleShards,
  withPadding,
} from "../../../core/engine/index.ts";
import { enforceStrict } from "../../../core/job/diagnostics.ts";
import { required } from "../../../core/job/required.ts";
import { slice } from "../../../core/job/source.ts";
import { type ObjectSource, supersededError } from "../../../core/store/index.ts";
import type { Run, State } from "../../deployment/payload.ts";
import { checkRejectsSize, sizing } from "../capacity.ts";
import type { Context } from "../context.ts";
import { openStoredShard, planPlaceTasks } from "../multipart/assembly.ts";
import { sum } from "../multipart/part-layout.ts";
import { beginRound, RECORDS_AT_ONCE } from "../next-state.ts";
import { outputMetadata } from "../publish/output-metadata.ts";
import { currentSource } from "../publish/report-file.ts";
import {
  multipartKey,
  type PlaceRound,
  type ReadRound,
  type RunSetup,
  roundKey,
  type ShardResult,
  setupKey,
  shardKey,
} from "../work/records.ts";
import { WorkArea } from "../work/work-area.ts";
import { settleIndexRound } from "./index-round.ts";
import { inputOf, openText, planText, using } from "./source-text.ts";

export const MAX_MULTIPARTS = 3;
const CONTENT_TYPE = "application/x-hdf5";

/** Decides what the next round does: read some ranges again, or place the shards in a new multipart upload. */
export async function settle(context: Context, state: State): Promise<State> {
  const { run, round } = state;
  // In a versioned bucket, reads of a replaced source keep working. This check stops such a run before finish would.
  if (!(await currentSource(context, run))) throw supersededError(run.key);
  const work = new WorkArea(context, run);
  const setup = await work.read(setupKey);
  const last = await work.read(roundKey(round));
  if (last.does === "index") return settleIndexRound(context, state, last);
  const next = await work.once(roundKey(round + 1), () =>
    last.does === "read"
      ? afterReadRound(context, run, setup, round, last)
      : afterLostMultipart(context, run, round, last),
  );
  if (next.does === "place") await beginMultipart(context, run, setup, round + 1, next.layout);
  return beginRound(run, round + 1, next);
}

async function afterReadRound(
  context: Context,
  run: Run,
  setup: RunSetup,
  round: number,
  { plan, rounds }: ReadRound,
): Promise<ReadRound | PlaceRound> {
  const work = new WorkArea(context, run);
  const reports = await pMap(rounds, (its, range) => work.read(shardKey(its, range)), {
    concurrency: RECORDS_AT_ONCE,
  });
  const replan = async (known: readonly EarlierResult[]) =>
    using(await openText(context, run, inputOf(setup)), (text) => planText(context, run, setup, text, sizing(), known));
  const readHead = async (_: number, length: number) =>
    using(await openText(context, run, inputOf(setup)), (text) => slice(text, 0, length));
  const openCells = ({ file }: ShardResult): ObjectSource =>
    openStoredShard(work, required(file, "a shard's file"), "cells");

  const settled = await settleShards({ plan, reports: [reports] }, { replan, readHead, openCells }, run.id);
  if ("layout" in settled) {
    enforceStrict(settled.layout.report.diagnostics, setup.settings);
    return assemble(
      context,
      work,
      settled.layout,
      reports.map((report) => report.file),
    );
  }
  if (round >= MAX_ROUNDS) throw new Error(`the shards still disagree after ${round + 1} rounds`);
  const { ranges } = required(settled.plan.tables[0], "the run's table");
  // Only the reports that are still valid are left, perhaps none. The other ranges are read again in the next round.
  const roundOf = (range: number) => settled.reports[0]?.[range]?.round ?? round + 1;
  return { does: "read", plan: settled.plan, rounds: ranges.map((_, range) => roundOf(range)) };
}

async function assemble(
  context: Context,
  work: WorkArea,
  layout: Layout,
  files: PlaceRound["files"],
): Promise<PlaceRound> {
  checkRejectsSize(sum(layout.rejects.map(({ range }) => files[range]?.spans.rejects.size ?? 0)));
  const built = await buildSkeleton(layout);
  const bytes = Buffer.concat([built.bytes, paddingHeap(layout)]);
  const shares = planPlaceTasks(context.deployment, layout, bytes.length, context.output.minPartBytes);
  const skeleton = await work.put("skeleton", "h5", bytes);
  return {
    does: "place",
    lostMultiparts: 0,
    layout: withPadding(layout, built.bytes.length),
    files,
    skeleton,
    openFields: built.openFields,
    ...shares,
  };
}

async function afterLostMultipart(context: Context, run: Run, round: number, last: PlaceRound): Promise<PlaceRound> {
  const lostMultiparts = last.lostMultiparts + 1;
  if (lostMultiparts >= MAX_MULTIPARTS)
    throw new Error(`the output's multipart upload was lost ${lostMultiparts} times`);
  await context.output.abortMultipart(await new WorkArea(context, run).read(multipartKey(round)));
  return { ...last, lostMultiparts };
}

async function beginMultipart(
  context: Context,
  run: Run,
  setup: RunSetup,
  round: number,
  layout: Layout,
): Promise<void> {
  const work = new WorkArea(context, run);
  if (await work.find(multipartKey(round))) return;
  const metadata = outputMetadata(run, setup.settings, layout.report.skippedRows);
  const own = await context.output.createMultipart(setup.outputKey, { metadata, contentType: CONTENT_TYPE });
  const winner = await work.write(multipartKey(round), own);
  if (winner.id !== own.id) await context.output.abortMultipart(own);
}
