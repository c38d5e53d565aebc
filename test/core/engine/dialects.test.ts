// Each rare dialect, wherever a conversion runs.
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { convertInBucket } from "../../support/bucket-output.ts";
import { cellsOf, workshop } from "../../support/outputs.ts";
import { numbered } from "../input/reading.ts";

const shop = workshop();
const ROWS = 150;
const table = (header: string, row: (n: number) => string, last: string) =>
  `${header}\n${numbered(ROWS, row)}${last}\n`;

// The last row lies past the sample, so what it shows takes another round.
describe.each([
  ["a control character", table("id\x01part", (n) => `${n}\x01nut`, '0\x015" pin'), {}, '5" pin'],
  [
    "a long delimiter",
    table("id +++$+++ part", (n) => `${n} +++$+++ "nut"`, '0 +++$+++ "a\nb"'),
    { delimiter: " +++$+++ " },
    "a\nb",
  ],
  ["whitespace", table(" id  part", (n) => `  ${n}\tnut `, '0   "a b"'), { delimiter: "whitespace" }, "a b"],
  ["single quotes", table("id,part", (n) => `${n},'nut'`, "0,'a,\n''b'"), { quoteChar: "'" }, "a,\n'b"],
  ["a space and an escaped quote", table("id,part,", (n) => `${n},nut,`, '0, "a, \\"b\\"",'), {}, 'a, "b"'],
  ["joined files", table("id\tpart", (n) => `${n}\tnut`, "\ufeffid\tpart\n\ufeff0\tpin"), {}, "pin"],
])("a table with %s", (_, text, given, last) => {
  const settings = { ...given, shardSize: 100 };
  const cells = {
    id: [...Array.from({ length: ROWS }, (_, row) => BigInt(row + 1)), 0n],
    part: [...new Array(ROWS).fill("nut"), last],
  };

  test("converts from gzip, and verifies", async () => {
    expect((await shop.convertAndVerify([gzipSync(text)], settings)).cells).toEqual(cells);
  });

  test("converts in the bucket", async () => {
    const { report, path } = await convertInBucket(text, { ...given, shardSize: 400 });
    expect([report.status, await cellsOf(path)]).toEqual(["succeeded", cells]);
  });
});

describe("the parts of a merge", () => {
  test.each([1, ROWS])("keep quotes as data if one of them shows that they are, after %i rows", async (rows) => {
    const stray = `id\tpart\n${numbered(rows, (n) => `${n}\tnut`)}0\t5" pin\n`;
    const { cells, warnings } = await shop.convertAndVerify(['id\tpart\n1\t"bolt"\n2\t"cap"\n', stray]);
    expect([cells.part[0], cells.part.at(-1)]).toEqual(['"bolt"', '5" pin']);
    expect(warnings).toEqual([expect.stringContaining(`because of line ${rows + 2} of `)]);
  });

  test("all drop opening spaces if one has them before a quote", async () => {
    const { cells } = await shop.convertAndVerify(["id, part\n1, bolt\n2, cap\n", 'id, part\n3, "nut, hex"\n4, pin\n']);
    expect(cells.part).toEqual(["bolt", "cap", "nut, hex", "pin"]);
  });

  test("keep a last column that only one of them fills", async () => {
    const parts = ["1,bolt,\n2,cap,\n", "3,nut,hex\n4,pin,\n"];
    expect((await shop.convertAndVerify(parts)).cells.column_3).toEqual(["", "", "hex", ""]);
    expect((await shop.convertAndVerify(parts.toReversed())).cells.column_3).toEqual(["hex", "", "", ""]);
  });
});

test("a repeat of the header that was kept as a row verifies as one", async () => {
  const { rows } = await shop.convertAndVerify(["word\tlabel\nred\tcolour\nword\tlabel\n\ufeffoak\ttree\n"], {
    header: true,
  });
  expect(rows).toBe(3);
});
