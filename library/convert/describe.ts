// `tsv2h5 schema`: reads inputs as one table, and describes its columns.
import { tmpdir } from "node:os";
import { Adviser, findingsAbout, headOf, makePlan, survey, tableSchemaOf } from "../../core/engine/index.ts";
import { type Diagnostic, diagnosticOf } from "../../core/job/diagnostics.ts";
import { required } from "../../core/job/required.ts";
import type { Settings, TableSchema } from "../../core/job/settings.ts";
import type { FoundInput } from "../inputs/find.ts";
import { engineInput, withInputs } from "../inputs/open.ts";
import { Scratch } from "../scratch.ts";
import { SIZING } from "../threads/assemble.ts";

/** The settings under which every type is looked for, and no cell is kept. A schema describes the files' own columns. */
function forSurvey(settings: Settings): Settings {
  const { matrix, anndata, sparse, transpose, records, sourceColumn, blockColumn, types = {}, ...reading } = settings;
  const unlisted = Object.entries(types).map(([name, type]) => [name, type === "category" ? "text" : type] as const);
  return { ...reading, types: Object.fromEntries(unlisted), compact: true, strings: "packed", partitions: false };
}

export async function describeInputs(
  found: readonly FoundInput[],
  given: Settings,
  signal: AbortSignal,
): Promise<{ schema: TableSchema; diagnostics: Diagnostic[] }> {
  const [scratch, settings] = [new Scratch(tmpdir()), forSurvey(given)];
  try {
    return await withInputs(found, settings, scratch, signal, async (opened) => {
      const inputs = opened.map(engineInput);
      const adviser = new Adviser(
        inputs.map((input) => ({ name: input.name, readHead: headOf(input) })),
        settings,
      );
      const settled = await survey(inputs, (known) => makePlan(inputs, settings, SIZING, known), signal).catch(
        async (error) => {
          throw await adviser.error(error);
        },
      );
      const columns = settled.schema.columns.map((column) => {
        const { requestedType, name, index } = column;
        const asked =
          given.types?.[name] === "category" ? "category" : requestedType === "number" ? undefined : requestedType;
        return [column, required(settled.facts[index], "a column's facts"), asked] as const;
      });
      const findings = [...opened.flatMap(({ notes }) => notes), ...(await adviser.findings(findingsAbout(settled)))];
      return { schema: tableSchemaOf(columns, given), diagnostics: findings.map(diagnosticOf) };
    });
  } finally {
    scratch.clear();
  }
}
