// Groups inputs into jobs, and names each job's output.
import { resolve } from "node:path";
import { ConversionError } from "../../core/job/errors.ts";
import { parseS3Url } from "../../core/job/names.ts";
import { required } from "../../core/job/required.ts";
import type { Settings } from "../../core/job/settings.ts";
import { outputName } from "../../core/unpacking.ts";
import { isFolder } from "../destinations/destination.ts";
import type { FoundInput, Placement } from "../inputs/find.ts";
import { baseName, folderOf, inside, STANDARD_INPUT } from "../inputs/locations.ts";

export interface Job {
  /** Several only in a merge. */
  readonly inputs: readonly FoundInput[];
  readonly output: string;
}

/** The size of a job's inputs, as far as it is known. */
export const bytesOf = ({ inputs }: Job): number => inputs.reduce((sum, { bytes }) => sum + bytes, 0);

function outputFor({ fileName, beside, under }: Placement, folder: string | undefined, settings: Settings): string {
  const name = outputName(fileName, settings);
  return folder === undefined ? inside(beside, name) : inside(folder, ...under, name);
}

function nameless(what: string): ConversionError {
  return new ConversionError("settings", `${what} gives no name for the output; give -o FILE`);
}

/** A merge of one folder or archive is named after it. */
function placementOf(inputs: readonly FoundInput[]): Placement {
  const { location, placement, container } = required(inputs[0], "a job's input");
  if (container !== undefined && inputs.every((input) => input.container === container)) {
    const whole = parseS3Url(container) ? container.replace(/\/$/, "") : resolve(container);
    if (parseS3Url(whole)?.key === "") throw nameless("a whole bucket");
    return {
      fileName: baseName(whole),
      beside: parseS3Url(whole) ? folderOf(whole) : inside(container, ".."),
      under: [],
    };
  }
  if (inputs.length > 1) throw nameless("a merge");
  if (location === STANDARD_INPUT) throw nameless("standard input");
  return placement;
}

function checkOutput(output: string | undefined): void {
  if (output === STANDARD_INPUT || output === "")
    throw new ConversionError("settings", "-o must name a file or a folder: HDF5 cannot be written to a pipe");
}

/**
 * One output for all the inputs.
 * @param output a file, a folder, or nothing for the input's own folder
 */
export function jobFor(inputs: readonly FoundInput[], output: string | undefined, settings: Settings): Job {
  checkOutput(output);
  const isFile = output !== undefined && !isFolder(output);
  return { inputs, output: isFile ? output : outputFor(placementOf(inputs), output, settings) };
}

/** An output for each input. */
export function jobsFor(inputs: readonly FoundInput[], output: string | undefined, settings: Settings): Job[] {
  checkOutput(output);
  if (output !== undefined && !isFolder(output)) {
    const isNamedAsFile = /\.(h5|hdf5?|hf5|h5ad)$/i.test(output);
    if (inputs.length === 1 && (isNamedAsFile || inputs[0]?.container === undefined)) return [{ inputs, output }];
    if (isNamedAsFile) {
      const remedy = inputs.some(({ member }) => member) ? ", or --member to choose one" : "";
      throw new ConversionError(
        "settings",
        `-o must be a folder for several inputs; give --merge to make one file of them${remedy}`,
      );
    }
  }
  if (inputs.some(({ location }) => location === STANDARD_INPUT)) throw nameless("standard input");
  const usual = inputs.map((input) => ({ input, place: outputFor(input.placement, output, settings) }));
  const claims = new Map<string, number>();
  for (const { place } of usual) claims.set(place, (claims.get(place) ?? 0) + 1);
  return usual.map(({ input, place }) => ({
    inputs: [input],
    output: input.otherPlacement && claims.get(place) !== 1 ? outputFor(input.otherPlacement, output, settings) : place,
  }));
}
