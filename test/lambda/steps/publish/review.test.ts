// Writes that land after their run has ended, from a step that then dies.
import { expect, test } from "vitest";
import { firstState } from "../../../../lambda/deployment/payload.ts";
import { fail, finish, plan } from "../../../../lambda/steps/index.ts";
import { review } from "../../../../lambda/steps/publish/review.ts";
import { advance, type Bucket, caught, drop, MAP_ERROR, newBucket, reportOf, runToEnd } from "../bucket.ts";

const KEY = "input/a.tsv";
const REPORT = "output/a.tsv.report.json";
const REJECTS = "output/a.h5.rejects.tsv";

const skipping = () => newBucket({ settings: { header: true, badRows: "skip" } });
const table = (bad: string) => `id\tword\n1\tone\n${bad}\n`;
const rejected = (bucket: Bucket) => /\t(\w+)\n$/.exec(String(bucket.output.objects.get(REJECTS)?.bytes))?.[1];
const statuses = (bucket: Bucket) => bucket.announced.map(({ status }) => status);

/** A bucket whose writes of one kind fail at once, and land when `land` is called. */
function holdingBack(bucket: Bucket, call: "put" | "upload" | "removeIfMatch" | "completeMultipart") {
  let land: () => Promise<unknown> = () => Promise.reject(new Error(`there was no ${call}`));
  const held = async (target, body, ...rest) => {
    const detached = call === "completeMultipart" ? bucket.output.copyMultipart(target) : target;
    const pieces: Uint8Array[] = [];
    if (call === "upload") for await (const piece of body) pieces.push(piece);
    land = () => bucket.output[call](detached, call === "upload" ? pieces : body, ...rest);
    throw new Error("no answer");
  };
  return { context: { ...bucket, output: { ...bucket.output, [call]: held } }, land: () => land() };
}

async function completedAfterFailure() {
  const bucket = skipping();
  const run = await drop(bucket, KEY, table("oops"));
  const { context, land } = holdingBack(bucket, "completeMultipart");
  await advance(context, firstState(run)).catch((error) => fail(bucket, { run, error: caught(error) }));
  const endedAt = Date.now();
  expect([await land(), reportOf(bucket, KEY)?.status]).toEqual(["completed", "failed"]);
  await expect.poll(() => Date.now()).toBeGreaterThan(endedAt);
  return { bucket, run, endedAt };
}

test("an output that is completed after the abort gets its rejects, a report of success and an event", async () => {
  const { bucket, run, endedAt } = await completedAfterFailure();
  await review(bucket, run, endedAt);
  expect(reportOf(bucket, KEY)).toMatchObject({ status: "succeeded", rows: 1, skippedRows: 1 });
  expect([rejected(bucket), statuses(bucket)]).toEqual(["oops", ["failed", "succeeded"]]);
  expect([...bucket.work.objects.keys()]).toEqual([]);
});

test("a correction that could not be announced is announced by the next review", async () => {
  const { bucket, run, endedAt } = await completedAfterFailure();
  const announce = () => Promise.reject(new Error("no bus"));
  await expect(review({ ...bucket, announce }, run, endedAt)).rejects.toThrow("no bus");
  await review(bucket, run, endedAt);
  expect(statuses(bucket)).toEqual(["failed", "succeeded"]);
});

test("a failure that was reported and never announced is announced by the review", async () => {
  const bucket = skipping();
  const { run } = await plan(bucket, firstState(await drop(bucket, KEY, table("A"))));
  const announce = () => Promise.reject(new Error("no bus"));
  await expect(fail({ ...bucket, announce }, { run, error: MAP_ERROR })).rejects.toThrow("no bus");
  await review(bucket, run, Date.now());
  expect([statuses(bucket), ...bucket.work.objects.keys()]).toEqual([["failed"]]);
});

test.each([
  ["replaced", "upload", "B", "B"],
  ["removed", "removeIfMatch", "2\ttwo", undefined],
] as const)("the rejects of A, B and A end as A, although B's run %s them late", async (_, call, row, meanwhile) => {
  const bucket = skipping();
  await runToEnd(bucket, await drop(bucket, KEY, table("A")));
  const second = await advance(bucket, firstState(await drop(bucket, KEY, table(row))), "finish");
  const { context, land } = holdingBack(bucket, call);
  await expect(finish(context, second)).rejects.toThrow("no answer");
  const third = await drop(bucket, KEY, table("A"));
  await advance(bucket, firstState(third));
  await land();
  expect(rejected(bucket)).toBe(meanwhile);
  await review(bucket, third, Date.now());
  expect(rejected(bucket)).toBe("A");
});

test("a deleted input's report is not left running by a plan that outlived its run", async () => {
  const bucket = skipping();
  const run = await drop(bucket, KEY, table("A"));
  const { context, land } = holdingBack(bucket, "put");
  await expect(plan(context, firstState(run))).rejects.toThrow("no answer");
  await bucket.input.remove([KEY]);
  await fail(bucket, { run, error: MAP_ERROR });
  await land();
  expect(reportOf(bucket, KEY)?.status).toBe("running");
  await review(bucket, run, Date.now());
  expect([reportOf(bucket, KEY)?.status, statuses(bucket)]).toEqual(["superseded", []]);
});

test("a review brings back neither a deleted report nor one that a later failure replaced", async () => {
  const bucket = skipping();
  const run = await drop(bucket, KEY, table("A"));
  await advance(bucket, firstState(run));
  const untilCleared = { ...bucket, work: { ...bucket.work, remove: async () => undefined } };
  await bucket.output.remove([REPORT]);
  await review(untilCleared, run, Date.now());
  expect(reportOf(bucket, KEY)).toBeUndefined();
  await fail(bucket, { run: { ...run, id: "later" }, error: MAP_ERROR });
  await review(bucket, run, Date.now());
  expect([reportOf(bucket, KEY)?.runId, statuses(bucket)]).toEqual(["later", ["succeeded", "failed"]]);
});
