// Classifies and counts the backslashes that were kept as data, so that a warning can say if they look like escapes.
import {
  APOSTROPHE,
  BACKSLASH,
  byteAt,
  COLON,
  COMMA_BYTE,
  isDigit,
  LOWER_CASE,
  POINT_BYTE,
  QUOTE,
  SPACE,
  TAB,
  ZERO,
} from "./bytes";
import {
  CELL_LENGTH,
  CELL_SIZE,
  ESCAPES_QUOTES,
  NOTICES_BACKSLASHES,
  ROW_END,
  ROW_LINE,
  ROW_SIZE,
  ROW_START,
} from "./codes";
import { delimiter, lineEndAt, options, quote, sawBackslash, width } from "./dialect";
import { cellRecords, rowRecords, rows, tallies } from "./rows";

const SEMICOLON: u32 = 0x3b;
const PIPE: u32 = 0x7c;
const OPEN_BRACKET: u32 = 0x5b;
const OPEN_BRACE: u32 = 0x7b;
const UPPER_N: u32 = 0x4e;
const LOWER_N: u32 = 0x6e;
const LOWER_R: u32 = 0x72;
const LOWER_T: u32 = 0x74;
const LONGEST_EXTENSION: u32 = 5;

function isLetter(byte: u32): bool {
  return (byte | LOWER_CASE) - 0x61 < 26;
}

/** Whether `at` follows a capital and a colon, as in `C:\`, or any letter and a colon that open the cell. */
function followsDrive(at: usize, start: usize): bool {
  if (at < start + 2 || byteAt(at - 1) !== COLON || !isLetter(byteAt(at - 2))) return false;
  return at === start + 2 || (!(byteAt(at - 2) & LOWER_CASE) && !isLetter(byteAt(at - 3)));
}

function endsInExtension(start: usize, end: usize): bool {
  let at = end;
  while (at > start && (isLetter(byteAt(at - 1)) || isDigit(byteAt(at - 1)))) at--;
  return (
    at > start && at < end && end - at <= LONGEST_EXTENSION && byteAt(at - 1) === POINT_BYTE && isLetter(byteAt(at))
  );
}

/** Such as `C:\temp`, `\\server\table`, `.\new` or `images\train\1.png`. */
function isWindowsPath(start: usize, end: usize): bool {
  let hasSpace = false;
  let hasDoubled = false;
  for (let at = start; at < end; at++) {
    if (byteAt(at) === SPACE) hasSpace = true;
    if (byteAt(at) !== BACKSLASH) continue;
    if (byteAt(at + 1) === BACKSLASH) {
      if (at === start && byteAt(at + 2) !== BACKSLASH) return true;
      hasDoubled = true;
      at++;
    } else if (followsDrive(at, start) || (at <= start + 2 && byteAt(start) === POINT_BYTE)) return true;
  }
  return !hasSpace && !hasDoubled && endsInExtension(start, end);
}

/** JSON has escapes of its own, which say nothing about the table's. */
function isJson(start: usize): bool {
  let at = start;
  while (byteAt(at) === OPEN_BRACE || byteAt(at) === OPEN_BRACKET) at++;
  return at > start && byteAt(at) === QUOTE;
}

function countInCell(start: usize, end: usize, line: u32): void {
  if (end - start === 2 && byteAt(start + 1) === UPPER_N) {
    tallies.escapedNulls++;
    return;
  }
  if (isJson(start)) return;
  const isPath = isWindowsPath(start, end);
  for (let at = start; at < end; at++) {
    if (byteAt(at) !== BACKSLASH) continue;
    const isDoubledInPath = byteAt(at + 1) === BACKSLASH && followsDrive(at, start);
    const next = byteAt(++at);
    if (options & ESCAPES_QUOTES && (next === quote || next === BACKSLASH)) continue;
    const isQuote = at < end && (next === QUOTE || next === APOSTROPHE);
    // Only a quoted cell holds these, and some databases escape them even there.
    const isCellEnd = at < end && ((next === delimiter && next !== SPACE) || lineEndAt(at) > 0);
    const isLikely = isQuote || isCellEnd || isDoubledInPath || next === LOWER_T || next === LOWER_N || next === TAB;
    const isDelimiter = next === COMMA_BYTE || next === SEMICOLON || next === PIPE;
    if (isPath || !(isLikely || isDelimiter || at === end || next === LOWER_R || next === ZERO || next === BACKSLASH)) {
      tallies.plainBackslashes++;
      continue;
    }
    if (isLikely) tallies.likelyEscapes++;
    else tallies.possibleEscapes++;
    if (tallies.firstEscapeLine === 0) tallies.firstEscapeLine = line;
  }
}

/** The first backslash from `from` on, or an address from `end` on. */
function nextBackslash(from: usize, end: usize): usize {
  const backslashes = i8x16.splat(<i8>BACKSLASH);
  for (let at = from; at < end; at += 16) {
    const found = i8x16.bitmask(i8x16.eq(v128.load(at), backslashes));
    if (found) return at + ctz(found);
  }
  return end;
}

/** Adds the group's rows to the tallies. */
export function countBackslashes(): void {
  if (!sawBackslash || !(options & NOTICES_BACKSLASHES)) return;
  for (let row: u32 = 0; row < rows; row++) {
    const record = rowRecords + row * ROW_SIZE;
    const rowEnd = <usize>load<u32>(record, ROW_END);
    let at = inline.always(nextBackslash(load<u32>(record, ROW_START), rowEnd));
    for (let index: u32 = 0; index < width && at < rowEnd; index++) {
      const cell = cellRecords + (row * width + index) * CELL_SIZE;
      const start = <usize>load<u32>(cell);
      const end = start + (load<u32>(cell, 4) & CELL_LENGTH);
      if (end <= at) continue;
      countInCell(start, end, load<u32>(record, ROW_LINE) + 1);
      at = nextBackslash(end, rowEnd);
    }
  }
}
