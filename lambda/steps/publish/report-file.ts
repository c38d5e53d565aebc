// The report that is stored beside each output, and the rules for which run may write it.
import * as v from "valibot";
import { s3Url } from "../../../core/job/names.ts";
import { type Report, timingsSince } from "../../../core/job/report.ts";
import {
  type Entry,
  isDenied,
  type ObjectHead,
  type Pin,
  supersededError,
  unchanged,
} from "../../../core/store/index.ts";
import { reportKey } from "../../deployment/deployment.ts";
import type { Run } from "../../deployment/payload.ts";
import type { Context } from "../context.ts";

/**
 * Limit on attempts at a conditional write. Each refusal means that another writer succeeded, so this many in a row is
 * not an ordinary race.
 */
export const CONDITIONAL_TRIES = 20;

const reportEssentials = v.object({
  status: v.picklist(["running", "succeeded", "failed", "superseded"]),
  source: v.object({ location: v.string() }),
  timings: v.object({ startedAt: v.string() }),
  warnings: v.array(v.string()),
});
export const storedReport = v.pipe(
  v.string(),
  v.parseJson(),
  v.custom<Report>((value) => v.is(reportEssentials, value)),
);

type Version = Pick<Partial<Pin>, "etag" | "versionId">;

function isSameUpload(a: Version, b: Version): boolean {
  return a.etag === b.etag && (a.versionId === undefined || b.versionId === undefined || a.versionId === b.versionId);
}

/** S3 gives times in whole seconds, and its clock may differ from the one that dated a report or an event. */
export const CLOCK_SLACK_MS = 1000;

/** Whether the report is about this upload. The same bytes keep their ETag when uploaded again, so times count too. */
export function isReportOf(upload: Entry & Version, { source, timings: { finishedAt } }: Report): boolean {
  const { modifiedAt } = upload;
  if (!isSameUpload(source, upload)) return false;
  return modifiedAt === undefined || finishedAt === undefined || Date.parse(finishedAt) + CLOCK_SLACK_MS >= modifiedAt;
}

/** Returns the head of the run's source, or undefined if the source has been replaced or deleted. */
export async function currentSource(context: Context, run: Run): Promise<ObjectHead | undefined> {
  const head = await context.input.head(run.key).catch(async (error: unknown) => {
    // What may not be read could be a newer upload, which a listing still shows.
    if (!isDenied(error) || (await isListed(context, run).catch(() => true))) throw error;
    return undefined;
  });
  return head && isSameUpload(head, run) ? head : undefined;
}

async function isListed({ input }: Context, { key, etag }: Run): Promise<boolean> {
  for await (const first of input.list(key)) return first.key === key && first.etag === etag;
  return false;
}

/** Returns the run's `running` report, on which its later reports are built. */
export function runningReport({ input }: Context, run: Run, bytes?: number): Report {
  const location = s3Url({ bucket: input.bucket, key: run.key });
  return {
    status: "running",
    runId: run.id,
    source: { location, bytes, etag: run.etag, versionId: run.versionId },
    warnings: [],
    timings: { startedAt: run.startedAt },
  };
}

/** Reads the report on an input. It is also given as `own` if this run wrote it. */
export async function readReport(context: Context, run: Pick<Run, "key"> & Partial<Pick<Run, "id">>) {
  const key = reportKey(context.deployment, run.key);
  const found = await context.output.get(key);
  const parsed = v.safeParse(storedReport, found?.bytes.toString());
  const report = parsed.success ? parsed.output : undefined;
  return {
    report,
    own: report?.runId === run.id ? report : undefined,
    /** Writes the report. Returns false if it has changed since it was read. */
    async replace(next: Report): Promise<boolean> {
      const bytes = Buffer.from(`${JSON.stringify(next, undefined, 2)}\n`);
      const options = { condition: unchanged(found), contentType: "application/json" };
      return (await context.output.put(key, bytes, options)) !== undefined;
    },
  };
}

/** Returns the stored report if this run wrote it. */
export async function ownReport(context: Context, run: Run): Promise<Report | undefined> {
  return (await readReport(context, run)).own;
}

/*
 * `reportStart` and `reportEnd` read the report, check that the source is current, and then write on the condition that
 * the report is unchanged. A newer run writes only after its input was uploaded, so either the check sees that input or
 * the newer report breaks the condition.
 */

/** Writes the `running` report and returns the source's head. Returns undefined if the run has already ended. */
export async function reportStart(context: Context, run: Run): Promise<ObjectHead | undefined> {
  for (let tries = 0; tries < CONDITIONAL_TRIES; tries++) {
    const { report, own, replace } = await readReport(context, run);
    if (own && own.status !== "running") return undefined;
    const source = await currentSource(context, run);
    if (source === undefined) {
      // If this is a delayed duplicate of plan, fail will not be called again, so end the `running` report here.
      if (own) await reportEnd(context, run, { ...own, status: "superseded" });
      throw supersededError(run.key);
    }
    // Leave an overlapping run's report alone. It may have replaced our own run's final report, and then nothing would
    // ever replace a `running` report written by a delayed duplicate of plan.
    if (own || (report && overlaps(report, run))) return source;
    // Check the source again even if this write succeeds. A deletion starts no run, so it never breaks the condition.
    await replace(runningReport(context, run, source.size));
  }
  throw contendedError("report");
}

/** Whether another run of the same upload has reported since this one began. */
function overlaps({ source, status, timings }: Report, run: Run): boolean {
  const writtenAt = Date.parse(timings.finishedAt ?? timings.startedAt);
  return isSameUpload(source, run) && status !== "superseded" && writtenAt >= Date.parse(run.startedAt);
}

/** Whether the report belongs to a later run of the same upload. That run wins, as it may have other settings. */
function overrules(report: Report | undefined, run: Run): boolean {
  if (report === undefined || report.status === "superseded" || report.error?.kind === "fault") return false;
  return isSameUpload(report.source, run) && Date.parse(report.timings.startedAt) > Date.parse(run.startedAt);
}

/** Whether a later run of the same upload has reported, so that this run may write neither output nor report. */
export async function isOverruled(context: Context, run: Run): Promise<boolean> {
  return overrules((await readReport(context, run)).report, run);
}

/**
 * Writes a run's final report, and returns the report with which the run really ended. That is the earlier one if the
 * run had ended already, and a `superseded` one if the run may no longer report on its key.
 * @param holds a further condition for writing `ending`. It is checked with the source, after the report is read.
 */
export async function reportEnd(
  context: Context,
  run: Run,
  ending: Report,
  holds: () => Promise<boolean> = async () => true,
): Promise<Report> {
  for (let tries = 0; tries < CONDITIONAL_TRIES; tries++) {
    const { report, own, replace } = await readReport(context, run);
    // An abort does not stop a completion in flight, so the output can appear after its run has reported a failure.
    const corrects = own?.status === "failed" && ending.status === "succeeded";
    if (own && own.status !== "running" && !corrects) return own;
    // A fault is not reported if another run has meanwhile converted the same upload.
    const isOutdone = ending.error?.kind === "fault" && report?.status === "succeeded" && overlaps(report, run);
    const isCurrent = () =>
      currentSource(context, run).then(Boolean, (error: unknown) => {
        if (!isDenied(error)) throw error;
        // Retrying will not help, so report without the source. Replace another run's report only if a listing shows
        // that this upload is the newest.
        return own || !report ? true : isListed(context, run);
      });
    const isSilent = ending.status === "superseded" || isOutdone || overrules(report, run);
    const mayReport = !isSilent && (await isCurrent()) && (await holds());
    const next: Report = mayReport
      ? { ...ending, source: own?.source ?? ending.source, timings: timingsSince(run.startedAt) }
      : { ...(own ?? runningReport(context, run)), status: "superseded", timings: timingsSince(run.startedAt) };
    if ((!mayReport && !own) || (await replace(next))) return next;
  }
  throw contendedError("report");
}

export function contendedError(what: string): Error {
  return new Error(`the ${what} changed under each of ${CONDITIONAL_TRIES} tries to write it`);
}
