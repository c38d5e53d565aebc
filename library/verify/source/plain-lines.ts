// Splits plain lines: those where every delimiter ends a cell, nothing is escaped, and a quote at most wraps a whole
// cell. It reads no other line, and leaves those to csv-parse, against which it is tested.

import { slicesOf } from "../../../core/job/text.ts";
import { asLatin1, CR, MARK, quoteOf, type Syntax, WHITESPACE } from "../../../core/parsing.ts";
import type { Cells, RowList } from "./grid.ts";

/** Consecutive lines that are left to csv-parse. They seem to be whole rows, which only csv-parse can confirm. */
export interface Stretch {
  readonly start: number;
  readonly end: number;
  /** Its first line and the line after its last, counted from 0. */
  readonly line: number;
  readonly endLine: number;
}

const SPACE = 0x20;
const MARK_START = MARK.charCodeAt(0);

/** Finds a string again and again, from positions that never go back, in one pass over the text. */
class Search {
  private readonly text: string;
  private readonly wanted: string;
  private found: number;

  /** @param wanted undefined to find nothing */
  constructor(text: string, wanted: string | undefined) {
    this.text = text;
    this.wanted = wanted ?? "";
    this.found = wanted === undefined ? text.length : -1;
  }

  /** Returns the text's length if there is no more. */
  from(position: number): number {
    if (this.found < position) {
      const found = this.wanted === "" ? -1 : this.text.indexOf(this.wanted, position);
      this.found = found < 0 ? this.text.length : found;
    }
    return this.found;
  }
}

class PlainSplitter {
  private readonly bytes: Buffer;
  /** A character for each byte. Searching a string is quicker than searching a buffer. */
  private readonly text: string;
  private readonly syntax: Syntax;
  private readonly cells: Cells;
  private readonly splitsAtBlanks: boolean;
  private readonly delimiterLength: number;
  private readonly quote: string | undefined;
  private readonly quoteByte: number;
  private readonly delimiters: Search;
  private readonly backslashes: Search;
  private readonly strayLfs: Search;
  private readonly quotes: Search;

  constructor(bytes: Buffer, syntax: Syntax, cells: Cells) {
    this.bytes = bytes;
    this.syntax = syntax;
    this.cells = cells;
    this.splitsAtBlanks = syntax.delimiter === WHITESPACE;
    const [text, delimiter] = [bytes.toString("latin1"), this.splitsAtBlanks ? " " : asLatin1(syntax.delimiter)];
    this.text = this.splitsAtBlanks
      ? Array.from(slicesOf(text), (slice) => slice.replaceAll("\t", " ")).join("")
      : text;
    this.delimiterLength = delimiter.length;
    this.quote = syntax.quotes === "none" ? undefined : quoteOf(syntax);
    this.quoteByte = this.quote?.charCodeAt(0) ?? -1;
    this.delimiters = new Search(this.text, delimiter);
    this.backslashes = new Search(text, syntax.escapes ? "\\" : undefined);
    this.strayLfs = new Search(text, syntax.newline === "\r" ? "\n" : undefined);
    this.quotes = new Search(text, this.quote);
  }

  split(rows: RowList): { stretches: Stretch[]; lines: number } {
    const { cells, text } = this;
    const stretches: Stretch[] = [];
    let [start, line, isInQuotes] = [0, 0, false];
    for (; start < text.length; line++) {
      const lineEnd = text.indexOf(this.syntax.newline, start);
      const [next, firstCell] = [lineEnd < 0 ? text.length : lineEnd + 1, cells.count];
      const isComment = !isInQuotes && this.isComment(start);
      if (!isInQuotes && !isComment && lineEnd >= 0 && this.splitLine(start, lineEnd)) {
        rows.add(firstCell, cells.count - firstCell, line);
      } else {
        cells.count = firstCell;
        const before = stretches.at(-1)?.end === start ? stretches.pop() : undefined;
        stretches.push({ start: before?.start ?? start, end: next, line: before?.line ?? line, endLine: line + 1 });
        if (!isComment && this.hasOddQuotes(start, next)) isInQuotes = !isInQuotes;
      }
      start = next;
    }
    return { stretches, lines: line };
  }

  private isComment(start: number): boolean {
    const { comment } = this.syntax;
    return comment !== undefined && this.text.startsWith(comment, start);
  }

  private hasOddQuotes(start: number, end: number): boolean {
    let isOdd = false;
    for (let at = this.quotes.from(start); at < end; at = this.quotes.from(at + 1)) {
      let run = at;
      while (this.syntax.escapes && this.text[run - 1] === "\\") run--;
      if ((at - run) % 2 === 0) isOdd = !isOdd;
    }
    return isOdd;
  }

  /** `\N` is no escape, but a token for a missing value. */
  private hasEscape(start: number, end: number): boolean {
    for (let at = this.backslashes.from(start); at < end; at = this.backslashes.from(at + 1))
      if (this.text[at + 1] !== "N") return true;
    return false;
  }

  /** Adds the line's cells and returns true, if the line is plain and not blank. */
  private splitLine(lineStart: number, lineEnd: number): boolean {
    const { bytes, cells, text, quote } = this;
    if (bytes[lineStart] === MARK_START && text.startsWith(MARK, lineStart)) return false;
    // After an escaped line end, this line goes on with the row before it.
    if (this.syntax.escapes && (text[lineStart - 2] === "\\" || this.hasEscape(lineStart, lineEnd))) return false;
    if (this.strayLfs.from(lineStart) < lineEnd) return false;
    let last = lineEnd;
    while (last > lineStart && last > lineEnd - 2 && bytes[last - 1] === CR) last--;

    const firstCell = cells.count;
    const skipsSpaces = this.splitsAtBlanks || this.syntax.skipsInitialSpace === true;
    for (let start = lineStart; start <= last; ) {
      while (skipsSpaces && text.charCodeAt(start) === SPACE) start++;
      if (this.splitsAtBlanks && start === last) break;
      const end = Math.min(this.delimiters.from(start), last);
      if (bytes[start] !== this.quoteByte || quote === undefined) cells.add(start, end);
      else if (text.indexOf(quote, start + 1) === end - 1) cells.add(start + 1, end - 1);
      else return false;
      start = end + this.delimiterLength;
    }
    const width = cells.count - firstCell;
    if (width !== 1) return width > 1;
    const start = cells.starts[firstCell] ?? 0;
    return start !== cells.ends[firstCell] && bytes[start] !== SPACE;
  }
}

/**
 * Adds the plain lines of `text` to `rows`. Returns the stretches between them, and the number of lines.
 * @param text what `cells` was reset to, or the start of that
 */
export function splitPlainLines(
  text: Buffer,
  syntax: Syntax,
  cells: Cells,
  rows: RowList,
): { stretches: Stretch[]; lines: number } {
  return new PlainSplitter(text, syntax, cells).split(rows);
}
