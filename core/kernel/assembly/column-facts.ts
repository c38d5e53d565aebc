// Adds cells' traits, details and counts to their column's record.
import { NEGATIVE, ROUNDED, SHOWN_DETAILS } from "../../input/cells/details";
import { TEXT } from "../../input/cells/traits";
import {
  ANY,
  COLUMN_DETAILS,
  COLUMN_MAX_INTEGER,
  COLUMN_NEGATED_MIN,
  COLUMN_REQUESTED_TYPE,
  COLUMN_TRAITS,
  MUST_BE_NUMBER,
} from "./codes";
import { noteExample } from "./host";
import { rowInGroup } from "./listed-rows";

/**
 * The fast number readers find only one detail, `NEGATIVE`. They report it as this bit beside the traits, so that
 * their loops keep one word for each cell.
 */
export const HAS_MINUS: u32 = 0x80000000;

export function traitsOf(column: usize): u32 {
  return load<u32>(column, COLUMN_TRAITS);
}

export function detailsOf(column: usize): u32 {
  return load<u32>(column, COLUMN_DETAILS);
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

/** Adds traits and details to a column. `HAS_MINUS` among the traits becomes the detail `NEGATIVE`. */
export function addFacts(column: usize, index: u32, row: u32, traits: u32, details: u32): void {
  store<u32>(column, traitsOf(column) | (traits & ~HAS_MINUS), COLUMN_TRAITS);
  inline.always(addDetails(column, index, row, details | ((traits / HAS_MINUS) * NEGATIVE)));
}

/**
 * Whether fractions must still be checked for digits that float64 loses. The check ends at the first loss, which is
 * enough for a warning, and once the column is text.
 */
export function checksDigits(column: usize): bool {
  const requestedType = <i32>load<u8>(column, COLUMN_REQUESTED_TYPE);
  const mayBeFloat64 = requestedType === ANY || requestedType === MUST_BE_NUMBER;
  return mayBeFloat64 && !((detailsOf(column) & ROUNDED) | (traitsOf(column) & TEXT));
}

export function keepMax(column: usize, field: usize, value: u32): void {
  store<u32>(column + field, max(load<u32>(column + field), value));
}

/** Widens the range of the column's integers to hold the floats from `start` up to `end`. Gaps do not count. */
export function noteRange(column: usize, start: usize, end: usize): void {
  let least: f64 = 0;
  let greatest: f64 = 0;
  for (let at = start; at < end; at += 8) {
    const value = load<f64>(at);
    if (value < least) least = value;
    if (value > greatest) greatest = value;
  }
  const isWide = max(greatest, -least) > <f64>u32.MAX_VALUE;
  keepMax(column, COLUMN_MAX_INTEGER, isWide ? u32.MAX_VALUE : <u32>greatest);
  keepMax(column, COLUMN_NEGATED_MIN, isWide ? u32.MAX_VALUE : <u32>-least);
}
