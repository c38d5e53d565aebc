// `tsv2h5 verify`: prints each output's result.
import { describeError } from "../core/job/errors.ts";
import type { Settings } from "../core/job/settings.ts";
import { verifyEach } from "../library/verify/index.ts";
import { interruptibly } from "./interrupt.ts";
import { exitStatusOf, say } from "./messages.ts";

/** Returns the exit status. */
export async function verifyAll(
  locations: readonly string[],
  output: string,
  settings: Settings,
  workers: number | undefined,
): Promise<number> {
  let status = 0;
  const results = verifyEach(locations, output, settings, {
    workers,
    runDownload: interruptibly,
    onWarning: (warning) => say(`warning: ${warning}`),
  });
  for await (const result of results) {
    if ("verdict" in result) console.log(result.verdict);
    else {
      status = Math.max(status, exitStatusOf(result.error));
      say(`error: ${describeError(result.error)}`);
    }
  }
  return status;
}
