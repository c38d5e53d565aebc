import { expect, test } from "vitest";
import { convertInMemory } from "./in-memory.ts";

const numbered = (rows: number, row: (at: number) => string) => Array.from({ length: rows }, (_, at) => row(at));

/** The warnings, which must be the same however the table is cut. */
async function warningsOf(lines: readonly string[], settings = {}) {
  const text = Buffer.from(`${lines.join("\n")}\n`);
  const [whole, cut] = await Promise.all(
    [1 << 20, Math.ceil(text.length / 40)].map((shardSize) =>
      convertInMemory(text, settings, { shardSize, blockBytes: 4096 }),
    ),
  );
  expect(cut.report.warnings).toEqual(whole.report.warnings);
  return whole.report.warnings;
}

const withCell = (cell: string, rows = 300, at = 250) => [
  "name\tp",
  ...numbered(rows, (row) => `n${row}\t${row === at ? cell : `0.${row}1`}`),
];

test.each([
  [".", "because of “.” on line 252; give --null=. if", { nulls: ["."] }],
  ["#DIV/0!", "give --null='#DIV/0!' if", { nulls: ["#DIV/0!"] }],
  ["1e-400", "“1e-400” on line 252 is too small for float64; give --type p=float64", undefined],
  ["<0.01", "because of “<0.01” on line 252; mend such cells, or give --type p=text", { types: { p: "text" } }],
  ["true", "because of “true” on line 252", { allText: true }],
])("one %s among numbers is a warning, with a remedy that ends it", async (cell, warning, remedy) => {
  expect(await warningsOf(withCell(cell))).toEqual([expect.stringContaining(warning)]);
  if (remedy) expect(await warningsOf(withCell(cell), remedy)).toEqual([]);
});

test.each(["unknown", "n.d.", "<LOD", "1e400"])(
  "%s in the first row is a stray, and no line of units",
  async (cell) => {
    expect(await warningsOf(withCell(cell, 30, 0))).toEqual([
      expect.stringContaining(`because of “${cell}” on line 2;`),
    ]);
  },
);

test.each(["<0.01", "(2.35)", "−2.35"])("%s in the last row is a cell to mend, and no footer", async (cell) => {
  expect(await warningsOf(withCell(cell, 30, 29))).toEqual([expect.stringContaining("on line 31; mend such cells")]);
});

test("a stray is found in any column of a wide table", async () => {
  const row = (at: number) => numbered(400, (column) => (at === 7 && column === 390 ? "?" : String(at))).join("\t");
  const lines = [numbered(400, (column) => `s${column}`).join("\t"), ...numbered(12, row)];
  expect(await warningsOf(lines)).toEqual([expect.stringContaining("“s390” stayed text because of “?” on line 9")]);
});

test("a line of totals names --skip-footer", async () => {
  const lines = ["id\tweight", ...numbered(20, (row) => `${row}\t1.5`), "Total\t30"];
  expect(await warningsOf(lines)).toEqual([expect.stringContaining("“Total” on line 22; give --skip-footer 1")]);
  expect(await warningsOf(lines, { skipFooter: 1 })).toEqual([]);
});

test("a second table is one warning with its line, however long it is", async () => {
  const lines = [
    "id,size",
    ...numbered(30, (row) => `${row},7`),
    "",
    "tank,fluid",
    ...numbered(50, (row) => `${row},oil`),
  ];
  expect(await warningsOf(lines)).toEqual([
    expect.stringMatching(/“tank” on line 33 seems to start a second table.*; split the file there$/),
  ]);
  expect(await warningsOf(lines.slice(0, 53))).toEqual([expect.stringContaining("--skip-footer 21")]);
  expect(await warningsOf(lines, { skipFooter: 51 })).toEqual([]);
});

test.each([
  ["chromosomes", ["chrom\tpos", ...numbered(40, (row) => `${row < 36 ? 1 + (row >> 1) : "X"}\t${row}`)]],
  ["chromosomes, X first", ["chrom\tgene", ...numbered(40, (row) => `${row || "X"}\tg${row}`)]],
  ["codes such as 16a", ["rule\tn", ...numbered(40, (row) => `${row}${row === 16 ? "a" : ""}\t${row}`)]],
  ["postal codes", ["zip\tn", ...numbered(40, (row) => `${row === 30 ? "02134" : 90210 + row}\t${row}`)]],
  [
    "words, of which some are numbers",
    ["word\tn", ...numbered(40, (row) => `${row % 2 ? `word ${row % 5}` : row}\t${row}`)],
  ],
  ["dates", ["day\tn", ...numbered(400, (row) => `${row < 5 ? 2020 : "2020-01-02"}\t${row}`)]],
  ["text that is mostly missing", ["n\tnote", ...numbered(40, (row) => `${row}\t${row === 9 ? "late" : "NA"}`)]],
])("a column of %s is text with no warning", async (_, lines) => {
  expect(await warningsOf(lines)).toEqual([]);
});

test.each([
  [
    "a sample with a placeholder",
    "gene\ts1\ts2\ts3",
    (row) => `g${row}\t${row === 4 ? "." : row}\t1\t2`,
    "“s1” went into obs",
    "X=2-4",
  ],
  [
    "a gene's length",
    "Geneid\tChr\tLength\ta.bam\tb.bam",
    (row) => `g${row}\tchr1\t900\t1\t2`,
    "“Length” went into X",
    "X=4-5",
  ],
  [
    "numbers that name genes",
    "symbol\tEntrez_Gene_Id\ta\tb",
    (row) => `g${row}\t${row}\t1\t2`,
    "“Entrez_Gene_Id” went",
    "X=3-4",
  ],
  [
    "integers before fractions",
    "symbol\tncbi\ta\tb",
    (row) => `g${row}\t${row}\t1.5\t2.5`,
    "“ncbi” went into X",
    "X=3-4",
  ],
  ["a length with its unit", "gene\tlength (bp)\ta\tb", (row) => `g${row}\t900\t1\t2`, "“length .bp.” went", "X=3-4"],
  ["numbers before the text", "gene\tsymbol\ta\tb", (row) => `${row}\tg${row}\t1\t2`, "“gene” went into X", "X=3-4"],
])("anndata warns of %s, with the --matrix to give", async (_, header, row, warning, matrix) => {
  const lines = [header, ...numbered(12, row)];
  const own = (await warningsOf(lines, { anndata: true })).filter((text) => text.includes("--matrix"));
  expect(own).toEqual([expect.stringMatching(new RegExp(`${warning}.*; give --matrix ${matrix}`))]);
  expect(await warningsOf(lines, { anndata: true, matrix: [matrix], nulls: ["."] })).toEqual([]);
});

test("anndata says so where integers are too long for X, with a --matrix that takes them", async () => {
  const lines = ["gene\ta\tb", ...numbered(12, (row) => `g${row}\t0.5\t9007199254740993`)];
  expect(await warningsOf(lines, { anndata: true })).toEqual([
    expect.stringMatching(/would round its integers; give --matrix '?X=2-3:float64/),
  ]);
  expect(await warningsOf(lines, { anndata: true, matrix: ["X=2-3:float64"] })).toEqual([
    expect.stringContaining("became another integer"),
  ]);
});
