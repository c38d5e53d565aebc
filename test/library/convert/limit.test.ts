import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGzip, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { neededStart } from "../../../core/engine/plan/limited-stream.ts";
import { makePlan } from "../../../core/engine/plan/plan.ts";
import { PLAIN } from "../../../core/input/bytes/unpack.ts";
import { bufferSource } from "../../../core/job/source.ts";
import { convert } from "../../../library/convert/convert.ts";
import { SIZING } from "../../../library/threads/assemble.ts";
import { verify } from "../../../library/verify/verify.ts";
import { tarOf, zipOf } from "../../support/archives.ts";
import { convertInBucket } from "../../support/bucket-output.ts";
import { BIN, cellsOf, workshop } from "../../support/outputs.ts";

const { path } = workshop();

const HEADER = "id\tword\n";
const lines = (from, to) => Array.from({ length: to - from }, (_, at) => `${from + at}\tw${from + at}\n`).join("");
const rowsUpTo = (count) => ({
  id: Array.from({ length: count }, (_, row) => BigInt(row)),
  word: Array.from({ length: count }, (_, row) => `w${row}`),
});

function saved(bytes) {
  const input = path("table.tsv");
  writeFileSync(input, bytes);
  return input;
}

/** Converts and verifies. */
async function limited(parts, settings) {
  const [inputs, output] = [parts.map(saved), path("first.h5")];
  const report = await convert(inputs, { ...settings, output });
  expect(await verify(inputs, output)).toContain("in every cell");
  return { report, cells: await cellsOf(output) };
}

const FORMS = { plain: (text) => Buffer.from(text), gzip: (text) => gzipSync(text) };

describe.each(Object.entries(FORMS))("of a %s file", (_, form) => {
  test.each([
    [1, 1e6],
    [7, 1],
    [8000, 9000],
    [8000, 1e7],
  ])("the first %d rows are kept, in shards of %d bytes, and nothing after them counts", async (limit, shardSize) => {
    const text = `${HEADER}${lines(0, limit)}text\tw\none\ttoo\tmany\n${lines(0, 50_000)}"never closed`;
    const bytes = form(Buffer.concat([Buffer.from(text), Buffer.of(0xff, 0x0a)]));
    const settings = { limit, shardSize, header: true };
    const { report, cells } = await limited([bytes], settings);
    expect(cells).toEqual(rowsUpTo(limit));
    expect(report).toMatchObject({ rows: limit, warnings: [], source: { bytes: bytes.length } });
    expect(report.dialect.compression).toBe(form === FORMS.gzip ? "gzip" : "none");
    expect(await cellsOf((await convertInBucket(bytes, settings)).path)).toEqual(cells);
  });

  test("the header is judged by more rows than are kept", async () => {
    expect((await limited([form(HEADER + lines(0, 99))], { limit: 1 })).cells).toEqual(rowsUpTo(1));
  });

  test.each([5, 6, 1000])("a limit of %d on five rows keeps them all, and not their footer", async (limit) => {
    expect((await limited([form(`${HEADER}${lines(0, 5)}(5 rows)\n`)], { limit })).cells).toEqual(rowsUpTo(5));
  });

  test("a bad row within the limit is an error on its own line", async () => {
    const bytes = form(`${HEADER}${lines(0, 30_000)}short\n${lines(0, 30_000)}`);
    await expect(limited([bytes], { limit: 30_001 })).rejects.toMatchObject({ kind: "input", line: 30_002 });
    expect((await convertInBucket(bytes, { limit: 30_001 })).report.error).toMatchObject({ line: 30_002 });
  });

  test("skipped rows, comments and empty lines do not count, and only earlier rows are rejected", async () => {
    const text = `${HEADER}${lines(0, 3)}short\n\n#remark\nx\tw\n${lines(3, 6)}later\n${lines(6, 9)}`;
    const settings = { limit: 6, badRows: "skip", comment: "#", types: { id: "int64" } };
    const { report, cells } = await limited([form(text)], settings);
    expect(cells).toEqual(rowsUpTo(6));
    expect(readFileSync(report.rejects, "utf8").match(/^\d+/gm)).toEqual(["5", "8"]);
  });

  test("the limit counts rows, which are lines once quotes within it prove to be data", async () => {
    const text = `${HEADER}${lines(0, 8000)}1\t"two\n2\tlines"\n${lines(0, 5)}3\t5" nail\n${lines(0, 8000)}`;
    const lastWords = async (limit) => (await limited([form(text)], { limit })).cells.word.slice(8000);
    expect(await lastWords(8002)).toEqual(['"two', 'lines"']);
    expect((await limited([form(text)], { limit: 8002, quotes: "csv" })).cells.word.slice(8000)).toEqual([
      "two\n2\tlines",
      "w0",
    ]);
    const asData = ['"two', 'lines"', "w0", "w1", "w2", "w3", "w4", '5" nail', "w0"];
    expect(await lastWords(8009)).toEqual(asData);
    const inBucket = await convertInBucket(form(text), { limit: 8009, shardSize: 50_000 });
    expect((await cellsOf(inBucket.path)).word.slice(8000)).toEqual(asData);
  });

  test("empty lines of one column are rows if any row follows, however far down", async () => {
    const output = path("first.h5");
    await convert(saved(form(`word\na\n${"\n".repeat(300_000)}b\n`)), { limit: 3, header: true, output });
    expect(await cellsOf(output)).toEqual({ word: ["a", "", ""] });
  });

  test("a GCT is not called short", async () => {
    const text = `#1.2\n3\t1\nName\tDescription\ts\n${"g\td\t1\n".repeat(3)}`;
    expect((await limited([form(text)], { limit: 2 })).report).toMatchObject({ rows: 2, warnings: [] });
  });

  test.each([4, 10, 11, 25, 99])("a merge has %d rows at most, over all its parts", async (limit) => {
    const parts = [
      form(HEADER + lines(0, 10)),
      HEADER + lines(10, 20),
      form(lines(20, 30)),
      form(HEADER + lines(30, 40)),
    ];
    expect((await limited(parts, { limit })).cells).toEqual(rowsUpTo(Math.min(limit, 40)));
  });

  test("a merge's later part is not read past its head", async () => {
    const later = form(`${HEADER}${lines(0, 90_000)}short\n`).subarray(0, -3);
    expect((await limited([form(HEADER + lines(0, 10)), later], { limit: 8 })).cells).toEqual(rowsUpTo(8));
  });
});

test.each([300, 40_000])(
  "gzip of %d rows that is cut short is an error only before the last wanted row",
  async (rows) => {
    const whole = gzipSync(HEADER + lines(0, rows));
    const half = whole.subarray(0, whole.length / 2);
    expect((await limited([half], { limit: rows / 4 })).cells).toEqual(rowsUpTo(rows / 4));
    expect((await convertInBucket(half, { limit: rows / 4 })).report).toMatchObject({ rows: rows / 4 });
    await expect(limited([half], { limit: rows })).rejects.toThrow("cut short");
    expect((await convertInBucket(half, { limit: rows })).report.error.message).toContain("cut short");
  },
);

test.each([
  ["zip", zipOf],
  ["compressed tar", (files) => gzipSync(tarOf(files))],
])("the table in a %s is limited, here and in a bucket", async (_, pack) => {
  const archive = pack({ "a.tsv": `${HEADER}${lines(0, 40_000)}short\n` });
  expect((await limited([archive], { limit: 50 })).cells).toEqual(rowsUpTo(50));
  expect(await cellsOf((await convertInBucket(archive, { limit: 50 })).path)).toEqual(rowsUpTo(50));
});

test.each(["plain", "gzip"])("a %s pipe that never ends is closed", async (form) => {
  const output = path("piped.h5");
  const child = spawn(process.execPath, [BIN, "convert", "-", "-o", output, "-q", "--limit", "60000"]);
  function* endless() {
    yield HEADER;
    for (let row = 0; ; row += 1000) yield lines(row, row + 1000);
  }
  const stages = [Readable.from(endless()), ...(form === "gzip" ? [createGzip()] : []), child.stdin];
  const [[status]] = await Promise.all([once(child, "close"), expect(pipeline(stages)).rejects.toThrow()]);
  expect(status).toBe(0);
  expect(await cellsOf(output)).toEqual(rowsUpTo(60_000));
});

describe("how much is read", () => {
  const TEXT = Buffer.from(HEADER + lines(0, 400_000));
  const inputOf = (text) => ({ name: "a", bytes: TEXT.length, byteFormat: PLAIN, text });

  test("a plan reads only the start of a file, and the end where a footer would be", async () => {
    const source = bufferSource(TEXT);
    const reads = [];
    const read = (into, at) => source.read(into, at).then(() => void reads.push([at, at + into.length]));
    const { tables } = await makePlan([inputOf({ ...source, read })], { limit: 1000 }, SIZING);
    expect(tables[0].ranges.at(-1).to).toBe((HEADER + lines(0, 1000)).length);
    expect(reads.filter(([from, to]) => to > 200_000 && from < TEXT.length - 5000)).toEqual([]);
  });

  test("of a stream, little more than the rows is kept", async () => {
    async function* open() {
      for (let at = 0; at < TEXT.length; at += 1000) yield TEXT.subarray(at, at + 1000);
    }
    const start = await neededStart({ name: "a", open }, {}, 100_000);
    let bytes = 0;
    for await (const piece of start.open()) bytes += piece.length;
    const beyond = bytes - (HEADER + lines(0, 100_000)).length;
    expect([beyond > 0, beyond < 200_000]).toEqual([true, true]);
  });

  test("a count that would pass what one function can read is refused", async () => {
    const plan = (limit) => makePlan([inputOf(bufferSource(TEXT))], { limit }, { ...SIZING, maxCountedBytes: 1e5 });
    await expect(plan(1000)).resolves.toBeDefined();
    await expect(plan(100_000)).rejects.toMatchObject({ kind: "limit" });
  });
});
