import { Annotations, type App, CfnOutput, Size, Stack } from "aws-cdk-lib";
import { type ISubnet, SecurityGroup, Subnet, Vpc } from "aws-cdk-lib/aws-ec2";
import { Key } from "aws-cdk-lib/aws-kms";
import { RetentionDays } from "aws-cdk-lib/aws-logs";
import { Bucket } from "aws-cdk-lib/aws-s3";
import { Topic } from "aws-cdk-lib/aws-sns";
import { checkedEncryptionHeader } from "../core/job/bucket-access.ts";
import { parseSettings } from "../core/job/check-settings.ts";
import { s3Url } from "../core/job/names.ts";
import { Tsv2h5Pipeline } from "./pipeline.ts";
import type { Tsv2h5PipelineProps } from "./props.ts";

/** The stack that `cdk deploy` deploys: one pipeline, with its props taken from CDK context. */
export function createStack(app: App): Stack {
  const stack = new Stack(app, String(app.node.tryGetContext("stackName") ?? "Tsv2h5"), {
    description: "tsv2h5: converts tables dropped in a bucket to HDF5",
  });
  const pipeline = new Tsv2h5Pipeline(stack, "Pipeline", propsFromContext(stack));
  const output = (id: string, value: string, description: string) => new CfnOutput(stack, id, { value, description });
  output("InputUrl", s3Url({ bucket: pipeline.inputBucket.bucketName, key: pipeline.inputPrefix }), "Drop files here");
  output(
    "OutputUrl",
    s3Url({ bucket: pipeline.outputBucket.bucketName, key: pipeline.outputPrefix }),
    "HDF5 files and reports appear here",
  );
  output("StateMachineArn", pipeline.stateMachine.stateMachineArn, "Runs one execution for each upload");
  output("DeadLetterQueueUrl", pipeline.deadLetterQueue.queueUrl, "Events that could not be handled");
  if (pipeline.dashboard) output("DashboardName", pipeline.dashboard.dashboardName, "The dashboard in CloudWatch");
  return stack;
}

function propsFromContext(stack: Stack): Tsv2h5PipelineProps {
  // A value from `-c` is always text, and one from cdk.json may be any JSON.
  function from<T>(key: string, read: (text: string) => T): T | undefined {
    const value: unknown = stack.node.tryGetContext(key);
    try {
      return value === undefined ? undefined : read(typeof value === "string" ? value : JSON.stringify(value));
    } catch (error) {
      throw new Error(`context ${key}: ${error instanceof Error ? error.message : error}`);
    }
  }
  const subnets = from("subnetIds", (text) => idsIn(text).map((id) => importedSubnet(stack, id)));
  return {
    inputBucket: from("inputBucket", (name) => Bucket.fromBucketName(stack, "InputBucket", name)),
    inputPrefix: from("inputPrefix", String),
    outputBucket: from("outputBucket", (name) => Bucket.fromBucketName(stack, "OutputBucket", name)),
    outputPrefix: from("outputPrefix", String),
    encryptionKey: from("encryptionKeyArn", (arn) => Key.fromKeyArn(stack, "Key", arn)),
    encryptionHeader: from("encryptionHeader", (text) => checkedEncryptionHeader("it", text)),
    inputBucketOwner: from("inputBucketOwner", String),
    outputBucketOwner: from("outputBucketOwner", String),
    settings: from("settings", (json) => parseSettings(JSON.parse(json))),
    memory: from("memoryMiB", (text) => Size.mebibytes(numberIn(text))),
    shardConcurrency: from("shardConcurrency", numberIn),
    filesInFlight: from("filesInFlight", numberIn),
    maxInputSize: from("maxInputGiB", (text) => Size.bytes(Math.round(numberIn(text) * 2 ** 30))),
    alarmTopic: from("alarmTopicArn", (arn) => Topic.fromTopicArn(stack, "AlarmTopic", arn)),
    dashboard: from("dashboard", booleanIn),
    logRetention: from("logRetentionDays", retentionIn),
    tracing: from("tracing", booleanIn),
    vpc: from("vpcId", (vpcId) => {
      if (subnets === undefined) throw new Error("give subnetIds too");
      // The zones are required here, and are not used where the subnets are given.
      return Vpc.fromVpcAttributes(stack, "Vpc", { vpcId, availabilityZones: stack.availabilityZones });
    }),
    vpcSubnets: subnets && { subnets },
    securityGroups: from("securityGroupIds", (text) =>
      idsIn(text).map((id) => SecurityGroup.fromSecurityGroupId(stack, id, id)),
    ),
  };
}

function importedSubnet(stack: Stack, id: string): ISubnet {
  const subnet = Subnet.fromSubnetId(stack, id, id);
  Annotations.of(subnet).acknowledgeWarning("@aws-cdk/aws-ec2:noSubnetRouteTableId", "No route is added.");
  return subnet;
}

/** Reads ids that are separated by commas, or are a list in cdk.json. */
function idsIn(text: string): string[] {
  const ids = text.match(/[\w-]+/g);
  if (ids === null) throw new Error("must have at least one id");
  return [...new Set(ids)];
}

function booleanIn(text: string): boolean {
  if (text === "true" || text === "false") return text === "true";
  throw new Error(`must be true or false, not "${text}"`);
}

function retentionIn(text: string): RetentionDays {
  const offered = Object.values(RetentionDays).filter((days) => typeof days === "number");
  const days = offered.find((days) => String(days) === text);
  if (days !== undefined) return days;
  throw new Error(`must be one of ${offered.join(", ")} (for ever), not "${text}"`);
}

function numberIn(text: string): number {
  if (/^\d+(\.\d+)?$/.test(text)) return Number(text);
  throw new Error(`must be a number, not "${text}"`);
}
