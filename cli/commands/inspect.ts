import type { Command } from "commander";
import { addOutputsArgument } from "../flags.ts";

export function register(program: Command): void {
  const command = program
    .command("inspect")
    .description("show an output's rows, its columns' types and sizes, and its source and settings");
  const settings = addOutputsArgument(command);
  command
    .option("--json", "print JSON, with every column of a matrix")
    .addHelpText(
      "after",
      "\nExamples:\n  tsv2h5 inspect pairs.h5\n  tsv2h5 inspect pairs.h5 --json | jq .rows\n  tsv2h5 inspect out/sales",
    )
    .action(async (locations: string[], options: { readonly json?: boolean }) => {
      const { withOutputs } = await import("../reading/open.ts");
      const { describe, describeAsJson } = await import("../reading/description.ts");
      const { print } = await import("../print.ts");
      await withOutputs(locations, settings(), async (stored) => {
        await print([(options.json ? describeAsJson : describe)(locations.join(", "), stored)]);
      });
    });
}
