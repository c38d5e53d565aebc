import { expect, test } from "vitest";
import { sniff } from "../../../core/input/sniff/sniff.ts";
import { convertInMemory } from "./in-memory.ts";

const lines = (count: number, line: (row: number) => string) =>
  Array.from({ length: count }, (_, row) => `${line(row)}\n`).join("");
const CUT = { shardSize: 5000, blockBytes: 2048 };
/** Past the samples, so that only the shards can see what follows. */
const ROWS = 30_000;
const run = (text: string, settings = {}, cutting = {}) =>
  convertInMemory(Buffer.from(text), settings, { ...CUT, ...cutting });

test("a quoted line break in every row is guessed right the first time", async () => {
  const { converted, rounds } = await run(
    `id,note\n${lines(3000, (row) => `${row},"7,looks like a row\n8,and ends in a break\n"`)}`,
  );
  expect(rounds).toBe(1);
  expect(new Set(converted.columns[1])).toEqual(new Set(["7,looks like a row\n8,and ends in a break\n"]));
});

test("when guesses fail, one scan finds every start", async () => {
  const inner = lines(4000, (row) => `${row},x`);
  const { converted, rounds } = await run(`id,note\n1,"${inner}"\n2,"${inner}"\n3,short\n`);
  expect(rounds).toBe(3);
  expect(converted.columns).toEqual([
    [1n, 2n, 3n],
    [inner, inner, "short"],
  ]);
});

test("integers that turn to floats on the last row are not read twice", async () => {
  const { converted, rounds } = await run(`id\tsize\n${lines(ROWS, (row) => `${row}\t${row}`)}0\t0.5\n`);
  expect([rounds, converted.types, converted.columns[1].slice(-2)]).toEqual([1, ["int64", "float64"], [ROWS - 1, 0.5]]);
});

test("numbers that turn to text on the last row are read once more, and keep their spelling", async () => {
  const { converted, rounds } = await run(`id\tsize\n${lines(ROWS, (row) => `${row}\t1.50`)}0\tlarge\n`);
  expect([rounds, converted.types, converted.columns[1][0]]).toEqual([2, ["int64", "text"], "1.50"]);
});

test("a stray quote on the last line makes every quote data, and the warning names that line", async () => {
  const { converted, report } = await run(`id\tpart\n${lines(ROWS, (row) => `${row}\t"bolt"`)}0\t6" pipe\n`);
  expect(converted.columns[1][0]).toBe('"bolt"');
  expect(report.warnings).toEqual([expect.stringContaining(`because of line ${ROWS + 2}`)]);
});

test("a row that only quotes make wrong is no error if they later prove to be data", async () => {
  const filler = lines(ROWS, (row) => `${row}\tbolt\tnut`);
  const { converted } = await run(`id\ta\tb\n${filler}1\t"open\tx\n2\ty\tclose"\n${filler}3\t6" pipe\tz\n`);
  expect(converted.columns[1].slice(ROWS, ROWS + 2)).toEqual(['"open', "y"]);
});

test.each([false, true])(
  "an error's line counts quoted breaks, comments and empty lines (streamed: %s)",
  async (streamed) => {
    const text = `id,note\n${lines(1000, (row) => `${row},"a\nb"\n\n# remark`)}1,2,3\n`;
    await expect(run(text, { comment: "#" }, { streamed })).rejects.toMatchObject({ kind: "input", line: 4002 });
  },
);

test.each([false, true])(
  "a row at the limit converts, and a longer one is refused (streamed: %s)",
  async (streamed) => {
    const table = (length: number) => `id\tnote\n${lines(9, (row) => `${row}\tx`)}1\t${"y".repeat(length - 2)}\n2\tz\n`;
    const cutting = { maxRowBytes: 9000, shardSize: 100, blockBytes: 64, streamed };
    expect((await run(table(9000), {}, cutting)).converted.columns[1][9]).toHaveLength(8998);
    await expect(run(table(9001), {}, cutting)).rejects.toMatchObject({ kind: "limit", line: 11 });
  },
);

test.each([false, true])("a quote that never closes is refused at its own line (streamed: %s)", async (streamed) => {
  const text = `id,note\n${lines(200, (row) => `${row},x`)}1,"open\n${lines(ROWS, (row) => `${row},x`)}`;
  await expect(run(text, {}, { streamed })).rejects.toThrow(
    /^line 202: a quote opens a cell and never closes.*--quotes none/,
  );
  await expect(run(text, {}, { streamed, maxRowBytes: 9000 })).rejects.toThrow(
    /^line 202: a quote opens a cell and has not closed/,
  );
});

test("packed text is right where a column is empty for many shards, and chunks span place tasks", async () => {
  const note = (row: number) => (row < 50 || row > 9950 ? "n".repeat(row % 1500) : "");
  const { converted } = await run(
    `id\tnote\n${lines(10_000, (row) => `${row}\t${note(row)}`)}`,
    { strings: "packed" },
    { placeTasks: 7 },
  );
  expect(converted.columns[1]).toEqual(Array.from({ length: 10_000 }, (_, row) => note(row)));
});

test("fixed-width text that would be gigabytes of padding is refused, naming packed", async () => {
  const text = `id\tnote\n${lines(ROWS, (row) => `${row}\tx`)}0\t${"y".repeat(100_000)}\n`;
  await expect(run(text, { strings: "fixed" })).rejects.toThrow(/3\.0 GB of padding.*--strings packed/);
  const names = `id\tnote\n${lines(ROWS, (row) => `${row}\tx${row}`)}0\t${"y".repeat(100_000)}\n`;
  await expect(run(names, { compact: true, anndata: true })).rejects.toThrow(/--anndata would.*--strings vlen$/);
});

test("a misquoted row can be skipped, even if that leaves an LF outside quotes among CR line ends", async () => {
  const { converted } = await run('id;note\r1;a\r2;"b\r3;"c\nd"\r4;e\r', { badRows: "skip", delimiter: ";" });
  expect(converted).toMatchObject({
    columns: [
      [1n, 4n],
      ["a", "e"],
    ],
    skippedLines: [3],
  });
});

test.each([false, true])("a closing LF among CR line ends is no row of one column (streamed: %s)", async (streamed) => {
  const reading = run("id\rfirst\rsecond\r\n", {}, { shardSize: 3, blockBytes: 2, streamed });
  expect((await reading).converted.columns).toEqual([["id", "first", "second"]]);
});

test("a row with no quote and too many cells stops the job, whatever a later quote would have shown", async () => {
  const text = `${lines(ROWS, () => '"a\tb"')}1\t2\n6" pipe\n`;
  await expect(run(text, { badRows: "pad" })).rejects.toThrow(
    `line ${ROWS + 1}: expected 1 tab-separated cell, found 2`,
  );
});

test("invalid text in a row does not hide its misplaced quote from the sniffer", async () => {
  const text = Buffer.from('"Caf\xe9\n"\t"in" stock\n1\t2\n3\t4\n', "latin1");
  const { syntax } = await sniff(async () => text, "table", { header: false });
  expect(syntax.quotes).toBe("none");
});
