// The second step: one range of one table, read or scanned.
import { type Source, section } from "../../job/source.ts";
import { readRange } from "../../kernel/range.ts";
import type { Range, Sink } from "../../kernel/request.ts";
import { scanRange } from "../../kernel/scan.ts";
import type { InputTable, Plan } from "../plan/plan.ts";
import { type ListedReport, withValueList } from "./distinct-values.ts";

export interface ScanReport {
  /** The state at the range's end, for each state at its start. */
  readonly states: readonly number[];
}

export type ShardReport = ListedReport | ScanReport;

/** @param text the table's text; for a streamed table, at least the range, and ending where it does */
export async function runShard(
  plan: Plan,
  table: InputTable,
  range: Range,
  text: Source,
  sink: Sink,
): Promise<ShardReport> {
  if (table.isScanning) return { states: await scanRange(text, table.syntax, range.from, range.to) };
  const request = { ...plan, table };
  const rows = table.isStreamed ? text : section(text, 0, table.size);
  return withValueList(plan, sink, (own) => readRange(rows, request, range, own));
}
