import { type Alarm, MathExpression, type Metric, TreatMissingData } from "aws-cdk-lib/aws-cloudwatch";
import { SnsAction } from "aws-cdk-lib/aws-cloudwatch-actions";
import type { IFunction } from "aws-cdk-lib/aws-lambda";
import type { ITopic } from "aws-cdk-lib/aws-sns";
import type { IQueue } from "aws-cdk-lib/aws-sqs";
import type { IStateMachine } from "aws-cdk-lib/aws-stepfunctions";
import type { Construct } from "constructs";
import type { FunctionName } from "./access.ts";

/** What the alarms and the dashboard look at. */
export interface Watched {
  readonly metrics: Readonly<
    Record<"succeeded" | "failed" | "warnings" | "inputBytes" | "seconds" | "queueDepth" | "queueAge", Metric>
  >;
  readonly functions: ReadonlyMap<FunctionName, IFunction>;
  readonly stateMachine: IStateMachine;
  readonly deadLetterQueue: IQueue;
}

/** A healthy run calls one of these at least every quarter of an hour, which is as long as a function can run. */
const WORKING_STEPS: ReadonlySet<FunctionName> = new Set(["plan", "unpack", "shard", "place"]);

/** Creates an alarm for each kind of trouble. Every metric has a period of five minutes. */
export function createAlarms(scope: Construct, watched: Watched, topic: ITopic | undefined): Alarm[] {
  const alarmOn = (id: string, metric: Metric | MathExpression, description: string, minutes = 5) => {
    const alarm = metric.createAlarm(scope, id, {
      alarmDescription: `tsv2h5: ${description}`,
      threshold: 1,
      evaluationPeriods: minutes / 5,
      treatMissingData: TreatMissingData.NOT_BREACHING,
    });
    if (topic) alarm.addAlarmAction(new SnsAction(topic));
    return alarm;
  };
  return [
    alarmOn(
      "FailedAlarm",
      watched.metrics.failed,
      "a conversion failed. `tsv2h5 status` on the input prefix says which and why.",
    ),
    alarmOn("TimedOutAlarm", watched.stateMachine.metricTimedOut(), "a conversion ran out of time."),
    alarmOn("AbortedAlarm", watched.stateMachine.metricAborted(), "someone stopped a conversion."),
    alarmOn(
      "DeadLetterAlarm",
      watched.deadLetterQueue.metricApproximateNumberOfMessagesVisible(),
      "an event could not be handled, so a file may have no report. Mend the cause, then run `tsv2h5 submit`.",
    ),
    alarmOn(
      "StuckQueueAlarm",
      stuckQueue(watched),
      "files have waited for half an hour while none was worked on. Look in the logs for errors of the function watch.",
      30,
    ),
    alarmOn(
      "ThrottledAlarm",
      throttles(watched),
      "AWS has throttled the pipeline for a quarter of an hour. Raise the account's quota, or lower shardConcurrency " +
        "or filesInFlight.",
      15,
    ),
  ];
}

/** A metric that is 1 while files wait and no run does any work. A long wait alone may only be a backlog. */
function stuckQueue({ metrics, functions }: Watched): MathExpression {
  const steps = [...functions].filter(([name]) => WORKING_STEPS.has(name));
  const calls = Object.fromEntries(steps.map(([name, fn]) => [name, fn.metricInvocations()]));
  return new MathExpression({
    label: "Stuck",
    expression: `IF(waiting > 0 AND (${sumOf(calls)}) == 0, 1, 0)`,
    usingMetrics: { waiting: metrics.queueDepth, ...calls },
  });
}

/** Calls that Lambda refused, and transitions that Step Functions delayed. An alarm can take ten metrics at most. */
export function throttles({ functions, stateMachine }: Watched): MathExpression {
  const usingMetrics = {
    ...Object.fromEntries([...functions].map(([name, fn]) => [name, fn.metricThrottles()])),
    states: stateMachine.metricThrottled(),
  };
  return new MathExpression({ label: "Throttles", expression: sumOf(usingMetrics), usingMetrics });
}

/** A function that is not called has no data, rather than a zero. */
function sumOf(metrics: Readonly<Record<string, Metric>>): string {
  return Object.keys(metrics)
    .map((id) => `FILL(${id}, 0)`)
    .join(" + ");
}
