import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { generateBuffer } from "../../../bench/generate.ts";
import { loadH5wasm } from "../../../core/hdf5/h5wasm.ts";
import type { Settings } from "../../../core/job/settings.ts";
import { folderStore } from "../../../core/store/folder.ts";
import { MIN_PART_BYTES } from "../../../core/store/index.ts";
import { firstState } from "../../../lambda/deployment/payload.ts";
import { type LogEntry, storesOf } from "../../../lambda/steps/index.ts";
import { SAMPLE, SAMPLE_TSV } from "../../support/layouts.ts";
import { cellsOf } from "../../support/outputs.ts";
import { advance, type Bucket, DEPLOYMENT, drop, newBucket, reportOf, runToEnd, scratchFolder } from "./bucket.ts";

const KEY = "input/a.tsv";

function saved(bucket: Bucket, key = "output/a.h5"): string {
  const path = join(scratchFolder(), "output.h5");
  writeFileSync(path, bucket.output.objects.get(key)?.bytes ?? "");
  return path;
}

/** Converts a table, and checks that nothing but the results is left. */
async function convert(body: string | Uint8Array, settings: Settings = {}, minPartBytes = MIN_PART_BYTES, key = KEY) {
  const bucket = newBucket({ settings }, { minPartBytes });
  const log: LogEntry[] = [];
  await runToEnd({ ...bucket, log: (entry) => log.push(entry) }, await drop(bucket, key, body));
  expect([...bucket.work.objects.keys(), ...bucket.output.uploads.keys(), ...readdirSync(bucket.scratch)]).toEqual([]);
  const ran = (step: string) => log.filter((entry) => entry.step === step).length;
  return { bucket, report: reportOf(bucket, key), ran, cells: () => cellsOf(saved(bucket)) };
}

const LAYOUTS: readonly Settings[] = [
  {},
  { compress: "gzip" },
  { strings: "fixed", compress: "gzip:1" },
  { strings: "packed" },
  { strings: "packed", compress: "gzip" },
  { matrix: ["x=6-8:float32"], compress: "gzip" },
  { matrix: ["x=6-"], anndata: true, extension: "h5" },
];

describe.each(LAYOUTS)("with %j", (settings) => {
  test.each([
    [1_000_000, MIN_PART_BYTES],
    [9000, 700],
    [40_000, 9000],
    [20_000, 60_000],
  ])("shards of %i bytes and parts of %i give the table's values", async (shardSize, minPartBytes) => {
    const { cells, report } = await convert(SAMPLE_TSV, { ...settings, shardSize }, minPartBytes);
    expect(report).toMatchObject({ status: "succeeded", rows: SAMPLE.name.length });
    expect(await cells()).toEqual(SAMPLE);
  });

  test("shards of one byte give them too", async () => {
    const table = 'name\tb\tc\td\te\tf\tg\th\n"x\ny"\t\t1\ttrue\tñ\t1\t2\t3.5\nz\tw\t2\tfalse\t\t4\t5\t6.5';
    const { cells } = await convert(table, { ...settings, header: true, shardSize: 1 }, 300);
    expect(await cells()).toMatchObject({ name: ["x\ny", "z"], c: [1n, 2n], e: ["ñ", ""], h: [3.5, 6.5] });
  });
});

test("a report says what was read and what was written", async () => {
  const { bucket, report } = await convert("id\tname\n1\tAda\n2\tAlan\n", { select: ["name"] });
  const output = bucket.output.objects.get("output/a.h5");
  expect(report).toMatchObject({
    status: "succeeded",
    runId: output?.metadata["tsv2h5-run"],
    source: { location: "s3://in/input/a.tsv", bytes: 21, etag: bucket.input.objects.get(KEY)?.etag },
    output: { location: "s3://out/output/a.h5", bytes: output?.size },
    settings: { select: ["name"] },
    rows: 2,
    columns: [{ name: "name", type: "text" }],
    dialect: { header: true, delimiter: "\t" },
    warnings: [],
    timings: { seconds: expect.any(Number) },
  });
  expect(bucket.announced).toEqual([report]);
  const file = new (await loadH5wasm()).File(saved(bucket), "r");
  expect(file.attrs.run_id?.value).toBe(report?.runId);
  file.close();
});

test("a shard is an HDF5 file", async () => {
  const bucket = newBucket();
  await advance(bucket, firstState(await drop(bucket, KEY, "id\tname\n1\tAda\n")), "settle");
  const [, shard] = [...bucket.work.objects].find(([key]) => key.includes("/shards/")) ?? [];
  const path = join(scratchFolder(), "shard.h5");
  writeFileSync(path, shard?.bytes ?? "");
  const { File, Dataset } = await loadH5wasm();
  const file = new File(path, "r");
  const heap = file.get("heap");
  expect(heap instanceof Dataset && heap.value instanceof Uint8Array && String(Buffer.from(heap.value))).toMatch(
    /^GCOL.*Ada/s,
  );
  file.close();
});

test("a header alone gives empty datasets", async () => {
  expect(await (await convert("a\tb\n", { header: true })).cells()).toEqual({ a: [], b: [] });
});

test("gzip and UTF-16 are unpacked once", async () => {
  const body = gzipSync(Buffer.from("\ufeffid\tname\n1\taño\n2\t東京\n", "utf16le"));
  const { cells, report, ran } = await convert(body, { shardSize: 5 }, MIN_PART_BYTES, "input/a.tsv.gz");
  expect(await cells()).toEqual({ id: [1n, 2n], name: ["año", "東京"] });
  expect([report?.dialect?.compression, report?.dialect?.encoding, ran("unpack")]).toEqual(["gzip", "utf-16le", 1]);
});

describe("what the samples missed", () => {
  // This lies past the sampled head, in a file too short to be sampled anywhere else.
  const rows = Array.from({ length: 30_000 }, (_, row) => `${row}\tword ${row}\n`).join("");

  test("a type that changes on the last row redoes every shard once", async () => {
    const { cells, ran } = await convert(`id\tname\n${rows}last\tword\n`, { shardSize: 200_000 });
    expect((await cells()).id?.slice(-2)).toEqual(["29999", "last"]);
    expect([ran("shard"), ran("settle")]).toEqual([6, 2]);
  });

  test("quotes that prove to be data redo only the shards that met one", async () => {
    const { cells, ran } = await convert(`id\tname\n0\t"a"\n${rows}1\t"b" c\n`, { shardSize: 100_000 });
    const { name = [] } = await cells();
    expect([name[0], name.at(-1), ran("shard")]).toEqual(['"a"', '"b" c', 5 + 2]);
  });
});

test("skipped rows make one rejects file, however many tasks there are", async () => {
  const lines = Array.from({ length: 400 }, (_, row) => (row % 50 === 49 ? `bad ${row}` : `${row}\tword`));
  const { bucket, report, ran } = await convert(
    `id\tname\n${lines.join("\n")}\n`,
    { badRows: "skip", shardSize: 300 },
    400,
  );
  const rejects = String(bucket.output.objects.get("output/a.h5.rejects.tsv")?.bytes).trimEnd().split("\n");
  expect(rejects.map((line) => line.replace(/\t.*\t/, " "))).toEqual([
    "line row",
    ...[49, 99, 149, 199, 249, 299, 349, 399].map((row) => `${row + 2} bad ${row}`),
  ]);
  expect(report).toMatchObject({ rows: 392, skippedRows: 8, rejects: "s3://out/output/a.h5.rejects.tsv" });
  expect(ran("place")).toBeGreaterThan(2);
});

test.each([
  ["a row of the wrong width", `id\tname\n${"1\tx\n".repeat(50)}oops\n2\ty\n`, { line: 52 }],
  ["an empty file", "", { message: expect.stringMatching(/empty/) }],
  [
    "a gzip file that is cut short",
    gzipSync("a\tb\n1\t2\n").subarray(0, -4),
    { message: expect.stringMatching(/cut short/) },
  ],
])("%s gives a failed report and no output", async (_, body, error) => {
  const { bucket, report } = await convert(body, { shardSize: 16 });
  expect(report).toMatchObject({ status: "failed", error: { kind: "input", ...error } });
  expect([...bucket.output.objects.keys()]).toEqual(["output/a.tsv.report.json"]);
  expect(bucket.announced).toEqual([report]);
});

test.each<Settings>([{}, { strings: "packed", compress: "gzip:1" }])(
  "with %j, a file of several real parts converts in a folder",
  async (settings) => {
    const root = scratchFolder();
    const deployment = { ...DEPLOYMENT, settings: { ...settings, shardSize: 9_000_000 } };
    const context = { deployment, ...storesOf(deployment, (bucket) => folderStore(root, bucket)), scratch: root };
    const body = generateBuffer("text", { bytes: 45_000_000 });
    await runToEnd(context, await drop(context, KEY, body));
    expect((await context.output.head("output/a.h5"))?.etag).toMatch(/-[2-9]$/);
    const { input = [], labels = [] } = await cellsOf(join(root, "out/output/a.h5"));
    expect(Buffer.from(input.map((cell, row) => `${cell}\t${labels[row]}\n`).join("")).equals(body)).toBe(true);
    expect(readdirSync(join(root, "work"))).toEqual([]);
  },
);
