// What a bucket's requests must carry, apart from credentials.
import * as v from "valibot";
import { ConversionError } from "./errors.ts";
import { excerpt } from "./text.ts";

const ENCRYPTION_HEADERS = ["AES256", "aws:kms", "aws:kms:dsse"] as const;

export type EncryptionHeader = (typeof ENCRYPTION_HEADERS)[number];

export const bucketAccessSchema = v.object({
  /** The account that must own the bucket. S3 denies every request if another does. */
  owner: v.optional(v.string()),
  /** Sent with each new object, for a bucket whose policy demands it. Without it, the bucket's default applies. */
  encryptionHeader: v.optional(v.picklist(ENCRYPTION_HEADERS)),
  /** The key for an `encryptionHeader` of KMS. Without it S3 uses `aws/s3`, and not the bucket's default key. */
  kmsKey: v.optional(v.string()),
});

export type BucketAccess = Readonly<v.InferOutput<typeof bucketAccessSchema>>;

/** @param name the prop or variable that gave the value */
export function checkedEncryptionHeader(name: string, value: string): EncryptionHeader {
  const header = ENCRYPTION_HEADERS.find((each) => each === value);
  if (header) return header;
  throw new ConversionError("settings", `${name} must be AES256, aws:kms or aws:kms:dsse, not ${excerpt(value)}`);
}

/** @param name the prop or variable that gave the value */
export function checkedOwner(name: string, value: string): string {
  if (/^\d{12}$/.test(value)) return value;
  throw new ConversionError("settings", `${name} must be an AWS account's 12 digits, not ${excerpt(value)}`);
}

/** The access that the command line and the library use for every bucket that is not a deployment's. */
export function accessFromEnvironment(): BucketAccess {
  const { TSV2H5_BUCKET_OWNER: owner, TSV2H5_ENCRYPTION_HEADER: header, TSV2H5_KMS_KEY: kmsKey } = process.env;
  const given = header ? checkedEncryptionHeader("TSV2H5_ENCRYPTION_HEADER", header) : undefined;
  if (kmsKey && given === "AES256") {
    throw new ConversionError("settings", "TSV2H5_KMS_KEY does not go with AES256; unset it, or give aws:kms");
  }
  return {
    ...(owner && { owner: checkedOwner("TSV2H5_BUCKET_OWNER", owner) }),
    ...(kmsKey && { encryptionHeader: "aws:kms", kmsKey }),
    ...(given && { encryptionHeader: given }),
  };
}
