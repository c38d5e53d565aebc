// `tsv2h5 verify`: one output, or each of a folder's.
import { about } from "../core/engine/plan/merge.ts";
import type { Settings } from "../core/job/settings.ts";
import { jobsFor } from "../library/convert/jobs.ts";
import { isFolder } from "../library/destinations/destination.ts";
import { findInputs, inTurn } from "../library/inputs/find.ts";
import { Threads } from "../library/verify/threads.ts";
import { verify, verifyOutput } from "../library/verify/verify.ts";
import { describeError, exitStatusOf, say } from "./messages.ts";

/**
 * Returns the exit status. In a folder, one difference does not stop the rest.
 * @param settings those that say which tables were converted, and how their outputs are named
 * @param jobs how many worker threads each output gets. By default that depends on its size.
 */
export function verifyAll(
  locations: readonly string[],
  output: string,
  settings: Settings,
  jobs?: number,
): Promise<number> {
  const threads = new Threads(jobs);
  return verifyEach(locations, output, settings, threads).finally(() => threads.stop());
}

async function verifyEach(
  locations: readonly string[],
  output: string,
  settings: Settings,
  threads: Threads,
): Promise<number> {
  if (!isFolder(output)) {
    console.log(await verify(locations, output, { ...settings, threads }));
    return 0;
  }
  let status = 0;
  const found = await findInputs(locations, settings, { isMerge: false });
  for await (const { inputs, output: own } of inTurn(jobsFor(found, output, settings))) {
    try {
      for (const { location, failure } of inputs) if (failure !== undefined) throw about(location, failure, true);
      console.log(await verifyOutput(own, async () => inputs, { threads }));
    } catch (error) {
      status = Math.max(status, exitStatusOf(error));
      say(`error: ${describeError(error)}`);
    }
  }
  return status;
}
