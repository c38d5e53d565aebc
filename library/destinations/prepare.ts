import { parseS3Url, rejectsName } from "../../core/job/names.ts";
import { type Destination, type InputFiles, isInputError } from "./destination.ts";
import { fileDestination } from "./file-destination.ts";

/** Chooses the destination for a path or URL. Throws before any work is done if the output could not be published. */
export async function prepareDestination(
  location: string,
  inputs: InputFiles,
  force: boolean,
  signal?: AbortSignal,
): Promise<Destination> {
  const url = parseS3Url(location);
  if (url && [location, rejectsName(location)].some((name) => inputs.hasUrl(name))) throw isInputError(location);
  if (url === undefined) return fileDestination(location, inputs, force, signal);
  return (await import("./object-destination.ts")).objectDestination(url, force, signal);
}
