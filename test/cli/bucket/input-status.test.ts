import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterAll, expect, it } from "vitest";
import { oneBucketDeployment } from "../../../cli/bucket/default-deployment.ts";
import { inputsOf, statusesOf } from "../../../cli/bucket/input-status.ts";
import { runLocally } from "../../../cli/bucket/local-run.ts";
import type { Target } from "../../../cli/bucket/locate.ts";
import { progressText } from "../../../cli/bucket/report-text.ts";
import { untilEnded } from "../../../cli/bucket/status.ts";
import { dueInputs, type SubmitOptions } from "../../../cli/bucket/submit.ts";
import { folderStore } from "../../../core/store/folder.ts";
import { firstState } from "../../../lambda/deployment/payload.ts";
import { finish, place, plan, settle, shard, unpack } from "../../../lambda/steps/index.ts";
import { enqueue } from "../../../lambda/steps/intake/queue.ts";
import { reportStart } from "../../../lambda/steps/publish/report-file.ts";

const scratch = mkdtempSync(join(tmpdir(), "tsv2h5-status-"));
afterAll(() => rmSync(scratch, { recursive: true }));

const GOOD = "name\tage\nAda\t36\n";

/** A bucket with a file in each state. */
async function scene() {
  const store = folderStore(scratch, crypto.randomUUID());
  const dispatch = { stateMachineArn: "", filesInFlight: 1 };
  const deployment = oneBucketDeployment(store.bucket);
  const target: Target = { deployment, dispatch, key: "input/", input: store, output: store, work: store };
  async function drop(name: string, text: string) {
    const key = `input/${name}`;
    const etag = (await store.put(key, Buffer.from(text)))?.etag ?? "";
    return { id: crypto.randomUUID(), key, etag, startedAt: new Date().toISOString() };
  }
  const convert = async (name: string, text: string) => runLocally({ ...target, scratch }, await drop(name, text));
  await convert("done.tsv", GOOD);
  await convert("empty.tsv", "");
  await convert("replaced.tsv", GOOD);
  await drop("replaced.tsv", `${GOOD}Alan\t41\n`);
  await drop("done.tsv.gz", GOOD);
  await drop("_SUCCESS", "");
  await enqueue(store, await drop("x/queued.tsv", GOOD));

  async function due(options: SubmitOptions = {}) {
    const { due, mistakes } = await dueInputs(target, await inputsOf(target), options);
    return [...due.map(({ key }) => key.slice("input/".length)), ...mistakes];
  }
  return { target, drop, convert, due };
}

const statuses = async (target: Target) =>
  Object.fromEntries(
    (await statusesOf(target, await inputsOf(target))).map(({ entry, status }) => [entry.key, status]),
  );

it("judges the upload that is there now, not an earlier one's report", async () => {
  expect(await statuses((await scene()).target)).toEqual({
    "input/done.tsv": "succeeded",
    "input/done.tsv.gz": "unconverted",
    "input/empty.tsv": "failed",
    "input/replaced.tsv": "unconverted",
    "input/x/queued.tsv": "waiting",
  });
});

it("takes a whole key as one file, anything else as a prefix, and nothing as an error", async () => {
  const { target } = await scene();
  const keysAt = async (key: string) => (await inputsOf({ ...target, key })).map(({ key }) => key);
  expect(await keysAt("input/done.tsv")).toEqual(["input/done.tsv"]);
  expect(await keysAt("input/done")).toEqual(["input/done.tsv", "input/done.tsv.gz"]);
  await expect(keysAt("input/none")).rejects.toThrow("there is no file to convert at");
});

it("waits for an upload whose event is still on its way, but not for ever", async () => {
  const { target: whole, convert } = await scene();
  const target = { ...whole, key: "input/replaced.tsv" };
  const first = await statusesOf(target, await inputsOf(target));
  expect(await untilEnded(target, first, { pollMs: 5, eventMs: 20 })).toMatchObject([{ status: "unconverted" }]);
  const waited = untilEnded(target, first, { pollMs: 50, eventMs: 100_000 });
  await convert("replaced.tsv", `${GOOD}Alan\t41\nGrace\t85\n`);
  expect(await waited).toMatchObject([{ status: "succeeded", report: { rows: 3 } }]);
});

it("submits what is neither current nor queued, or only what failed", async () => {
  const { due } = await scene();
  expect(await due()).toEqual(["done.tsv.gz", "empty.tsv", "replaced.tsv"]);
  expect(await due({ failed: true })).toEqual(["empty.tsv"]);
});

it("submits a converted file again once its settings change or its output is gone", async () => {
  const { target, drop, due } = await scene();
  await drop("tsv2h5.json", '{"allText": true}');
  expect(await due()).toContain("done.tsv");
  await drop("tsv2h5.json", '{"shardSize": 5}');
  expect(await due()).not.toContain("done.tsv");
  await target.output.remove(["output/done.h5"]);
  expect(await due()).toContain("done.tsv");
});

it("names a mistaken tsv2h5.json once, and submits nothing under it", async () => {
  const { drop, due } = await scene();
  await drop("tsv2h5.json", '{"alltext": true}');
  expect(await due()).toEqual([expect.stringContaining("input/tsv2h5.json: alltext is not a setting")]);
});

it("submits a file that was put back as it was, although its output is current", async () => {
  const { drop, convert, due } = await scene();
  await convert("done.tsv", "");
  await drop("done.tsv", GOOD);
  expect(await due()).toContain("done.tsv");
});

it("stops waiting for a running report whose run is not in the queue", async () => {
  const { target: whole, drop } = await scene();
  const target = { ...whole, key: "input/stuck.tsv" };
  await reportStart({ ...target, scratch }, await drop("stuck.tsv", GOOD));
  const first = await statusesOf(target, await inputsOf(target));
  expect(await untilEnded(target, first, { pollMs: 5, eventMs: 20 })).toMatchObject([{ status: "running" }]);
});

it.each([
  [1000, "succeeded"],
  [1001, "unconverted"],
])("takes the same bytes, stored %i ms after their report ended, for %s", async (later, status) => {
  const { target, convert } = await scene();
  const { source, timings } = await convert("again.tsv", GOOD);
  const modifiedAt = Date.parse(timings.finishedAt ?? "") + later;
  const entry = { key: "input/again.tsv", size: GOOD.length, etag: source.etag ?? "", modifiedAt };
  expect(await statusesOf(target, [entry])).toMatchObject([{ status }]);
});

it("tells how far a running file is, through every long step", async () => {
  const { target: whole, drop } = await scene();
  const target = { ...whole, key: "input/long.tsv.gz" };
  const context = { ...target, scratch };
  await drop("tsv2h5.json", '{"shardSize": 4000}');
  const run = await drop("long.tsv.gz", gzipSync(`name\tage\n${"Ada\t36\n".repeat(1500)}`));
  const shown = async () => {
    const [{ status, progress }] = await statusesOf(target, await inputsOf(target));
    return `${status} ${progress ? progressText(progress) : "-"}`;
  };

  const unpacking = await plan(context, firstState(run));
  expect(await shown()).toBe("running unpacking");
  const reading = await plan(context, await unpack(context, unpacking));
  expect(await shown()).toBe("running reading 0% (0 of 3 tasks)");
  for (const task of [2, 0]) await shard(context, { run, round: reading.round, task });
  expect(await shown()).toBe("running reading 66% (2 of 3 tasks)");
  await shard(context, { run, round: reading.round, task: 1 });
  const placing = await settle(context, reading);
  expect(await shown()).toBe("running writing 0% (0 of 1 task)");
  await place(context, { run, round: placing.round, task: 0 });
  expect(await shown()).toBe("running writing 100% (1 of 1 task)");
  await finish(context, placing);
  expect(await shown()).toBe("succeeded -");
});
