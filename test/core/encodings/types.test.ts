import { writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { arrange } from "../../../core/engine/layout/datasets.ts";
import { convert } from "../../../library/convert/convert.ts";
import { openOutputFile } from "../../../library/reader/file.ts";
import { verify } from "../../../library/verify/verify.ts";
import { cellsOf, runCli, workshop } from "../../support/outputs.ts";

const shop = workshop();

/** Converts columns of cells, checks the output with verify, and gives it by column. */
async function converted(columns: Record<string, readonly unknown[]>, settings = {}, pack = (text) => text) {
  const lists = Object.values(columns);
  const lines = [
    ["row", ...Object.keys(columns)],
    ...lists[0].map((_, row) => [row, ...lists.map((cells) => cells[row])]),
  ];
  const [input, output] = [shop.path("table.tsv"), shop.path("table.h5")];
  writeFileSync(input, pack(lines.map((cells) => `${cells.join("\t")}\n`).join("")));
  const report = await convert(input, { header: true, ...settings, output });
  await verify([input], output);
  const { file, catalog } = await openOutputFile(output, output);
  file.close();
  const types = Object.fromEntries(report.columns.slice(1).map(({ name, type }) => [name, type]));
  const encodings = Object.fromEntries(catalog.stored.map(({ column, node }) => [column.name, node.encoding]));
  const { row: _, ...cells } = await cellsOf(output);
  return { ...report, types, encodings, cells, format: catalog.format, path: output };
}

const one = async (cells: readonly unknown[], type: string, settings = {}) =>
  (await converted({ v: cells }, { types: { v: type }, ...settings })).cells.v;
const numbered = <Cell>(count: number, cell: (row: number) => Cell) =>
  Array.from({ length: count }, (_, row) => cell(row));

describe("a type that was asked for", () => {
  test("a nullable type that is too narrow is pointed to a wider one that takes gaps", async () => {
    await expect(one(["", 300], "nullable-int8")).rejects.toThrow("nullable-int64 in place of nullable-int8");
  });

  test("category keeps every cell, the empty one and the gaps' tokens too", async () => {
    const cells = ["b", "", "NA", "é", "b", "a long value that is long", "a long value that is lung", " b"];
    expect(await one(cells, "category")).toEqual(cells);
  });

  test("category is refused past its limit, with the way out", async () => {
    const cells = ["x".repeat(70_000), ...numbered(1000, String)];
    await expect(one(cells, "category")).rejects.toMatchObject({
      kind: "limit",
      message: expect.stringContaining("--type v=text"),
    });
  });

  test.each([
    ["nullable-int8", ["-128", "", "127", "NA"], [-128, NaN, 127, NaN]],
    ["nullable-uint32", ["4294967295", "null"], [4294967295, NaN]],
    ["nullable-int64", ["-9223372036854775808", "", "9007199254740993"], [-(2n ** 63n), NaN, 2n ** 53n + 1n]],
    ["nullable-uint64", ["", "18446744073709551615"], [NaN, 2n ** 64n - 1n]],
    ["nullable-bool", ["true", "", "FALSE", "1", "0"], [true, NaN, false, true, false]],
  ])("%s holds %j", async (type, cells, values) => {
    expect(await one(cells, type)).toEqual(values);
  });

  test.each([
    [
      "date",
      ["2024-02-29", "", "31-Dec-0001", "20240131", "Sept 5, 1999"],
      ["2024-02-29", "", "0001-12-31", "2024-01-31", "1999-09-05"],
    ],
    ["timestamp", ["12/31/24 5:03 PM", "1/2/24 12:00 AM"], ["2024-12-31T17:03:00", "2024-01-02T00:00:00"]],
    ["timestamp", ["01.02.2024", "31.12.1969 23:59:59,5"], ["2024-02-01T00:00:00.000", "1969-12-31T23:59:59.500"]],
    [
      "timestamp",
      ["2024-01-01T00:30+01:00", "31/Dec/2024:17:03:00 -0530"],
      ["2023-12-31T23:30:00Z", "2024-12-31T22:33:00Z"],
    ],
    ["timestamp", ["9999-12-31 23:59:59.999999", "NA"], ["9999-12-31T23:59:59.999999", ""]],
    ["timestamp", ["1700-01-01 00:00:00.000000001"], ["1700-01-01T00:00:00.000000001"]],
  ])("%s reads %j", async (type, cells, values) => {
    expect(await one(cells, type)).toEqual(values);
  });

  test.each([
    ["nullable-int8", ["1", "128"], "line 3: “128” in column “v” does not fit nullable-int8"],
    ["date", ["2023-02-29"], "line 2: “2023-02-29” in column “v” does not fit date"],
    ["date", ["2024-01-01 10:00"], "does not fit date"],
    ["timestamp", ["01/02/2024", "03/04/2024"], "“01/02/2024” on line 2; give --date-order dmy or --date-order mdy"],
    [
      "timestamp",
      ["13/01/2024", "01/13/2024"],
      "the day first in “13/01/2024” on line 2, but the month first in “01/13/2024” on line 3",
    ],
    ["timestamp", ["2024-01-01T10:00Z", "2024-01-01T10:00"], "a time zone in “2024-01-01T10:00Z” on line 2, but none"],
    ["timestamp", ["2024-01-01 10:00:00.000000001", "9999-12-31"], "reach only from 1677 to 2262"],
  ])("%s refuses %j", async (type, cells, message) => {
    await expect(one(cells, type)).rejects.toThrow(message);
  });

  test("--date-order settles the order, and makes a date in the other one a bad row", async () => {
    expect(await one(["01/02/2024"], "date", { dateOrder: "mdy" })).toEqual(["2024-01-02"]);
    expect(await one(["01/02/2024", "01/13/2024"], "date", { dateOrder: "dmy", badRows: "skip" })).toEqual([
      "2024-02-01",
    ]);
  });

  test("a date can be a token for a missing one", async () => {
    const nulls = ["1900-01-01", "0000-00-00", "1/1/00"];
    expect(await one([...nulls, "1900-01-02"], "date", { nulls })).toEqual(["", "", "", "1900-01-02"]);
  });
});

describe("--compact", () => {
  test("is not refused for the padding that it chose, in a table of a billion rows", () => {
    const [rows, compacts] = [1e9, { type: true, text: true }];
    const column = { name: "id", index: 0, type: "text", strings: "fixed", compacts, longest: 10, textBytes: 5 * rows };
    const { nodes } = arrange({ tables: [], settings: { compact: true } }, { columns: [column] }, rows);
    expect(nodes).toMatchObject([{ path: "id", isFixedWidth: true, elementBytes: 10, rows }]);
  });

  const repeated = (...cells: unknown[]) => numbered(40, (row) => cells[row % cells.length]);

  test("does not take versions for dates", async () => {
    const cases = {
      versions: repeated("2024.1.5", "2024.10.12"),
      padded: repeated("2024.01.05", "2024.10.12"),
      dayFirst: repeated("1.12.2024", "13.1.2024"),
    };
    expect(Object.values((await converted(cases, { compact: true })).types)).toEqual(["category", "date", "date"]);
    expect(await one(["2024.1.5"], "date")).toEqual(["2024-01-05"]);
  });

  test("takes the narrowest exact type, and neither narrows a float nor guesses a date", async () => {
    const cases = {
      int8: repeated(-128, 127),
      uint8: repeated(0, 255),
      int16: repeated(-129, 5),
      uint32: repeated(4294967295, 0),
      int64: repeated(4294967296, 0),
      "nullable-int16": repeated(-1, 200, "NA"),
      "nullable-int64": repeated("9007199254740993", ""),
      "nullable-bool": repeated("true", "", "false"),
      float64: repeated("0.5", "1", ""),
      int32: repeated(20240131, 20240201),
      date: repeated("13/01/2024", "01/02/2024", ""),
      timestamp: repeated("2024-01-01 00:00"),
      category: repeated("01/02/2024", "03/04/2024"),
      text: numbered(40, (row) => `12/${13 + (row % 15)}/${10 + row}`),
    };
    const { types, notes, warnings, format } = await converted(cases, { compact: true });
    expect(Object.values(types)).toEqual(Object.keys(cases));
    expect(notes).toEqual([expect.stringContaining("--date-order"), expect.stringContaining("--century 1900")]);
    expect([warnings, format]).toEqual([[], 2]);
  });

  test("stores text of even length fixed, and other text and NULs packed, as version 1", async () => {
    const columns = {
      ids: numbered(40, (row) => `id${row}`),
      prose: numbered(40, (row) => "word ".repeat(row)),
      nuls: repeated("a\0"),
    };
    const { encodings, cells, format, warnings } = await converted(columns, { compact: true });
    expect(encodings).toMatchObject({ ids: "fixed", prose: "packed", nuls: "packed" });
    expect([cells, format, warnings]).toEqual([columns, 1, []]);
  });

  test("gives way to explicit settings", async () => {
    const columns = { a: repeated(1, 2), b: repeated("x", "y"), c: repeated("x", "y") };
    expect((await converted(columns, { compact: true, types: { a: "int64", b: "text" } })).types).toEqual({
      a: "int64",
      b: "text",
      c: "category",
    });
    expect((await converted(columns, { compact: true, strings: "vlen" })).encodings).toMatchObject({
      b: "vlen",
      c: "vlen",
    });
  });

  test("gives a matrix one type, and leaves anndata's index text", async () => {
    const columns = { gene: repeated("x", "y"), kind: repeated("p", "q"), a: repeated(1, 2), b: repeated(300, 0) };
    const { types } = await converted(columns, { compact: true, anndata: true, types: { row: "nullable-int8" } });
    expect(types).toMatchObject({ kind: "category", a: "int16", b: "int16" });
    const gaps = await converted({ a: repeated(1, 2), b: repeated("", 3) }, { compact: true, matrix: ["x=2-"] });
    expect(gaps.types).toEqual({ a: "float64", b: "float64" });
  });

  test("stores a column of too many values as text", async () => {
    const { types } = await converted(
      { v: numbered(140_000, (row) => `v${row >> 1}`) },
      { compact: true, shardSize: 100_000 },
    );
    expect(types.v).toBe("text");
  });

  test("joins the categories, ranges and units of a merge's inputs", async () => {
    const inputs = ["b\t1\t2024-01-01\n", "a\t-300\t2024-01-01 10:00:00.5\n"].map((row) => {
      const path = shop.path("part.tsv");
      writeFileSync(path, `kind\tn\twhen\n${row.repeat(3)}`);
      return path;
    });
    const output = shop.path("merged.h5");
    const { columns } = await convert(inputs, { compact: true, output });
    expect(columns.map(({ type }) => type)).toEqual(["category", "int16", "timestamp"]);
    expect(await verify(inputs, output)).toContain("6 rows");
  });

  test("is suggested where an output is over twice its input", async () => {
    const input = shop.path("short.tsv");
    writeFileSync(input, `kind\tn\n${"a\t1\n".repeat(20_000)}`);
    expect((await runCli("convert", input)).stdout).toContain("--compact would make it smaller");
    expect((await runCli("convert", input, "-f", "--compact")).stdout).not.toContain("--compact");
  });

  test("is not suggested for a short, wide table, which it would make larger", async () => {
    const input = shop.path("wide.tsv");
    const lines = numbered(101, (row) => numbered(400, (column) => (row === 0 ? `c${column}` : 1)).join("\t"));
    writeFileSync(input, `${lines.join("\n")}\n`);
    expect((await runCli("convert", input)).stdout).toMatch(/100 rows × 400 columns.*s\)\n$/);
  });

  test("reads years of two digits once their century is given", async () => {
    const v = ["6/17/47", "12/31/98"];
    expect((await converted({ v }, { compact: true })).notes.join()).toMatch(/has no century; give --century 1900 /);
    expect((await converted({ v }, { compact: true, century: 1900 })).types).toEqual({ v: "date" });
  });
});

describe("what only the last row shows", () => {
  const ROWS = 30_000;
  const lastIs = <Cell>(usual: (row: number) => Cell, last: Cell) =>
    numbered(ROWS, (row) => (row === ROWS - 1 ? last : usual(row)));
  const columns = {
    kind: lastIs((row) => ["tram", "bus"][row % 2], "barge"),
    riders: lastIs((row) => String(row % 100), ""),
    at: lastIs((row) => `2024-01-01 10:00:0${row % 10}`, "2024-01-01 10:00:00.000001"),
    day: lastIs(() => "01/02/2024", "01/13/2024"),
  };
  const expected = {
    kind: columns.kind,
    riders: lastIs((row) => row % 100, NaN),
    at: lastIs((row) => `2024-01-01T10:00:0${row % 10}.000000`, "2024-01-01T10:00:00.000001"),
    day: lastIs(() => "2024-01-02", "2024-01-13"),
  };
  const types = { kind: "category", riders: "nullable-int8", at: "timestamp", day: "date" };

  test.each([
    [{ compact: true, shardSize: 2000 }, false],
    [{ compact: true, workers: 2, shardSize: 100_000 }, true],
    [{ types, shardSize: 1e9 }, false],
    [{ types, shardSize: 30_000 }, true],
  ])("counts with %j (gzip: %s)", async (settings, isGzip) => {
    const result = await converted(columns, settings, isGzip ? gzipSync : undefined);
    expect(result.types).toEqual(types);
    expect(result.cells).toEqual(expected);
  });
});

test("an export converts back to the same values, with the flags that it names", async () => {
  const columns = {
    kind: ["a", "", "a", "a"],
    n: [1, "", 3, 4],
    at: ["2024-01-01T10:00:00.5+02:00", "", "", ""],
    day: ["1 Jan 2024", "", "", ""],
  };
  const { path, cells } = await converted(columns, { compact: true });
  const { stdout, stderr } = await runCli("export", path);
  expect(stdout.split("\n").slice(1, 3)).toEqual(["0\ta\t1\t2024-01-01T08:00:00.500Z\t2024-01-01", "1\t\tNA\t\t"]);
  expect(await cellsOf(await shop.convert(stdout, ...stderr.trim().split("give ")[1].split(" ")))).toMatchObject(cells);
});
