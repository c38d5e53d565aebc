import { writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { loadH5wasm } from "../../../core/hdf5/h5wasm.ts";
import type { Settings } from "../../../core/job/settings.ts";
import { convert } from "../../../library/convert/convert.ts";
import { verify } from "../../../library/verify/verify.ts";
import { convertInBucket } from "../../support/bucket-output.ts";
import { cellsOf, workshop } from "../../support/outputs.ts";
import { lines, numbered, PART_CELLS, PARTS, reader } from "./reading.ts";

const { read, refusal } = reader();
const shop = workshop();
const naming = (text: string) => [expect.stringContaining(text)];
const underHeader = (...more: string[]): string => PARTS.replace("\n", `\n${lines(...more)}`);

function file(contents: string | Buffer): string {
  const path = shop.path("table.tsv");
  writeFileSync(path, contents);
  return path;
}

/** Reads a table whole, in tiny shards and as gzip, checks that all agree and verify, and returns one reading. */
async function readEveryWay(text: string, settings: Settings = {}, shardSize = 3) {
  const readings = [];
  for (const bytes of [Buffer.from(text), gzipSync(text)]) {
    for (const sharding of [{}, { shardSize }]) {
      const [input, output] = [file(bytes), shop.path("table.h5")];
      const { rows, warnings, notes, dialect } = await convert(input, { ...settings, ...sharding, output });
      await verify([input], output);
      const { headerLines, footerLines } = dialect;
      readings.push({ rows, warnings, notes, headerLines, footerLines, cells: await cellsOf(output) });
    }
  }
  for (const reading of readings) expect(reading).toEqual(readings[0]);
  return readings[0];
}

async function stored(text: string, settings: Settings) {
  const { output } = await read(text, settings);
  const h5 = new (await loadH5wasm()).File(output.location, "r");
  return {
    at: (path: string) => h5.get(path),
    attribute: (path: string, name: string) => h5.get(path).attrs[name].value,
    [Symbol.dispose]: () => h5.close(),
  };
}

describe("header lines", () => {
  const UNITS = underHeader("\t\tkg", "3d\t9s\t5.2f");

  test("are kept as rows with a warning that counts them, and whose remedies work", async () => {
    const longer = UNITS + numbered(20, (n) => `${n}\tnut\t${n}`);
    expect((await read(longer)).warnings).toEqual(naming("--header-lines 3"));
    expect((await refusal(longer, { anndata: true })).message).toContain("--header-lines 3");
    expect(await readEveryWay(UNITS, { headerLines: 3 })).toMatchObject({ cells: PART_CELLS, warnings: [] });
    const confirmed = await read(UNITS, { headerLines: 1, allText: true });
    expect(confirmed).toMatchObject({ rows: 5, warnings: [] });
  });

  test("are not suspected in a first row whose numbers are missing", async () => {
    for (const row of ["NA\tnut\tNA", ".\tnut\t.", "0\tnut\tnone"])
      expect((await read(underHeader(row))).warnings.join()).not.toContain("--header-lines");
  });

  test("are stored with each column, in a wide table too", async () => {
    using narrow = await stored(UNITS, { headerLines: 3, strings: "packed" });
    expect(["id", "part", "weight"].map((name) => narrow.attribute(name, "header_lines"))).toEqual([
      ["", "3d"],
      ["", "9s"],
      ["kg", "5.2f"],
    ]);
    const row = (cell: (at: number) => string) => Array.from({ length: 80 }, (_, at) => cell(at)).join("\t");
    using wide = await stored(
      lines(
        row((at) => `c${at}`),
        row(() => "m"),
        row(String),
      ),
      { headerLines: 2 },
    );
    expect(wide.attribute("c79", "header_lines")).toEqual(["m"]);
  });

  test("are stored with a table of records", async () => {
    using records = await stored(UNITS, { headerLines: 3, records: true });
    expect(JSON.parse(records.attribute("table", "header_lines_json"))[2]).toEqual(["kg", "5.2f"]);
  });

  test("are stored beside a matrix's names, and in anndata's var", async () => {
    using matrix = await stored(UNITS, { headerLines: 3, matrix: ["x=1,3"] });
    const own = matrix.at(matrix.attribute("x", "column_header_lines"));
    expect([own.shape, own.value]).toEqual([
      [2, 2],
      ["", "3d", "kg", "5.2f"],
    ]);
    using anndata = await stored(UNITS, { headerLines: 3, anndata: true });
    expect(anndata.attribute("var", "column-order")).toEqual(["header_line_2", "header_line_3"]);
    expect(anndata.at("var/header_line_2").value).toEqual(["", "kg"]);
  });

  test.each([
    ["all open with #", `# made up\n#${underHeader("#\t\tkg")}`],
    ["follow a # line of names", `#${underHeader("\t\tkg")}`],
    ["follow a title", `Parts\n${underHeader("\t\tkg")}`],
    ["are short", underHeader("count")],
  ])("may be lines that %s", async (_, text) => {
    expect(Object.values((await read(text, { headerLines: 2 })).cells)).toEqual(Object.values(PART_CELLS));
  });

  test("may be more than the first read holds", async () => {
    const text = underHeader(...Array.from({ length: 300 }, () => `a\t${"b".repeat(900)}\tc`));
    expect((await read(text, { headerLines: 301 })).cells).toEqual(PART_CELLS);
  });

  test("are refused where they are missing, too wide, or denied by --no-header", async () => {
    expect((await refusal(PARTS, { headerLines: 5 })).message).toContain("only 4 of its 5 header lines");
    expect(await refusal(underHeader("a\tb\tc\td"), { headerLines: 2 })).toMatchObject({ line: 2 });
    expect(await refusal(PARTS, { headerLines: 2, header: false })).toMatchObject({ kind: "settings" });
  });
});

describe("a rule under the header", () => {
  test.each(["--\t----\t------", "===\t===\t===", "---+------+-------"])("such as %j is skipped", async (rule) => {
    const expected = { cells: PART_CELLS, warnings: [], notes: naming("line 2"), headerLines: 2 };
    expect(await readEveryWay(underHeader(rule))).toMatchObject(expected);
  });

  test("is kept with a warning in a table of nothing but text", async () => {
    const text = lines("name\tcity", "----\t----", "Ada\tOslo", "Bo\tLima");
    expect(await read(text)).toMatchObject({ rows: 3, warnings: naming("--header-lines 2") });
    expect(await read(text, { headerLines: 2 })).toMatchObject({ rows: 2, warnings: [] });
  });

  test("is a row where dashes mean a missing value", async () => {
    expect((await read(underHeader("-\t-\t-"))).rows).toBe(4);
    expect((await read(`a\tb\n--\t--\n${numbered(9, (n) => `${n}\t${n}`)}--\t--\n`)).rows).toBe(11);
  });
});

test("units in every part of a merge get one warning", async () => {
  const text = `depth\tmass\nm\tkg\n${numbered(9, (n) => `${n}\t1`)}`;
  const { warnings } = await convert([file(text), file(text)], { output: shop.path("table.h5") });
  expect(warnings).toEqual(naming("--header-lines 2"));
});

describe("a footer", () => {
  test.each([
    ["a total", "Total\t\t9.75\n", 1],
    ["a total with no line end", "Total\t\t9.75", 1],
    ["a total and empty lines", "Total\t\t9.75\r\n\r\n\r\n", 1],
    ["remarks with a quote and another delimiter", '\n"Source, a\nb, c\nd, e\nf, g\nh, i\n\x1a', 6],
  ])("of %s is dropped by --skip-footer", async (_, footer, skipFooter) => {
    const expected = { cells: PART_CELLS, warnings: [], footerLines: skipFooter };
    expect(await readEveryWay(PARTS + footer, { skipFooter })).toMatchObject(expected);
  });

  test("is counted in lines, not rows, by the warning that names --skip-footer", async () => {
    const text = `${PARTS}${numbered(9, (n) => `${n}\tnut\t1`)}Total\t\t9.75\n\n(13 rows)\n`;
    expect((await read(text)).warnings).toEqual(naming("--skip-footer 3 "));
    expect(await read(text, { skipFooter: 3 })).toMatchObject({ rows: 12, warnings: [] });
  });

  test.each([
    ["empty lines within and after it", "\t1", "Total\t9\n\nSource\t\n\n\n", 3],
    ["CRLF and no last line end", "\t1", "Total\t9\r\n\r\nSource\t", 3],
    ["a count of rows", "\t1", "Total\t9\n\n\n(40001 rows)\n\n\x1a", 4],
    ["one column", "", "Total\n\n7\n\n\n", 3],
    ["one column and a count of rows", "", "Total\n\n(40001 rows)\n\n", 3],
  ])("with %s is counted rightly in a large file too", async (_, rest, footer, count) => {
    const text = `id${rest && "\tcount"}\n${numbered(40_000, (n) => `${1e8 + n}${rest}`)}${footer}`;
    for (const bytes of [text, gzipSync(text)]) {
      const { warnings } = await convert(file(bytes), { output: shop.path("table.h5"), shardSize: 100_000 });
      expect(warnings).toEqual(naming(`--skip-footer ${count} `));
    }
  });

  test("is said to be cut off every part of a merge", async () => {
    const rows = `id\tcount\n${numbered(9, (n) => `${n}\t1`)}`;
    const { warnings } = await convert([file(rows), file(`${rows}Total\t9\n`)], { output: shop.path("table.h5") });
    expect(warnings).toEqual(naming("--skip-footer 1 (which cuts as many lines off every part)"));
  });

  test("that is a second table of nothing but text is kept, with a warning", async () => {
    const people = "name\tcity\nAnn\tOslo\nBo\tRome\nCy\tLima\n\n";
    const text = `${people}title\tcolour\npen\tred\ncup\tblue\n`;
    const warning = expect.stringMatching(/^line 6 looks like the header of a second table.*--skip-footer 3 /);
    expect(await readEveryWay(text)).toMatchObject({ rows: 6, warnings: [warning] });
    expect(await read(text, { skipFooter: 3 })).toMatchObject({ rows: 3, warnings: [] });
    expect(await read(text, { skipFooter: 0 })).toMatchObject({ rows: 6, warnings: [] });
    expect(await read(`${people}Di\tBern\nEd\tRiga\n`)).toMatchObject({ rows: 5, warnings: [] });
    const sentences = "word\ttag\nThe\tDET\ncat\tNOUN\n\nTime\tNOUN\nflies\tVERB\n";
    expect(await read(sentences, { header: true })).toMatchObject({ rows: 4, warnings: [] });
  });

  test("is not suspected where --limit ends the rows", async () => {
    const text = `id\tcount\n${numbered(30, (n) => `${n === 18 ? "late" : n}\t1`)}`;
    expect((await read(text, { limit: 20 })).warnings).toEqual(naming("mend such cells"));
  });

  test("may span many shards, far from the start", async () => {
    const text = `n\tpart\n${numbered(60_000, (n) => `${n}\tthe same part again`)}${numbered(3000, (n) => `note ${n}`)}`;
    const { rows, notes } = await readEveryWay(text, { skipFooter: 3000, select: ["n"] }, 20_000);
    expect([rows, notes]).toEqual([60_000, naming("3,000 lines, below the table (“note 1”)")]);
  }, 60_000);

  test("may take every row, but no more", async () => {
    expect((await read(PARTS, { skipFooter: 3, header: true })).rows).toBe(0);
    expect((await refusal(PARTS, { skipFooter: 4 })).message).toContain("more than the table has");
  });

  test.each(["(3 rows)\n\n", "\r\n(3 rows affected)\r\n", "\n3 rows selected.\n", "\x1a", "\x1a\r\n"])(
    "such as %j is skipped unasked, with a note",
    async (footer) => {
      const expected = { cells: PART_CELLS, warnings: [], notes: naming("skipped the") };
      expect(await readEveryWay(PARTS + footer)).toMatchObject(expected);
    },
  );

  test.each([
    ["Ctrl-Z", `${PARTS.trimEnd()}\x1a`],
    ["LF", `${PARTS.trimEnd().replaceAll("\n", "\r")}\n`],
    ["LF", `${PARTS.replaceAll("\n", "\r")}\n`],
  ])("of one %s is no part of the last cell", async (mark, text) => {
    expect(await readEveryWay(text)).toMatchObject({ cells: PART_CELLS, warnings: [], notes: naming(mark) });
  });

  test("that counts other rows than there are gets a warning", async () => {
    expect(await read(`${PARTS}(14 rows)\n`)).toMatchObject({ rows: 3, warnings: naming("disagrees") });
  });

  test("that counts one column is skipped under numbers, and kept with a warning under text", async () => {
    expect((await readEveryWay("mass\n1.5\n2.5\n\n(2 rows)\n")).cells).toEqual({ mass: [1.5, 2.5] });
    const text = lines("name", "Ada", "Bo", "(2 rows)");
    expect(await readEveryWay(text)).toMatchObject({ rows: 3, warnings: naming("--skip-footer 1") });
    expect(await read(text, { skipFooter: 0 })).toMatchObject({ rows: 3, warnings: [] });
  });

  test("is dropped from each file of a merge, as header lines are", async () => {
    const text = `${underHeader("\t\tkg")}Total\t\t9.75\n`;
    const [inputs, output] = [[file(text), file(gzipSync(text))], shop.path("merged.h5")];
    const settings = { headerLines: 2, skipFooter: 1, output };
    expect(await convert(inputs, settings)).toMatchObject({ rows: 6, warnings: [] });
    expect(await verify(inputs, output)).toContain("6 rows");
    const inPounds = await convert([inputs[0], file(text.replace("kg", "lb"))], { ...settings, force: true });
    expect(inPounds.warnings).toEqual(naming("header lines"));
  });
});

test("the bucket reads header lines and footers as the command line does", async () => {
  const text = `${underHeader("\t\tkg")}Total\t\t9.75\n`;
  for (const body of [text, gzipSync(text)]) {
    const { report, path } = await convertInBucket(body, { headerLines: 2, skipFooter: 1, shardSize: 9 });
    expect(report).toMatchObject({ dialect: { headerLines: 2, footerLines: 1 }, notes: naming("Total") });
    expect(await cellsOf(path)).toEqual(PART_CELLS);
  }
  const cut = await convertInBucket("#1.2\n2\t1\nName\tDescription\ts\nG1\tx\t1\n", {});
  expect(cut.report.error.message).toContain("declares 2 rows");
});

describe("a GCT", () => {
  const GENES = numbered(4, (n) => `G${n}\tgene ${n}\t${n}.5\t${n}`);
  const gct12 = (rows: number) => `#1.2\n${rows}\t2\nName\tDescription\t101\t102\n${GENES}`;
  const GCT13 = `#1.3\n4\t2\t1\t2\nid\tsymbol\ts1\ts2\ndose\tna\t10\t20\ncell/line\tna\tPC3\tA375\n${GENES}`;

  test("has a header, whatever its samples are called", async () => {
    expect(await read(gct12(4))).toMatchObject({ names: ["Name", "Description", "101", "102"], warnings: [] });
  });

  test("with fewer rows than it declares is refused, unless --skip-lines passes over the count", async () => {
    for (const bytes of [gct12(5), gzipSync(gct12(5)), GCT13.replace("4\t2\t1", "5\t2\t1")])
      expect((await refusal(bytes)).message).toMatch(/declares 5 rows, but has 4.*--skip-lines 2/);
    expect((await read(gct12(5), { skipLines: 2, header: true })).rows).toBe(4);
  });

  test("with more rows than it declares gets a warning", async () => {
    expect((await read(gct12(3))).warnings).toEqual(naming("declares 3 rows, but has 4"));
  });

  test("keeps its sample rows as rows, with a warning whose remedy works", async () => {
    expect(await read(GCT13)).toMatchObject({ rows: 6, warnings: expect.arrayContaining(naming("--header-lines 3")) });
    expect(await readEveryWay(GCT13, { headerLines: 3 })).toMatchObject({ rows: 4, warnings: [] });
  });

  test("says which columns are anndata's X, even where ids and descriptions are numbers", async () => {
    const text = `#1.2\n2\t2\nName\tDescription\ts1\ts2\n${lines("7157\t17\t1\t2", "672\t13\t3\t4")}`;
    const { columns, cells, warnings } = await read(text, { anndata: true });
    expect(columns.filter(({ matrix }) => matrix).map(({ name }) => name)).toEqual(["s1", "s2"]);
    expect([cells.Name, warnings]).toEqual([["7157", "672"], []]);
  });

  test("gives its sample rows to anndata's var, with no flag", async () => {
    expect(await readEveryWay(GCT13, { anndata: true })).toMatchObject({ rows: 4, warnings: [] });
    using anndata = await stored(GCT13, { anndata: true });
    expect([anndata.at("var/dose").value, anndata.at("var/cell_line").value]).toEqual([
      ["10", "20"],
      ["PC3", "A375"],
    ]);
  });
});
