import { randomBytes } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { KiB, MiB } from "../../../core/job/limits.ts";
import type { Compression } from "../../../core/job/report.ts";
import { bufferSource } from "../../../core/job/source.ts";
import { convert } from "../../../library/convert/convert.ts";
import { unpackBatch, unpackInParallel } from "../../../library/threads/parallel-unpack.ts";
import { bgzfBlocks, cutEvery, HALVES, zstdFrame } from "../../core/input/compressed.ts";
import { PARTS } from "../../core/input/reading.ts";
import { cellsOf, workshop } from "../../support/outputs.ts";

const { path } = workshop();

const WORDS = Array.from({ length: 40_000 }, () => `w${randomBytes(40).toString("hex")}`);
const TEXT = `id\tword\n${WORDS.map((word, n) => `${n}\t${word}\n`).join("")}`;
const ZSTD_FRAMES = cutEvery(100_000, TEXT).map((piece) => zstdFrame([piece]));

/** The text, how much of it the threads gave, and the most batches that they had at once. */
async function unpacked(compression: Compression, frames: readonly Buffer[]) {
  const seen = { delegated: 0, atOnce: 0, longestPiece: 0 };
  let running = 0;
  const delegate = async (bytes: Uint8Array) => {
    seen.atOnce = Math.max(seen.atOnce, ++running);
    await new Promise((resolve) => setTimeout(resolve, 20 / running));
    const text = await unpackBatch(compression, bytes).finally(() => running--);
    seen.delegated += text?.length ?? 0;
    return text;
  };
  const pieces: Buffer[] = [];
  try {
    for await (const piece of unpackInParallel(bufferSource(Buffer.concat(frames)), compression, delegate, 3)) {
      seen.longestPiece = Math.max(seen.longestPiece, piece.length);
      pieces.push(Buffer.from(piece));
    }
  } finally {
    expect(running).toBe(0);
  }
  return { ...seen, text: Buffer.concat(pieces) };
}

test.each([
  ["gzip", bgzfBlocks(TEXT)],
  ["zstd", ZSTD_FRAMES],
] as const)("%s frames are unpacked several at once, and kept in order", async (compression, frames) => {
  const { text, delegated, atOnce } = await unpacked(compression, frames);
  expect([String(text) === TEXT, atOnce]).toEqual([true, 3]);
  expect(delegated).toBeGreaterThan(0.95 * TEXT.length);
});

test("bzip2's streams are frames too", async () => {
  const { text, delegated } = await unpacked("bzip2", [...HALVES.bzip2, ...HALVES.bzip2]);
  expect([String(text), delegated]).toEqual([PARTS.repeat(2), Buffer.byteLength(PARTS)]);
});

test("a file is streamed from where its frames end", async () => {
  const members = [...bgzfBlocks(TEXT.slice(0, 2e6)), gzipSync(TEXT.slice(2e6, 3e6)), ...bgzfBlocks(TEXT.slice(3e6))];
  const { text, delegated } = await unpacked("gzip", members);
  expect([String(text) === TEXT, delegated]).toEqual([true, 2e6]);
});

test("frames that hold a great deal of text are streamed in small pieces", async () => {
  const { text, longestPiece } = await unpacked("zstd", [zstdFrame(new Array(520).fill(128 * KiB)), zstdFrame([1])]);
  expect(text.length).toBe(65 * MiB + 1);
  expect(longestPiece).toBeLessThanOrEqual(MiB);
});

test("a missing end and a damaged block are refused", async () => {
  const blocks = bgzfBlocks(TEXT);
  await expect(unpacked("gzip", blocks.slice(0, -1))).rejects.toThrow("closing block is missing");
  await expect(unpacked("zstd", [Buffer.concat(ZSTD_FRAMES).subarray(0, -1)])).rejects.toThrow("cut short");
  blocks[3]?.fill(0, 500, 510);
  await expect(unpacked("gzip", blocks)).rejects.toThrow("damaged");
});

test.each([
  ["BGZF", bgzfBlocks(TEXT)],
  ["zstd", ZSTD_FRAMES],
])("worker threads convert %s", async (_, frames) => {
  const [input, output, file] = [path("words"), path("words.h5"), Buffer.concat(frames)];
  await writeFile(input, file);
  await convert(input, { output, workers: 2 });
  expect((await cellsOf(output)).word).toEqual(WORDS);
});
