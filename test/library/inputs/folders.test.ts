import { spawnSync } from "node:child_process";
import { symlinkSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { jobsFor } from "../../../library/convert/jobs.ts";
import { convert } from "../../../library/index.ts";
import { findInputs } from "../../../library/inputs/find.ts";
import { tarOf, zipOf } from "../../support/archives.ts";
import { BIN, cellsOf, workshop } from "../../support/outputs.ts";
import { treeWith } from "../../support/tree.ts";

const shop = workshop();
const part = (id: number) => `id\tname\n${id}\trow ${id}\n`;
const empty = (...names: string[]) => Object.fromEntries(names.map((name) => [name, ""]));

async function namesFor(tree, location: string, settings = {}) {
  const found = await findInputs([tree.at(location)], settings, { isMerge: true });
  return found.map(({ name, failure }) => failure?.message ?? name);
}

test("a folder stands for its tables, in natural order", async () => {
  const tables = ["a/part-9", "a-b.tsv", "authors.csv", "day=2/x", "day=10/x", "part-2", "part-010", "x.h5.tsv"];
  const hidden = ["_SUCCESS", ".part-2.crc", "_temporary/0/part-3", ".git/config", "a_$folder$", "tsv2h5.json"];
  const ours = ["x.h5", "x.h5ad", "x.h5.rejects.tsv", "C4.h5-00000-of-00010", "x.tsv.report.json", "x.own"];
  const tree = treeWith(shop, empty(...tables, ...hidden, ...ours, "README.md", "LICENSE", "x.csv.metadata"));
  expect(await namesFor(tree, ".", { extension: "own" })).toEqual(tables);
});

test.each([
  ["*.tsv", ["a2.tsv", "a10.tsv"]],
  ["**/*.tsv", ["a2.tsv", "a10.tsv", "b (1)/c.tsv", "b (1)/deep/d.tsv"]],
  ["b (1)/*.tsv", ["c.tsv"]],
  ["b*", ["b (1)/c.tsv", "b (1)/deep/d.tsv"]],
  ["*/_e.tsv", ["b (1)/_e.tsv"]],
  ["a{10,2}.tsv", ["a2.tsv", "a10.tsv"]],
  ["x[1].csv", ["x[1].csv"]],
  ["*.nothing", ["there is no such file, and none matches it as a glob"]],
])("the glob %s stands for %j", async (glob, names) => {
  const files = empty("a10.tsv", "a2.tsv", "b (1)/c.tsv", "b (1)/deep/d.tsv", "b (1)/_e.tsv", "x[1].csv", "x1.csv");
  expect(await namesFor(treeWith(shop, files), glob)).toEqual(names);
});

test("a link to a file is read, a link to a folder is skipped with a note, and a broken link is an error", async () => {
  const { at } = treeWith(shop, { "in/a.tsv": part(1), "b.tsv": part(2) });
  symlinkSync(at("b.tsv"), at("in/b.tsv"));
  symlinkSync(at("in"), at("in/loop"));
  const { rows, notes } = await convert([at("in")]);
  expect([rows, notes]).toEqual([2, ["skipped what is a link or a special file: “loop”"]]);
  symlinkSync(at("gone.tsv"), at("in/c.tsv"));
  await expect(convert([at("in")], { force: true })).rejects.toThrow(/c\.tsv: there is no such file/);
});

test.each([
  [["in"], undefined, ["in/a.h5", "in/day=1/b.h5"]],
  [["in"], "out", ["out/a.h5", "out/day=1/b.h5"]],
  [["in/day=1"], "out", ["out/b.h5"]],
  [["in/", "other"], "out", ["out/in/a.h5", "out/in/day=1/b.h5", "out/other/a.h5"]],
  [["*/a.tsv"], "out", ["out/in/a.h5", "out/other/a.h5"]],
  [["z/one.zip"], undefined, ["z/data.h5"]],
  [["z/two.tar.gz"], undefined, ["z/two/a.h5", "z/two/sub/b.h5"]],
  [["z/two.tar.gz"], "out", ["out/a.h5", "out/sub/b.h5"]],
  [["z"], "out", ["out/one/x/data.h5", "out/same/data.h5", "out/two/a.h5", "out/two/sub/b.h5"]],
])("the outputs of %j with -o %s are %j", async (inputs, output, outputs) => {
  const { at } = treeWith(shop, {
    ...empty("in/a.tsv", "in/day=1/b.csv.gz", "other/a.tsv"),
    "z/one.zip": zipOf({ "x/data.csv": "" }),
    "z/same.zip": zipOf({ "data.csv": "" }),
    "z/two.tar.gz": gzipSync(tarOf(empty("./a.tsv", "./sub/b.tsv"))),
  });
  const found = await findInputs(inputs.map(at), {}, { isMerge: false });
  expect(jobsFor(found, output && at(output), {}).map((job) => job.output)).toEqual(outputs.map(at));
});

test("a folder from Spark merges into a file named after it, which verify accepts until a part is added", async () => {
  const parts = { "t.csv/part-10.csv": part(10), "t.csv/part-2.csv.gz": gzipSync(part(2)), "t.csv/part-3.csv": "" };
  const { run, at } = treeWith(shop, {
    ...parts,
    "t.csv/_SUCCESS": "",
    "t.csv/README": "Hello.",
    "more.csv": part(11),
  });
  expect(run("convert t.csv/ --merge")).toMatchObject({
    status: 0,
    stderr: "note: skipped what is not named like a table: “README”\n",
  });
  expect((await cellsOf(at("t.h5"))).id).toEqual([2n, 10n]);
  expect(run("verify t.csv t.h5").status).toBe(0);
  symlinkSync(at("more.csv"), at("t.csv/part-11.csv"));
  expect(run("verify t.csv t.h5").stderr).toMatch(/made from 3 inputs .*, not 4/);
});

test("the library merges a folder only in a list", async () => {
  const { at } = treeWith(shop, { "in/a.tsv": part(1), "in/b.tsv": part(2) });
  await expect(convert(at("in"))).rejects.toThrow("several tables: “a.tsv”, “b.tsv”; put it in a list");
  expect((await convert([at("in")])).output.location).toBe(at("in.h5"));
});

test("a merge has more parts than the process may have open files", async () => {
  const ids = Array.from({ length: 300 }, (_, id) => id);
  const files = ids.map((id) => [`in/${id}.tsv`, id % 3 ? part(id) : gzipSync(part(id))]);
  const { folder, at } = treeWith(shop, Object.fromEntries(files));
  const limited = [
    "-c",
    'ulimit -n 100; exec "$@"',
    "sh",
    process.execPath,
    BIN,
    "convert",
    "in",
    "--merge",
    "-j",
    "2",
  ];
  expect(spawnSync("sh", limited, { cwd: folder, encoding: "utf8" })).toMatchObject({ status: 0, stderr: "" });
  expect((await cellsOf(at("in.h5"))).id).toEqual(ids.map(BigInt));
});

test("what systems and editors leave in a folder adds no rows, and a table that is left out is named", async () => {
  const extras = ["Thumbs.db", "desktop.ini", "Icon\r", "~$a.tsv", "._a.tsv", "a.tsv~", "a.tsv.bak", "_2020.tsv"];
  const { at } = treeWith(shop, Object.fromEntries(["a.tsv", ...extras].map((name) => [`in/${name}`, part(1)])));
  const { rows, notes } = await convert([at("in")]);
  expect(rows).toBe(1);
  expect(notes.join().match(/“.*?”/g)?.sort()).toEqual(["“_2020.tsv”", "“a.tsv.bak”", "“a.tsv~”"]);
});

test("what a folder leaves out is noted even if its first table fails", () => {
  const { run } = treeWith(shop, { "in/a.tsv": "", "in/b.tsv": part(1), "in/authors.txt": part(2) });
  for (const flag of ["--dry-run", "--skip-existing"])
    expect(run(`convert in ${flag}`).stderr).toMatch(/^note: .*“authors.txt”\nerror: in\/a.tsv: the file is empty/);
});

test("a merge warns of a table that lies beside its packed copy", async () => {
  const packed = { "in/a.tsv.gz": gzipSync(part(1)), "in/b.zip": zipOf({ "b.tsv": part(2) }) };
  const { at } = treeWith(shop, { ...packed, "in/a.tsv": part(1), "in/b.tsv": part(2), "in/more/a.tsv": part(3) });
  expect((await convert([at("in")])).warnings).toEqual([
    expect.stringContaining(
      "“a.tsv” and “a.tsv.gz” may be one table, whose rows are now there twice (as may 1 other pair)",
    ),
  ]);
});

test("archives whose tables have one name merge with no warning", async () => {
  const { at } = treeWith(shop, { "in/1.zip": zipOf({ a: part(1) }), "in/2.zip": zipOf({ a: part(2) }) });
  expect(await convert([at("in")])).toMatchObject({ rows: 2, warnings: [] });
});

// macOS and Windows allow no such name.
test.runIf(process.platform === "linux")("a file's name that is not UTF-8 is given as the cause", async () => {
  const { at } = treeWith(shop, { "in/a.tsv": part(1) });
  writeFileSync(Buffer.concat([Buffer.from(at("in/")), Buffer.from("caf\xe9.tsv", "latin1")]), part(2));
  await expect(convert([at("in")])).rejects.toThrow("is not valid UTF-8; rename it");
});
