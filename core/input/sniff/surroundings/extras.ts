// What the opening rows hold that is no part of the table: a delimiter at each line's end, and repeats of the header.
import type { Settings } from "../../../job/settings.ts";
import type { Corrections } from "../../rows/corrections.ts";
import { type Syntax, WHITESPACE } from "../../rows/syntax.ts";
import type { SampleRow } from "../sample.ts";
import type { Shape } from "../shape.ts";

/** How to treat a later line that repeats the header. */
export interface Repeats {
  /** The header's cells as they are written. */
  readonly cells: readonly string[];
  readonly areSkipped: boolean;
  /** Whether such a line has as many cells as a row. R's short header has not. */
  readonly fitsAsRow: boolean;
}

export interface CleanShape {
  readonly shape: Shape;
  readonly hasTrailingDelimiter: boolean;
  readonly repeats?: Repeats;
}

type FindShape = (marked: readonly SampleRow[], sample: readonly SampleRow[]) => Shape | undefined;

export const endsInDelimiter = (cells: readonly string[]): boolean => cells.length > 1 && cells.at(-1) === "";

export const areSameCells = (a: readonly string[], b: readonly string[]): boolean =>
  a.length === b.length && a.every((cell, at) => cell === b[at]);

const shortened = (row: SampleRow): SampleRow =>
  endsInDelimiter(row.cells) ? { ...row, cells: row.cells.slice(0, -1), width: row.width - 1 } : row;

function hasEmptyLastColumn({ first, names, rows, width }: Shape, { columns }: Settings): boolean {
  if (width < 2 || (columns && columns.length >= width) || (names && names.at(-1) !== "")) return false;
  // With no header to tell by, several empty columns at the end are a sheet's unused cells.
  if (!names && rows.every(({ cells }) => cells.at(-2) === "")) return false;
  return [first, ...rows].every(({ cells }) => endsInDelimiter(cells));
}

/** Finds a table's shape as it would be without these extras. Returns undefined if the sample has no rows. */
export function findCleanShape(
  findShape: FindShape,
  marked: readonly SampleRow[],
  sample: readonly SampleRow[],
  { delimiter }: Syntax,
  settings: Settings,
  corrections: Corrections,
): CleanShape | undefined {
  const written = findShape(marked, sample);
  if (written === undefined) return undefined;
  const hasTrailingDelimiter =
    !corrections.lastColumn && delimiter !== WHITESPACE && hasEmptyLastColumn(written, settings);
  const [above, rows] = hasTrailingDelimiter ? [marked.map(shortened), sample.map(shortened)] : [marked, sample];
  const whole = (hasTrailingDelimiter ? findShape(above, rows) : undefined) ?? written;
  if (settings.concatenated === false) return { shape: whole, hasTrailingDelimiter };

  // A first row that recurs counts as data, unless it is surely a header once the repeats are left out.
  const isRepeat = (row: SampleRow): boolean =>
    whole.rows.includes(row) && row !== whole.first && areSameCells(row.cells, whole.first.cells);
  const others = rows.filter((row) => !isRepeat(row));
  const without = others.length < rows.length ? findShape(above, others) : undefined;
  const shape = without?.names && (whole.names || !without.isCloseCall) ? without : whole;

  const { cells } = [...marked, ...sample].find(({ start }) => start === shape.first.start) ?? shape.first;
  // The kernel keeps one surplus cell of a row, and an empty line is no repeat of anything.
  if (!shape.names || cells.length > shape.width + 1 || cells.every((cell) => cell.trim() === ""))
    return { shape, hasTrailingDelimiter };
  const fitsAsRow = shape.first.width === shape.width;
  const areSkipped = settings.concatenated ?? !(fitsAsRow && corrections.repeatIsData);
  return { shape, hasTrailingDelimiter, repeats: { cells, areSkipped, fitsAsRow } };
}
