import * as v from "valibot";
import { ConversionError } from "../../../core/job/errors.ts";

/** An object that an event says was created. */
export interface Creation {
  readonly bucket: string;
  /** The object keys that the event may mean, likeliest first. There are two if it may be URL-encoded. */
  readonly keys: readonly [string, ...string[]];
  /** The ETag, without its quotes. */
  readonly etag?: string;
  readonly versionId?: string;
  readonly sequencer?: string;
  /** When the upload was complete, in milliseconds since 1970. */
  readonly time?: number;
}

/** An event's time, in milliseconds since 1970. An event that was written by hand may have none. */
export const eventTimeSchema = v.fallback(
  v.optional(v.pipe(v.string(), v.transform(Date.parse), v.finite())),
  undefined,
);

const text = v.nullish(v.string());
const bucket = v.object({ name: v.string() });

const notificationSchema = v.object({
  Records: v.array(
    v.object({
      eventName: text,
      eventTime: eventTimeSchema,
      s3: v.object({ bucket, object: v.object({ key: v.string(), eTag: text, versionId: text, sequencer: text }) }),
    }),
  ),
});

const eventBridgeSchema = v.object({
  "detail-type": v.string(),
  time: eventTimeSchema,
  detail: v.object({ bucket, object: v.object({ key: v.string(), etag: text, "version-id": text, sequencer: text }) }),
});

const testEventSchema = v.object({ Event: v.literal("s3:TestEvent") });

// MinIO starts event names with "s3:", and also reports changes to an object's tags and locks as ObjectCreated.
const CREATED = /^(s3:)?ObjectCreated:(?!.*(Tagging|Retention|LegalHold))/;

/** Lists the objects that an S3 notification or an EventBridge event says were created. */
export function creationsIn(event: unknown): Creation[] {
  const notification = v.safeParse(notificationSchema, event);
  if (notification.success) {
    const records = notification.output.Records.filter(({ eventName }) => !eventName || CREATED.test(eventName));
    return records.map(({ s3, eventTime }) => ({
      bucket: s3.bucket.name,
      keys: [formDecoded(s3.object.key)],
      ...identity(s3.object.eTag, s3.object.versionId, s3.object.sequencer),
      time: eventTime,
    }));
  }
  const bridged = v.safeParse(eventBridgeSchema, event);
  if (bridged.success) {
    const { "detail-type": type, detail, time } = bridged.output;
    if (type !== "Object Created") return [];
    const { bucket, object } = detail;
    // AWS documents that a notification's key is encoded, but not whether this one is.
    const decoded = formDecoded(object.key);
    const keys: Creation["keys"] = decoded === object.key ? [decoded] : [object.key, decoded];
    return [{ bucket: bucket.name, keys, ...identity(object.etag, object["version-id"], object.sequencer), time }];
  }
  if (v.is(testEventSchema, event)) return [];
  throw new ConversionError(
    "input",
    "this is not an S3 event: it has neither Records[].s3 (a notification) nor detail.object (EventBridge)",
  );
}

function identity(etag?: string | null, versionId?: string | null, sequencer?: string | null) {
  return {
    ...(etag && { etag: etag.replaceAll('"', "") }),
    // Every object written while versioning was off has the version "null", so that version identifies nothing.
    ...(versionId && versionId !== "null" && { versionId }),
    ...(sequencer && { sequencer }),
  };
}

/** Decodes a URL-encoded key. A key that cannot be decoded was never encoded, and is returned as it is. */
function formDecoded(key: string): string {
  try {
    return decodeURIComponent(key.replaceAll("+", " "));
  } catch {
    return key;
  }
}
