import { type EventBridgeClient, PutEventsCommand } from "@aws-sdk/client-eventbridge";
import { warningCodesOf } from "../../core/job/diagnostics.ts";
import { parseS3Url } from "../../core/job/names.ts";
import type { Report } from "../../core/job/report.ts";
import { type Deployment, reportKey } from "../deployment/deployment.ts";
import type { Backlog } from "../steps/intake/queue.ts";

const NAMESPACE = "tsv2h5";
const UNITS = {
  ...{ Rows: "Count", InputBytes: "Bytes", Seconds: "Seconds", Succeeded: "Count", Failures: "Count" },
  ...{ Warnings: "Count", QueueDepth: "Count", QueueAge: "Seconds" },
};

/** The name that tells this deployment's metrics and events from another's. */
export const deployedName = (): string => process.env.TSV2H5_NAME ?? "tsv2h5";

/** Writes a line of JSON to stdout. Lambda adds a prefix to `console.log`, which would hide metrics from CloudWatch. */
export function writeLine(record: object): void {
  process.stdout.write(`${JSON.stringify(record)}\n`);
}

/** The metrics of a run that has ended. */
export function metricsOf(deploymentName: string, report: Report): object {
  const values =
    report.status === "succeeded"
      ? {
          Succeeded: 1,
          Failures: 0,
          Warnings: report.warnings.length,
          Rows: report.rows,
          InputBytes: report.source.bytes,
          Seconds: report.timings.seconds,
        }
      : { Succeeded: 0, Failures: 1 };
  return { ...embedded(deploymentName, values), runId: report.runId };
}

export function queueMetricsOf(deploymentName: string, { tickets, oldestSeconds }: Backlog): object {
  return embedded(deploymentName, { QueueDepth: tickets, QueueAge: oldestSeconds });
}

/** Puts values in CloudWatch's embedded metric format, which needs no call to AWS. */
function embedded(deploymentName: string, values: Partial<Record<keyof typeof UNITS, number>>): object {
  const Metrics = Object.entries(UNITS)
    .filter(([name]) => name in values)
    .map(([Name, Unit]) => ({ Name, Unit }));
  return {
    _aws: {
      Timestamp: Date.now(),
      CloudWatchMetrics: [{ Namespace: NAMESPACE, Dimensions: [["Deployment"]], Metrics }],
    },
    Deployment: deploymentName,
    ...values,
  };
}

/** Builds the detail of a run's event. It gives the report's location, since a wide table's report would not fit. */
export function detailOf(deploymentName: string, deployment: Deployment, report: Report): object {
  const { location, ...version } = report.source;
  const source = parseS3Url(location);
  return {
    deployment: deploymentName,
    runId: report.runId,
    status: report.status,
    source: { ...source, ...version },
    output: report.output && { ...parseS3Url(report.output.location), bytes: report.output.bytes },
    report: source && { bucket: deployment.outputBucket, key: reportKey(deployment, source.key) },
    rows: report.rows,
    warnings: report.warnings.length,
    warningCodes: warningCodesOf(report.diagnostics ?? []),
    seconds: report.timings.seconds,
    error: report.error,
  };
}

export async function sendEvent(client: EventBridgeClient, bus: string, report: Report, detail: object): Promise<void> {
  const DetailType = report.status === "succeeded" ? "Conversion Succeeded" : "Conversion Failed";
  const entry = { EventBusName: bus, Source: NAMESPACE, DetailType, Detail: JSON.stringify(detail) };
  // PutEvents reports a refused entry in its answer, not by failing.
  const { FailedEntryCount, Entries } = await client.send(new PutEventsCommand({ Entries: [entry] }));
  if (FailedEntryCount) throw new Error(`EventBridge refused the event: ${Entries?.[0]?.ErrorMessage}`);
}
