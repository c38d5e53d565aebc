import fc from "fast-check";
import { expect, test } from "vitest";
import { isNumber, readCell, readCellAs, valueRules } from "../../../core/input/cells/cell.ts";
import { ROUNDED } from "../../../core/input/cells/details.ts";
import { FactGatherer } from "../../../core/input/cells/facts.ts";
import { COMMA, INTEGER } from "../../../core/input/cells/traits.ts";
import { SCALAR_TYPES } from "../../../core/job/column-types.ts";
import { PlainNumber } from "../../../library/verify/plain-number.ts";

const sampling = {
  seed: Number(process.env.PROPERTY_SEED ?? 2026),
  numRuns: Number(process.env.PROPERTY_RUNS ?? 20_000),
};
const digits = (most: number) =>
  fc.string({ unit: fc.constantFrom(..."00012345678999"), minLength: 1, maxLength: most, size: "max" });
const maybe = (text: fc.Arbitrary<string>) => fc.oneof(fc.constant(""), text);
const joined = (...parts: fc.Arbitrary<string>[]) => fc.tuple(...parts).map((each) => each.join(""));
const sign = fc.constantFrom("", "", "-", "+");
const places = fc.integer({ min: 0, max: 20 });

/** Digits that are as near to halfway between two floats as so few can be. */
const nearlyHalfway = fc
  .tuple(fc.bigInt(2n ** 52n, 2n ** 53n - 1n), fc.integer({ min: -70, max: 20 }), fc.integer({ min: 16, max: 20 }))
  .map(([mantissa, twos, length]) => {
    const exact = String((2n * mantissa + 1n) * (twos < 0 ? 5n ** BigInt(-twos) : 2n ** BigInt(twos)));
    return `${exact.slice(0, length)}e${Math.min(0, twos) + Math.max(0, exact.length - length)}`;
  });

const cell = fc.oneof(
  joined(sign, digits(4), maybe(joined(fc.constantFrom(".", ","), digits(5)))),
  joined(
    sign,
    digits(21),
    maybe(joined(fc.constant("."), digits(21))),
    maybe(joined(fc.constantFrom("e", "E"), sign, digits(3))),
  ),
  fc.tuple(fc.double({ noNaN: true }), places).map(([value, count]) => value.toExponential(count)),
  fc.tuple(fc.integer(), places).map(([value, count]) => (value / 997).toFixed(count)),
  fc
    .tuple(fc.constantFrom(7n, 8n, 31n, 53n, 63n, 64n), fc.bigInt(-2n, 2n), sign)
    .map(([bits, by, sign]) => `${sign}${2n ** bits + by}`),
  nearlyHalfway,
  fc.string({ unit: fc.constantFrom(..."0159.,-+eE :/\0"), maxLength: 6 }),
);

test.each([{}, { decimal: "." }, { decimal: "," }, { nulls: ["-9", "0.1", "1e3"] }])(
  "with %j, whatever is read from bytes is what readCell gives",
  (settings) => {
    const rules = valueRules(settings);
    const number = new PlainNumber(rules);
    const factsBySpelling = new Map();
    const wrong = [];
    let read = 0;
    for (const text of fc.sample(cell, sampling)) {
      if (!number.read(Buffer.from(`-${text}1`), 1, 1 + text.length)) continue;
      read++;
      const [value, gathered] = [readCell(text, rules), new FactGatherer(rules.decimal)];
      gathered.add(text, { ...value, details: 0 }, { line: 1 });
      const facts = [gathered.details, gathered.spellings, gathered.traits & COMMA].join();
      if (!factsBySpelling.has(number.spelling)) factsBySpelling.set(number.spelling, facts);
      const isRight =
        isNumber(value) &&
        Object.is(number.float, value.float) &&
        Object.is(number.float, readCell(text, rules, true).float) &&
        number.isInteger === ((value.traits & INTEGER) !== 0) &&
        (!number.isInteger || BigInt(number.float) + BigInt(number.excess) === value.integer) &&
        (value.details === 0 || (value.details === ROUNDED && !number.keepsDigits)) &&
        factsBySpelling.get(number.spelling) === facts &&
        [...SCALAR_TYPES, "number"].every(
          (requestedType) => !number.fits(requestedType) || readCellAs(text, requestedType, rules),
        );
      if (!isRight) wrong.push(text);
    }
    expect(wrong).toEqual([]);
    expect(factsBySpelling.get(0)).toBe("0,0,0");
    expect(read).toBeGreaterThan(sampling.numRuns / 10);
  },
);

test.each([
  "0",
  " -12 ",
  "1234567890123456789",
  "0.1",
  "-9.3524725704694730",
  "2.78636e-31",
  "1.000000000000000056e-01",
])("%s needs no second reading", (text) => {
  const number = new PlainNumber(valueRules({}));
  expect(number.read(Buffer.from(text), 0, text.length)).toBe(true);
  expect(number.isInteger || number.keepsDigits).toBe(true);
});
