import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import type { Settings } from "../../../../core/job/settings.ts";
import { bgzfBlock, bgzfBlocks } from "../../../core/input/compressed.ts";
import { cellsOf } from "../../../support/outputs.ts";
import { drop, newBucket, reportOf, runToEnd, scratchFolder } from "../bucket.ts";

const KEY = "input/a.tsv.bgz";
// One line that could be no row shows that the quotes wrap cells.
const NOTES = ["two\nlines", ...Array.from({ length: 300 }, (_, n) => `note ${n}${n % 3 ? "" : "\n7\tand more"}`)];
const TEXT = `id\tnote\n${NOTES.map((note, n) => `${n}\t"${note}"\n`).join("")}`;
const LONG = "7\tsome words\n".repeat(400_000);
const CELLS = { id: NOTES.map((_, n) => BigInt(n)), note: NOTES };

async function converted(blocks: readonly Buffer[], settings: Settings = {}) {
  const steps: string[] = [];
  const bucket = { ...newBucket({ settings }), log: ({ step }: { step: string }) => void steps.push(step) };
  await runToEnd(bucket, await drop(bucket, KEY, Buffer.concat(blocks)));
  expect([...bucket.work.objects.keys()]).toEqual([]);
  const [output, path] = [bucket.output.objects.get("output/a.h5"), join(scratchFolder(), "a.h5")];
  if (output) writeFileSync(path, output.bytes);
  return { steps, error: reportOf(bucket, KEY)?.error, cells: output && (await cellsOf(path)) };
}

test.each([
  [65_280, undefined],
  [97, 1000],
  [3000, 200],
])("BGZF with %i bytes a block and shards of %s is read where it lies", async (textPerBlock, shardSize) => {
  const { cells, steps } = await converted(bgzfBlocks(TEXT, textPerBlock), shardSize ? { shardSize } : {});
  expect(cells).toEqual(CELLS);
  expect(steps).not.toContain("unpack");
});

test("BGZF files that were joined are one table", async () => {
  const blocks = [...bgzfBlocks(TEXT.slice(0, 999), 400), ...bgzfBlocks(TEXT.slice(999), 400)];
  const { cells, steps } = await converted(blocks, { shardSize: 700 });
  expect([cells, steps.includes("unpack")]).toEqual([CELLS, false]);
});

test.each([
  ["after", [...bgzfBlocks(TEXT.slice(0, 999), 400), gzipSync(TEXT.slice(999))]],
  ["between", [bgzfBlock(TEXT.slice(0, 99)), gzipSync(TEXT.slice(99, 999)), ...bgzfBlocks(TEXT.slice(999), 400)]],
])("plain gzip %s the blocks sends the file to unpack", async (_, members) => {
  for (const settings of [{}, { shardSize: 500 }]) {
    const { cells, steps } = await converted(members, settings);
    expect([cells, steps.includes("unpack")]).toEqual([CELLS, true]);
  }
});

test("BGZF that is cut between blocks is refused by plan", async () => {
  const { error, steps } = await converted(bgzfBlocks(LONG).slice(0, -2));
  expect([error?.message, steps]).toEqual([expect.stringContaining("closing block is missing"), ["plan", "fail"]]);
});

test.each([
  ["its checksum", -8, 1],
  ["its size of text, to none", -3, 0],
  ["its size of text, to less", -3, 7],
])("a block is refused for a change to %s", async (_, at, byte) => {
  // The block lies past the head, which plan unpacks as a stream.
  const blocks = bgzfBlocks(LONG);
  const block = blocks.at(-4) ?? Buffer.alloc(0);
  block.writeUInt8(byte, block.length + at);
  const { error, steps } = await converted(blocks);
  expect([error?.message, steps.includes("shard")]).toEqual([expect.stringContaining("damaged"), true]);
});
