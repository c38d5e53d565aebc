import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { workshop } from "../../support/outputs.ts";

const shop = workshop();

const [HEADER, BOLT, NUT] = ["part\tcount\n", "bolt\t4\nscrew\t5\n", "nut\t9\npin\t2\n"];
const CELLS = { part: ["bolt", "screw", "nut", "pin"], count: [4n, 5n, 9n, 2n] };

describe.each([
  ["plain", (text: string) => text],
  ["compressed", (text: string) => gzipSync(text)],
])("%s parts", (_, pack) => {
  test.each([
    ["empty ones first, between and last", ["", HEADER + BOLT, "\n", "\ufeff", HEADER + NUT, ""]],
    ["header-only ones", [HEADER, HEADER + BOLT, HEADER.trim(), HEADER + NUT, HEADER]],
    ["a header-only one in another dialect", [HEADER + BOLT, '"part","count"\r\n', HEADER + NUT]],
  ])("with %s add no rows and no message", async (_, parts) => {
    expect(await shop.convertAndVerify(parts.map(pack))).toMatchObject({ cells: CELLS, warnings: [], notes: [] });
  });

  test.each([
    ["above its rows", [HEADER + BOLT, NUT], "1 part"],
    ["and nothing else", ["", HEADER, BOLT, NUT], "2 parts"],
    ["before parts of one row", [`${HEADER}bolt\t4\n`, "screw\t5", '"nut"\t9\n', "pin,2\n"], "3 parts"],
  ])("take the header that only the first has %s", async (_, parts, count) => {
    expect(await shop.convertAndVerify(parts.map(pack))).toMatchObject({
      cells: CELLS,
      warnings: [],
      notes: [expect.stringContaining(`its header also serves for ${count} with none`)],
    });
  });
});

test("settings find columns by the first part's names", async () => {
  const { cells } = await shop.convertAndVerify([HEADER + BOLT, NUT], {
    header: true,
    select: ["count"],
    types: { count: "int8" },
  });
  expect(cells).toEqual({ count: [4, 5, 9, 2] });
});

test("a header of two lines serves too, and takes no row from a part that lacks it", async () => {
  const heading = `${HEADER}name\tpieces\n`;
  expect(
    (await shop.convertAndVerify([heading + BOLT, heading, '"nut"\t9\npin\t2\n'], { headerLines: 2 })).cells,
  ).toEqual(CELLS);
});

test("quoted parts and sentence pairs with no header keep every first row", async () => {
  const quoted = await shop.convertAndVerify([
    '"part","count"\n"bolt",4\n"screw",5\n',
    '"nut",9\n"pin",2\n',
    '"part",count\n',
  ]);
  expect(quoted.cells).toEqual(CELLS);
  const pair = (n: number) => `She have ${n} books on her shelf at home.\tShe has ${n} books on her shelf at home.\n`;
  const { rows, warnings } = await shop.convertAndVerify([pair(1) + pair(2), pair(3) + pair(4), pair(5)]);
  expect([rows, warnings]).toEqual([5, []]);
});

test("an empty part needs no footer", async () => {
  const { cells } = await shop.convertAndVerify([`${HEADER}${BOLT}end\n`, "", `${HEADER}${NUT}end\n`], {
    skipFooter: 1,
  });
  expect(cells).toEqual(CELLS);
});

test("a first row of text that could be a header is kept, with a warning", async () => {
  const { cells, warnings } = await shop.convertAndVerify(["name\tcity\nAda\tLondon\n", "Bob\tParis\nCy\tRome\n"], {
    header: true,
  });
  expect(cells).toEqual({ name: ["Ada", "Bob", "Cy"], city: ["London", "Paris", "Rome"] });
  expect(warnings).toEqual([expect.stringMatching(/first row of .* was taken as data, a close call/)]);
});

test.each([
  [
    "other names",
    [HEADER + BOLT, `item\tsize\n${NUT}`],
    /only the first has “part”, “count”, and only the second “item”/,
  ],
  ["a header that the first lacks", [BOLT, HEADER + NUT], /--header or --no-header if both or neither have a header/],
  ["another width", [HEADER + BOLT, "nut\t9\t1\n"], /one has 2 columns and the other 3/],
  ["nothing at all", ["", "\n"], /every part is empty/],
])("parts with %s are refused", async (_, parts, message) => {
  await expect(shop.convertAndVerify(parts)).rejects.toThrow(message);
});

test("a part that is not sampled still decides its column's type", async () => {
  const parts = Array.from({ length: 60 }, (_, at) => `${HEADER}bolt\t${at === 31 ? "x" : 100 + at}\nnut\t1\n`);
  const { cells } = await shop.convertAndVerify(parts);
  expect(cells.count).toEqual(parts.flatMap((_, at) => [at === 31 ? "x" : String(100 + at), "1"]));
});
