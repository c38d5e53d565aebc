// The speed of the shard and place steps on one thread, and the time and cost that the model makes of it:
// npm run bench:lambda -- [BYTES]
// With --recorded in place of a size, it measures nothing and takes the speeds in lambda/deployment/cost.ts.
import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { loadH5wasm } from "../core/hdf5/h5wasm.ts";
import { MiB } from "../core/job/limits.ts";
import { formatBytes } from "../core/job/text.ts";
import { folderStore } from "../core/store/folder.ts";
import { estimate, idleCost, STEP_SPEEDS } from "../lambda/deployment/cost.ts";
import { DEPLOYMENT_DEFAULTS } from "../lambda/deployment/deployment.ts";
import { USUAL_CONCURRENCY } from "../lambda/deployment/fan-out.ts";
import { firstState, type State } from "../lambda/deployment/payload.ts";
import { type Context, finish, place, plan, settle, shard, storesOf } from "../lambda/steps/index.ts";
import { generate, parseSize } from "./generate.ts";

const KEY = "input/text.tsv";
const MODELLED_SIZES = [1e3, 4.5e9, 100e9, 1e12];
const CONCURRENCIES = [8, USUAL_CONCURRENCY, 500];
const COMPARED_SIZES = [1e9, 4.5e9, 100e9];
const SHARD_MEBIBYTES = [64, 128, 256, 512];

type Speeds = typeof STEP_SPEEDS;

/** Runs a fan-out's tasks one after another, and gives the seconds that they took together. */
async function timed(context: Context, step: typeof shard, { run, round, tasks }: State): Promise<number> {
  const started = performance.now();
  for (const task of tasks) await step(context, { run, round, task });
  return (performance.now() - started) / 1000;
}

/** The folder store writes and hashes each byte, which stands in for the checksums of an upload. */
async function measure(root: string, wanted: number): Promise<Speeds> {
  const deployment = { ...DEPLOYMENT_DEFAULTS, inputBucket: "data", outputBucket: "data", workBucket: "work" };
  const context = { deployment, ...storesOf(deployment, (bucket) => folderStore(root, bucket)), scratch: root };
  await mkdir(join(root, "data/input"), { recursive: true });
  const { bytes } = await generate("text", join(root, "data", KEY), { bytes: wanted });
  const etag = (await context.input.head(KEY))?.etag ?? "";
  // Under tsx this takes seconds, and in a bundle a fraction of one.
  await loadH5wasm();

  const reading = await plan(context, firstState({ id: "bench", key: KEY, etag, startedAt: new Date().toISOString() }));
  const shardSeconds = await timed(context, shard, reading);
  const placing = await settle(context, reading);
  if (placing.next !== "place") throw new Error("the shards needed a second round, which the model does not have");
  const placeSeconds = await timed(context, place, placing);
  if ((await finish(context, placing)).next !== "done") throw new Error("the run did not end");
  console.log(
    `${formatBytes(bytes)} of text in ${reading.tasks.length} shards, on ${cpus()[0]?.model}, Node ${process.version}`,
  );
  return { shard: bytes / shardSeconds, place: bytes / placeSeconds };
}

function duration(seconds: number): string {
  return seconds < 120 ? `${seconds.toFixed(0)} s` : `${(seconds / 60).toFixed(0)} min`;
}

function table(header: readonly string[], rows: readonly (readonly string[])[]): string {
  return [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

const price = (dollars: number) => `$${dollars.toPrecision(2)}`;

function inputsTable(speeds: Speeds): string {
  const header = ["Input", "Shards", ...CONCURRENCIES.map((count) => `Time, ${count} at once`), "Cost"];
  const rows = MODELLED_SIZES.map((size) => {
    const { shards, dollars } = estimate(size, {}, speeds);
    const times = CONCURRENCIES.map((concurrency) => duration(estimate(size, { concurrency }, speeds).seconds));
    return [formatBytes(size), shards.toLocaleString("en-US"), ...times, price(dollars)];
  });
  return table(header, rows);
}

/** The comparison from which the default size of a shard was chosen. */
function shardSizesTable(speeds: Speeds): string {
  const rows = SHARD_MEBIBYTES.map((mebibytes) => [
    `${mebibytes} MiB`,
    ...COMPARED_SIZES.map((size) => {
      const { seconds, dollars } = estimate(size, { shardBytes: mebibytes * MiB }, speeds);
      return `${duration(seconds)}, ${price(dollars)}`;
    }),
  ]);
  return table(["Output of a shard", ...COMPARED_SIZES.map(formatBytes)], rows);
}

function idleTable(): string {
  const costs = Object.entries(idleCost());
  const all = [...costs, ["in all", costs.reduce((sum, [, dollars]) => sum + dollars, 0)] as const];
  return table(
    ["Idle, a month", "Cost"],
    all.map(([name, dollars]) => [name, `$${dollars.toFixed(2)}`]),
  );
}

async function measuredSpeeds(size: string): Promise<Speeds> {
  const root = await mkdtemp(join(tmpdir(), "tsv2h5-bench-"));
  const speeds = await measure(root, parseSize(size)).finally(() => rm(root, { recursive: true, force: true }));
  for (const step of ["shard", "place"] as const) {
    console.log(
      `${step}: ${formatBytes(speeds[step])}/s of input (STEP_SPEEDS has ${formatBytes(STEP_SPEEDS[step])}/s)`,
    );
  }
  return speeds;
}

const argument = process.argv[2] ?? "1G";
const speeds = argument === "--recorded" ? STEP_SPEEDS : await measuredSpeeds(argument);
console.log("\nModelled from the steps' speeds and list prices, and not measured on AWS:\n");
console.log([inputsTable(speeds), shardSizesTable(speeds), idleTable()].join("\n\n"));
