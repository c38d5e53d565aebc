import * as v from "valibot";
import { REPORTED_ERROR } from "../../deployment/dispatch.ts";
import { type Caught, stateSchema } from "../../deployment/payload.ts";
import type { Context } from "../context.ts";
import { abandon } from "../index.ts";
import { ownReport } from "../publish/report-file.ts";
import { ENDED_EARLY, REVIEW_AFTER_MS, review } from "../publish/review.ts";
import { advance, endedRuns, type Queue, reviewEnded } from "./queue.ts";
import { eventTimeSchema } from "./s3-event.ts";
import { searchUploads } from "./search.ts";

const endingSchema = v.object({
  name: v.string(),
  status: v.picklist(["SUCCEEDED", "FAILED", "TIMED_OUT", "ABORTED"]),
  input: v.pipe(v.string(), v.parseJson(), stateSchema),
  error: v.nullish(v.string()),
  cause: v.nullish(v.string()),
});

/** What EventBridge sends to `watch`. */
export const watchedSchema = v.variant("detail-type", [
  v.object({ "detail-type": v.literal("Step Functions Execution Status Change"), detail: endingSchema }),
  v.object({ "detail-type": v.literal("Scheduled Event"), time: eventTimeSchema }),
]);

export type Watched = v.InferOutput<typeof watchedSchema>;

/**
 * Gives an ended execution's slot to the next upload. No Catch runs when an execution times out, is aborted or meets
 * an error that cannot be caught, so this also ends such a run as `fail` would have.
 */
export async function watch(context: Context, queue: Queue, event: Watched): Promise<void> {
  if (event["detail-type"] === "Scheduled Event") return sweep(context, queue, event.time ?? Date.now());
  const error = uncaughtError(event.detail);
  try {
    if (error) await abandon(context, { run: event.detail.input.run, error });
  } finally {
    await advance(queue, [event.detail.name]);
  }
}

/** Makes up for lost events and late writes. Each part is tried even if another fails, and the next sweep tries again. */
async function sweep(context: Context, queue: Queue, now: number): Promise<void> {
  const errors: unknown[] = [];
  const attempt = (part: () => Promise<void>) => part().catch((error: unknown) => void errors.push(error));
  const handled: string[] = [];
  await attempt(async () => {
    for (const run of await endedRuns(queue)) {
      // If this fails, the run keeps its slot, which is how the next sweep finds it.
      await attempt(async () => {
        const error = { Cause: ENDED_EARLY.message };
        if ((await ownReport(context, run))?.status === "running") await abandon(context, { run, error });
        handled.push(run.id);
      });
    }
  });
  await attempt(() => searchUploads(context, queue, now));
  await attempt(() => advance(queue, handled));
  await attempt(() => reviewEnded(queue.store, now - REVIEW_AFTER_MS, (run, at) => review(context, run, at)));
  if (errors.length > 0) throw errors[0];
}

function uncaughtError({ status, error, cause }: v.InferOutput<typeof endingSchema>): Caught["error"] | undefined {
  switch (status) {
    case "SUCCEEDED":
      return undefined;
    case "FAILED":
      return error === REPORTED_ERROR ? undefined : { Error: error, Cause: cause };
    case "TIMED_OUT":
      return { Cause: "the execution timed out; split the file, or raise shardConcurrency" };
    case "ABORTED":
      return { Cause: `the execution was aborted${cause ? `: ${cause}` : ""}` };
  }
}
