// The kernel reads a wide dense matrix along its rows, and a sparse one by its columns. Both must tell the same story.
import { writeFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { convert } from "../../../library/convert/convert.ts";
import { cellsOf, workshop } from "../../support/outputs.ts";

const { path } = workshop();

const WIDTH = 40;
const NAMES = Array.from({ length: WIDTH }, (_, column) => `c${column}`);
const USUAL = {
  counts: (n) => `${n % 3 === 0 ? 0 : n % 101}`,
  decimals: (n) => (n % 3 === 0 ? "0" : `${n % 97}.${1 + (n % 9)}`),
  long: (n) => (n / 7).toExponential(16),
};
const ODD = [
  "",
  "NA",
  "-0",
  "-2.5",
  "2.10",
  "1E3",
  "1e-3",
  "+1",
  " 7",
  "007",
  "40000",
  "16777217",
  "0.00000001",
  "word",
];
const SETTINGS = [
  { matrix: ["x=2-"] },
  { matrix: ["x=2-:int16"], badRows: "skip" },
  { matrix: ["x=2-:int16"] },
  { matrix: ["x=2-:float32"] },
  { matrix: ["x=3-,2"] },
  { matrix: ["x=2-"], nulls: ["0"] },
  { matrix: ["x=2-"], compact: true },
  { anndata: true },
  { anndata: true, types: { "2-": "int32", "20-": "int16" }, badRows: "skip" },
  { anndata: true, types: { "2-": "float64", "20-": "float16" } },
];

function saved(rows) {
  const input = path("matrix.tsv");
  const lines = [["id", ...NAMES], ...rows.map((cells, row) => [`r${row}`, ...cells])];
  writeFileSync(input, lines.map((cells) => `${cells.join("\t")}\n`).join(""));
  return input;
}

const tableOf = (rows, usual) =>
  Array.from({ length: rows }, (_, row) => NAMES.map((_, column) => usual(1 + row * 131 + column * 17)));

async function outcomeOf(input, settings) {
  const output = path("matrix.h5");
  try {
    const { columns, warnings, rows } = await convert(input, { ...settings, header: true, output, force: true });
    return { types: columns.map(({ type }) => type), warnings, rows, cells: await cellsOf(output) };
  } catch (error) {
    if (error.kind !== "input") throw error;
    return { refusal: error.message };
  }
}

test("a wide matrix has the values, types, warnings and refusals of a sparse one", async () => {
  const oddCell = fc.tuple(fc.nat(), fc.nat(WIDTH - 1), fc.constantFrom(...ODD));
  const cases = fc.record({
    rows: fc.integer({ min: 1, max: 60 }),
    usual: fc.constantFrom(...Object.keys(USUAL)),
    odd: fc.array(oddCell, { maxLength: 4 }),
    settings: fc.constantFrom(...SETTINGS),
    shardSize: fc.constantFrom(1000, 1e6),
  });
  await fc.assert(
    fc.asyncProperty(cases, async ({ rows, usual, odd, settings, shardSize }) => {
      const table = tableOf(rows, USUAL[usual]);
      for (const [row, column, cell] of odd) table[row % rows][column] = cell;
      const [input, given] = [saved(table), { ...settings, shardSize }];
      expect(await outcomeOf(input, given)).toEqual(await outcomeOf(input, { ...given, sparse: true }));
    }),
    { numRuns: Number(process.env.PROPERTY_RUNS ?? 150) },
  );
}, 600_000);

test.each(Object.keys(USUAL))(
  "every cell of a wide matrix of %s is in its place, over several row groups",
  async (usual) => {
    const table = tableOf(4000, USUAL[usual]);
    table[3500][7] = "NA";
    for (const row of table.slice(1000, 1100)) row[20] = "NA";
    const { cells } = await outcomeOf(saved(table), { matrix: ["x=2-"] });
    expect(NAMES.map((name) => cells[name].map(Number))).toEqual(
      NAMES.map((_, column) => table.map((row) => Number(row[column]))),
    );
  },
);

test("a wide matrix of float16 warns of a value that turns to 0", async () => {
  const table = tableOf(5, USUAL.decimals);
  table[3][9] = "0.00000001";
  const { warnings } = await outcomeOf(saved(table), { matrix: ["x=2-:float16"] });
  expect(warnings).toEqual([expect.stringMatching(/c9.*0\.00000001.*line 5/)]);
});

test.each([
  ["int8", "300"],
  ["uint8", "-5"],
  ["float16", "70000"],
])("a column of anndata's X that is asked to be %s refuses %s, which its neighbours take", async (type, cell) => {
  const table = tableOf(5, USUAL.counts);
  table[3][9] = cell;
  const types = { "2-": type === "float16" ? "float32" : "int32", c9: type };
  const { refusal } = await outcomeOf(saved(table), { anndata: true, types });
  expect(refusal).toContain(`“${cell}” in column “c9” does not fit ${type}`);
});

test("the note that suggests --sparse counts a wide matrix's zeros", async () => {
  const input = saved(tableOf(25_000, (n) => (n % 10 === 0 ? "1" : "0")));
  const { notes } = await convert(input, { matrix: ["x=2-"], output: path("zeros.h5") });
  expect(notes).toEqual([expect.stringContaining("90% of the matrix")]);
});
