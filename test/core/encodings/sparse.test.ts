import { writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { loadH5wasm } from "../../../core/hdf5/h5wasm.ts";
import { convert as convertFiles } from "../../../library/convert/convert.ts";
import { verify } from "../../../library/verify/verify.ts";
import { convertInBucket } from "../../support/bucket-output.ts";
import { cellsOf, runCli, workshop } from "../../support/outputs.ts";

const { convert, path } = workshop();

const tsvOf = (rows) => rows.map((cells) => `${cells.join("\t")}\n`).join("");

function saved(text) {
  const input = path("counts.tsv");
  writeFileSync(input, text);
  return input;
}

/** Genes by cells, with one value in `every` not zero, and some rows that are all zeros. */
function counts(rows, cells, every) {
  const names = Array.from({ length: cells }, (_, cell) => `cell${cell}`);
  const value = (row, cell) => (row % 50 < 3 || (row * 31 + cell * cell) % every > 0 ? 0 : row + cell);
  return [
    ["gene", ...names],
    ...Array.from({ length: rows }, (_, row) => [`g${row}`, ...names.map((_, cell) => value(row, cell))]),
  ];
}

async function withFile(output, mode, use) {
  const file = new (await loadH5wasm()).File(output, mode);
  try {
    return use(file);
  } finally {
    file.close();
  }
}

const storedIn = (output, matrix) =>
  withFile(output, "r", (file) => ({
    format: Number(file.attrs.tsv2h5_format.value),
    encoding: file.get(matrix).attrs["encoding-type"].value,
    shape: Array.from(file.get(matrix).attrs.shape.value, Number),
    ...Object.fromEntries(
      ["data", "indices", "indptr"].map((name) => [name, Array.from(file.get(`${matrix}/${name}`).value, Number)]),
    ),
  }));

const SMALL = "gene\ta\tb\tc\td\nx\t0\t2.5\t0.0\tNA\ny\t0\t0\t0\t0e0\nz\t-0.0\t0\t-inf\t0\n";
const SMALL_ARRAYS = { format: 2, data: [2.5, NaN, -0, -Infinity], indices: [1, 3, 0, 2], indptr: [0, 2, 2, 4] };

test("a sparse matrix leaves out zeros, and keeps NaN and -0.0", async () => {
  const output = await convert(SMALL, "--matrix", "x=2-", "--sparse");
  expect(await storedIn(output, "x")).toEqual({ ...SMALL_ARRAYS, encoding: "csr_matrix", shape: [3, 4] });
  expect(await cellsOf(output)).toEqual({
    gene: ["x", "y", "z"],
    a: [0, 0, -0],
    b: [2.5, 0, 0],
    c: [0, 0, -Infinity],
    d: [NaN, 0, 0],
  });
});

test("the transpose has the same arrays, and reads back as the source's table", async () => {
  const output = await convert(SMALL, "--anndata", "--sparse", "--transpose");
  expect(await storedIn(output, "X")).toEqual({ ...SMALL_ARRAYS, encoding: "csc_matrix", shape: [4, 3] });
  const indexes = await withFile(output, "r", (file) => ["obs", "var"].map((axis) => file.get(`${axis}/_index`).value));
  expect(indexes).toEqual([[..."abcd"], [..."xyz"]]);
  expect(await cellsOf(output)).toEqual(await cellsOf(await convert(SMALL, "--anndata")));
  expect((await runCli("inspect", output)).stdout).toMatch(/X +float64 .* transposed sparse matrix of 4 columns/);
});

describe("a sparse table equals the dense one", () => {
  const TABLE = counts(2000, 30, 3);
  const TEXT = tsvOf(TABLE);

  test.each([700, 30_000, 1e7])("in shards of %d bytes, here and in a bucket", async (shardSize) => {
    const dense = await cellsOf(await convert(TEXT, "--anndata"));
    const settings = { anndata: true, sparse: true, transpose: true, shardSize };
    const [input, output] = [saved(TEXT), path("counts.h5ad")];
    await convertFiles(input, { ...settings, output });
    expect(await cellsOf(output)).toEqual(dense);
    expect(await verify([input], output)).toContain("matches");
    expect(await cellsOf((await convertInBucket(TEXT, { ...settings, compress: "gzip" })).path)).toEqual(dense);
  });

  test.each([
    ["a fraction first comes in the last row", { 5: "0.5" }, "--anndata"],
    ["the last row takes a column out of X", { 5: "word" }, "--anndata"],
    ["the last row takes the last column out of X", { 30: "word" }, "--anndata"],
    ["each column has its smallest type", { 5: "-40000" }, "--anndata --compact"],
    ["a category stands between matrices", {}, "--matrix x=2-9 --matrix y=11- --type 10=category"],
    ["0 means a missing value", {}, "--anndata --null 0"],
    ["0 is a missing value that does not fit", {}, "--matrix x=2:int8 --null 0 --bad-rows skip"],
    ["a zero is the only number among booleans", {}, "--matrix x=2-3:bool --bad-rows skip"],
    ["many rows do not fit", {}, "--matrix x=2-:uint8 --bad-rows skip"],
    ["a row that does not fit is skipped", { 5: "word" }, "--matrix x=2- --bad-rows skip"],
    [
      "several matrices stand among packed text",
      { 5: "9223372036854775807" },
      "--matrix x=9,3-6:int64 --matrix y=7:uint16 --matrix z=20-:float32 --type 8=text --strings packed",
    ],
  ])("where %s", async (_, changes, flags) => {
    const text = tsvOf([...TABLE, Object.assign([...TABLE[9]], changes)]);
    const given = [...flags.split(" "), "--shard-size", "20000"];
    expect(await cellsOf(await convert(text, ...given, "--sparse"))).toEqual(
      await cellsOf(await convert(text, ...given)),
    );
  });

  test.each([
    ["booleans", "a\tb\ntrue\tfalse\nfalse\tfalse\ntrue\ttrue\n", "x=1-:bool"],
    ["nothing but zeros", "a\tb\n0\t0\n0\t0\n", "x=1-"],
    ["no rows", "a\tb\n", "x=1-"],
  ])("with %s", async (_, text, matrix) => {
    const flags = ["--header", "--matrix", matrix];
    expect(await cellsOf(await convert(text, ...flags, "--sparse"))).toEqual(
      await cellsOf(await convert(text, ...flags)),
    );
  });

  test("in a merge", async () => {
    const inputs = [saved(tsvOf(TABLE.slice(0, 700))), saved(tsvOf([TABLE[0], ...TABLE.slice(700)]))];
    const output = path("merged.h5ad");
    await convertFiles(inputs, { anndata: true, sparse: true, output });
    expect(await cellsOf(output)).toEqual(await cellsOf(await convert(TEXT, "--anndata")));
  });
});

test("a message about a cell names its own line, although the zeros above it were passed over", async () => {
  const table = counts(3000, 100, 19);
  const outcome = (changes, settings) => {
    const input = saved(tsvOf([...table, Object.assign([...table[1]], changes), table[9]]));
    return convertFiles(input, { ...settings, sparse: true, output: path("counts.h5") });
  };
  await expect(outcome({ 7: "300000" }, { matrix: ["x=2-:int16"] })).rejects.toMatchObject({ line: 3002 });
  expect((await outcome({ 7: "0.12345678901234567890123" }, { matrix: ["x=2-"] })).warnings).toEqual([
    expect.stringContaining("line 3002"),
  ]);
});

test("a note suggests --sparse only for a large matrix that is mostly zeros", async () => {
  const notesFor = async (table, settings) =>
    (await convertFiles(saved(tsvOf(table)), { ...settings, output: path("counts.h5") })).notes;
  const mostlyZeros = counts(5000, 200, 19);
  const zeros = mostlyZeros.flat().filter((cell) => cell === 0).length;
  expect(await notesFor(mostlyZeros, { anndata: true })).toEqual([
    expect.stringMatching(`^${Math.floor(zeros / 10_000)}% of the matrix “X” is zeros; give --sparse .* --transpose`),
  ]);
  expect(await notesFor(mostlyZeros, { anndata: true, sparse: true })).toEqual([]);
  expect(await notesFor(mostlyZeros.slice(0, 100), { anndata: true })).toEqual([]);
  expect(await notesFor(counts(5000, 200, 2), { anndata: true })).toEqual([]);
});

test.each([
  ["--sparse", "give --matrix or --anndata"],
  ["--anndata --transpose", "give --anndata --sparse"],
  ["--matrix x=2- --sparse --transpose", "give --anndata --sparse"],
  ["--matrix x=2-:float16 --sparse", "no sparse float16"],
])("%s is refused", async (flags, remedy) => {
  await expect(convert(SMALL, ...flags.split(" "))).rejects.toMatchObject({
    kind: "settings",
    message: expect.stringContaining(remedy),
  });
});

test.each([
  ["indices", Int32Array.of(4), "entry 1 of X/indices is outside the matrix"],
  ["indptr", BigInt64Array.of(9n), "entry 1 of X/indptr is out of order"],
])("a wrong entry of %s is reported as damage", async (name, value, message) => {
  const output = await convert(SMALL, "--anndata", "--sparse");
  await withFile(output, "a", (file) => file.get(`X/${name}`).write_slice([[1, 2]], value));
  await expect(cellsOf(output)).rejects.toThrow(message);
});
