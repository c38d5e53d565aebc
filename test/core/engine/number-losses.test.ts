import fc from "fast-check";
import { expect, test } from "vitest";
import { Random } from "../../../bench/shapes/random.ts";
import { lossWarnings } from "../../../core/engine/warnings/number-warnings.ts";
import { valueRules } from "../../../core/input/cells/cell.ts";
import { diagnosticOf } from "../../../core/job/diagnostics.ts";
import { lossesIn } from "../../../core/schema/losses.ts";
import { ColumnCheck } from "../../../library/verify/compare.ts";
import { convertInMemory } from "./in-memory.ts";

async function column(cells: readonly string[], settings = {}, shardSize = 1 << 20) {
  const text = Buffer.from(["id\tv", ...cells.map((cell, row) => `r${row}\t${cell}`), ""].join("\n"));
  const { converted, report } = await convertInMemory(
    text,
    { header: true, ...settings },
    { shardSize, blockBytes: 4096 },
  );
  return { type: converted.types[1], values: converted.columns[1], warnings: report.warnings };
}

function verifysWarnings(cells: readonly string[], { type, values }, settings = {}) {
  const column = { name: "v", position: 1, strings: "vlen", requestedType: settings.types?.v };
  const check = new ColumnCheck(column, type, valueRules(settings));
  expect(cells.filter((cell, row) => !check.matches(values[row], cell, { line: row + 2 }))).toEqual([]);
  const judged = { column, type, facts: check.facts, losses: lossesIn(column, type, check.facts, settings) };
  return lossWarnings([judged], settings).map((found) => diagnosticOf(found).message);
}

test.each([
  ["2.1 2.2 2.10", "“2.10” on line 4 may be a code"],
  ["1.9 1.10 1.11", "“1.10” on line 3 may be a code"],
  ["250.0 401.9 250.00", "“250.00” on line 4 may be a code"],
  ["12 1E3 2E4", "“1E3” on line 3 may be a code"],
  ["+442079460000 +33142685300", "“+442079460000” on line 2 may be a phone number"],
  ["12,5 3,10 7,25", "“3,10” on line 3 may be a pair"],
  ["0.5 1700000000.123456701", "“1700000000.123456701” on line 3 has more digits"],
  ["1700000000.1234567 1700000000.1234568", "“1700000000.1234568” on line 3 has more digits"],
  ["0.5 0.33333333333333333333", "on line 3 has more digits"],
  ["0.5 1.2345e-322", "“1.2345e-322” on line 3 has more digits"],
])("%s stay numbers, with a warning that --type ends either way", async (list, warning) => {
  const cells = list.split(" ");
  const read = await column(cells, {}, 5);
  expect(read.type).toMatch(/64$/);
  expect(read.warnings).toEqual([expect.stringContaining(warning)]);
  expect(read.warnings[0]).toContain("--type v=text");
  expect(verifysWarnings(cells, read)).toEqual(read.warnings);
  expect(await column(cells, { types: { v: "text" } })).toEqual({ type: "text", values: cells, warnings: [] });
  const confirmed = await column(cells, { types: { v: read.type } });
  expect(confirmed.warnings.filter((text) => text.includes("--type"))).toEqual([]);
});

test.each([
  "89.10 66.00 7.25",
  "2.5 3.10 4.05 7",
  "2.8 2.800 5.000",
  "1.230 12.34 123.4",
  "+1 -1 +1",
  "+1234567 -2345678",
  "1e5 0.5",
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

test("either a column's values tell its cells apart and give their digits back, or there is a warning", async () => {
  const seen = { quiet: 0, warned: 0 };
  const cases = fc.tuple(fc.array(spelling, { minLength: 1, maxLength: 7 }), fc.integer({ min: 1, max: 60 }));
  await fc.assert(
    fc.asyncProperty(cases, async ([cells, shardSize]) => {
      const read = await column(cells, {}, shardSize);
      if (read.type === "text") {
        expect(read.values).toEqual(cells);
        return;
      }
      expect(verifysWarnings(cells, read)).toEqual(read.warnings);
      seen[read.warnings.length > 0 ? "warned" : "quiet"]++;
      if (read.warnings.length > 0) return;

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
      const areMeasurements = cells.some(
        (cell) =>
          /^-|\.\d{5}|\..*e|e-|^\+?(\d{1,2}|\d{4,})\.0\d/i.test(cell) ||
          (/\.0\d/.test(cell) && cells.some((other) => /^\+?(\d{1,2}|\d{4,})\./.test(other))),
      );
      if (areMeasurements) return;
      const hasDecimals = cells.some((cell) => cell.includes("."));
      const said = (cell: string) => cell.replace(/^\+(?!\d{7,}$)/, "");
      for (const [row, cell] of cells.entries()) {
        for (const other of cells.filter((_, at) => read.values[at] === read.values[row])) {
          const isExcepted = cell.includes(".") !== other.includes(".") || (hasDecimals && /e/i.test(cell + other));
          if (!isExcepted) expect(said(other)).toBe(said(cell));
        }
      }
    }),
    { seed: Number(process.env.PROPERTY_SEED ?? 2026), numRuns: Number(process.env.PROPERTY_RUNS ?? 1500) },
  );
  expect(Math.min(seen.quiet, seen.warned)).toBeGreaterThan(100);
});
