import { createReadStream } from "node:fs";
import { mkdir, stat, writeFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { Upload } from "@aws-sdk/lib-storage";
import { expect, onTestFinished, test, vi } from "vitest";
import { generate } from "../../bench/generate.ts";
import { openTable } from "../../library/reader/table.ts";
import { downloadLengths, startProxy } from "../core/store/proxy.ts";
import { LAYOUTS, SAMPLE, SAMPLE_TSV } from "../support/layouts.ts";
import { startMinio } from "../support/minio.ts";
import { BIN, cellsOf, runCli, workshop } from "../support/outputs.ts";
import { outputOf } from "../support/program.ts";
import { pythonFile, pythonJson } from "../support/python.ts";

const { convert, path } = workshop();

/** Runs a script that can import the recipes. */
const withRecipes = (script: string, ...args: string[]) =>
  pythonJson(`\n    import json, sys; sys.path.insert(0, "examples")${script}`, ...args);

const rowsOfSample = (start: number, end: number) =>
  Object.values(SAMPLE).map((cells) =>
    cells.slice(start, end).map((cell) => (typeof cell === "bigint" ? Number(cell) : Number.isNaN(cell) ? null : cell)),
  );

test("the pandas recipe reads a range of rows from every layout", async () => {
  const outputs: string[] = [];
  for (const flags of LAYOUTS) outputs.push(await convert(SAMPLE_TSV, ...flags.split(" ")));
  const frames = await withRecipes(
    `
    from read_pandas import read_frame
    frames = [read_frame(path, 1010, 1040) for path in sys.argv[1:]]
    assert all(list(frame.index) == list(range(1010, 1040)) for frame in frames)
    assert list(frames[0].columns) == ["name", "note", "count", "score", "passed", "a", "b", "c"]
    print(json.dumps([[[None if c != c else c for c in frame[name].tolist()] for name in frame] for frame in frames]))
    `,
    ...outputs,
  );
  expect(frames).toEqual(LAYOUTS.map(() => rowsOfSample(1010, 1040)));
  expect(await pythonFile("examples/read_pandas.py", outputs[0] ?? "")).toContain("[2500 rows x 8 columns]");
});

test("the pandas recipe gives the types of --compact, and the xarray recipe its times", async () => {
  const rows = "tram\t1\ttrue\t2024-01-01T10:00+01:00\t1999-12-31\nbus\t\t\t\t\n".repeat(3);
  const text = `kind\triders\tshared\tat\tday\n${rows}`;
  const read = await withRecipes(
    `
    from read_pandas import read_frame
    from read_xarray import read_dataset
    frame, times = read_frame(sys.argv[1], 1, 3), read_dataset(sys.argv[2])["at"]
    columns = [[str(cells.dtype), *map(str, cells)] for _, cells in frame.items()]
    print(json.dumps([*columns, times.values[1:3].astype("datetime64[m]").astype(str).tolist()]))
    `,
    await convert(text, "--compact"),
    await convert(text, "--type", "at=timestamp"),
  );
  expect(read).toEqual([
    ["category", "bus", "tram"],
    ["Int8", "<NA>", "1"],
    ["boolean", "<NA>", "True"],
    ["datetime64[s, UTC]", "NaT", "2024-01-01 09:00:00+00:00"],
    ["datetime64[s]", "NaT", "1999-12-31 00:00:00"],
    ["NaT", "2024-01-01T09:00"],
  ]);
});

const WITH_GAPS = [
  "kind\tcode\triders\tshared\tat\tday\tids\twords\tv",
  "bus\tc0\t0\ttrue\t2024-01-01T09:00Z\t1999-12-30\t[9]\t[]\t[0, 0]",
  'tram\tañ\t1\tfalse\t2024-01-01T10:00+01:00\t1999-12-31\t[1, 2]\t["a", "ñ"]\t[0.5, 2]',
  "\t\t\t\t\t\t\t\t",
  "bus\tc3\t3\ttrue\t2024-01-01T09:01Z\t2000-01-01\t[]\t[]\t[3, 4]\n",
].join("\n");
const TYPES = ["kind=category", "ids=list<int32>", "words=list<text>", "v=float32[2]"];
const compacted = (strings: string) =>
  convert(
    WITH_GAPS,
    "--compact",
    "--no-skip-empty-rows",
    "--strings",
    strings,
    ...TYPES.flatMap((type) => ["--type", type]),
  );

test.each(["fixed", "packed"])("the pandas recipe reads lists, vectors and missing %s text", async (strings) => {
  const read = await withRecipes(
    `
    from read_pandas import read_frame
    print(read_frame(sys.argv[1], 1)[["kind", "code", "ids", "words", "v"]].to_json(orient="values"))
    `,
    await compacted(strings),
  );
  expect(read).toEqual([
    ["tram", "añ", [1, 2], ["a", "ñ"], [0.5, 2]],
    [null, null, null, null, null],
    ["bus", "c3", [], [], [3, 4]],
  ]);
});

test("the xarray recipe labels a matrix's columns", async () => {
  const output = await convert(SAMPLE_TSV, "--matrix", "x=6-", "--strings", "fixed", "--compress", "gzip");
  const read = await withRecipes(
    `
    from read_xarray import read_dataset
    data = read_dataset(sys.argv[1])
    print(json.dumps([data["x"].sel(x_columns="b").values.tolist(), data["note"].values.tolist()]))
    `,
    output,
  );
  expect(read).toEqual([SAMPLE.b, SAMPLE.note]);
  expect(await pythonFile("examples/read_xarray.py", await convert(SAMPLE_TSV))).toContain("(row: 2500)");
});

test("the anndata recipe shows the matrix under its names", async () => {
  const printed = await pythonFile(
    "examples/read_anndata.py",
    await convert(SAMPLE_TSV, "--matrix", "x=6-", "--anndata"),
  );
  expect(printed).toContain("2500 rows by 3 columns; obs has ['note', 'count', 'score', 'passed']");
  expect(printed).toMatch(/ a +b +c\n(.*\n)?gene-0 +0.5 +-0.25 +0.0625\n/);
});

const R_OPTIONS = { hint: "Install it with `apt-get install r-cran-hdf5r r-bioc-rhdf5`.", env: { LC_ALL: "C.UTF-8" } };

test("rhdf5 reads a whole column of text", async () => {
  const print = 'cat(rhdf5::h5read(commandArgs(TRUE)[1], "note"), sep = "|")';
  expect(await outputOf("Rscript", ["-e", print, await convert(SAMPLE_TSV)], R_OPTIONS)).toBe(SAMPLE.note.join("|"));
});

test.each(["--strings vlen", "--strings fixed --compress gzip", "--matrix x=6-:float32"])(
  "the R recipe reads a range of rows from %s",
  async (flags) => {
    const output = await convert(SAMPLE_TSV, ...flags.split(" "));
    const print = `source("examples/read.R"); frame <- read_rows(commandArgs(TRUE)[1], 1011:1040)
      cat(sapply(frame, class), "\\x1e"); for (cells in frame) cat(if (is.double(cells)) sprintf("%.17g", cells) else cells, "\\x1e", sep = "\\x1f")`;
    const [classes, ...columns] = (
      await outputOf("Rscript", ["-e", print.replace("\n", ";"), output], R_OPTIONS)
    ).split("\x1e");
    expect(classes).toBe("character character integer numeric logical numeric numeric numeric ");
    const parse = (cell: string, at: number) =>
      at < 2 ? cell : at === 4 ? cell === "TRUE" : /^Na?N?A?$/.test(cell) ? null : Number(cell);
    const read = columns.slice(0, -1).map((column, at) =>
      column
        .split("\x1f")
        .slice(0, -1)
        .map((cell) => parse(cell, at)),
    );
    expect(read).toEqual(rowsOfSample(1010, 1040));
    expect(await outputOf("Rscript", ["examples/read.R", output, "11", "12"], R_OPTIONS)).toContain("gene-11");
  },
);

test.each(["fixed", "packed"])("the R recipe reads --compact, with %s text", async (strings) => {
  const print = `source("examples/read.R"); frame <- read_rows(commandArgs(TRUE)[1], 2:4)
    for (cells in frame) cat(class(cells)[1], as.character(cells), "\\n", sep = "|")`;
  const printed = await outputOf("Rscript", ["-e", print.replace("\n", ";"), await compacted(strings)], R_OPTIONS);
  expect(printed.split("|\n")).toEqual([
    "factor|tram|NA|bus",
    "character|añ|NA|c3",
    "integer|1|NA|3",
    "logical|FALSE|NA|TRUE",
    "POSIXct|2024-01-01 09:00:00|NA|2024-01-01 09:01:00",
    "Date|1999-12-31|NA|2000-01-01",
    "AsIs|1:2|NULL|integer(0)",
    'AsIs|c("a", "ñ")|NULL|character(0)',
    "AsIs|0.5|NaN|3|2|NaN|4",
    "",
  ]);
});

test("the Node recipe prints a range of rows", async () => {
  const printed = await outputOf(process.execPath, ["examples/read-rows.mjs", await convert(SAMPLE_TSV), "5", "7"]);
  expect(printed).toMatch(/^2500 rows\nname \(text\): gene-5, gene-6\n.*count \(int64\): 5005, 6006\n/s);
});

/** TSV2H5_S3_READ_BYTES=1e9 tries it on a gigabyte. */
const S3_READ_BYTES = Number(process.env.TSV2H5_S3_READ_BYTES ?? 60e6);

test("the S3 recipe fetches under 5 MB for a large file's length and 100 neighbouring rows", async () => {
  const [input, output] = [path("pairs.tsv"), path("pairs.h5")];
  const { rows } = await generate("text", input, { bytes: S3_READ_BYTES });
  expect((await runCli("convert", input, "-o", output, "-q")).status).toBe(0);
  const minio = await startMinio();
  onTestFinished(minio.stop);
  await minio.createBuckets("data");
  const params = { Bucket: "data", Key: "pairs.h5", Body: createReadStream(output) };
  await new Upload({ client: minio.client, params }).done();
  const proxy = await startProxy(minio.endpoint);
  onTestFinished(proxy.stop);
  vi.stubEnv("AWS_ENDPOINT_URL", proxy.endpoint);
  onTestFinished(() => void vi.unstubAllEnvs());

  const table = await openTable(output);
  onTestFinished(table.close);
  const { size } = await stat(output);
  // The middle one straddles two chunks.
  for (const start of [0, 1024 * Math.round(rows / 2048) - 50, rows - 100]) {
    proxy.requests.length = 0;
    const printed = await pythonFile("examples/read_s3.py", "s3://data/pairs.h5", `${start}`, `${start + 100}`);
    const [inputs = [], labels = []] = table.read(start, start + 100);
    expect(printed).toBe(`${rows} rows\n${[...inputs].map((cell, at) => `${cell}\t${labels[at]}\n`).join("")}`);
    const lengths = downloadLengths(proxy, size);
    const fetched = lengths.reduce((sum, length) => sum + length);
    console.log(`rows from ${start}: ${fetched} of ${size} bytes, in ${lengths.length} requests`);
    expect(fetched).toBeLessThan(5e6);
  }
});

/** Runs a recipe that uses the checkout's Python package, with nothing to download. */
function withPackage(recipe: string, ...args: string[]): Promise<string> {
  const env = { PYTHONPATH: "python/src", HF_HUB_OFFLINE: "1", HF_HUB_DISABLE_TELEMETRY: "1" };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  return pythonFile(`examples/${recipe}.py`, ...args);
}

test("the DuckDB and polars recipes answer a query", async () => {
  const output = await convert("payment\tfare\ncard\t12\ncash\t\ncard\t30\ncash\t11\ncard\t3\n", "--compact");
  const query = "select payment, count(*) from t where fare > 10 group by all order by all";
  expect(await withPackage("query_duckdb", output, query)).toBe("card\t2\ncash\t1\n");
  expect(await withPackage("query_polars", output, "payment", "fare", "10")).toBe("payment\tlen\ncard\t2\ncash\t1\n");
});

test("the Hugging Face recipe trains and evaluates", async () => {
  const [input, output] = [path("few-pairs.tsv"), path("few-pairs.h5")];
  await generate("text", input, { rows: 500 });
  expect((await runCli("convert", input, "-o", output, "-q")).status).toBe(0);
  expect(await withPackage("train_huggingface", output, path("model"))).toMatch(/Loss on 5 held-out pairs: \d+\.\d\d/);
});

test("the tokenising recipe stores the ids as lists, and learns from them", async () => {
  const [input, output, tokens, commands] = [path("pairs.tsv"), path("pairs.h5"), path("tokens.h5"), path("bin")];
  await generate("text", input, { rows: 300 });
  expect((await runCli("convert", input, "-o", output, "-q")).status).toBe(0);
  await mkdir(commands);
  await writeFile(join(commands, "tsv2h5"), `#!/bin/sh\nexec "${process.execPath}" "${BIN}" "$@"\n`, { mode: 0o755 });
  vi.stubEnv("PATH", `${commands}${delimiter}${process.env.PATH}`);
  const [, loss] = /Loss after epoch 2: (\S+)/.exec(await withPackage("train_tokens", output, "input", tokens)) ?? [];
  // Guessing among the 257 tokens gives 5.5.
  expect(Number(loss)).toBeLessThan(4.5);
  const [{ input: texts = [] }, { ids = [] }] = [await cellsOf(output), await cellsOf(tokens)];
  expect(ids.map(String)).toEqual(texts.map((text) => Buffer.from(String(text)).join()));
});
