// With `--anndata` and no `--matrix`, X takes every column of numbers, unless the file or a type says which are meant.

import type { GctShape } from "../input/sniff/surroundings/preamble.ts";
import { isWideInteger } from "../job/column-types.ts";
import type { Settings } from "../job/settings.ts";
import type { Heading } from "./heading.ts";
import { chooseColumns } from "./request.ts";

/**
 * A 64-bit integer type keeps a column such as an id out of X. Given to an open range such as `2-`, or to the later half
 * of the columns, it can only be meant for X.
 */
function matrixOfWideIntegers(heading: Heading, settings: Settings): string | undefined {
  const columns = chooseColumns(heading, settings).filter(({ numbersBlocks }) => !numbersBlocks);
  const type = columns.at(-1)?.requestedType;
  if (type === undefined || type === "number" || !isWideInteger(type)) return undefined;
  const run = columns.slice(columns.findLastIndex(({ requestedType }) => requestedType !== type) + 1);
  const isOpen = Object.entries(settings.types ?? {}).some(([range, given]) => given === type && range.endsWith("-"));
  if (!isOpen && run.length * 2 < columns.length) return undefined;
  const positions = run.map(({ position }) => position + 1);
  const [first = 1] = positions;
  const isOneRange = positions.every((position, at) => position === first + at);
  return `X=${isOneRange ? `${first}-${positions.at(-1)}` : positions.map((each) => `${each}-${each}`).join(",")}:${type}`;
}

/** The settings, with the `matrix` that they or a GCT's opening lines imply. */
export function withImpliedMatrix(heading: Heading, gct: GctShape | undefined, settings: Settings): Settings {
  if (!settings.anndata || settings.matrix?.length) return settings;
  if (settings.types) {
    const matrix = matrixOfWideIntegers(heading, settings);
    return matrix === undefined ? settings : { ...settings, matrix: [matrix] };
  }
  if (gct === undefined || settings.select || gct.leadingColumns >= heading.columns.length) return settings;
  // A GCT's first column names its rows, even where the names are numbers.
  return { ...settings, types: { "1-1": "text" }, matrix: [`X=${gct.leadingColumns + 1}-`] };
}
