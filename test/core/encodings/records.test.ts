import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { convert as convertFiles } from "../../../library/convert/convert.ts";
import { openTable } from "../../../library/reader/table.ts";
import { verify } from "../../../library/verify/verify.ts";
import { convertInBucket } from "../../support/bucket-output.ts";
import { SAMPLE, SAMPLE_TSV } from "../../support/layouts.ts";
import { cellsOf, runCli, workshop } from "../../support/outputs.ts";

const { convert, path } = workshop();

function saved(text) {
  const input = path("table.tsv");
  writeFileSync(input, text);
  return input;
}

const wide = (columns) =>
  [(at) => `c${at}`, (at) => `${at}.5`]
    .map((cell) => `${Array.from({ length: columns }, (_, at) => cell(at)).join("\t")}\n`)
    .join("");

test.each([3000, 1e7])("records hold every cell, in shards of %d bytes, here and in a bucket", async (shardSize) => {
  const [input, output] = [saved(SAMPLE_TSV), path("table.h5")];
  await convertFiles(input, { records: true, shardSize, output });
  expect(await cellsOf(output)).toEqual(SAMPLE);
  expect(await verify([input], output)).toContain("in every cell");
  const inBucket = await convertInBucket(SAMPLE_TSV, { records: true, compress: "gzip", shardSize });
  expect(await cellsOf(inBucket.path)).toEqual(SAMPLE);
});

test("every type of number is a field, and reads as its own dataset does", async () => {
  const types = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "float16", "float32"];
  const rows = [types, types.map(() => 127), types.map((type) => (type.startsWith("u") ? 200 : -3))];
  const text = rows.map((cells) => `${cells.join("\t")}\n`).join("");
  const flags = types.flatMap((type) => ["--type", `${type}=${type}`]);
  const output = await convert(text, ...flags, "--records");
  expect(await cellsOf(output)).toEqual(await cellsOf(await convert(text, ...flags)));
  const described = JSON.parse((await runCli("inspect", output, "--json")).stdout);
  expect(described).toMatchObject({ format: 3, columns: types.map((type) => ({ type, layout: "records" })) });
});

test("times are fields, and --compact chooses only what a record holds", async () => {
  const text = `day\tat\tkind\tgaps\tsmall\n${"2024-02-29\t2024-02-29 10:00:00.5\tcard\t1\t7\n".repeat(9)}\t\tcard\t\t8\n`;
  const output = await convert(text, "--records", "--compact");
  const { columns } = JSON.parse((await runCli("inspect", output, "--json")).stdout);
  expect(columns.map(({ type }) => type)).toEqual(["date", "timestamp", "text", "float64", "int8"]);
  expect(Object.values(await cellsOf(output)).map((cells) => cells.slice(8))).toEqual([
    ["2024-02-29", ""],
    ["2024-02-29T10:00:00.500", ""],
    ["card", "card"],
    [1, NaN],
    [7, 8],
  ]);
});

test("a merge's fields fit all its parts", async () => {
  const output = path("merged.h5");
  await convertFiles([saved("id\tx\na\t1\nb\t2\n"), saved("id\tx\nlonger\t2.5\nc\t3\n")], { records: true, output });
  expect(await cellsOf(output)).toEqual({ id: ["a", "b", "longer", "c"], x: [1, 2, 2.5, 3] });
});

test("a field that must be renamed keeps the header's name", async () => {
  const [input, output] = [saved("a.b\ta.b\t_v_x\tv_x\tm/s\n1\t2\t3\t4\t5\n"), path("table.h5")];
  await convertFiles(input, { records: true, header: true, output });
  const table = await openTable(output);
  expect(table.columns.map(({ name, sourceName }) => [name, sourceName])).toEqual([
    ["a.b", undefined],
    ["a.b_2", "a.b"],
    ["v_x_2", "_v_x"],
    ["v_x", undefined],
    ["m_s", "m/s"],
  ]);
  table.close();
  expect(await verify([input], output)).toContain("in every cell");
});

test("a table with no rows, or with as many columns as fit, converts", async () => {
  expect(await cellsOf(await convert("a\tb\n", "--header", "--records"))).toEqual({ a: [], b: [] });
  expect((await cellsOf(await convert(wide(1354), "--records", "--compress", "gzip"))).c1353).toEqual([1353.5]);
});

test.each([
  ["a matrix", "a\tb\n1\t2\n", "--matrix x=1-", "settings", "drop --records or --matrix"],
  ["anndata's X", "a\tb\n1\t2\n", "--anndata", "settings", "drop --records or --anndata"],
  [
    "a category, before reading on",
    "a\tb\nx\t2\nx\t2\nshort\n",
    "--type a=category",
    "settings",
    "“a” as category needs more",
  ],
  ["a nullable type", "a\tb\nx\t2\n", "--type b=nullable-int8", "settings", "“b” as nullable-int8 needs more"],
  ["packed text", "a\tb\nx\t2\n", "--strings packed", "settings", "only fixed-width text"],
  ["a NUL", "a\tb\nx\t1\ny\0\t2\n", "--header", "input", "1 NUL byte, which a record cannot hold"],
  [
    "too many columns, before reading on",
    `${wide(1355)}${wide(1355)}short\n`,
    "--header",
    "limit",
    "room for 1,354 fields",
  ],
  [
    "too long a cell",
    `a\tb\n${"x".repeat(2 ** 20)}\t1\n`,
    "--header",
    "limit",
    "longest cell of “a” has 1,048,576 bytes",
  ],
  [
    "too much padding",
    `a\tb\n${"x".repeat(1e6)}\t1\n${"x\t1\n".repeat(3000)}`,
    "--header",
    "limit",
    "--records would store",
  ],
])("records refuse %s", async (_, text, flags, kind, message) => {
  await expect(convert(text, "--records", ...flags.split(" "))).rejects.toMatchObject({
    kind,
    message: expect.stringContaining(message),
  });
});
