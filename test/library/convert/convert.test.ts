import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { ConversionError, convert, openTable } from "../../../library/index.ts";
import { BIN, cellsOf, workshop } from "../../support/outputs.ts";
import { treeWith } from "../../support/tree.ts";

const shop = workshop();
const PARTS = "part\tcount\nbolt\t4\nnut\t9\n";
const CELLS = { part: ["bolt", "nut"], count: [4n, 9n] };
const LARGE = "a sentence of some length\tand its correction\n".repeat(400_000);

const folderWith = (files) => treeWith(shop, files);

describe("the command line", () => {
  test("writes beside the input, says what it wrote, and replaces it only with -f", async () => {
    const { run, at, names } = folderWith({ "a.tsv": PARTS });
    expect(run("convert a.tsv")).toMatchObject({
      status: 0,
      stderr: "",
      stdout: expect.stringMatching(/^wrote a\.h5: 2 rows × 2 columns/),
    });
    expect(await cellsOf(at("a.h5"))).toEqual(CELLS);
    expect(run("convert a.tsv")).toMatchObject({ status: 1, stderr: expect.stringContaining("give -f") });
    expect(run("convert a.tsv -f -q --columns x,y")).toMatchObject({ status: 0, stdout: "" });
    expect(Object.keys(await cellsOf(at("a.h5")))).toEqual(["x", "y"]);
    expect(names()).toEqual(["a.h5", "a.tsv"]);
  });

  test.each([
    ["a row of the wrong width", `${PARTS}washer\n`, /line 4: expected 2 tab-separated cells, found 1: “washer”/],
    ["invalid UTF-8", Buffer.from(`${PARTS}caf\xe9\t1\n`, "latin1"), /line 4: the text is not valid UTF-8.*--encoding/],
    ["an empty file", "", /the file is empty/],
    ["control characters", `${PARTS}\x1b[2J\n`, /“\\u001b\[2J”/],
  ])("%s gives one message, exit 1 and no output", (_, contents, message) => {
    const { run, names } = folderWith({ "a.tsv": contents });
    const { status, stdout, stderr } = run("convert a.tsv");
    expect([status, stdout, stderr.split("\n").length, names()]).toEqual([1, "", 2, ["a.tsv"]]);
    expect(stderr).toMatch(message);
  });

  test("a missing file makes nothing, not even the output's folder", () => {
    const { run, names } = folderWith({});
    expect(run("convert a.tsv -o out/a.h5")).toMatchObject({
      status: 1,
      stderr: "error: a.tsv: there is no such file; check the path\n",
    });
    expect(names()).toEqual([]);
  });

  test.each([
    ["convert a.tsv --heder", "Did you mean --header?"],
    ["convert a.tsv --quotes some", "--quotes must be one of auto, none, csv"],
    ["convert a.tsv --shard-size 0", "--shard-size must be a whole number, 1 or more"],
    ["convert a.tsv -j 0", "from 1 to"],
    ["convert a.tsv --encoding martian", "is not known"],
    ["convert a.tsv --anndata --strings packed", "anndata reads only"],
    ["convert a.tsv a.tsv -o one.h5", "--merge"],
    ["convert a.tsv --matrix x=2:text", "not text"],
    ["convert -", "give -o FILE"],
    ["convret a.tsv", "Did you mean convert?"],
  ])("`%s` is wrong usage", (args, message) => {
    expect(folderWith({ "a.tsv": PARTS }).run(args)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(message),
    });
  });

  test("never writes over its input", () => {
    const { run, at } = folderWith({ "a.tsv": PARTS });
    expect(run("convert a.tsv -f -o ./a.tsv")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("is the input"),
    });
    expect(readFileSync(at("a.tsv"), "utf8")).toBe(PARTS);
  });

  test("never harms another input of the command, or a file that stands where its rejects would go", () => {
    const files = { "a.csv": PARTS, "a.dat": PARTS, "b.tsv": PARTS, "b.h5.rejects.tsv": PARTS };
    const { run, at } = folderWith(files);
    expect(run("convert a.csv a.dat -f --extension dat").status).toBe(1);
    expect(run("convert b.tsv").stderr).toContain("b.h5.rejects.tsv exists");
    expect(run("convert b.h5.rejects.tsv -f -o b.h5").stderr).toContain("is the input");
    for (const name of Object.keys(files)) expect(readFileSync(at(name), "utf8")).toBe(PARTS);
    expect(run("convert a.csv").status).toBe(0);
    expect(run("export a.h5 -f -o a.h5").stderr).toContain("is the input");
  });

  test("reads standard input, compressed or not", async () => {
    const { run, at } = folderWith({});
    for (const input of [PARTS, gzipSync(PARTS)]) {
      expect(run("convert - -f -o a.h5", input).status).toBe(0);
      expect(await cellsOf(at("a.h5"))).toEqual(CELLS);
    }
  });

  test("with several inputs, goes on after a failure, keeps outputs apart, and warns of different columns", () => {
    const { run, at } = folderWith({
      "a.tsv": PARTS,
      "a.csv": "part,count\nrivet,1\n",
      "b.tsv": "",
      "c.tsv": `${PARTS}pin\t0.5\n`,
    });
    const { status, stdout, stderr } = run("convert a.tsv a.csv b.tsv c.tsv -f -o out --json");
    const reports = stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect([status, ...reports.map((report) => report.error?.kind ?? report.rows)]).toEqual([
      1,
      2,
      "output",
      "input",
      3,
    ]);
    expect(stderr).toMatch(/^warning: c\.tsv: .*“count” is float64 in one and int64 in the other/m);
    expect(readdirSync(at("out"))).toEqual(["a.h5", "c.h5"]);
  });

  test("says once that columns differ, and only of files that look like parts of one table", () => {
    const { run } = folderWith({
      "in/cities.csv": "city,people\nOslo,7\n",
      "in/day1.csv": "id,size,colour\n1,2,red\n",
      "in/day2.csv": "id,size,colour\n1,2.5,red\n",
      "in/day3.csv": "id,size\n1,2\n",
      "in/grid.csv": "1,2\n3,4\n",
      "in/points.csv": "1.5,2\n3.5,4\n",
    });
    expect(run("convert in -q").stderr).toMatch(/^warning: in\/day2.csv: [^\n]*“size” is float64 in one[^\n]*\n$/);
  });

  test.each(["-o x.parquet", "-o x.tsv", "-o x.h5ad", "--extension csv"])(
    "refuses %s, which promises another format",
    (flags) => {
      const { run, names } = folderWith({ "a.txt": PARTS });
      expect(run(`convert a.txt ${flags}`)).toMatchObject({
        status: 2,
        stderr: expect.stringContaining("would hold HDF5"),
      });
      expect(names()).toEqual(["a.txt"]);
    },
  );

  test("--dry-run shows a proposal and writes nothing", () => {
    const { run, names } = folderWith({ "a.tsv": PARTS });
    expect(run("convert a.tsv --dry-run").stdout).toMatch(
      /tab-separated, header.*count +int64 +4 +9.*This is a proposal/s,
    );
    expect(names()).toEqual(["a.tsv"]);
  });

  test.each([
    ["0.5", "float64"],
    ["NA", "float64"],
    ["5", "int64"],
  ])("--dry-run proposes for a matrix that holds %s the type %s", (cell, type) => {
    const { run } = folderWith({ "a.tsv": `gene\ta\tb\nx\t1\t2\ny\t3\t${cell}\n` });
    expect(JSON.parse(run("convert a.tsv --dry-run --json --matrix x=2-").stdout).columns.slice(1)).toEqual([
      { name: "a", type, matrix: "x" },
      { name: "b", type, matrix: "x" },
    ]);
  });
});

describe("a merge", () => {
  test("joins types, reads each file in its own dialect, and records where each starts", async () => {
    const { at } = folderWith({
      "a.tsv": PARTS,
      "b.csv.gz": gzipSync('part,count\n"pin, long",0.5\n'),
      "c.tsv": 'part\tcount\n6" pipe\t7\n',
    });
    await convert(["a.tsv", "b.csv.gz", "c.tsv"].map(at), { output: at("all.h5"), workers: 2, shardSize: 5 });
    expect(await cellsOf(at("all.h5"))).toEqual({
      part: ["bolt", "nut", "pin, long", '6" pipe'],
      count: [4, 9, 0.5, 7],
    });
    const table = await openTable(at("all.h5"));
    expect(table.sources.map(({ name, firstRow }) => [name, firstRow])).toEqual([
      ["a.tsv", 0],
      ["b.csv.gz", 2],
      ["c.tsv", 3],
    ]);
    table.close();
  });

  test("of different columns names both files", async () => {
    const { at } = folderWith({ "a.tsv": PARTS, "b.tsv": "part\tsize\npin\t1\n" });
    await expect(convert([at("a.tsv"), at("b.tsv")], { output: at("all.h5") })).rejects.toThrow(
      /\/a\.tsv and \/.*\/b\.tsv cannot be merged: only the first has “count”, and only the second “size”/,
    );
  });

  test("says which file a bad row is in", async () => {
    const { at } = folderWith({ "a.tsv": PARTS, "b.tsv": `${PARTS}pin\n` });
    await expect(convert([at("a.tsv"), at("b.tsv")], { output: at("all.h5") })).rejects.toThrow(/^b\.tsv: line 4: /);
  });
});

describe("an output", () => {
  test("holds no dead text from shards that were read twice", async () => {
    const rows = Array.from({ length: 40_000 }, (_, row) => `${row}\ta sentence of some length\n`).join("");
    const { at } = folderWith({ "late.tsv": `${rows.slice(0, rows.indexOf("\n20000\t"))}\nnone\tx\n${rows}` });
    const twice = await convert(at("late.tsv"), { output: at("twice.h5"), header: false });
    const once = await convert(at("late.tsv"), { output: at("once.h5"), header: false, allText: true });
    expect(twice.output.bytes).toBe(once.output.bytes);
  });

  test("is as small whether the columns of anndata's X are named or found", async () => {
    const row = (first: string, cell: (at: number) => string) =>
      `${first}\t${Array.from({ length: 2000 }, (_, at) => cell(at)).join("\t")}\n`;
    const { at } = folderWith({ "a.tsv": row("gene", (at) => `s${at}`) + row("TP53", (at) => `${at}.5`) });
    const found = await convert(at("a.tsv"), { output: at("found.h5ad"), anndata: true });
    const named = await convert(at("a.tsv"), { output: at("named.h5ad"), anndata: true, matrix: ["X=2-"] });
    expect(found.output.bytes).toBeLessThanOrEqual(named.output.bytes);
  });
});

describe("an interruption leaves no partial output and harms no existing one", () => {
  const start = () => folderWith({ "a.tsv": LARGE, "a.h5": "earlier" });
  const expectUntouched = ({ names, at }: ReturnType<typeof start>) =>
    expect([names(), readFileSync(at("a.h5"), "utf8")]).toEqual([["a.h5", "a.tsv"], "earlier"]);

  test("Ctrl-C", async () => {
    const place = start();
    // Tiny shards keep it busy for long enough.
    const child = spawn(process.execPath, [BIN, "convert", "a.tsv", "-f", "--shard-size", "1"], { cwd: place.folder });
    while (place.names().length === 2) await setTimeout(5);
    child.kill("SIGINT");
    expect(await once(child, "exit")).toEqual([130, null]);
    expectUntouched(place);
  });

  test("an abort while a small input is read with no worker thread", async () => {
    const place = folderWith({ "a.tsv": LARGE.slice(0, 900_000), "a.h5": "earlier" });
    const aborting = new AbortController();
    const onProgress = ({ bytes, totalBytes }) => bytes > 0 && bytes < totalBytes && aborting.abort();
    const converting = convert(place.at("a.tsv"), { force: true, shardSize: 1, signal: aborting.signal, onProgress });
    await expect(converting).rejects.toMatchObject({ name: "AbortError" });
    expectUntouched(place);
  });

  test("no more room", () => {
    const place = start();
    const limited = ["-c", 'ulimit -f 2000; exec "$@"', "sh", process.execPath, BIN, "convert", "a.tsv", "-f"];
    expect(spawnSync("sh", limited, { cwd: place.folder, encoding: "utf8" })).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("no room left"),
    });
    expectUntouched(place);
  });

  test("a killed worker", async () => {
    const place = start();
    process.once("worker", (worker) => worker.once("online", () => worker.terminate()));
    const error = await convert(place.at("a.tsv"), { force: true, workers: 2 }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(ConversionError);
    expect(error).toMatchObject({ kind: "fault", message: expect.stringContaining("worker thread") });
    expectUntouched(place);
  });

  test("an abort signal", async () => {
    const place = start();
    const controller = new AbortController();
    const onProgress = () => controller.abort(new Error("enough"));
    await expect(convert(place.at("a.tsv"), { force: true, signal: controller.signal, onProgress })).rejects.toThrow(
      "enough",
    );
    expectUntouched(place);
  });

  test("an input that grows meanwhile", async () => {
    const place = start();
    const onProgress = () => appendFileSync(place.at("a.tsv"), "one\tmore\n");
    await expect(convert(place.at("a.tsv"), { force: true, onProgress })).rejects.toThrow(
      "changed while it was being read",
    );
    expectUntouched(place);
  });

  test("an error thrown by onProgress", async () => {
    const place = start();
    const onProgress = () => {
      throw new Error("the caller's own");
    };
    await expect(convert(place.at("a.tsv"), { force: true, onProgress })).rejects.toThrow("the caller's own");
    expectUntouched(place);
  });
});
