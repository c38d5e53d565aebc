import { writeFileSync } from "node:fs";
import { basename } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Random } from "../../../bench/shapes/random.ts";
import { valueRules } from "../../../core/input/cells/cell.ts";
import { diagnosticOf } from "../../../core/job/diagnostics.ts";
import { convert } from "../../../library/convert/convert.ts";
import { ColumnCheck } from "../../../library/verify/compare.ts";
import { Findings } from "../../../library/verify/findings.ts";
import { verify } from "../../../library/verify/verify.ts";
import { workshop } from "../../support/outputs.ts";
import { convertInMemory } from "./in-memory.ts";

const shop = workshop();
const tableOf = (cells: readonly string[]) => ["id\tv", ...cells.map((cell, row) => `r${row}\t${cell}`), ""].join("\n");

async function column(cells: readonly string[], settings = {}, shardSize = 1 << 20) {
  const { converted, report } = await convertInMemory(
    Buffer.from(tableOf(cells)),
    { header: true, ...settings },
    { shardSize, blockBytes: 4096 },
  );
  return { type: converted.types[1], values: converted.columns[1], warnings: report.warnings };
}

/** What `verify` says of these cells as these values. It throws where an inferred type loses anything. */
function verifysWarnings(cells: readonly string[], { type, values }, settings = {}) {
  const column = { name: "v", position: 1, strings: "vlen", requestedType: settings.types?.v };
  const check = new ColumnCheck(column, type, valueRules(settings), false);
  expect(cells.filter((cell, row) => !check.matches(values[row], cell, { line: row + 2 }))).toEqual([]);
  const findings = new Findings();
  findings.add({ differences: [], facts: new Map([[0, check.facts]]) });
  return findings.losses([{ column, type }], settings).map((found) => diagnosticOf(found).message);
}

test.each([
  ["2.1 2.2 2.10", "“2.10” on line 4 may be a code"],
  ["1.9 1.10 1.11", "“1.10” on line 3 may be a code"],
  ["250.0 401.9 250.00", "“250.00” on line 4 may be a code"],
  ["12 1E3 2E4", "“1E3” on line 3 may be a code"],
  ["+442079460000 +33142685300", "“+442079460000” on line 2 may be a code"],
  ["250.0 250 401.9", "“250.0” on line 2 may be a code"],
  ["3.1 3.10 3.01", "“3.10” on line 3 may be a code"],
  ["0.5 .5", "“.5” on line 3 may be a code"],
  ["7 7.", "“7.” on line 3 may be a code"],
  ["3,05 3,10 3,1", "“3,10” on line 3 may be a code"],
  ["0.5 1700000000.123456701", "“1700000000.123456701” on line 3 has more digits"],
  ["1700000000.1234567 1700000000.1234568", "“1700000000.1234568” on line 3 has more digits"],
  ["0.5 0.33333333333333333333", "on line 3 has more digits"],
  ["0.5 1.2345e-322", "“1.2345e-322” on line 3 has more digits"],
])("%s stay text, with a warning that --type ends either way", async (list, warning) => {
  const cells = list.split(" ");
  const read = await column(cells, {}, 5);
  expect(read).toEqual({ type: "text", values: cells, warnings: [expect.stringContaining(warning)] });
  expect(await column(cells, { types: { v: "text" } })).toEqual({ type: "text", values: cells, warnings: [] });
  const [, type] = /--type v=(\w+64)/.exec(read.warnings[0]);
  const asked = await column(cells, { types: { v: type } });
  expect(asked).toMatchObject({ type, warnings: [] });
  expect(() => verifysWarnings(cells, asked)).toThrow(warning);
});

test.each([
  ["1,3 2 2,4", "may be a list", [1.3, 2, 2.4]],
  ["12,3 0,28 19,0 -1", "may be a list", [12.3, 0.28, 19, -1]],
  ["9.860 724 1.686", "may group thousands", [9860n, 724n, 1686n]],
  ["1.686 724", "may group thousands", [1686n, 724n]],
])("%s stay text until --decimal says what the mark is", async (list, warning, values) => {
  const cells = list.split(" ");
  expect(await column(cells)).toEqual({ type: "text", values: cells, warnings: [expect.stringContaining(warning)] });
  expect(await column(cells, { decimal: "," })).toMatchObject({ values, warnings: [] });
});

test("in a merge, each part's style is judged by itself, and verify agrees", async () => {
  async function merged(...parts: string[]) {
    const inputs = parts.map(() => shop.path("part.tsv"));
    for (const [at, list] of parts.entries()) writeFileSync(inputs[at], tableOf(list.split(" ")));
    const report = await convert(inputs, { header: true, output: shop.path("all.h5") });
    expect(await verify(inputs, report.output.location)).toContain("in every cell");
    return { type: report.columns[1].type, diagnostics: report.diagnostics, inputs };
  }
  expect(await merged("2.50 3.25", "2.5 7", "2.0 4.125")).toMatchObject({ type: "float64", diagnostics: [] });
  const mixed = await merged("2.50 3.25", "2.1 2.10");
  expect(mixed).toMatchObject({ type: "text", diagnostics: [{ source: basename(mixed.inputs[1]), line: 3 }] });
});

test.each([
  "89.10 66.00 7.25",
  "2.5 3.1 4.05 7",
  "2.5 3.0 4.05",
  "1. 2.5",
  ".5 .25 1.5 0.0",
  "3 3.0 5",
  "0.0 0.00 0 0.01 1.20",
  "2.8 2.800 -5.000",
  "1.5 1.50 0.123456",
  "+1 -1 +1",
  "+1234567 -2345678",
  "1e-05 1e+20 3",
  "1,50 2,25 10,00",
  "-1.249878647235514562e+00 1.306126607900835346e+00",
  "123456.78901234567 5e-324 5.684341886080802e-14",
  "1700000000.123456000 1.100000000000000000000",
])("%s lose nothing, and get no warning", async (list) => {
  expect(await column(list.split(" "))).toMatchObject({ type: expect.stringMatching(/64$/), warnings: [] });
});

test("no float64 that a program printed gets a warning", async () => {
  const random = new Random(3);
  const floats = Array.from(
    { length: 20_000 },
    () => (random.bits() / 977 + random.bits()) * 10 ** (random.below(80) - 50),
  );
  for (const print of [String, (value) => value.toExponential(18), (value) => value.toPrecision(17)]) {
    const cells = floats.map(print).filter((cell) => /[.e]/.test(cell));
    expect(await column(cells)).toMatchObject({ type: "float64", warnings: [] });
  }
});

test.each([
  ["float32", "0.5 4.1e-60", "float32, in which “4.1e-60” on line 3 became 0; give --type v=float64", [0.5, 0]],
  ["float64", "0.5 3e-412", "float64, in which “3e-412” on line 3 became 0; give --type v=text", [0.5, 0]],
  ["float32", "16777216 16777217", "“16777217” on line 3 became another integer", [2 ** 24, 2 ** 24]],
  ["float64", "1 9007199254740993", "“9007199254740993” on line 3 became another integer", [1, 2 ** 53]],
])("%s that was asked for warns of %s", async (type, list, warning, values) => {
  const settings = { types: { v: type } };
  const read = await column(list.split(" "), settings);
  expect(read).toEqual({ type, values, warnings: [expect.stringContaining(warning)] });
  expect(verifysWarnings(list.split(" "), read, settings)).toEqual(read.warnings);
});

test("a float type that was asked for may round fractions", async () => {
  expect((await column(["0.1", "16777217.5", "1.5e30", "16777218"], { types: { v: "float32" } })).warnings).toEqual([]);
});

test("a missing-value token that is a number matches its other spellings, and no other number", async () => {
  const { values } = await column(["-9999.0", "-9.999e3", "-9999", "-9999.5", "-9999.00000000"], { nulls: ["-9999"] });
  expect(values).toEqual([NaN, NaN, NaN, -9999.5, NaN]);
  const wide = await column(["9007199254740992", "1"], { nulls: ["9007199254740993"] });
  expect(wide.values).toEqual([2n ** 53n, 1n]);
});

const digits = (least: number, most: number) =>
  fc.array(fc.constantFrom(..."001125379"), { minLength: least, maxLength: most }).map((each) => each.join(""));
const whole = fc.oneof(
  { weight: 6, arbitrary: fc.constantFrom("0", "1", "2", "10", "250") },
  digits(6, 17).map((rest) => `1${rest}`),
);
const spelling = fc
  .tuple(
    fc.constantFrom("", "", "", "", "", "", "", "", "", "+", "-"),
    whole,
    fc.oneof(
      fc.constant(""),
      { weight: 5, arbitrary: digits(1, 2).map((places) => `.${places}`) },
      digits(3, 22).map((places) => `.${places}`),
    ),
    fc.constantFrom(...Array(16).fill(""), "E1", "e2", "e-1", "e-320"),
  )
  .map((parts) => parts.join(""));

/** A cell's value, exactly, as digits with no closing zeros and a power of ten. */
function decimalOf(cell: string) {
  const [, written, places = "", exponent = "0"] = /^[-+]?(\d+)(?:\.(\d+))?(?:e(.+))?$/i.exec(cell);
  const all = (written + places).replace(/^0+/, "");
  const kept = all.replace(/0+$/, "");
  return { digits: kept, power: kept === "" ? 0 : Number(exponent) - places.length + all.length - kept.length };
}

const isZero = (cell: string) => Number(cell) === 0;
const isWhole = (cell: string) => /^\d+(\.0)?$/.test(cell);

test("with no flags, two cells of a column that differ are stored differently, and their digits come back", async () => {
  const seen = { text: 0, oneStyle: 0, measured: 0 };
  const cases = fc.tuple(fc.array(spelling, { minLength: 1, maxLength: 7 }), fc.integer({ min: 1, max: 60 }));
  await fc.assert(
    fc.asyncProperty(cases, async ([cells, shardSize]) => {
      const read = await column(cells, {}, shardSize);
      expect(read).toEqual(await column(cells));
      if (read.type === "text") {
        expect(read.values).toEqual(cells);
        seen.text++;
        // By its own reading, verify refuses as numbers what the kernel kept as text for its spelling.
        const asNumbers = { type: "float64", values: cells.map(Number) };
        if (/may be a code|more digits/.test(read.warnings.join()))
          expect(() => verifysWarnings(cells, asNumbers)).toThrow();
        return;
      }
      expect([read.warnings, verifysWarnings(cells, read)]).toEqual([[], []]);

      for (const [row, cell] of cells.entries()) {
        const [value, written] = [read.values[row], decimalOf(cell)];
        const isNoise = written.digits.length > 15 && written.digits.length <= 17 && written.power <= -12;
        const printed =
          typeof value === "bigint" ? String(value) : value.toExponential(Math.max(0, written.digits.length - 1));
        const isTieToEven =
          /[02468]$/.test(written.digits) && decimalOf(Number(value).toExponential(99)).digits === `${written.digits}5`;
        if (!isNoise && !isTieToEven) expect(decimalOf(printed), cell).toEqual(written);
      }
      // The exceptions that docs/input.md states.
      const areMeasured = cells.some((cell) => /^-|\.\d{5}|\..*e|e-/i.test(cell));
      seen[areMeasured ? "measured" : "oneStyle"]++;
      const others = cells.filter((cell) => !isZero(cell));
      if (areMeasured || others.every(isWhole)) return;
      const values = read.values.filter((_, row) => !isZero(cells[row]));
      expect(new Set(values).size, cells.join(" ")).toBe(new Set(others).size);
    }),
    { seed: Number(process.env.PROPERTY_SEED ?? 2026), numRuns: Number(process.env.PROPERTY_RUNS ?? 1500) },
  );
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(100);
});
