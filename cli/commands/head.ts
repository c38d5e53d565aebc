import type { Command } from "commander";
import { readInteger } from "../flags.ts";

const HELP = `
A terminal gets aligned columns, shortened to fit. A pipe gets every column in
full, between tabs. Both show control characters as escapes: for the exact
values, use export.

Example:
  tsv2h5 head pairs.h5 -n 3`;

export function register(program: Command): void {
  program
    .command("head")
    .description("show an output's first rows")
    .argument("<file>", "an HDF5 file that tsv2h5 wrote: a path or an s3:// URL")
    .option("-n, --rows <n>", "how many rows", readInteger, 10)
    .addHelpText("after", HELP)
    .action(async (location: string, { rows }: { readonly rows: number }) => {
      const { withOutput } = await import("../reading/open.ts");
      const { alignedPreview, plainPreview } = await import("../reading/preview.ts");
      const { print } = await import("../print.ts");
      const { isTTY, columns } = process.stdout;
      await withOutput(location, async ({ table }) => {
        await print(isTTY ? alignedPreview(table, rows, columns || 80) : plainPreview(table, rows));
      });
    });
}
