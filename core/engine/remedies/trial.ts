// Converts excerpts in memory, as far as is needed to see what a remedy does.
import { decoded, PLAIN } from "../../input/bytes/unpack.ts";
import { ConversionError } from "../../job/errors.ts";
import { required } from "../../job/required.ts";
import type { Settings } from "../../job/settings.ts";
import { bufferSource } from "../../job/source.ts";
import { type EarlierResult, type InputTable, makePlan, type Plan, type Sizing } from "../plan/plan.ts";
import { DISCARD } from "../plan/sampling.ts";
import { judgeRound, MAX_ROUNDS, type Round } from "../settle/judge.ts";
import type { Settled } from "../settle/settled.ts";
import { runShard, type ShardReport } from "../shard/shard.ts";
import type { Excerpt } from "./excerpt.ts";

const ONE_SHARD: Sizing = { shardBytes: () => Number.MAX_SAFE_INTEGER, maxShards: 1 };

type HeldReport = ShardReport & { readonly cells: Buffer };

async function convert(excerpts: readonly Excerpt[], settings: Settings): Promise<Settled> {
  const inputs = excerpts.map(({ name, text }) => ({
    name,
    bytes: text.length,
    byteFormat: PLAIN,
    text: bufferSource(text),
  }));
  async function replan(known?: readonly EarlierResult[]): Promise<Plan> {
    const plan = await makePlan(inputs, settings, ONE_SHARD, known);
    const tables = plan.tables.map((table, at) => (excerpts[at]?.isWhole ? table : { ...table, isLimited: true }));
    return { ...plan, tables };
  }
  async function read(plan: Plan, table: InputTable, index: number): Promise<HeldReport[]> {
    const [range] = table.ranges;
    if (range === undefined) return [];
    const pieces: Buffer[] = [];
    const sink = { ...DISCARD, cells: (bytes: Uint8Array) => pieces.push(Buffer.from(bytes)) };
    const report = await runShard(plan, table, range, required(inputs[index], "an input").text, sink);
    return [{ ...report, cells: Buffer.concat(pieces) }];
  }

  let plan = await replan();
  for (let count = 0; count < MAX_ROUNDS * inputs.length; count++) {
    const reports: HeldReport[][] = [];
    for (const [index, table] of plan.tables.entries()) reports.push(await read(plan, table, index));
    const round: Round<HeldReport> = { plan, reports };
    const verdict = await judgeRound(round, replan, ({ cells }) => bufferSource(cells));
    if ("schema" in verdict) return verdict;
    plan = verdict.plan;
  }
  throw new Error("a trial of a remedy did not settle");
}

/**
 * Returns the settled table, or why there is none.
 * @param encoding what the excerpts must still be decoded from, if they are not UTF-8
 */
export async function tryOn(
  excerpts: readonly Excerpt[],
  { shardSize: _, ...settings }: Settings,
  encoding: string | undefined,
): Promise<Settled | ConversionError> {
  const inUtf8 = async (excerpt: Excerpt): Promise<Excerpt> =>
    encoding === undefined ? excerpt : { ...excerpt, text: Buffer.from(await decoded(excerpt.text, encoding)) };
  // The footer lies beyond an excerpt that is not whole.
  const ending = excerpts.every(({ isWhole }) => isWhole) ? {} : { skipFooter: 0 };
  try {
    return await convert(await Promise.all(excerpts.map(inUtf8)), { ...settings, ...ending });
  } catch (error) {
    if (error instanceof ConversionError && error.kind !== "fault") return error;
    throw error;
  }
}
