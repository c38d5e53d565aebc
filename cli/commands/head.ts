import type { Command } from "commander";
import { addOutputsArgument, readInteger } from "../flags.ts";

const HELP = `
A terminal gets aligned columns, shortened to fit. A pipe gets every column in
full, between tabs. Both show control characters as escapes: for the exact
values, use export.

Example:
  tsv2h5 head pairs.h5 -n 3`;

export function register(program: Command): void {
  const command = program.command("head").description("show an output's first rows");
  const settings = addOutputsArgument(command);
  command
    .option("-n, --rows <n>", "how many rows", readInteger, 10)
    .addHelpText("after", HELP)
    .action(async (locations: string[], { rows }: { readonly rows: number }) => {
      const { withOutputs } = await import("../reading/open.ts");
      const { alignedPreview, plainPreview } = await import("../reading/preview.ts");
      const { print } = await import("../print.ts");
      const { isTTY, columns } = process.stdout;
      await withOutputs(locations, settings(), async ({ table }) => {
        await print(isTTY ? alignedPreview(table, rows, columns || 80) : plainPreview(table, rows));
      });
    });
}
