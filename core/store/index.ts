import { ConversionError, codeOf } from "../job/errors.ts";
import { GiB, MiB } from "../job/limits.ts";
import type { Source } from "../job/source.ts";
import { printable } from "../job/text.ts";

/** Every part of a multipart upload but the last has at least this many bytes. */
export const MIN_PART_BYTES = 5 * MiB;
export const MAX_PART_BYTES = 5 * GiB;
export const MAX_PARTS = 10_000;

/** Names are lowercase and values are ASCII, since they travel as HTTP headers. S3 allows 2 KB in all. */
export type Metadata = Readonly<Record<string, string>>;

/** Identifies one version of an object, so that a read can tell when the object has changed. */
export interface Pin {
  readonly size: number;
  /** The ETag, without its quotes. */
  readonly etag: string;
  readonly versionId?: string;
}

export interface ObjectHead extends Pin {
  readonly metadata: Metadata;
}

export interface Entry {
  readonly key: string;
  readonly size: number;
  readonly etag: string;
  /** When the object was written, in milliseconds since 1970 by the store's own clock. S3 gives whole seconds. */
  readonly modifiedAt?: number;
}

export interface ObjectSource extends Source {
  /** Releases the connection or the file. */
  close(): Promise<void>;
}

/** What a key must hold for a write to go ahead: the object with this ETag, or no object. */
export type Condition = { readonly etag: string } | "absent";

export interface Description {
  readonly metadata?: Metadata;
  readonly contentType?: string;
}

export interface PutOptions extends Description {
  readonly condition?: Condition;
}

export interface UploadOptions extends PutOptions {
  /** The body's size or an upper bound, which sets the part size. Without it, the body may be up to 156 GiB. */
  readonly size?: number;
}

/** What is uploaded. With a `source` of the same bytes, a store can read them into buffers of its own. */
export type UploadBody = AsyncIterable<Uint8Array> & { readonly source?: Source };

/** An open S3 multipart upload. */
export interface Multipart {
  readonly key: string;
  readonly id: string;
}

export interface Part {
  /** The part's number, from 1 to `MAX_PARTS`. A multipart upload's numbers may have gaps. */
  readonly number: number;
  readonly size: number;
}

/**
 * The outcome of completing a multipart upload.
 * - `refused`: the condition did not hold. The multipart upload is still open.
 * - `lost`: the multipart upload is gone or unusable. An earlier try whose answer never came may have completed it.
 */
export type Completion = "completed" | "refused" | "lost";

/**
 * One bucket. A call that throws may still have taken effect. So may a call that is refused, if the SDK retried it
 * after losing the first answer.
 */
export interface Store {
  readonly bucket: string;
  /** This is `MIN_PART_BYTES`, except in simulations, where a smaller value lets small files have many parts. */
  readonly minPartBytes: number;
  /** Describes the key's current object, if there is one. */
  head(key: string): Promise<ObjectHead | undefined>;
  /** Opens one version of an object. A read that finds it changed or gone throws a `superseded` error. */
  open(key: string, pin: Pin): ObjectSource;
  /** Reads a small object whole. */
  get(key: string): Promise<(ObjectHead & { readonly bytes: Buffer }) | undefined>;
  /** Writes an object in one request. Returns undefined if the condition did not hold. */
  put(key: string, bytes: Uint8Array, options?: PutOptions): Promise<Pin | undefined>;
  /** Like `put`, for a stream of any length, such as a file's. The body must not reuse its buffers. */
  upload(key: string, body: UploadBody, options?: UploadOptions): Promise<Pin | undefined>;
  /** Lists the objects under a prefix, in the order of their keys' UTF-8 bytes. It starts past the key `after`. */
  list(prefix: string, after?: string): AsyncIterable<Entry>;
  /** Deletes objects. Keys that do not exist are ignored. */
  remove(keys: readonly string[]): Promise<void>;
  /** Deletes the object if it has this ETag. Returns false if the key holds a different object. */
  removeIfMatch(key: string, etag: string): Promise<boolean>;
  createMultipart(key: string, description?: Description): Promise<Multipart>;
  /** Sends one part. Returns false if the multipart upload is no longer open. */
  putPart(multipart: Multipart, number: number, bytes: Uint8Array): Promise<boolean>;
  /** Joins exactly these parts, in ascending order. The outcome is `lost` if one is missing or has another size. */
  completeMultipart(multipart: Multipart, parts: readonly Part[], condition?: Condition): Promise<Completion>;
  /** Aborts a multipart upload. Does nothing if it is no longer open. */
  abortMultipart(multipart: Multipart): Promise<void>;
}

/** The condition that a key still holds what `head` or `get` found there. */
export function unchanged(found: Pin | undefined): Condition {
  return found === undefined ? "absent" : { etag: found.etag };
}

export function supersededError(key: string): ConversionError {
  return new ConversionError("superseded", `${printable(key)} was replaced or deleted while it was being converted`);
}

/** The `code` of the error that a store throws when the caller lacks permission. */
export const DENIED = "AccessDenied";

export function isDenied(error: unknown): boolean {
  return codeOf(error) === DENIED;
}
