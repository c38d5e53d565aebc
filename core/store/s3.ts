import { createHash } from "node:crypto";
import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import {
  AbortMultipartUploadCommand,
  CompleteMultipartUploadCommand,
  CreateMultipartUploadCommand,
  DeleteObjectCommand,
  DeleteObjectsCommand,
  GetObjectCommand,
  HeadObjectCommand,
  type HeadObjectOutput,
  PutObjectCommand,
  paginateListObjectsV2,
  paginateListParts,
  type S3Client,
  S3ServiceException,
  UploadPartCommand,
} from "@aws-sdk/client-s3";
import { Upload as ManagedUpload } from "@aws-sdk/lib-storage";
import { MiB } from "../job/limits.ts";
import { required } from "../job/required.ts";
import {
  type Completion,
  type Condition,
  type Description,
  MAX_PARTS,
  MIN_PART_BYTES,
  type Multipart,
  type ObjectHead,
  type Part,
  type Pin,
  type Store,
} from "./index.ts";
import { s3Client } from "./s3-client.ts";
import { isConflict, isMissing, isMissingMultipart, isRefusal, isStalePart } from "./s3-errors.ts";
import { type RequestOptions, withOptions } from "./s3-requests.ts";
import { S3Source } from "./s3-source.ts";
import { SourceUpload, type UploadSettings } from "./s3-source-upload.ts";

export { s3Client } from "./s3-client.ts";

export interface S3StoreOptions extends RequestOptions {
  /** How long a download may deliver nothing before it is resumed on a new connection. */
  readonly stallMs?: number;
}

// lib-storage's own default of 5 MiB would cap a stream of unknown length near 48 GiB.
const UPLOAD_PART_BYTES = 16 * MiB;
const UPLOAD_PARTS_AT_ONCE = 3;
const KEYS_PER_DELETE = 1000;
const TRIES = 3;
const CONFLICT_TRIES = 6;

/** Waits after a 409, which the SDK does not retry. The wait is random, so that the writers do not collide again. */
const backOff = (tries: number) => sleep(25 * 2 ** tries * (0.5 + Math.random() / 2));

export function s3Store(
  shared: S3Client,
  Bucket: string,
  { stallMs = 20_000, ...options }: S3StoreOptions = {},
): Store {
  const client = withOptions(shared, options);
  return {
    bucket: Bucket,
    minPartBytes: MIN_PART_BYTES,

    head: (Key) => client.send(new HeadObjectCommand({ Bucket, Key })).then(headOf, ifMissing),

    open: (key, pin) => new S3Source(client, Bucket, key, pin, stallMs),

    async get(Key) {
      for (let tries = 1; ; tries++) {
        const answer = await client.send(new GetObjectCommand({ Bucket, Key })).catch(ifMissing);
        if (answer === undefined) return undefined;
        try {
          const bytes = await wholeBody(answer.Body, stallMs);
          return { ...headOf({ ...answer, ContentLength: bytes.length }), bytes };
        } catch (error) {
          if (tries === TRIES) throw error;
        }
      }
    },

    async put(Key, Body, { condition, ...description } = {}) {
      const request = { Bucket, Key, Body, ContentMD5: md5(Body), ...described(description), ...headers(condition) };
      for (let tries = 1; ; tries++) {
        try {
          return pinOf({ ...(await client.send(new PutObjectCommand(request))), ContentLength: Body.length });
        } catch (error) {
          if (condition && isRefusal(error)) return undefined;
          if (!isConflict(error) || tries === CONFLICT_TRIES) throw error;
          await backOff(tries);
        }
      }
    },

    async upload(Key, body, { condition, size, ...description } = {}) {
      let sent = 0;
      async function* counted() {
        for await (const piece of body) {
          sent += piece.length;
          yield piece;
        }
      }
      const Body = Readable.from(counted(), { objectMode: false });
      const { source } = body;
      const settings: UploadSettings = {
        client,
        params: { Bucket, Key, ...described(description), ...headers(condition) },
        partSize: Math.max(UPLOAD_PART_BYTES, Math.ceil((source?.size ?? size ?? 0) / MAX_PARTS)),
        queueSize: UPLOAD_PARTS_AT_ONCE,
      };
      // The upload is aborted below. If lib-storage did it and failed, that error would hide the first.
      const upload =
        source && source.size > settings.partSize
          ? new SourceUpload(source, settings)
          : new ManagedUpload({
              ...settings,
              params: { ...settings.params, Body, ChecksumAlgorithm: "CRC32" },
              leavePartsOnError: true,
            });
      try {
        return pinOf({ ...(await upload.done()), ContentLength: source?.size ?? sent });
      } catch (error) {
        if (upload.uploadId) await this.abortMultipart({ key: Key, id: upload.uploadId }).catch(() => undefined);
        if (condition && isRefusal(error)) return undefined;
        throw error;
      } finally {
        Body.destroy();
      }
    },

    async *list(Prefix, StartAfter) {
      // Ask for URL-encoded keys, because XML cannot carry every character that a key may hold.
      for await (const page of paginateListObjectsV2({ client }, { Bucket, Prefix, StartAfter, EncodingType: "url" })) {
        for (const { Key, Size, ETag, LastModified } of page.Contents ?? []) {
          const listed = required(Key, "a key in S3's listing");
          const key = page.EncodingType === "url" ? decodeURIComponent(listed.replaceAll("+", " ")) : listed;
          const size = required(Size, "an object's size in S3's listing");
          yield { key, size, etag: unquoted(ETag), modifiedAt: LastModified?.getTime() };
        }
      }
    },

    async remove(keys) {
      for (let at = 0; at < keys.length; at += KEYS_PER_DELETE) {
        const Objects = keys.slice(at, at + KEYS_PER_DELETE).map((Key) => ({ Key }));
        const { Errors, $metadata } = await client.send(
          new DeleteObjectsCommand({ Bucket, Delete: { Objects, Quiet: true } }),
        );
        const [failed] = Errors ?? [];
        if (failed === undefined) continue;
        const message = `could not remove ${failed.Key}: ${failed.Message}`;
        throw new S3ServiceException({ name: failed.Code ?? "Error", $fault: "client", $metadata, message });
      }
    },

    async removeIfMatch(Key, etag) {
      // Some servers ignore a condition on a delete, so look first.
      const found = await this.head(Key);
      if (found?.etag !== etag) return found === undefined;
      try {
        await client.send(new DeleteObjectCommand({ Bucket, Key, ...headers({ etag }) }));
        return true;
      } catch (error) {
        if (isConflict(error)) await backOff(1);
        if (isRefusal(error) || isConflict(error)) return isMissing(error);
        throw error;
      }
    },

    async createMultipart(Key, description = {}) {
      const { UploadId } = await client.send(
        new CreateMultipartUploadCommand({ Bucket, Key, ...described(description) }),
      );
      if (UploadId === undefined) throw new Error("S3 began an upload and gave it no id");
      return { key: Key, id: UploadId };
    },

    async putPart({ key: Key, id: UploadId }, PartNumber, Body) {
      try {
        // Use Content-MD5, because S3's other checksums need part numbers without gaps.
        await client.send(new UploadPartCommand({ Bucket, Key, UploadId, PartNumber, Body, ContentMD5: md5(Body) }));
        return true;
      } catch (error) {
        if (isMissingMultipart(error)) return false;
        throw error;
      }
    },

    async completeMultipart(multipart, parts, condition) {
      for (let tries = 1; ; tries++) {
        try {
          return await complete(client, Bucket, multipart, parts, condition);
        } catch (error) {
          if (isConflict(error)) await backOff(CONFLICT_TRIES);
          if (isMissingMultipart(error) || isConflict(error)) return "lost";
          if (condition && isRefusal(error)) return "refused";
          if (!isStalePart(error) || tries === TRIES) throw error;
        }
      }
    },

    async abortMultipart({ key: Key, id: UploadId }) {
      await client.send(new AbortMultipartUploadCommand({ Bucket, Key, UploadId })).catch((error: unknown) => {
        if (!isMissingMultipart(error)) throw error;
      });
    },
  };
}

/** Asks S3 for the parts' ETags rather than remembering them: under KMS, sending a part again changes its ETag. */
async function complete(
  client: S3Client,
  Bucket: string,
  { key: Key, id: UploadId }: Multipart,
  parts: readonly Part[],
  condition: Condition | undefined,
): Promise<Completion> {
  const present = new Map<number | undefined, { Size?: number; ETag?: string }>();
  for await (const page of paginateListParts({ client }, { Bucket, Key, UploadId })) {
    for (const part of page.Parts ?? []) present.set(part.PartNumber, part);
    // The paginator goes on for as long as there is a marker, and MinIO's last page has the marker 0.
    if (!page.IsTruncated) break;
  }
  if (parts.some(({ number, size }) => present.get(number)?.Size !== size)) return "lost";
  await client.send(
    new CompleteMultipartUploadCommand({
      ...{ Bucket, Key, UploadId, ...headers(condition) },
      MultipartUpload: { Parts: parts.map(({ number }) => ({ PartNumber: number, ETag: present.get(number)?.ETag })) },
      MpuObjectSize: parts.reduce((sum, { size }) => sum + size, 0),
    }),
  );
  return "completed";
}

async function wholeBody(body: unknown, stallMs: number): Promise<Buffer> {
  if (!(body instanceof Readable)) throw new Error("S3 answered a GET without a body");
  const stalled = setTimeout(() => body.destroy(new Error("a download from S3 stalled")), stallMs);
  try {
    const pieces: Buffer[] = [];
    for await (const piece of body) {
      pieces.push(piece);
      stalled.refresh();
    }
    return Buffer.concat(pieces);
  } finally {
    clearTimeout(stalled);
  }
}

function ifMissing(error: unknown): undefined {
  if (isMissing(error)) return undefined;
  throw error;
}

function pinOf({ ContentLength, ETag, VersionId }: HeadObjectOutput): Pin {
  // "null" is the version of an object written while versioning was off.
  const version = VersionId === undefined || VersionId === "null" ? {} : { versionId: VersionId };
  return { size: required(ContentLength, "the object's size in S3's answer"), etag: unquoted(ETag), ...version };
}

function headOf(answer: HeadObjectOutput): ObjectHead {
  return { ...pinOf(answer), metadata: answer.Metadata ?? {} };
}

function unquoted(etag: string | undefined): string {
  return required(etag, "the ETag in S3's answer").replaceAll('"', "");
}

function described({ metadata, contentType }: Description) {
  return { Metadata: { ...metadata }, ContentType: contentType };
}

function headers(condition: Condition | undefined): { IfMatch?: string; IfNoneMatch?: string } {
  if (condition === undefined) return {};
  return condition === "absent" ? { IfNoneMatch: "*" } : { IfMatch: `"${condition.etag}"` };
}

function md5(bytes: Uint8Array): string {
  return createHash("md5").update(bytes).digest("base64");
}

let sharedClient: S3Client | undefined;

/** A store whose client, and so whose connections, serve every bucket that this thread uses. */
export function sharedS3Store(bucket: string, options: S3StoreOptions): Store {
  sharedClient ??= s3Client();
  return s3Store(sharedClient, bucket, options);
}
export { isTurnedDown, isUnanswered } from "./s3-errors.ts";
