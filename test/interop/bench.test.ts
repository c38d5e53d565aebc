// The benchmarks at a size that proves only that they run, and that every peer's output agrees with ours.
import { expect, test } from "vitest";
import { CASES } from "../../bench/cases.ts";
import { compareOutputs } from "../../bench/measure.ts";
import { loadResults, PEERS } from "../../bench/results.ts";
import { workshop } from "../support/outputs.ts";
import { outputOf } from "../support/program.ts";
import { python } from "../support/python.ts";

const { convert, path } = workshop();
const tsx = (...args: string[]) => outputOf(process.execPath, ["--import", "tsx", ...args]);

test("every peer writes the same cells as tsv2h5, on every shape", async () => {
  const results = path("results.json");
  await tsx(
    "bench/run.ts",
    "--sections",
    "shapes",
    "--file",
    "events/sample.tsv",
    "--size",
    "400k",
    "--runs",
    "1",
    "--results",
    results,
  );
  const { shapes } = await loadResults(results);
  for (const shape of CASES) {
    const peers = Object.keys(shapes?.[shape]?.against ?? {}).filter((peer) => peer !== "cp");
    expect(peers).toEqual(shape === "wide" ? ["pyarrow", "polars"] : PEERS);
  }
});

test("anndata's reading of a count matrix equals the sparse, transposed output", async () => {
  const flags = ["--sections", "sparse", "--size", "100k", "--runs", "1", "--results", path("results.json")];
  expect(await tsx("bench/run.ts", ...flags)).toContain("| 200 by 200, ");
});

test("the Python package, Arrow and h5py give the same rows", async () => {
  const tiny = ["--shapes", "text", "--size", "400k", "--runs", "1", "--results", path("results.json")];
  const printed = await tsx("bench/run.ts", "--sections", "training,scale,readingBack", ...tiny);
  expect(printed).toContain("7,200 sentence pairs in 10 files");
  expect(printed).toMatch(/A tenth's time.*`verify` \| Sentence pairs.*`export` \| Numbers/s);
});

test("a build can be measured against itself, on one machine and in a bucket", async () => {
  const tiny = ["--size", "400k", "--runs", "1"];
  const local = await tsx("bench/against-release.ts", ".", "--shapes", "text", ...tiny);
  expect(local).toMatch(/Start-up.*\| text .*clicks --compact.*export numbers/s);
  expect(await tsx("bench/lambda.ts", "--baseline", ".", ...tiny)).toMatch(/^shard: .* times the baseline's/);
});

test("the checks of large inputs pass on small ones", async () => {
  const printed = await tsx("bench/large.ts", "--scale", "0.002", "--results", path("results.json"));
  expect(printed).toContain("36,000 sentence pairs");
  expect(printed).toContain("17,000 columns by 12 rows");
});

test.each([
  ['word=["a", "c"], x=[0.1, 0.2]', "row 1 of word"],
  ['word=["a", "b"], x=[0.1, 0.20000000000000004]', "row 1 of x"],
  ['word=["a"], x=[0.1]', "against object (1,)"],
])("the comparison of outputs notices %s", async (columns, message) => {
  const theirs = path("theirs.h5");
  await python(`import h5py, sys; h5py.File(sys.argv[1], "w").update(dict(${columns}))`, theirs);
  await expect(compareOutputs(await convert("word\tx\na\t0.1\nb\t0.2\n"), theirs)).rejects.toThrow(message);
});

test("--compact equals DuckDB's Parquet in every cell", async () => {
  const flags = ["--sections", "compact", "--size", "400k", "--runs", "1", "--results", path("results.json")];
  expect(await tsx("bench/run.ts", ...flags)).toContain("| `clicks`, ");
});

test("loading and querying from Python give Parquet's answers", async () => {
  const flags = ["--sections", "loading", "--size", "400k", "--runs", "1"];
  const printed = await tsx("bench/run.ts", ...flags, "--results", path("results.json"));
  expect(printed).toMatch(/The last day, from polars.*`clicks`.*`text`.*A scan's peak memory/s);
});

test("embeddings and token ids equal DuckDB's Parquet in every cell", async () => {
  const flags = ["--sections", "lists", "--size", "400k", "--runs", "1", "--results", path("results.json")];
  expect(await tsx("bench/run.ts", ...flags)).toMatch(/`embeddings`.*Default.*`tokens`.*`--compact`/s);
});
