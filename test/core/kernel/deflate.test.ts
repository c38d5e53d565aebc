import { inflateSync } from "node:zlib";
import { expect, test } from "vitest";
import { Random } from "../../../bench/shapes/random.ts";
import { filterChunk } from "../../../core/hdf5/filters.ts";
import { deflateElements } from "../../../core/kernel/deflate.ts";

/** Ways to fill a chunk, each a function from a byte's position and the bytes before it. */
const FILLS = {
  zeros: () => 0,
  noise: (random) => random.below(256),
  rare: (random) => Number(random.oneIn(25)),
  // Counts that fall off this steeply make codes too long, until they are flattened.
  steep: (random) => Math.clz32(random.bits()) + Math.clz32(random.bits()),
  counter: (_, at, width) => (Math.floor(at / width) >> (8 * (at % width))) & 255,
  copies: (random, at, _, bytes, distance) =>
    at < distance || random.oneIn(60) ? random.below(256) : bytes[at - distance],
};

test.each(Object.keys(FILLS))(
  "zlib reads back %s of any width and length, which never grows past the bound",
  (name) => {
    const random = new Random(7);
    for (let round = 0; round < 60; round++) {
      const width = random.pick([1, 2, 3, 4, 8, 12]);
      const shuffles = random.oneIn(2) && 8 % width === 0;
      const chunk = Buffer.alloc(width * (1 + random.below(random.oneIn(4) ? 70_000 : 3000)));
      const distance = random.pick([1, 8, 255, 32_760, 32_768, 32_776]);
      for (let at = 0; at < chunk.length; at++) chunk[at] = FILLS[name](random, at, width, chunk, distance);
      const ours = Buffer.from(deflateElements(chunk, width, shuffles));
      const zlibs = filterChunk(chunk, {
        type: shuffles ? "int64" : "text",
        elementBytes: width,
        deflate: 1,
      });
      expect(inflateSync(ours).equals(inflateSync(zlibs))).toBe(true);
      expect(ours.length).toBeLessThanOrEqual(Math.ceil(chunk.length * 1.001) + 64);
      // Every copy of a place task must send the same bytes.
      deflateElements(Buffer.alloc(chunk.length + 100, round), 1, false);
      expect(ours.equals(deflateElements(chunk, width, shuffles))).toBe(true);
    }
  },
);

test("a counter shrinks to almost nothing", () => {
  const chunk = Buffer.from(Int32Array.from({ length: 65_536 }, (_, row) => row).buffer);
  expect(deflateElements(chunk, 4, true).length).toBeLessThan(chunk.length / 50);
});
