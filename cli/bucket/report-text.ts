import type { Report } from "../../core/job/report.ts";
import { required } from "../../core/job/required.ts";
import { counted, formatBytes, printable } from "../../core/job/text.ts";
import type { Progress } from "../../lambda/steps/runs.ts";
import { say } from "../messages.ts";

export function sayWarnings({ source, warnings }: Pick<Report, "source" | "warnings">): void {
  for (const warning of warnings) say(`warning: ${source.location}: ${warning}`);
}

/** Describes a run's outcome in one line. */
export function outcomeOf({ status, rows, columns, output, error, timings }: Report): string {
  switch (status) {
    case "succeeded": {
      const rowCount = counted(required(rows, "the report's row count"), "row");
      const columnCount = counted(required(columns, "the report's list of columns").length, "column");
      const { location, bytes } = required(output, "the report's output");
      const size = formatBytes(required(bytes, "the size of the report's output"));
      return printable(`${rowCount} × ${columnCount} → ${location} (${size})`);
    }
    case "failed":
      return printable(error?.message ?? "no reason was recorded");
    case "running":
      return printable(`since ${timings.startedAt}`);
    case "superseded":
      return "superseded, as the object is no longer the one that the event tells of";
  }
}

/** Describes how far a run is. The count starts again in each round. */
export function progressText({ step, tasks, done }: Progress): string {
  if (step === "unpack") return "unpacking";
  const share = `${Math.floor((100 * done) / tasks)}% (${done.toLocaleString("en-US")} of ${counted(tasks, "task")})`;
  return `${step === "shard" ? "reading" : "writing"} ${share}`;
}
