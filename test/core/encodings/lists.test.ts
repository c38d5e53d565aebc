import { writeFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readList } from "../../../core/input/cells/list.ts";
import { valueRules } from "../../../core/parsing.ts";
import { convert } from "../../../library/index.ts";
import { openOutputFile } from "../../../library/reader/file.ts";
import { verify } from "../../../library/verify/verify.ts";
import { cellsOf, runCli, workshop } from "../../support/outputs.ts";

const shop = workshop();
const NAN = Number.NaN;
const quoted = (cell) => (/["\t\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
const plain = (list) => list && Array.from(list, (each) => (typeof each === "bigint" ? Number(each) : each));

/** Converts a column `v` of these cells beside one of row numbers, and has `verify` check the output. */
async function converted(cells, type, settings = {}) {
  const [input, output] = [shop.path("in.tsv"), shop.path("out.h5")];
  writeFileSync(input, `id\tv\n${cells.map((cell, row) => `${row}\t${quoted(cell)}\n`).join("")}`);
  const report = await convert(input, { quotes: "csv", ...(type && { types: { v: type } }), ...settings, output });
  await verify([input], output);
  const { id, v } = await cellsOf(output);
  return { ...report, input, path: output, ids: id.map(Number), lists: type ? v.map(plain) : v };
}

const LAYOUTS = [{}, { compact: true }, { shardSize: 9 }, { compress: "gzip", shardSize: 30 }];

describe.each(LAYOUTS)("with %o", (layout) => {
  test("a vector is read in every spelling, and a gap is NaNs", async () => {
    const cells = [
      "[0.5, -2]",
      "{0.5,-2}",
      "[ 0.5 -2. ]",
      "0.5 -2",
      "0.5,-2",
      "(5e-1, -.2E+1)",
      "[0.5\n -2]",
      "",
      "NA",
    ];
    const { lists, columns } = await converted(cells, "float32[2]", layout);
    expect(lists).toEqual([...Array(7).fill([0.5, -2]), [NAN, NAN], [NAN, NAN]]);
    expect(columns[1]).toEqual({ name: "v", type: "float32[2]" });
  });

  test("an empty list differs from a gap", async () => {
    const { lists } = await converted(["[]", "", "[1]", "{}", "null", "7", "(3,)"], "list<int16>", layout);
    expect(lists).toEqual([[], null, [1], [], null, [7], [3]]);
  });

  test("text is read as JSON, Python and Postgres write it", async () => {
    const cells = [
      String.raw`["a", "b\"\n\u00e9\ud83d\ude00", ""]`,
      String.raw`['it\'s', "o'k", '\x00\U0001f600']`,
      String.raw`{a,"b c","d\\\"",'tis}`,
      "['a' 'b']",
      "[red, dark blue]",
      "[]",
      "",
    ];
    expect((await converted(cells, "list<text>", layout)).lists).toEqual([
      ["a", 'b"\né😀', ""],
      ["it's", "o'k", "\0😀"],
      ["a", "b c", 'd\\"', "'tis"],
      ["a", "b"],
      ["red", "dark blue"],
      [],
      null,
    ]);
  });

  test.each([
    [
      ["New York", "Rome, Oslo"],
      [["New York"], ["Rome", "Oslo"]],
    ],
    [
      ["a b", "c"],
      [["a", "b"], ["c"]],
    ],
    [
      ["a,b", "yes , sir"],
      [["a,b"], ["yes", ",", "sir"]],
    ],
  ])("the whole column says what separates the elements of %j", async (cells, lists) => {
    expect((await converted(cells, "list<text>", layout)).lists).toEqual(lists);
  });

  test("a wrong length in the last row is a bad row", async () => {
    const cells = [...Array(40).fill("[1, 2, 3]"), "[1, 2]"];
    await expect(converted(cells, "int8[3]", layout)).rejects.toThrow(
      /line 42: .* since it has 2 elements.*list<int8>/,
    );
    expect(await converted(cells, "int8[3]", { ...layout, badRows: "skip" })).toMatchObject({
      rows: 40,
      skippedRows: 1,
    });
  });
});

test.each([
  ["list<int8>", "[1, 128]", "“128” is no int8"],
  ["list<uint64>", "[-1]", "“-1” is no uint64"],
  ["list<int32>", "[1.5]", "“1.5” is no int32"],
  ["list<int32>", "[1, null]", "“null” is no int32"],
  ["list<int32>", "1,,2", "“” is no int32"],
  ["list<int32>", "1,2,", "“” is no int32"],
  ["list<int32>", "1,2 3", "“2 3” is no int32"],
  ["list<int32>", "1 2,", "“1 2” is no int32"],
  ["list<int32>", "[1, 2", "“[1” is no int32"],
  ["list<int32>", "[[1], [2]]", "“[1]” is no int32"],
  ["list<float32>", "[1. ... 2.]", "“...” is no float32"],
  ["list<float16>", "[70000]", "“70000” is no float16"],
  ["int32[2]", "", "int32 has no missing value"],
  ["list<text>", '["a", null]', "an element is missing"],
  ["list<text>", "{a,NULL}", "an element is missing"],
  ["list<text>", '["a", "b', "its bracket never closes"],
  ["list<text>", String.raw`["\ud83d"]`, "half of a character"],
  ["list<text>", '{"a": 1}', "no comma follows “a”"],
])("%s refuses %j", async (type, cell, problem) => {
  await expect(converted([cell], type)).rejects.toThrow(problem);
});

test("text with both commas and spaces gets a warning, and --list-separator decides", async () => {
  const cells = ["it costs 1,000", "[MASK]", "[CLS] hi [SEP]"];
  expect((await converted(["a, b", "c,d"], "list<text>")).warnings).toEqual([]);
  const { diagnostics } = await converted(cells.slice(0, 1), "list<text>");
  expect(diagnostics).toMatchObject([{ code: "doubtful-separator", remedies: [{ listSeparator: "space" }, {}] }]);
  await expect(converted(cells, "list<text>")).rejects.toThrow("--list-separator space");
  expect(await converted(cells, "list<text>", { listSeparator: "space" })).toMatchObject({
    lists: cells.map((cell) => cell.split(" ")),
    warnings: [],
  });
});

test("64-bit integers keep every digit, and what a narrow float loses gets a warning", async () => {
  const { path } = await converted(["[18446744073709551615, 9007199254740993]"], "list<uint64>");
  expect([...(await cellsOf(path)).v[0]]).toEqual([2n ** 64n - 1n, 2n ** 53n + 1n]);
  const { diagnostics } = await converted(["[1e-60, 16777217]"], "float32[2]");
  expect(diagnostics.map(({ code }) => code)).toEqual(["became-zero", "integer-rounded"]);
  expect(diagnostics[0].remedies).toEqual([{ types: { v: "float64[2]" } }]);
});

test.each(["list<int8>", "list<text>"])("a %s past the limit is refused", async (type) => {
  const longest = Array(2 ** 20)
    .fill(1)
    .join();
  expect((await converted([longest], type)).lists[0]).toHaveLength(2 ** 20);
  await expect(converted([`${longest},1`], type)).rejects.toThrow("at most 1,048,576 elements");
});

test("the kernel agrees with the definition on any cell", async () => {
  const pieces = [
    ..."[]{}()\"',,,  \\.-+e0129a",
    "nan",
    "NULL",
    "1.5",
    "0.000123",
    "12345678901234567890",
    "\n",
    "é",
    "\\n",
  ];
  const cell = fc
    .array(fc.constantFrom(...pieces), { maxLength: 7 })
    .chain((own) =>
      fc.constantFrom(
        own.join(""),
        `[${own.join("")}]`,
        `[${own.join(", ")}]`,
        `["${own.join('", "')}"]`,
        own.join(" "),
      ),
    );
  const cells = fc.sample(cell, { seed: 22, numRuns: 6000 });
  for (const type of ["list<float64>", "list<float16>", "list<int32>", "list<uint8>", "float32[2]", "list<text>"]) {
    const good = [...cells.keys()].filter((row) => readList(cells[row], type, valueRules({}), "space").is !== "bad");
    // `verify` compares the values, by the definition.
    expect((await converted(cells, type, { badRows: "skip", shardSize: 20_000 })).ids, type).toEqual(good);
    expect(good.length).toBeGreaterThan(200);
  }
});

test.each(LAYOUTS)("long columns keep their lists across chunks and tasks, with %o", async (layout) => {
  const numbers = Array.from({ length: 3000 }, (_, row) =>
    row % 11 ? Array.from({ length: row % 70 }, (_, at) => row * at) : null,
  );
  const settings = { ...layout, ...(layout.shardSize && { shardSize: 50_000 }), workers: 2 };
  const written = (lists) => lists.map((list) => (list ? JSON.stringify(list) : ""));
  const texts = numbers.map((list) => list?.map((each) => `w${each}`) ?? null);
  const vectors = numbers.map((_, row) => Array.from({ length: 48 }, (_, at) => row + at / 4));
  expect((await converted(written(numbers), "list<int64>", settings)).lists).toEqual(numbers);
  expect((await converted(written(texts), "list<text>", settings)).lists).toEqual(texts);
  expect((await converted(written(vectors), "float32[48]", settings)).lists).toEqual(vectors);
});

test("verify names an element that differs", async () => {
  const { input, path } = await converted(["[1, 2]", "[3, 4]"], "list<int32>");
  writeFileSync(input, "id\tv\n0\t[1, 2]\n1\t[3, 5]\n");
  await expect(verify([input], path)).rejects.toThrow(/line 3: column “v” is “\[3, 5]”, but the output has “\[3,4]”/);
});

test.each([
  ["float32[2]", ["[0.1, 2]", "[-0, 0]", "[inf, nan]"], "[0.1,2]"],
  ["list<text>", ['["a\\tb", "c"]', "[]", ""], '["a\\\\tb","c"]'],
])("head shows a %s, and export converts back to it", async (type, cells, shown) => {
  const { path, lists } = await converted(cells, type);
  expect((await runCli("head", path)).stdout).toContain(shown.replace("\\\\", "\\"));
  const { stdout, stderr } = await runCli("export", path);
  expect(stderr).toContain(`v=${type}`);
  expect((await cellsOf(await shop.convert(stdout, "--type", `v=${type}`))).v.map(plain)).toEqual(lists);
  const { file, catalog } = await openOutputFile(path, path);
  file.close();
  expect(catalog.format).toBe(3);
});

test("files that lack a list have gaps there, in a merge and when they are opened together", async () => {
  const types = { v: "list<int8>", w: "float32[2]" };
  const [one, two, merged, first] = ["1.tsv", "2.tsv", "all.h5", "1.h5"].map(shop.path);
  writeFileSync(one, "a\tb\tv\tw\n1\t2\t[3]\t[4, 5]\n");
  writeFileSync(two, "a\tb\n6\t7\n");
  await convert([one, two], { types, output: merged });
  await verify([one, two], merged);
  await convert(one, { types, output: first });
  for (const table of [merged, [first, await shop.convert("a\tb\n6\t7\n")]]) {
    const { v, w } = await cellsOf(table);
    expect([v.map(plain), w.map(plain)]).toEqual([
      [[3], null],
      [
        [4, 5],
        [NAN, NAN],
      ],
    ]);
  }
});

test.each([{ records: true }, { anndata: true }])("%o says that it cannot hold a list", async (layout) => {
  const input = shop.path("in.tsv");
  writeFileSync(input, "id\tv\n1\t[1]\n");
  await expect(convert(input, { ...layout, types: { v: "list<int8>" } })).rejects.toThrow("cannot hold the list<int8>");
});
