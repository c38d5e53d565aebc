import fc from "fast-check";
import { expect, test } from "vitest";
import { isoCells } from "../../../core/encodings/support/iso-times.ts";
import { stringsOf } from "../../../core/hdf5/read/cells.ts";

const [FIRST_DAY, END_DAY] = [-719_162, 2_932_897];
const DAYS = { countsDays: true, places: 0, isUtc: false };

function textOf(counts: bigint[], form) {
  const cells = isoCells(BigInt64Array.from(counts).buffer, form);
  return cells && stringsOf(cells);
}

test("dates are those of Date, on every day of 400 years and at both ends of the range", () => {
  const days = [FIRST_DAY, END_DAY - 1, ...Array.from({ length: 146_097 }, (_, day) => day - 70_000)];
  const expected = days.map((day) => new Date(day * 86_400_000).toISOString().slice(0, 10));
  expect(textOf(days.map(BigInt), DAYS).join() === expected.join()).toBe(true);
  expect(expected.slice(0, 2)).toEqual(["0001-01-01", "9999-12-31"]);
});

test.each([0, 3, 6, 9])("times with %i places are exact, before 1970 too", (places) => {
  const perSecond = 10n ** BigInt(places);
  const [min, max] = [FIRST_DAY, END_DAY].map((day) => BigInt(day * 86_400) * perSecond);
  const counts = fc.bigInt(places === 9 ? { min: 1n - 2n ** 63n, max: 2n ** 63n - 1n } : { min, max: max - 1n });
  fc.assert(
    fc.property(counts, (count) => {
      const fraction = ((count % perSecond) + perSecond) % perSecond;
      const whole = new Date(Number((count - fraction) / perSecond) * 1000).toISOString().slice(0, 19);
      const expected = `${whole}${places > 0 ? `.${String(fraction).padStart(places, "0")}` : ""}Z`;
      expect(textOf([count], { countsDays: false, places, isUtc: true })).toEqual([expected]);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test("a gap is empty, a day in UTC has a clock, and a year outside 1 to 9999 is refused", () => {
  expect(textOf([-(2n ** 63n), 1n], { ...DAYS, isUtc: true })).toEqual(["", "1970-01-02T00:00:00Z"]);
  for (const day of [FIRST_DAY - 1, END_DAY, 2 ** 62]) expect(textOf([BigInt(day)], DAYS)).toBeUndefined();
});
