import { Duration, RemovalPolicy, Stack } from "aws-cdk-lib";
import type { IKey } from "aws-cdk-lib/aws-kms";
import * as s3 from "aws-cdk-lib/aws-s3";
import type { Construct } from "constructs";
import { DEPLOYMENT_DEFAULTS, prefixesOverlap } from "../lambda/deployment/deployment.ts";
import { checkBuckets } from "./bucket-checks.ts";
import type { Tsv2h5PipelineProps } from "./props.ts";

/** A prefix in a bucket. */
export interface Area {
  readonly bucket: s3.IBucket;
  readonly prefix: string;
  readonly key: IKey | undefined;
}

export interface Areas {
  readonly input: Area;
  readonly output: Area;
  readonly work: Area;
}

/** This is longer than an execution can last, so the lifecycle rules remove only what a killed run left. */
const SWEEP_AFTER = Duration.days(3);

export function createAreas(
  scope: Construct,
  props: Tsv2h5PipelineProps,
  inputPrefix: string,
  outputPrefix: string,
): Areas {
  checkBuckets(scope, props);
  const { encryptionKey } = props;
  props.inputBucket?.enableEventBridgeNotification();
  const input = props.inputBucket ?? new AnnouncingBucket(scope, "Bucket", bucketProps(encryptionKey));
  const output = props.outputBucket ?? input;
  if (isSameBucket(input, output) && prefixesOverlap(inputPrefix, outputPrefix)) {
    throw new Error(
      `inputPrefix "${inputPrefix}" and outputPrefix "${outputPrefix}" overlap, so outputs would be taken for inputs ` +
        "or could replace them: give prefixes that do not, or an outputBucket",
    );
  }
  // CloudFormation cannot add a rule to a bucket that it does not manage.
  if (output instanceof s3.Bucket) {
    output.addLifecycleRule({ prefix: outputPrefix || undefined, abortIncompleteMultipartUploadAfter: SWEEP_AFTER });
  }

  const { workPrefix } = DEPLOYMENT_DEFAULTS;
  const work = new s3.Bucket(scope, "WorkBucket", bucketProps(encryptionKey));
  work.addLifecycleRule({
    prefix: workPrefix,
    expiration: SWEEP_AFTER,
    abortIncompleteMultipartUploadAfter: SWEEP_AFTER,
  });

  const area = (bucket: s3.IBucket, prefix: string): Area => ({
    bucket,
    prefix,
    key: bucket.encryptionKey ?? encryptionKey,
  });
  return { input: area(input, inputPrefix), output: area(output, outputPrefix), work: area(work, workPrefix) };
}

function bucketProps(encryptionKey: IKey | undefined): s3.BucketProps {
  return {
    blockPublicAccess: s3.BlockPublicAccess.BLOCK_ALL,
    enforceSSL: true,
    // Unlike RETAIN, this removes the empty buckets of a first deployment that is rolled back.
    removalPolicy: RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE,
    // Without a bucket key, every ranged read and every part would be a call to KMS.
    ...(encryptionKey ? { encryptionKey, bucketKeyEnabled: true } : { encryption: s3.BucketEncryption.S3_MANAGED }),
  };
}

/** A bucket with `eventBridgeEnabled`, but without the custom resource and the function that CDK adds for that. */
class AnnouncingBucket extends s3.Bucket {
  constructor(scope: Construct, id: string, props: s3.BucketProps) {
    super(scope, id, props);
    const resource = this.node.defaultChild;
    if (!(resource instanceof s3.CfnBucket)) throw new Error("the bucket has no CloudFormation resource");
    resource.notificationConfiguration = { eventBridgeConfiguration: { eventBridgeEnabled: true } };
  }

  // Adding a notification does create CDK's custom resource, which overwrites the bucket's notification settings. It
  // must be told to keep EventBridge on.
  override addEventNotification(...notification: Parameters<s3.Bucket["addEventNotification"]>): void {
    this.enableEventBridgeNotification();
    super.addEventNotification(...notification);
  }
}

export function isSameBucket(a: s3.IBucket, b: s3.IBucket): boolean {
  const nameOf = (bucket: s3.IBucket) => {
    const resource = bucket.node.defaultChild;
    const given = resource instanceof s3.CfnBucket ? resource.bucketName : undefined;
    const stack = Stack.of(bucket);
    const name = stack.resolve(given) ?? stack.resolve(bucket.bucketName);
    // An unresolved name is a reference, which is unique only within its stack.
    return typeof name === "string" ? name : `${stack.node.path} ${JSON.stringify(name)}`;
  };
  return a === b || a.bucketName === b.bucketName || nameOf(a) === nameOf(b);
}
