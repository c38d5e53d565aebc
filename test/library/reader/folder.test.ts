import { copyFileSync, mkdirSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { describe, expect, test } from "vitest";
import { openTable } from "../../../library/index.ts";
import { joinedType } from "../../../library/reader/joined-type.ts";
import { cellsOf, workshop } from "../../support/outputs.ts";
import { treeWith } from "../../support/tree.ts";

const shop = workshop();
const NAN = Number.NaN;

/** A folder `out` with an output for each table, or for each table and its flags. */
async function outputs(tables) {
  const tree = treeWith(shop, {});
  for (const [name, given] of Object.entries(tables)) {
    mkdirSync(dirname(tree.at(`out/${name}`)), { recursive: true });
    const [text, ...flags] = [given].flat();
    renameSync(await shop.convert(text, "--header", ...flags), tree.at(`out/${name}`));
  }
  return { ...tree, out: tree.at("out") };
}

async function described(given, options = {}) {
  const table = await openTable(given, options);
  const values = table.read(0, table.rows);
  table.close();
  return {
    warnings: table.warnings,
    types: Object.fromEntries(table.columns.map(({ name, type }) => [name, type])),
    cells: Object.fromEntries(table.columns.map(({ name }, at) => [name, [...values[at]]])),
  };
}

const DAYS = {
  "day=1/a.h5": "id\tprice\tcity\n1\t10\tOslo\n2\t20\tRome\n",
  "day=2/a.h5": ["city\tprice\tid\nBern\t50.5\t3\n", "--compact"],
  "day=3/a.h5": "id\tprice\tcity\tcount\n4\t7\tGraz\t9\n",
  "day=4/a.h5": "id\tprice\tother\n",
};

test("a folder is one table, with its columns matched by name and its partitions", async () => {
  const { out, at } = await outputs({ ...DAYS, "_temporary/a.h5": DAYS["day=1/a.h5"], "day=1/.a.h5": "x\n1\n" });
  writeFileSync(at("out/day=1/a.h5.rejects.tsv"), "");
  expect(await described(out)).toEqual({
    types: { id: "int64", price: "float64", city: "text", count: "nullable-int64", day: "int64" },
    cells: {
      id: [1n, 2n, 3n, 4n],
      price: [10, 20, 50.5, 7],
      city: ["Oslo", "Rome", "Bern", "Graz"],
      count: [NAN, NAN, NAN, 9n],
      day: [1n, 1n, 2n, 3n],
    },
    warnings: [expect.stringMatching(/^only some files have “count”, so others, such as .*day=1\/a.h5, have gaps/)],
  });
});

test("a list keeps its order, and has partitions only when asked", async () => {
  const { out, at } = await outputs(DAYS);
  const list = [at("out/day=2/a.h5"), at("out/day=1/a.h5")];
  expect(Object.keys((await described(list)).cells)).toEqual(["city", "price", "id"]);
  const asked = await described(list, { partitions: true, sourceColumn: "file", select: ["day", "id"] });
  expect(asked.cells).toEqual({ day: [2n, 1n, 1n], id: [3n, 1n, 2n], file: [list[0], list[1], list[1]] });
  expect((await described(out, { partitions: false })).types.day).toBeUndefined();
});

test.each([
  [["01", "2"], "text", ["01", "2"]],
  [["1.5", "__HIVE_DEFAULT_PARTITION__"], "float64", [1.5, NAN]],
  [["2.1", "2.10"], "text", ["2.1", "2.10"]],
  [["false", "true"], "bool", [false, true]],
  [["a%3Db", "c"], "text", ["a=b", "c"]],
])("the partitions %j are %s", async (values, type, cells) => {
  const { out } = await outputs(Object.fromEntries(values.map((value) => [`key=${value}/a.h5`, "id\n1\n"])));
  expect(await described(out)).toMatchObject({ types: { key: type }, cells: { key: cells } });
});

test("a folder fills its column in the files that lack it", async () => {
  const { out } = await outputs({ "day=1/a.h5": "id\tx\tday\n1\t2\t1\n", "day=2/a.h5": "id\tx\n2\t3\n" });
  expect(await described(out)).toMatchObject({ cells: { day: [1n, 2n] }, warnings: [] });
});

test.each(["store,sku", "region,2023,2024", "customer"])(
  "a day with only the header %s has no rows",
  async (header) => {
    expect(Object.values(await cellsOf(await shop.convert(`${header}\n`)))).toEqual(header.split(",").map(() => []));
  },
);

test("times with no zone join those in UTC only as gaps", async () => {
  const day = (cell) => [`id\tat\n1\t${cell}\n`, "--type", "at=timestamp"];
  const { at } = await outputs({
    "1.h5": day("2024-01-01T10:00:00Z"),
    "2.h5": day(""),
    "3.h5": day("2024-01-01T10:00:00"),
  });
  expect((await cellsOf([at("out/1.h5"), at("out/2.h5")])).at).toEqual(["2024-01-01T10:00:00Z", ""]);
  await expect(openTable(at("out"))).rejects.toThrow(/“at” is in UTC in one.*give every time a zone/);
});

describe("types", () => {
  test.each([
    ["int8", "uint8", "int16"],
    ["uint32", "nullable-int8", "nullable-int64"],
    ["uint8", "uint16", "uint16"],
    ["uint64", "int8", undefined],
    ["int16", "float16", "float32"],
    ["nullable-int32", "float32", "float64"],
    ["category", "text", "text"],
    ["date", "timestamp", "timestamp"],
    ["bool", "int8", undefined],
    ["date", "float64", undefined],
  ])("%s and %s join as %s", (one, other, joined) => {
    expect([joinedType(one, other), joinedType(other, one)]).toEqual([joined, joined]);
  });

  test("a column of nothing but gaps spoils nothing", async () => {
    const { out } = await outputs({
      "1.h5": "n\tok\tday\n\ttrue\t\nNA\t\t\n",
      "2.h5": ["n\tok\tday\n5\tfalse\t2024-01-30\n", "--type", "day=date"],
    });
    expect((await described(out)).cells).toEqual({
      n: [NAN, NAN, 5n],
      ok: [true, NAN, false],
      day: ["", "", "2024-01-30"],
    });
  });

  test.each([
    [
      "words",
      "soon",
      /1.h5 and .*2.h5 cannot be one table: “n” is float64 in one, which cannot hold the other's “soon”/,
    ],
    ["an integer that a float would round", "9007199254740993", /cannot hold the other's “9007199254740993”/],
    ["booleans", "true", /“n” is float64 in one and bool in the other; convert both with the same --type or --schema/],
  ])("floats beside %s are refused, unless the column is left out", async (_, cell, message) => {
    const { out } = await outputs({ "1.h5": "id\tn\n1\t1.5\n", "2.h5": `id\tn\n2\t${cell}\n` });
    await expect(openTable(out)).rejects.toThrow(message);
    expect((await described(out, { select: ["id"] })).cells).toEqual({ id: [1n, 2n] });
  });

  test("matrices join by their columns' names", async () => {
    const { out, run } = await outputs({
      "1.h5": ["a\tb\n1\t2\n", "--matrix", "x=1-2:int16"],
      "2.h5": ["b\ta\n0\t3.5\n", "--matrix", "x=1-2:float32", "--sparse"],
    });
    expect(await cellsOf(out)).toEqual({ a: [1, 3.5], b: [2, 0] });
    expect(run("export out").stdout).toBe("a\tb\n1.0\t2.0\n3.5\t0.0\n");
  });
});

test("files with few names in common are refused, by their paths", async () => {
  const { out } = await outputs({ "1.h5": "id\tprice\n1\t2\n", "2.h5": "id\tsize\n1\t2\n" });
  await expect(openTable(out)).rejects.toThrow(
    /1.h5 and .*2.h5 cannot be one table: only the first has “price”.*--select/,
  );
});

describe("many files", () => {
  const COUNT = 60;
  async function many() {
    const tree = await outputs({ "part-0.h5": "id\ttext\n1\ta\n2\tb\n3\tc\n" });
    for (let at = 1; at < COUNT; at++) copyFileSync(tree.at("out/part-0.h5"), tree.at(`out/part-${at}.h5`));
    return tree;
  }

  test.runIf(process.platform === "linux")("are not all open at once", async () => {
    const { out } = await many();
    const before = readdirSync("/proc/self/fd").length;
    const table = await openTable(out);
    expect(table.read(0, Infinity)[1]).toHaveLength(3 * COUNT);
    expect(readdirSync("/proc/self/fd").length - before).toBeLessThan(COUNT / 2);
    table.close();
    expect(readdirSync("/proc/self/fd").length).toBeLessThanOrEqual(before);
    expect(() => table.read(0, 1)).toThrow("is closed");
  });

  test("give any range of rows, also between two batches", async () => {
    const table = await openTable((await many()).out);
    const ids = [];
    for (const { start, values } of table.batches({ start: 2, end: 10, names: ["id"], bytes: 1 })) {
      ids.push([start, ...values[0]]);
      expect(table.read(0, Infinity, ["id"])[0]).toBeInstanceOf(BigInt64Array);
    }
    expect(ids).toEqual([2, 3, 4, 5, 6, 7, 8, 9].map((row) => [row, BigInt((row % 3) + 1)]));
    expect(table.read(3, 3, ["text"])).toEqual([[]]);
    expect(table.read(177, 999, ["text"])).toEqual([["a", "b", "c"]]);
    table.close();
  });

  test("never give the rows of a file that has been replaced since", async () => {
    const { out, at } = await many();
    const table = await openTable(out);
    renameSync(await shop.convert("id\ttext\n7\tx\n8\ty\n9\tz\n"), at("out/part-0.h5"));
    expect(() => table.read(0, 3)).toThrow("changed after the table was opened");
    table.close();
  });
});

describe("the commands", () => {
  test("inspect, head and export take a folder", async () => {
    const { run } = await outputs(DAYS);
    const inspected = run("inspect out");
    expect(inspected.stdout).toMatch(/^out: 4 rows, 5 columns, .* in 4 files\n/);
    expect(inspected.stdout).toMatch(/\nday +int64 .* from the files' paths\n/);
    expect(inspected.stderr).toMatch(/^warning: only some files have “count”/);
    expect(JSON.parse(run("inspect out --json").stdout).files.map(({ rows }) => rows)).toEqual([2, 1, 1, 0]);
    expect(run("head out -n 1").stdout).toBe("id\tprice\tcity\tcount\tday\n1\t10.0\tOslo\tNA\t1\n");
    expect(run("export out --no-partitions").stdout).toBe(
      "id\tprice\tcity\tcount\n1\t10.0\tOslo\tNA\n2\t20.0\tRome\tNA\n3\t50.5\tBern\tNA\n4\t7.0\tGraz\t9\n",
    );
  });

  test("export takes --select and --limit, also within a matrix", async () => {
    const { run } = await outputs({ ...DAYS, ".m.h5": ["id\ta\tb\tc\nx\t1\t2\t3\ny\t4\t5\t6\n", "--matrix", "m=a-c"] });
    expect(run("export out --select day,1 --limit 3")).toMatchObject({
      stdout: "day\tid\n1\t1\n1\t2\n2\t3\n",
      stderr: "",
    });
    expect(run("export out/.m.h5 --select c,a,id --limit 1").stdout).toBe("c\ta\tid\n3\t1\tx\n");
    expect(run("export out/.m.h5 --limit 0").stdout).toBe("id\ta\tb\tc\n");
    expect(run("export out --select cost").stderr).toMatch(/--select names “cost”, which is not among the table's 5/);
  });

  test("export does not write over a file of the folder", async () => {
    const { run, out, at } = await outputs(DAYS);
    renameSync(at("out/day=1/a.h5"), at("out/day=1/a.h5-tsv"));
    expect(run("export out -f -o out/day=1/a.h5-tsv").status).toBe(1);
    expect((await cellsOf(out)).id).toHaveLength(4);
  });
});
