// Where an output goes, and how it gets there whole or not at all.
import {
  accessSync,
  type BigIntStats,
  constants,
  existsSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmdirSync,
  statSync,
} from "node:fs";
import { open } from "node:fs/promises";
import { dirname, resolve, sep } from "node:path";
import { describeError } from "../../cli/messages.ts";
import { ConversionError, codeOf } from "../../core/job/errors.ts";
import { parseS3Url, rejectsName } from "../../core/job/names.ts";
import { printable } from "../../core/job/text.ts";
import type { Metadata } from "../../core/store/store.ts";
import { identityOf } from "../inputs/file-version.ts";
import type { Scratch } from "../scratch.ts";
import type { Assembled } from "../threads/assemble.ts";
import { hasChanged, PartlyPublished, type Steps } from "./partly-published.ts";

export interface Destination {
  /** Where temporary files go. */
  readonly folder: string;
  /**
   * If this throws anything but `PartlyPublished`, the destination is as it was.
   * @param metadata kept with an object
   */
  publish(assembled: Assembled, metadata: Metadata, scratch: Scratch): Promise<void>;
  /** Takes back the folders that were made for the output, if nothing is in them. */
  removeIfUnused?(): void;
}

export function isFolder(output: string): boolean {
  const url = parseS3Url(output);
  if (url) return url.key === "" || url.key.endsWith("/");
  return output.endsWith("/") || output.endsWith(sep) || existsSync(`${output}${sep}`);
}

function refusal(location: string, why: string): ConversionError {
  return new ConversionError("output", `${printable(location)} ${why}`);
}

const IS_INPUT = "is the input; give -o for another name";

export function existsError(location: string): ConversionError {
  return refusal(location, "exists; give -f to replace it, or -o for another name");
}

/** The files that a command reads, none of which it may write. */
export class InputFiles {
  readonly #locations: ReadonlySet<string>;
  #identities: Set<string> | undefined;

  constructor(locations: readonly string[]) {
    this.#locations = new Set(locations);
  }

  hasUrl(url: string): boolean {
    return this.#locations.has(url);
  }

  /** By whatever path it is reached. */
  hasFile(file: BigIntStats): boolean {
    this.#identities ??= new Set(
      [...this.#locations].filter(existsSync).map((path) => identityOf(statSync(path, { bigint: true }))),
    );
    return this.#identities.has(identityOf(file));
  }
}

/** Refuses a path that may not be written: one that is an input, or without `force` one that exists. */
export function checkReplaceable(path: string, inputs: InputFiles, force: boolean): void {
  const found = statSync(path, { bigint: true, throwIfNoEntry: false });
  if (found === undefined) return;
  if (!found.isFile()) throw refusal(path, "is not a file; give -o for another name");
  if (inputs.hasFile(found)) throw refusal(path, IS_INPUT);
  if (!force) throw existsError(path);
}

/**
 * Flushes a file that is about to be renamed to `location`, if it will replace one there. Otherwise a power cut could keep
 * the rename and lose the bytes, and so lose both files.
 */
export async function flushIfReplacing(path: string, location: string): Promise<void> {
  if (!existsSync(location)) return;
  const file = await open(path, "r+");
  await file.sync().finally(() => file.close());
}

/** Takes the steps of publishing. The earlier rejects file is only moved aside, so that it can be put back. */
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

function fileDestination(location: string, inputs: InputFiles, force: boolean, signal?: AbortSignal): Destination {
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

/** Refuses at once an output that could not be published later. */
export async function prepareDestination(
  location: string,
  inputs: InputFiles,
  force: boolean,
  signal?: AbortSignal,
): Promise<Destination> {
  const url = parseS3Url(location);
  if (url && [location, rejectsName(location)].some((name) => inputs.hasUrl(name))) throw refusal(location, IS_INPUT);
  if (url === undefined) return fileDestination(location, inputs, force, signal);
  return (await import("./object-destination.ts")).objectDestination(url, force, signal);
}
