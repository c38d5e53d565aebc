// The steps of the state machine. intake/ turns events into queued runs, convert/ has the steps from plan to place, and
// publish/ writes the results. They share work/, a run's stored state, and multipart/, the output's parts.
import { failureOf } from "../../core/job/errors.ts";
import type { Report } from "../../core/job/report.ts";
import type { Caught, Run, State, Task } from "../deployment/payload.ts";
import type { Context } from "./context.ts";
import { place as placeStep } from "./convert/place.ts";
import { plan as planStep } from "./convert/plan.ts";
import { settle as settleStep } from "./convert/settle.ts";
import { shard as shardStep } from "./convert/shard.ts";
import { unpack as unpackStep } from "./convert/unpack.ts";
import { abandon as abandonStep, fail as failStep } from "./publish/fail.ts";
import { finish as finishStep } from "./publish/finish.ts";
import { stepError } from "./step-error.ts";
import { noteProgress } from "./work/progress.ts";
import { errorKey } from "./work/records.ts";
import { WorkArea } from "./work/work-area.ts";

export { type Context, type LogEntry, storesOf } from "./context.ts";

/** A step throws only errors named `RETRYABLE_ERROR` or `FINAL_ERROR`. `fail` parses their messages after a Catch. */
export type Step<Payload, Answer> = (context: Context, payload: Payload) => Promise<Answer>;

export const plan: Step<State, State> = logged("plan", withProgress(planStep));
export const unpack: Step<State, State> = logged("unpack", unpackStep);
export const shard: Step<Task, null> = logged("shard", fannedOut(shardStep));
export const settle: Step<State, State> = logged("settle", withProgress(settleStep));
export const place: Step<Task, null> = logged("place", fannedOut(placeStep));
export const finish: Step<State, State> = logged("finish", finishStep);
export const fail: Step<Caught, Pick<Report, "status">> = logged("fail", failStep);
export const abandon: Step<Caught, Pick<Report, "status">> = logged("fail", abandonStep);

function logged<Payload extends { run: Run; round?: number; task?: number }, Answer>(
  name: string,
  step: Step<Payload, Answer>,
): Step<Payload, Answer> {
  return async (context, payload) => {
    const started = performance.now();
    const { run, round, task } = payload;
    const log = (level: "info" | "error", message: string) => {
      const seconds = Math.round(performance.now() - started) / 1000;
      context.log?.({ level, step: name, runId: run.id, key: run.key, round, task, seconds, message });
    };
    try {
      const answer = await step(context, payload);
      log("info", "done");
      return answer;
    } catch (error) {
      const failure = failureOf(error);
      log("error", `${failure.kind}: ${failure.message}`);
      throw stepError({ ...failure, build: context.build }, error);
    }
  };
}

/** Wraps a step that decides what a run does next, so that `tsv2h5 status` can tell. */
function withProgress(step: Step<State, State>): Step<State, State> {
  return async (context, state) => {
    const next = await step(context, state);
    await noteProgress(context, next);
    return next;
  };
}

/** Wraps a step that runs in a Distributed Map, so that it records its error where `fail` looks for it. */
function fannedOut(step: Step<Task, void>): Step<Task, null> {
  return async (context, payload) => {
    try {
      await step(context, payload);
      return null;
    } catch (error) {
      const failure = { ...failureOf(error), build: context.build };
      const key = errorKey(payload.round, payload.task, failure.kind);
      // If recording the error fails too, the original error is still the one to throw.
      await new WorkArea(context, payload.run).write(key, failure).catch(() => undefined);
      throw error;
    }
  };
}
