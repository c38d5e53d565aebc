import { BACKSLASH, byteAt, CR, LF, NUL, SPACE, TAB } from "./bytes";
import {
  DROPS_TRAILING_DELIMITER,
  ESCAPES_ALL,
  ESCAPES_QUOTES,
  MAX_DELIMITER_BYTES,
  NOTICES_BACKSLASHES,
  SKIPS_INITIAL_SPACE,
  SPLITS_AT_BLANKS,
} from "./codes";

/** The whole delimiter. Filled by the driver. */
export const delimiterBytes: usize = memory.data(MAX_DELIMITER_BYTES, 16);
export let delimiterLength: u32 = 0;
/** The delimiter's first byte, which is nearly always all of it. */
export let delimiter: u32 = 0;
export let newline: u32 = 0;
export let quote: u32 = 0;
export let quotes: u32 = 0;
/** The byte that opens a comment line, or one that no byte equals. */
export let comment: u32 = 256;
export let width: u32 = 0;
/** The bits that codes.ts lists. */
export let options: u32 = 0;
/** Whether the delimiter can take more than one byte. complex-delimiters.ts then finds the cells. */
export let hasComplexDelimiter = false;
export let allowsPlainRows = true;

/**
 * Five vectors, each filled with one byte to search for: the delimiter, the newline, the quote, a backslash, and an LF
 * where lines end in CR. In a dialect that does not need one of the last two, it holds NUL, which is always searched
 * for.
 */
export const specialVectors: usize = memory.data(5 * 16, 16);

/** The bytes at which a plain row stops, each at the index of its low four bits. The other entries are NUL. */
export const stopsByLowBits: usize = memory.data(16, 16);

/** Whether the group's rows may hold a backslash. */
export let sawBackslash = false;

export function setDialect(
  delimiterSize: u32,
  newlineByte: u32,
  quoteByte: u32,
  quoting: u32,
  commentByte: u32,
  columns: u32,
  optionBits: u32,
): void {
  delimiter = byteAt(delimiterBytes);
  delimiterLength = delimiterSize;
  newline = newlineByte;
  quote = quoteByte;
  quotes = quoting;
  comment = commentByte;
  width = columns;
  options = optionBits;
  hasComplexDelimiter = delimiterSize > 1 || (options & (SPLITS_AT_BLANKS | SKIPS_INITIAL_SPACE)) !== 0;
  const slot = quoteByte & 15;
  const hasOwnSlot = slot !== NUL && slot !== LF && slot !== CR && slot !== (BACKSLASH & 15);
  allowsPlainRows = !hasComplexDelimiter && !(options & DROPS_TRAILING_DELIMITER) && hasOwnSlot;
  v128.store(specialVectors, i8x16.splat(<i8>delimiter));
  v128.store(specialVectors, i8x16.splat(<i8>newline), 16);
  v128.store(specialVectors, i8x16.splat(<i8>quote), 32);
  v128.store(specialVectors, i8x16.splat(<i8>(newline === LF ? NUL : LF)), 64);
  memory.fill(stopsByLowBits, 0, 16);
  store<u8>(stopsByLowBits + LF, <u8>LF);
  store<u8>(stopsByLowBits + newline, <u8>newline);
  store<u8>(stopsByLowBits + slot, <u8>quote);
}

function setEscapeByte(byte: u32): void {
  store<u8>(stopsByLowBits + (BACKSLASH & 15), <u8>byte);
  v128.store(specialVectors, i8x16.splat(<i8>byte), 48);
}

// Where backslashes are data, the search for them ends at a group's first one, which tells backslashes.ts to count
// them. Text without any backslash costs nothing extra.
export function watchBackslashes(): void {
  sawBackslash = false;
  setEscapeByte(options & (ESCAPES_ALL | ESCAPES_QUOTES | NOTICES_BACKSLASHES) ? BACKSLASH : NUL);
}

export function noteBackslash(): void {
  sawBackslash = true;
  if (!(options & (ESCAPES_ALL | ESCAPES_QUOTES))) setEscapeByte(NUL);
}

/** Whether the backslash at `at` escapes the next byte. */
export function isEscape(at: usize): bool {
  if (options & ESCAPES_ALL) return true;
  return (options & ESCAPES_QUOTES) !== 0 && (byteAt(at + 1) === quote || byteAt(at + 1) === BACKSLASH);
}

/** The length of the delimiter that starts at `at`, or 0. In a run of blanks, each byte is a delimiter of length 1. */
export function delimiterAt(at: usize): u32 {
  const byte = byteAt(at);
  if (options & SPLITS_AT_BLANKS) return <u32>(byte === SPACE || byte === TAB);
  if (byte !== delimiter) return 0;
  for (let index: u32 = 1; index < delimiterLength; index++)
    if (byteAt(at + index) !== byteAt(delimiterBytes + index)) return 0;
  return delimiterLength;
}

/**
 * The address of the last byte of the line end that starts at `at`, or 0. Up to two CRs before an LF are part of the
 * line end.
 */
export function lineEndAt(at: usize): usize {
  let last = at;
  while (newline === LF && last < at + 2 && byteAt(last) === CR) last++;
  return byteAt(last) === newline ? last : 0;
}
