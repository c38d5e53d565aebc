import { codeOf, describeError } from "../core/job/errors.ts";
import { EXIT, say } from "./messages.ts";

/**
 * Lets a command finish its work when stdout or stderr cannot be written. A reader that has closed the pipe, as `head`
 * does, wanted no more. Any other error on stdout has lost results, so it is reported and the command fails.
 */
export function handleWriteErrors(): void {
  let hasFailed = false;
  process.stderr.on("error", () => undefined);
  process.stdout.on("error", (error) => {
    if (hasFailed || codeOf(error) === "EPIPE") return;
    hasFailed = true;
    say(`error: standard output cannot be written (${describeError(error)}); only what was to be printed is lost`);
  });
  process.on("exit", (status) => {
    if (hasFailed && status === 0) process.exitCode = EXIT.failed;
  });
}
