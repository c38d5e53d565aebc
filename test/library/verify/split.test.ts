import fc from "fast-check";
import { expect, test } from "vitest";
import { describeRowError } from "../../../core/input/errors/describe.ts";
import { readRows } from "../../../core/input/rows/reference.ts";
import { Cells, KEPT_CELLS, RowList } from "../../../library/verify/source/grid.ts";
import { piecesOf } from "../../../library/verify/source/pieces.ts";
import { splitPlainLines } from "../../../library/verify/source/plain-lines.ts";
import { SourceRows } from "../../../library/verify/source/rows.ts";
import { Splitter } from "../../../library/verify/source/split.ts";
import { sourceRows } from "../../core/engine/source-rows.ts";

const options = { seed: Number(process.env.PROPERTY_SEED ?? 2026), numRuns: Number(process.env.PROPERTY_RUNS ?? 1500) };

const syntaxes = fc
  .record(
    {
      delimiter: fc.constantFrom("\t", ",", ",", " ", "::", ", ", "§", "whitespace"),
      newline: fc.constantFrom("\n", "\n", "\n", "\r"),
      quotes: fc.constantFrom("none", "csv", "csv"),
      escapes: fc.constantFrom(false, false, "quotes", "backslash"),
      quoteChar: fc.constant("'"),
      comment: fc.constant("#"),
      skipsInitialSpace: fc.boolean(),
      hasTrailingDelimiter: fc.boolean(),
      keepsMarks: fc.boolean(),
    },
    { requiredKeys: ["delimiter", "newline", "quotes", "escapes"] },
  )
  .map((syntax) => (syntax.delimiter === "whitespace" ? { ...syntax, skipsInitialSpace: false } : syntax));

/** D, Q and L stand for the delimiter, the quote and the line end. */
const COMMON = ["a", "7", "7", "D", "D", "D", "L", "L", "L", "QaQ", "Q7DQ", "QaLQ", "QQQaQ"];
const RARE = ["Q", "QQ", " ", "\t", ":", "\r", "\n", "\r\n", "\\", "\\N", "#", "\0", "é", "\ufeff", "LaDaL"];

const texts = fc
  .record({
    syntax: syntaxes,
    parts: fc.array(fc.constantFrom(...COMMON, ...COMMON, ...RARE), { maxLength: 40, size: "max" }),
    invalidAt: fc.nat(1000),
  })
  .map(({ syntax, parts, invalidAt }) => {
    const meanings = { D: syntax.delimiter.replace("whitespace", " "), Q: syntax.quoteChar ?? '"', L: syntax.newline };
    const bytes = Buffer.from(parts.join("").replace(/[DQL]/g, (letter) => meanings[letter]));
    if (invalidAt > 10 && invalidAt < bytes.length) bytes[invalidAt] = 0xe9;
    return { syntax, bytes };
  });

const show = ({ syntax, bytes }) => JSON.stringify([bytes.toString("latin1"), syntax]);

test.each([
  ["short", undefined],
  ["long", 0],
])("a %s piece gives the rows that csv-parse gives alone", async (_, longBytes) => {
  const splitter = new Splitter(longBytes);
  await fc.assert(
    fc.asyncProperty(texts, async ({ syntax, bytes }) => {
      const expected = [];
      for await (const batch of readRows([bytes], syntax, 0))
        expected.push(...batch.map(({ kind, cells, line, rowError }) => ({ kind, cells, line, rowError })));
      await splitter.split(bytes, true, syntax);
      const { rows, cells, remarks } = splitter;
      const found = Array.from({ length: rows.count }, (_, row) => ({
        kind: "row",
        cells: Array.from({ length: rows.widths[row] }, (_, at) => cells.text(rows.firstCells[row] + at)),
        line: rows.lineOf(row),
        ...remarks.get(row),
      }));
      expect(found, show({ syntax, bytes })).toEqual(expected);
    }),
    options,
  );
});

test("a piece that is not the last ends at the same row, whether it is split as short or as long", async () => {
  async function read(splitter, { syntax, bytes }) {
    const { lines, linesRead } = await splitter.split(bytes, false, syntax);
    const { rows, cells, remarks } = splitter;
    const cellsOf = (row) => Array.from({ length: rows.widths[row] }, (_, at) => cells.text(rows.firstCells[row] + at));
    return {
      lines,
      linesRead,
      remarks,
      rows: Array.from({ length: rows.count }, (_, row) => [rows.lineOf(row), cellsOf(row)]),
    };
  }
  await fc.assert(
    fc.asyncProperty(texts, async (text) => {
      expect(await read(new Splitter(0), text), show(text)).toEqual(await read(new Splitter(), text));
    }),
    options,
  );
});

test.each(["", '"a,b"'])(
  "a row of very many cells, opening with %j, keeps its width and its last cell",
  async (first) => {
    const splitter = new Splitter();
    const syntax = { delimiter: ",", newline: "\n", quotes: "csv", escapes: false };
    await splitter.split(Buffer.from(`${first}${",".repeat(2 * KEPT_CELLS)}z\n`), true, syntax);
    const { rows, cells } = splitter;
    expect([rows.widths[0], cells.count, cells.text(KEPT_CELLS - 1)]).toEqual([2 * KEPT_CELLS + 1, KEPT_CELLS, "z"]);
  },
);

test("wherever pieces end, they give the rows and the error of one pass by csv-parse", async () => {
  const tables = fc.record({
    width: fc.integer({ min: 1, max: 3 }),
    badRows: fc.constantFrom("skip", "skip", "pad", undefined),
    requestedType: fc.constantFrom(undefined, "int8", "number"),
    areSkipped: fc.boolean(),
    pieceBytes: fc.integer({ min: 1, max: 30 }),
  });
  await fc.assert(
    fc.asyncProperty(
      texts,
      tables,
      async ({ syntax, bytes }, { width, badRows, requestedType, areSkipped, pieceBytes }) => {
        const table = { syntax, width, repeats: { cells: ["a", "a"], areSkipped }, dataStart: 0, dataLine: 0 };
        const [columns, settings] = [[{ name: "first", position: 0, requestedType }], { badRows }];
        async function whole() {
          const rows = [];
          for await (const batch of sourceRows([bytes], table, columns, settings)) rows.push(...batch);
          return rows;
        }
        async function inPieces() {
          const [source, rows] = [new SourceRows({ ...table, columns, settings }), []];
          let [rest, line] = [Buffer.alloc(0), 0];
          const refuse = (error) => {
            if (error) throw describeRowError({ ...error, line: line + error.line }, table);
          };
          for await (const piece of piecesOf([bytes], table, pieceBytes)) {
            const text = Buffer.concat([rest, piece.bytes]);
            const contents = await source.read({ ...piece, bytes: text });
            for (let row = 0; row < contents.rows; row++) {
              refuse(source.typeErrorIn(row));
              const cells = Array.from({ length: width }, (_, position) => source.text(row, { position }));
              rows.push({ line: line + source.rows.lineOf(row), cells });
            }
            refuse(contents.rowError);
            [rest, line] = [text.subarray(contents.bytes), line + contents.lines];
          }
          return rows;
        }
        expect(await inPieces().catch(String), show({ syntax, bytes })).toEqual(await whole().catch(String));
      },
    ),
    options,
  );
});

test("only lines with a quote or an escape that matters are left to csv-parse", () => {
  const lines = ["a,b\r", '"a",5" pipe', '"a,b",c', "\\N,c", '"a', "b,c", 'd",e', "f,g", "a\\,b,c"];
  const [cells, rows] = [new Cells(), new RowList()];
  const text = cells.reset(Buffer.from(`${lines.join("\n")}\n`));
  splitPlainLines(text, { delimiter: ",", newline: "\n", quotes: "csv", escapes: "backslash" }, cells, rows);
  expect([...rows.lines.subarray(0, rows.count)]).toEqual([0, 1, 3, 7]);
});

test("a piece does not end inside a quoted cell where that shows", async () => {
  const row = '"one\n""two""\nthree",4\n';
  const syntax = { delimiter: ",", newline: "\n", quotes: "csv", escapes: false };
  for (let pieceBytes = 100; pieceBytes < 100 + row.length; pieceBytes++)
    for await (const { bytes } of piecesOf([Buffer.from(row.repeat(20))], { syntax, dataStart: 0 }, pieceBytes))
      expect(bytes.length % row.length).toBe(0);
});
