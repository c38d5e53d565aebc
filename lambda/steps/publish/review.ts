import type { Failure } from "../../../core/job/errors.ts";
import type { Run } from "../../deployment/payload.ts";
import type { Context } from "../context.ts";
import { setupKey, successKey } from "../work/records.ts";
import { WorkArea } from "../work/work-area.ts";
import { abortMultiparts, endRun, ownsOutput, publishRejects } from "./end-run.ts";
import { readReport } from "./report-file.ts";

/**
 * Delay between a run's end and its review. A function can run for 15 minutes, and S3 may finish its request even
 * later.
 */
export const REVIEW_AFTER_MS = 30 * 60_000;

export const ENDED_EARLY: Failure = {
  kind: "fault",
  message: "the execution ended before the conversion did: it timed out, was aborted or failed",
};

/**
 * Checks a run again, once every write that was in flight at its end has finished, and repairs what those writes may
 * have left: an output that appeared after a `failed` report, a `running` report, or another run's rejects file. It
 * also sends the run's event, if that was never sent.
 */
export async function review(context: Context, run: Run, endedAt: number): Promise<void> {
  const work = new WorkArea(context, run);
  const [success, { report, own }] = await Promise.all([work.find(successKey), readReport(context, run)]);
  // The step that wrote the final report may have died before sending the event. The run's records then still exist,
  // unless the report was written after the run's end, as by an earlier review.
  const isUnfinished =
    own &&
    (own.status === "running" || Date.parse(own.timings.finishedAt ?? "") > endedAt || (await work.has(setupKey)));
  const deniesOutput = own ? own.status === "failed" : report?.status === "succeeded";
  if (isUnfinished || (deniesOutput && (await ownsOutput(context, run, success)))) {
    await endRun(context, run, ENDED_EARLY);
  } else {
    await abortMultiparts(context, work);
    if (success) await publishRejects(context, run, work, success);
  }
  await work.clear();
}
