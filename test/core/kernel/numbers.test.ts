import { expect, test } from "vitest";
import { Random } from "../../../bench/shapes/random.ts";
import { definitionOf } from "../../../core/job/column-types.ts";
import { convertInMemory } from "../engine/in-memory.ts";

async function column(cells: readonly string[], settings = {}) {
  const bytes = Buffer.from(cells.map((cell) => `${cell}\tx\n`).join(""));
  const cutting = { shardSize: 1 << 20, blockBytes: 1 << 16 };
  const { converted } = await convertInMemory(
    bytes,
    { header: false, delimiter: "tab", select: ["1"], ...settings },
    cutting,
  );
  return { type: converted.types[0], values: converted.columns[0] };
}

async function misread(cells: readonly string[]) {
  const { type, values } = await column(cells, { decimal: ".", matrix: ["x=1"] });
  expect(type).toBe("float64");
  return cells.filter((cell, row) => !Object.is(values[row], Number(cell)));
}

test("floats of every length and size are correctly rounded", async () => {
  const random = new Random(5);
  const digits = (count: number) => Array.from({ length: count }, () => random.below(10)).join("");
  const cells = Array.from({ length: 200_000 }, () => {
    const whole = random.oneIn(3) ? "0" : `${1 + random.below(9)}${digits(random.below(random.oneIn(4) ? 20 : 3))}`;
    const exponent = random.oneIn(2)
      ? ""
      : `${random.pick(["e", "E+", "e-"])}${random.below(random.oneIn(2) ? 30 : 280)}`;
    return `${random.pick(["", "", "-", "+"])}${whole}.${"0".repeat(random.below(3) ** 2)}${digits(1 + random.below(20))}${exponent}`;
  });
  expect(await misread(cells)).toEqual([]);
});

test("floats at and beside the halfway points round to the even neighbour", async () => {
  const random = new Random(6);
  const cells = Array.from({ length: 20_000 }, () => {
    const halfway = ((1n << 53n) | (BigInt(random.bits()) << 23n) | 1n) << BigInt(random.below(9));
    const places = random.below(3);
    return [-1n, 0n, 1n].map((step) => `${halfway * 5n ** BigInt(places) + step}e-${places}`);
  });
  const ends = [
    "5e-324",
    "2.2250738585072011e-308",
    "2.2250738585072014e-308",
    "1.7976931348623157e308",
    "1e23",
    "8.5e-323",
  ];
  expect(await misread([...cells.flat(), ...ends, "1.000000000000000000e+00", "0.0e999", "-0.0"])).toEqual([]);
});

test.each([
  ["the ends of int64", ["9223372036854775807", "-9223372036854775808"], "int64", [2n ** 63n - 1n, -(2n ** 63n)]],
  [
    "large integers that a float holds",
    ["4611686018427387904", "-4294967297", "-0"],
    "int64",
    [2n ** 62n, -4294967297n, 0n],
  ],
  ["one past the end of int64", ["9223372036854775808", "1"], "text"],
  ["spaces around numbers", [" 12 ", "+3  ", "-1"], "int64", [12n, 3n, -1n]],
  ["short spellings", [".5", "5.", "1e+05", "-Inf", "infinity"], "float64", [0.5, 5, 1e5, -Infinity, Infinity]],
  ["gaps among integers", ["1", "", "NA", "n/a", "NaN", "null", "\\N"], "float64", [1, NaN, NaN, NaN, NaN, NaN, NaN]],
  ["a gap beside an integer that a float would round", ["9007199254740993", "NA"], "text"],
  ["a fraction beside such an integer", ["9007199254740993", "0.5"], "text"],
  ["leading zeros", ["007", "1"], "text"],
  ["a float too large", ["1e999", "1"], "text"],
  ["a float too small", ["1e-999", "1"], "text"],
  ["dates", ["2024-01-02", "2024-01-03"], "text"],
  ["signs alone", ["+", "-"], "text"],
  ["nothing but gaps", ["NA", "null"], "text"],
  ["booleans", ["true", "FALSE", " True"], "bool", [true, false, true]],
  ["booleans with a gap", ["true", ""], "text"],
  ["decimal commas", ["1,5", "-0,125", "7"], "float64", [1.5, -0.125, 7]],
  ["a comma that could group thousands", ["1,5", "1,234"], "text"],
  ["both marks", ["1,5", "1.5"], "text"],
])("%s", async (_, cells, type, values = cells) => {
  expect(await column(cells)).toEqual({ type, values });
});

test.each([
  [{ decimal: "," }, ["1,234", "1.234,5", "1 000"], [1.234, 1234.5, 1000]],
  [{ decimal: "." }, ["1,234", "1,234,567.5"], [1234, 1234567.5]],
  [{ nulls: ["-999", "not measured"] }, ["-999", "-998", "not measured"], [NaN, -998, NaN]],
  [{ types: { 1: "uint64" } }, ["18446744073709551615", "007"], [2n ** 64n - 1n, 7n]],
  [{ types: { 1: "int8" } }, ["-128", "127"], [-128n, 127n]],
  [{ types: { 1: "float64" } }, ["9007199254740993"], [9007199254740992]],
  [{ types: { 1: "bool" } }, ["0", "1", "true"], [false, true, true]],
])("%j reads %j", async (settings, cells, values) => {
  expect((await column(cells, settings)).values).toEqual(values);
});

test.each([
  ["int8", "128"],
  ["uint16", "-1"],
  ["int64", "1.5"],
  ["int64", "NA"],
  ["int64", "9223372036854775808"],
  ["float32", "1e39"],
  ["bool", "2"],
])("%s refuses %s, naming its line", async (type, cell) => {
  await expect(column(["1", cell], { types: { 1: type } })).rejects.toThrow(
    `line 2: “${cell}” in column 1 does not fit ${type}`,
  );
});

test("float16 takes the nearest value, and of two the even one", () => {
  const cases = [0, -0, 1, -2, 65504, 0.1, 2 ** -24, 2 ** -25, 2049, 2051, 2047.9, Infinity, NaN];
  expect(cases.map(definitionOf("float16").bits.of)).toEqual([
    0, 0x8000, 0x3c00, 0xc000, 0x7bff, 0x2e66, 1, 0, 0x6800, 0x6802, 0x6800, 0x7c00, 0x7e00,
  ]);
});

test.each([
  ["integers", ["1", "-20", "0"]],
  ["decimals", ["1.5", "-0.25", "3"]],
])("among %s, an empty cell is a gap and no other short cell is", async (_, cells) => {
  const run = [...cells, "", ...cells];
  expect((await column([...run, "", "-0", ...run])).values).toEqual(
    [...run, "", "-0", ...run].map((cell) => (cell ? Number(cell) : NaN)),
  );
  for (const odd of ["-", "+", ".", "-.", "--", "-01", "00", "0-", "x"])
    expect(await column([...run, odd, ...run]), odd).toEqual({ type: "text", values: [...run, odd, ...run] });
});
