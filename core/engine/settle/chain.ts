// Each shard must start exactly where the last one ended. Nothing that a shard says counts until it does.

import { describeRowError } from "../../input/errors/describe.ts";
import type { Correction } from "../../input/rows/corrections.ts";
import type { ColumnType } from "../../job/column-types.ts";
import type { ConversionError } from "../../job/errors.ts";
import type { Remedy } from "../../job/settings.ts";
import { retyped } from "../../schema/request.ts";
import type { InputTable, Plan } from "../plan/plan.ts";
import type { ShardReport } from "../shard/shard.ts";
import type { ConfirmedShard } from "./confirmed.ts";

export type Chain =
  | { readonly is: "whole"; readonly confirmed: readonly ConfirmedShard[] }
  | { readonly is: "unread" | "misguessed" }
  | { readonly is: "misread"; readonly correction: Correction }
  | { readonly is: "refused"; readonly error: ConversionError };

export function followChain(
  { columns, settings }: Plan,
  table: InputTable,
  reports: readonly (ShardReport | undefined)[],
): Chain {
  if (table.isStreamed && table.ranges.length === 0) return { is: "unread" };
  const retype = (at: number, type: ColumnType): Remedy[] =>
    columns.filter(({ position }) => position === at).flatMap((column) => retyped(column, type, settings));
  const confirmed: ConfirmedShard[] = [];
  let [cursor, linesBefore] = [table.dataStart, table.dataLine - 1];
  let error: ConversionError | undefined;
  const hasGaps = table.ranges.some((_, range) => reports[range] === undefined);
  for (const [range, { to }] of table.ranges.entries()) {
    const report = reports[range];
    if (cursor >= to) {
      // This shard lies inside a long cell. It took the cell's lines for bad rows and stopped the round early. Its
      // neighbours would do the same in each later round, so the true starts must be found by a scan.
      if (hasGaps && report && "stopped" in report && report.stopped) return { is: "misguessed" };
      continue;
    }
    if (report === undefined || "states" in report) return { is: "unread" };
    if (report.start !== cursor) return { is: "misguessed" };
    if (report.correction)
      return { is: "misread", correction: { ...report.correction, line: linesBefore + report.correction.line } };
    if (report.rowError)
      error ??= describeRowError(
        { ...report.rowError, line: linesBefore + report.rowError.line },
        { ...table, retype, estimatedLines: Math.max(table.size, table.bytes) / table.hints.lineBytes },
      );
    if (report.stopped) break;
    confirmed.push({ range, report, linesBefore });
    cursor = report.end;
    linesBefore += report.lines;
  }
  return error ? { is: "refused", error } : { is: "whole", confirmed };
}
