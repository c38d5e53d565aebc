import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withScratch } from "../../../lambda/handlers/scratch.ts";
import { scratchFolder } from "../steps/bucket.ts";

test("scratch is removed even when the step fails", async () => {
  const tmp = scratchFolder();
  const failing = withScratch(tmp, async (folder) => {
    writeFileSync(join(folder, "shard.h5"), "bytes");
    throw new Error("the step failed");
  });
  await expect(failing).rejects.toThrow("the step failed");
  expect(readdirSync(tmp)).toEqual([]);
});

test("what a killed invocation left is removed, and nothing else", async () => {
  const tmp = scratchFolder();
  const { pid: ended } = spawnSync(process.execPath, ["--version"]);
  const kept = ["another-program", `tsv2h5-scratch-${process.ppid}-1-alive`];
  for (const name of [...kept, `tsv2h5-scratch-${ended}-1-a`, `tsv2h5-scratch-${process.pid}-1-same-id`]) {
    mkdirSync(join(tmp, name, "inner"), { recursive: true });
  }
  await withScratch(tmp, async (outer) => {
    await withScratch(tmp, async () => undefined);
    expect(readdirSync(outer)).toEqual([]);
  });
  expect(readdirSync(tmp)).toEqual(kept);
});
