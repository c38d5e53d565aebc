// Refuses buckets and KMS keys with which the stack would deploy but not work.
import { Annotations, Aws, CfnRule, FeatureFlags, Fn, Stack, Token } from "aws-cdk-lib";
import type { IKey } from "aws-cdk-lib/aws-kms";
import type { IBucket } from "aws-cdk-lib/aws-s3";
import { KMS_APPLY_IMPORTED_ALIAS_PERMISSIONS_TO_PRINCIPAL } from "aws-cdk-lib/cx-api";
import type { Construct } from "constructs";
import type { Tsv2h5PipelineProps } from "./props.ts";

export function checkBuckets(scope: Construct, props: Tsv2h5PipelineProps): void {
  checkKey(scope, "encryptionKey", props.encryptionKey);
  for (const name of ["inputBucket", "outputBucket"] as const) {
    checkGeneralPurpose(name, props[name]);
    checkKey(scope, `the key of ${name}`, props[name]?.encryptionKey);
  }
  if (props.inputBucket) checkInputRegion(scope, props.inputBucket);
  if (props.outputBucket && isInOtherRegion(scope, props.outputBucket)) {
    Annotations.of(scope).addWarningV2(
      "tsv2h5:outputRegion",
      `outputBucket is in ${props.outputBucket.env.region}, so every output is billed as a transfer between regions`,
    );
  }
}

function checkKey(scope: Construct, name: string, key: IKey | undefined): void {
  // AWS's own keys, such as alias/aws/s3, need no grant.
  if (key === undefined || !/:alias\/(?!aws\/)/.test(key.keyArn)) return;
  // Under this flag, CDK grants an imported `Alias` by a condition on the key's aliases.
  if ("aliasName" in key && FeatureFlags.of(scope).isEnabled(KMS_APPLY_IMPORTED_ALIAS_PERMISSIONS_TO_PRINCIPAL)) return;
  const alias = key.keyArn.slice(key.keyArn.indexOf("alias/"));
  throw new Error(
    `${name} is an alias, and a policy that names an alias grants nothing: give the key's own ARN, which ` +
      `\`aws kms describe-key --key-id ${alias}\` prints`,
  );
}

function checkGeneralPurpose(name: string, bucket: IBucket | undefined): void {
  // The second suffix is that of a directory bucket's access point.
  if (bucket === undefined || !(/--xa?-s3$/.test(bucket.bucketName) || bucket.bucketArn.includes(":s3express:")))
    return;
  throw new Error(
    `${name} is a directory bucket (S3 Express One Zone), which has other rules for permissions, events and parts: ` +
      "give a general purpose bucket",
  );
}

function checkInputRegion(scope: Construct, bucket: IBucket): void {
  const { region } = bucket.env;
  const message = `inputBucket is in ${region}, and S3 sends its events only to that region: deploy the stack there`;
  if (isInOtherRegion(scope, bucket)) throw new Error(`${message}, not in ${Stack.of(scope).region}`);
  // A stack with no region of its own gets one at deploy time. CloudFormation then checks this rule first.
  if (!Token.isUnresolved(region) && Token.isUnresolved(Stack.of(scope).region)) {
    new CfnRule(scope, "InputRegion").addAssertion(Fn.conditionEquals(Aws.REGION, region), message);
  }
}

function isInOtherRegion(scope: Construct, bucket: IBucket): boolean {
  const regions = [Stack.of(scope).region, bucket.env.region];
  return !regions.some(Token.isUnresolved) && regions[0] !== regions[1];
}
