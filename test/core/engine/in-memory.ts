// Drives the engine over buffers, with no HDF5 library and no files, so that thousands of cases run in seconds.
import { gzipSync } from "node:zlib";
import * as engine from "../../../core/engine/index.ts";
import { segments } from "../../../core/engine/shard/segments.ts";
import type { Settings } from "../../../core/job/settings.ts";
import { bufferSource, section } from "../../../core/job/source.ts";
import { SpareBuffers } from "../../../core/job/spare-buffers.ts";
import { unpack } from "../../../core/unpacking.ts";

export interface Cutting {
  shardSize: number;
  blockBytes: number;
  /** Whether the text comes as a stream of gzip, in pieces of `blockBytes`. */
  streamed?: boolean;
  placeTasks?: number;
  maxRowBytes?: number;
  /** An encoding for each text column, which no setting can ask for. */
  strings?: string[];
}

export type Value = string | boolean | number | bigint;

export interface Converted {
  types: string[];
  columns: Value[][];
  skippedLines: number[];
}

async function runOne(plan: engine.Plan, table: engine.InputTable, range, text) {
  const kept: Record<"heap" | "cells" | "rejects", Buffer[]> = { heap: [], cells: [], rejects: [] };
  let heapEnd = 0;
  const report = await engine.runShard(plan, table, range, text, {
    heap(bytes) {
      kept.heap.push(Buffer.from(bytes));
      heapEnd += bytes.length;
      return heapEnd - bytes.length;
    },
    cells: (bytes) => kept.cells.push(Buffer.from(bytes)),
    rejects: (bytes) => kept.rejects.push(Buffer.from(bytes)),
  });
  return {
    ...report,
    heap: Buffer.concat(kept.heap),
    cells: Buffer.concat(kept.cells),
    rejects: Buffer.concat(kept.rejects),
  };
}

type Report = Awaited<ReturnType<typeof runOne>>;

function heapObject(heap: Buffer, reference: Buffer): string {
  const collection = Number(reference.readBigUInt64LE(4));
  if (heap.toString("latin1", collection, collection + 4) !== "GCOL")
    throw new Error("a reference misses its collection");
  let at = collection + 16;
  while (heap.readUInt16LE(at) !== reference.readUInt32LE(12)) at += 16 + Math.ceil(heap.readUInt32LE(at + 8) / 8) * 8;
  return heap.toString("utf8", at + 16, at + 16 + reference.readUInt32LE(0));
}

const READERS = {
  bool: (bytes: Buffer) => bytes[0] === 1,
  int8: (bytes: Buffer) => BigInt(bytes.readInt8()),
  uint16: (bytes: Buffer) => BigInt(bytes.readUInt16LE()),
  int64: (bytes: Buffer) => bytes.readBigInt64LE(),
  uint64: (bytes: Buffer) => bytes.readBigUInt64LE(),
  float32: (bytes: Buffer) => bytes.readFloatLE(),
  float64: (bytes: Buffer) => bytes.readDoubleLE(),
  text: (bytes: Buffer) => bytes.toString().replace(/\0+$/, ""),
};

async function readBack(layout: engine.Layout, reports: readonly Report[], placeTasks: number): Promise<Value[][]> {
  const shards = layout.shards.map(({ range }) => reports[range]);
  const heap = Buffer.concat(shards.map((shard) => shard.heap));
  let heapEnd = 0;
  const heapAddresses = shards.map((shard) => {
    heapEnd += shard.heap.length;
    return heapEnd - shard.heap.length;
  });
  const datasets = engine.datasetsOf(layout);
  const chunks = datasets.map((): Buffer[] => []);
  for (const run of engine.placeTasksFor(layout, placeTasks)) {
    const open = (_, index) => ({ cells: bufferSource(shards[index].cells), heapAddress: heapAddresses[index] });
    for await (const batch of engine.placeChunks(layout, run, open)) {
      let at = 0;
      for (const [index, size] of batch.sizes.entries()) {
        chunks[batch.datasets[index]].push(Buffer.from(batch.bytes.subarray(at, at + size)));
        at += size;
      }
    }
  }
  const stored = chunks.map((own) => Buffer.concat(own));
  return datasets.flatMap(({ type, elementBytes, rows, feed }, index) => {
    if (feed.writer === "bytes") return [];
    const elements = Array.from({ length: rows }, (_, row) =>
      stored[index].subarray(row * elementBytes, (row + 1) * elementBytes),
    );
    const values = elements.map((bytes) => (feed.encoding === "vlen" ? heapObject(heap, bytes) : READERS[type](bytes)));
    if (feed.writer !== "offsets") return [values];
    return [values.slice(1).map((end, row) => stored[index - 1].toString("utf8", Number(values[row]), Number(end)))];
  });
}

export async function convertInMemory(bytes: Buffer, settings: Settings, cutting: Cutting) {
  const { shardSize, streamed, placeTasks = 1, strings, ...sizes } = cutting;
  const source = bufferSource(streamed ? gzipSync(bytes, { level: 1 }) : bytes);
  const byteFormat = { compression: streamed ? "gzip" : "none", encoding: "utf-8" } as const;
  async function* stream() {
    for await (const chunk of unpack(source, byteFormat)) {
      for (let at = 0; at < chunk.length; at += sizes.blockBytes) yield chunk.subarray(at, at + sizes.blockBytes);
    }
  }
  const input = { name: "table", bytes: source.size, byteFormat, text: streamed ? stream : source };
  async function plan(known?) {
    const made = await engine.makePlan(
      [input],
      settings,
      { shardBytes: () => shardSize, maxShards: 1e6, ...sizes },
      known,
    );
    return strings
      ? { ...made, columns: made.columns.map((column, at) => ({ ...column, strings: strings[at] })) }
      : made;
  }

  let round: engine.Round<Report> = { plan: await plan(), reports: [] };
  for (let rounds = 1; rounds <= engine.MAX_ROUNDS; rounds++) {
    let [table] = round.plan.tables;
    const reports: Report[] = [];
    if (streamed) {
      const ranges = [];
      for await (const { range, bytes } of segments(stream(), table, round.plan.maxRowBytes, new SpareBuffers())) {
        ranges.push(range);
        reports.push(await runOne(round.plan, table, range, section(bufferSource(bytes), -range.from, range.to)));
      }
      table = { ...table, ranges };
    } else {
      for (const [index, range] of table.ranges.entries()) {
        reports.push(round.reports[0]?.[index] ?? (await runOne(round.plan, table, range, source)));
      }
    }
    const verdict = await engine.settle(
      { plan: { ...round.plan, tables: [table] }, reports: [reports] },
      {
        replan: plan,
        readHead: async (_, length) => bytes.subarray(0, length),
        openCells: ({ cells }) => bufferSource(cells),
      },
    );
    if (!("layout" in verdict)) {
      round = verdict;
      continue;
    }
    const layout = engine.withPadding(verdict.layout, 0);
    let rejects = "";
    for await (const piece of engine.rejectsFile(layout, ({ range }) => ({
      rejects: bufferSource(reports[range].rejects),
    })))
      rejects += piece;
    const converted: Converted = {
      types: layout.report.columns.map(({ type }) => type),
      columns: await readBack(layout, reports, placeTasks),
      skippedLines: rejects
        .split("\n")
        .slice(1, -1)
        .map((line) => Number.parseInt(line, 10)),
    };
    return { converted, rounds, report: layout.report };
  }
  throw new Error(`no layout after ${engine.MAX_ROUNDS} rounds`);
}
