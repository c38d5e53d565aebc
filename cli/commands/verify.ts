import type { Command } from "commander";
import { parseSettings } from "../../core/job/check-settings.ts";
import { gather, jobsOption } from "../flags.ts";

const HELP = `
The source is read again by a second parser, in the dialect and with the
settings that the output records. For a merged output, give every input in
order, or their folder or archive. For a folder of outputs, give the inputs as
they were given to convert.

Examples:
  tsv2h5 verify pairs.tsv pairs.h5
  tsv2h5 verify parts/ all.h5
  tsv2h5 verify all.zip out/`;

export function register(program: Command): void {
  program
    .command("verify")
    .description("compare every cell of an output with its source")
    .usage("[options] <input...> <output>")
    .argument("<input>", "the source, in any form that convert takes")
    .argument("<output...>", "the HDF5 file made from it, or the folder of them")
    .option("--member <glob>", "check only these members of an archive (repeatable)", gather)
    .option("--extension <h5>", "the extension of the outputs in a folder (default: h5)")
    .addOption(jobsOption())
    .addHelpText("after", HELP)
    .action(async (input: string, others: string[], { jobs, ...given }: { readonly jobs?: number }) => {
      const { verifyAll } = await import("../verify.ts");
      const settings = parseSettings(given, (name) => `--${name}`);
      process.exitCode = await verifyAll([input, ...others.slice(0, -1)], others.at(-1) ?? "", settings, jobs);
    });
}
