import { writeFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { convert } from "../../../library/convert/convert.ts";
import { cellsOf, workshop } from "../../support/outputs.ts";
import { convertInMemory } from "./in-memory.ts";
import { expected } from "./oracle.ts";
import { asRead, writtenTable } from "./tables.ts";

const seed = Number(process.env.PROPERTY_SEED ?? 2026);
const size = fc.oneof(fc.integer({ min: 1, max: 9 }), fc.integer({ min: 10, max: 300 }));
const shop = workshop();

test("the kernel and csv-parse both read back what was written, in every dialect, wherever shards and blocks end", async () => {
  const cutting = fc.record({
    shardSize: size,
    blockBytes: size,
    streamed: fc.boolean(),
    placeTasks: fc.integer({ min: 1, max: 4 }),
  });
  await fc.assert(
    fc.asyncProperty(writtenTable, cutting, async ({ bytes, settings, truth }, cut) => {
      expect(await expected(bytes, settings)).toEqual(truth);
      expect((await convertInMemory(bytes, settings, cut)).converted).toEqual(truth);
    }),
    { seed, numRuns: Number(process.env.PROPERTY_RUNS ?? 800) },
  );
});

test("values are the same for every shard size from 1 byte up", async () => {
  for (const { bytes, settings, truth } of fc.sample(writtenTable, { seed, numRuns: 9 })) {
    for (let shardSize = 1; shardSize <= bytes.length; shardSize++) {
      const { converted } = await convertInMemory(bytes, settings, { shardSize, blockBytes: 64, placeTasks: 3 });
      expect(converted, `shards of ${shardSize}`).toEqual(truth);
    }
  }
});

test("values are the same for every number of workers", async () => {
  for (const [index, { bytes, settings, truth }] of fc.sample(writtenTable, { seed: seed + 1, numRuns: 5 }).entries()) {
    const input = shop.path("table");
    writeFileSync(input, bytes);
    for (const workers of [undefined, 1, 2, 3, 4]) {
      const output = shop.path("table.h5");
      await convert(input, { ...settings, output, workers, shardSize: 1 + 7 * index });
      expect(Object.values(await cellsOf(output)), `${workers} workers`).toEqual(asRead(truth));
    }
  }
});
