// A Matrix Market file, known by its banner. Comments and a line of sizes stand above its entries.
import type { Head } from "../row-bounds.ts";

/** What the line of sizes declares. */
export interface MatrixMarketSizes {
  readonly line: number;
  readonly entries: number;
}

const BANNER = /^%%MatrixMarket\s+matrix\s+(coordinate|array)\s+\w+\s+([\w-]+)/i;
const SIZES = /^\s*(\d+)\s+(\d+)(?:\s+(\d+))?\s*$/;
const LONGEST_LINE = 256;

/** A dense matrix that is symmetric has only its lower triangle, and a skew one lacks the diagonal too. */
function denseEntries(rows: number, columns: number, symmetry: string): number {
  if (/^general$/i.test(symmetry)) return rows * columns;
  return (rows * (rows + (/^skew/i.test(symmetry) ? -1 : 1))) / 2;
}

/** Returns the sizes and the byte at which the entries start, or undefined for any other file. */
export function readMatrixMarket(
  { bytes }: Head,
  newline: string,
  from: number,
): (MatrixMarketSizes & { readonly start: number }) | undefined {
  const [, format, symmetry = ""] = BANNER.exec(bytes.toString("latin1", from, from + LONGEST_LINE)) ?? [];
  for (let [start, line] = [from, 1]; format !== undefined && start < bytes.length; line++) {
    const end = bytes.indexOf(newline, start) + 1 || bytes.length;
    const text = bytes.toString("latin1", start, Math.min(end, start + LONGEST_LINE));
    start = end;
    if (/^(%|\s*$)/.test(text)) continue;
    const [match, rows, columns, entries] = SIZES.exec(text) ?? [];
    if (match === undefined) return undefined;
    return { start, line, entries: Number(entries ?? denseEntries(Number(rows), Number(columns), symmetry)) };
  }
  return undefined;
}
