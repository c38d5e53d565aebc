import { createRequire } from "node:module";
import { dirname } from "node:path";
import { Duration, RemovalPolicy, Size, Stack } from "aws-cdk-lib";
import { Role, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import * as lambda from "aws-cdk-lib/aws-lambda";
import { LogGroup, RetentionDays } from "aws-cdk-lib/aws-logs";
import { Construct } from "constructs";
import { MiB } from "../core/job/limits.ts";
import { DEPLOYMENT_VARIABLE, type Deployment } from "../lambda/deployment/deployment.ts";
import { type FunctionName, grantFunction } from "./access.ts";
import type { Areas } from "./buckets.ts";
import { grantNetworkInterfaces, networkOf } from "./network.ts";
import type { Tsv2h5PipelineProps } from "./props.ts";
import { STEP_TIMEOUT } from "./state-machine.ts";

export interface FunctionContext {
  readonly areas: Areas;
  readonly deployment: Deployment;
  /** Environment variables for every function, in addition to the one that describes the deployment. */
  readonly environment: Readonly<Record<string, string>>;
}

/** These functions never read a file's contents, so they need less memory and time. */
const LIGHT_FUNCTIONS: ReadonlySet<FunctionName> = new Set(["trigger", "watch", "fail"]);
const LIGHT_MEMORY_MIB = 512;
const LIGHT_TIMEOUT = Duration.minutes(4);

/** Returns a factory for Lambda functions that share one bundle and one log group, and have a role each. */
export function functionMaker(
  scope: Construct,
  { areas, deployment, environment }: FunctionContext,
  props: Tsv2h5PipelineProps,
) {
  const code = lambda.Code.fromAsset(dirname(createRequire(import.meta.url).resolve("#dist/lambda/index.mjs")));
  const logGroup = new LogGroup(scope, "Logs", {
    retention: props.logRetention ?? RetentionDays.THREE_MONTHS,
    removalPolicy: RemovalPolicy.DESTROY,
  });
  const network = networkOf(scope, props);

  return (name: FunctionName): lambda.Function => {
    const parent = new Construct(scope, `${name.charAt(0).toUpperCase()}${name.slice(1)}`);
    const isLight = LIGHT_FUNCTIONS.has(name);
    const fn = new lambda.Function(parent, "Function", {
      description: `tsv2h5: ${name}`,
      runtime: lambda.Runtime.NODEJS_24_X,
      architecture: lambda.Architecture.ARM_64,
      code,
      handler: `index.${name}`,
      // CDK's default role may write to every log group in the account.
      role: new Role(parent, "Role", { assumedBy: new ServicePrincipal("lambda.amazonaws.com") }),
      logGroup,
      memorySize: isLight ? LIGHT_MEMORY_MIB : deployment.memoryBytes / MiB,
      timeout: isLight ? LIGHT_TIMEOUT : STEP_TIMEOUT,
      ...(name === "shard" && { ephemeralStorageSize: Size.mebibytes(deployment.scratchBytes / MiB) }),
      ...(props.tracing && { tracing: lambda.Tracing.ACTIVE }),
      ...network,
      environment: { ...environment, [DEPLOYMENT_VARIABLE]: Stack.of(scope).toJsonString(deployment) },
    });
    logGroup.grantWrite(fn);
    if (network) grantNetworkInterfaces(fn);
    grantFunction(fn, name, areas);
    return fn;
  };
}
