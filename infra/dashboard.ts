import { Alarm, AlarmStatusWidget, Dashboard, GraphWidget, type IMetric } from "aws-cdk-lib/aws-cloudwatch";
import type { Construct } from "constructs";
import { throttles, type Watched } from "./alarms.ts";

const FULL_WIDTH = 24;

/** One page with the alarms, what was converted, what is waiting, and how busy the functions are. */
export function createDashboard(scope: Construct, watched: Watched, alarms: readonly Alarm[]): Dashboard {
  const { succeeded, failed, warnings, inputBytes, seconds, queueDepth, queueAge } = watched.metrics;
  const graph = (title: string, left: IMetric[], right: IMetric[] = []) =>
    new GraphWidget({ title, left, right, width: FULL_WIDTH / 3, leftYAxis: { min: 0 }, rightYAxis: { min: 0 } });
  const atWork = [...watched.functions].map(([label, fn]) =>
    fn.metric("ConcurrentExecutions", { label, statistic: "Maximum" }),
  );
  // The ARNs are made from the names, because moto, to which a test deploys the stack, cannot give an alarm's ARN.
  const named = alarms.map(({ node, alarmName }) => Alarm.fromAlarmName(scope, `${node.id}ByName`, alarmName));
  return new Dashboard(scope, "Dashboard", {
    widgets: [
      [new AlarmStatusWidget({ title: "Alarms", alarms: named, width: FULL_WIDTH })],
      [
        graph("Conversions, and their warnings", [succeeded, failed], [warnings]),
        graph("Input converted", [inputBytes]),
        graph("Seconds for a file", [
          seconds.with({ label: "Average" }),
          seconds.with({ label: "Longest", statistic: "Maximum" }),
        ]),
      ],
      [
        graph("Files waiting, and the longest wait", [queueDepth], [queueAge]),
        graph("Functions at work", atWork),
        graph("Throttles", [throttles(watched)]),
      ],
    ],
  });
}
