// The warnings and notes about a table that converted, from its schema and what all its shards found.

import type { Finding } from "../../job/diagnostics.ts";
import { fromSource } from "../../job/diagnostics.ts";
import { required } from "../../job/required.ts";
import type { JudgedColumn } from "../../schema/facts.ts";
import { total } from "../settle/confirmed.ts";
import type { Settled } from "../settle/settled.ts";
import { anndataWarnings } from "./anndata-warnings.ts";
import { lookalikeNotes, separatorWarnings } from "./lookalikes.ts";
import { keptTextWarnings, lossWarnings, markFindings } from "./number-warnings.ts";
import { rowFindings } from "./row-warnings.ts";
import { sparseNotes, storageFindings } from "./storage-notes.ts";
import { strayWarnings } from "./stray-warnings.ts";
import { timeFindings } from "./time-warnings.ts";

export function findingsAbout({ plan, confirmed, facts, schema }: Settled): Finding[] {
  const { tables, settings } = plan;
  const rows = total(confirmed.flat(), "rows");
  // Messages know a column as the settings do, and not by a name or an order that only the output has.
  const judged = schema.columns
    .toSorted((a, b) => a.index - b.index)
    .map(
      ({ index, cellType, losses, doubt }): JudgedColumn => ({
        column: required(plan.columns[index], "a plan's column"),
        type: cellType,
        facts: required(facts[index], "a column's facts"),
        losses,
        doubt,
      }),
    );
  return [
    ...tables.flatMap((table, index) => {
      const own = [...table.findings, ...rowFindings(table, confirmed[index] ?? [], settings)];
      return tables.length > 1 ? fromSource(table.name, own) : own;
    }),
    ...plan.findings,
    ...markFindings(judged),
    ...keptTextWarnings(judged),
    ...storageFindings(settings, judged),
    ...lossWarnings(judged, settings),
    ...strayWarnings(plan, judged, rows),
    ...lookalikeNotes(plan, judged),
    ...separatorWarnings(plan, judged),
    ...anndataWarnings(plan, judged, schema, rows),
    ...timeFindings(judged, settings),
    ...sparseNotes(schema, rows, settings),
  ];
}
