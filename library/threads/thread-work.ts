// The work that one thread does. Unlike a Lambda, a thread can write heaps straight into the output, so text is written
// once.
import { fstatSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import type { Layout, PlacedChunks, Plan, Range, ShardId } from "../../core/engine/index.ts";
import {
  COUNTER,
  fileSource,
  isStopped,
  type PlaceTask,
  placeChunks,
  type Relay,
  RelayWriter,
  reserve,
  runShard,
  type ShardReport,
  Spool,
  type Workspace,
  writeAt,
} from "../../core/engine/index.ts";
import type { Compression } from "../../core/job/report.ts";
import { required } from "../../core/job/required.ts";
import { bufferSource, type Source, section } from "../../core/job/source.ts";
import { type Address, openAddress } from "../inputs/locations.ts";

export interface Spooled {
  readonly descriptor: number;
  readonly start: number;
  readonly size: number;
}

export type LocalReport = ShardReport & ShardId & { readonly cells: Spooled; readonly rejects: Spooled };

export function spooledSource({ descriptor, start, size }: Spooled): Source {
  return section(fileSource(descriptor, start + size), start, size);
}

function append(workspace: Workspace, bytes: Uint8Array): number {
  const address = reserve(workspace, bytes.length);
  writeAt(workspace.output, bytes, address);
  return address;
}

/** Threads take tasks from one list themselves, so that none waits while the main thread is busy. */
function* take<Task>({ counters }: Workspace, tasks: readonly Task[]): Generator<[index: number, task: Task]> {
  while (Atomics.load(counters, COUNTER.stopped) === 0n) {
    const index = Number(Atomics.add(counters, COUNTER.nextTask, 1n));
    const task = tasks[index];
    if (task === undefined) return;
    yield [index, task];
  }
}

/** @param takeCells receives the row groups. By default they go to the spool. */
async function spoolShard(
  workspace: Workspace,
  thread: number,
  plan: Plan,
  id: ShardId,
  range: Range,
  text: Source,
  takeCells?: (bytes: Uint8Array) => void,
): Promise<LocalReport> {
  const [table, spools] = [plan.tables[id.table], workspace.spools[thread]];
  if (table === undefined || spools === undefined) throw new Error(`thread ${thread} has no table ${id.table}`);
  const open = (descriptor: number): [Spool, () => Spooled] => {
    const start = fstatSync(descriptor).size;
    const spool = new Spool(descriptor, start);
    return [spool, () => ({ descriptor, start, size: spool.size - start })];
  };
  const [[cells, cellsWritten], [rejects, rejectsWritten]] = [open(spools.cells), open(spools.rejects)];
  const report = await runShard(plan, table, range, text, {
    heap: (bytes) => append(workspace, bytes),
    cells: takeCells ?? ((bytes) => cells.append(bytes)),
    rejects: (bytes) => rejects.append(bytes),
    progress: (bytes) => table.isStreamed || Atomics.add(workspace.counters, COUNTER.bytesRead, BigInt(bytes)),
  });
  // The remaining shards need not be read now: quotes that prove to be data make this table start again, and a bad
  // row most likely ends the job.
  if ("stopped" in report && report.stopped) {
    Atomics.store(workspace.counters, report.correction ? COUNTER.stoppedTable : COUNTER.stopped, BigInt(id.table + 1));
  }
  return { ...report, ...id, cells: cellsWritten(), rejects: rejectsWritten() };
}

export type ThreadRequest = { readonly workspace: Workspace } & (
  | {
      readonly kind: "ranges";
      readonly plan: Plan;
      /** A streamed table may have none. */
      readonly addresses: readonly (Address | undefined)[];
      readonly tasks: readonly ShardId[];
      readonly relay: Relay | undefined;
    }
  | {
      readonly kind: "segment";
      readonly plan: Plan;
      readonly id: ShardId;
      readonly range: Range;
      readonly bytes: Uint8Array;
    }
  | { readonly kind: "unpack"; readonly compression: Compression; readonly bytes: Uint8Array }
  | {
      readonly kind: "place";
      readonly layout: Layout;
      readonly cells: readonly Spooled[];
      readonly placeTasks: readonly PlaceTask[];
    }
);

export interface ThreadResult {
  readonly reports: LocalReport[];
  readonly placed: (PlacedChunks & { readonly task: number })[];
  /** The text that was unpacked, or a segment, whose memory can now be used again. */
  readonly bytes?: Uint8Array | undefined;
}

/** @param signal cancels reads from S3. A worker thread needs none, since it can be terminated. */
export async function perform(request: ThreadRequest, thread: number, signal?: AbortSignal): Promise<ThreadResult> {
  const { workspace } = request;
  const result: ThreadResult = { reports: [], placed: [] };
  if (request.kind === "unpack") {
    const { unpackBatch } = await import("./parallel-unpack.ts");
    return { ...result, bytes: await unpackBatch(request.compression, request.bytes) };
  }
  if (request.kind === "segment") {
    const { from, to } = request.range;
    const text = section(bufferSource(request.bytes), -from, to);
    const report = await spoolShard(workspace, thread, request.plan, request.id, request.range, text);
    return { ...result, reports: [report], bytes: request.bytes };
  }
  if (request.kind === "ranges") {
    const writer = request.relay && new RelayWriter(workspace, request.relay, request.plan);
    for (const [task, id] of take(workspace, request.tasks)) {
      // Let the event loop run, or the main thread would not notice an abort.
      await setImmediate();
      if (isStopped(workspace, id.table)) continue;
      const [address, range] = [request.addresses[id.table], request.plan.tables[id.table]?.ranges[id.range]];
      if (address === undefined || range === undefined) throw new Error(`table ${id.table} has no range ${id.range}`);
      const text = await openAddress(address, signal);
      const hold = writer && ((bytes: Uint8Array) => writer.hold(task, bytes));
      const reading = spoolShard(workspace, thread, request.plan, id, range, text, hold);
      result.reports.push(await reading.finally(() => text.close()));
      writer?.finish(task);
    }
    if (writer) return { ...result, placed: writer.placed };
  } else {
    const cells = request.cells.map(spooledSource);
    const open = (_: unknown, shard: number) => ({
      cells: required(cells[shard], "a shard's cells"),
      // Threads write heaps straight into the output, so their references are already right.
      heapAddress: 0,
    });
    for (const [task, shards] of take(workspace, request.placeTasks)) {
      for await (const { bytes, ...chunks } of placeChunks(request.layout, shards, open)) {
        result.placed.push({ task, address: append(workspace, bytes), ...chunks });
      }
    }
  }
  return result;
}
