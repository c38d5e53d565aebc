import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import type { Report } from "../../../core/job/report.ts";
import { DEPLOYMENT_DEFAULTS, type Deployment, reportKey } from "../../../lambda/deployment/deployment.ts";
import { firstState, type Run, type State } from "../../../lambda/deployment/payload.ts";
import { type Context, fail, finish, place, plan, settle, shard, unpack } from "../../../lambda/steps/index.ts";
import { review } from "../../../lambda/steps/publish/review.ts";
import { type MemoryOptions, type MemoryStore, memoryStore } from "../../core/store/memory.ts";

export const STEPS = { plan, unpack, shard, settle, place, finish };

export const DEPLOYMENT: Deployment = {
  ...DEPLOYMENT_DEFAULTS,
  inputBucket: "in",
  outputBucket: "out",
  workBucket: "work",
};

export interface Bucket extends Context {
  readonly input: MemoryStore;
  readonly output: MemoryStore;
  readonly work: MemoryStore;
  readonly announced: Report[];
}

export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "tsv2h5-steps-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** A deployment over stores in memory. */
export function newBucket(
  changes: Partial<Deployment> = {},
  options: MemoryOptions = {},
  scratch = scratchFolder(),
): Bucket {
  const announced: Report[] = [];
  return {
    deployment: { ...DEPLOYMENT, ...changes },
    input: memoryStore("in", options),
    output: memoryStore("out", options),
    work: memoryStore("work", options),
    scratch,
    announced,
    announce: async (report) => void announced.push(report),
  };
}

let runs = 0;

/** Uploads an input, and gives the run that its event would start. */
export async function drop(context: Context, key: string, body: string | Uint8Array): Promise<Run> {
  const pin = await context.input.put(key, Buffer.from(body));
  const startedAt = new Date().toISOString();
  return { id: `run-${++runs}`, key, etag: pin?.etag ?? "", versionId: pin?.versionId, startedAt };
}

export function reportOf(bucket: Bucket, key: string): Report | undefined {
  const found = bucket.output.objects.get(reportKey(bucket.deployment, key));
  return found && JSON.parse(found.bytes.toString());
}

/** An error as a Catch hands it on. */
export function caught(error: unknown) {
  const { name, message } = error instanceof Error ? error : new Error(String(error));
  return { Error: name, Cause: JSON.stringify({ errorType: name, errorMessage: message }) };
}

/** The only error that a Distributed Map gives for a failed task. */
export const MAP_ERROR = {
  Error: "States.ExceedToleratedFailureThreshold",
  Cause: "The specified tolerated failure threshold was exceeded",
};

/** Runs the steps in the state machine's order, with no retries, until `until` is next. */
export async function advance(context: Context, from: State, until: State["next"] = "done"): Promise<State> {
  let state = from;
  while (state.next !== until && state.next !== "done") {
    const { run, round, next } = state;
    if (next === "shard" || next === "place") {
      for (const task of state.tasks) await STEPS[next](context, { run, round, task });
      state = { ...state, next: next === "shard" ? "settle" : "finish" };
    } else {
      state = await STEPS[next](context, state);
    }
  }
  return state;
}

/** Takes a run to its end, through `fail` if it comes to that, and reviews it. */
export async function runToEnd(context: Context, run: Run, from = firstState(run)): Promise<void> {
  await advance(context, from).catch((error: unknown) => fail(context, { run, error: caught(error) }));
  await review(context, run, Date.now());
}
