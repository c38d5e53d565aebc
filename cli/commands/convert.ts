import type { Command } from "commander";
import { required } from "../../core/job/required.ts";
import { startEarly } from "../../library/threads/worker-thread.ts";
import type { BatchOptions } from "../batch.ts";
import { addSettingFlags, jobsOption } from "../flags.ts";
import { interruptibly } from "../interrupt.ts";

const HELP = `
Examples:
  tsv2h5 convert pairs.tsv                          writes pairs.h5 beside it
  tsv2h5 convert parts/ --merge -o all.h5           a folder of parts into one
  tsv2h5 convert all.zip -o out/ --skip-existing    each table that is still to do
  tsv2h5 convert counts.tsv.gz --anndata            writes counts.h5ad
  tsv2h5 convert export.csv --dry-run               shows how it would be read`;

export function register(program: Command): void {
  const command = program
    .command("convert")
    .description("convert tables to HDF5")
    .argument("<input...>", "files, folders, archives, quoted globs, s3:// URLs, or - for standard input")
    .option("-o, --output <file|folder>", "where to write (default: beside each input)")
    .option("-f, --force", "replace an output that exists")
    .option("--skip-existing", "pass over outputs that are up to date, and redo the rest")
    .addOption(jobsOption())
    .option("-q, --quiet", "print only warnings and errors")
    .option("--json", "print each job's report as a line of JSON")
    .option("--dry-run", "print the proposed dialect, columns and first rows, and write nothing")
    .option("--merge", "put all the inputs, in order, in one output")
    .helpOption("-h, --help", "show this help")
    .addHelpText("after", HELP);
  const settingsGiven = addSettingFlags(command);
  command.action(async (inputs: string[], options: BatchOptions & { readonly dryRun?: boolean }) => {
    const settings = settingsGiven();
    const started = options.dryRun ? [] : startEarly(required(inputs[0], "an input"), options.jobs);
    try {
      const run = options.dryRun
        ? (await import("../dry-run.ts")).proposeAll
        : (await import("../batch.ts")).convertAll;
      await interruptibly(async (signal) => {
        process.exitCode = await run(inputs, settings, { ...options, started }, signal);
        // Ctrl-C came while the last job was being published. Exit without waiting for the SDK's retry timers.
        if (signal.aborted) process.exit();
      });
    } finally {
      await Promise.all(started.map((thread) => thread.stop()));
    }
  });
}
