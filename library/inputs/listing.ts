// The files that a folder, a prefix or a glob stands for.
import { type Dirent, existsSync, readdirSync, statSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { about } from "../../core/engine/index.ts";
import type { Finding } from "../../core/job/diagnostics.ts";
import { ConversionError } from "../../core/job/errors.ts";
import { LISTED_NAMES } from "../../core/job/limits.ts";
import { parseS3Url, type S3Location, s3Url } from "../../core/job/names.ts";
import type { Settings } from "../../core/job/settings.ts";
import { listed, printable } from "../../core/job/text.ts";
import type { Pin } from "../../core/store/index.ts";
import {
  type Chooser,
  chooserFor,
  inNaturalOrder,
  isHidden,
  roleOf,
  type Skipped,
  skippedFindings,
  WILDCARD,
} from "../../core/unpacking.ts";
import { noSuchObject, storeOf, unreadable } from "./locations.ts";

export interface ListedFile {
  readonly location: string;
  /** Its path within the folder, or within the folder in which a glob starts, with `/` between the segments. */
  readonly name: string;
  readonly bytes: number;
  readonly pin?: Pin;
}

export interface Listing {
  /** In natural order, and never empty. */
  readonly files: readonly ListedFile[];
  readonly notes: readonly Finding[];
  readonly isGlob: boolean;
}

/** A file, or something else that is no folder. A link to a folder is not followed, since it could lead in a circle. */
export type Entry = Omit<ListedFile, "bytes"> & { inspect(): { readonly size: number } | undefined };

/** Node lists a name that is not UTF-8 with replacement characters, and cannot open it by that name. */
function refuseUndecodedName(path: string): void {
  if (path.includes("\ufffd") && !existsSync(path))
    throw new ConversionError("input", `the name of ${printable(path)} is not valid UTF-8; rename it`);
}

function readFolder(folder: string): Dirent[] {
  refuseUndecodedName(folder);
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    throw about(folder, unreadable(error), true);
  }
}

export function* walk(folder: string, mayEnter = (_name: string): boolean => true, prefix = ""): Generator<Entry> {
  for (const entry of readFolder(folder)) {
    const [location, name] = [join(folder, entry.name), prefix + entry.name];
    const inspect = () => {
      refuseUndecodedName(location);
      // Keep a broken link as an input, so that it is reported and not silently left out.
      const file = entry.isFile() || existsSync(location) ? statSync(location) : undefined;
      return file === undefined ? { size: 0 } : file.isFile() ? file : undefined;
    };
    if (!entry.isDirectory()) yield { location, name, inspect };
    else if (!isHidden(entry.name) && mayEnter(name)) yield* walk(location, mayEnter, `${name}/`);
  }
}

export async function* objectsUnder({ bucket, key: prefix }: S3Location, signal?: AbortSignal): AsyncGenerator<Entry> {
  for await (const { key, size, etag } of (await storeOf(bucket, { signal })).list(prefix)) {
    const [location, pin] = [s3Url({ bucket, key }), { size, etag }];
    if (!key.endsWith("/")) yield { location, name: key.slice(prefix.length), pin, inspect: () => pin };
  }
}

async function choose(
  entries: Iterable<Entry> | AsyncIterable<Entry>,
  chooser: Chooser,
  isGlob: boolean,
  whenEmpty: () => unknown,
): Promise<Listing> {
  const files: ListedFile[] = [];
  const skipped: Skipped = { documents: [], links: [] };
  const others: string[] = [];
  for await (const { inspect, ...entry } of entries) {
    const role = chooser(entry.name);
    const file = role === "table" ? inspect() : undefined;
    if (file) files.push({ ...entry, bytes: file.size });
    else if (role !== undefined) others.push(entry.name);
    if (role === "document") skipped.documents.push(entry.name);
    if (role === "table" && !file) skipped.links.push(entry.name);
  }
  if (files.length > 0)
    return { files: inNaturalOrder(files, ({ name }) => name), notes: skippedFindings(skipped), isGlob };
  if (others.length === 0) throw whenEmpty();
  const problem = `it ${isGlob ? "matches" : "holds"} nothing that is named like a table`;
  throw new ConversionError("input", `${problem}, only ${listed(others, LISTED_NAMES)}; name a file itself to read it`);
}

const noMatch = (): ConversionError =>
  new ConversionError("input", "there is no such file, and none matches it as a glob");

async function listGlob(location: string, settings: Settings, signal?: AbortSignal): Promise<Listing> {
  const url = parseS3Url(location);
  if (url) {
    const prefix = url.key.slice(0, url.key.lastIndexOf("/", url.key.search(WILDCARD)) + 1);
    const chooser = await chooserFor([url.key.slice(prefix.length)], settings, false);
    return choose(objectsUnder({ ...url, key: prefix }, signal), chooser, true, noMatch);
  }
  let folder = location;
  while (!existsSync(`${folder}${sep}`) && folder !== dirname(folder)) folder = dirname(folder);
  const glob = relative(folder, location).split(sep).join("/");
  const chooser = await chooserFor([glob], settings, false);
  const depth = glob.includes("**") ? Infinity : glob.split("/").length;
  const mayEnter = (name: string): boolean => name.split("/").length < depth || chooser(name) !== undefined;
  return choose(walk(folder, mayEnter), chooser, true, noMatch);
}

/** @param location a folder, a glob, or an S3 prefix with or without its closing slash */
export async function list(location: string, settings: Settings, signal?: AbortSignal): Promise<Listing> {
  const url = parseS3Url(location);
  const isFolder = url ? !WILDCARD.test(url.key) : existsSync(location);
  if (!isFolder) return listGlob(location, settings, signal);
  const isPrefix = url === undefined || /(^|\/)$/.test(url.key);
  const entries = url ? objectsUnder({ ...url, key: isPrefix ? url.key : `${url.key}/` }, signal) : walk(location);
  const whenEmpty = () =>
    isPrefix ? new ConversionError("input", "it holds no files; check the path") : noSuchObject();
  return choose(entries, (name) => roleOf(name, settings), false, whenEmpty);
}
