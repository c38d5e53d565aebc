import type { Failure } from "../../../core/job/errors.ts";
import type { Report } from "../../../core/job/report.ts";
import { required } from "../../../core/job/required.ts";
import type { Caught, Run } from "../../deployment/payload.ts";
import type { Context } from "../context.ts";
import { enqueue } from "../intake/queue.ts";
import { platformFailure, type StepFailure, thrownFailure } from "../step-error.ts";
import { ERRORS, resultName, setupKey } from "../work/records.ts";
import { WorkArea } from "../work/work-area.ts";
import { endRun } from "./end-run.ts";
import { ownReport } from "./report-file.ts";

type Ending = Pick<Report, "status">;

/**
 * Limit on restarts of one run. A deployment stuck with functions from two builds would otherwise restart it for ever.
 */
export const MAX_RESTARTS = 5;
const RESTART_SUFFIX = /-r(\d)$/;
const RESTARTED: Failure = { kind: "superseded", message: "a deployment changed the code, and the run starts again" };

/**
 * Ends a run that the state machine gave up on. The run still succeeds if finish had completed the output. If its fault
 * may be due to a deployment, its upload is queued again as a new run, which has the new code and state machine.
 */
export async function fail(context: Context, caught: Caught): Promise<Ending> {
  const { run } = caught;
  const { build, ...failure } = await failureIn(context, caught);
  const spansBuilds = async () =>
    build !== context.build || (await new WorkArea(context, run).isOfAnotherBuild(setupKey));
  const restarts = failure.kind === "fault" && (await spansBuilds()) && (await restart(context, run));
  const { status } = await endRun(context, run, restarts ? RESTARTED : failure);
  return { status };
}

/**
 * Like `fail`, for an execution that ended without reaching a Catch. It never restarts the run, since a person may have
 * stopped it.
 */
export async function abandon(context: Context, caught: Caught): Promise<Ending> {
  const { build: _, ...failure } = await failureIn(context, caught);
  const { status } = await endRun(context, caught.run, failure);
  return { status };
}

/** Queues the run's upload again, unless the run has ended or was restarted too often. */
async function restart(context: Context, run: Run): Promise<boolean> {
  const { id, startedAt: _, ...source } = run;
  const restarts = Number(RESTART_SUFFIX.exec(id)?.[1] ?? 0);
  const status = (await ownReport(context, run))?.status ?? "running";
  if (restarts >= MAX_RESTARTS || status !== "running") return false;
  // A repeated invocation of this step computes the same id. The id fits the length limit on an execution's name.
  await enqueue(context.work, { ...source, id: `${id.replace(RESTART_SUFFIX, "").slice(0, 77)}-r${restarts + 1}` });
  return true;
}

async function failureIn(context: Context, { run, error }: Caught): Promise<StepFailure> {
  const ofStep = thrownFailure(error) ?? (await taskFailure(new WorkArea(context, run)));
  return ofStep ?? { ...platformFailure(error), build: context.build };
}

/** Finds the error that a failed task left in the work area. A Distributed Map says only that some task failed. */
async function taskFailure(work: WorkArea): Promise<StepFailure | undefined> {
  const errors = await work.names(ERRORS);
  if (errors.length === 0) return undefined;
  const results = new Set(await work.names());
  const unresolved = errors.filter((name) => {
    const [round, task] = name.slice(ERRORS.length).split("/").map(Number);
    // A task that has a result succeeded when it was retried, so its error no longer counts.
    return !results.has(resultName(required(round, `the round in ${name}`), required(task, `the task in ${name}`)));
  });
  const name = unresolved.find((name) => !name.endsWith("/fault")) ?? unresolved[0];
  return name === undefined ? undefined : work.find<StepFailure>({ name, isPortable: true });
}
