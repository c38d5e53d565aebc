import * as v from "valibot";
import { errorOf } from "../../core/job/errors.ts";
import type { Report } from "../../core/job/report.ts";
import { caughtSchema, firstState, type Run, stateSchema, taskSchema } from "../../lambda/deployment/payload.ts";
import { abandon, type Context, fail, finish, place, plan, settle, shard, unpack } from "../../lambda/steps/index.ts";
import { platformFailure, runningReport, thrownFailure, WorkArea } from "../../lambda/steps/runs.ts";
import { builtDefinition, execute, type Invoke } from "./execute.ts";

/** How a run is stopped before its end. */
export interface Interruption {
  readonly signal: AbortSignal;
  /** The steps' stores, which the signal cancels. The context's stores keep working, to report the failure. */
  readonly stores: Pick<Context, "input" | "output" | "work">;
}

/** Takes a run through the synthesized state machine and the steps, in this process, and returns its final report. */
export async function runLocally(context: Context, run: Run, interruption?: Interruption): Promise<Report> {
  let announced: Report | undefined;
  const announce = async (report: Report) => {
    announced = report;
  };
  const invoke = invoker({ ...context, announce }, interruption);
  const ending = await execute(await builtDefinition(), firstState(run), invoke);
  if (ending.status === "FAILED" && announced === undefined) {
    // No Catch took this error, or `fail` failed too. In a deployment, `watch` would now do the same.
    const error = { Error: ending.error.name, Cause: ending.error.message };
    await invoke("fail", { run, error }).catch(() => {
      throw errorOf(thrownFailure(error) ?? platformFailure(error));
    });
  }
  // No step can still be running here, so the work area is removed without waiting for a review.
  await new WorkArea(context, run).clear();
  // Only a superseded run ends without an event.
  return announced ?? { ...runningReport(context, run), status: "superseded" };
}

function invoker(lasting: Context, interruption: Interruption | undefined): Invoke {
  const context = { ...lasting, ...interruption?.stores };
  return async (step, payload) => {
    if (interruption?.signal.aborted) {
      // No state retries these errors, so the execution goes straight to `fail`, and from there to its end.
      if (step !== "fail") throw new Error("interrupted");
      const { run } = v.parse(caughtSchema, payload);
      return abandon(lasting, { run, error: { Cause: "the replay was interrupted" } }).catch((cause: unknown) => {
        throw new Error("interrupted", { cause });
      });
    }
    if (step === "fail") return fail(lasting, v.parse(caughtSchema, payload));
    if (step === "shard" || step === "place") return { shard, place }[step](context, v.parse(taskSchema, payload));
    return { plan, unpack, settle, finish }[step](context, v.parse(stateSchema, payload));
  };
}
