import { Stack, Token } from "aws-cdk-lib";
import { CfnBucket } from "aws-cdk-lib/aws-s3";
import { type BucketAccess, checkedEncryptionHeader, checkedOwner } from "../core/job/bucket-access.ts";
import type { Area, Areas } from "./buckets.ts";
import type { Tsv2h5PipelineProps } from "./props.ts";

/** What the functions' requests to each bucket carry: its expected owner, and any encryption header. */
export function bucketAccess(
  { input, output, work }: Areas,
  props: Tsv2h5PipelineProps,
): Record<keyof Areas, BucketAccess> {
  const given = (name: "inputBucketOwner" | "outputBucketOwner"): string | undefined => {
    const owner = props[name];
    return owner === undefined || Token.isUnresolved(owner) ? owner : checkedOwner(name, owner);
  };
  const header = props.encryptionHeader && checkedEncryptionHeader("encryptionHeader", props.encryptionHeader);
  const [inputOwner, outputOwner] = [given("inputBucketOwner"), given("outputBucketOwner")];
  const isOneBucket = input.bucket === output.bucket;
  return {
    input: accessOf(input, inputOwner ?? (isOneBucket ? outputOwner : undefined)),
    output: accessOf(output, outputOwner ?? (isOneBucket ? inputOwner : undefined), header),
    // An organization's policy covers the work bucket too. There the header must not override `encryptionKey`.
    work: accessOf(work, undefined, header === "AES256" && work.key ? "aws:kms" : header),
  };
}

function accessOf({ bucket, key }: Area, owner?: string, header?: BucketAccess["encryptionHeader"]): BucketAccess {
  // CDK takes a bucket that was imported by name to be in the stack's account, whether or not it is.
  const isCreated = bucket.node.defaultChild instanceof CfnBucket;
  return {
    owner: owner ?? (isCreated ? Stack.of(bucket).account : undefined),
    encryptionHeader: header,
    kmsKey: header?.startsWith("aws:kms") ? key?.keyArn : undefined,
  };
}
