import { writeFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readCellAs, readTimestamp, valueRules } from "../../../core/parsing.ts";
import { convert } from "../../../library/index.ts";
import { openOutputFile } from "../../../library/reader/file.ts";
import { verify } from "../../../library/verify/verify.ts";
import { cellsOf, runCli, workshop } from "../../support/outputs.ts";

const shop = workshop();
const NAN = Number.NaN;

async function fromText(text, settings = {}) {
  const [input, output] = [shop.path("in.txt"), shop.path(settings.anndata ? "out.h5ad" : "out.h5")];
  writeFileSync(input, text);
  const report = await convert(input, { ...settings, output });
  await verify([input], output);
  const { file, catalog } = await openOutputFile(output, output);
  file.close();
  return { ...report, input, path: output, catalog, cells: await cellsOf(output) };
}

/** Converts a column of these cells, named `v` unless the settings say, beside one of row numbers. */
async function column(cells, type, { name = "v", ...settings } = {}) {
  const text = `id\t${name}\n${cells.map((cell, row) => `${row}\t${cell}\n`).join("")}`;
  const all = await fromText(text, { header: true, ...(type && { types: { [name]: type } }), ...settings });
  return { ...all, values: all.cells[name], unit: all.catalog.columns[1].unit };
}

describe.each([{}, { shardSize: 5 }])("with %o", (layout) => {
  test("booleans may be words, letters or digits, in any case", async () => {
    const cells = ["t", "F", "Yes", "NO", "y", " n ", "1", "0", "TRUE", ""];
    expect((await column(cells, "nullable-bool", layout)).values).toEqual(
      [...cells.keys()].map((at) => (at === 9 ? NAN : at % 2 === 0)),
    );
    await expect(column(["yes", "maybe"], "bool", layout)).rejects.toThrow("“maybe”");
    expect((await column(["y", "n"], "nullable-bool", { ...layout, nulls: ["n"] })).values).toEqual([true, NAN]);
  });

  test.each([
    [
      ["$10.25", "-$1,000.50", "$-2", "($4.50)", "$ (3)", "7", "NA"],
      "float64",
      [10.25, -1000.5, -2, -4.5, -3, 7, NAN],
      "$",
    ],
    [["1.234,50 €", "12,5€"], "float64", [1234.5, 12.5], "€"],
    [["12%", "0.5 %", "0", "-3%"], "float32", [12, 0.5, 0, -3], "%"],
    [["US$5", "US$6"], "int8", [5, 6], "US$"],
    [["£1,234", "£12"], "float64", [1234, 12], "£"],
    [["1,234", "(56)", "1 000 000", "1'200"], "int32", [1234, -56, 1_000_000, 1200], undefined],
    [["1,234", "9.5"], "float64", [1234, 9.5], undefined],
  ])("%j as %s keep their numbers, and their sign as the unit", async (cells, type, values, unit) => {
    expect(await column(cells, type, layout)).toMatchObject({ values, unit, warnings: [] });
  });

  test.each([
    [["$1", "$2", "€3"], /has one sign in “\$1” on line 2, and another in/],
    [["12%", "0.12"], /has percentages such as “12%” on line 2, and also plain numbers/],
    [["1,234", "5"], /does not show which mark groups thousands in cells like “1,234”.*--decimal/],
    [["1.234,5", "1.234"], /does not show which mark groups thousands/],
    [["1,234", "1,5"], /does not show which mark groups thousands/],
    [["€1.234", "€999"], /does not show which mark groups thousands.*--decimal/],
    [["1.200 €", "15,50 €"], /does not show which mark groups thousands/],
    [["(-5)"], /does not fit/],
    [["$5%"], /does not fit/],
  ])("%j are refused as numbers", async (cells, message) => {
    await expect(column(cells, "float64", layout)).rejects.toThrow(message);
  });

  test.each([
    [
      ["1,234.5", "2,000", "3", "1,000,000"],
      [1234.5, 2000, 3, 1_000_000],
    ],
    [
      ["1.234,5", "2,25"],
      [1234.5, 2.25],
    ],
  ])("with no flag, the grouping of %j is certain", async (cells, values) => {
    expect(await column(cells, undefined, layout)).toMatchObject({ values, warnings: [] });
  });

  test.each([
    [["1,234", "2.5"]],
    [["255,128,100", "1,000"]],
    [["1,234.5", "1 234"]],
    [["1,234.5", "1,5"]],
    [["1.234,5", "1.234"]],
    [["$1,234.5", "$2"]],
  ])("with no flag, %j stay text", async (cells) => {
    expect((await column(cells, undefined, layout)).values).toEqual(cells);
  });

  test.each([
    [
      ["2024-01-30 12:00 GMT+0200", "2024-01-30T05:00:00UTC-05:00", "2024-01-30 11:00 gmt+1"],
      undefined,
      "2024-01-30T10:00:00Z",
    ],
    [["1706608800", "1706608800.000"], undefined, "2024-01-30T10:00:00Z"],
    [["1706608800123"], undefined, "2024-01-30T10:00:00.123Z"],
    [["1706608800123456789"], undefined, "2024-01-30T10:00:00.123456789Z"],
    [["-1500"], "ms", "1969-12-31T23:59:58.500Z"],
    [["20240130"], "s", "1970-08-23T06:15:30Z"],
  ])("the timestamps %j are one moment", async (cells, epoch, moment) => {
    expect((await column(cells, "timestamp", { ...layout, epoch })).values).toEqual(cells.map(() => moment));
  });

  test.each([
    [["86400"], /--epoch/],
    [["202401301230"], /whose size does not show what they count.*--epoch/],
    [["1706608800", "1706608800123"], /as seconds beside milliseconds/],
    [["2024-01-30 10:00 CST"], /the abbreviation “CST” can mean several time zones.*offset/],
  ])("the timestamps %j are refused", async (cells, message) => {
    await expect(column(cells, "timestamp", layout)).rejects.toThrow(message);
  });
});

test("one part's certain grouping does not decide another's", async () => {
  const parts = ["id\tv\n1\t1,234.5\n", "id\tv\n2\t1,234\n"].map((text) => {
    const path = shop.path("part.tsv");
    writeFileSync(path, text);
    return path;
  });
  const { output } = await convert(parts, { output: shop.path("all.h5") });
  expect((await cellsOf(output.location)).v).toEqual(["1,234.5", "1,234"]);
});

test("a dollar sign does not outweigh a table's decimal commas", async () => {
  await expect(fromText("p;v\n3,05;1,459 $\n1,50;1,529 $\n", { types: { v: "float64" } })).rejects.toThrow(
    "--decimal ,",
  );
});

test("short token ids, which could be numbers in groups, are offered the list type", async () => {
  const [{ remedies }] = (await column(["464 329 318", "40 588 262 290", "15 496"])).diagnostics;
  expect(remedies).toContainEqual({ types: { v: "list<int32>" } });
});

describe("the kernel agrees with the definition", () => {
  const cellsFrom = (pieces) =>
    fc
      .sample(fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 6 }), { seed: 22, numRuns: 20_000 })
      .map((own) => own.join(""));
  // `verify` compares the values, by the definition.
  async function expectKept(cells, type, settings, fits) {
    const good = [...cells.keys()].filter((row) => fits(cells[row]));
    expect((await column(cells, type, { ...settings, badRows: "skip" })).cells.id.map(Number)).toEqual(good);
    expect(good.length).toBeGreaterThan(500);
  }

  test.each(["float64", "int32", "nullable-bool"])("on amounts and words as %s", async (type) => {
    const cells = ["€1", ...cellsFrom([..."€€()-+ .0", "1", "25", ",000", ",50", ".5", "y", "n", "es", "o"])];
    await expectKept(cells, type, { decimal: "." }, (cell) => readCellAs(cell, type, valueRules({ decimal: "." })));
  });

  test.each(["s", "ms", "us", "ns"])("on counts of %s", async (epoch) => {
    // Nanoseconds and far years do not fit in one column.
    const isNear = (cell) => Math.abs(readTimestamp(cell, "dmy", { epoch })?.seconds ?? 0) < 9e9;
    const cells = cellsFrom([..."-. 019", "170660", "000", "123456789"]).filter(
      (cell) => isNear(cell) && !/\d[-.]\d+[-.]\d/.test(cell),
    );
    await expectKept(cells, "timestamp", { epoch }, (cell) => readCellAs(cell, "timestamp", valueRules({ epoch })));
  });

  test("on zones", async () => {
    const cells = cellsFrom(["GMT", "utc", "+", "-", "+0", "-1", "2", "00", ":30", " ", "Z"]).filter((zone) =>
      /^ ?[-+a-z]/i.test(zone),
    );
    const times = cells.map((zone) => `2024-01-30 10:00${zone}`);
    await expectKept(times, "timestamp", {}, (cell) => readCellAs(cell, "timestamp", valueRules({})));
  });
});

describe("a column that looks like a type", () => {
  const LOOKALIKES = [
    [["yes", "No", "yes"], "bool", "v"],
    [["t", "f", ""], "nullable-bool", "v"],
    [["12%", "5.5%"], "float64", "v"],
    [["$1,000.50", "($2.00)"], "float64", "v"],
    [["[0.1, 0.25]", "[1e-3, 2]"], "float32[2]", "v"],
    [["[0.1234567890123, 1]", "[1, 2, 3]"], "list<float64>", "v"],
    [["101 7592 102", "101 102"], "list<int32>", "v"],
    [["[007, 012]", "[02134]"], "list<text>", "v"],
    [["['a', 'b']", "[]"], "list<text>", "v"],
    [["1706608800", "1706608801"], "timestamp", "created_at"],
  ];

  test.each(LOOKALIKES)("%j gets a note with the --type %s, and schema proposes it", async (cells, type, name) => {
    const { diagnostics, input } = await column(cells, undefined, { name });
    expect(diagnostics).toMatchObject([
      { level: "note", code: "type-available", remedies: [{ types: { [name]: type } }] },
    ]);
    const schema = JSON.parse((await runCli("schema", input, "--header")).stdout);
    const held = await column(cells, undefined, { name, schema });
    expect([held.columns[1].type, held.warnings]).toEqual([type === "bool" ? "nullable-bool" : type, []]);
  });

  test.each([[["M", "F"]], [["no", "no"]], [["030 1234 5678"]], [["[deleted]", "[removed]"]], [["1706608800"]]])(
    "but %j gets none",
    async (cells) => expect((await column(cells)).notes).toEqual([]),
  );

  test("only in its opening rows is not proposed", async () => {
    const input = shop.path("in.tsv");
    writeFileSync(input, `a\tb\n${"yes\tno\nno\tyes\n".repeat(50_000)}maybe\tno\n`);
    expect(JSON.parse((await runCli("schema", input, "--header")).stdout).fields.map(({ type }) => type)).toEqual([
      "string",
      "boolean",
    ]);
  });
});

describe("missing text", () => {
  const FEW = ["a", "", "NA", "?", "a", "a", "a", "a"];
  const MANY = ["one", "", "NA", "?", "five"];

  test.each([
    [FEW, {}, "categorical", 3],
    [MANY, {}, "fixed", 1],
    [MANY, { strings: "packed" }, "packed", 1],
  ])(
    "under --compact is an empty cell or a --null, and comes back empty (%#)",
    async (cells, layout, encoding, format) => {
      const { values, catalog, path } = await column(cells, undefined, { compact: true, nulls: ["?"], ...layout });
      expect(values).toEqual(cells.map((cell) => (cell === "?" ? "" : cell)));
      expect([catalog.stored[1].node.encoding, catalog.format]).toEqual([encoding, format]);
      expect((await runCli("export", path)).stdout).toContain("\n1\t\n2\tNA\n3\t\n");
    },
  );

  test("is as written without --compact, and a category with no gap keeps its version", async () => {
    expect((await column(FEW, "category", { nulls: ["?"] })).values).toEqual(FEW);
    expect((await column(["a", "a", "a"], undefined, { compact: true })).catalog.format).toBe(2);
  });

  test("leaves the codes of 128 categories in one byte", async () => {
    const cells = ["", ...Array.from({ length: 128 }, (_, at) => `k${at}`)];
    expect((await column(cells, "category", { compact: true })).values).toEqual(cells);
  });
});

describe("Matrix Market", () => {
  const banner = (entries) => `%%MatrixMarket matrix coordinate real general\n% made by hand\n3 3 ${entries}\n`;
  const ENTRIES = "1 1 2.5\n2  3 -1\n";

  test.each([{}, { delimiter: "space", comment: "%" }])("has its entries as rows, with %o", async (settings) => {
    const { cells, warnings, catalog } = await fromText(
      banner(2) + ENTRIES.replace("  ", settings.comment ? " " : "  "),
      settings,
    );
    expect([Object.values(cells), warnings]).toEqual([
      [
        [1n, 2n],
        [1n, 3n],
        [2.5, -1],
      ],
      [],
    ]);
    expect(catalog.skippedLines().at(-1)).toMatchObject({ line: 3, text: "3 3 2" });
  });

  test("with fewer entries than it declares is refused, and so is --anndata", async () => {
    await expect(fromText(banner(3) + ENTRIES)).rejects.toThrow("declares 3 rows, but it has 2");
    await expect(fromText("%%MatrixMarket matrix array real symmetric\n2 2\n1\n2\n")).rejects.toThrow(
      "declares 3 rows",
    );
    await expect(fromText(banner(2) + ENTRIES, { anndata: true })).rejects.toThrow("anndata.io.read_mtx");
  });
});

test.each(["", "6 3\n"])("the first remedy for word vectors under %j works", async (countLine) => {
  const words = ["the", ",", '"', "of", "to", "'s"];
  const text = countLine + words.map((word, at) => `${word} 0.${at}5 -1.25 ${at}.75\n`).join("");
  const [{ remedies }] = (await fromText(text)).diagnostics;
  expect((await fromText(text, remedies[0])).cells.column_1).toEqual(words);
});
