// Splits plain lines: those where every delimiter ends a cell, nothing is escaped, and a quote at most wraps a whole
// cell. It leaves other lines to csv-parse, against which it is tested.
//
// csv-parse takes ten times a row's size in memory. So in a long text, which only a long row makes, a quoted cell is plain
// even if it holds delimiters, line ends and doubled quotes.

import { asLatin1, BACKSLASH, CR, MARK, quoteOf, type Syntax, WHITESPACE } from "../../../core/parsing.ts";
import { type Cells, KEPT_CELLS, type RowList } from "./grid.ts";
import { Search } from "./search.ts";

/** Consecutive lines that are left to csv-parse. They seem to be whole rows, which only csv-parse can confirm. */
export interface Stretch {
  readonly start: number;
  readonly end: number;
  /** Its first line and the line after its last, counted from 0. */
  readonly line: number;
  readonly endLine: number;
}

export interface PlainLines {
  /** The lines between the plain ones. */
  readonly stretches: readonly Stretch[];
  readonly lines: number;
  /** The cells whose quotes are still doubled. */
  readonly doubledCells: readonly number[];
  /** Where a row seems to start whose quoted cell the text does not close. Nothing from there on was split. */
  readonly openRow?: { readonly start: number; readonly line: number };
}

const SPACE = 0x20;
const TAB = 0x09;
const LETTER_N = 0x4e;
const MARK_START = MARK.charCodeAt(0);

/** What `splitRow` returns in place of a position. */
const NOT_PLAIN = -1;
const OPEN = -2;

class PlainSplitter {
  private readonly bytes: Buffer;
  private readonly syntax: Syntax;
  private readonly cells: Cells;
  private readonly isLong: boolean;
  private readonly splitsAtBlanks: boolean;
  private readonly delimiterLength: number;
  private readonly quoteByte: number;
  private readonly lineEnds: Search;
  private readonly delimiters: Search;
  private readonly tabs: Search;
  private readonly backslashes: Search;
  private readonly strayLfs: Search;
  private readonly quotes: Search;
  private readonly doubledCells: number[] = [];
  /** Of the row that was split last. */
  private width = 0;

  constructor(bytes: Buffer, syntax: Syntax, cells: Cells, isLong: boolean) {
    this.bytes = bytes;
    this.syntax = syntax;
    this.cells = cells;
    this.isLong = isLong;
    this.splitsAtBlanks = syntax.delimiter === WHITESPACE;
    const text = isLong ? bytes : bytes.toString("latin1");
    const delimiter = this.splitsAtBlanks ? " " : asLatin1(syntax.delimiter);
    const quote = syntax.quotes === "none" ? undefined : quoteOf(syntax);
    this.delimiterLength = delimiter.length;
    this.quoteByte = quote?.charCodeAt(0) ?? -1;
    this.lineEnds = new Search(text, syntax.newline);
    this.delimiters = new Search(text, delimiter);
    this.tabs = new Search(text, "\t");
    this.backslashes = new Search(text, syntax.escapes ? "\\" : undefined);
    this.strayLfs = new Search(text, syntax.newline === "\r" ? "\n" : undefined);
    this.quotes = new Search(text, quote);
  }

  split(rows: RowList): PlainLines {
    const { cells, bytes, doubledCells, lineEnds } = this;
    const stretches: Stretch[] = [];
    let [start, line, isInQuotes] = [0, 0, false];
    for (; start < bytes.length; line++) {
      let lineEnd = lineEnds.from(start);
      const [firstCell, doubled] = [cells.count, doubledCells.length];
      const isComment = !isInQuotes && this.startsWith(this.syntax.comment, start);
      const rowEnd = isInQuotes || isComment || lineEnd === bytes.length ? NOT_PLAIN : this.splitRow(start, lineEnd);
      if (rowEnd >= 0) {
        rows.add(firstCell, this.width, line);
        for (; lineEnd < rowEnd; line++) lineEnd = lineEnds.from(lineEnd + 1);
      } else {
        [cells.count, doubledCells.length] = [firstCell, doubled];
        if (rowEnd === OPEN)
          return { stretches, lines: line + this.linesFrom(start), doubledCells, openRow: { start, line } };
        const end = Math.min(lineEnd + 1, bytes.length);
        const before = stretches.at(-1)?.end === start ? stretches.pop() : undefined;
        stretches.push({ start: before?.start ?? start, end, line: before?.line ?? line, endLine: line + 1 });
        if (!isComment && this.hasOddQuotes(start, end)) isInQuotes = !isInQuotes;
      }
      start = lineEnd + 1;
    }
    return { stretches, lines: line, doubledCells };
  }

  private linesFrom(start: number): number {
    let lines = 0;
    for (let at = start; at < this.bytes.length; lines++) at = this.lineEnds.from(at) + 1;
    return lines;
  }

  /** @param wanted in Latin-1 */
  private startsWith(wanted: string | undefined, start: number): boolean {
    if (wanted === undefined) return false;
    for (let at = 0; at < wanted.length; at++) if (this.bytes[start + at] !== wanted.charCodeAt(at)) return false;
    return true;
  }

  private hasOddQuotes(start: number, end: number): boolean {
    let isOdd = false;
    for (let at = this.quotes.from(start); at < end; at = this.quotes.from(at + 1)) {
      let run = at;
      while (this.syntax.escapes && this.bytes[run - 1] === BACKSLASH) run--;
      if ((at - run) % 2 === 0) isOdd = !isOdd;
    }
    return isOdd;
  }

  /** Whether there is an escape, or an LF where lines end in CR. `\N` is no escape, but a token for a missing value. */
  private hasOddBytes(start: number, end: number): boolean {
    for (let at = this.backslashes.from(start); at < end; at = this.backslashes.from(at + 1))
      if (this.bytes[at + 1] !== LETTER_N) return true;
    return this.strayLfs.from(start) < end;
  }

  private withoutCrs(start: number, lineEnd: number): number {
    let last = lineEnd;
    while (last > start && last > lineEnd - 2 && this.bytes[last - 1] === CR) last--;
    return last;
  }

  private delimiterFrom(start: number): number {
    const found = this.delimiters.from(start);
    return this.splitsAtBlanks ? Math.min(found, this.tabs.from(start)) : found;
  }

  private dropLastCell(): void {
    this.cells.count--;
    if (this.doubledCells.at(-1) === this.cells.count) this.doubledCells.pop();
  }

  /** The quote that closes the next cell, which opens at `start`; or the text's length. */
  private closingQuote(start: number): number {
    const first = this.quotes.from(start + 1);
    let quote = first;
    while (this.isLong && this.bytes[quote + 1] === this.quoteByte) quote = this.quotes.from(quote + 2);
    if (quote > first) this.doubledCells.push(this.cells.count);
    return quote;
  }

  /** Adds the row's cells and returns the end of its last line, if the row is plain and not blank. */
  private splitRow(rowStart: number, firstLineEnd: number): number {
    const { bytes, cells, splitsAtBlanks } = this;
    if (bytes[rowStart] === MARK_START && this.startsWith(MARK, rowStart)) return NOT_PLAIN;
    // After an escaped line end, this line goes on with the row before it.
    if (this.syntax.escapes && bytes[rowStart - 2] === BACKSLASH) return NOT_PLAIN;
    if (this.hasOddBytes(rowStart, firstLineEnd)) return NOT_PLAIN;

    const firstCell = cells.count;
    const skipsSpaces = splitsAtBlanks || this.syntax.skipsInitialSpace === true;
    let lineEnd = firstLineEnd;
    let last = this.withoutCrs(rowStart, lineEnd);
    let width = 0;
    for (let start = rowStart; start <= last; width++) {
      while (skipsSpaces && (bytes[start] === SPACE || (splitsAtBlanks && bytes[start] === TAB))) start++;
      if (splitsAtBlanks && start === last) break;
      if (width >= KEPT_CELLS) this.dropLastCell();
      const closing = bytes[start] === this.quoteByte ? this.closingQuote(start) : -1;
      if (closing > lineEnd) {
        const nextEnd = this.lineEnds.from(closing);
        if (!this.isLong || this.hasOddBytes(lineEnd, nextEnd)) return NOT_PLAIN;
        if (nextEnd === bytes.length) return closing === bytes.length ? OPEN : NOT_PLAIN;
        [lineEnd, last] = [nextEnd, this.withoutCrs(closing, nextEnd)];
      }
      const end = Math.min(this.delimiterFrom(this.isLong && closing >= 0 ? closing : start), last);
      if (closing < 0) cells.add(start, end);
      else if (closing === end - 1) cells.add(start + 1, closing);
      else return NOT_PLAIN;
      start = end + this.delimiterLength;
    }
    this.width = width;
    if (width !== 1) return width > 1 ? lineEnd : NOT_PLAIN;
    const start = cells.starts[firstCell] ?? 0;
    return start !== cells.ends[firstCell] && bytes[start] !== SPACE ? lineEnd : NOT_PLAIN;
  }
}

/**
 * Adds the plain rows of `text` to `rows`.
 * @param text what `cells` was reset to, or the start of that
 */
export function splitPlainLines(text: Buffer, syntax: Syntax, cells: Cells, rows: RowList, isLong = false): PlainLines {
  return new PlainSplitter(text, syntax, cells, isLong).split(rows);
}
