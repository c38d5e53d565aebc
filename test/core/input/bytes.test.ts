import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { bgzfBlock } from "./compressed.ts";
import { numbered, PART_CELLS, PARTS, reader } from "./reading.ts";

const { read, refusal } = reader();
const utf16 = (text: string): Buffer => Buffer.from(text, "utf16le");

describe("encodings", () => {
  test.each([
    ["utf-8", Buffer.from(`\ufeff${PARTS}`)],
    ["utf-16le", utf16(`\ufeff${PARTS}`)],
    ["utf-16be", utf16(`\ufeff${PARTS}`).swap16()],
  ])("a byte-order mark selects %s, and is no part of the first name", async (encoding, bytes) => {
    expect(await read(bytes)).toMatchObject({ cells: PART_CELLS, dialect: { encoding }, warnings: [] });
  });

  test("Windows-1252 is refused at its first odd line, and read with its € once named", async () => {
    const bytes = Buffer.from("id\tprice\n1\tfree\n2\t5 \x80\n", "latin1");
    expect(await refusal(bytes)).toMatchObject({ line: 3, message: expect.stringContaining("--encoding") });
    expect((await read(bytes, { encoding: "windows-1252" })).cells.price).toEqual(["free", "5 €"]);
  });

  test("text that is invalid in the named encoding is refused at its line", async () => {
    const bytes = Buffer.from("id\tword\n1\t\x82\xa0\n2\t\x82\n", "latin1");
    const failure = await refusal(bytes, { encoding: "shift_jis" });
    expect(failure).toMatchObject({ line: 3, message: expect.stringContaining("not valid shift_jis") });
  });

  test("invalid text is placed on its line where lines end in CR", async () => {
    const bytes = Buffer.from("id\tword\r1\t\x82\xa0\r2\t\x82\r", "latin1");
    expect(await refusal(bytes, { encoding: "shift_jis" })).toMatchObject({ line: 3 });
  });

  test("an invalid name in the header is refused too", async () => {
    expect(await refusal(Buffer.from("id\tcaf\xe9\n1\t2\n", "latin1"))).toMatchObject({ line: 1 });
  });

  test("UTF-16 with no mark is never guessed", async () => {
    expect((await refusal(utf16(PARTS))).message).toContain("--encoding utf-16le");
    expect((await read(utf16(PARTS), { encoding: "utf-16le" })).cells).toEqual(PART_CELLS);
  });

  test("an unknown encoding is an error in the settings", async () => {
    expect(await refusal(PARTS, { encoding: "utf-9" })).toMatchObject({ kind: "settings" });
  });
});

describe("gzip", () => {
  const pieces = [PARTS.slice(0, 20), PARTS.slice(20), ""];

  test("every member is read, even where one ends inside a row", async () => {
    const { cells, dialect } = await read(Buffer.concat(pieces.map((piece) => gzipSync(piece))));
    expect([cells, dialect.compression]).toEqual([PART_CELLS, "gzip"]);
  });

  test("a byte-order mark inside gzip counts", async () => {
    expect((await read(gzipSync(utf16(`\ufeff${PARTS}`)))).cells).toEqual(PART_CELLS);
  });

  test.each(["", "585902006162"])("BGZF with the other fields %j needs its closing block", async (fields) => {
    const blocks = pieces.map((piece) => bgzfBlock(piece, fields));
    expect((await read(Buffer.concat(blocks))).cells).toEqual(PART_CELLS);
    for (const padding of [0, 9]) {
      const cut = Buffer.concat([...blocks.slice(0, -1), Buffer.alloc(padding)]);
      expect((await refusal(cut)).message).toContain("closing block is missing");
    }
  });

  test("gzip may follow BGZF", async () => {
    const joined = Buffer.concat([bgzfBlock(PARTS.slice(0, 20)), bgzfBlock(""), gzipSync(PARTS.slice(20))]);
    expect((await read(joined)).cells).toEqual(PART_CELLS);
  });

  test.each([4, 5000])("a file that lacks its last %i bytes is an error, never a shorter table", async (missing) => {
    const whole = gzipSync(numbered(50_000, (n) => `${n}\t${n * n}`));
    expect((await refusal(whole.subarray(0, -missing))).message).toContain("cut short or damaged");
  });

  test("zeros may follow the last member, and nothing else", async () => {
    const followedBy = (text: string): Buffer => Buffer.concat([gzipSync(PARTS), Buffer.from(text)]);
    expect((await read(followedBy("\0\0\0\0"))).cells).toEqual(PART_CELLS);
    expect((await refusal(followedBy("4\tnut\t1\n"))).message).toContain("damaged");
    expect((await refusal(followedBy("\0\0\0\0more"))).message).toContain("damaged");
  });
});

describe("edges", () => {
  test.each(["", "\ufeff", "\n\r\n\n"])("%j is an empty file", async (text) => {
    expect(await refusal(text)).toMatchObject({ kind: "input", message: expect.stringContaining("empty") });
  });

  test.each([
    ["HDF5 already", "894844460d0a1a0a"],
    ["UTF-32", "fffe000061000000"],
    ["NUL bytes", "0100000002000000"],
  ])("a file that is no text is refused as %s", async (what, hex) => {
    expect((await refusal(Buffer.from(hex, "hex"))).message).toContain(what);
  });

  test("a header alone gives empty datasets with --header, and a warning without", async () => {
    expect(await read("id\tpart\n", { header: true })).toMatchObject({ rows: 0, cells: { id: [], part: [] } });
    expect((await read("id\tpart\n")).warnings).toEqual([expect.stringContaining("--header")]);
  });

  test("a table over the column limit is refused", async () => {
    const failure = await refusal(`${"1\t".repeat(250_000)}1\n`);
    expect(failure).toMatchObject({ kind: "limit", line: 1, message: expect.stringContaining("250,000") });
  });

  test("a NUL in text comes back, with a warning that other readers see a symbol", async () => {
    const { cells, warnings } = await read("id\tpart\n1\tbo\0lt\n");
    expect([cells.part, warnings]).toEqual([["bo\0lt"], [expect.stringContaining("1 NUL byte")]]);
  });
});

test("a line of nothing but spaces is an empty line", async () => {
  const spaced = `${PARTS.replace("\n", "\n  \r\n")} \n   `;
  expect(await read(spaced)).toMatchObject({ cells: PART_CELLS, warnings: [] });
});
