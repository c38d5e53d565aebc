// Our xz decoder against the `xz` command.
import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { buffer } from "node:stream/consumers";
import fc from "fast-check";
import { expect, test } from "vitest";
import { generateBuffer } from "../../bench/generate.ts";
import { codecOf } from "../../core/input/codecs/index.ts";
import { failureOf } from "../../core/job/errors.ts";
import { KiB, MiB } from "../../core/job/limits.ts";
import { bufferSource } from "../../core/job/source.ts";

const RUNS = Number(process.env.DECODER_RUNS ?? 60);
const TABLE = generateBuffer("mixed", { bytes: 300_000 });
/** It does not compress, so xz stores it. */
const NOISE = createHash("shake256", { outputLength: 200 * KiB }).digest();

const compress = (text: Buffer, ...flags: string[]) => execFileSync("xz", flags, { input: text, maxBuffer: Infinity });
const unpack = (file: Buffer) => buffer(codecOf({ compression: "xz" }).stream(bufferSource(file), MiB));

const TEXTS = fc
  .array(fc.tuple(fc.constantFrom(TABLE, NOISE, Buffer.alloc(300 * KiB, "a")), fc.nat(300 * KiB)), { maxLength: 4 })
  .map((stretches) => Buffer.concat(stretches.map(([bytes, length]) => bytes.subarray(0, length))));
const FLAGS = fc
  .record({
    check: fc.constantFrom("none", "crc32", "crc64"),
    preset: fc.nat(6),
    dict: fc.constantFrom("4KiB", "96KiB", "1MiB"),
    literalBits: fc.nat(4).chain((lc) => fc.tuple(fc.constant(lc), fc.nat(4 - lc))),
    pb: fc.nat(4),
    blocks: fc.constantFrom(["-T1"], ["-T1", "--block-size=5000"], ["-T2", "--block-size=100KiB"]),
  })
  .map(({ check, preset, dict, literalBits: [lc, lp], pb, blocks }) => [
    `--check=${check}`,
    `--lzma2=preset=${preset},dict=${dict},lc=${lc},lp=${lp},pb=${pb}`,
    ...blocks,
  ]);

test("streams of every check, window, property and block size give their text", async () => {
  const streams = fc.array(fc.tuple(TEXTS, FLAGS, fc.nat(2)), { minLength: 1, maxLength: 2 });
  await fc.assert(
    fc.asyncProperty(streams, async (all) => {
      const file = all.flatMap(([text, flags, padding]) => [compress(text, ...flags), Buffer.alloc(4 * padding)]);
      expect((await unpack(Buffer.concat(file))).equals(Buffer.concat(all.map(([text]) => text)))).toBe(true);
    }),
    { numRuns: RUNS },
  );
});

test.each(["4KiB", "1MiB"])("a text many times as long as its window of %s is read", async (dict) => {
  const text = Buffer.concat(new Array(12).fill([TABLE, NOISE, Buffer.alloc(500_001, "abc")]).flat());
  expect((await unpack(compress(text, `--lzma2=preset=1,dict=${dict}`))).equals(text)).toBe(true);
});

test.each(["none", "crc32", "crc64"])("with the check %s, damage is refused if xz refuses it", async (check) => {
  const file = compress(TABLE.subarray(0, 700), `--check=${check}`, "-0", "-T2", "--block-size=400");
  await fc.assert(
    fc.asyncProperty(fc.nat(file.length - 1), fc.integer({ min: 1, max: 255 }), async (at, change) => {
      const changed = Buffer.from(file).fill(file.readUInt8(at) ^ change, at, at + 1);
      const { status, stdout } = spawnSync("xz", ["-d", "--format=xz"], { input: changed });
      const expected = status === 0 ? stdout : expect.objectContaining({ kind: "input" });
      expect(await unpack(changed).catch(failureOf)).toEqual(expected);
    }),
    { numRuns: 3 * RUNS, seed: 1, examples: [[file.indexOf("5d00", 300, "hex") + 1, 1]] },
  );
});

test("a filter before LZMA2 is named", async () => {
  await expect(unpack(compress(TABLE, "--delta", "--lzma2=preset=0"))).rejects.toThrow("a filter other than LZMA2");
});
