// Pieces of a few rows put every row at or beside a piece's edge.
import { readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { convert } from "../../../library/convert/convert.ts";
import { Threads } from "../../../library/verify/threads.ts";
import { verify } from "../../../library/verify/verify.ts";
import { writtenTable } from "../../core/engine/tables.ts";
import { runCli, workshop } from "../../support/outputs.ts";

const shop = workshop();
const threads = new Threads(3);
afterAll(() => threads.stop());

function file(contents: string | Buffer): string {
  const path = shop.path("table.tsv");
  writeFileSync(path, contents);
  return path;
}

async function converted(input: string | string[], settings = {}): Promise<string> {
  return (await convert(input, { ...settings, output: shop.path("table.h5") })).output.location;
}

/** What verify says, which must be the same in one piece, in pieces on one thread, and in pieces on three. */
async function verdict(inputs: string[], output: string, pieceBytes = 150): Promise<string> {
  const said = [];
  for (const options of [{}, { pieceBytes }, { pieceBytes, threads }]) {
    const warnings = [];
    const onWarning = (warning) => warnings.push(warning);
    const result = await verify(inputs, output, { ...options, onWarning }).catch((error) => error.message);
    said.push(warnings.join("") + result);
  }
  expect(said).toEqual([said[0], said[0], said[0]]);
  return said[0];
}

const HEADER = "text\tid\tmass\tflag\tcount\twhen\n";
const ROWS = Array.from({ length: 8 }, (_, row) => {
  const text = [`w${row}`, `"q${row}"`, `"a\n${row}""b"`, `${"long".repeat(11)}${row}`][row % 4];
  const cells = [text, 2n ** 60n + BigInt(row), `-${row}.25`, row % 2 === 0, row % 3 ? 10 + row : "NA"];
  return `${cells.join("\t")}\t2021-03-1${row} 10:2${row}:00\n`;
});
const lineOf = (rows: string[], row: number) => (HEADER + rows.slice(0, row).join("")).split("\n").length;
const TYPED = { types: { text: "category", mass: "float32", count: "nullable-int8", when: "timestamp" } };

describe.each([{}, TYPED])("with %j", async (settings) => {
  const input = file(HEADER + ROWS.join(""));
  const output = await converted(input, settings);
  const against = (rows: string[], pieceBytes?: number) => verdict([file(HEADER + rows.join(""))], output, pieceBytes);

  test("the source matches wherever pieces end", async () => {
    for (let pieceBytes = 1; pieceBytes < 200; pieceBytes += 13)
      expect(await against(ROWS, pieceBytes)).toContain("in every cell: 8 rows");
  });

  test("any one changed byte of the source is found, on its line", async () => {
    for (const [row, text] of ROWS.entries()) {
      // These are one row of each kind.
      for (let at = 0; row >= 2 && row < 6 && at < text.length; at++) {
        const changed = text.slice(0, at) + (text[at] === "1" ? "2" : "1") + text.slice(at + 1);
        const options = { pieceBytes: 60 + at, ...(at % 2 && { threads }) };
        const source = file(HEADER + ROWS.with(row, changed).join(""));
        await expect(verify([source], output, options), changed).rejects.toThrow(`line ${lineOf(ROWS, row)}: `);
      }
    }
  });

  test("a row that is dropped, doubled or swapped is found", async () => {
    for (const [row, text] of ROWS.entries()) {
      const isLast = row === ROWS.length - 1;
      expect(await against(ROWS.toSpliced(row, 1))).toContain(
        isLast ? "it has 7 rows, and the output has 8" : `line ${lineOf(ROWS, row)}: column “text”`,
      );
      expect(await against(ROWS.toSpliced(row, 0, text))).toContain(
        `line ${lineOf(ROWS, row + 1)}: ${isLast ? "this row is missing" : "column “text”"}`,
      );
      if (!isLast) expect(await against(ROWS.toSpliced(row, 2, ROWS[row + 1], text))).toMatch(`at index ${row}`);
    }
  });

  test("of several faults the first is named, by row and then by column", async () => {
    const later = ROWS.map((text, row) => (row > 4 ? `x${text}` : text));
    const changed = later.with(4, ROWS[4].replace("-4.25", "-4.5").replace("true", "false"));
    expect(await against(changed, 1e4)).toContain("column “mass” is “-4.5”, but the output has “-4.25” at index 4");
    expect(await against(changed.with(6, "short\n"))).toContain("at index 4");
    expect(await against(changed.with(3, "short\n"))).toContain("line 6: expected 6 tab-separated cells, found 1");
  });
});

test.each([{ matrix: ["x=2-"] }, { matrix: ["x=2-:float32"], sparse: true }, { matrix: ["x=2,4:int8"] }])(
  "any one changed cell of a matrix made with %j is found",
  async (settings) => {
    const cells = [0, 1, 2, 3].map((row) => [`r${row}`, row, 0, 10 + row]);
    const table = (rows) => file(`k\ta\tb\tc\n${rows.map((row) => `${row.join("\t")}\n`).join("")}`);
    const output = await converted(table(cells), settings);
    expect(await verdict([table(cells)], output, 22)).toContain("in every cell");
    for (const [row, own] of cells.entries()) {
      for (const [at, name] of ["a", "b", "c"].entries()) {
        const said = await verdict([table(cells.with(row, own.with(at + 1, 99)))], output, 22);
        expect(said).toContain(`line ${row + 2}: column “${name}” is “99”, but the output has “${own[at + 1]}”`);
      }
    }
  },
);

test("any one changed bit of a stored number is found", async () => {
  const values = [Float64Array.of(-3.25), BigInt64Array.of(2n ** 60n + 5n)];
  const input = file(HEADER + ROWS.join(""));
  const [stored, output] = [readFileSync(await converted(input)), shop.path("changed.h5")];
  for (const { buffer } of values) {
    for (let bit = 0; bit < 64; bit++) {
      const bytes = Buffer.from(stored);
      bytes[stored.indexOf(Buffer.from(buffer)) + (bit >> 3)] ^= 1 << (bit & 7);
      writeFileSync(output, bytes);
      await expect(verify([input], output)).rejects.toThrow(/column “(mass|id)”.* at index [35]$/);
    }
  }
});

test.each([
  ["0.5 1.5 0.0", "0.5 1.5 -0.0", {}],
  ["0.5 NA NA 1.5", "0.5 NA NA NA", {}],
  ["true true false", "true true true", {}],
  ["1 NA NA", "1 NA 0", { types: { v: "nullable-int8" } }],
  ["1 NA 0", "1 NA NA", { types: { v: "nullable-int8" } }],
  ["1 2 3", "1 2 4294967299", {}],
  ["1 2 -1", "1 2 18446744073709551615", {}],
  ["1.5 2.5 inf", "1.5 2.5 1e39", { types: { v: "float32" } }],
  ["0.5 1 9007199254740992", "0.5 1 9007199254740993", {}],
  ["1,5 2,5 1,2340", "1,5 2,5 1,234", {}],
])("an output of %s does not match %s", async (made, given, settings) => {
  const table = (cells: string) => file(`k\tv\n${cells.replace(/(\S+) ?/g, "k\t$1\n")}`);
  const output = await converted(table(made), settings);
  expect(await verdict([table(given)], output, 8)).toMatch(`line ${given.split(" ").length + 1}: `);
});

test("stored bytes that only read like the source do not match it", async () => {
  const input = file("k\tv\n1\tnul\0..\n2\tlost\ufffd\n");
  const stored = readFileSync(await converted(input, { strings: "fixed" }));
  for (const [from, to] of [
    ["lost\xef\xbf\xbd", "lost\xf0\xbf\xbd"],
    ["nul\xe2\x90\x80..", "nul\xe2\x90\x81.."],
  ]) {
    const changed = file(Buffer.from(stored.toString("latin1").replace(from, to), "latin1"));
    expect(await verdict([input], changed)).toContain("but the output has");
  }
});

test("a column's dates must all suit one order of day and month, across pieces", async () => {
  const table = (dates: string[]) => file(`k\tv\n${dates.map((date) => `k\t${date}\n`).join("")}`);
  const dates = ["13/01/2020", ...Array(7).fill("02/02/2020"), "03/04/2020", "05/06/2020"];
  const output = await converted(table(dates), { header: true, types: { v: "date" } });
  for (const pieceBytes of [14, 28, 42]) {
    expect(await verdict([table(dates)], output, pieceBytes)).toContain("in every cell");
    expect(await verdict([table(dates.with(8, "04/03/2020"))], output, pieceBytes)).toContain("line 10: column “v”");
  }
});

test.each([
  ["2.1 7 7 7 7 7 2.25 3.20 7 7 4.10", "“3.20” on line 9 may be a code"],
  ["250 250 250 250 401.9 401.9 250.0", "“250.0” on line 8 may be a code"],
  ["1.5 -2.5 1.5 1.5 1700000000.123456701 1700000000.123456702", "“1700000000.123456701” on line 6 has more digits"],
  ["2.1 2.10 7 7 7 7 7 -1", "in every cell"],
])("numbers are judged on all pieces together: %s", async (cells, said) => {
  const table = (list: string[]) => file(`k\tv\n${list.map((cell) => `k\t${cell}\n`).join("")}`);
  // The same values in a spelling that loses nothing, as an earlier release would have stored them.
  const output = await converted(table(cells.split(" ").map((cell) => Number(cell).toExponential())), { header: true });
  expect(await verdict([table(cells.split(" "))], output, 8)).toContain(said);
});

test.each([{}, { skipEmptyRows: true }, { comment: "#", badRows: "skip" }])(
  "the numbers of blocks match wherever pieces end, with %j",
  async (settings) => {
    const text = "\na\t1\nb\t2\n\n\nc\t3\n\t\nd\t4\n\n#\tx\ne\t5\nf\t6\n\n";
    const inputs = [file(`word\tn${text}`), file(`word\tn${text}`)];
    const output = await converted(inputs, { ...settings, header: true, blockColumn: "block" });
    for (const pieceBytes of [4, 5, 9]) expect(await verdict(inputs, output, pieceBytes)).toContain("in every cell");
    const moved = file(`word\tn${text.replace("\nb\t2\n\n\n", "\n\nb\t2\n")}`);
    expect(await verdict([inputs[0], moved], output, 5)).toContain("column “block”");
  },
);

test("a merge with skipped rows and a limit matches, whatever lies past the limit", async () => {
  const part = HEADER + ROWS.toSpliced(2, 0, "short\n", ROWS[0].replace("NA", "many")).join("");
  const inputs = [file(gzipSync(part)), file(`${part}"never closed${"\n.".repeat(200)}`)];
  const output = await converted(inputs, { ...TYPED, header: true, badRows: "skip", limit: 13 });
  expect(await verdict(inputs, output, 70)).toContain("in every cell: 13 rows");
});

test("tables in every dialect match, wherever pieces end", async () => {
  for (const [index, { bytes, settings }] of fc.sample(writtenTable, { seed: 2026, numRuns: 40 }).entries()) {
    const input = file(bytes);
    expect(await verdict([input], await converted(input, settings), 5 + index)).toContain("matches its source");
  }
});

test("-j gives the command worker threads, and it ends with them", async () => {
  const input = file(HEADER + ROWS.join(""));
  const output = await converted(input);
  expect(await runCli("verify", "-j", "2", input, output)).toMatchObject({ status: 0 });
  expect(await runCli("verify", "-j", "2", file(HEADER + ROWS[0]), output)).toMatchObject({ status: 1 });
});
