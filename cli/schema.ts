// `tsv2h5 schema`: prints the schema, with a line for each field.
import { about } from "../core/engine/index.ts";
import { enforceStrict } from "../core/job/diagnostics.ts";
import type { Settings } from "../core/job/settings.ts";
import { printableJson } from "../core/job/text.ts";
import { closeArchives, describeInputs } from "../library/convert/index.ts";
import { tablesOf } from "./batch.ts";
import { interruptibly } from "./interrupt.ts";
import { sayDiagnostics } from "./messages.ts";
import { print } from "./print.ts";

export async function printSchema(inputs: readonly string[], settings: Settings): Promise<void> {
  const { schema, diagnostics } = await interruptibly(async (signal) => {
    const found = await tablesOf(inputs, settings, true, signal);
    try {
      return await describeInputs(found, settings, signal);
    } catch (error) {
      throw about(found[0]?.location ?? "", error, found.length === 1);
    } finally {
      await closeArchives(found);
    }
  });
  enforceStrict(diagnostics, settings);
  sayDiagnostics(diagnostics, "");
  const fields = schema.fields.map((field) => `    ${printableJson(field)}`);
  await print([`{\n  "fields": [\n${fields.join(",\n")}\n  ]\n}\n`]);
}
