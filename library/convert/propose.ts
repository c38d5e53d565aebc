// What the samples suggest about a job, without converting it.
import { tmpdir } from "node:os";
import { dialectOf, makePlan } from "../../core/engine/index.ts";
import { diagnosticOf, messagesOf } from "../../core/job/diagnostics.ts";
import { required } from "../../core/job/required.ts";
import type { Settings } from "../../core/job/settings.ts";
import { schemaOf, sourceAt } from "../../core/parsing.ts";
import type { FoundInput } from "../inputs/find.ts";
import { engineInput, withInputs } from "../inputs/open.ts";
import { Scratch } from "../scratch.ts";
import { SIZING } from "../threads/assemble.ts";

export type Proposal = Awaited<ReturnType<typeof propose>>;

export async function propose(found: readonly FoundInput[], settings: Settings, signal: AbortSignal) {
  const scratch = new Scratch(tmpdir());
  try {
    const { plan, inputs } = await withInputs(found, settings, scratch, signal, async (inputs) => ({
      inputs,
      plan: await makePlan(inputs.map(engineInput), settings, SIZING),
    }));
    const table = required(plan.tables[0], "a plan's table");
    const shown = plan.tables.find((each) => each.firstRows.length > 0) ?? table;
    const { columns } = schemaOf(plan, plan.proposed);
    const findings = [
      ...inputs.flatMap(({ notes }) => notes),
      ...[...plan.tables, plan].flatMap(({ findings }) => findings),
    ];
    return {
      status: "proposed",
      source: required(inputs[0], "an input").report,
      dialect: dialectOf(table, []),
      columns: columns.map(({ name, type, matrix }) => ({ name, type, matrix })),
      firstRows: shown.firstRows.map((cells) =>
        columns
          .map(({ position }) => sourceAt(shown, position))
          .map((at) => (typeof at === "string" ? at : (cells[at] ?? ""))),
      ),
      ...messagesOf(findings.map(diagnosticOf)),
    };
  } finally {
    scratch.clear();
  }
}
