import { createRequire } from "node:module";
import { Command, CommanderError } from "commander";
import { describeError } from "../core/job/errors.ts";
import { printable } from "../core/job/text.ts";
import * as convert from "./commands/convert.ts";
import * as exporting from "./commands/export.ts";
import * as head from "./commands/head.ts";
import * as inspect from "./commands/inspect.ts";
import * as replay from "./commands/replay.ts";
import * as schema from "./commands/schema.ts";
import * as status from "./commands/status.ts";
import * as submit from "./commands/submit.ts";
import * as verify from "./commands/verify.ts";
import { EXIT, exitStatusOf, say } from "./messages.ts";
import { needsRestart, restart } from "./restart.ts";
import { handleWriteErrors } from "./standard-output.ts";

const HELP = `
Examples:
  tsv2h5 convert pairs.tsv
  tsv2h5 verify pairs.tsv pairs.h5
  tsv2h5 help convert`;

// On Node 20 the SDK warns, at length, about releases later than the one that this package pins.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";

handleWriteErrors();

const program = new Command("tsv2h5")
  .description("Turns very large TSV files into HDF5.")
  .version(createRequire(import.meta.url)("tsv2h5/package.json").version)
  .addHelpText("after", HELP)
  .configureOutput({ outputError: (text, write) => write(text.split("\n").map(printable).join("\n")) })
  .exitOverride();

for (const command of [convert, schema, inspect, head, exporting, verify, replay, status, submit])
  command.register(program);

if (needsRestart()) restart();
else
  program.parseAsync().catch((error) => {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : EXIT.wrongUsage;
    else {
      say(`error: ${describeError(error)}`);
      process.exitCode = exitStatusOf(error);
    }
  });
