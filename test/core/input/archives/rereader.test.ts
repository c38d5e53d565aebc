import { randomBytes } from "node:crypto";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { Rereader } from "../../../../core/input/archives/rereader.ts";
import { bufferSource, pieces } from "../../../../core/job/source.ts";

const MB = 1e6;
const BYTES = randomBytes(40 * MB);
const stream = () => pieces(bufferSource(BYTES), 300_001);

test("any reads, in any order, give the stream's bytes", async () => {
  const read = fc.tuple(fc.nat(BYTES.length + 9), fc.nat(MB));
  await fc.assert(
    fc.asyncProperty(fc.array(read), fc.integer({ min: 1, max: 3 }), async (reads, passes) => {
      const reader = new Rereader(stream, passes);
      for (const [position, length] of reads) {
        const into = Buffer.alloc(length);
        const count = await reader.read(into, position);
        expect(into.subarray(0, count).equals(BYTES.subarray(position, position + length))).toBe(true);
      }
    }),
    { seed: 2026, numRuns: 10 },
  );
});

test("reading each of several long members twice takes two passes in all", async () => {
  const start = vi.fn(stream);
  const reader = new Rereader(start, 3);
  for (const member of [0, 0, 1, 1, 2, 2, 3, 3])
    for (let at = 0; at < 10; at++) await reader.read(Buffer.alloc(MB), (10 * member + at) * MB);
  expect(start).toHaveBeenCalledTimes(2);
});

test("a stream that has failed fails again, and never seems to end", async () => {
  const reader = new Rereader(async function* () {
    yield Buffer.from("a");
    throw new Error("damaged");
  });
  for (const _ of [1, 2]) await expect(reader.read(Buffer.alloc(2), 0)).rejects.toThrow("damaged");
});
