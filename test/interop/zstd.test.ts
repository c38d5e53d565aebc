// The zstd command is the oracle: it writes the files, and judges the damaged ones.
import { execFileSync, spawnSync } from "node:child_process";
import { buffer } from "node:stream/consumers";
import fc from "fast-check";
import { expect, test } from "vitest";
import { generateBuffer } from "../../bench/generate.ts";
import { codecOf } from "../../core/input/codecs/index.ts";
import { KiB, MiB } from "../../core/job/limits.ts";
import { bufferSource } from "../../core/job/source.ts";
import { RUNS, seeded, TEXTS, withChanges } from "../core/input/compressible.ts";

const zstd = (flags: string[], input: Buffer) => execFileSync("zstd", ["-c", ...flags], { input, maxBuffer: Infinity });

/** Unlike zstd, we accept zeros after the last frame, and a window over 2 GiB that the text does not fill. */
function expectZstdGives(text: Buffer, input: Buffer) {
  const { stdout, stderr } = spawnSync("zstd", ["-dc", "--long=31"], { input, maxBuffer: Infinity });
  if (stderr.includes("requires too much memory")) return;
  expect(String(stderr)).toMatch(input.at(-1) === 0 ? /^$|unknown header|unsupported format/ : /^$/);
  expect(stdout.equals(text)).toBe(true);
}

const unpacked = (file: Buffer) => buffer(codecOf({ compression: "zstd" }).stream(bufferSource(file), MiB));

async function expectRoundTrip(text: Buffer, flags: string[]) {
  expect((await unpacked(zstd(flags, text))).equals(text)).toBe(true);
}

const FLAGS = fc
  .tuple(
    fc.constantFrom("--fast=5", "-1", "-3", "-6", "-13", "-17"),
    fc.constantFrom(...[10, 14, 20].map((log) => [`--zstd=wlog=${log}`]), ["--long=21"], []),
    fc.subarray(["--no-check", "--target-compressed-block-size=1500", "--no-compress-literals"]),
  )
  .map((flags) => flags.flat());

test("frames of every level and window give their text, with or without its size", async () => {
  await fc.assert(
    fc.asyncProperty(TEXTS(400 * KiB), FLAGS, fc.boolean(), (text, flags, isSized) =>
      expectRoundTrip(text, isSized ? [...flags, `--stream-size=${text.length}`] : flags),
    ),
    { numRuns: RUNS },
  );
});

test.each(["text", "numbers", "mixed"] as const)("%s goes several times round the window", (shape) =>
  expectRoundTrip(generateBuffer(shape, { bytes: 5 * MiB }), ["--zstd=wlog=20"]),
);

test("long matches from the window's far edge are copied, wherever its laps end", async () => {
  const random = seeded(3);
  const text = Buffer.alloc(9 * MiB);
  const distance = MiB - 140 * KiB;
  for (let at = 0; at < text.length; at++)
    text[at] = at < distance || random(40_000) === 0 ? random(256) : text[at - distance];
  const file = zstd(["--long=20", "--single-thread"], text);
  expect(file.length).toBeLessThan(2 * MiB);
  expect((await unpacked(file)).equals(text)).toBe(true);
});

test("a block may hold over 32,512 sequences", async () => {
  const random = seeded(4);
  const words = Array.from({ length: 2000 }, () => Buffer.of(random(256), random(256), random(256)));
  const text = Buffer.concat(Array.from({ length: 100_000 }, () => words[random(words.length)]));
  await expectRoundTrip(text, ["-19", "--zstd=mml=3"]);
});

test("a damaged frame, with no checksum to catch it, is refused or gives what zstd gives", async () => {
  let refused = 0;
  await fc.assert(
    fc.asyncProperty(TEXTS(20 * KiB), FLAGS, fc.nat(), async (text, flags, seed) => {
      for (const bytes of withChanges(zstd([...flags, "--no-check"], text), seed, 10)) {
        const ours = await unpacked(bytes).catch((error) => expect(error).toMatchObject({ kind: "input" }));
        if (Buffer.isBuffer(ours)) expectZstdGives(ours, bytes);
        else refused++;
      }
    }),
    { numRuns: RUNS },
  );
  expect(refused).toBeGreaterThan(RUNS);
});
