// Publishes an output and its rejects file on a local disk.
import { accessSync, constants, existsSync, mkdirSync, readdirSync, renameSync, rmdirSync } from "node:fs";
import { open } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { codeOf, describeError } from "../../core/job/errors.ts";
import { rejectsName } from "../../core/job/names.ts";
import type { Scratch } from "../scratch.ts";
import type { Assembled } from "../threads/assemble.ts";
import { checkReplaceable, type Destination, type InputFiles, refusal } from "./destination.ts";
import { hasChanged, PartlyPublished, type Steps } from "./partly-published.ts";

/**
 * Flushes a file that is about to be renamed to `location`, if it will replace one there. Otherwise a power cut could keep
 * the rename and lose the bytes, and so lose both files.
 */
export async function flushIfReplacing(path: string, location: string): Promise<void> {
  if (!existsSync(location)) return;
  const file = await open(path, "r+");
  await file.sync().finally(() => file.close());
}

/** Renames the output and its rejects file into place. An earlier rejects file is restored if the output's rename fails. */
function moveIntoPlace({ path, rejectsPath }: Assembled, location: string, scratch: Scratch): void {
  const steps: Steps = { earlierRejectsRemoved: "no", outputWritten: "no", rejectsWritten: "no" };
  const [rejects, aside] = [rejectsName(location), scratch.path()];
  try {
    if (existsSync(rejects)) {
      renameSync(rejects, aside);
      steps.earlierRejectsRemoved = "yes";
    }
    try {
      renameSync(path, location);
    } catch (error) {
      if (steps.earlierRejectsRemoved === "yes") renameSync(aside, rejects);
      steps.earlierRejectsRemoved = "no";
      throw error;
    }
    steps.outputWritten = "yes";
    if (rejectsPath) renameSync(rejectsPath, rejects);
  } catch (error) {
    throw hasChanged(steps) ? new PartlyPublished(location, steps, describeError(error)) : error;
  }
}

export function fileDestination(
  location: string,
  inputs: InputFiles,
  force: boolean,
  signal?: AbortSignal,
): Destination {
  const [folder, rejects] = [dirname(location), rejectsName(location)];
  const check = (): void => {
    for (const path of [location, rejects]) if (existsSync(path)) checkReplaceable(path, inputs, force);
  };
  let made: string | undefined;
  try {
    check();
    made = mkdirSync(folder, { recursive: true });
    accessSync(folder, constants.W_OK);
  } catch (error) {
    throw codeOf(error) === undefined
      ? error
      : refusal(location, `cannot be written (${codeOf(error)}); give -o for another place`);
  }
  return {
    folder,
    async publish(assembled, _metadata, scratch) {
      await flushIfReplacing(assembled.path, location);
      if (assembled.rejectsPath) await flushIfReplacing(assembled.rejectsPath, rejects);
      signal?.throwIfAborted();
      check();
      moveIntoPlace(assembled, location, scratch);
    },
    removeIfUnused() {
      for (
        let at = resolve(folder);
        made && at.startsWith(resolve(made)) && readdirSync(at).length === 0;
        at = dirname(at)
      )
        rmdirSync(at);
    },
  };
}
