import type { Failure } from "../../../core/job/errors.ts";
import { MiB } from "../../../core/job/limits.ts";
import { rejectsName } from "../../../core/job/names.ts";
import type { Report } from "../../../core/job/report.ts";
import { pieces } from "../../../core/job/source.ts";
import { type Multipart, unchanged } from "../../../core/store/index.ts";
import type { Run } from "../../deployment/payload.ts";
import type { Context } from "../context.ts";
import { MULTIPARTS, REJECTS, type Success, successKey } from "../work/records.ts";
import { type Blob, WorkArea } from "../work/work-area.ts";
import { hasRejects, isForeign, isWrittenBy } from "./output-metadata.ts";
import { CONDITIONAL_TRIES, contendedError, reportEnd, runningReport } from "./report-file.ts";

/**
 * Ends a run, however far it got, and returns its final report. The run has succeeded if its output is in place.
 * @param failure what to report if the output is not in place.
 */
export async function endRun(context: Context, run: Run, failure: Failure): Promise<Report> {
  const work = new WorkArea(context, run);
  // Abort first, so that no completion can begin after we have checked for the output. One that has begun may still
  // succeed, and `review` then corrects the report.
  await abortMultiparts(context, work);
  const success = await work.find(successKey);
  const succeeded = await ownsOutput(context, run, success);
  if (success) await publishRejects(context, run, work, success);
  const status = failure.kind === "superseded" ? "superseded" : "failed";
  const report =
    success && succeeded
      ? await reportEnd(context, run, success.report, () => ownsOutput(context, run, success))
      : await reportEnd(context, run, { ...runningReport(context, run), status, error: failure });
  if (report.status !== "superseded") await context.announce?.(report);
  // Clear the work area last, so that `review` can tell whether every step above was done. Keep the records it needs.
  await work.clear([successKey.name, REJECTS]);
  return report;
}

export async function ownsOutput({ output }: Context, run: Run, success: Success | undefined): Promise<boolean> {
  return success !== undefined && isWrittenBy(await output.head(success.outputKey), run);
}

export async function abortMultiparts({ output }: Context, work: WorkArea): Promise<void> {
  for (const name of await work.names(MULTIPARTS)) {
    const multipart = await work.find<Multipart>({ name, isPortable: true });
    if (multipart) await output.abortMultipart(multipart);
  }
}

/** Writes or removes the rejects file so that it matches the output. Another run's output is left to that run. */
export async function publishRejects(
  { output }: Context,
  run: Run,
  work: WorkArea,
  { outputKey, rejects, metadata }: Success,
): Promise<void> {
  const key = rejectsName(outputKey);
  // Check again after every change, in case another run replaced the output meanwhile.
  for (let tries = 0; tries < CONDITIONAL_TRIES; tries++) {
    const found = await output.head(key);
    if (isForeign(found)) return;
    const present = await output.head(outputKey);
    const owns = isWrittenBy(present, run);
    if (owns && rejects.length > 0) {
      if (isWrittenBy(found, run)) return;
      const size = rejects.reduce((sum, blob) => sum + blob.size, 0);
      const contentType = "text/tab-separated-values";
      await output.upload(key, joined(work, rejects), { condition: unchanged(found), metadata, contentType, size });
    } else {
      // If the current output has skipped rows, the run that wrote it also writes its rejects file.
      if (found === undefined || hasRejects(present) || !(owns || isWrittenBy(found, run))) return;
      await output.removeIfMatch(key, found.etag);
    }
  }
  throw contendedError("rejects file");
}

async function* joined(work: WorkArea, blobs: readonly Blob[]): AsyncGenerator<Uint8Array> {
  for (const blob of blobs) {
    const source = work.open(blob);
    try {
      yield* pieces(source, MiB);
    } finally {
      await source.close();
    }
  }
}
