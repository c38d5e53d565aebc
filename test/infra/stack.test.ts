import { pathToFileURL } from "node:url";
import aslValidator from "asl-validator";
import { Validations } from "aws-cdk-lib";
import { Annotations, Match, Template } from "aws-cdk-lib/assertions";
import { AwsSolutionsChecks } from "cdk-nag";
import { describe, expect, it } from "vitest";
import { builtDefinition, tasksIn } from "../../cli/bucket/execute.ts";
import { createStack } from "../../infra/stack.ts";
import { IDLE } from "../../lambda/deployment/cost.ts";
import { FINAL_ERROR, STEP_NAMES } from "../../lambda/deployment/payload.ts";
import { REPLAY_CONCURRENCY } from "../../scripts/synthesize-definition.ts";
import { allows, appWith, deployed } from "../support/template.ts";

const KEY = "arn:aws:kms:us-east-1:111122223333:key/1234abcd-12ab-34cd-56ef-1234567890ab";
const EVERY_KEY = {
  stackName: "Tables",
  inputBucket: "raw",
  inputPrefix: "year=2026",
  outputBucket: "cooked",
  outputPrefix: "",
  encryptionKeyArn: KEY,
  settings: '{"compress":"gzip"}',
  memoryMiB: "3008",
  shardConcurrency: 100,
  filesInFlight: "7",
  maxInputGiB: "0.5",
  alarmTopicArn: "arn:aws:sns:us-east-1:111122223333:on-call",
  dashboard: "false",
  logRetentionDays: "14",
  tracing: true,
  vpcId: "vpc-0123456789abcdef0",
  subnetIds: "subnet-0123456789abcdef0,subnet-0123456789abcdef1",
  securityGroupIds: ["sg-0123456789abcdef0"],
};

describe("the default stack", () => {
  const stack = createStack(appWith());
  const { resources, propertiesOf, policyOf, functions, definition } = deployed(stack);

  it("says where to drop files", () => {
    expect(Object.keys(Template.fromStack(stack).findOutputs("*"))).toEqual([
      "InputUrl",
      "OutputUrl",
      "StateMachineArn",
      "DeadLetterQueueUrl",
      "DashboardName",
    ]);
  });

  it("fits a new account's quotas, and needs no custom resource", () => {
    const lambdas = propertiesOf("AWS::Lambda::Function");
    expect(lambdas).toHaveLength(9);
    for (const properties of lambdas) {
      expect(properties.Runtime).toBe("nodejs24.x");
      expect(properties.MemorySize).toBeLessThanOrEqual(3008);
      // Not every region has RecursiveLoop.
      for (const name of ["ReservedConcurrentExecutions", "RecursiveLoop", "VpcConfig", "TracingConfig"]) {
        expect(properties).not.toHaveProperty(name);
      }
    }
    expect(resources.filter(({ Type }) => Type.startsWith("Custom::"))).toEqual([]);
  });

  it("lets the state machine stop its Distributed Maps' child executions, and no other's", () => {
    const policy = policyOf("pipelinestatemachinerole");
    const child = (name: string) => `arn:aws:states:us-east-1:111122223333:execution:${name}/shard:1234`;
    for (const action of ["states:StopExecution", "states:DescribeExecution"]) {
      expect(allows(policy, action, child("pipelinestatemachine"))).toBe(true);
      expect(allows(policy, action, child("pipelinestatemachine2"))).toBe(false);
    }
  });

  it("keeps both buckets unless its first deployment fails, and expires nothing but work", () => {
    const sweeps = { Status: "Enabled", AbortIncompleteMultipartUpload: { DaysAfterInitiation: 3 } };
    const buckets = resources.filter(({ Type }) => Type === "AWS::S3::Bucket");
    expect(buckets.map((bucket) => [bucket.DeletionPolicy, bucket.Properties.LifecycleConfiguration])).toEqual([
      ["RetainExceptOnCreate", { Rules: [{ ...sweeps, Prefix: "output/" }] }],
      ["RetainExceptOnCreate", { Rules: [{ ...sweeps, Prefix: "work/", ExpirationInDays: 3 }] }],
    ]);
  });

  it("sends uploads to the trigger and endings to watch, each with a dead-letter queue", () => {
    expect(propertiesOf("AWS::S3::Bucket")[0]?.NotificationConfiguration).toEqual({
      EventBridgeConfiguration: { EventBridgeEnabled: true },
    });
    const DeadLetterConfig = { Arn: expect.stringContaining("deadletters") };
    expect(propertiesOf("AWS::Events::Rule")).toMatchObject([
      {
        EventPattern: {
          source: ["aws.s3"],
          "detail-type": ["Object Created"],
          detail: { bucket: { name: ["pipelinebucket"] }, object: { key: [{ prefix: "input/" }] } },
        },
        Targets: [{ Arn: expect.stringContaining("trigger"), DeadLetterConfig }],
      },
      {
        EventPattern: {
          detail: {
            executionArn: [{ prefix: "arn:aws:states:us-east-1:111122223333:execution:pipelinestatemachine:" }],
            status: ["SUCCEEDED", "FAILED", "TIMED_OUT", "ABORTED"],
          },
        },
        Targets: [{ Arn: expect.stringContaining("watch"), DeadLetterConfig }],
      },
      { ScheduleExpression: "rate(5 minutes)", Targets: [{ Arn: expect.stringContaining("watch") }] },
    ]);
    const DestinationConfig = { OnFailure: { Destination: DeadLetterConfig.Arn } };
    expect(propertiesOf("AWS::Lambda::EventInvokeConfig")).toMatchObject([
      { DestinationConfig },
      { DestinationConfig },
    ]);
  });

  it("raises alarms on failures, timeouts, aborts and dead letters", () => {
    expect(propertiesOf("AWS::CloudWatch::Alarm").map(({ MetricName }) => MetricName)).toEqual([
      "Failures",
      "ExecutionsTimedOut",
      "ExecutionsAborted",
      "ApproximateNumberOfMessagesVisible",
      undefined,
      undefined,
    ]);
  });

  /** An alarm's expression, with each metric's name and what it measures in place of its id. */
  function spelledOut({ Metrics: [{ Expression }, ...metrics] }) {
    return Expression.replace(/\b[a-z]+\b/g, (id) => {
      const { MetricName, Dimensions } = metrics.find(({ Id }) => Id === id).MetricStat.Metric;
      return `${MetricName}[${Dimensions[0].Value.replace(/^.*pipeline|function$/g, "")}]`;
    });
  }

  it("raises an alarm when files wait for half an hour and no step works", () => {
    const alarm = propertiesOf("AWS::CloudWatch::Alarm")[4];
    const calls = ["plan", "unpack", "shard", "place"].map((step) => `FILL(Invocations[${step}], 0)`).join(" + ");
    const name = functions.get("watch")?.environment.TSV2H5_NAME;
    expect(spelledOut(alarm)).toBe(`IF(QueueDepth[${name}] > 0 AND (${calls}) == 0, 1, 0)`);
    expect(alarm).toMatchObject({ EvaluationPeriods: 6, Threshold: 1 });
  });

  it("raises an alarm when any function or the state machine is throttled for a quarter of an hour", () => {
    const alarm = propertiesOf("AWS::CloudWatch::Alarm")[5];
    const terms = [...[...functions.keys()].map((name) => `Throttles[${name}]`), "ExecutionThrottled[statemachine]"];
    expect(spelledOut(alarm).split(" + ").sort()).toEqual(terms.map((term) => `FILL(${term}, 0)`).sort());
    expect(alarm).toMatchObject({ EvaluationPeriods: 3, Threshold: 1 });
  });

  it("has as many metrics in its alarms as the idle cost counts", () => {
    const metrics = propertiesOf("AWS::CloudWatch::Alarm").flatMap(
      (alarm) => alarm.Metrics?.filter(({ MetricStat }) => MetricStat) ?? [alarm],
    );
    expect(metrics).toHaveLength(IDLE.alarmMetrics);
  });

  it("has a dashboard of every alarm and of the queue, within the 50 metrics of a free one", () => {
    const { widgets } = JSON.parse(String(propertiesOf("AWS::CloudWatch::Dashboard")[0]?.DashboardBody));
    const names = widgets.flatMap(({ properties }) => properties.metrics ?? []).map(([, name]) => name);
    expect(widgets[0].properties.alarms).toHaveLength(6);
    expect(names).toEqual(expect.arrayContaining(["Succeeded", "Failures", "QueueDepth", "QueueAge", "Throttles"]));
    expect(names.length).toBeLessThanOrEqual(50);
  });

  it("lets no function change an input, or touch an object outside the prefixes", () => {
    for (const [name, { policy }] of functions) {
      for (const action of ["s3:PutObject", "s3:DeleteObject"]) {
        expect(allows(policy, action, "arn:aws:s3:::pipelinebucket/input/a.tsv"), name).toBe(false);
        expect(allows(policy, action, "arn:aws:s3:::pipelinebucket/private/a"), name).toBe(false);
      }
      expect(allows(policy, "s3:GetObject", "arn:aws:s3:::pipelinebucket/private/a"), name).toBe(false);
    }
  });

  it("has a definition that asl-validator accepts, which runs each step's own function", () => {
    expect(aslValidator(definition, { checkArn: true, checkPaths: true }).errorsText("\n")).toBe("");
    const tasks = tasksIn(definition.States);
    expect(new Set(tasks.map(({ step }) => step))).toEqual(new Set(STEP_NAMES));
    for (const { step, resource } of tasks) expect(resource).toMatch(new RegExp(`:function:pipeline${step}function$`));
  });

  it("has a bundle that loads and runs under each handler's name", async () => {
    expect([...functions.keys()].sort()).toEqual([...STEP_NAMES, "trigger", "watch"].sort());
    for (const { file, exported } of functions.values()) {
      const bundle = await import(pathToFileURL(file).href);
      await expect(bundle[exported]({})).rejects.toMatchObject({ name: FINAL_ERROR });
    }
  });
});

it("deploys the very definition that replay runs", async () => {
  const { definition } = deployed(createStack(appWith({ shardConcurrency: REPLAY_CONCURRENCY })));
  const withoutArns = (states: unknown) => JSON.parse(JSON.stringify(states).replace(/"arn:[^"]+"/g, '""'));
  expect(withoutArns(await builtDefinition())).toEqual(withoutArns({ ...definition, TimeoutSeconds: undefined }));
});

describe("context", () => {
  it("reaches the functions, the rule, the fan-outs and the alarms", () => {
    const stack = createStack(appWith(EVERY_KEY));
    const { functions, propertiesOf, definition } = deployed(stack);
    const environment = functions.get("trigger")?.environment ?? {};
    const deployment = JSON.parse(environment.TSV2H5_DEPLOYMENT ?? "");
    const dispatch = JSON.parse(environment.TSV2H5_DISPATCH ?? "");
    expect(stack.stackName).toBe("Tables");
    expect(deployment).toMatchObject({
      inputBucket: "raw",
      inputPrefix: "year=2026/",
      outputBucket: "cooked",
      outputPrefix: "",
      settings: { compress: "gzip" },
      memoryBytes: 3008 * 2 ** 20,
      maxInputBytes: 2 ** 29,
    });
    expect(dispatch.filesInFlight).toBe(7);
    expect(definition.States).toMatchObject({
      "each shard": { MaxConcurrency: 100 },
      "each place": { MaxConcurrency: 100 },
      "each inline shard": { MaxConcurrency: 40 },
    });
    expect(propertiesOf("AWS::Events::Rule")[0]).toMatchObject({
      EventPattern: { detail: { object: { key: [{ prefix: "year=2026/" }, { prefix: "year%3D2026/" }] } } },
    });
    for (const alarm of propertiesOf("AWS::CloudWatch::Alarm"))
      expect(alarm.AlarmActions).toEqual([EVERY_KEY.alarmTopicArn]);
    const [, signpost] = propertiesOf("AWS::SSM::Parameter");
    expect(signpost?.Name).toMatch(/^\/tsv2h5\/raw\/Tables-Pipeline-\w+$/);
    expect(JSON.parse(String(signpost?.Value))).toEqual({ deployment, dispatch });
    expect(allows(functions.get("shard")?.policy ?? [], "kms:GenerateDataKey", KEY)).toBe(true);
  });

  it("puts every function in the VPC and under X-Ray, sets the logs' retention, and leaves out the dashboard", () => {
    const stack = createStack(appWith(EVERY_KEY));
    const { functions, propertiesOf } = deployed(stack);
    const VpcConfig = { SubnetIds: EVERY_KEY.subnetIds.split(","), SecurityGroupIds: EVERY_KEY.securityGroupIds };
    expect(propertiesOf("AWS::Lambda::Function").filter(({ Runtime }) => Runtime === "nodejs24.x")).toMatchObject(
      Array(9).fill({ VpcConfig, TracingConfig: { Mode: "Active" } }),
    );
    for (const { policy } of functions.values()) expect(allows(policy, "ec2:CreateNetworkInterface", "*")).toBe(true);
    expect(propertiesOf("AWS::StepFunctions::StateMachine")).toMatchObject([
      { TracingConfiguration: { Enabled: true } },
    ]);
    expect(propertiesOf("AWS::Logs::LogGroup")).toEqual([{ RetentionInDays: 14 }]);
    expect(propertiesOf("AWS::CloudWatch::Dashboard")).toEqual([]);
    Annotations.fromStack(stack).hasNoWarning("*", Match.anyValue());
  });

  it.each([
    [{ encryptionKeyArn: "arn:aws:kms:us-east-1:111122223333:alias/tables" }, "describe-key --key-id alias/tables"],
    [{ outputBucket: "fast--use1-az4--x-s3" }, "outputBucket is a directory bucket"],
    [{ inputBucket: "fast--use1-az4--x-s3" }, "inputBucket is a directory bucket"],
    [{ logRetentionDays: "10" }, "context logRetentionDays: must be one of 1, 3, 5, 7, 14,"],
    [{ tracing: "yes" }, 'context tracing: must be true or false, not "yes"'],
    [{ vpcId: "vpc-1" }, "context vpcId: give subnetIds too"],
    [{ subnetIds: "subnet-1" }, "vpcSubnets and securityGroups need a vpc"],
    [{ memoryMiB: "2GB" }, 'context memoryMiB: must be a number, not "2GB"'],
    [{ settings: '{"hedaer":true}' }, "context settings: hedaer is not a setting"],
    [{ inputBucket: "raw", outputBucket: "raw", outputPrefix: "input/h5" }, "overlap"],
  ])("refuses %j", (context, message) => {
    expect(() => createStack(appWith(context))).toThrow(message);
  });
});

describe("cdk-nag's AWS Solutions rules", () => {
  const ACKNOWLEDGED = {
    "AwsSolutions-L1": "The functions run on the Node version that the tests run on, not on the newest.",
    "AwsSolutions-S1":
      "Access logs need a bucket that is the account owner's to choose; an existing bucket keeps its own.",
    "AwsSolutions-SF1": "A standard execution keeps its whole history for 90 days, and every step logs for itself.",
    "AwsSolutions-SF2": "Tracing is billed, so it is a prop. Reports and logs carry each step's timings.",
    "AwsSolutions-SQS3": "The queue is itself the dead-letter queue.",
  };
  /** Every other wildcard is a finding. */
  const WILDCARDS: readonly [RegExp, string][] = [
    [
      /Resource::(<\w+Bucket\w+\.Arn>\/(input|output|work|work\/receipts|queue)|arn:.*:s3:::(raw\/year=2026|cooked))\/\*\]$/,
      "Users choose the keys under a prefix.",
    ],
    [/Resource::<\w+Function\w+\.Arn>:\*\]$/, "CDK lets a state machine invoke every version of its own functions."],
    [/Resource::arn:.*:states:.*:execution:.*\*\]$/, "A Distributed Map names its own executions."],
  ];
  const NOTIFICATIONS =
    "CDK's own function, which turns on an existing bucket's events, writes its logs with this policy.";

  function findings(context: Record<string, unknown>, acknowledge: (id: string) => string | undefined): string[] {
    const idsOf = (acknowledged: readonly string[]) => {
      const app = appWith(context);
      const stack = createStack(app);
      for (const id of acknowledged) {
        const reason = acknowledge(id);
        if (reason) Validations.of(stack).acknowledge({ id, reason });
      }
      return new AwsSolutionsChecks(app).validateScope(app).violations.map(({ ruleName }) => ruleName);
    };
    const all = idsOf([]);
    expect(all).toContain("AwsSolutions-S1");
    return idsOf(all);
  }

  it.each([
    ["the default stack", {}],
    ["a stack beside existing buckets", EVERY_KEY],
  ])("find nothing in %s but what is acknowledged with a reason", (_, context) => {
    const reasonFor = (id: string) =>
      new Map(Object.entries(ACKNOWLEDGED)).get(id) ??
      WILDCARDS.find(([pattern]) => id.startsWith("AwsSolutions-IAM5[") && pattern.test(id))?.[1] ??
      (context === EVERY_KEY && /^AwsSolutions-IAM4\[.*AWSLambdaBasicExecutionRole\]$/.test(id)
        ? NOTIFICATIONS
        : undefined) ??
      (context === EVERY_KEY && id === "AwsSolutions-IAM5[Resource::*]"
        ? "X-Ray's and network interfaces' actions take no narrower resource."
        : undefined);
    expect(findings(context, reasonFor)).toEqual([]);
  });
});
