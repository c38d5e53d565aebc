// Expands paths, folders, globs, archives and URLs into a list of tables.
import { type Stats, statSync } from "node:fs";
import { resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { Finding } from "../../core/job/diagnostics.ts";
import { codeOf } from "../../core/job/errors.ts";
import { parseS3Url } from "../../core/job/names.ts";
import type { SourceReport } from "../../core/job/report.ts";
import { required } from "../../core/job/required.ts";
import type { Settings } from "../../core/job/settings.ts";
import type { Pin } from "../../core/store/index.ts";
import type { Member } from "../../core/unpacking.ts";
import { isNamedAsArchive, segmentsOf, unpackedName, WILDCARD } from "../../core/unpacking.ts";
import { type ListedFile, list } from "./listing.ts";
import {
  baseName,
  folderOf,
  inside,
  locateFile,
  locateObject,
  refuseUrl,
  STANDARD_INPUT,
  storeOf,
  unreadable,
} from "./locations.ts";
import { type ArchiveTables, type FindOptions, type OpenArchive, tablesIn } from "./members.ts";

/** Where a table's output goes. */
export interface Placement {
  /** What the output is named after. */
  readonly fileName: string;
  /** The output's folder when `-o` is not given. */
  readonly beside: string;
  /** Subfolders under `-o`. */
  readonly under: readonly string[];
}

export interface FoundInput {
  /** The path or URL that messages show. */
  readonly location: string;
  /** The file, object or pipe that holds it. */
  readonly file: string;
  /** As the output records it: its path within the folder or archive that was given, or else its file's name. */
  readonly name: string;
  /** Whether it is an input of a merge, if only the one. */
  readonly isMerged?: boolean;
  /** Zero for a pipe. */
  readonly bytes: number;
  readonly pin?: Pin | undefined;
  readonly member?: Member & { readonly archive: OpenArchive };
  /** A pipe is read only when its job starts, and may then prove to be an archive. */
  readonly pipe?: FindOptions;
  /** The folder, or the archive of several tables, in which it was found. */
  readonly container?: string | undefined;
  readonly placement: Placement;
  /** For an archive's only table: used if `placement` would collide with another input's output. */
  readonly otherPlacement?: Placement;
  /** What was left out of a folder or an archive. Its first table carries them. */
  readonly notes: readonly Finding[];
  /** Why it cannot be read. This is thrown in its turn, so that a batch goes on. */
  readonly failure?: unknown;
}

export function sourceOf({ file, member }: FoundInput): SourceReport {
  return { location: file, ...(member && { member: member.name }) };
}

export function describeSource({ location, member }: SourceReport): string {
  return member === undefined ? location : `${location}/${member}`;
}

function fileInput({ location, name, bytes, pin }: ListedFile, under: readonly string[] = []): FoundInput {
  const placement = { fileName: baseName(location), beside: folderOf(location), under };
  return { location, file: location, name, bytes, pin, placement, notes: [] };
}

function withNotes([first, ...others]: readonly FoundInput[], notes: readonly Finding[]): FoundInput[] {
  return first ? [{ ...first, notes: [...notes, ...first.notes] }, ...others] : [];
}

/**
 * An archive of one table acts as that file, and one of several as a folder named after it.
 * @param isAlone whether the archive is all that was given, so that `-o` needs no folder for it
 */
export function membersOf(
  file: FoundInput,
  { archive, members, notes }: ArchiveTables,
  isAlone: boolean,
): FoundInput[] {
  const { fileName, beside, under } = file.placement;
  const own = [".", "..", fileName].includes(unpackedName(fileName)) ? `${fileName}-tables` : unpackedName(fileName);
  // Many archives hold one folder of their own name.
  const ownFolder = members.every(({ name }) => segmentsOf(name).slice(0, -1)[0] === own) ? [] : [own];
  const inputs = members.map((member): FoundInput => {
    const folders = segmentsOf(member.name);
    const last = required(folders.pop(), "a member's name");
    // `zip` gives this name to what it takes from its standard input.
    const name = last === STANDARD_INPUT ? fileName : last;
    const asInFolder: Placement = {
      fileName: name,
      beside: inside(beside, ...ownFolder, ...folders),
      under: [...under, ...(isAlone ? [] : ownFolder), ...folders],
    };
    return {
      location: describeSource({ location: file.file, member: member.name }),
      file: file.file,
      name: isAlone ? member.name : `${file.name}/${member.name}`,
      bytes: member.size,
      member: { ...member, archive },
      notes: [],
      ...(members.length > 1
        ? { placement: asInFolder, container: file.container ?? file.location }
        : { placement: { fileName: name, beside, under }, otherPlacement: asInFolder, container: file.container }),
    };
  });
  return withNotes(inputs, notes);
}

/** The file itself, or its tables if it is an archive. */
async function tablesOfFile(file: FoundInput, settings: Settings, options: FindOptions, isAlone: boolean) {
  try {
    const url = parseS3Url(file.file);
    const tables = await tablesIn(
      url ? await locateObject(url, options.signal, file.pin) : locateFile(file.file),
      settings,
      options,
    );
    return tables ? membersOf(file, tables, isAlone) : [file];
  } catch (failure) {
    options.signal?.throwIfAborted();
    return [{ ...file, failure }];
  }
}

/** Returns undefined if the path does not exist but may be a glob. */
function inspectPath(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch (error) {
    if (WILDCARD.test(path) && ["ENOENT", "ENOTDIR"].includes(codeOf(error) ?? "")) return undefined;
    throw unreadable(error);
  }
}

async function findOne(location: string, settings: Settings, options: FindOptions, isAlone: boolean) {
  const name = baseName(location);
  const pipe = [{ ...fileInput({ location, name, bytes: 0 }), pipe: options }];
  if (location === STANDARD_INPUT) return pipe;
  refuseUrl(location);
  const url = parseS3Url(location);
  const { signal } = options;
  const pin =
    url && url.key !== "" && name !== "" ? await (await storeOf(url.bucket, { signal })).head(url.key) : undefined;
  const stats = url ? undefined : inspectPath(location);
  if (stats && !stats.isFile() && !stats.isDirectory()) return pipe;
  const bytes = stats?.isFile() ? stats.size : pin?.size;
  if (bytes !== undefined) return tablesOfFile(fileInput({ location, name, bytes, pin }), settings, options, isAlone);

  const { files, notes, isGlob } = await list(location, settings, signal);
  const ownFolder = isAlone || isGlob ? [] : segmentsOf(url ? location : resolve(location)).slice(-1);
  const inputs: FoundInput[][] = [];
  for (const file of files) {
    const under = [...ownFolder, ...segmentsOf(file.name).slice(0, -1)];
    const input = { ...fileInput(file, under), container: isGlob ? undefined : location };
    // Go by the name, since checking every file's first bytes would cost a request for each object.
    inputs.push(isNamedAsArchive(file.name) ? await tablesOfFile(input, settings, options, false) : [input]);
  }
  return withNotes(inputs.flat(), notes);
}

/** Returns at least one input for each location. One that cannot be read gives an input with a `failure`. */
export async function findInputs(
  locations: readonly string[],
  settings: Settings,
  options: FindOptions,
): Promise<FoundInput[]> {
  const found: FoundInput[][] = [];
  for (const location of locations) {
    const inputs = await findOne(location, settings, options, locations.length === 1).catch((failure: unknown) => [
      { ...fileInput({ location, name: baseName(location), bytes: 0 }), failure },
    ]);
    options.signal?.throwIfAborted();
    found.push(inputs);
  }
  return options.isMerge ? found.flat().map((input) => ({ ...input, isMerged: true })) : found.flat();
}

const archivesOf = (inputs: readonly FoundInput[]): Set<OpenArchive> =>
  new Set(inputs.flatMap(({ member }) => member?.archive ?? []));

export async function closeArchives(inputs: readonly FoundInput[]): Promise<void> {
  for (const archive of archivesOf(inputs)) await archive.close();
}

/** Yields each job. An archive stays open while consecutive jobs need it, so that it is not unpacked again. */
export async function* inTurn<Job extends { readonly inputs: readonly FoundInput[] }>(
  jobs: readonly Job[],
  signal?: AbortSignal,
): AsyncGenerator<Job> {
  let open: readonly FoundInput[] = [];
  try {
    for (const job of jobs) {
      const needed = archivesOf(job.inputs);
      await closeArchives(open.filter(({ member }) => member && !needed.has(member.archive)));
      open = job.inputs;
      // Let the event loop run, or an abort would go unnoticed while jobs are being skipped.
      await setImmediate();
      signal?.throwIfAborted();
      yield job;
    }
  } finally {
    await closeArchives(open);
  }
}
