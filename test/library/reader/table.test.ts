import { readFile, truncate, writeFile } from "node:fs/promises";
import { describe, expect, test, vi } from "vitest";
import { loadH5wasm } from "../../../core/hdf5/h5wasm.ts";
import { FileBytes } from "../../../core/hdf5/read/bytes.ts";
import { openTable, type Table } from "../../../library/reader/table.ts";
import { verify } from "../../../library/verify/verify.ts";
import { LAYOUTS, SAMPLE, SAMPLE_ROWS, SAMPLE_TSV } from "../../support/layouts.ts";
import { cellsOf, workshop } from "../../support/outputs.ts";

const { convert, path } = workshop();

async function using(output: string, use: (table: Table) => void): Promise<void> {
  const table = await openTable(output);
  try {
    use(table);
  } finally {
    table.close();
  }
}

test.each(LAYOUTS)("%s reads back whole, by range and in batches", async (flags) => {
  const output = await convert(SAMPLE_TSV, ...flags.split(" "));
  expect(await cellsOf(output)).toEqual(SAMPLE);
  await using(output, (table) => {
    expect(table.columns.map(({ sourcePosition }) => sourcePosition)).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
    expect(table.read(1020, 1030, ["c", "note", "a", "c"]).map((cells) => [...cells])).toEqual(
      [SAMPLE.c, SAMPLE.note, SAMPLE.a, SAMPLE.c].map((cells) => cells.slice(1020, 1030)),
    );
    const batches = [...table.batches({ bytes: 20_000, names: ["note", "b"] })];
    expect(batches.length).toBeGreaterThan(5);
    expect(batches.flatMap(({ values }) => [...(values[0] ?? [])])).toEqual(SAMPLE.note);
    expect(batches.map(({ end }) => end)).toEqual([...batches.slice(1).map(({ start }) => start), SAMPLE_ROWS]);
  });
});

test("a table tells its columns, its source and its settings", async () => {
  const tsv = "a/b\tx1\tx2\tdropped\nleft\t1\t2\t3\nright\t4\t5\t6\n";
  await using(await convert(tsv, "--matrix", "m=2-3:int16", "--select", "2,1"), (table) => {
    expect(table.rows).toBe(2);
    expect(table.columns).toEqual([
      { name: "x1", type: "int16", sourcePosition: 2, matrix: "m" },
      { name: "x2", type: "int16", sourcePosition: 3, matrix: "m" },
      { name: "a_b", type: "text", sourcePosition: 1, sourceName: "a/b" },
    ]);
    expect(table.sources).toMatchObject([{ bytes: tsv.length, firstRow: 0, rows: 2, dialect: { header: true } }]);
    expect(table.settings).toEqual({ matrix: ["m=2-3:int16"], select: ["2", "1"] });
  });
});

test("names that repeat in a matrix are told apart", async () => {
  const output = await convert("s\ts\ts\ts_2\nw\t1\t2\t3\n", "--header", "--matrix", "x=2-:int8");
  expect(await cellsOf(output)).toEqual({ s: ["w"], s_3: [1], s_4: [2], s_2: [3] });
});

test("anndata's row numbers are no column", async () => {
  expect(await cellsOf(await convert("a\tb\n1\t2\n3\t4\n", "--anndata", "--matrix", "x=1-:float32"))).toEqual({
    a: [1, 3],
    b: [2, 4],
  });
});

test.each([
  ["int8", Int8Array.of(-128, 127)],
  ["int16", Int16Array.of(-32768, 32767)],
  ["int32", Int32Array.of(-(2 ** 31), 2 ** 31 - 1)],
  ["uint8", Uint8Array.of(0, 255)],
  ["uint16", Uint16Array.of(0, 65535)],
  ["uint32", Uint32Array.of(0, 2 ** 32 - 1)],
  ["uint64", BigUint64Array.of(0n, 2n ** 64n - 1n)],
  ["float16", Float32Array.of(-65504, 2 ** -24, 1.0009765625, Infinity, NaN)],
  ["float32", Float32Array.of(0.1, -Infinity, 2 ** -149)],
])("%s comes back in the array that holds it, from a column and from a matrix", async (type, cells) => {
  const tsv = `a\tb\tc\n${[...cells].map((cell) => `${cell}\t${cell}\t${cell}\n`).join("")}`;
  await using(await convert(tsv, "--header", "--type", `a=${type}`, "--matrix", `x=2-:${type}`), (table) => {
    expect(table.columns.map((column) => column.type)).toEqual([type, type, type]);
    expect(table.read(0, Infinity)).toEqual([cells, cells, cells]);
  });
});

test.each(["vlen", "packed"])("batches of %s text stay small where cells suddenly grow", async (strings) => {
  const tsv = `text\n${"short\n".repeat(3000)}${`${"x".repeat(100_000)}\n`.repeat(20)}`;
  await using(await convert(tsv, "--header", "--strings", strings), (table) => {
    const lengths = [...table.batches({ bytes: 250_000 })].map(({ values }) => values[0]?.join("").length ?? 0);
    expect(Math.max(...lengths)).toBeLessThanOrEqual(250_000);
    expect(lengths.reduce((sum, length) => sum + length)).toBe(2_015_000);
  });
});

test("a few rows of text are read from their places, without the rest of their heap", async () => {
  await using(await convert(SAMPLE_TSV), (table) => {
    table.read(0, 1, ["name"]);
    const reads = vi.spyOn(FileBytes.prototype, "readInto");
    const cells = table.read(990, 1010, ["name"]);
    const lengths = reads.mock.calls.map(([, , length]) => length);
    reads.mockRestore();
    expect(cells).toEqual([SAMPLE.name.slice(990, 1010)]);
    // No collection is smaller than this.
    expect(lengths.reduce((sum, length) => sum + length)).toBeLessThan(4096);
  });
});

test("a range stops at the table's end, and a wrong range, a wrong name or a closed table is an error", async () => {
  await using(await convert("n\tword\n1\tone\n2\ttwo\n"), (table) => {
    expect(table.read(1, 99)).toEqual([BigInt64Array.of(2n), ["two"]]);
    expect(table.read(5, 9)).toEqual([new BigInt64Array(), []]);
    for (const start of [-1, 0.5, 2, NaN]) expect(() => table.read(start, 1)).toThrow(RangeError);
    expect(() => table.read(0, 1, ["m"])).toThrow("has no column “m”");
    table.close();
    expect(() => table.read(0, 1)).toThrow("is closed");
  });
});

test.each(["vlen", "fixed", "packed"])("a header alone, with %s text, is a table of no rows", async (strings) => {
  expect(await cellsOf(await convert("a\tb\n", "--header", "--strings", strings))).toEqual({ a: [], b: [] });
});

/** Replaces a text attribute, as a later release might have written it. */
async function rewriteAttribute(output: string, object: string, name: string, change: (text: string) => string) {
  const file = new (await loadH5wasm()).File(output, "a");
  const target = file.get(object);
  const text = change(target.attrs[name].value);
  target.delete_attribute(name);
  target.create_attribute(name, text);
  file.close();
}

test("a compression, a setting or a setting's value from a later release is passed on", async () => {
  const [input, output] = [path("later.tsv"), await convert("id\tname\n1\tnut\n")];
  await writeFile(input, "id\tname\n1\tnut\n");
  await rewriteAttribute(output, "/", "sources", (text) => text.replace('"compression":"none"', '"compression":"lz9"'));
  await rewriteAttribute(output, "/", "settings", () => '{"compress":"lz9","sparkle":true}');
  await using(output, (table) => {
    expect(table.sources[0].dialect.compression).toBe("lz9");
    expect(table.settings).toEqual({ compress: "lz9", sparkle: true });
    expect(table.read(0, 1)[1]).toEqual(["nut"]);
  });
  expect(await verify([input], output)).toContain("matches its source");
});

test("an encoding from a later release asks for a newer tsv2h5, and is not read as another", async () => {
  const output = await convert("id\tname\n1\tnut\n");
  await rewriteAttribute(output, "id", "encoding-type", () => "delta-array");
  await expect(openTable(output)).rejects.toThrow(/stores “id” as “delta-array”.*a newer tsv2h5 is needed$/);
});

describe("a file that cannot be read says why", () => {
  const refusal = (message: RegExp) => ({ kind: "input", message: expect.stringMatching(message) });

  test("it is missing, a folder, empty, or not HDF5", async () => {
    const [empty, text] = [path("empty.h5"), path("text.h5")];
    await Promise.all([writeFile(empty, ""), writeFile(text, SAMPLE_TSV)]);
    await expect(openTable(path("missing.h5"))).rejects.toMatchObject(refusal(/missing.h5 does not exist$/));
    await expect(openTable("test")).rejects.toMatchObject(refusal(/^test: it holds no output, named like a.h5/));
    for (const file of [empty, text])
      await expect(openTable(file)).rejects.toMatchObject(refusal(/is not an HDF5 file$/));
  });

  test.each([
    [{}, /not one that tsv2h5 wrote/],
    [{ tsv2h5_format: 99n }, /has format version 99.*update tsv2h5/],
    [{ tsv2h5_format: 1n }, /is damaged: the attribute source-columns/],
  ])("it is another program's, a newer version's, or incomplete: %o", async (attributes, message) => {
    const other = path("other.h5");
    const file = new (await loadH5wasm()).File(other, "w");
    for (const [name, value] of Object.entries(attributes)) file.create_attribute(name, BigInt64Array.of(value));
    file.close();
    await expect(openTable(other)).rejects.toMatchObject(refusal(message));
  });

  test("it is truncated", async () => {
    const output = await convert(SAMPLE_TSV);
    await truncate(output, 50_000);
    await expect(openTable(output)).rejects.toMatchObject(refusal(/is truncated: it has 50000 of its \d+ bytes/));
  });

  test("one column has lost a row", async () => {
    const output = await convert(SAMPLE_TSV);
    const { File, Dataset } = await loadH5wasm();
    const file = new File(output, "a");
    new Dataset(file.file_id, "score").resize([SAMPLE_ROWS - 1]);
    file.close();
    await expect(openTable(output)).rejects.toMatchObject(refusal(/is damaged: score has 2,499 rows/));
  });

  test("a stretch of its text is zeros, on which HDF5 itself would never return", async () => {
    const output = await convert(SAMPLE_TSV);
    const bytes = await readFile(output);
    const at = bytes.indexOf("gene-2000");
    await writeFile(output, bytes.fill(0, at, at + 200));
    await expect(cellsOf(output)).rejects.toMatchObject(refusal(/is damaged: the heap at byte \d+, which holds row/));
  });

  test("its compressed chunks are garbled", async () => {
    const output = await convert(SAMPLE_TSV, "--strings", "packed", "--compress", "gzip");
    const bytes = await readFile(output);
    // A zlib stream's first two bytes, at the default level.
    const at = bytes.lastIndexOf("785e", -1, "hex");
    await writeFile(output, bytes.fill(0xff, at + 2, at + 20));
    await expect(cellsOf(output)).rejects.toMatchObject(refusal(/is damaged: .* cannot be read/));
  });
});
