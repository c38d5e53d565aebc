import { ConversionError } from "../job/errors.ts";
import type { Settings } from "../job/settings.ts";
import { counted, excerpt } from "../job/text.ts";

export interface ColumnName {
  /** Legal in HDF5, and unique in the table. */
  readonly name: string;
  /** What the source calls the column, where that differs. */
  readonly sourceName?: string;
}

export const NUL_SYMBOL = "\u2400";

/** The names of a headerless table of two text columns. */
export const PAIR_NAMES = ["input", "labels"];

/** The names of columns that have none in the source. */
export const defaultNames = (width: number): string[] =>
  Array.from({ length: width }, (_, index) => `column_${index + 1}`);

/** The name without a `#` that opens it. */
export const withoutMark = (name: string): string => name.replace(/^\s*#\s*/, "");

/** Empty if nothing legal is left. */
export function legalName(name: string): string {
  return /^\.{1,2}$/.test(name) ? "" : name.replaceAll("/", "_");
}

/** `wanted`, or the first of `wanted_2`, `wanted_3`, … that is free. `taken` remembers how far each has counted. */
export function claimName(wanted: string, taken: Map<string, number>): string {
  let name = wanted;
  for (let count = taken.get(wanted) ?? 1; taken.has(name); taken.set(wanted, count)) name = `${wanted}_${++count}`;
  taken.set(name, 1);
  return name;
}

export function isLegalName(name: string): boolean {
  return name !== "" && legalName(name) === name && !name.includes("\0");
}

/** Throws if a column would get the name that the header has for another, as where a part has them in another order. */
function checkNoSwap(names: readonly string[], columns: readonly string[]): void {
  const keyOf = (name: string): string => name.trim().toLowerCase();
  const positions = new Map(names.map((name, at) => [keyOf(name), at]));
  const at = columns.findIndex((name, own) => positions.has(keyOf(name)) && keyOf(name) !== keyOf(names[own] ?? ""));
  const name = columns[at]?.trim();
  if (name === undefined) return;
  const remedy = "drop --columns, since parts are matched by name, and give --select to choose an order";
  throw new ConversionError(
    "input",
    `--columns would call column ${at + 1} ${excerpt(name)}, but its header calls column ${(positions.get(keyOf(name)) ?? 0) + 1} that; ${remedy}`,
  );
}

export function nameColumns(
  { names, width }: { readonly names?: readonly string[]; readonly width: number },
  { columns, comment }: Settings,
): ColumnName[] {
  if (columns && columns.length !== width) {
    throw new ConversionError(
      "input",
      `--columns gives ${counted(columns.length, "name")}, but the table has ${counted(width, "column")}`,
    );
  }
  if (columns && names) checkNoSwap(names, columns);
  // A `#` is part of a name such as `# of cases`, unless the settings call it the mark of a comment.
  const unmarked = (name: string, index: number): string => (index === 0 && comment === "#" ? withoutMark(name) : name);
  const given = (columns ?? names?.map(unmarked))?.map((name) => name.trim().replaceAll("\0", NUL_SYMBOL));
  if (given === undefined) return defaultNames(width).map((name) => ({ name }));

  // Columns that can keep their names claim them first, so that no made-up name displaces a real one.
  const taken = new Map<string, number>();
  const keeps = given.map((name) => isLegalName(name) && !taken.has(name) && claimName(name, taken) === name);
  return given.map((sourceName, index) =>
    keeps[index]
      ? { name: sourceName }
      : { name: claimName(legalName(sourceName) || `column_${index + 1}`, taken), sourceName },
  );
}
