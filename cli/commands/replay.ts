import type { Command } from "commander";
import type { ReplayOptions } from "../bucket/replay.ts";

const DETAILS = `
The buckets are the event's. Settings come from tsv2h5.json files, as in a deployment.
Each replay converts anew, where a deployment would drop an event that it has seen.

Examples:
  tsv2h5 replay s3://demo/input/sales/ --root buckets converts all under buckets/demo/input/sales/
  tsv2h5 replay events/s3-put.json --root buckets     reads buckets/tsv2h5-demo/input/sample.tsv
  AWS_ENDPOINT_URL=http://127.0.0.1:9000 tsv2h5 replay events/s3-put.json --json`;

export function register(program: Command): void {
  program
    .command("replay")
    .description("run an S3 event through the pipeline's own trigger and state machine, on this machine")
    .argument(
      "<event>",
      "s3://BUCKET/KEY of an input or a prefix; or a JSON file with an S3 or EventBridge event, or - for standard input",
    )
    .option("--root <folder>", "use FOLDER/<bucket>/<key> in place of S3, taking each file as it now is")
    .option("--input-prefix <prefix>", "what is converted (default: input/)")
    .option("--output-prefix <prefix>", "where outputs and reports go (default: output/)")
    .option("--json", "print each report as a line of JSON")
    .option("-q, --quiet", "do not list the steps as they run")
    .addHelpText("after", DETAILS)
    .action(async (subject: string, options: ReplayOptions) => {
      const { replay } = await import("../bucket/replay.ts");
      if (!(await replay(subject, options))) process.exitCode = 1;
    });
}
