// Runs a round's missing shards on the threads.
import { ftruncateSync } from "node:fs";
import type { InputTable, Plan, Range, Relay, ShardId } from "../../core/engine/index.ts";
import {
  COUNTER,
  isStopped,
  type Round,
  type Segment,
  segments,
  unread,
  type Workspace,
} from "../../core/engine/index.ts";
import { MiB } from "../../core/job/limits.ts";
import type { Compression } from "../../core/job/report.ts";
import { type Source, watched } from "../../core/job/source.ts";
import { SpareBuffers } from "../../core/job/spare-buffers.ts";
import { codecOf, toUtf8 } from "../../core/unpacking.ts";
import type { OpenInput } from "../inputs/locations.ts";
import { onAnyThread } from "./pool.ts";
import type { LocalReport, ThreadRequest, ThreadResult } from "./thread-work.ts";
import type { Thread } from "./worker-thread.ts";

export interface ThreadPool {
  readonly threads: readonly Thread[];
  readonly workspace: Workspace;
  readonly inputs: readonly OpenInput[];
}

/**
 * Largest ratio of unused to used bytes in the output. A shard that is read again leaves its old heap unused.
 */
const MAX_UNUSED_RATIO = 1 / 16;

/** Gives every thread the same list of tasks to take from. */
export async function shareOut({ threads, workspace }: ThreadPool, request: ThreadRequest): Promise<ThreadResult[]> {
  Atomics.store(workspace.counters, COUNTER.nextTask, 0n);
  return Promise.all(threads.map((thread) => thread.run(request)));
}

export function unreadRound(plan: Plan): Round<LocalReport> {
  return { plan: { ...plan, tables: plan.tables.map(unread) }, reports: [] };
}

/**
 * Empties the output and the spools if too much in them is unused. Returns the round, with any lost shards marked
 * unread.
 */
function discardIfWasteful(workspace: Workspace, round: Round<LocalReport>, heapStart: number): Round<LocalReport> {
  const kept = round.reports.flat().filter((report) => report !== undefined && "rows" in report);
  const live = kept.reduce((sum, { heapBytes }) => sum + heapBytes, 0);
  const end = Number(Atomics.load(workspace.counters, COUNTER.outputEnd));
  if (kept.length > 0 && end - heapStart - live <= MAX_UNUSED_RATIO * live) return round;
  Atomics.store(workspace.counters, COUNTER.outputEnd, BigInt(heapStart));
  // Not to 0, which ext4 takes as a reason to flush the file when it is closed.
  for (const descriptor of [workspace.output, ...workspace.spools.flatMap(Object.values)]) ftruncateSync(descriptor, 1);
  return kept.length > 0 ? unreadRound(round.plan) : round;
}

/** Each piece is valid only until the next. With one worker, it is faster to unpack on the main thread. */
async function* decompressed(
  { threads, workspace }: ThreadPool,
  run: Thread["run"],
  source: Source,
  compression: Compression,
): AsyncGenerator<Buffer> {
  const codec = codecOf({ compression });
  if (codec.framing === undefined || threads.length === 1) return yield* codec.lend(source, MiB);
  const { unpackInParallel } = await import("./parallel-unpack.ts");
  const delegate = async (bytes: Uint8Array) => (await run({ kind: "unpack", workspace, compression, bytes })).bytes;
  yield* unpackInParallel(source, compression, delegate, threads.length + 1);
}

/**
 * Damage can garble rows well before the checksum that reveals it. So after a bad row, unpacking goes on for about a
 * second's worth of text, and throws if the file is damaged.
 */
async function lookForDamage(rest: AsyncIterable<Segment>, { byteFormat }: InputTable): Promise<void> {
  if (byteFormat.compression === "none") return;
  let left = codecOf(byteFormat).bytesPerSecond;
  for await (const { bytes } of rest) {
    left -= bytes.length;
    if (left <= 0) return;
  }
}

async function readStream(pool: ThreadPool, plan: Plan, index: number, table: InputTable, { source }: OpenInput) {
  const { threads, workspace } = pool;
  const ranges: Range[] = [];
  const reports: LocalReport[] = [];
  const counted = watched(source, (bytes) => Atomics.add(workspace.counters, COUNTER.bytesRead, BigInt(bytes)));
  const run = onAnyThread(threads);
  const text = toUtf8(decompressed(pool, run, counted, table.byteFormat.compression), counted, table.byteFormat);
  let ended = table;
  const spares = new SpareBuffers();
  const pieces = segments(text, table, plan.maxRowBytes, spares, (footer) => {
    ended = { ...table, footer };
  });
  // Each thread is sent a copy of the plan. In a long merge, copying the other tables would outweigh the work.
  const tables: InputTable[] = [];
  tables[index] = table;
  const own = { ...plan, tables };
  // A generator answers its callers in turn, so a loop for each thread can simply ask it for the next segment.
  const work = async (): Promise<void> => {
    while (!isStopped(workspace, index)) {
      const { value } = await pieces.next();
      if (value === undefined) return;
      const id = { table: index, range: ranges.push(value.range) - 1 };
      const result = await run({ kind: "segment", workspace, plan: own, id, ...value });
      reports.push(...result.reports);
      spares.giveBack(result.bytes);
    }
  };
  // The extra loop unpacks the next segment while every thread is busy.
  const loops = [...threads.map(work), work()];
  try {
    await Promise.all(loops);
    if (reports.some((report) => "rowError" in report && report.rowError)) await lookForDamage(pieces, table);
  } finally {
    await Promise.allSettled(loops);
    await pieces.return(undefined);
  }
  return { table: { ...ended, ranges }, reports };
}

function bytesDone({ plan, reports }: Round<LocalReport>): number {
  return plan.tables.reduce((sum, { isStreamed, ranges, bytes }, table) => {
    if (isStreamed) return sum + (ranges.length > 0 ? bytes : 0);
    return ranges.reduce((done, { from, to }, range) => done + (reports[table]?.[range] ? to - from : 0), sum);
  }, 0);
}

/** @param relay only for a round with no reports */
export async function runRound(
  pool: ThreadPool,
  due: Round<LocalReport>,
  heapStart: number,
  relay?: Relay,
): Promise<Round<LocalReport> & Pick<ThreadResult, "placed">> {
  const { workspace, inputs } = pool;
  const { plan, reports: kept } = discardIfWasteful(workspace, due, heapStart);
  const tables = [...plan.tables];
  const reports = tables.map((_, index) => [...(kept[index] ?? [])]);
  const record = (report: LocalReport): void => {
    const own = reports[report.table];
    if (own) own[report.range] = report;
  };
  const tasks = tables.flatMap(({ ranges }, table) =>
    ranges.flatMap((_, range): ShardId[] => (reports[table]?.[range] ? [] : [{ table, range }])),
  );

  Atomics.store(workspace.counters, COUNTER.bytesRead, BigInt(bytesDone({ plan, reports })));

  const addresses = inputs.map(({ address }) => address);
  const results =
    tasks.length > 0 ? await shareOut(pool, { kind: "ranges", workspace, plan, addresses, tasks, relay }) : [];
  for (const result of results) result.reports.forEach(record);
  for (const [index, table] of plan.tables.entries()) {
    const input = inputs[index];
    if (!table.isStreamed || table.ranges.length > 0 || input === undefined || isStopped(workspace, index)) continue;
    const read = await readStream(pool, plan, index, table, input);
    tables[index] = read.table;
    read.reports.forEach(record);
  }
  Atomics.store(workspace.counters, COUNTER.stopped, 0n);
  Atomics.store(workspace.counters, COUNTER.stoppedTable, 0n);
  return { plan: { ...plan, tables }, reports, placed: results.flatMap(({ placed }) => placed) };
}
