/*
 * An upload can be queued by its event, or by the search for missed uploads. The two give it different run ids, because
 * only the event has a sequencer. So each first writes a receipt, and the one that comes second adopts the first's run.
 *
 *   work/receipts/<hash of the key and ETag>    the latest upload of these bytes to this key
 *
 * A receipt expires with the work objects, after three days.
 */
import { createHash } from "node:crypto";
import * as v from "valibot";
import { type Entry, unchanged } from "../../../core/store/index.ts";
import { RECEIPTS_FOLDER } from "../../deployment/dispatch.ts";
import type { Context } from "../context.ts";
import { CLOCK_SLACK_MS, CONDITIONAL_TRIES, contendedError } from "../publish/report-file.ts";
import { encoded, enqueue, stored, uploadSchema } from "./queue.ts";
import type { Upload } from "./trigger.ts";

const receiptSchema = v.object({
  upload: uploadSchema,
  /** The latest date that a listing can give this upload. An object with a later date is another upload. */
  datedBy: v.number(),
  /** When the search saw the upload, if the search wrote the receipt. An event from after then is another upload's. */
  foundAt: v.optional(v.number()),
  /** Whether the upload's ticket is known to have been written. */
  isQueued: v.boolean(),
});

type Receipt = v.InferOutput<typeof receiptSchema>;
type Place = Pick<Context, "deployment" | "work">;

function receiptKey({ deployment }: Place, { key, etag }: Pick<Upload, "key" | "etag">): string {
  const hash = createHash("sha256").update(JSON.stringify([key, etag]));
  return `${deployment.workPrefix}${RECEIPTS_FOLDER}${hash.digest("hex").slice(0, 32)}`;
}

/** Queues the upload that an event tells of, unless the search has found it. Returns the upload that is converted. */
export function queueFromEvent(place: Place, upload: Upload, eventAt = Date.now()): Promise<Upload> {
  const datedBy = eventAt + CLOCK_SLACK_MS;
  // The search cannot learn the version of an object that it may not read.
  const isSameUpload = ({ upload: { id, versionId = upload.versionId }, foundAt }: Receipt) =>
    id === upload.id || (foundAt !== undefined && datedBy <= foundAt && versionId === upload.versionId);
  return queueOnce(place, { upload, datedBy, isQueued: false }, isSameUpload);
}

/** Queues an upload that the search saw at `foundAt`, unless its event has come meanwhile. */
export function queueFromSearch(place: Place, upload: Upload, modifiedAt: number, foundAt: number): Promise<Upload> {
  const receipt = { upload, datedBy: modifiedAt, foundAt, isQueued: false };
  return queueOnce(place, receipt, ({ datedBy }) => datedBy >= modifiedAt);
}

/** Whether a receipt shows that a listed upload was queued. */
export async function wasQueued(place: Place, entry: Required<Entry>): Promise<boolean> {
  const found = await place.work.get(receiptKey(place, entry));
  const receipt = found && stored(receiptSchema, found);
  return receipt?.isQueued === true && receipt.datedBy >= entry.modifiedAt;
}

async function queueOnce(place: Place, own: Receipt, isSameUpload: (known: Receipt) => boolean): Promise<Upload> {
  const { work } = place;
  const key = receiptKey(place, own.upload);
  for (let tries = 0; tries < CONDITIONAL_TRIES; tries++) {
    const found = await work.get(key);
    const known = found && stored(receiptSchema, found);
    const receipt = known && isSameUpload(known) ? known : own;
    if (receipt.isQueued) return receipt.upload;
    if (receipt === own && known && known.datedBy > own.datedBy) {
      // The receipt stays with the later upload.
      await enqueue(work, own.upload);
      return own.upload;
    }
    const pin = receipt === known ? found : await work.put(key, encoded(own), { condition: unchanged(found) });
    if (pin === undefined) continue;
    // If two callers both get here, they queue the same run id, and so one execution.
    await enqueue(work, receipt.upload);
    await work.put(key, encoded({ ...receipt, isQueued: true }), { condition: unchanged(pin) });
    return receipt.upload;
  }
  throw contendedError("upload's receipt");
}
