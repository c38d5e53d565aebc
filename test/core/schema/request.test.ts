import { describe, expect, test } from "vitest";
import { lines, numbered, reader } from "../input/reading.ts";

const { read, refusal } = reader();
const naming = (text: string) => [expect.stringContaining(text)];
const column = (...cells: string[]): string => lines("id\tx", ...cells.map((cell, at) => `${at}\t${cell}`));

describe("a column's type", () => {
  test.each([
    [["1", " -2 ", "9223372036854775807"], "int64", [1n, -2n, 2n ** 63n - 1n]],
    [[".5", "1e+05", "-Inf", "3"], "float64", [0.5, 1e5, Number.NEGATIVE_INFINITY, 3]],
    [["1", "", "NA", "n/a", "null", "\\N"], "float64", [1, ...Array.from({ length: 5 }, () => Number.NaN)]],
    [["true", "FALSE"], "bool", [true, false]],
  ])("for %j is %s", async (cells, type, values) => {
    expect(await read(column(...cells))).toMatchObject({ types: ["int64", type], cells: { x: values }, warnings: [] });
  });

  test.each([
    ["leading zeros", ["007", "12"]],
    ["an integer past int64", ["9223372036854775808", "1"]],
    ["a gap beside an integer that float64 would round", ["9007199254740993", ""]],
    ["dates", ["2024-01-15", "2024-02-01"]],
    ["booleans with a gap", ["true", ""]],
    ["no values", ["", "NA"]],
    ["words such as NA", ["NA", "null", " oak "]],
  ])("is text, exactly as written, for %s", async (_, cells) => {
    expect(await read(column(...cells))).toMatchObject({ cells: { x: cells }, warnings: [] });
  });

  test("is text because of one cell, which a warning names and --null mends", async () => {
    const text = column("1", "2", ".", "4");
    expect((await read(text)).warnings).toEqual(naming("“.” on line 4"));
    expect(await read(text, { nulls: ["."] })).toMatchObject({ cells: { x: [1, 2, Number.NaN, 4] }, notes: [] });
  });

  test("is decided by the last row too, which --type finds", async () => {
    const text = `id\tx\n${numbered(500, (n) => `${n}\t${n}`)}Total\t9\n`;
    expect(await read(text)).toMatchObject({ types: ["text", "int64"], warnings: naming("“Total” on line 502") });
    expect(await refusal(text, { types: { 1: "float64" } })).toMatchObject({ line: 502 });
  });

  test("can be given, and a cell that does not fit is a bad row", async () => {
    const given = await read(column("007", "255"), { types: { x: "uint8", id: "text" } });
    expect([given.types, given.cells.x?.map(Number)]).toEqual([
      ["text", "uint8"],
      [7, 255],
    ]);
    const failure = await refusal(column("1", "256"), { types: { x: "uint8" } });
    expect(failure).toMatchObject({ line: 3, message: expect.stringContaining("does not fit uint8") });
  });

  test("is text throughout with --all-text", async () => {
    expect((await read(column("1.50"), { allText: true })).cells).toEqual({ id: ["0"], x: ["1.50"] });
  });
});

describe("decimal commas", () => {
  test("make numbers where no cell could be a thousands group", async () => {
    const reading = await read(lines('"";"x"', '"1";1,5', '"2";-2,25'));
    expect(reading).toMatchObject({ cells: { x: [1.5, -2.25] }, warnings: [] });
  });

  test("make one column, where its name has no comma", async () => {
    expect((await read(lines("mass", "1,5", "2,05"))).cells).toEqual({ mass: [1.5, 2.05] });
  });

  test("stay text where they could group thousands, until --decimal says", async () => {
    const text = column("1,234", "5");
    expect(await read(text)).toMatchObject({ cells: { x: ["1,234", "5"] }, warnings: naming("--decimal") });
    expect((await read(text, { decimal: "," })).cells.x).toEqual([1.234, 5]);
    expect((await read(text, { decimal: "." })).cells.x).toEqual([1234n, 5n]);
  });

  test("stay text beside lists of numbers", async () => {
    const text = lines("colour\tstarts", "255,0,0\t0,35", "0,0,255\t0,4120");
    expect((await read(text, { header: true })).warnings).toEqual(naming("may be a list"));
    expect(await read(text, { header: true, decimal: "." })).toMatchObject({ types: ["text", "text"], warnings: [] });
  });
});
