import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as v from "valibot";
import { afterAll, expect, it } from "vitest";
import { oneBucketDeployment } from "../../../../cli/bucket/default-deployment.ts";
import { folderStore } from "../../../../core/store/folder.ts";
import { REPORTED_ERROR } from "../../../../lambda/deployment/dispatch.ts";
import { firstState, type Run } from "../../../../lambda/deployment/payload.ts";
import type { Context } from "../../../../lambda/steps/context.ts";
import { advance, endedRuns, enqueue, type Queue } from "../../../../lambda/steps/intake/queue.ts";
import { watch, watchedSchema } from "../../../../lambda/steps/intake/watch.ts";
import { ownReport, reportEnd, reportStart, runningReport } from "../../../../lambda/steps/publish/report-file.ts";

const scratch = mkdtempSync(join(tmpdir(), "tsv2h5-watch-"));
afterAll(() => rmSync(scratch, { recursive: true }));

/** One run under way, whose execution has just ended, and another waiting for its slot. */
async function scene() {
  const store = folderStore(scratch, crypto.randomUUID());
  const announced: string[] = [];
  const deployment = oneBucketDeployment(store.bucket);
  const announce: Context["announce"] = async ({ status }) => void announced.push(status);
  const context: Context = { deployment, input: store, output: store, work: store, scratch, announce };
  const started = new Map<string, Run>();
  const queue: Queue = {
    store,
    filesInFlight: 1,
    createdAt: async () => Date.now(),
    start: async (run) => (run.id === "first" && started.has(run.id) ? "ended" : started.set(run.id, run) && "running"),
  };
  for (const id of ["first", "second"]) {
    const key = `input/${id}.tsv`;
    await enqueue(store, { id, key, etag: (await store.put(key, Buffer.from("a\tb\n")))?.etag ?? "" });
    await advance(queue);
  }
  const [run] = started.values();
  if (run === undefined) throw new Error("nothing started");
  await reportStart(context, run);

  async function after(detail?: object) {
    const event = detail
      ? { "detail-type": "Step Functions Execution Status Change", detail: { name: "first", input, ...detail } }
      : { "detail-type": "Scheduled Event", detail: {} };
    await watch(context, queue, v.parse(watchedSchema, event));
    return { report: run && (await ownReport(context, run)), started: [...started.keys()], announced };
  }
  const input = JSON.stringify(firstState(run));
  return { context, queue, run, after };
}

it.each([
  [{ status: "TIMED_OUT", error: null, cause: null }, "the execution timed out"],
  [{ status: "ABORTED", cause: "wrong file" }, "the execution was aborted: wrong file"],
  [{ status: "FAILED", error: "States.DataLimitExceeded", cause: "too big" }, "States.DataLimitExceeded: too big"],
  [undefined, "the execution ended before the conversion did"],
])("fails the report and starts the next upload after %j", async (detail, message) => {
  expect(await (await scene()).after(detail)).toMatchObject({
    report: { status: "failed", error: { kind: "fault", message: expect.stringContaining(message) } },
    started: ["first", "second"],
    announced: ["failed"],
  });
});

it.each([{ status: "SUCCEEDED" }, { status: "FAILED", error: REPORTED_ERROR }, undefined])(
  "only starts the next upload when the run had reported for itself: %j",
  async (detail) => {
    const { context, run, after } = await scene();
    const error = { kind: "input", message: "its own" } as const;
    await reportEnd(context, run, { ...runningReport(context, run), status: "failed", error });
    expect(await after(detail)).toMatchObject({ report: { error }, started: ["first", "second"], announced: [] });
  },
);

it("sweeps on past a fault, and keeps that run's slot for the next sweep", async () => {
  const { context, queue: single, run } = await scene();
  await advance({ ...single, filesInFlight: 2 });
  const queue: Queue = { ...single, filesInFlight: 2, start: async () => "ended" };
  const runs = await endedRuns(queue);
  for (const each of runs) await reportStart(context, each);
  const outcome = async () => ({
    statuses: await Promise.all(runs.map(async (each) => (await ownReport(context, each))?.status)),
    slots: await endedRuns(queue),
  });

  const output = folderStore(scratch, context.output.bucket);
  output.get = (key) => (key.includes("first") ? Promise.reject(new Error("slow down")) : context.output.get(key));
  await expect(watch({ ...context, output }, queue, { "detail-type": "Scheduled Event" })).rejects.toThrow("slow down");
  expect(await outcome()).toEqual({ statuses: ["running", "failed"], slots: [run] });
  await watch(context, queue, { "detail-type": "Scheduled Event" });
  expect(await outcome()).toEqual({ statuses: ["failed", "failed"], slots: [] });
});
