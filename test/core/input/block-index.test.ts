import { randomBytes } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { cut } from "../../../core/engine/plan/plan.ts";
import { IndexedText, indexRange, joinIndexes } from "../../../core/input/bytes/block-index.ts";
import { MiB } from "../../../core/job/limits.ts";
import { required } from "../../../core/job/required.ts";
import { bufferSource, type Source, slice } from "../../../core/job/source.ts";
import { bgzfBlocks } from "./compressed.ts";

const TEXT = randomBytes(4 * MiB).toString("base64");
const FILE = bufferSource(Buffer.concat(bgzfBlocks(TEXT)));

async function indexed(file: Source, rangeBytes: number): Promise<IndexedText> {
  const ranges = cut(0, FILE.size, rangeBytes);
  const indexes = await Promise.all(ranges.map((range) => indexRange(FILE, range)));
  return new IndexedText(file, required(joinIndexes(ranges, indexes), "the index"));
}

test.each([30_000, 1_500_000, 1e9])(
  "indexed in ranges of %i, the text can be read in any order",
  async (rangeBytes) => {
    const text = await indexed(FILE, rangeBytes);
    expect(text.size).toBe(TEXT.length);
    const reads = fc.asyncProperty(fc.nat(TEXT.length), fc.nat(200_000), async (start, length) => {
      return String(await slice(text, start, start + length)) === TEXT.slice(start, start + length);
    });
    await fc.assert(reads);
  },
);

test("reading on from a place takes one pass over the file, from near that place", async () => {
  const reads: { from: number; to: number }[] = [];
  const read: Source["read"] = (into, from) => {
    reads.push({ from, to: from + into.length });
    return FILE.read(into, from);
  };
  const text = await indexed({ size: FILE.size, read }, 1e9);
  for (let at = TEXT.length >> 1; at < TEXT.length; at += 100_000) await slice(text, at, at + 100_000);
  expect(reads[0]?.from).toBeGreaterThan(FILE.size / 2 - 1.1 * MiB);
  expect(reads.slice(1).map(({ from }) => from)).toEqual(reads.slice(0, -1).map(({ to }) => to));
});
