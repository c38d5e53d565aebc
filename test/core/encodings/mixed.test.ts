import { expect, test } from "vitest";
import { convertInMemory } from "../engine/in-memory.ts";

test.each([50, 4000, 1e7])("one table mixes heap, packed and fixed text, in shards of %d bytes", async (shardSize) => {
  const rows = Array.from({ length: 300 }, (_, row) => [
    `h\0${"é".repeat(row * 9)}`,
    `p\0${"x".repeat(row * 20)}`,
    `f\0${row}`,
    row,
  ]);
  const text = Buffer.from(rows.map((cells) => `${cells.join("\t")}\n`).join(""));
  const strings = ["vlen", "packed", "fixed", "packed"];
  const { converted } = await convertInMemory(text, { header: false }, { shardSize, blockBytes: 1e6, strings });
  expect(converted.columns).toEqual([
    rows.map(([cell]) => cell.replace("\0", "␀")),
    rows.map(([, cell]) => cell),
    rows.map(([, , cell]) => cell.replace("\0", "␀")),
    rows.map((_, row) => BigInt(row)),
  ]);
});
