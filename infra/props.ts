import { type Size, Token } from "aws-cdk-lib";
import type { ISecurityGroup, IVpc, SubnetSelection } from "aws-cdk-lib/aws-ec2";
import type { IEventBus } from "aws-cdk-lib/aws-events";
import type { IKey } from "aws-cdk-lib/aws-kms";
import type { RetentionDays } from "aws-cdk-lib/aws-logs";
import type { IBucket } from "aws-cdk-lib/aws-s3";
import type { ITopic } from "aws-cdk-lib/aws-sns";
import type { EncryptionHeader } from "../core/job/bucket-access.ts";
import { checkCombination, parseSettings } from "../core/job/check-settings.ts";
import { MiB } from "../core/job/limits.ts";
import type { Settings } from "../core/job/settings.ts";
import { DEPLOYMENT_DEFAULTS, folderPrefix } from "../lambda/deployment/deployment.ts";
import { USUAL_CONCURRENCY, USUAL_FILES_IN_FLIGHT } from "../lambda/deployment/fan-out.ts";

export interface Tsv2h5PipelineProps {
  /**
   * The bucket that files are dropped in. Its EventBridge notifications are turned on, and any others are kept.
   * @default a new bucket, which is kept when the stack is destroyed
   */
  readonly inputBucket?: IBucket;
  /**
   * Every object under this prefix is converted. An empty prefix means the whole bucket.
   * @default "input/"
   */
  readonly inputPrefix?: string;
  /**
   * The bucket for outputs and reports.
   * @default the input bucket
   */
  readonly outputBucket?: IBucket;
  /**
   * In one bucket, neither prefix may lie inside the other.
   * @default "output/"
   */
  readonly outputPrefix?: string;
  /**
   * Encrypts the buckets that the construct creates, and may be used by its functions. An existing bucket keeps its
   * own default encryption: if that is a KMS key which the `IBucket` does not know of, give it here.
   * @default keys managed by S3
   */
  readonly encryptionKey?: IKey;
  /**
   * The value of `x-amz-server-side-encryption` to send with every write, where a policy demands one. With KMS, the
   * bucket's key or else `encryptionKey` is named too; if there is neither, S3 uses the key `aws/s3`.
   * @default no header, so that each bucket's default encryption applies
   */
  readonly encryptionHeader?: EncryptionHeader;
  /**
   * The account that must own an imported `inputBucket`. S3 denies every request if another does.
   * @default for a bucket that the app creates, its stack's account; for an imported one, any account
   */
  readonly inputBucketOwner?: string;
  /**
   * The account that must own an imported `outputBucket`.
   * @default as for `inputBucketOwner`
   */
  readonly outputBucketOwner?: string;
  /**
   * Settings for every file. A `tsv2h5.json` in the bucket overrides them.
   * @default none
   */
  readonly settings?: Settings;
  /**
   * Memory for each function that handles a file's bytes, from 1 to 10 GiB. New accounts allow 3,008 MiB.
   * @default Size.gibibytes(2)
   */
  readonly memory?: Size;
  /**
   * How many functions work on one file at once, from 1 to 10,000.
   * @default 40
   */
  readonly shardConcurrency?: number;
  /**
   * How many files are converted at once, from 1 to 1,000. The rest wait their turn, oldest first.
   * @default 4
   */
  readonly filesInFlight?: number;
  /**
   * A larger object gets a failed report, without being read.
   * @default no limit but the pipeline's own
   */
  readonly maxInputSize?: Size;
  /**
   * Where the events `Conversion Succeeded` and `Conversion Failed` go.
   * @default the account's default bus
   */
  readonly eventBus?: IEventBus;
  /**
   * The topic that is notified when one of the alarms goes off.
   * @default the alarms have no action
   */
  readonly alarmTopic?: ITopic;
  /**
   * Whether to create a CloudWatch dashboard. An account's first three are free.
   * @default true
   */
  readonly dashboard?: boolean;
  /**
   * How long the functions' logs are kept.
   * @default RetentionDays.THREE_MONTHS
   */
  readonly logRetention?: RetentionDays;
  /**
   * Whether the state machine and the functions send traces to X-Ray.
   * @default false
   */
  readonly tracing?: boolean;
  /**
   * The VPC that the functions run in. They must reach S3, Step Functions and EventBridge from it. Give it a gateway
   * endpoint for S3, since a NAT gateway charges for every byte.
   * @default no VPC
   */
  readonly vpc?: IVpc;
  /**
   * The subnets of `vpc` that the functions run in.
   * @default its private subnets, or else its isolated ones
   */
  readonly vpcSubnets?: SubnetSelection;
  /**
   * The functions' security groups in `vpc`.
   * @default one new group, which allows all traffic out and none in
   */
  readonly securityGroups?: readonly ISecurityGroup[];
}

// The settings travel in the functions' environment and in a parameter, each of which holds 4 KB in all.
const MAX_SETTINGS_BYTES = 2048;

/** The props that are plain values, checked, and with their defaults filled in. */
export function checkedValues(props: Tsv2h5PipelineProps) {
  const memoryMiB = props.memory?.toMebibytes() ?? DEPLOYMENT_DEFAULTS.memoryBytes / MiB;
  const maxInputBytes = props.maxInputSize?.toBytes();
  return {
    inputPrefix: checkedPrefix("inputPrefix", props.inputPrefix ?? DEPLOYMENT_DEFAULTS.inputPrefix),
    outputPrefix: checkedPrefix("outputPrefix", props.outputPrefix ?? DEPLOYMENT_DEFAULTS.outputPrefix),
    settings: checkedSettings(props.settings ?? {}),
    memoryBytes: within("memory, in MiB,", memoryMiB, 1024, 10_240) * MiB,
    shardConcurrency: within("shardConcurrency", props.shardConcurrency ?? USUAL_CONCURRENCY, 1, 10_000),
    // An account may have 1,000 Distributed Maps open.
    filesInFlight: within("filesInFlight", props.filesInFlight ?? USUAL_FILES_IN_FLIGHT, 1, 1000),
    ...(maxInputBytes !== undefined && {
      maxInputBytes: within("maxInputSize, in bytes,", maxInputBytes, 1, Number.MAX_SAFE_INTEGER),
    }),
  };
}

function within(name: string, value: number, least: number, most: number): number {
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  throw new Error(`${name} must be a whole number from ${least} to ${most}, not ${value}`);
}

function checkedPrefix(name: string, prefix: string): string {
  if (Token.isUnresolved(prefix)) throw new Error(`${name} must be known at synth, so that overlaps can be ruled out`);
  // In an IAM policy, *, ? and $ would widen the grant past the prefix.
  if (/^\/|[*?$]/.test(prefix)) throw new Error(`${name} must not start with / or contain *, ? or $: "${prefix}"`);
  // IAM accepts little but ASCII in a policy. Keys below the prefix may hold any character.
  if (/[^ -~]/.test(prefix)) throw new Error(`${name} must be ASCII: "${prefix}"`);
  return folderPrefix(prefix);
}

function checkedSettings(given: Settings): Settings {
  const settings = parseSettings(given, (field) => (field === "the settings" ? "settings" : `settings.${field}`));
  checkCombination(settings);
  if (Buffer.byteLength(JSON.stringify(settings)) > MAX_SETTINGS_BYTES) {
    throw new Error(`settings must fit in ${MAX_SETTINGS_BYTES} bytes of JSON; put longer ones in a tsv2h5.json`);
  }
  return settings;
}
