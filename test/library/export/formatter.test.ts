import fc from "fast-check";
import { expect, test } from "vitest";
import { cellText } from "../../../cli/reading/cells.ts";
import { adjacentCells } from "../../../core/hdf5/read/cells.ts";
import { definitionOf } from "../../../core/job/column-types.ts";
import { Formatter } from "../../../library/export/formatter.ts";

const formatter = new Formatter();
/** `FORMATTER_ROUNDS=1000 npx vitest run formatter` tries 1,000 times as many floats. */
const ROUNDS = Number(process.env.FORMATTER_ROUNDS ?? 1);

const textOf = (rows, ...blocks) => Buffer.concat([...formatter.lines(blocks, blocks.length, rows)]).toString();
const numbers = (type, values, gaps?) => ({ type, columns: 1, cells: { values, gaps } });
function text(cells: string[]) {
  const lengths = cells.map((cell) => Buffer.byteLength(cell));
  return { type: "text", columns: 1, cells: adjacentCells(Buffer.from(cells.join("")), lengths) };
}

function expectAsJavaScript(type, values) {
  const lines = textOf(values.length, numbers(type, values)).split("\n");
  expect(lines.length).toBe(values.length + 1);
  const wrong = lines.slice(0, -1).findIndex((line, row) => line !== cellText(values[row], type));
  if (wrong >= 0) expect(lines[wrong]).toBe(cellText(values[wrong], type));
}

function randomWords(count: number, seed: number) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return new Uint32Array(count).map(() => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    const again = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return again ^ (again >>> 15);
  });
}

/** Each value, and the floats on either side of it. */
function withNeighbours(values: number[]) {
  const bits = [...new BigUint64Array(Float64Array.from(values).buffer)];
  return new Float64Array(BigUint64Array.from(bits.flatMap((each) => [each - 1n, each, each + 1n])).buffer);
}

test("floats have a point or an exponent, and the fewest digits that read back", () => {
  const values = Float64Array.of(0, -0, 1, 0.1, -12.5, 1e21, 1e20, 1e-6, 1e-7, 5e-324, 2 ** 53, NaN, -Infinity);
  expect(textOf(values.length, numbers("float64", values)).trimEnd().replaceAll("\n", " ")).toBe(
    "0.0 -0.0 1.0 0.1 -12.5 1e+21 100000000000000000000.0 0.000001 1e-7 5e-324 9007199254740992.0 NaN -Inf",
  );
});

test("every power of two and of ten, and its neighbours, is written as JavaScript writes it", () => {
  const twos = Array.from({ length: 2098 }, (_, at) => 2 ** (at - 1074));
  const tens = Array.from({ length: 633 }, (_, at) => [1, 2, 5, 9].map((digit) => Number(`${digit}e${at - 324}`)));
  const least = Array.from({ length: 2000 }, (_, at) => at * Number.MIN_VALUE);
  expectAsJavaScript("float64", withNeighbours([...twos, ...tens.flat(), ...least]));
});

test("so are random bits, and decimals of every length", { timeout: 120_000 + 5000 * ROUNDS }, () => {
  for (let round = 0; round < ROUNDS; round++) {
    const words = randomWords(100_000, round);
    expectAsJavaScript("float64", new Float64Array(words.buffer));
    expectAsJavaScript("float32", new Float32Array(words.buffer));
    const decimals = Array.from(words.subarray(0, 30_000), (word, at) =>
      Number(`${`${word}${words[at + 1]}`.slice(0, 1 + (at % 18))}e${(words[at + 2] % 50) - 30}`),
    );
    expectAsJavaScript("float64", withNeighbours(decimals));
  }
});

test.each(["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"])("%s is exact", (type) => {
  const { array, range, bytes } = definitionOf(type);
  const tens = Array.from({ length: 20 }, (_, power) => 10n ** BigInt(power));
  const edges = [...range, ...tens.flatMap((ten) => [ten - 1n, ten, ten + 1n, -ten, 1n - ten])];
  expectAsJavaScript(type, array.from(edges, bytes === 8 ? BigInt : Number));
  expectAsJavaScript(type, new array(randomWords(10_000, bytes).buffer));
});

test("booleans, gaps and a matrix's rows stand side by side", () => {
  const matrix = { type: "int8", columns: 2, cells: { values: Int8Array.of(1, 2, 3, 4, 5, 6) } };
  const flags = numbers("nullable-bool", Uint8Array.of(1, 0, 0), Uint8Array.of(0, 1, 0));
  expect(textOf(3, flags, matrix, text(["a", "", "c"]))).toBe("true\t1\t2\ta\nNA\t3\t4\t\nfalse\t5\t6\tc\n");
});

test("text is quoted just where it must be, wherever in a cell the cause lies", () => {
  const piece = fc.constantFrom('"', "\t", "\n", "\r", "\ufeff", "\0", "é", "a", "seven..", "fifteen letters");
  const cells = fc.array(fc.string({ unit: piece, maxLength: 8 }), { minLength: 1, maxLength: 6 });
  const quoted = (cell) => (/["\t\n\r]|^\ufeff/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
  fc.assert(
    fc.property(cells, (column) => {
      const lines = (line) => column.map((cell) => `${line(quoted(cell))}\n`).join("");
      expect(textOf(column.length, text(column), text(column))).toBe(lines((cell) => `${cell || '""'}\t${cell}`));
      expect(textOf(column.length, text(column))).toBe(lines((cell) => cell || '""'));
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test("a cell of nothing but quotes, longer than a piece, comes out whole between its neighbours", () => {
  const written = textOf(3, text(["before", '"'.repeat(3e6), "after"]));
  expect(written === `before\n${'"'.repeat(6e6 + 2)}\nafter\n`).toBe(true);
});
