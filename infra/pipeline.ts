import { Duration, Names, Stack } from "aws-cdk-lib";
import { type Alarm, type Dashboard, Metric, type MetricOptions } from "aws-cdk-lib/aws-cloudwatch";
import { EventBus, type IEventBus, type OnEventOptions, Rule } from "aws-cdk-lib/aws-events";
import { Grant, type IGrantable } from "aws-cdk-lib/aws-iam";
import type { IFunction } from "aws-cdk-lib/aws-lambda";
import type { IBucket } from "aws-cdk-lib/aws-s3";
import { type IQueue, Queue, QueueEncryption } from "aws-cdk-lib/aws-sqs";
import { StringParameter } from "aws-cdk-lib/aws-ssm";
import { DefinitionBody, type IStateMachine, StateMachine } from "aws-cdk-lib/aws-stepfunctions";
import { Construct } from "constructs";
import { DEPLOYMENT_DEFAULTS, type Deployment } from "../lambda/deployment/deployment.ts";
import { DISPATCH_VARIABLE, type Signpost, signpostPath } from "../lambda/deployment/dispatch.ts";
import { type FunctionName, grantNeeds } from "./access.ts";
import { createAlarms, type Watched } from "./alarms.ts";
import { bucketAccess } from "./bucket-access.ts";
import { type Areas, createAreas } from "./buckets.ts";
import { createDashboard } from "./dashboard.ts";
import { functionMaker } from "./functions.ts";
import { PrefixClaim } from "./prefix-claim.ts";
import { checkedValues, type Tsv2h5PipelineProps } from "./props.ts";
import { routeEndings, routeUploads } from "./rules.ts";
import { defineStates, EXECUTION_TIMEOUT, grantStoppingChildren } from "./state-machine.ts";

/** The functions that can end a run, and so announce how it went. */
const ANNOUNCERS: ReadonlySet<FunctionName> = new Set(["finish", "fail", "watch"]);

/** Converts every table dropped under a prefix of a bucket into one HDF5 file, with a report beside it. */
export class Tsv2h5Pipeline extends Construct {
  readonly inputBucket: IBucket;
  /** The prefix is empty or ends in `/`. */
  readonly inputPrefix: string;
  readonly outputBucket: IBucket;
  /** The prefix is empty or ends in `/`. */
  readonly outputPrefix: string;
  /** Runs one execution for each upload. */
  readonly stateMachine: IStateMachine;
  /** Events that could not be handled, kept for 14 days. */
  readonly deadLetterQueue: IQueue;
  /** The alarms, in order: a failed conversion, a timeout, an abort, a dead letter, a stuck queue and throttling. */
  readonly alarms: readonly Alarm[];
  /** Undefined if the prop `dashboard` is false. */
  readonly dashboard: Dashboard | undefined;

  /** The name that tells this pipeline's metrics and events from another's. */
  readonly #name = Names.uniqueResourceName(this, { maxLength: 128, separator: "-", allowedSpecialCharacters: "-" });
  readonly #areas: Areas;
  readonly #eventBus: IEventBus | undefined;

  constructor(scope: Construct, id: string, props: Tsv2h5PipelineProps = {}) {
    super(scope, id);
    const { shardConcurrency, filesInFlight, ...values } = checkedValues(props);
    const areas = createAreas(this, props, values.inputPrefix, values.outputPrefix);
    const claim = new PrefixClaim(this, "PrefixClaim", areas);
    const deployment: Deployment = {
      ...DEPLOYMENT_DEFAULTS,
      ...values,
      inputBucket: areas.input.bucket.bucketName,
      outputBucket: areas.output.bucket.bucketName,
      workBucket: areas.work.bucket.bucketName,
      access: bucketAccess(areas, props),
    };

    const bus = props.eventBus ?? EventBus.fromEventBusName(this, "DefaultBus", "default");
    const environment = { TSV2H5_NAME: this.#name, TSV2H5_EVENT_BUS: bus.eventBusArn };
    const createFunction = functionMaker(this, { areas, deployment, environment }, props);
    const functions = new Map<FunctionName, IFunction>();
    const functionOf = (name: FunctionName) => {
      const fn = createFunction(name);
      functions.set(name, fn);
      if (ANNOUNCERS.has(name)) bus.grantPutEventsTo(fn);
      return fn;
    };

    const states = defineStates(new Construct(this, "States"), functionOf, shardConcurrency);
    const stateMachine = new StateMachine(this, "StateMachine", {
      definitionBody: DefinitionBody.fromChainable(states),
      timeout: EXECUTION_TIMEOUT,
      tracingEnabled: props.tracing,
    });
    grantStoppingChildren(stateMachine);
    const dispatch = { stateMachineArn: stateMachine.stateMachineArn, filesInFlight };
    const starterOf = (name: "trigger" | "watch") => {
      const fn = functionOf(name).addEnvironment(DISPATCH_VARIABLE, Stack.of(this).toJsonString(dispatch));
      stateMachine.grantStartExecution(fn);
      // The search for missed uploads goes back to the date of the first deployment.
      if (name === "watch") stateMachine.grant(fn, "states:DescribeStateMachine");
      // Deploy the state machine's policy first. An execution fails if its role may not yet start a Distributed Map.
      // Also wait for the `PrefixClaim`, so that a second stack on the same prefixes never starts a run.
      fn.node.addDependency(stateMachine, claim);
      return fn;
    };

    const deadLetterQueue = new Queue(this, "DeadLetters", {
      retentionPeriod: Duration.days(14),
      encryption: QueueEncryption.SQS_MANAGED,
      enforceSSL: true,
    });
    routeUploads(this, areas.input, starterOf("trigger"), deadLetterQueue);
    routeEndings(this, stateMachine, starterOf("watch"), deadLetterQueue);
    this.#post({ deployment, dispatch });

    this.#areas = areas;
    this.#eventBus = props.eventBus;
    this.inputBucket = areas.input.bucket;
    this.inputPrefix = areas.input.prefix;
    this.outputBucket = areas.output.bucket;
    this.outputPrefix = areas.output.prefix;
    this.stateMachine = stateMachine;
    this.deadLetterQueue = deadLetterQueue;
    const watched = { metrics: this.#watchedMetrics(), functions, stateMachine, deadLetterQueue };
    this.alarms = createAlarms(this, watched, props.alarmTopic);
    this.dashboard = props.dashboard === false ? undefined : createDashboard(this, watched, this.alarms);
  }

  /** Lets `grantee` drop files, and `tsv2h5.json`, under the input prefix. */
  grantUpload(grantee: IGrantable): Grant {
    return grantNeeds(grantee, { input: ["write", "abort"] }, this.#areas);
  }

  /** Lets `grantee` read outputs and reports. */
  grantReadOutput(grantee: IGrantable): Grant {
    return grantNeeds(grantee, { output: ["read"] }, this.#areas);
  }

  /** Lets `grantee` run `tsv2h5 status` and `tsv2h5 submit`, which includes reading inputs and outputs. */
  grantOperate(grantee: IGrantable): Grant {
    const signposts = Stack.of(this).formatArn({
      service: "ssm",
      resource: `parameter${signpostPath(this.inputBucket.bucketName)}`,
    });
    return grantNeeds(grantee, { input: ["read"], output: ["read"], queue: ["read", "write", "remove"] }, this.#areas)
      .combine(Grant.addToPrincipal({ grantee, actions: ["ssm:GetParametersByPath"], resourceArns: [signposts] }))
      .combine(this.stateMachine.grantStartExecution(grantee));
  }

  /** A rule for each conversion that succeeds. */
  onSucceeded(id: string, options: OnEventOptions = {}): Rule {
    return this.#on("Conversion Succeeded", id, options);
  }

  /** A rule for each conversion that fails. One that a newer upload supersedes has not failed. */
  onFailed(id: string, options: OnEventOptions = {}): Rule {
    return this.#on("Conversion Failed", id, options);
  }

  /** Conversions that succeeded. The sum over five minutes, by default. */
  metricSucceeded(options?: MetricOptions): Metric {
    return this.#metric("Succeeded", options);
  }

  /** Conversions that failed. The sum over five minutes, by default. */
  metricFailed(options?: MetricOptions): Metric {
    return this.#metric("Failures", options);
  }

  /** Warnings in the reports of conversions that succeeded. The sum over five minutes, by default. */
  metricWarnings(options?: MetricOptions): Metric {
    return this.#metric("Warnings", options);
  }

  /** Rows written. The sum over five minutes, by default. */
  metricRows(options?: MetricOptions): Metric {
    return this.#metric("Rows", options);
  }

  /** Bytes of input converted. The sum over five minutes, by default. */
  metricInputBytes(options?: MetricOptions): Metric {
    return this.#metric("InputBytes", options);
  }

  /** How long a conversion took, without its wait for a turn. The average over five minutes, by default. */
  metricSeconds(options?: MetricOptions): Metric {
    return this.#metric("Seconds", { statistic: "Average", ...options });
  }

  /** Files that wait for their turn, counted every five minutes up to 100,000. The maximum, by default. */
  metricQueueDepth(options?: MetricOptions): Metric {
    return this.#metric("QueueDepth", { statistic: "Maximum", ...options });
  }

  /** How many seconds the oldest file in the queue has waited, or 0 if none waits. The maximum, by default. */
  metricQueueAge(options?: MetricOptions): Metric {
    return this.#metric("QueueAge", { statistic: "Maximum", ...options });
  }

  #watchedMetrics(): Watched["metrics"] {
    return {
      succeeded: this.metricSucceeded(),
      failed: this.metricFailed(),
      warnings: this.metricWarnings(),
      inputBytes: this.metricInputBytes(),
      seconds: this.metricSeconds(),
      queueDepth: this.metricQueueDepth(),
      queueAge: this.metricQueueAge(),
    };
  }

  #metric(metricName: string, options: MetricOptions | undefined): Metric {
    const dimensionsMap = { Deployment: this.#name };
    return new Metric({ namespace: "tsv2h5", metricName, dimensionsMap, statistic: "Sum", ...options }).attachTo(this);
  }

  #on(detailType: string, id: string, { target, ...options }: OnEventOptions): Rule {
    const rule = new Rule(this, id, { ...options, eventBus: this.#eventBus });
    rule.addEventPattern({ source: ["tsv2h5"], detailType: [detailType], detail: { deployment: [this.#name] } });
    rule.addTarget(target);
    return rule;
  }

  #post(signpost: Signpost): void {
    new StringParameter(this, "Signpost", {
      description: "tsv2h5: how `tsv2h5 status` and `tsv2h5 submit` find this pipeline",
      parameterName: `${signpostPath(signpost.deployment.inputBucket)}/${this.#name}`,
      simpleName: false,
      stringValue: Stack.of(this).toJsonString(signpost),
    });
  }
}
