// Verifies one output, or each output in a folder.
import { about } from "../../core/engine/index.ts";
import type { Settings } from "../../core/job/settings.ts";
import { jobsFor } from "../convert/jobs.ts";
import { isFolder } from "../destinations/destination.ts";
import { findInputs, inTurn } from "../inputs/find.ts";
import { Threads } from "./threads.ts";
import { type VerifyOptions, verify, verifyOutput } from "./verify.ts";

export interface VerifyEachOptions extends Omit<VerifyOptions, "threads"> {
  /** Worker threads for each output. By default that depends on its size. */
  readonly workers?: number | undefined;
}

/** The lines that say that an output matches, or the error that says why it does not. */
export type Verification = { readonly verdict: string } | { readonly error: unknown };

const resultOf = (verifying: Promise<string>): Promise<Verification> =>
  verifying.then(
    (verdict) => ({ verdict }),
    (error) => ({ error }),
  );

/**
 * Yields a result for each output. In a folder, one difference does not stop the rest.
 * @param settings those that say which tables were converted, and how their outputs are named
 */
export async function* verifyEach(
  locations: readonly string[],
  output: string,
  settings: Settings,
  { workers, ...given }: VerifyEachOptions,
): AsyncGenerator<Verification> {
  const options = { ...given, threads: new Threads(workers) };
  try {
    if (!isFolder(output)) return yield await resultOf(verify(locations, output, { ...settings, ...options }));
    const found = await findInputs(locations, settings, { isMerge: false });
    for await (const { inputs, output: own } of inTurn(jobsFor(found, output, settings))) {
      const unreadable = inputs.find(({ failure }) => failure !== undefined);
      if (unreadable) yield { error: about(unreadable.location, unreadable.failure, true) };
      else yield await resultOf(verifyOutput(own, async () => inputs, options));
    }
  } finally {
    await options.threads.stop();
  }
}
