import { InvalidObjectState, S3ServiceException } from "@aws-sdk/client-s3";
import * as v from "valibot";
import { ConversionError, codeOf } from "../job/errors.ts";
import { s3Url } from "../job/names.ts";
import { printable } from "../job/text.ts";
import { DENIED } from "./index.ts";

/** Returns the HTTP status with which S3 refused a request, or undefined if S3 never answered. */
export function statusOf(error: unknown): number | undefined {
  return error instanceof S3ServiceException ? error.$metadata.httpStatusCode : undefined;
}

const requestSchema = v.object({
  Bucket: v.string(),
  Key: v.optional(v.string()),
  Prefix: v.optional(v.string()),
  ExpectedBucketOwner: v.optional(v.string()),
  ServerSideEncryption: v.optional(v.string()),
});

type Request = v.InferOutput<typeof requestSchema>;

/** The SDK's message for a response with no body, such as any response to a HEAD request. */
const UNSAID = /^(Unknown(Error)?)?$/;

/**
 * Turns an error that retrying cannot fix into a `ConversionError` with its remedy. Any other error keeps its class and
 * name, and gains the operation and the URL in its message.
 */
export function explained(error: unknown, operation: string, request: unknown): unknown {
  if (!(error instanceof Error) || !v.is(requestSchema, request)) return error;
  const url = printable(s3Url({ bucket: request.Bucket, key: request.Key ?? request.Prefix ?? "" }));
  if (error instanceof InvalidObjectState) return archivedError(url, error);
  const region = rightRegion(error);
  if (region !== undefined) return regionError(request.Bucket, region);
  const status = statusOf(error);
  const unsaid = status === 403 ? "access was denied" : "the request failed";
  const reason = UNSAID.test(error.message) ? (codeOf(error) ?? unsaid) : error.message;
  const message = `${operation} ${url}: ${reason}${status === undefined ? "" : ` (HTTP ${status})`}`;
  if (status !== 403) return Object.assign(error, { message });
  const hints = error.name === DENIED || reason === unsaid ? denialHints(operation, request) : [];
  return Object.assign(error, { message: [message, ...hints].join("; "), code: DENIED });
}

function archivedError(url: string, { AccessTier, StorageClass }: InvalidObjectState): ConversionError {
  const tier = AccessTier ?? StorageClass;
  const remedy = "restore it with `aws s3api restore-object`, and try again once it is restored";
  return new ConversionError("input", `${url} is archived${tier ? ` in ${printable(tier)}` : ""}; ${remedy}`);
}

/**
 * The bucket's region, if S3 refused a request that was sent to another region. The SDK follows only most redirects.
 */
function rightRegion(error: Error): string | undefined {
  if (!(error instanceof S3ServiceException)) return undefined;
  const isMisdirected =
    statusOf(error) === 301 ||
    isNamed(error, "AuthorizationHeaderMalformed", "IllegalLocationConstraintException") ||
    (statusOf(error) === 400 && UNSAID.test(error.message));
  const named = "Region" in error && typeof error.Region === "string" ? error.Region : undefined;
  return isMisdirected ? (error.$response?.headers["x-amz-bucket-region"] ?? named) : undefined;
}

function regionError(bucket: string, region: string): ConversionError {
  const remedy = `set AWS_REGION=${region}, or deploy the pipeline there`;
  return new ConversionError("settings", printable(`the bucket ${bucket} is in another region, ${region}; ${remedy}`));
}

/** S3 does not say why it denies a request. Returns the possible causes other than a missing permission. */
function denialHints(operation: string, { ExpectedBucketOwner, ServerSideEncryption }: Request): string[] {
  const hints: string[] = [];
  if (ExpectedBucketOwner) hints.push(`check that account ${ExpectedBucketOwner} owns the bucket`);
  if (["PutObject", "CreateMultipartUpload"].includes(operation) && !ServerSideEncryption) {
    const remedy = "set TSV2H5_ENCRYPTION_HEADER, or the pipeline's encryptionHeader";
    hints.push(`if the bucket's policy demands an encryption header, ${remedy}`);
  }
  return hints;
}

/** Errors of requests for which an earlier attempt got no response. */
export const afterUnansweredTry = new WeakSet<Error>();

/** Whether some attempt of a failed request got no response, so that S3 may still be carrying it out. */
export function isUnanswered(error: unknown): boolean {
  if (error instanceof Error && afterUnansweredTry.has(error)) return true;
  // 502 and 504 come from a gateway that gave up waiting for the answer.
  return !(error instanceof ConversionError) && [undefined, 502, 504].includes(statusOf(error));
}

/** Whether S3 rejected a request at its first attempt, so that it certainly had no effect. */
export function isTurnedDown(error: unknown): boolean {
  if (!(error instanceof S3ServiceException)) return false;
  const { httpStatusCode = 0, attempts } = error.$metadata;
  return httpStatusCode >= 400 && httpStatusCode < 500 && attempts === 1;
}

function isNamed(error: unknown, ...names: string[]): boolean {
  return error instanceof S3ServiceException && names.includes(error.name);
}

/** Whether the object is missing. A missing bucket has the same status, but does not count. */
export function isMissing(error: unknown): boolean {
  return isNamed(error, "NotFound", "NoSuchKey", "NoSuchVersion");
}

/** Whether a request's condition did not hold. S3 answers `If-Match` on a missing key with 404. */
export function isRefusal(error: unknown): boolean {
  // Check the name as well, because a slow CompleteMultipartUpload sends status 200 first and its error afterwards.
  return statusOf(error) === 412 || isNamed(error, "PreconditionFailed") || isMissing(error);
}

/** Whether a conditional write collided with another write to the same key. */
export function isConflict(error: unknown): boolean {
  return statusOf(error) === 409 || isNamed(error, "ConditionalRequestConflict");
}

export function isMissingMultipart(error: unknown): boolean {
  return isNamed(error, "NoSuchUpload");
}

export function isStalePart(error: unknown): boolean {
  return isNamed(error, "InvalidPart");
}
