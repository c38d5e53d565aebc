// npm run bench:lambda. Measures the shard and place steps of the real bundle against MinIO, and prints the time and cost
// that the model makes of them.
import { createReadStream } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import * as v from "valibot";
import { MiB } from "../core/job/limits.ts";
import { required } from "../core/job/required.ts";
import { formatBytes } from "../core/job/text.ts";
import { s3Store } from "../core/store/s3.ts";
import { estimate, idleCost, STEP_SPEEDS } from "../lambda/deployment/cost.ts";
import { DEPLOYMENT_DEFAULTS, DEPLOYMENT_VARIABLE } from "../lambda/deployment/deployment.ts";
import { USUAL_CONCURRENCY } from "../lambda/deployment/fan-out.ts";
import { firstState } from "../lambda/deployment/payload.ts";
import { type Minio, startMinio } from "../test/support/minio.ts";
import { outputOf } from "../test/support/program.ts";
import { parseSize } from "./generate.ts";
import { inputOf } from "./inputs.ts";
import { count } from "./options.ts";
import { median } from "./results.ts";
import { ROOT, say } from "./workspace.ts";

const BUCKET = "data";
const KEY = "input/text.tsv";
const MODELLED_SIZES = [1e3, 4.5e9, 100e9, 1e12];
const CONCURRENCIES = [8, USUAL_CONCURRENCY, 500];
const COMPARED_SIZES = [1e9, 4.5e9, 100e9];
const SHARD_MEBIBYTES = [64, 128, 256, 512];

type Speeds = typeof STEP_SPEEDS;

interface Options {
  readonly size: number;
  readonly runs: number;
  readonly baseline?: string;
  readonly recorded?: true;
}

/** The processor seconds that a build's steps take to convert the input, which must be in the bucket. */
async function stepSeconds(minio: Minio, build: string, etag: string): Promise<Speeds> {
  const deployment = { ...DEPLOYMENT_DEFAULTS, inputBucket: BUCKET, outputBucket: BUCKET, workBucket: BUCKET };
  const state = firstState({ id: "bench", key: KEY, etag, startedAt: new Date().toISOString() });
  const printed = await outputOf(
    process.execPath,
    [join(ROOT, "bench/steps.mjs"), join(build, "dist/lambda/index.mjs"), JSON.stringify(state)],
    { env: { ...minio.env, [DEPLOYMENT_VARIABLE]: JSON.stringify(deployment) } },
  );
  const store = s3Store(minio.client, BUCKET);
  for await (const { key } of store.list("")) if (key !== KEY) await store.remove([key]);
  const last = required(printed.trim().split("\n").at(-1), "the steps' times");
  say(`${build}: ${last}`);
  return v.parse(v.object({ shard: v.number(), place: v.number() }), JSON.parse(last));
}

async function measure(minio: Minio, { size, runs, baseline }: Options): Promise<Speeds> {
  const { path, bytes } = await inputOf("text", { bytes: size });
  await minio.createBuckets(BUCKET);
  const { etag } = required(await s3Store(minio.client, BUCKET).upload(KEY, createReadStream(path)), "the input");
  const [ours, theirs]: [Speeds[], Speeds[]] = [[], []];
  for (let round = 0; round < runs; round++) {
    ours.push(await stepSeconds(minio, ROOT, etag));
    if (baseline) theirs.push(await stepSeconds(minio, baseline, etag));
  }
  function speedOf(step: keyof Speeds): number {
    const speed = bytes / median(ours.map((seconds) => seconds[step]));
    const ratio = median(theirs.map((seconds, round) => seconds[step] / (ours[round]?.[step] ?? NaN)));
    const compared = baseline ? `, ${ratio.toFixed(2)} times the baseline's` : "";
    console.log(`${step}: ${formatBytes(speed)}/s${compared} (STEP_SPEEDS has ${formatBytes(STEP_SPEEDS[step])}/s)`);
    return speed;
  }
  return { shard: speedOf("shard"), place: speedOf("place") };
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

async function measuredSpeeds(options: Options): Promise<Speeds> {
  const minio = await startMinio();
  return measure(minio, options).finally(minio.stop);
}

const options = new Command("npm run bench:lambda --")
  .option("--size <bytes>", "of the input, such as 50M", parseSize, 1e9)
  .option("--runs <n>", "how many times to convert it", count, 5)
  .option("--baseline <folder>", "a built checkout of another release, to measure against")
  .option("--recorded", "measure nothing, and take the speeds in lambda/deployment/cost.ts")
  .parse()
  .opts<Options>();
const speeds = options.recorded ? STEP_SPEEDS : await measuredSpeeds(options);
console.log("\nModelled from the steps' speeds and list prices, and not measured on AWS:\n");
console.log([inputsTable(speeds), shardSizesTable(speeds), idleTable()].join("\n\n"));
