import { readdirSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { drop, newBucket, reportOf, runToEnd } from "../bucket.ts";

vi.mock("node:fs", async (real) => ({
  ...(await real<object>()),
  writeSync() {
    throw Object.assign(new Error("ENOSPC: no space left on device, write"), { code: "ENOSPC" });
  },
}));

test("a shard that fills the disk is past a limit, names the remedy, and leaves the disk empty", async () => {
  const bucket = newBucket();
  await runToEnd(bucket, await drop(bucket, "input/a.tsv", "id\tname\n1\tAda\n"));
  expect(reportOf(bucket, "input/a.tsv")?.error).toEqual({
    kind: "limit",
    message: "a shard outgrew a function's 4.3 GB of disk; give a smaller shardSize",
  });
  expect(readdirSync(bucket.scratch)).toEqual([]);
});
