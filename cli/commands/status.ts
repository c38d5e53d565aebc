import type { Command } from "commander";
import type { StatusOptions } from "../bucket/status.ts";

const DETAILS = `
A file is waiting, running, succeeded, failed or unconverted. The exit status is 1 if any has failed.
An output whose input is gone is listed as orphaned, and is not deleted.

Examples:
  tsv2h5 status s3://my-bucket/input/pairs.tsv --wait
  tsv2h5 status s3://my-bucket/input/2026/`;

export function register(program: Command): void {
  program
    .command("status")
    .description("say what has become of the files in a bucket")
    .argument("<url>", "s3://BUCKET/KEY of an input, or s3://BUCKET/PREFIX")
    .option("--wait", "wait until every conversion has ended")
    .option("--json", "print each file's report as a line of JSON")
    .addHelpText("after", DETAILS)
    .action(async (url: string, options: StatusOptions) => {
      const { status } = await import("../bucket/status.ts");
      if (!(await status(url, options))) process.exitCode = 1;
    });
}
