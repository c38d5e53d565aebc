// Counts a column's strays, the cells that are neither numbers nor gaps, so that a warning can tell a column of numbers
// with a few of them from a column of text. Most strays are known by their first byte.
import { LEADING_ZERO, MAX_NEAR_NUMBERS, SEVERAL_TOKENS } from "../../input/cells/details";
import {
  APOSTROPHE,
  byteAt,
  COMMA_BYTE,
  isDigit,
  isPadding,
  LETTER_E,
  LOWER_CASE,
  MINUS,
  PLUS,
  POINT_BYTE,
} from "./bytes";
import {
  CELL_LENGTH,
  COLUMN_NEAR_NUMBERS,
  COLUMN_STRAY_TOKEN,
  COLUMN_STRAYS,
  STARTS_LONG_TOKEN,
  STARTS_SHORT_TOKEN,
} from "./codes";
import { count, detailsOf } from "./column-facts";
import { isToken, isTrueOrFalse } from "./common-cell";
import { addToken, tokenOf } from "./tokens";

/** For each byte, one of the `STARTS_…` codes. Filled by the driver. */
export const firstBytes: usize = memory.data(256);

const INF: u32 = 0x666e69;

/** Whether the column is certainly text, so that its remaining cells need no parsing. */
export function isKnownText(column: usize): bool {
  return (detailsOf(column) & LEADING_ZERO) !== 0 || load<u32>(column, COLUMN_NEAR_NUMBERS) > <u32>MAX_NEAR_NUMBERS;
}

/**
 * Counts consecutive cells that are plainly words as strays, up to `maxCells`. Returns how many. Stops at
 * a column's second token.
 */
export function skipWords(firstCell: usize, stride: usize, maxCells: u32, column: usize): u32 {
  const token = load<u32>(column, COLUMN_STRAY_TOKEN);
  let words: u32 = 0;
  for (let cell = firstCell; words < maxCells; words++, cell += stride) {
    const start = <usize>load<u32>(cell);
    const length = load<u32>(cell, 4);
    if (length - 1 >= <u32>CELL_LENGTH) break;
    const kind = <i32>load<u8>(firstBytes + byteAt(start));
    if (kind > STARTS_SHORT_TOKEN) break;
    if (kind === STARTS_SHORT_TOKEN && (isPadding(byteAt(start + length - 1)) || inline.always(isToken(start, length))))
      break;
    if (token !== <u32>SEVERAL_TOKENS && inline.always(tokenOf(start, length)) !== token) break;
  }
  count(column, COLUMN_STRAYS, words);
  return words;
}

/** Stores a byte for each of up to `maxCells` consecutive cells that are `true` or `false`, and returns how many. */
export function readBooleans(firstCell: usize, stride: usize, maxCells: u32, column: usize, target: usize): u32 {
  let row: u32 = 0;
  for (let cell = firstCell; row < maxCells; row++, cell += stride) {
    const length = load<u32>(cell, 4);
    if (!inline.always(isTrueOrFalse(load<u32>(cell), length))) break;
    store<u8>(target + row, <u8>(length === 4));
    inline.always(addToken(column + COLUMN_STRAY_TOKEN, load<u32>(cell), length));
  }
  count(column, COLUMN_STRAYS, row);
  return row;
}

function isLeading(byte: u32): bool {
  return isPadding(byte) || byte === PLUS || byte === MINUS || byte === POINT_BYTE || byte === COMMA_BYTE;
}

function afterLeading(start: usize, end: usize): usize {
  let at = start;
  while (at < end && isLeading(byteAt(at))) at++;
  return at;
}

/** Whether the cell may be one of the missing-value tokens that only the host knows. */
export function mayBeLongToken(start: usize): bool {
  return <i32>load<u8>(firstBytes + byteAt(start)) === STARTS_LONG_TOKEN;
}

export function countStray(column: usize, start: usize, length: u32): void {
  const at = afterLeading(start, start + length);
  count(column, COLUMN_STRAYS, 1);
  inline.always(addToken(column + COLUMN_STRAY_TOKEN, start, length));
  count(column, COLUMN_NEAR_NUMBERS, <u32>(at < start + length && isDigit(byteAt(at))));
}

/** Whether a cell that common-cell.ts could not parse is certainly text, which saves a call to the host. */
export function isSurelyText(start: usize, length: u32): bool {
  if (mayBeLongToken(start)) return false;
  const end = start + length;
  const first = afterLeading(start, end);
  if (first === end) return true;
  if (!isDigit(byteAt(first))) return ((load<u32>(first) | 0x202020) & 0xffffff) !== INF;
  for (let at = first; at < end; at++) {
    const byte = byteAt(at);
    if (byte === PLUS || byte === MINUS) {
      if ((byteAt(at - 1) | LOWER_CASE) !== LETTER_E) return true;
    } else if (
      !isDigit(byte) &&
      !isLeading(byte) &&
      (byte | LOWER_CASE) !== LETTER_E &&
      byte !== APOSTROPHE &&
      byte < 0x80
    )
      return true;
  }
  return false;
}
