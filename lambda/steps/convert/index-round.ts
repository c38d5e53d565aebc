// The round in which shard tasks index a BGZF source, so that later rounds can read it directly, without unpacking it
// first.
import pMap from "p-map";
import { cut } from "../../../core/engine/index.ts";
import { indexRange, joinIndexes, type RangeIndex } from "../../../core/input/bytes/block-index.ts";
import { required } from "../../../core/job/required.ts";
import { MAX_SHARDS, USUAL_SHARD_BYTES } from "../../deployment/fan-out.ts";
import type { Run, State } from "../../deployment/payload.ts";
import type { Context } from "../context.ts";
import { handOver, RECORDS_AT_ONCE } from "../next-state.ts";
import { blockIndexKey, type IndexRound, type RunSetup, rangeIndexKey } from "../work/records.ts";
import { WorkArea } from "../work/work-area.ts";
import { openSource, using } from "./source-text.ts";

export function planIndexRound({ sourceBytes, settings }: RunSetup): IndexRound {
  const rangeBytes = Math.max(settings.shardSize ?? USUAL_SHARD_BYTES, Math.ceil(sourceBytes / MAX_SHARDS));
  return { does: "index", sourceBytes, ranges: cut(0, sourceBytes, rangeBytes) };
}

export function indexTask(context: Context, run: Run, round: IndexRound, task: number): Promise<RangeIndex> {
  const range = required(round.ranges[task], "the range to index");
  return using(openSource(context, run, round.sourceBytes), (source) => indexRange(source, range));
}

/** Sends the run back to plan. If the source proves not to be BGZF throughout, plan finds no index and has it unpacked. */
export async function settleIndexRound(
  context: Context,
  { run, round }: State,
  { ranges }: IndexRound,
): Promise<State> {
  const work = new WorkArea(context, run);
  const indexes = await pMap(ranges.keys(), (task) => work.read(rangeIndexKey(round, task)), {
    concurrency: RECORDS_AT_ONCE,
  });
  const index = joinIndexes(ranges, indexes);
  if (index) await work.write(blockIndexKey, index);
  return handOver({ run, round: round + 1 }, "plan");
}
