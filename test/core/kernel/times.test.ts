import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Random } from "../../../bench/shapes/random.ts";
import { readTime, readTimestamp } from "../../../core/input/cells/time.ts";
import { cellsOf, workshop } from "../../support/outputs.ts";

const shop = workshop();

const DATES = [
  "2024-02-29",
  "1900/2/28",
  "20231231",
  "7.11.1999",
  "12/11/68",
  "31-Dec-2024",
  "5 september 99",
  "Jan 31, 0001",
  "9999-12-31",
];
const CLOCKS = ["", "T23:59:59", " 5:03 PM", ", 12:00:01.25am", "T010203,123456", ":00:00:00.120000000000"];

function mangled(random: Random, text: string): string {
  const at = random.below(text.length + 1);
  return text.slice(0, at) + random.pick(["", "", ..."0123456789 -/.,:TZzapm+"]) + text.slice(at + random.below(2));
}

test.each([
  ["dmy", ["Z", " UTC", "+01:00", " -0530", "+23"]],
  ["mdy", [""]],
] as const)(
  "the kernel takes the same cells for times as the plain parser, and reads them alike: %s",
  async (order, zones) => {
    const random = new Random(11);
    const cells = Array.from({ length: 40_000 }, () => {
      let text = random.pick(DATES) + random.pick(CLOCKS) + random.pick(zones);
      for (let changes = random.below(3); changes > 0; changes--) text = mangled(random, text);
      return text;
    }).filter((cell) => {
      // A column cannot mix zones, nor hold nanoseconds in every year. Counts since 1970 have a test of their own.
      const time = readTime(cell, order);
      if (time === undefined) return readTimestamp(cell, order, {}) === undefined;
      return time.hasZone === (order === "dmy") && time.nanoseconds % 1000 === 0;
    });
    const text = `row\tv\n${cells.map((cell, row) => `${row}\t${cell}\n`).join("")}`;
    const { row, v } = await cellsOf(
      await shop.convert(text, "--type", "v=timestamp", "--date-order", order, "--bad-rows", "skip"),
    );
    const read = new Map(row.map((at, index) => [Number(at), readTime(String(v[index]), order)]));
    expect(cells.filter((cell, at) => JSON.stringify(read.get(at)) !== JSON.stringify(readTime(cell, order)))).toEqual(
      [],
    );
    expect(read.size).toBeGreaterThan(cells.length / 5);
    expect(read.size).toBeLessThan(cells.length * 0.8);
  },
);

test.each([
  ["2###-0#-1#", "days"],
  ["19##-1#-3# 00:00:00", "days"],
  ["2###-02-2#T2#:##:##", "seconds"],
  ["####-0#-#1 1#:5#:##,###Z", "milliseconds"],
  ["202#-0#-0#T0#:00:0#.000000#00", "nanoseconds"],
  ["202#-0#-0#T0#:00:0#.#####-05:30", "microseconds"],
  ["202#-0#-0# 00:00:00 +0#00", "seconds"],
  ["202#-0#-0# 1#:00:00 PM", "seconds"],
])("a run of times spelled %s is read as each is alone, in %s", async (spelling, unit) => {
  const random = new Random(12);
  const cells = Array.from({ length: 10_000 }, () => {
    const text = spelling.replaceAll("#", () => String(random.below(10)));
    // A changed cell that is still a time could change the column's zone or unit.
    const changed = text.replace(random.pick([...text]), random.pick([..."/:;x"]));
    return random.oneIn(9) ? "" : random.oneIn(9) && !readTime(changed, "dmy") ? changed : text;
  });
  expect(cells.filter((cell) => readTime(cell, "dmy")).length).toBeGreaterThan(100);
  const text = `row\tv\n${cells.map((cell, row) => `${row}\t${cell}\n`).join("")}`;
  const output = await shop.convert(text, "--type", "v=timestamp", "--bad-rows", "skip");
  const { row, v } = await cellsOf(output);
  expect(row.map((at, index) => [Number(at), readTime(String(v[index]), "dmy")])).toEqual(
    cells.flatMap((cell, at) => (cell === "" || readTime(cell, "dmy") ? [[at, readTime(cell, "dmy")]] : [])),
  );
  expect(readFileSync(output).includes(`${unit} since 1970`)).toBe(true);
});
