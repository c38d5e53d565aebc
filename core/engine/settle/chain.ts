// Each shard must start exactly where the last one ended. Nothing that a shard says counts until it does.

import type { Correction } from "../../input/rows/corrections.ts";
import { describeRowError } from "../../input/rows/row-errors.ts";
import type { ColumnType } from "../../job/column-types.ts";
import type { ConversionError } from "../../job/errors.ts";
import type { Remedy } from "../../job/settings.ts";
import type { RangeReport } from "../../kernel/request.ts";
import { retyped } from "../../schema/request.ts";
import type { InputTable, Plan } from "../plan/plan.ts";
import type { ShardReport } from "../shard/shard.ts";

export interface ConfirmedShard {
  readonly range: number;
  readonly report: RangeReport;
  /** Lines of the file before its first row. */
  readonly linesBefore: number;
}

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
        { ...table, retype },
      );
    if (report.stopped) break;
    confirmed.push({ range, report, linesBefore });
    cursor = report.end;
    linesBefore += report.lines;
  }
  return error ? { is: "refused", error } : { is: "whole", confirmed };
}

export type Count = { [Key in keyof RangeReport]-?: RangeReport[Key] extends number ? Key : never }[keyof RangeReport];

export function total(confirmed: readonly ConfirmedShard[], count: Count): number {
  return confirmed.reduce((sum, { report }) => sum + report[count], 0);
}

/** The number, in the whole table, of the first line that any shard reports under this key. */
export function firstLine(confirmed: readonly ConfirmedShard[], line: Count): number | undefined {
  const shard = confirmed.find(({ report }) => report[line] > 0);
  return shard && shard.linesBefore + shard.report[line];
}
