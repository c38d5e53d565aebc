import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { afterEach, expect, test, vi } from "vitest";
import { codecOf } from "../../../../core/input/codecs/index.ts";
import { GiB, KiB, MiB } from "../../../../core/job/limits.ts";
import { firstState } from "../../../../lambda/deployment/payload.ts";
import { maxUnpackedBytes, withinLimits } from "../../../../lambda/steps/convert/unpack-limits.ts";
import { plan } from "../../../../lambda/steps/index.ts";
import { cutEvery, HALVES, zstdFrame } from "../../../core/input/compressed.ts";
import { advance, type Bucket, DEPLOYMENT, drop, newBucket, reportOf, runToEnd } from "../bucket.ts";

const KEY = "input/a.tsv.gz";
const ROWS = "some\twords\n".repeat(400_000);

afterEach(() => vi.restoreAllMocks());

/** The error of a run that gets as far as unpack, whose function has the given memory. */
async function errorInUnpack(bytes: Buffer, memoryBytes = DEPLOYMENT.memoryBytes) {
  const bucket = newBucket();
  const run = await drop(bucket, KEY, bytes);
  const state = await advance(bucket, firstState(run), "unpack");
  expect(state.next).toBe("unpack");
  const changed: Bucket = { ...bucket, deployment: { ...DEPLOYMENT, memoryBytes } };
  await runToEnd(changed, run, state);
  expect([...bucket.work.objects.keys()]).toEqual([]);
  return reportOf(bucket, KEY)?.error;
}

test.each(["zstd", "bzip2", "xz"] as const)("%s converts in the bucket", async (compression) => {
  const bucket = newBucket();
  await runToEnd(bucket, await drop(bucket, KEY, Buffer.concat(HALVES[compression])));
  expect(reportOf(bucket, KEY)).toMatchObject({ status: "succeeded", rows: 3, dialect: { compression } });
});

test.each(["gzip", "zstd", "bzip2", "xz"] as const)("the most %s that is taken fits in 900 seconds", (compression) => {
  const { bytesPerSecond, usualRatio } = codecOf({ compression });
  const most = (memoryBytes: number) =>
    maxUnpackedBytes({ ...DEPLOYMENT, memoryBytes }, { compression, encoding: "utf-8" });
  const seconds = (bytes: number, core: number) =>
    bytes / usualRatio / 78e6 + bytes / bytesPerSecond / core + bytes / 78e6;
  expect(seconds(most(2 * GiB), 1)).toBeCloseTo(800);
  expect(seconds(most(512 * MiB), 512 / 1769)).toBeCloseTo(800);
});

test("unpack stops once the text passes its limit, and names the remedies", async () => {
  // So little memory has so small a share of a core that the limit is a few megabytes.
  const memoryBytes = 16 * KiB;
  const most = maxUnpackedBytes({ ...DEPLOYMENT, memoryBytes }, { compression: "gzip", encoding: "utf-8" });
  expect(await errorInUnpack(gzipSync(ROWS), memoryBytes)).toEqual({
    kind: "limit",
    message: expect.stringMatching(`cannot unpack more than ${(most / 1e6).toFixed(1)} MB.*bgzip.*tsv2h5 convert`),
  });
});

test("unpack stops as soon as its rate shows that it cannot end in time", async () => {
  const bucket = newBucket();
  const run = await drop(bucket, KEY, zstdFrame(cutEvery(64 * KiB, ROWS)));
  const state = await advance(bucket, firstState(run), "unpack");
  let readings = 0;
  vi.spyOn(performance, "now").mockImplementation(() => 100_000 * readings++);
  await runToEnd(bucket, run, state);
  expect(reportOf(bucket, KEY)?.error).toEqual({
    kind: "limit",
    message: expect.stringMatching(/would take about \d+ minutes.*bgzip/),
  });
});

test.each([
  [860, "ab"],
  [880, "would take about 15 minutes"],
])("at a rate that needs %i seconds, unpack gives %j", async (needed, outcome) => {
  let seconds = 0;
  vi.spyOn(performance, "now").mockImplementation(() => 1000 * seconds);
  async function* text() {
    seconds = 5;
    yield Buffer.from("a");
    seconds = 25;
    yield Buffer.from("b");
  }
  // The first seconds go to starting, and are not held against the file.
  const shareRead = () => (seconds < 10 ? 1e-6 : seconds / needed);
  expect(await buffer(withinLimits(text(), Infinity, shareRead)).then(String, String)).toContain(outcome);
});

test("a line that never ends is refused before it is unpacked whole", async () => {
  const piece = Buffer.alloc(MiB, "a");
  let given = 0;
  async function* text() {
    for (; ; given++) yield piece;
  }
  const drain = async () => {
    for await (const _ of withinLimits(text(), Infinity, () => 1));
  };
  await expect(drain()).rejects.toThrow("a line is longer than 256 MiB");
  expect(given).toBe(256);
});

test("a window that outgrows the function's memory is refused", async () => {
  const frame = zstdFrame([...cutEvery(64 * KiB, ROWS), ...new Array(600).fill(128 * KiB)], 30);
  expect(await errorInUnpack(frame, 256 * MiB)).toEqual({
    kind: "limit",
    message: expect.stringContaining("shorter window"),
  });
});

test("settings that do not suit a compressed file are refused before it is unpacked", async () => {
  const bucket = newBucket({ settings: { select: ["absent"] } });
  const run = await drop(bucket, KEY, gzipSync("id\tname\n1\tAda\n"));
  await expect(plan(bucket, firstState(run))).rejects.toThrow("--select names “absent”");
});
