// Whether a first row's numbers could name columns, as sample numbers, times and wavelengths do.
import { readCell, valueRules } from "../../cells/cell.ts";

const USUAL_RULES = valueRules({});

/** NaN for a cell that holds no number. */
export const numberIn = (cell: string): number => readCell(cell, USUAL_RULES, true).float;

/** Random numbers rise so many times running in one row out of 120. */
const LONG_RISE = 4;
const FEWEST_CLUSTERED = 4;
/** How many times narrower than any other row's a cluster's spread is. */
const CLUSTER_MARGIN = 3;

const stepsOf = (row: readonly number[]): number[] => row.slice(1).map((value, at) => value - Number(row[at]));
const rises = (row: readonly number[]): boolean => stepsOf(row).every((step) => step > 0);
const relativeSpread = (row: readonly number[]): number => 1 - Math.min(...row) / Math.max(...row);

/** Numbers that rise in equal steps, or for longer than chance would have them, where few rows under them rise. */
function isLoneSeries(first: readonly number[], rows: readonly (readonly number[])[]): boolean {
  const steps = stepsOf(first);
  const isSeries = steps.length >= LONG_RISE || (steps.length >= 2 && steps.every((step) => step === steps[0]));
  return isSeries && rises(first) && rows.filter(rises).length * 4 <= rows.length;
}

/** Whole numbers that lie far closer together than those of any row under them. */
function isLoneCluster(first: readonly number[], rows: readonly (readonly number[])[]): boolean {
  if (Math.min(first.length, rows.length) < FEWEST_CLUSTERED) return false;
  if (!first.every((value) => Number.isInteger(value) && value > 0)) return false;
  return !rows.some((row) => relativeSpread(row) <= CLUSTER_MARGIN * relativeSpread(first));
}

/** @param columns for each column of numbers, its first cell and those under it */
export function looksLikeSampleNumbers(
  columns: readonly { readonly cell: string; readonly below: readonly string[] }[],
): boolean {
  const first = columns.map(({ cell }) => numberIn(cell));
  const rows = (columns[0]?.below ?? []).map((_, row) => columns.map(({ below }) => numberIn(below[row] ?? "")));
  return rows.length >= 2 && (isLoneSeries(first, rows) || isLoneCluster(first, rows));
}
