import { KiB } from "../../job/limits.ts";
import { byteOrderMarkLength } from "../bytes/signatures.ts";
import { BACKSLASH, quoteOf, type Syntax, WHITESPACE } from "../rows/syntax.ts";

/** The start of a file's text, from some line on. */
export interface Head {
  readonly bytes: Buffer;
  /** Whether the file ends where `bytes` does. */
  readonly isWhole: boolean;
}

/** Where a row lies, found without reading its cells. */
export interface RowBounds {
  readonly start: number;
  readonly end: number;
  /** Line ends in the head before the row, and before the next. */
  readonly linesBefore: number;
  readonly linesAfter: number;
  readonly width: number;
  /** Where its cells of more than `LONGEST_SAMPLED` bytes lie. */
  readonly longCells: readonly (readonly [start: number, end: number])[];
}

export interface LocatedRows {
  readonly rows: readonly RowBounds[];
  /** The row in which the head ran out, if it ran out in one. */
  readonly unfinished?: RowBounds & { readonly isQuoted: boolean };
}

/** csv-parse needs half a minute for a cell of 100 MB, so samples leave out cells longer than this. */
export const LONGEST_SAMPLED = 16 * KiB;

const MAX_ROWS = 100;
const FEWEST_ROWS = 6;
const ENOUGH_BYTES = 128 * KiB;
const SPACE = 0x20;
const TAB = 0x09;

/** Returns a function that gives the length of the delimiter at an offset, or 0. Each blank of a run counts as one. */
function delimiterFinder(bytes: Buffer, { delimiter }: Syntax): (at: number) => number {
  if (delimiter === WHITESPACE) return (at) => Number(bytes[at] === SPACE || bytes[at] === TAB);
  const wanted = Buffer.from(delimiter);
  const first = wanted[0];
  const isWholeAt = (at: number): boolean => wanted.every((byte, index) => bytes[at + index] === byte);
  return (at) => (bytes[at] === first && (wanted.length === 1 || isWholeAt(at)) ? wanted.length : 0);
}

/**
 * Finds the bounds of enough rows to judge a table by. Empty lines and comments are passed over.
 * @param extraRows how many more to find, since so many belong to the header
 */
export function locateRows({ bytes, isWhole }: Head, syntax: Syntax, extraRows = 0): LocatedRows {
  const delimiterAt = delimiterFinder(bytes, syntax);
  const splitsAtBlanks = syntax.delimiter === WHITESPACE;
  const newline = syntax.newline.charCodeAt(0);
  const quote = syntax.quotes === "none" ? -1 : quoteOf(syntax).charCodeAt(0);
  const backslash = syntax.escapes ? BACKSLASH : -1;
  const isEscaped = (byte?: number): boolean => syntax.escapes === "backslash" || byte === quote || byte === BACKSLASH;
  const lineEnd = syntax.newline === "\n" ? /^\r{0,2}(\n|$)/ : /^(\r|$)/;
  const blankLine = splitsAtBlanks ? /^[ \t]*\r{0,2}$/ : /^ *\r{0,2}$/;
  const rows: RowBounds[] = [];
  let [at, lines] = [0, 0];

  while (
    at < bytes.length &&
    rows.length < MAX_ROWS + extraRows &&
    (rows.length < FEWEST_ROWS + 2 * extraRows || at < ENOUGH_BYTES)
  ) {
    const [start, linesBefore] = [at, lines];
    if (!syntax.keepsMarks) at += byteOrderMarkLength(bytes.subarray(at));
    const textStart = at;
    if (bytes[at] === syntax.comment?.charCodeAt(0)) {
      at = bytes.indexOf(newline, at) + 1 || bytes.length;
      lines++;
      continue;
    }
    const longCells: [number, number][] = [];
    let [width, isQuoted, delimiterLength] = [0, false, 0];
    do {
      while (splitsAtBlanks ? delimiterAt(at) : syntax.skipsInitialSpace && bytes[at] === SPACE) at++;
      const isAfterLastCell = splitsAtBlanks && width > 0 && lineEnd.test(bytes.toString("latin1", at, at + 3));
      const cellStart = at;
      isQuoted = bytes[at] === quote;
      if (isQuoted) at++;
      for (; at < bytes.length; at++) {
        const byte = bytes[at];
        if (byte === backslash && isEscaped(bytes[at + 1])) at++;
        else if (!isQuoted && (byte === newline || delimiterAt(at))) break;
        else if (isQuoted && byte === quote) isQuoted = bytes[at + 1] === quote && ++at > 0;
        if (bytes[at] === newline) lines++;
      }
      if (at - cellStart > LONGEST_SAMPLED) longCells.push([cellStart, Math.min(at, bytes.length)]);
      if (!isAfterLastCell) width++;
      delimiterLength = delimiterAt(at);
      at += delimiterLength || 1;
    } while (delimiterLength > 0);

    const row = { start, end: Math.min(at, bytes.length), linesBefore, linesAfter: ++lines, width, longCells };
    if (at > bytes.length && (isQuoted || !isWhole)) return { rows, unfinished: { ...row, isQuoted } };
    const isEmpty =
      width === 1 && longCells.length === 0 && blankLine.test(bytes.toString("latin1", textStart, at - 1));
    if (!isEmpty) rows.push(row);
  }
  return { rows };
}

/** The width that most rows have; of several, the first. */
export function usualWidth(rows: readonly { readonly width: number }[]): number {
  const counts = new Map<number, number>();
  for (const { width } of rows) counts.set(width, (counts.get(width) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0] ?? 1;
}
