import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { makePlan, runShard, runShardToFile } from "../../../core/engine/index.ts";
import { loadH5wasm } from "../../../core/hdf5/h5wasm.ts";
import { PLAIN } from "../../../core/input/bytes/unpack.ts";
import { MiB } from "../../../core/job/limits.ts";
import { bufferSource, slice } from "../../../core/job/source.ts";
import { workshop } from "../../support/outputs.ts";

const shop = workshop();

const tableOf = (row: (at: number) => string) =>
  `a\tb\n${Array.from({ length: 200_000 }, (_, at) => row(at)).join("")}`;
const TEXT = tableOf((at) =>
  at % 9 === 8 ? `${"too\tmany\t".repeat(8)}\n` : `${at}\tsentence ${at} of a long table\n`,
);
const NUMBERS = tableOf((at) => `${at}.0000000001\t${at}.5000000001\n`);

async function shardOf(table: string) {
  const text = bufferSource(Buffer.from(table));
  const input = { name: "a.tsv", bytes: text.size, byteFormat: PLAIN, text };
  const plan = await makePlan([input], { badRows: "skip" }, { shardBytes: () => 2 ** 30, maxShards: 1 });
  const folder = shop.path("shard");
  fs.mkdirSync(folder);
  return { args: [plan, plan.tables[0], plan.tables[0]?.ranges[0]] as const, text, folder };
}

test.each([
  ["text with rejects", TEXT],
  ["numbers", NUMBERS],
])("a shard of %s is written while it is read, with each dataset whole and in one piece", async (_, table) => {
  const { args, text, folder } = await shardOf(table);
  const wanted = { heap: [] as Buffer[], cells: [] as Buffer[], rejects: [] as Buffer[] };
  let heapBytes = 0;
  await runShard(...args, text, {
    heap(bytes) {
      wanted.heap.push(Buffer.from(bytes));
      heapBytes += bytes.length;
      return heapBytes - bytes.length;
    },
    cells: (bytes) => wanted.cells.push(Buffer.from(bytes)),
    rejects: (bytes) => wanted.rejects.push(Buffer.from(bytes)),
  });

  let writtenAtLastRead = 0;
  const read = (into: Uint8Array, position: number) => {
    writtenAtLastRead = fs.statSync(join(folder, "shard.h5")).size;
    return text.read(into, position);
  };
  const { file } = await runShardToFile(...args, { size: text.size, read }, folder);
  expect(writtenAtLastRead).toBeGreaterThan(2 * MiB);

  const [stored, library] = [bufferSource(fs.readFileSync(file.path)), new (await loadH5wasm()).File(file.path, "r")];
  for (const [name, pieces] of Object.entries(wanted)) {
    const bytes = Buffer.concat(pieces);
    const { address, size } = file.spans[name];
    expect((await slice(stored, address, address + size)).equals(bytes), name).toBe(true);
    expect(bytes.equals(library.get(name).value ?? Buffer.alloc(0)), name).toBe(true);
  }
  library.close();
});
