// `tsv2h5 convert --dry-run`: what the samples propose.
import { tmpdir } from "node:os";
import { withPairNames } from "../core/engine/layout/datasets.ts";
import { makePlan, proposedColumns } from "../core/engine/plan/plan.ts";
import { dialectOf } from "../core/engine/warnings/warnings.ts";
import { failureOf } from "../core/job/errors.ts";
import { required } from "../core/job/required.ts";
import type { Settings } from "../core/job/settings.ts";
import { counted, printable, printableJson } from "../core/job/text.ts";
import { type FoundInput, inTurn, sourceOf } from "../library/inputs/find.ts";
import { engineInput, withInputs } from "../library/inputs/open.ts";
import { Scratch } from "../library/scratch.ts";
import { SIZING } from "../library/threads/assemble.ts";
import { type BatchOptions, labelOf, sayNotesOf, tablesOf } from "./batch.ts";
import { describeError, exitStatusOf, say } from "./messages.ts";
import { describeDialect } from "./reading/description.ts";
import { grid, shorten } from "./reading/grid.ts";

const SHOWN_COLUMNS = 40;
const SHOWN_WIDTH = 24;
const CAVEAT =
  "This is a proposal, from samples: the whole file decides the quotes and the types. Nothing was written.";

async function propose(found: readonly FoundInput[], settings: Settings, signal: AbortSignal) {
  const scratch = new Scratch(tmpdir());
  try {
    const { plan, inputs } = await withInputs(found, settings, scratch, signal, async (inputs) => ({
      inputs,
      plan: await makePlan(inputs.map(engineInput), settings, SIZING),
    }));
    const table = required(plan.tables[0], "a plan's table");
    const { firstRows } = plan.tables.find((each) => each.firstRows.length > 0) ?? table;
    const columns = withPairNames(proposedColumns(plan), plan);
    return {
      status: "proposed",
      source: required(inputs[0], "an input").report,
      dialect: dialectOf(table, []),
      columns: columns.map(({ name, type, matrix }) => ({ name, type, matrix })),
      firstRows: firstRows.map((cells) => columns.map(({ position }) => cells[position] ?? "")),
      warnings: plan.tables.flatMap(({ warnings }) => warnings),
      notes: [...inputs, ...plan.tables].flatMap(({ notes }) => notes),
    };
  } finally {
    scratch.clear();
  }
}

function describe({ dialect, columns, firstRows }: Awaited<ReturnType<typeof propose>>): string {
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
      for (const note of proposal.notes) say(`note: ${label}${note}`);
      for (const warning of proposal.warnings) say(`warning: ${label}${warning}`);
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
