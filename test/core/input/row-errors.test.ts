import { describe, expect, test } from "vitest";
import type { Settings } from "../../../core/job/settings.ts";
import { lines, numbered, PART_CELLS, PARTS, reader } from "./reading.ts";

const { read, refusal } = reader();
const READS = numbered(6, (n) => `r${n}\t99\tref\t${n}\tTTAG`);

describe("a row of the wrong width", () => {
  test("stops the job with its line, both counts and its text", async () => {
    const { line, message } = await refusal(`${PARTS}4\tnut\n`);
    expect(line).toBe(5);
    expect(message).toContain("expected 3 tab-separated cells, found 2: “4\\tnut”");
  });

  test("goes to the rejects file with --bad-rows skip", async () => {
    const reading = await read(`${PARTS}4\tnut\n5\ta\tb\tc\n`, { badRows: "skip" });
    expect(reading).toMatchObject({ cells: PART_CELLS, skippedRows: 2, warnings: [expect.stringContaining("line 5")] });
    expect(reading.rejected).toBe(
      lines(
        "line\treason\trow",
        "5\texpected 3 tab-separated cells, found 2\t4\\tnut",
        "6\texpected 3 tab-separated cells, found 4\t5\\ta\\tb\\tc",
      ),
    );
  });

  test("is filled with --bad-rows pad if it is short, and never cut if it is long", async () => {
    const reading = await read(`${PARTS}4\tnut\n`, { badRows: "pad" });
    expect(reading).toMatchObject({ paddedRows: 1, cells: { weight: [0.25, 12.5, -3, Number.NaN] } });
    expect(await refusal(`${PARTS}4\ta\tb\tc\n`, { badRows: "pad" })).toMatchObject({ line: 5 });
  });

  const remedies: [remedy: string, text: string, settings: Settings, rows: number][] = [
    ["--comment '#'", `${READS}###\n${READS}`, { comment: "#" }, 12],
    ["--comment '@'", `@HD\tVN:1.6\n@SQ\tSN:ref\tLN:45\n${READS}`, { comment: "@" }, 6],
    ["--skip-lines 1", `track\tname=a\n${READS}`, { skipLines: 1 }, 6],
    ["--header", `7\t9\n${numbered(4, (n) => `${n}\t5\t6`)}`, { header: true }, 4],
    ["--bad-rows pad to", `${READS}r7\t99\tref\t7\tTTAG\tNM:i:0\n`, { badRows: "pad" }, 7],
    [
      "--bad-rows pad with --columns",
      `${numbered(200, (n) => `${n}\t5`)}1\t2\t3\n`,
      { badRows: "pad", columns: ["a", "b", "c"] },
      201,
    ],
    ["--escapes backslash", `${PARTS}4\ta\\\tb\t1\n`, { escapes: "backslash" }, 4],
    ["--quotes none", `${PARTS}4\t"nut\t1"\n`, { quotes: "none" }, 4],
    ["--skip-footer 3", `${PARTS}Source: made up\n\nPage 1\n\n`, { skipFooter: 3 }, 3],
    ["--header-lines 2", PARTS.replace("\n", "\ncount\n"), { headerLines: 2 }, 3],
    [
      "--bad-rows pad with --columns to name all 4",
      `${PARTS}4\tnut\n5\tpin\t1\t2\n`,
      { badRows: "pad", columns: [..."abcd"] },
      5,
    ],
    ["--quotes csv", `${PARTS}4\t5" nail\t1\n5\t"a\tb"\t1\n`, { quotes: "csv" }, 5],
  ];
  test.each(remedies)("is mended by %s where the message says so", async (remedy, text, settings, rows) => {
    expect((await refusal(text)).message).toContain(remedy);
    expect((await read(text, settings)).rows).toBe(rows);
  });
});

test.each([
  ["--quotes none", 'id,part,weight\n1,bolt,2\n2,"nut"\n3,pin,4\n'],
  ["--escapes", `${PARTS}4\tC:\\;D\n`],
  ["--bad-rows skip", `a\tb\tc\td\n${numbered(5, (n) => `${n}\t1`)}`],
  ["--bad-rows skip", 'id,"a"b\n1,2\n'],
  ["second table", `${PARTS}4\tnut\n5\tpin\t1\n`],
])("a message leaves out %s where it cannot help", async (remedy, text) => {
  expect((await refusal(text)).message).not.toContain(remedy);
});

describe("a second table of another width", () => {
  const TANKS = `\ntank\tlitres\n${numbered(40, (n) => `T${n}\t${n}`)}`;

  test("is named with its line, and the flag that reads the larger table", async () => {
    const { line, message } = await refusal(PARTS + TANKS);
    expect([line, message]).toEqual([6, expect.stringMatching(/second table.*--skip-lines 5 /)]);
    expect(message).not.toContain("--skip-footer");
    expect(await read(PARTS + TANKS, { skipFooter: 41 })).toMatchObject({ cells: PART_CELLS, warnings: [] });
    expect(await read(PARTS + TANKS, { skipLines: 5 })).toMatchObject({ names: ["tank", "litres"], rows: 40 });
  });

  test("is named where it has a title, and holds nothing but text", async () => {
    const text = lines("name\tcity", "Ada\tOslo", "Bo\tLima", "", "Teams", "team\tsport\tleague", "Owls\tpolo\tnorth");
    expect((await refusal(text)).message).toMatch(/^line 5.*second table.*--skip-footer 3 .*--skip-lines 5 /);
  });

  test("is named far below the start too", async () => {
    const { line, message } = await refusal(PARTS + numbered(9000, (n) => `${n}\tnut\t1`) + TANKS);
    expect([line, message]).toEqual([9006, expect.stringContaining("second table")]);
  });
});

describe("a cell that does not fit its type", () => {
  const remedies: [cell: string, remedy: string, settings: Settings][] = [
    ["X", "the type text in place of int8", { types: { x: "text" } }],
    ["300", "the type int64 in place of int8", { types: { x: "int64" } }],
    ["NA", "the type float64 in place of int8", { types: { x: "float64" } }],
    [".", "--null='.' and the type float64", { types: { x: "float64" }, nulls: ["."] }],
    ["Total", "--skip-footer 1", { types: { x: "int8" }, skipFooter: 1 }],
  ];
  test.each(remedies)(
    "such as %s is mended by %s, and only a mark is called missing",
    async (cell, remedy, settings) => {
      const text = lines("id\tx", "a\t1", "b\t2", `c\t${cell}`);
      const { message } = await refusal(text, { types: { x: "int8" } });
      expect([message, message.includes("--null")]).toEqual([expect.stringContaining(remedy), cell === "."]);
      expect((await read(text, settings)).cells.id?.slice(0, 2)).toEqual(["a", "b"]);
    },
  );

  test("names --header-lines where it is a unit", async () => {
    const { message } = await refusal(PARTS.replace("\n", "\n\t\tkg\n"), { matrix: ["x=3"] });
    expect(message).toContain("--header-lines 2");
  });
});
