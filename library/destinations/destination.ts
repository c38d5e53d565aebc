// What every destination does, and which locations may not be written.
import { type BigIntStats, existsSync, statSync } from "node:fs";
import { sep } from "node:path";
import { ConversionError } from "../../core/job/errors.ts";
import { parseS3Url } from "../../core/job/names.ts";
import { printable } from "../../core/job/text.ts";
import type { Metadata } from "../../core/store/index.ts";
import { identityOf } from "../inputs/file-version.ts";
import type { Scratch } from "../scratch.ts";
import type { Assembled } from "../threads/assemble.ts";

export interface Destination {
  /** Where temporary files go. */
  readonly folder: string;
  /**
   * If this throws anything but `PartlyPublished`, the destination is as it was.
   * @param metadata stored with the output, if that is an S3 object
   */
  publish(assembled: Assembled, metadata: Metadata, scratch: Scratch): Promise<void>;
  /** Removes the folders that were created for the output, if they are empty. */
  removeIfUnused?(): void;
}

export function isFolder(output: string): boolean {
  const url = parseS3Url(output);
  if (url) return url.key === "" || url.key.endsWith("/");
  return output.endsWith("/") || output.endsWith(sep) || existsSync(`${output}${sep}`);
}

export function refusal(location: string, why: string): ConversionError {
  return new ConversionError("output", `${printable(location)} ${why}`);
}

export function isInputError(location: string): ConversionError {
  return refusal(location, "is the input; give -o for another name");
}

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

  /** Compares device and inode, so links and other spellings of a path match too. */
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
  if (inputs.hasFile(found)) throw isInputError(path);
  if (!force) throw existsError(path);
}
