import { ArnFormat, Duration, Stack } from "aws-cdk-lib";
import { Policy, PolicyStatement } from "aws-cdk-lib/aws-iam";
import type { IFunction } from "aws-cdk-lib/aws-lambda";
import * as sfn from "aws-cdk-lib/aws-stepfunctions";
import { LambdaInvoke, type LambdaInvokeProps } from "aws-cdk-lib/aws-stepfunctions-tasks";
import type { Construct } from "constructs";
import { REPORTED_ERROR } from "../lambda/deployment/dispatch.ts";
import { MAX_INLINE_TASKS, STEP_SECONDS } from "../lambda/deployment/fan-out.ts";
import { RETRYABLE_ERROR, type StepName } from "../lambda/deployment/payload.ts";

export const STEP_TIMEOUT = Duration.seconds(STEP_SECONDS);
export const EXECUTION_TIMEOUT = Duration.hours(24);

const BACKOFF = {
  interval: Duration.seconds(2),
  backoffRate: 2,
  maxDelay: Duration.seconds(60),
  jitterStrategy: sfn.JitterType.FULL,
};

// Errors that are caused by bad input are in none of these lists, so they are never retried.
const THROTTLES = ["Lambda.TooManyRequestsException"];
const FAULTS = [
  RETRYABLE_ERROR,
  ...["Lambda.ServiceException", "Lambda.AWSLambdaException", "Lambda.SdkClientException"],
  "Lambda.ClientExecutionTimeoutException",
];
/** A function in a VPC goes inactive after 14 idle days. Its next call fails, and wakes it within a few minutes. */
const NOT_READY = [
  ...["Lambda.ResourceNotReadyException", "Lambda.ResourceConflictException"],
  ...["Lambda.ENINotReadyException", "Lambda.CodeArtifactUserPendingException"],
];
const CRASHES = ["Sandbox.Timedout", "Lambda.Unknown", "Runtime.ExitError", "Runtime.OutOfMemory", sfn.Errors.TIMEOUT];

const RETRIES: readonly sfn.RetryProps[] = [
  // A throttled call never ran and costs no Lambda time. A concurrency quota of ten throttles most of a fan-out.
  { errors: THROTTLES, maxAttempts: 100 },
  { errors: FAULTS, maxAttempts: 6 },
  // These waits add up to seven minutes. With jitter they could end too soon.
  { errors: NOT_READY, maxAttempts: 11, jitterStrategy: sfn.JitterType.NONE },
  // A function that ran out of time or memory will most likely do so again, and at full price.
  { errors: CRASHES, maxAttempts: 2 },
];

/**
 * Fewer retries for an inline Map. Its tasks share the execution's history of 25,000 events, which `RETRIES` could
 * fill.
 */
const INLINE_RETRIES: readonly sfn.RetryProps[] = [
  { errors: [...THROTTLES, ...FAULTS, ...NOT_READY, ...CRASHES], maxAttempts: 2 },
];

/**
 * Lets a state machine stop its Distributed Maps' child executions, which are named `<state machine>/<label>:<id>`.
 * CDK grants this only on `<state machine>:*`.
 */
export function grantStoppingChildren(stateMachine: sfn.StateMachine): void {
  const children = Stack.of(stateMachine).formatArn({
    service: "states",
    resource: "execution",
    resourceName: `${stateMachine.stateMachineName}/*`,
    arnFormat: ArnFormat.COLON_RESOURCE_NAME,
  });
  const actions = ["states:DescribeExecution", "states:StopExecution"];
  // The role's default policy cannot name the state machine, which depends on it.
  new Policy(stateMachine, "ChildExecutionsPolicy", {
    roles: [stateMachine.role],
    statements: [new PolicyStatement({ actions, resources: [children] })],
  });
}

/**
 * The states of one conversion. The last word of a task's name is its step, which is how `replay` finds the code to run.
 *
 *   next? ─┬─ plan, unpack, settle or finish ─┐
 *     ▲    ├─ fan-out of shard ── settle ─────┤     any error ── fail ─┬─ Failed
 *     │    ├─ fan-out of place ── finish ─────┤                        └─ Done, if superseded
 *     │    └─ Done                            │
 *     └───────────────────────────────────────┘
 */
export function defineStates(scope: Construct, functionOf: (step: StepName) => IFunction, concurrency: number) {
  const invoke = (step: StepName) => invocation(scope, step, functionOf(step));
  const serial = {
    plan: invoke("plan"),
    unpack: invoke("unpack"),
    settle: invoke("settle"),
    finish: invoke("finish"),
  };
  const next = new sfn.Choice(scope, "next?");
  const done = new sfn.Succeed(scope, "Done");
  const failed = new sfn.Fail(scope, "Failed", { error: REPORTED_ERROR, cause: "The file's report says why." });
  const fail = invoke("fail");
  const fanOuts = {
    shard: fanOut(scope, "shard", functionOf("shard"), { concurrency, after: serial.settle, fail }),
    place: fanOut(scope, "place", functionOf("place"), { concurrency, after: serial.finish, fail }),
  };

  for (const [step, state] of Object.entries({ ...serial, ...fanOuts, done })) {
    next.when(sfn.Condition.stringEquals("$.next", step), state);
  }
  for (const state of Object.values(serial)) state.addCatch(fail, ANY_ERROR).next(next);
  fail.next(
    new sfn.Choice(scope, "failed?").when(sfn.Condition.stringEquals("$.status", "failed"), failed).otherwise(done),
  );
  return next;
}

const ANY_ERROR: sfn.CatchProps = { errors: [sfn.Errors.ALL], resultPath: "$.error" };

function invocation(
  scope: Construct,
  name: string,
  lambdaFunction: IFunction,
  props: Pick<LambdaInvokeProps, "payload" | "resultPath" | "outputPath"> = {},
  retries = RETRIES,
): LambdaInvoke {
  const task = new LambdaInvoke(scope, name, {
    lambdaFunction,
    payloadResponseOnly: true,
    retryOnServiceExceptions: false,
    // This is longer than the function's own timeout, so that a timeout is reported by Lambda.
    taskTimeout: sfn.Timeout.duration(STEP_TIMEOUT.plus(Duration.minutes(1))),
    ...props,
  });
  for (const retry of retries) task.addRetry({ ...BACKOFF, ...retry });
  return task;
}

interface FanOutProps {
  readonly concurrency: number;
  /** The state that follows once every task has succeeded. */
  readonly after: sfn.IChainable;
  readonly fail: sfn.IChainable;
}

/**
 * Runs a step once for each of the state's `tasks`. A Distributed Map takes about seven seconds of its own, so it runs
 * only what the quicker ways cannot.
 *
 *   how many? ─┬─ one: a plain task ────────────────────────┬─ after
 *              ├─ a few: an inline Map ─────────────────────┤
 *              │             │ still throttled or faulty    │
 *              └─ more: a Distributed Map ──────────────────┘
 */
function fanOut(scope: Construct, step: "shard" | "place", fn: IFunction, { concurrency, after, fail }: FanOutProps) {
  const taskAt = (path: string) => ({ "run.$": "$.run", "round.$": "$.round", "task.$": path });
  const resultPath = sfn.JsonPath.DISCARD;
  const items = { itemsPath: "$.tasks", itemSelector: taskAt("$$.Map.Item.Value"), resultPath };
  // Each item drops its own result too, or thousands of them could pass the payload limit together.
  const dropResult = { outputPath: sfn.JsonPath.DISCARD };

  const payload = sfn.TaskInput.fromObject(taskAt("$.tasks[0]"));
  const single = invocation(scope, `single ${step}`, fn, { payload, resultPath });
  const distributed = new sfn.DistributedMap(scope, `each ${step}`, {
    ...items,
    label: step,
    maxConcurrency: concurrency,
  }).itemProcessor(invocation(scope, step, fn, dropResult));
  const inline = new sfn.Map(scope, `each inline ${step}`, {
    ...items,
    maxConcurrency: Math.min(concurrency, MAX_INLINE_TASKS),
  }).itemProcessor(invocation(scope, `inline ${step}`, fn, dropResult, INLINE_RETRIES));

  // The Distributed Map has room for every retry. A task that has already succeeded finds its result and returns.
  inline.addCatch(distributed, { errors: [...THROTTLES, ...FAULTS, ...NOT_READY], resultPath });
  for (const state of [single, inline, distributed]) state.addCatch(fail, ANY_ERROR).next(after);

  const hasMoreThan = (count: number) => sfn.Condition.isPresent(`$.tasks[${count}]`);
  return new sfn.Choice(scope, `how many ${step} tasks?`)
    .when(hasMoreThan(MAX_INLINE_TASKS), distributed)
    .when(hasMoreThan(1), inline)
    .when(hasMoreThan(0), single)
    .otherwise(after);
}
