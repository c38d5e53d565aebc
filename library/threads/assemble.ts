// Builds one output from open inputs, by running the engine's steps on threads.
import { ftruncateSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import * as engine from "../../core/engine/index.ts";
import { COUNTER, padLastChunks, reserve, type Workspace, writeAt } from "../../core/engine/index.ts";
import { MiB } from "../../core/job/limits.ts";
import type { TableReport } from "../../core/job/report.ts";
import type { Settings } from "../../core/job/settings.ts";
import { codecOf } from "../../core/unpacking.ts";
import type { OpenInput } from "../inputs/locations.ts";
import { engineInput } from "../inputs/open.ts";
import type { Scratch } from "../scratch.ts";
import { type ReadOptions, readAll } from "./read-all.ts";
import { shareOut, type ThreadPool } from "./rounds.ts";
import { type LocalReport, spooledSource } from "./thread-work.ts";
import { Workers } from "./workers.ts";

export interface Progress {
  /** How much of the inputs, as stored, has been read. It goes down when shards must be read again. */
  readonly bytes: number;
  readonly totalBytes: number;
}

export interface AssembleOptions extends ReadOptions {
  /** How many threads to start, or those of a batch, which are left running. */
  readonly workers?: number | Workers | undefined;
  readonly onProgress?: ((progress: Progress) => void) | undefined;
}

/** Finished files in the scratch area. */
export interface Assembled {
  readonly path: string;
  readonly bytes: number;
  readonly rejectsPath?: string;
  readonly report: TableReport;
}

const PROGRESS_MS = 100;
const PLACE_TASKS_PER_THREAD = 4;
/** The usual size of a shard, counted in its text or its output, whichever is larger. */
const SHARD_BYTES = 24 * MiB;
/** A stream's shards are held whole in memory, so they are short, unless a wide table has long blocks. */
const SEGMENT = { minBytes: 4 * MiB, minBlocks: 2 };

export const SIZING: engine.Sizing = {
  shardBytes: (textBytes, growth, blockBytes) =>
    textBytes === undefined
      ? Math.max(SEGMENT.minBytes, SEGMENT.minBlocks * blockBytes)
      : Math.max(blockBytes, Math.min(SHARD_BYTES / Math.max(1, growth), textBytes / 40)),
  maxShards: 200_000,
};

/** The first attempt measures the skeleton, so a second one always has room for it. */
const MAX_ATTEMPTS = 2;

function startPool(inputs: readonly OpenInput[], scratch: Scratch, output: number, workers: Workers): ThreadPool {
  const textBytes = inputs.reduce(
    (sum, { source, byteFormat }) => sum + source.size * codecOf(byteFormat).usualRatio,
    0,
  );
  const threads = workers.threadsFor(textBytes);
  const spools = threads.map(() => ({
    cells: scratch.openUnnamed(),
    rejects: scratch.openUnnamed(),
  }));
  const counters = new BigInt64Array(new SharedArrayBuffer(8 * COUNTER.length));
  return {
    inputs,
    workspace: { output, spools, counters },
    threads,
  };
}

function addPaddingHeap(workspace: Workspace, layout: engine.Layout): engine.Layout {
  const heap = engine.paddingHeap(layout);
  const address = reserve(workspace, heap.length);
  writeAt(workspace.output, heap, address);
  return engine.withPadding(layout, address);
}

async function build(
  started: ThreadPool,
  workers: Workers,
  settings: Settings,
  scratch: Scratch,
  options: AssembleOptions,
): Promise<Omit<Assembled, "path">> {
  const { workspace, inputs } = started;
  const { signal } = options;
  const makePlan = (known?: readonly engine.EarlierResult[]) =>
    engine.makePlan(inputs.map(engineInput), settings, SIZING, known);
  let plan = await makePlan();
  const pool = { ...started, threads: await workers.fitted(started.threads, plan.columns.length) };
  let room = engine.skeletonRoom(plan);
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const read = await readAll(pool, plan, makePlan, room, options);
    const layout = addPaddingHeap(workspace, read.layout);
    if (read.placed) padLastChunks(workspace, engine.datasetsOf(layout), read.placed);
    const reportOf = ({ table, range }: engine.ShardId): LocalReport => {
      const report = read.reports[table]?.[range];
      if (report === undefined) throw new Error(`shard ${range} of table ${table} has no report`);
      return report;
    };
    const place = async () => {
      const placeTasks = engine.placeTasksFor(layout, pool.threads.length * PLACE_TASKS_PER_THREAD);
      const cells = layout.shards.map((shard) => reportOf(shard).cells);
      const results = await shareOut(pool, { kind: "place", workspace, layout, placeTasks, cells });
      return results.flatMap(({ placed }) => placed);
    };
    const [placed, skeleton] = await Promise.all([read.placed ?? place(), engine.buildSkeleton(layout, signal)]);
    signal?.throwIfAborted();
    if (skeleton.bytes.length > room) {
      [room, plan] = [skeleton.bytes.length + engine.PAGE_BYTES, read.plan];
      continue;
    }

    placed.sort((a, b) => a.task - b.task);
    const indexAddress = reserve(workspace, 0);
    const { head, index } = engine.graft(skeleton, engine.datasetsOf(layout), placed, indexAddress);
    writeAt(workspace.output, index, indexAddress);
    writeAt(workspace.output, head, 0);
    // Where nothing follows the skeleton, the file must still reach the end that it declares.
    ftruncateSync(workspace.output, indexAddress + index.length);
    const done = { bytes: indexAddress + index.length, report: layout.report };
    if (layout.rejects.length === 0) return done;
    const rejectsPath = scratch.path();
    await writeFile(
      rejectsPath,
      engine.rejectsFile(layout, (shard) => ({ rejects: spooledSource(reportOf(shard).rejects) })),
    );
    return { ...done, rejectsPath };
  }
  throw new Error("the skeleton outgrew its room twice");
}

export async function assemble(
  inputs: readonly OpenInput[],
  settings: Settings,
  scratch: Scratch,
  options: AssembleOptions,
): Promise<Assembled> {
  const { onProgress } = options;
  // If `onProgress` throws inside the timer, fail the job instead of crashing the process.
  const failing = new AbortController();
  const signal = AbortSignal.any([failing.signal, ...(options.signal ? [options.signal] : [])]);
  const path = scratch.path();
  const workers = options.workers instanceof Workers ? options.workers : new Workers(options.workers);
  const pool = startPool(inputs, scratch, scratch.open(path), workers);
  const { counters } = pool.workspace;
  const stop = (): Promise<unknown> => {
    Atomics.store(counters, COUNTER.stopped, 1n);
    return workers.stop();
  };
  const totalBytes = inputs.reduce((sum, { source }) => sum + source.size, 0);
  const tell = (): void =>
    onProgress?.({ bytes: Math.min(totalBytes, Number(Atomics.load(counters, COUNTER.bytesRead))), totalBytes });
  const timer = setInterval(
    () =>
      Promise.resolve()
        .then(tell)
        .catch((error) => failing.abort(error)),
    PROGRESS_MS,
  );
  signal.addEventListener("abort", stop);
  let isDone = false;
  try {
    const built = await build(pool, workers, settings, scratch, { ...options, signal });
    onProgress?.({ bytes: totalBytes, totalBytes });
    signal.throwIfAborted();
    isDone = true;
    return { ...built, path };
  } catch (error) {
    signal.throwIfAborted();
    throw error;
  } finally {
    clearInterval(timer);
    signal.removeEventListener("abort", stop);
    // After a failure, a thread may still be writing.
    if (!isDone || workers !== options.workers) await stop();
  }
}
