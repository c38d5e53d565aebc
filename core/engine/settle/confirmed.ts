// Shards that are known to have started at a row, and sums over them.
import type { RangeReport } from "../../kernel/request.ts";

export interface ConfirmedShard {
  readonly range: number;
  readonly report: RangeReport;
  /** Lines of the file before its first row. */
  readonly linesBefore: number;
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
