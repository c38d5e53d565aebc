// Files far larger than any disk here go through the real plan and settle. Only their shards' reports are made up.
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { generateBuffer } from "../../../bench/generate.ts";
import { builtDefinition } from "../../../cli/bucket/execute.ts";
import { datasetsOf, MAX_ROUNDS, maxChunkBytes, totalIndexBytes } from "../../../core/engine/index.ts";
import { chunkCount } from "../../../core/hdf5/structure.ts";
import { GiB, KiB, MiB } from "../../../core/job/limits.ts";
import { MAX_PART_BYTES, MAX_PARTS, MIN_PART_BYTES } from "../../../core/store/index.ts";
import { estimate } from "../../../lambda/deployment/cost.ts";
import type { Deployment } from "../../../lambda/deployment/deployment.ts";
import { MAX_INLINE_TASKS, NETWORK_BYTES_PER_SECOND } from "../../../lambda/deployment/fan-out.ts";
import { firstState, type Run } from "../../../lambda/deployment/payload.ts";
import { MAX_MULTIPARTS } from "../../../lambda/steps/convert/settle.ts";
import { type Context, fail, plan, settle, shard } from "../../../lambda/steps/index.ts";
import { sum } from "../../../lambda/steps/multipart/part-layout.ts";
import { SENDER_BUFFERS } from "../../../lambda/steps/multipart/part-sender.ts";
import { streamBufferBytes } from "../../../lambda/steps/multipart/part-stream.ts";
import { roundKey, shardKey } from "../../../lambda/steps/work/records.ts";
import { WorkArea } from "../../../lambda/steps/work/work-area.ts";
import { caught, drop, newBucket, reportOf } from "./bucket.ts";

const KEY = "input/a.tsv";
const MAX_PAYLOAD_BYTES = 256 * KiB;
const MAX_HISTORY_EVENTS = 25_000;
const MAX_SECONDS = 900;
/** A pessimistic pace for a step's own work, meant to cover `gzip:9`. */
const SLOW_BYTES_PER_SECOND = 5e6;

/** A source that repeats `block` until it has `size` bytes, or the nearest whole number of blocks. */
function repeating(block: Buffer, about: number, changes: Partial<Deployment> = {}) {
  const bucket = newBucket(changes);
  const size = Math.max(1, Math.round(about / block.length)) * block.length;
  const read = async (into: Uint8Array, position: number) => {
    for (let at = 0; at < into.length; ) at += block.copy(into, at, (position + at) % block.length);
  };
  const head = { size, etag: "e", metadata: {} };
  const input = {
    ...bucket.input,
    head: async (key: string) => (key === KEY ? head : undefined),
    open: () => ({ size, read, close: async () => undefined }),
  };
  const run: Run = { id: "r".repeat(80), key: KEY, etag: head.etag, startedAt: new Date().toISOString() };
  return { bucket, context: { ...bucket, input } satisfies Context, run, size };
}

/** The real report of a shard that reads one block. */
async function blockReport(block: Buffer, changes: Partial<Deployment>) {
  const bucket = newBucket(changes);
  const { run } = await plan(bucket, firstState(await drop(bucket, KEY, block)));
  await shard(bucket, { run, round: 0, task: 0 });
  const report = await new WorkArea(bucket, run).read(shardKey(0, 0));
  if ("states" in report) throw new Error("the first round only scanned");
  return report;
}

const SHAPES = {
  sentences: (bytes: number) => generateBuffer("text", { bytes }),
  numbers: (bytes: number) => Buffer.from("1234567\t0.123456\t-3.25e-11\t42\n".repeat(Math.ceil(bytes / 30))),
};

describe.each([
  ["sentences", {}],
  ["sentences", { strings: "packed", compress: "gzip" }],
  ["numbers", {}],
] as const)("%s with %j", (shape, settings) => {
  test.each([1e3, 4.5e9, 100e9, 1e12])("%d bytes stay inside every limit", async (about) => {
    const changes = { settings: { ...settings, header: false } };
    const block = SHAPES[shape](Math.min(about, 2 * MiB));
    const { context, run, size } = repeating(block, about, changes);
    const { memoryBytes, scratchBytes } = context.deployment;
    const work = new WorkArea(context, run);

    const reading = await plan(context, firstState(run));
    const record = await work.read(roundKey(0));
    const ranges = (record.does === "read" && record.plan.tables[0]?.ranges) || [];
    const one = await blockReport(block, changes);
    let [rows, largestShard] = [0, 0];
    for (const [task, { from, to }] of ranges.entries()) {
      const scaled = (count: number) => Math.ceil((count * (to - from)) / block.length);
      const sizes = { rows: scaled(one.rows), heapBytes: scaled(one.heapBytes), cellBytes: scaled(one.cellBytes) };
      await work.write(shardKey(0, task), {
        ...one,
        ...sizes,
        text: one.text && { ...one.text, bytes: one.text.bytes.map(scaled) },
        start: from,
        end: to,
      });
      rows += sizes.rows;
      largestShard = Math.max(largestShard, sizes.heapBytes + sizes.cellBytes);
    }
    const placing = await settle(context, reading);
    const assembly = await work.read(roundKey(1));
    if (assembly.does !== "place") throw new Error("the shards did not settle");
    const { layout, parts, tasks: placeTasks } = assembly;
    expect([ranges.at(-1)?.to, layout.report.rows]).toEqual([size, rows]);

    const payloadBytes = Math.max(...[reading, placing].map((state) => JSON.stringify(state).length));
    // A key may be 1,024 bytes, each escaped to six.
    expect(payloadBytes + 6 * KiB).toBeLessThan(MAX_PAYLOAD_BYTES);
    expect(2 * largestShard).toBeLessThan(scratchBytes / 2);

    const indexBytes = totalIndexBytes(datasetsOf(layout));
    const finishBytes = parts.headEnd + indexBytes + placeTasks.length * MIN_PART_BYTES;
    const lastPart = parts.tailNumber + Math.ceil(finishBytes / parts.partBytes) - 1;
    const heapParts = parts.tasks.flatMap((task) => task.heapParts.map((part) => part.size));
    expect(lastPart).toBeLessThanOrEqual(MAX_PARTS);
    expect(Math.min(parts.partBytes, ...heapParts)).toBeGreaterThanOrEqual(MIN_PART_BYTES);
    expect(Math.max(streamBufferBytes(parts), parts.headEnd, ...heapParts)).toBeLessThanOrEqual(MAX_PART_BYTES);

    // Finish holds the most: its buffers, the index, and four numbers for each chunk.
    const chunks = sum(datasetsOf(layout).map(chunkCount));
    const heldBytes = SENDER_BUFFERS * streamBufferBytes(parts) + indexBytes + 4 * 8 * chunks;
    expect(heldBytes).toBeLessThan(memoryBytes / 2);

    const taskBytes = Math.max(
      ...placeTasks.map(
        (each, task) => maxChunkBytes(layout, each) + sum(parts.tasks[task]?.heapParts.map((part) => part.size) ?? []),
      ),
    );
    const seconds = (bytes: number) => bytes / SLOW_BYTES_PER_SECOND + (2 * bytes) / NETWORK_BYTES_PER_SECOND;
    const longest = Math.max(seconds(largestShard), seconds(taskBytes), (2 * finishBytes) / NETWORK_BYTES_PER_SECOND);
    expect(longest).toBeLessThan(MAX_SECONDS / 2);

    if (shape === "sentences" && !("strings" in settings)) {
      const modelled = estimate(size);
      expect(modelled.shards / ranges.length).toBeCloseTo(1, 0.8);
      expect(modelled.placeTasks / placeTasks.length).toBeCloseTo(1, 0.8);
    }
    if (process.env.SHOW_LIMITS) {
      const [shards, tasks, { partBytes }] = [ranges.length, placeTasks.length, parts];
      const figures = { shards, tasks, lastPart, partBytes, payloadBytes, largestShard, heldBytes, longest };
      console.log(shape, settings, about, JSON.stringify(figures));
    }
  });
});

describe("what cannot fit is refused at plan", () => {
  const sentences = SHAPES.sentences(MiB);
  const letters = Buffer.from("a\tb\n".repeat(MiB / 4));
  const wide = Buffer.from(`${Array(16_000).fill("word").join("\t")}\n`.repeat(4));

  test.each<[string, Buffer, number, Partial<Deployment>, RegExp]>([
    ["a file past maxInputSize", sentences, 2e9, { maxInputBytes: 1e9 }, /2\.0 GB.*takes 1\.0 GB.*maxInputSize/],
    [
      "an output past S3's largest object",
      sentences,
      50e12,
      { memoryBytes: 10 * GiB },
      /more than one S3 object holds/,
    ],
    ["parts too large for any function", sentences, 20e12, { memoryBytes: 10 * GiB }, /in a function; split the file/],
    ["parts too large for memory", sentences, 3e12, {}, /more memory/],
    ["one-letter cells, which grow twentyfold", letters, 200e9, {}, /the output would be about 3\.\d TB/],
    ["a shard size too large for /tmp", sentences, 100e9, { settings: { shardSize: 2e9 } }, /smaller shardSize/],
    [
      "more of a wide table than settle can hold the reports of",
      wide,
      1e12,
      { settings: { strings: "packed" } },
      /each shard would turn.*split the file/,
    ],
    ["a gzip file of 60 GB", gzipSync(sentences), 60e9, {}, /cannot unpack more than [34]\d\.\d GB.*tsv2h5 convert/],
  ])("%s", async (_, block, size, changes, message) => {
    const { bucket, context, run } = repeating(block, size, changes);
    await plan(context, firstState(run)).catch((error: unknown) => fail(context, { run, error: caught(error) }));
    expect(reportOf(bucket, KEY)?.error).toEqual({ kind: "limit", message: expect.stringMatching(message) });
  });
});

test("a tiny shard size is lengthened until the tasks fit in a payload", async () => {
  const { context, run } = repeating(SHAPES.sentences(MiB), 4.5e9, { settings: { shardSize: 1 } });
  expect((await plan(context, firstState(run))).tasks).toHaveLength(10_000);
});

test("an execution's history does not grow with the file, and fits even if every retry is used", async () => {
  const states = Object.values((await builtDefinition()).States);
  const attemptsOf = (retries: readonly { MaxAttempts?: number }[] = []) =>
    1 + sum(retries.map(({ MaxAttempts = 3 }) => MaxAttempts));
  const attempts = Math.max(...states.map((state) => (state.Type === "Task" ? attemptsOf(state.Retry) : 0)));
  // Plan, unpack, plan and fail; a settle for each read round; a settle and a finish for each multipart upload.
  const visits = 4 + (MAX_ROUNDS + 1) + 2 * MAX_MULTIPARTS;
  // A Distributed Map's items are executions with histories of their own. An inline Map's are not.
  const inlineTasks = states.flatMap((state) =>
    state.Type === "Map" && !JSON.stringify(state).includes('"DISTRIBUTED"')
      ? Object.values(state.ItemProcessor?.States ?? {}).filter((item) => item.Type === "Task")
      : [],
  );
  expect(inlineTasks).toHaveLength(2);
  // An attempt is scheduled, starts and ends. An item starts and ends, and so does its state.
  const inline = MAX_INLINE_TASKS * (3 * Math.max(...inlineTasks.map(({ Retry }) => attemptsOf(Retry))) + 4);
  // A visit, or a fan-out, has two Choices and two Maps beside it at most.
  const fanOuts = MAX_ROUNDS + 1 + MAX_MULTIPARTS;
  const events = visits * (3 * attempts + 20) + fanOuts * (Math.max(inline, 3 * attempts) + 20);
  expect(events).toBeLessThan(MAX_HISTORY_EVENTS);
});
