// Reads inputs to their ends on the calling thread, and settles their table without writing anything.
import { setImmediate } from "node:timers/promises";
import { required } from "../job/required.ts";
import { bufferSource, type Source, section } from "../job/source.ts";
import { SpareBuffers } from "../job/spare-buffers.ts";
import type { Range } from "../kernel/request.ts";
import { AT_ROW } from "../kernel/scan.ts";
import type { EarlierResult, Input, InputTable, Plan } from "./plan/plan.ts";
import { DISCARD } from "./plan/sampling.ts";
import { judgeRound, MAX_ROUNDS } from "./settle/judge.ts";
import type { Settled } from "./settle/settled.ts";
import { segments } from "./shard/segments.ts";
import { runShard, type ShardReport } from "./shard/shard.ts";

/** `cells` is empty unless a column's distinct values are counted. */
type HeldReport = ShardReport & { readonly cells: Source };

async function readShard(plan: Plan, table: InputTable, range: Range, text: Source): Promise<HeldReport> {
  const countsValues = plan.columns.some(
    ({ requestedType, compacts }) => requestedType === "category" || compacts?.text,
  );
  const pieces: Buffer[] = [];
  const cells = (bytes: Uint8Array): void => void (countsValues && pieces.push(Buffer.from(bytes)));
  const report = await runShard(plan, table, range, text, { ...DISCARD, cells });
  return { ...report, cells: bufferSource(Buffer.concat(pieces)) };
}

/** Reading a file never lets the event loop turn, so an abort would go unnoticed. */
const abortable = (text: Source, signal?: AbortSignal): Source => ({
  size: text.size,
  read: (into, at) => setImmediate(undefined, { signal }).then(() => text.read(into, at)),
});

async function readTable(
  plan: Plan,
  table: InputTable,
  { text }: Input,
  signal?: AbortSignal,
): Promise<[InputTable, HeldReport[]]> {
  if (typeof text !== "function" || !table.isStreamed) {
    const whole = { from: table.dataStart, to: table.size, state: AT_ROW };
    if (typeof text === "function" || whole.from >= whole.to) return [{ ...table, ranges: [] }, []];
    return [{ ...table, ranges: [whole] }, [await readShard(plan, table, whole, abortable(text, signal))]];
  }
  const [ranges, reports]: [Range[], HeldReport[]] = [[], []];
  let ended = table;
  const spares = new SpareBuffers();
  const onFooter = (footer: InputTable["footer"]): void => {
    ended = { ...table, footer };
  };
  for await (const { range, bytes } of segments(text(), table, plan.maxRowBytes, spares, onFooter)) {
    const report = await readShard(plan, table, range, section(bufferSource(bytes), -range.from, range.to));
    await setImmediate(undefined, { signal });
    ranges.push(range);
    reports.push(report);
    spares.giveBack(bytes);
    if ("stopped" in report && report.stopped) break;
  }
  return [{ ...ended, ranges }, reports];
}

/**
 * Throws what is wrong with the inputs. Where a column may be a category, it holds all the cells in memory.
 * @param replan makes a plan of the inputs
 */
export async function survey(
  inputs: readonly Input[],
  replan: (known?: readonly EarlierResult[]) => Promise<Plan>,
  signal?: AbortSignal,
): Promise<Settled> {
  let plan = await replan();
  for (let count = 0; count < MAX_ROUNDS * inputs.length; count++) {
    const read: [InputTable, HeldReport[]][] = [];
    for (const [index, table] of plan.tables.entries())
      read.push(await readTable(plan, table, required(inputs[index], "an input"), signal));
    const round = {
      plan: { ...plan, tables: read.map(([table]) => table) },
      reports: read.map(([, reports]) => reports),
    };
    const verdict = await judgeRound(round, replan, ({ cells }) => cells);
    if ("schema" in verdict) return verdict;
    plan = verdict.plan;
  }
  throw new Error("the rounds of a survey did not settle");
}
