/*
 * The search for uploads whose events never came. A pass lists the whole input prefix, over as many sweeps as that takes,
 * and checks the uploads that are newer than the pass before. `queue/search.json` holds how far it has got.
 */
import pMap from "p-map";
import * as v from "valibot";
import { MiB } from "../../../core/job/limits.ts";
import { s3Url } from "../../../core/job/names.ts";
import { type Entry, isDenied, type Pin, unchanged } from "../../../core/store/index.ts";
import { QUEUE_PREFIX } from "../../deployment/dispatch.ts";
import type { Context } from "../context.ts";
import { CLOCK_SLACK_MS, isReportOf, readReport } from "../publish/report-file.ts";
import { isInput } from "./inputs.ts";
import { encoded, type Queue, queuedRuns, REQUESTS_AT_ONCE, stored } from "./queue.ts";
import { queueFromSearch, wasQueued } from "./receipts.ts";
import { uploadOf } from "./trigger.ts";

/** How many keys one sweep lists, which is 20 pages, and how many of them it checks. */
export const SEARCH_BUDGET = { listed: 20_000, checked: 2000 };

const MINUTE = 60_000;
/** An upload is left to its event for this long. */
const EVENT_WAIT_MS = 2 * MINUTE;
/** S3 dates an upload by its start. So a large one can appear this long after its date, behind a pass that is over. */
const LONGEST_UPLOAD_MS = 24 * 60 * MINUTE;
const SWEEP_INTERVAL_MS = 5 * MINUTE;

const PROGRESS = `${QUEUE_PREFIX}search.json`;

const progressSchema = v.object({
  /** The input prefix's URL. If a deployment changes it, the search starts anew. */
  area: v.string(),
  /** Uploads from before this time are never queued. */
  since: v.number(),
  /** Earlier passes have dealt with the uploads from before this time. */
  from: v.number(),
  /** The pass under way: the last key that it listed, and what `from` will be once it is over. */
  pass: v.optional(v.object({ after: v.string(), nextFrom: v.number() })),
});

type Progress = v.InferOutput<typeof progressSchema>;
type Dated = Required<Entry>;

/** Takes the search one budget further, and queues each upload that has no receipt, ticket or report. */
export async function searchUploads(
  context: Context,
  queue: Queue,
  now: number,
  budget = SEARCH_BUDGET,
): Promise<void> {
  const { progress, condition } = await readProgress(context, queue, now);
  const { recent, after } = await listRecent(context, progress, now, budget);
  let nextFrom = progress.pass?.nextFrom ?? now - EVENT_WAIT_MS;
  let runs: ReturnType<typeof queuedRuns> | undefined;
  const isInQueue = async (key: string) => {
    runs ??= queuedRuns(queue.store);
    return (await runs)(key).length > 0;
  };
  // An upload that cannot be checked is left to the next pass, so that it does not hold up the others.
  const errors: unknown[] = [];
  const check = async (entry: Dated) => {
    const isSettled = await queueIfMissed(context, entry, isInQueue).catch((error: unknown) => void errors.push(error));
    if (!isSettled) nextFrom = Math.min(nextFrom, entry.modifiedAt);
  };
  await pMap(recent, check, { concurrency: REQUESTS_AT_ONCE });

  const next = after === undefined ? { from: nextFrom, pass: undefined } : { pass: { after, nextFrom } };
  // If this is refused, another sweep has covered the same keys.
  await queue.store.put(PROGRESS, encoded({ ...progress, ...next }), { condition });
  if (errors.length > 0) throw errors[0];
}

async function readProgress({ input, deployment }: Context, queue: Queue, now: number) {
  const area = s3Url({ bucket: input.bucket, key: deployment.inputPrefix });
  const found = await queue.store.get(PROGRESS);
  const known = found && stored(progressSchema, found);
  if (known?.area === area) return { progress: known, condition: unchanged(found) };

  // The first search goes back to the stack's creation. Another prefix came at some time since the sweep before this one.
  const since = found === undefined ? await queue.createdAt() : now - SWEEP_INTERVAL_MS;
  const progress: Progress = { area, since, from: since };
  // Store the time at once. If the search failed before storing it, the next sweep would choose a later one.
  const pin = await queue.store.put(PROGRESS, encoded(progress), { condition: unchanged(found) });
  return { progress, condition: unchanged(pin ?? found) };
}

/** Lists the uploads to check. `after` is the key at which the budget ran out, if it did. */
async function listRecent(
  { input, deployment }: Context,
  { since, from, pass }: Progress,
  now: number,
  budget: typeof SEARCH_BUDGET,
): Promise<{ recent: Dated[]; after?: string }> {
  const recent: Dated[] = [];
  let listed = 0;
  for await (const { key, size, etag, modifiedAt = -Infinity } of input.list(deployment.inputPrefix, pass?.after)) {
    const mayBeSlow = size > MiB || etag.includes("-");
    const earliest = Math.max(since, mayBeSlow ? from - LONGEST_UPLOAD_MS : from);
    if (isInput(deployment, key) && modifiedAt >= earliest && modifiedAt < now - EVENT_WAIT_MS)
      recent.push({ key, size, etag, modifiedAt });
    if (++listed >= budget.listed || recent.length >= budget.checked) return { recent, after: key };
  }
  return { recent };
}

/** Returns false if it is too early to tell whether the upload was missed. */
async function queueIfMissed(
  context: Context,
  entry: Dated,
  isInQueue: (key: string) => Promise<boolean>,
): Promise<boolean> {
  const { key, etag, modifiedAt } = entry;
  if (await wasQueued(context, entry)) return true;
  // The queued run may be this upload's, from `submit`, or an earlier upload's. Its report will tell.
  if (await isInQueue(key)) return false;
  const foundAt = Date.now();
  // An object that may not be read is queued as the listing shows it, so that its run reports the denial.
  const asListed = (error: unknown): Pick<Pin, "etag" | "versionId"> => {
    if (isDenied(error)) return { etag };
    throw error;
  };
  const [head, { report }] = await Promise.all([context.input.head(key).catch(asListed), readReport(context, entry)]);
  // The upload was replaced or deleted since the listing.
  if (head?.etag !== etag) return true;
  const { versionId } = head;
  // A run that began before this upload does not count, although it read the same bytes. A run of the upload between
  // the two may have replaced its output.
  const isLater = report && Date.parse(report.timings.startedAt) + CLOCK_SLACK_MS >= modifiedAt;
  if (isLater && report.status !== "superseded" && isReportOf({ ...entry, versionId }, report)) return true;

  const upload = uploadOf(context.input.bucket, { key, etag, ...(versionId && { versionId }) }, `found ${modifiedAt}`);
  const { id } = await queueFromSearch(context, upload, modifiedAt, foundAt);
  const seconds = (Date.now() - foundAt) / 1000;
  context.log?.({ level: "info", step: "search", runId: id, key, seconds, message: "queued without its event" });
  return true;
}
