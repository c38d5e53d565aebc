import { writeFileSync } from "node:fs";
import fc from "fast-check";
import { beforeEach, expect, test, vi } from "vitest";
import { MAX_ROUNDS } from "../../../core/engine/settle/judge.ts";
import type { Settings } from "../../../core/job/settings.ts";
import { findInputs } from "../../../library/inputs/find.ts";
import { withInputs } from "../../../library/inputs/open.ts";
import { Scratch } from "../../../library/scratch.ts";
import { type AssembleOptions, assemble } from "../../../library/threads/assemble.ts";
import { readAll } from "../../../library/threads/read-all.ts";
import { runRound } from "../../../library/threads/rounds.ts";
import { asRead, writtenTable } from "../../core/engine/tables.ts";
import { cellsOf, workshop } from "../../support/outputs.ts";

vi.mock("../../../library/threads/read-all.ts", { spy: true });
vi.mock("../../../library/threads/rounds.ts", { spy: true });
beforeEach(() => void vi.mocked(readAll).mockClear());

const shop = workshop();
const each = <T>(count: number, cell: (row: number) => T) => Array.from({ length: count }, (_, row) => cell(row));
const lines = (count: number, line: (row: number) => string) => `${each(count, line).join("\n")}\n`;

/** Converts by relay however small the input is, wherever the layout allows one. */
async function relay(texts: (string | Buffer)[], settings: Settings, workers?: number, heldBytes = 1 << 20) {
  const paths = texts.map((text) => {
    const path = shop.path("table");
    writeFileSync(path, text);
    return path;
  });
  const scratch = new Scratch(shop.path("").replace(/[^/]+$/, ""));
  const options: AssembleOptions = { workers, relayLimits: { heldBytes, maxPadding: Infinity } };
  try {
    const { path } = await withInputs(
      await findInputs(paths, settings, { isMerge: true }),
      settings,
      scratch,
      undefined,
      (inputs) => assemble(inputs, settings, scratch, options),
    );
    const { placed } = await vi.mocked(readAll).mock.results.at(-1).value;
    return { cells: await cellsOf(path), wasRelayed: placed !== undefined };
  } finally {
    scratch.clear();
  }
}

test("a relay reads back what was written, in every dialect and for every shard size", async () => {
  let relayed = 0;
  const small = fc.integer({ min: 1, max: 200 });
  await fc.assert(
    fc.asyncProperty(writtenTable, small, small, async ({ bytes, settings, truth }, shardSize, heldBytes) => {
      const { cells, wasRelayed } = await relay([bytes], { ...settings, shardSize }, undefined, heldBytes);
      expect(Object.values(cells)).toEqual(asRead(truth));
      if (wasRelayed) relayed++;
    }),
    { seed: 2026, numRuns: 200 },
  );
  expect(relayed).toBeGreaterThan(50);
});

const ROWS = 70_000;
const COLUMNS = {
  id: each(ROWS, (row) => BigInt((row - 35_000) * 1_000_003)),
  half: each(ROWS, (row) => row + 0.5),
  odd: each(ROWS, (row) => row % 2 === 1),
  name: each(ROWS, (row) => `part ${row}`),
  a: each(ROWS, (row) => row + 0.25),
  b: each(ROWS, (row) => -row - 0.75),
};
const HEADER = `${Object.keys(COLUMNS).join("\t")}\n`;
const rowsFrom = (first: number, count: number) =>
  lines(count, (row) =>
    Object.values(COLUMNS)
      .map((cells) => cells[first + row])
      .join("\t"),
  );

test.each([
  { workers: 1, shardSize: 2_000_000, heldBytes: 100_000 },
  { workers: 2, shardSize: 300_000, heldBytes: 30_000 },
  { workers: 4, shardSize: 7000, heldBytes: 1 << 20 },
])("every kind of chunk is filled across shards and merged files: %o", async ({ workers, shardSize, heldBytes }) => {
  const texts = [HEADER + rowsFrom(0, 8192), HEADER + rowsFrom(8192, ROWS - 8192)];
  expect(await relay(texts, { shardSize, matrix: ["x=a,b:float32"] }, workers, heldBytes)).toEqual({
    cells: COLUMNS,
    wasRelayed: true,
  });
});

const FILLER = 30_000;
const LATE = `id\tsize\n${lines(FILLER, (row) => `${row}\t"${row}"`)}`;

test.each([
  ["floats", "0.5", [...each(FILLER, Number), 0.5]],
  ["gaps", "NA", [...each(FILLER, Number), NaN]],
  ["text", "large", [...each(FILLER, String), "large"]],
  ["quotes that are data", '6" pipe', [...each(FILLER, (row) => `"${row}"`), '6" pipe']],
])("a last row that shows %s is met by another relay", async (_, last, size) => {
  const { cells, wasRelayed } = await relay([`${LATE}0\t${last}\n`], { shardSize: 5000 }, 3);
  expect([cells.size, wasRelayed]).toEqual([size, true]);
});

test.each([
  ["rows", (row: number) => `${row},x`],
  ["bad rows", (row: number) => `${row},x,y`],
])("lines inside a long cell that a shard takes for %s stay in that cell", async (_, line) => {
  const inner = lines(20_000, line);
  for (const after of ["", "2,short\n"]) {
    const { cells } = await relay([`id,note\n1,"${inner}"\n${after}`], { shardSize: 5000, header: true }, 3);
    expect(cells.note).toEqual(after ? [inner, "short"] : [inner]);
  }
});

test.each([1, 2])("long cells in %i files cost a few rounds, and not one for each shard", async (files) => {
  const inner = lines(20_000, () => "junk");
  const text = `id,note\n${lines(200, () => "0,x")}1,"${inner}"\n2,"${inner}"\n`;
  vi.mocked(runRound).mockClear();
  const { cells } = await relay(
    each(files, () => text),
    { shardSize: 1000 },
  );
  expect(cells.note).toEqual(each(files, () => [...each(200, () => "x"), inner, inner]).flat());
  expect(vi.mocked(runRound).mock.calls.length).toBeLessThanOrEqual(MAX_ROUNDS * files);
});

test("a bad row stops the threads that wait behind it, and one that is skipped takes no place", async () => {
  const text = `${HEADER}${rowsFrom(0, 20_000)}short\n${rowsFrom(20_000, ROWS - 20_000)}`;
  await expect(relay([text], { shardSize: 5000 }, 4)).rejects.toMatchObject({ kind: "input", line: 20_002 });
  expect(await relay([text], { shardSize: 5000, badRows: "skip" }, 4)).toEqual({ cells: COLUMNS, wasRelayed: true });
});
