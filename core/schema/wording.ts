// The wording that messages about columns share.

import type { Example } from "../input/cells/facts.ts";
import type { ColumnType } from "../job/column-types.ts";
import type { Remedy } from "../job/settings.ts";
import { excerpt, printable } from "../job/text.ts";
import type { Column } from "./schema.ts";

const LONGEST_NAME = 30;

export const showName = ({ name }: Column): string => excerpt(name, LONGEST_NAME);

/** The setting that gives a column a type. It names the column by its position where the name is awkward in a shell. */
export function typeSetting({ name, position }: Column, type: ColumnType): Remedy {
  const isUsable = name.length <= LONGEST_NAME && printable(name) === name && !name.startsWith("-");
  return { types: { [isUsable ? name : `${position + 1}-${position + 1}`]: type } };
}

/** Shards keep only so many examples, so a column of a very wide table may have none. */
export function showExample(example: Example | undefined): string {
  if (example === undefined) return "a cell";
  const input = example.input === undefined ? "" : ` of ${printable(example.input)}`;
  return `${excerpt(example.text)} on line ${example.line}${input}`;
}
