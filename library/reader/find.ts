// The outputs that a path or a URL stands for, as files on this machine.
import { statSync } from "node:fs";
import { tmpdir } from "node:os";
import pMap from "p-map";
import { about } from "../../core/engine/index.ts";
import { ConversionError } from "../../core/job/errors.ts";
import { parseS3Url } from "../../core/job/names.ts";
import { inNaturalOrder, isHidden } from "../../core/unpacking.ts";
import { type Entry, objectsUnder, walk } from "../inputs/listing.ts";
import { download, locateObject, noSuchObject, storeOf } from "../inputs/locations.ts";
import { clearAbandoned, type Scratch } from "../scratch.ts";

/** An extension of HDF5, which a part's name may follow, as in `a.h5-00000-of-00010` or `a.h5.001`. */
const OUTPUT_NAME = /\.(h5|hdf5|hf5|h5ad)([-_][^.]*)?(\.(part-?)?\d[^.]*)*$/i;
const DOWNLOADS_AT_ONCE = 32;

export interface FoundOutput {
  readonly location: string;
  /** Where it can be read: for an object, that is a copy. */
  readonly path: string;
  /** Its path within the folder that was given. Empty for a file that was given itself. */
  readonly name: string;
}

type Listed = Pick<Entry, "location" | "name" | "pin">;

async function outputsAmong(entries: Iterable<Entry> | AsyncIterable<Entry>, isSurelyFolder: boolean) {
  const outputs: Listed[] = [];
  let isEmpty = true;
  for await (const entry of entries) {
    isEmpty = false;
    if (OUTPUT_NAME.test(entry.name) && !entry.name.split("/").some(isHidden) && entry.inspect()) outputs.push(entry);
  }
  if (outputs.length > 0) return inNaturalOrder(outputs, ({ name }) => name);
  if (isEmpty && !isSurelyFolder) throw noSuchObject();
  throw new ConversionError("input", "it holds no output, named like a.h5, a.hdf5, a.hf5 or a.h5ad; check the path");
}

async function listed(location: string, signal: AbortSignal | undefined): Promise<Listed[]> {
  const url = parseS3Url(location);
  if (url === undefined) {
    const isFolder = statSync(location, { throwIfNoEntry: false })?.isDirectory();
    return isFolder ? outputsAmong(walk(location), true) : [{ location, name: "" }];
  }
  const isPrefix = /(^|\/)$/.test(url.key);
  const pin = isPrefix ? undefined : await (await storeOf(url.bucket, { signal })).head(url.key);
  if (pin) return [{ location, name: "", pin }];
  return outputsAmong(objectsUnder({ ...url, key: isPrefix ? url.key : `${url.key}/` }, signal), isPrefix);
}

/** Keeps the order of the locations. Objects are copied, side by side, to files of the scratch's. */
export async function findOutputs(
  locations: readonly string[],
  scratch: Scratch,
  signal: AbortSignal | undefined,
): Promise<FoundOutput[]> {
  const options = { concurrency: DOWNLOADS_AT_ONCE };
  const naming = (location: string) => (error: unknown) => Promise.reject(about(location, error, true));
  const all = (await pMap(locations, (each) => listed(each, signal).catch(naming(each)), options)).flat();
  if (all.some(({ pin }) => pin)) clearAbandoned(tmpdir());
  // Every download ends before the first error is thrown, so that none writes a file after the scratch is cleared.
  const errors: unknown[] = [];
  const found = await pMap(
    all,
    async ({ location, name, pin }): Promise<FoundOutput> => {
      const url = parseS3Url(location);
      const path = url && errors.length === 0 ? scratch.path() : location;
      if (url && pin && errors.length === 0)
        await download({ ...url, pin }, path, signal).catch((error) => errors.push(about(location, error, true)));
      return { location, name, path };
    },
    options,
  );
  if (errors.length > 0) throw errors[0];
  return found;
}

/** Finds one output, where a folder will not do. */
export async function findOutput(
  location: string,
  scratch: Scratch,
  signal: AbortSignal | undefined,
): Promise<FoundOutput> {
  const url = parseS3Url(location);
  if (url === undefined) return { location, name: "", path: location };
  const { address } = await locateObject(url, signal).catch((error) => Promise.reject(about(location, error, true)));
  const path = scratch.path();
  await download(address, path, signal);
  return { location, name: "", path };
}
