// What a conversion skips or replaces can be had back, and files as people save them read as clean ones.
import { basename } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { convert } from "../../../library/convert/convert.ts";
import { openTable } from "../../../library/reader/table.ts";
import { verify } from "../../../library/verify/verify.ts";
import { runCli, workshop } from "../../support/outputs.ts";
import { lines, numbered, PART_CELLS, PARTS, type Reading, reader } from "./reading.ts";

const { read, refusal } = reader();
const shop = workshop();
const codesOf = ({ diagnostics }: Reading) => diagnostics.map(({ code }) => code);
const CSV = PARTS.replaceAll("\t", ",");

/** Reads a table, and checks that `verify` agrees with the result. */
async function verified(...args: Parameters<typeof read>): Promise<Reading> {
  const reading = await read(...args);
  expect(await verify([reading.input], reading.output.location)).toContain("in every cell");
  return reading;
}

async function skippedLinesOf(output: string) {
  const table = await openTable(output);
  table.close();
  return table.skippedLines();
}

describe("lines that are skipped unasked", () => {
  const numbersAndTexts = async ({ output }: Reading) =>
    (await skippedLinesOf(output.location)).map(({ line, text }) => [line, text]);

  test("are kept with their numbers, and inspect gives them", async () => {
    const table = PARTS.replace("\n", "\n--\t--\t--\n");
    const reading = await read(`\ufeff##reference=GRCh38\r\n\n# a \x1b note\nParts in stock\n${table}(3 rows)\n`);
    expect(reading.cells).toEqual(PART_CELLS);
    expect(await numbersAndTexts(reading)).toEqual([
      [1, "##reference=GRCh38"],
      [3, "# a \x1b note"],
      [4, "Parts in stock"],
      [6, "--\t--\t--"],
      [10, "(3 rows)"],
    ]);
    const { location } = reading.output;
    expect((await runCli("inspect", location)).stdout).toContain("skipped   line 3: “# a \\u001b note”\n");
    expect(JSON.parse((await runCli("inspect", location, "--json")).stdout).skippedLines).toHaveLength(5);
  });

  test.each([{ skipLines: 1 }, { comment: "#" }])("do not include those that %j drops", async (settings) => {
    expect(
      await numbersAndTexts(await read(`# secret\n${PARTS}also secret\n`, { ...settings, skipFooter: 1 })),
    ).toEqual([]);
  });

  test("are kept up to a mebibyte, with a warning at the first that is not", async () => {
    const reading = await read(numbered(1500, (n) => `## ${n} ${"x".repeat(1000)}`) + PARTS);
    const kept = await numbersAndTexts(reading);
    expect(kept.length).toBeGreaterThan(1000);
    expect(reading.diagnostics).toContainEqual(
      expect.objectContaining({ code: "lines-not-kept", line: kept.length + 1 }),
    );
  });

  test("are kept for each part of a merge, as are the units of a part where they differ", async () => {
    const texts = ["# one\nx\nkg\n1\n", "# one\nx\nkg\n2\n", "# two\nx\ng\n3\n"];
    const inputs = [];
    for (const text of texts) inputs.push((await read(text, { headerLines: 2 })).input);
    const { output } = await convert(inputs, { headerLines: 2, output: shop.path("all.h5") });
    expect(
      (await skippedLinesOf(output.location)).map(({ source, line, text }) => [
        inputs.findIndex((input) => basename(input) === source),
        line,
        text,
      ]),
    ).toEqual([
      [0, 1, "# one"],
      [1, 1, "# one"],
      [2, 1, "# two"],
      [2, 3, "g"],
    ]);
  });

  test("include a block of statistics that fills most of the table's width", async () => {
    const above = lines("Probe export,,", ",Mean:,4.1", ",,", ",Probe:,A7");
    expect(await read(above + CSV)).toMatchObject({ cells: PART_CELLS, dialect: { skippedLines: 4 } });
  });
});

test("a name keeps its #, unless that is called the mark of a comment", async () => {
  const text = lines("# of cases\tregion", "12\tnorth", "7\tsouth");
  expect((await verified(text)).names).toEqual(["# of cases", "region"]);
  expect((await read(text, { comment: "#" })).names).toEqual(["of cases", "region"]);
  expect((await read(text.replace("# of cases", "#CHROM"), { select: ["CHROM"] })).names).toEqual(["#CHROM"]);
});

describe.each([{}, { strings: "fixed" }, { strings: "packed" }, { types: { v: "category" } }, { compact: true }])(
  "with %j",
  (settings) => {
    test.each([
      ["NULs", ["a\0b", "\0", "c"]],
      ["the symbol for NUL", ["a␀b", "c"]],
      ["both", ["a\0b", "a␀b", "\0␀"]],
      ["both, and the next symbol", ["a\0b", "a␀b", "\ufdd0"]],
    ])("text with %s comes back exactly", async (_, v) => {
      const text = lines("id\tv", ...v.map((cell, row) => `${row}\t${cell}`));
      const reading = await verified(text, { ...settings, shardSize: 5 });
      expect(reading.cells.v).toEqual(v);
      expect((await runCli("export", reading.output.location)).stdout).toBe(text);
    });
  },
);

test("text with NULs and every symbol for them is refused, naming packed text", async () => {
  expect((await refusal("id\tv\n1\t\0␀\ufdd0\ufdd1\n")).remedies).toEqual([{ strings: "packed" }]);
});

test("an escaped quote in one cell leaves a path in another as it is", async () => {
  const paths = ["\\\\nas\\share", "\\\\nas", '"\\\\nas\\quoted"', '"say \\"a\\\\b\\" now"'];
  const text = lines("path,n", ...paths.map((path) => `${path},1`));
  expect((await verified(text)).cells.path).toEqual(["\\\\nas\\share", "\\\\nas", "\\\\nas\\quoted", 'say "a\\b" now']);
  expect((await verified(text, { escapes: "quotes" })).cells.path.slice(0, 2)).toEqual(["\\nas\\share", "\\nas"]);
});

describe("reads as the clean file does:", () => {
  const emptyRows = (count: number) => ",,\r\n".repeat(count);
  test.each([
    ["a spreadsheet's closing empty rows", CSV + emptyRows(3)],
    ["more of them than are read at once", `${CSV}\n${emptyRows(700_000)}\n`],
    ["as many, compressed", gzipSync(CSV + emptyRows(700_000))],
    ["a space after every comma", CSV.replaceAll(",", ", ")],
    ["a tab after every comma", CSV.replaceAll(",", ",\t")],
    ["numbers padded with tabs", CSV.replace("2,", "2\t,").replace(",-3", ",\t-3\t")],
  ])("%s", async (_, text) => {
    expect(await verified(text, {}, "table.csv")).toMatchObject({ cells: PART_CELLS, warnings: [] });
  });

  test("closing empty rows under --limit, and unless they are asked for", async () => {
    expect((await verified(gzipSync(CSV + emptyRows(100_000)), { limit: 5 })).rows).toBe(3);
    expect((await verified(CSV + emptyRows(3), { skipEmptyRows: false })).rows).toBe(6);
  });

  test.each([
    ["on lines of their own", (quote: string) => `${quote}\tO`, 0],
    ["far from the start", (quote: string) => `${quote}\tO`, 500],
    ["twice in one row", (quote: string) => `${quote}\t${quote}`, 0],
    ["twice in one row, far from the start", (quote: string) => `${quote}\t${quote}`, 500],
  ])("lone quotes as tokens, %s", async (_, rowOf, before) => {
    const text = `token\ttag\n${numbered(before, (n) => `w${n}\tO`)}${lines(rowOf('"'), "no\tO", rowOf('"'), "to\tO")}`;
    const { cells, warnings } = await verified(text, { header: true });
    expect([cells.token.slice(before), warnings]).toEqual([['"', "no", '"', "to"], []]);
  });

  test.each([
    [
      "survey questions",
      "Who,Do you cycle?,Do you walk to work?",
      (n: number) => `${n},${n % 2 ? "Daily" : "Never"},No`,
    ],
    ["questions alone", "Do you cycle?,Do you swim?,Why not?", (n: number) => `${n % 2 ? "Daily" : "Never"},No,Time`],
    ["a name and a year", "state,2021", (n: number) => `${["Ohio", "Utah", "Iowa"][n % 3]} ${"ab"[n % 2]},${n * 37}`],
  ])("a header of %s", async (_, header, rowOf) => {
    expect(await read(`${header}\n${numbered(9, rowOf)}`)).toMatchObject({ names: header.split(","), warnings: [] });
  });
});

describe("blocks of rows between empty lines", () => {
  const SENTENCES = "token\ttag\n\nMara\tB\nsails\tO\n\n \nRain\tO\nfell\tO\n\nShips\tO\n\n";

  test("get a warning with the line of the second", async () => {
    for (const shardSize of [3, 1000])
      expect((await read(SENTENCES, { header: true, shardSize })).diagnostics).toMatchObject([
        { code: "rows-in-blocks", line: 7 },
      ]);
  });

  test.each([{}, { compact: true }, { records: true }])(
    "are numbered for any shard size, with %j",
    async (settings) => {
      for (const text of [SENTENCES, gzipSync(SENTENCES)]) {
        for (const shardSize of [1, 4, 9, 1000]) {
          const reading = await verified(text, { ...settings, header: true, blockColumn: "sentence", shardSize });
          expect([reading.cells.sentence, codesOf(reading)]).toEqual([[1n, 1n, 2n, 2n, 3n], []]);
        }
      }
    },
  );

  test("are numbered in a table of one column, and beside a sentence pair's names", async () => {
    const words = await verified("a\nb\n\nc\n", { header: false, blockColumn: "n" });
    expect(words.cells).toEqual({ column_1: ["a", "b", "c"], n: [1n, 1n, 2n] });
    expect((await verified("a\tb\n\nc\td\n", { header: false, blockColumn: "n" })).names).toEqual([
      "input",
      "labels",
      "n",
    ]);
    expect((await refusal(PARTS, { blockColumn: "id" })).message).toContain("the name of another column");
  });

  test("are none where an empty line follows every row, or only one", async () => {
    expect(codesOf(await read(PARTS.replaceAll("\n", "\n\n")))).toEqual([]);
    expect(codesOf(await read(PARTS.replace("0.25\n", "0.25\n\n")))).toEqual([]);
  });
});

describe("a warning names the cause and a flag for", () => {
  const column = (...cells: string[]) => `id,v\n${numbered(12, (n) => `${n},${cells[n % cells.length]}`)}`;
  test.each([
    ["a mark before every delimiter", numbered(4, (n) => `${n}+|bolt+|5`), {}, { delimiter: "+|" }],
    ["a doubled delimiter", numbered(4, (n) => `${n};;bolt; size ${n};;5`), {}, { delimiter: ";;" }],
    [
      "an escaped delimiter inside quotes",
      lines('"1"|"a"', '"2"|"b\\| c"'),
      { header: false },
      { escapes: "backslash" },
    ],
    ["one placeholder in most cells", column("1.5", "k.A.", "k.A.", "k.A.", "k.A."), {}, { nulls: ["k.A."] }],
    ["one placeholder among dates", column("1980-04-11", "0000-00-00"), { compact: true }, { nulls: ["0000-00-00"] }],
    ["a number as a placeholder among dates", column("0", "0", "1980-04-11"), { compact: true }, { nulls: ["0"] }],
    ["text that pandas takes for missing", column("pan", "nan"), { records: true }, { records: false }],
    ["a century that was assumed", column("6/17/47"), { types: { v: "date" } }, { century: 1900 }],
  ])("%s", async (_, text, settings, remedy) => {
    for (const shardSize of [7, 1000]) {
      const { diagnostics } = await read(text, { ...settings, shardSize }, "table.txt");
      expect(diagnostics).toMatchObject([{ level: "warning", remedies: expect.arrayContaining([remedy]) }]);
    }
    expect((await verified(text, { ...settings, ...remedy }, "table.txt")).warnings).toEqual([]);
  });
});

test.each([
  [1900, ["1947-06-17", "1900-02-28", "1999-12-31"]],
  [1950, ["2047-06-17", "2000-02-28", "1999-12-31"]],
])("--century %i starts the hundred years that two digits can be", async (century, dates) => {
  const reading = await verified("v\n6/17/47\n2/28/00\n12/31/99\n", { header: true, types: { v: "date" }, century });
  expect(reading.cells.v).toEqual(dates);
});

describe("a remedy is not named", () => {
  test("if it would drop most of the table", async () => {
    const text = `id\tn\tm\n1\t2\t3\n2\t3\t4\n3\t4\t5\nset\tx\ty\n${numbered(200, (n) => `${n}\t1\t2`)}`;
    const { diagnostics } = await read(text);
    expect(diagnostics).toMatchObject([{ code: "second-table", remedies: [] }]);
  });

  test("if the column would stay text", async () => {
    const sizes = `id\tsize\n${numbered(30, (n) => `${n}\t${["M", "M", "L"][n - 5] ?? 30 + n}`)}`;
    expect((await read(sizes)).warnings).toEqual([expect.not.stringContaining("--null")]);
  });

  test("if another row would then stop the job, unless with a second remedy", async () => {
    const rows = numbered(9, (n) => `${n}\tpin\t1`);
    expect((await refusal(`${PARTS}4\tnut\n${rows}5\ta\tb\tc\n${rows}`)).remedies).not.toContainEqual({
      badRows: "pad",
    });
    const latin1 = Buffer.from(`${PARTS}${rows}4\tnut\n${rows}`, "latin1");
    expect((await refusal(latin1)).remedies).toEqual([{ encoding: "windows-1252", badRows: "pad" }]);
  });

  test("if it fails on the bad row of a large file", async () => {
    const text = `id,note\n${numbered(150_000, (n) => `${n},a note`)}7,"cut" short\n${numbered(9, (n) => `${n},b`)}8,"x, y"\n`;
    expect((await refusal(text.replace("1,a note", '1,"a, note"'))).remedies).toEqual([{ badRows: "skip" }]);
  });
});

test.each([
  ["windows-1252", "caf\xe9 \x96 it\x92s", "café – it’s"],
  ["macintosh", "caf\x8e cr\x8fme", "café crème"],
])("the advice for text in %s shows the line as that reads it", async (encoding, bytes, text) => {
  for (const table of [`id\tpart\n1\t${bytes}\n`, `id\t${bytes}\n1\t2\n`]) {
    const { message, remedies } = await refusal(Buffer.from(table, "latin1"));
    expect([remedies, message]).toEqual([[{ encoding }], expect.stringContaining(`\\t${text}”`)]);
  }
});
