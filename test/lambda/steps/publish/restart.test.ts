// A deployment that changes the code while a run is under way.
import * as v from "valibot";
import { expect, test } from "vitest";
import { firstState, RETRYABLE_ERROR, type Run, runSchema, type State } from "../../../../lambda/deployment/payload.ts";
import { abandon, type Context, fail } from "../../../../lambda/steps/index.ts";
import { MAX_RESTARTS } from "../../../../lambda/steps/publish/fail.ts";
import { advance, type Bucket, caught, drop, MAP_ERROR, newBucket, reportOf, runToEnd } from "../bucket.ts";
import { readCells } from "../simulation/tables.ts";

const KEY = "input/a.tsv";

async function begun(until: State["next"], id = "r".repeat(80)) {
  const bucket = newBucket({ settings: { header: true } });
  const [old, next] = ["old", "next"].map((build): Context => ({ ...bucket, build }));
  const run = { ...(await drop(bucket, KEY, "id\tword\n1\tone\n")), id };
  return { bucket, old, next, run, state: await advance(old, firstState(run), until) };
}

function queued({ work }: Bucket): Run[] {
  const tickets = [...work.objects].filter(([key]) => key.startsWith("queue/waiting/"));
  const startedAt = new Date().toISOString();
  return tickets.map(([, { bytes }]) => v.parse(runSchema, { ...JSON.parse(String(bytes)), startedAt }));
}

async function expectRestarted(bucket: Bucket, context: Context): Promise<void> {
  expect([reportOf(bucket, KEY)?.status, ...bucket.output.uploads.keys()]).toEqual(["superseded"]);
  const [again, ...others] = queued(bucket);
  expect([again?.id, others]).toEqual([`${"r".repeat(77)}-r1`, []]);
  await runToEnd(context, again);
  const cells = await readCells(bucket.output.objects.get("output/a.h5")?.bytes, bucket.scratch);
  expect([cells.word, bucket.announced.map(({ status }) => status)]).toEqual([["one"], ["succeeded"]]);
}

test.each([
  ["shard", "next"],
  ["settle", "next"],
  ["place", "next"],
  ["finish", "next"],
  ["shard", "old"],
  ["finish", "old"],
] as const)("a run whose %s has the next build starts again, when fail has the %s build", async (step, failBuild) => {
  const scene = await begun(step);
  const { bucket, next, run, state } = scene;
  const error = await advance(next, state).catch(caught);
  expect(error).toMatchObject({ Error: RETRYABLE_ERROR });
  await fail(scene[failBuild], { run, error: step === "shard" || step === "place" ? MAP_ERROR : error });
  await expectRestarted(bucket, next);
});

test("a run that was stopped, or restarted too often, is not started again", async () => {
  const stopped = await begun("shard");
  await abandon(stopped.next, { run: stopped.run, error: { Cause: "the execution was aborted" } });
  const worn = await begun("shard", `run-r${MAX_RESTARTS}`);
  await runToEnd(worn.next, worn.run, worn.state);
  expect([...queued(stopped.bucket), ...queued(worn.bucket)]).toEqual([]);
  expect([stopped, worn].map(({ bucket }) => reportOf(bucket, KEY)?.error)).toEqual([
    { kind: "fault", message: "the execution was aborted" },
    { kind: "fault", message: expect.stringContaining("a deployment changed the code during this run") },
  ]);
});
