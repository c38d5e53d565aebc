// `tsv2h5 convert --dry-run`: what the samples propose.

import { enforceStrict } from "../core/job/diagnostics.ts";
import { describeError, failureOf } from "../core/job/errors.ts";
import type { Settings } from "../core/job/settings.ts";
import { counted, printable, printableJson } from "../core/job/text.ts";
import { describeDialect, inTurn, type Proposal, propose, sourceOf } from "../library/convert/index.ts";
import { type BatchOptions, labelOf, sayNotesOf, tablesOf } from "./batch.ts";
import { exitStatusOf, say, sayDiagnostics } from "./messages.ts";
import { grid, shorten } from "./reading/grid.ts";

const SHOWN_COLUMNS = 40;
const SHOWN_WIDTH = 24;
const CAVEAT =
  "This is a proposal, from samples: the whole file decides the quotes and the types. Nothing was written.";

function describe({ dialect, columns, firstRows }: Proposal): string {
  const shown = columns.slice(0, SHOWN_COLUMNS);
  const column = (heading: string, cells: readonly string[]) => ({
    cells: [heading, ...cells.map((cell) => shorten(printable(cell), SHOWN_WIDTH))],
  });
  const lines = grid([
    column(
      "column",
      shown.map(({ name }) => name),
    ),
    column(
      "type",
      shown.map(({ type }) => type),
    ),
    ...firstRows.map((cells, row) => column(`row ${row + 1}`, cells.slice(0, SHOWN_COLUMNS))),
  ]);
  const more = columns.length > shown.length ? `and ${counted(columns.length - shown.length, "more column")}\n` : "";
  return `${describeDialect(dialect)}\n\n${lines.join("")}${more}\n${CAVEAT}`;
}

export async function proposeAll(
  inputs: readonly string[],
  settings: Settings,
  { merge = false, json }: BatchOptions,
  signal: AbortSignal,
): Promise<number> {
  let status = 0;
  const found = await tablesOf(inputs, settings, merge, signal);
  const jobs = merge ? [{ inputs: found }] : found.map((input) => ({ inputs: [input] }));
  for await (const { inputs: own } of inTurn(jobs, signal)) {
    const label = labelOf(own);
    try {
      const proposal = await propose(own, settings, signal);
      enforceStrict(proposal.diagnostics, settings);
      sayDiagnostics(proposal.diagnostics, label);
      console.log(json ? printableJson(proposal) : printable(label) + describe(proposal));
    } catch (error) {
      signal.throwIfAborted();
      status = Math.max(status, exitStatusOf(error));
      sayNotesOf(own);
      say(`error: ${label}${describeError(error)}`);
      if (json)
        console.log(printableJson({ status: "failed", source: own[0] && sourceOf(own[0]), error: failureOf(error) }));
    }
  }
  return status;
}
