// Adds cells' traits, details and counts to their column's record.
import {
  CLOSING_ZERO,
  CODE_LIKE,
  NOT_TIME,
  OTHER_FORM,
  ROUNDED,
  SEVERAL_TOKENS,
  SHOWN_DETAILS,
} from "../../input/cells/details";
import {
  LIKE_CODE,
  MEASURED,
  NOTHING_AFTER_MARK,
  NOTHING_BEFORE_MARK,
  PADDED_DECIMALS,
  POINT_ZERO,
} from "../../input/cells/spellings";
import { FRACTION, INTEGER, TEXT } from "../../input/cells/traits";
import {
  ANY,
  COLUMN_DETAILS,
  COLUMN_KEEPS_DIGITS,
  COLUMN_MAX_INTEGER,
  COLUMN_NEGATED_MIN,
  COLUMN_NON_TIME_TOKEN,
  COLUMN_OPTIONS,
  COLUMN_REQUESTED_TYPE,
  COLUMN_SPELLINGS,
  COLUMN_TRAITS,
  REQUIRES_VALUE,
  SEEKS_SMALLER_TYPE,
  SPELLINGS_SHIFT,
  TAKES_GAPS,
} from "./codes";
import { noteExample } from "./host";
import { rowInGroup } from "./listed-rows";

export const TRAIT_BITS: u32 = (1 << SPELLINGS_SHIFT) - 1;
/** `MEASURED`, where it stands beside a cell's traits. */
export const IS_MEASURED: u32 = (<u32>MEASURED) << SPELLINGS_SHIFT;

export function traitsOf(column: usize): u32 {
  return load<u32>(column, COLUMN_TRAITS);
}

export function detailsOf(column: usize): u32 {
  return load<u32>(column, COLUMN_DETAILS);
}

export function allowsGaps(column: usize): bool {
  const options = <i32>load<u8>(column, COLUMN_OPTIONS);
  return (
    !(options & REQUIRES_VALUE) &&
    (<i32>load<u8>(column, COLUMN_REQUESTED_TYPE) === ANY || (options & TAKES_GAPS) !== 0)
  );
}

export function count(column: usize, field: usize, more: u32): void {
  store<u32>(column + field, load<u32>(column + field) + more);
}

/** Adds details to a column, and tells the host if this row is the first with one of the `SHOWN_DETAILS`. */
export function addDetails(column: usize, index: u32, row: u32, details: u32): void {
  const fresh = details & ~detailsOf(column) & SHOWN_DETAILS;
  if (fresh) noteExample(index, rowInGroup(row), fresh);
  store<u32>(column, detailsOf(column) | details, COLUMN_DETAILS);
}

/** @param word traits and spellings */
function addWord(column: usize, word: u32): void {
  store<u32>(column, traitsOf(column) | (word & TRAIT_BITS), COLUMN_TRAITS);
  store<u32>(column, load<u32>(column, COLUMN_SPELLINGS) | (word >>> SPELLINGS_SHIFT), COLUMN_SPELLINGS);
}

/** Adds what the fast loops found in a run of numbers. A message shows none of those cells. */
export function addPlainNumbers(column: usize, word: u32): void {
  if (!word) return;
  inline.always(addWord(column, word));
  if (!(word & (INTEGER | FRACTION) && load<u8>(column, COLUMN_OPTIONS) & SEEKS_SMALLER_TYPE)) return;
  store<u32>(column, detailsOf(column) | NOT_TIME, COLUMN_DETAILS);
  store<u32>(column, SEVERAL_TOKENS, COLUMN_NON_TIME_TOKEN);
}

/** As in input/cells/style.ts. */
function detailsOfSpellings(spellings: u32): u32 {
  return (
    (spellings & PADDED_DECIMALS ? CLOSING_ZERO : 0) |
    (spellings & (POINT_ZERO | NOTHING_AFTER_MARK | NOTHING_BEFORE_MARK) ? OTHER_FORM : 0) |
    (spellings & LIKE_CODE ? CODE_LIKE : 0)
  );
}

/**
 * Adds one cell's facts. A column that its spellings keep from being numbers is read as text in the end, so only a
 * column that is kept as text needs examples of them.
 */
export function addCell(column: usize, index: u32, row: u32, word: u32, details: u32, isKeptAsText: bool): void {
  inline.always(addWord(column, word));
  const spelled = isKeptAsText ? inline.always(detailsOfSpellings(word >>> SPELLINGS_SHIFT)) : 0;
  inline.always(addDetails(column, index, row, details | spelled));
}

/**
 * Whether fractions must still be checked for digits that float64 loses. The check ends at the first loss, which is
 * enough for a warning, and once the column is text.
 */
export function checksDigits(column: usize): bool {
  return load<u8>(column, COLUMN_KEEPS_DIGITS) !== 0 && !((detailsOf(column) & ROUNDED) | (traitsOf(column) & TEXT));
}

export function keepMax(column: usize, field: usize, value: u32): void {
  store<u32>(column + field, max(load<u32>(column + field), value));
}

/** Widens the range of the column's integers, which always holds 0, to hold `low` and `high`. */
export function noteRange(column: usize, low: f64, high: f64): void {
  const least = min<f64>(0, low);
  const greatest = max<f64>(0, high);
  const isWide = max(greatest, -least) > <f64>u32.MAX_VALUE;
  keepMax(column, COLUMN_MAX_INTEGER, isWide ? u32.MAX_VALUE : <u32>greatest);
  keepMax(column, COLUMN_NEGATED_MIN, isWide ? u32.MAX_VALUE : <u32>-least);
}
