// A table whose shards are all confirmed.

import type { DialectReport } from "../../job/report.ts";
import type { TableColumnFacts } from "../../schema/facts.ts";
import type { Schema } from "../../schema/schema.ts";
import type { InputTable, Plan } from "../plan/plan.ts";
import type { ConfirmedShard } from "./confirmed.ts";
import { total } from "./confirmed.ts";

export interface Settled {
  readonly plan: Plan;
  /** By table. */
  readonly confirmed: readonly (readonly ConfirmedShard[])[];
  /** In the order of the plan's columns. */
  readonly facts: readonly TableColumnFacts[];
  readonly schema: Schema;
}

/** How an input turned out to be written. */
export function dialectOf(
  { syntax, byteFormat, names, skippedLines, sampleHasQuotes, headerLines, hasRule, footer, repeats }: InputTable,
  confirmed: readonly ConfirmedShard[],
): DialectReport {
  const rowsHaveQuotes = total(confirmed, "rowsWithQuotes") > 0;
  const [skippedHeaders, skippedMarks] = [
    repeats?.areSkipped ? total(confirmed, "headerRepeats") : 0,
    total(confirmed, "marks"),
  ];
  return {
    ...byteFormat,
    delimiter: syntax.delimiter,
    newline: syntax.newline === "\n" ? "lf" : "cr",
    quotes: syntax.quotes !== "trial" ? syntax.quotes : rowsHaveQuotes || sampleHasQuotes ? "csv" : "none",
    ...(syntax.quoteChar !== undefined && { quoteChar: syntax.quoteChar }),
    escapes: syntax.escapes || "none",
    ...(syntax.keepsDoubtfulPairs && { keepsDoubtfulPairs: true }),
    ...(syntax.skipsInitialSpace && { skipInitialSpace: true }),
    ...(syntax.hasTrailingDelimiter && { trailingDelimiter: true }),
    ...(skippedHeaders > 0 && { skippedHeaders }),
    ...(skippedMarks > 0 && { skippedMarks }),
    ...(syntax.comment !== undefined && { comment: syntax.comment }),
    header: names !== undefined,
    skippedLines,
    ...((hasRule || headerLines.length > 0) && { headerLines: 1 + (hasRule ? 1 : headerLines.length) }),
    ...(footer && footer.bytes > 0 && { footerLines: footer.lines }),
    ...(footer?.isEmptyRows && { closingEmptyRows: true }),
  };
}
