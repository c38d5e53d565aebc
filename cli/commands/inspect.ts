import type { Command } from "commander";

export function register(program: Command): void {
  program
    .command("inspect")
    .description("show an output's rows, its columns' types and sizes, and its source and settings")
    .argument("<file>", "an HDF5 file that tsv2h5 wrote: a path or an s3:// URL")
    .option("--json", "print JSON, with every column of a matrix")
    .addHelpText("after", "\nExamples:\n  tsv2h5 inspect pairs.h5\n  tsv2h5 inspect pairs.h5 --json | jq .rows")
    .action(async (location: string, options: { readonly json?: boolean }) => {
      const { withOutput } = await import("../reading/open.ts");
      const { describe, describeAsJson } = await import("../reading/description.ts");
      const { print } = await import("../print.ts");
      await withOutput(location, async (stored) => {
        await print([(options.json ? describeAsJson : describe)(location, stored)]);
      });
    });
}
