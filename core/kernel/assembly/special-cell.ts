// Finds the end of a special cell: one that holds a quote, an escape or a NUL. rows.ts handles the others itself.
import { BACKSLASH, byteAt, CR, LF, NUL, SPACE, TAB } from "./bytes";
import { HAS_NUL, NEEDS_DECODING, QUOTES_NONE, SPLITS_AT_BLANKS, WATCHES_INITIAL_SPACE } from "./codes";
import {
  delimiter,
  delimiterAt,
  delimiterLength,
  hasComplexDelimiter,
  isEscape,
  lineEndAt,
  newline,
  noteBackslash,
  options,
  quote,
  quotes,
  specialVectors,
} from "./dialect";
import { isSpacedQuote } from "./quote-signs";

// Flags for what was found in the current row's special cells.
export const SAW_QUOTE: u32 = 1;
export const SAW_OPEN_QUOTE: u32 = 2;
export const SAW_TEXT_AFTER_QUOTE: u32 = 4;
export const SAW_BARE_QUOTE: u32 = 8;
export const SAW_QUOTED_DELIMITER: u32 = 16;
export const SAW_QUOTED_NEWLINE: u32 = 32;
export const SAW_STRAY_LF: u32 = 64;
export const SAW_SPACED_QUOTE: u32 = 128;
/** The two quotes around a cell could each be a cell of their own. */
export const SAW_LONE_QUOTES: u32 = 256;

export let seen: u32 = 0;
export let innerLines: u32 = 0;
export let cellsWithQuotes: u32 = 0;
export let cellsWrapped: u32 = 0;

/** The last cell's text, without its wrapping quotes. The length has flags, as in a cell's record. */
export let textStart: usize = 0;
export let textLength: u32 = 0;

export function resetRowFlags(): void {
  seen = 0;
  innerLines = 0;
  cellsWithQuotes = 0;
  cellsWrapped = 0;
}

/** A bit for each of the 16 bytes at `address` that can end a cell or make it special. */
export function specials(address: usize): u32 {
  const bytes = v128.load(address);
  const ends = v128.or(i8x16.eq(bytes, v128.load(specialVectors)), i8x16.eq(bytes, v128.load(specialVectors, 16)));
  const always = v128.or(i8x16.eq(bytes, v128.load(specialVectors, 32)), i8x16.eq(bytes, i8x16.splat(<i8>NUL)));
  const rare = v128.or(i8x16.eq(bytes, v128.load(specialVectors, 48)), i8x16.eq(bytes, v128.load(specialVectors, 64)));
  return <u32>i8x16.bitmask(v128.or(v128.or(ends, always), rare));
}

function nextSpecial(from: usize, splitsAtBlanks: bool): usize {
  let at = from;
  let mask: u32 = 0;
  while (true) {
    mask = inline.always(specials(at));
    if (splitsAtBlanks) mask |= i8x16.bitmask(i8x16.eq(v128.load(at), i8x16.splat(<i8>TAB)));
    if (mask) break;
    at += 16;
  }
  return at + ctz(mask);
}

function endsCell(at: usize): bool {
  return hasComplexDelimiter ? delimiterAt(at) > 0 : byteAt(at) === delimiter;
}

/** Where the text before a line end stops, not before `floor`. Up to two CRs before an LF are part of the line end. */
export function beforeLineEnd(lineEnd: usize, floor: usize): usize {
  if (lineEnd === floor || byteAt(lineEnd - 1) !== CR || newline !== LF) return lineEnd;
  return lineEnd - 1 > floor && byteAt(lineEnd - 2) === CR ? lineEnd - 2 : lineEnd - 1;
}

/** Whether a cell read with quotes as data would also pass for a quoted one. */
function looksWrapped(start: usize, end: usize): bool {
  if (end - start < 2 || byteAt(start) !== quote || byteAt(end - 1) !== quote) return false;
  let at = start + 1;
  while (at < end - 1) {
    const byte = byteAt(at);
    if (byte === quote && byteAt(at + 1) !== quote) return false;
    at += byte === quote || (byte === BACKSLASH && isEscape(at)) ? 2 : 1;
  }
  return at === end - 1;
}

function readPlain(start: usize, end: usize): usize {
  let flags: u32 = 0;
  let hasQuote = false;
  let floor = start;
  let at = start;
  while (at < end) {
    at = options & SPLITS_AT_BLANKS ? nextSpecial(at, true) : inline.always(nextSpecial(at, false));
    const byte = byteAt(at);
    if (byte === newline || inline.always(endsCell(at))) break;
    at++;
    if (byte === quote) hasQuote = true;
    else if (byte === NUL) flags |= HAS_NUL;
    else if (byte === LF) seen |= SAW_STRAY_LF;
    else if (byte === BACKSLASH) {
      noteBackslash();
      if (!isEscape(at - 1)) continue;
      flags |= NEEDS_DECODING;
      if (byteAt(at) === newline) innerLines++;
      floor = ++at;
    }
  }
  if (at >= end) return end;
  const textEnd = byteAt(at) === newline ? beforeLineEnd(at, floor) : at;
  textStart = start;
  textLength = <u32>(textEnd - start) | flags;
  if (hasQuote) {
    seen |= SAW_QUOTE | SAW_BARE_QUOTE;
    cellsWithQuotes++;
    if (looksWrapped(start, textEnd)) cellsWrapped++;
  }
  return at;
}

function areLone(opening: usize, closing: usize): bool {
  if (!endsCell(opening + 1) && !lineEndAt(opening + 1)) return false;
  return byteAt(closing - 1) === newline || endsCell(closing - delimiterLength);
}

function readQuoted(start: usize, end: usize): usize {
  let flags: u32 = 0;
  let at = start + 1;
  seen |= SAW_QUOTE;
  while (at < end) {
    at = inline.always(nextSpecial(at, false));
    const byte = byteAt(at);
    if (byte === quote && byteAt(at + 1) !== quote) break;
    at++;
    if (byte === newline) {
      seen |= SAW_QUOTED_NEWLINE;
      innerLines++;
    } else if (byte === delimiter) seen |= SAW_QUOTED_DELIMITER;
    else if (byte === NUL) flags |= HAS_NUL;
    else if (byte === quote || byte === BACKSLASH) {
      if (byte === BACKSLASH) noteBackslash();
      if (byte === BACKSLASH && !isEscape(at - 1)) continue;
      flags |= NEEDS_DECODING;
      if (byteAt(at++) === newline) innerLines++;
    }
  }
  if (at >= end) {
    seen |= SAW_OPEN_QUOTE;
    return end;
  }
  textStart = start + 1;
  textLength = <u32>(at - textStart) | flags;
  if (seen & (SAW_QUOTED_NEWLINE | SAW_QUOTED_DELIMITER) && areLone(start, at)) seen |= SAW_LONE_QUOTES;

  const after = at + 1;
  if (inline.always(endsCell(after))) return after;
  const lineEnd = inline.always(lineEndAt(after));
  if (lineEnd) return lineEnd;
  seen |= SAW_TEXT_AFTER_QUOTE;
  return readPlain(after, end);
}

/**
 * Reads the cell at `start`, and returns the address of the delimiter or line end after it: `end` if there is none yet.
 */
export function readSpecialCell(start: usize, end: usize): usize {
  const first = byteAt(start);
  if (first === quote && quotes !== QUOTES_NONE) return readQuoted(start, end);
  if (first === SPACE && options & WATCHES_INITIAL_SPACE && !(seen & SAW_TEXT_AFTER_QUOTE) && isSpacedQuote(start))
    seen |= SAW_SPACED_QUOTE;
  return readPlain(start, end);
}
