import type { Command } from "commander";
import { addSettingFlags } from "../flags.ts";

const HELP = `
It reads every row of every input, as one table, and takes the flags of convert.

Examples:
  tsv2h5 schema sales/ > sales.schema.json
  tsv2h5 convert sales/ -o out/ --schema sales.schema.json`;

export function register(program: Command): void {
  const command = program
    .command("schema")
    .description("print the inputs' columns and types as a Frictionless Table Schema")
    .argument("<input...>", "files, folders, archives, quoted globs, s3:// URLs, or - for standard input")
    .helpOption("-h, --help", "show this help")
    .addHelpText("after", HELP);
  const settingsGiven = addSettingFlags(command);
  command.action(async (inputs: string[]) => {
    const settings = settingsGiven();
    await (await import("../schema.ts")).printSchema(inputs, settings);
  });
}
