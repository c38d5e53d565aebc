import pMap from "p-map";
import * as v from "valibot";
import { ConversionError } from "../../core/job/errors.ts";
import { s3Url } from "../../core/job/names.ts";
import type { Report } from "../../core/job/report.ts";
import { printable } from "../../core/job/text.ts";
import type { Entry } from "../../core/store/index.ts";
import { reportKey } from "../../lambda/deployment/deployment.ts";
import { isInput, isReportOf, type Progress, progressOf, queuedRuns, storedReport } from "../../lambda/steps/runs.ts";
import type { Target } from "./locate.ts";

/** The status of the object that is now at an input's key. A report of an earlier upload does not count. */
export type InputStatus = {
  readonly entry: Entry;
  /** Whether the input has a run in the queue. */
  readonly isQueued: boolean;
  /** How far a running input is, once its run has planned its work. */
  readonly progress?: Progress;
} & (
  | { readonly status: "waiting" | "unconverted"; readonly report?: undefined }
  | { readonly status: "running" | "succeeded" | "failed"; readonly report: Report }
);

export const REQUESTS_AT_ONCE = 32;

/** Lists the input at the target's key, or else every input under it as a prefix. */
export async function listInputs({
  deployment,
  input,
  key,
}: Pick<Target, "deployment" | "input" | "key">): Promise<Entry[]> {
  const entries: Entry[] = [];
  for await (const entry of input.list(key)) {
    if (!isInput(deployment, entry.key)) continue;
    if (entry.key === key) return [entry];
    entries.push(entry);
  }
  return entries;
}

export const noInputs = ({ input, key }: Pick<Target, "input" | "key">): ConversionError =>
  new ConversionError("input", `there is no file to convert at ${printable(s3Url({ bucket: input.bucket, key }))}`);

/** As `listInputs`, but throws if there is none. */
export async function inputsOf(target: Pick<Target, "deployment" | "input" | "key">): Promise<Entry[]> {
  const entries = await listInputs(target);
  if (entries.length === 0) throw noInputs(target);
  return entries;
}

export async function statusesOf(target: Target, entries: readonly Entry[]): Promise<InputStatus[]> {
  // Read the queue before the reports, so that a run which ends meanwhile is seen in one or the other.
  const runsOf = "missing" in target.dispatch ? () => [] : await queuedRuns(target.work);
  return pMap(entries, (entry) => statusOf(target, entry, runsOf(entry.key)), { concurrency: REQUESTS_AT_ONCE });
}

async function statusOf(target: Target, entry: Entry, runIds: readonly string[]): Promise<InputStatus> {
  const { deployment, output } = target;
  const stored = v.safeParse(storedReport, (await output.get(reportKey(deployment, entry.key)))?.bytes.toString());
  const report = stored.success && isReportOf(entry, stored.output) ? stored.output : undefined;
  if (runIds.some((id) => id !== report?.runId)) return { entry, isQueued: true, status: "waiting" };
  if (report === undefined || report.status === "superseded") return { entry, isQueued: false, status: "unconverted" };
  if (report.status !== "running") return { entry, isQueued: false, status: report.status, report };
  const progress = report.runId === undefined ? undefined : await progressOf(target, { id: report.runId });
  return { entry, isQueued: runIds.length > 0, status: "running", report, progress };
}
