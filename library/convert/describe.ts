// `tsv2h5 schema`: reads inputs as one table, and describes its columns.
import { tmpdir } from "node:os";
import {
  Adviser,
  findingsAbout,
  headOf,
  lookalikeFor,
  makePlan,
  type Settled,
  survey,
  tableSchemaOf,
} from "../../core/engine/index.ts";
import { nullableOf } from "../../core/job/column-types.ts";
import { type Diagnostic, diagnosticOf } from "../../core/job/diagnostics.ts";
import { ConversionError } from "../../core/job/errors.ts";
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

/** Reads the table again with the types that its columns look like. A type that some cell does not fit is dropped. */
async function withLookalikes(
  plain: Settled,
  surveyWith: (types: Settings["types"]) => Promise<Settled>,
): Promise<Settled> {
  const proposals = plain.schema.columns.flatMap((column) => {
    const type = lookalikeFor(plain.plan, column, column.cellType);
    return type ? [[column.name, nullableOf(type) ?? type] as const] : [];
  });
  const rowsIn = ({ confirmed }: Settled): number => confirmed.flat().reduce((sum, { report }) => sum + report.rows, 0);
  async function attempt(types: typeof proposals): Promise<Settled | undefined> {
    try {
      const settled = await surveyWith(Object.fromEntries(types));
      const losesNothing =
        rowsIn(settled) === rowsIn(plain) && settled.schema.columns.every(({ losses }) => losses.length === 0);
      return losesNothing ? settled : undefined;
    } catch (error) {
      if (error instanceof ConversionError && error.kind === "input") return undefined;
      throw error;
    }
  }
  const withAll = proposals.length > 0 ? await attempt(proposals) : plain;
  if (withAll || proposals.length === 1) return withAll ?? plain;
  let [best, kept]: [Settled, typeof proposals] = [plain, []];
  for (const proposal of proposals) {
    const settled = await attempt([...kept, proposal]);
    if (settled) [best, kept] = [settled, [...kept, proposal]];
  }
  return best;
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
      const surveyWith = (types: Settings["types"]) =>
        survey(
          inputs,
          (known) => makePlan(inputs, { ...settings, types: { ...types, ...settings.types } }, SIZING, known),
          signal,
        );
      const plain = await surveyWith({}).catch(async (error) => {
        throw await adviser.error(error);
      });
      const settled = await withLookalikes(plain, surveyWith);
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
