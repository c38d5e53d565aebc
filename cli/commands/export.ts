import type { Command } from "commander";
import { addOutputsArgument, readInteger } from "../flags.ts";
import type { ExportOptions } from "../reading/export.ts";

const HELP = `
The TSV has a header, and CSV quotes around cells that need them. It converts
back to the same values; where that takes flags, they are named on stderr.

Examples:
  tsv2h5 export pairs.h5 -o pairs.tsv
  tsv2h5 export out/sales --select day,price --limit 1000
  tsv2h5 export pairs.h5 | gzip > pairs.tsv.gz`;

export function register(program: Command): void {
  const command = program.command("export").description("write an output back as TSV");
  const settings = addOutputsArgument(command);
  command
    .option("--limit <n>", "write only the first n rows", readInteger)
    .option("-o, --output <file>", "a path to write to (default: stdout)")
    .option("-f, --force", "replace that file if it exists")
    .addHelpText("after", HELP)
    .action(async (locations: string[], options: ExportOptions) => {
      const { exportTable } = await import("../reading/export.ts");
      await exportTable(locations, settings(), options);
    });
}
