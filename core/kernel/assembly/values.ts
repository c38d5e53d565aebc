// Parses one column of a row group: stores its values, and gathers its traits and details. Each cell goes to the
// fastest reader that can parse it: a loop for runs of like cells, then common-cell.ts or times.ts, then the host.
import { NOT_TIME, SEVERAL_TOKENS, STRAY, UNDERFLOW, WITH_ZONE } from "../../input/cells/details";
import { BOOLEAN, FRACTION, GAP, INEXACT, INTEGER, LONGEST_VALUE, TEXT, TYPE_ERROR } from "../../input/cells/traits";
import { addUnit, amountDetails, readAmount } from "./amounts";
import { byteAt, isPadding } from "./bytes";
import {
  ANY,
  AS_BOOLEAN,
  AS_EXACT_BYTES,
  AS_FLOAT,
  AS_INTEGER,
  AS_MASKED_INTEGER,
  AS_TIME,
  BOOLEAN_GAP,
  CELL_LENGTH,
  COLUMN_FINEST_UNIT,
  COLUMN_GAPS,
  COLUMN_MAX_ALLOWED,
  COLUMN_MIN_ALLOWED,
  COLUMN_NON_TIME_TOKEN,
  COLUMN_OPTIONS,
  COLUMN_PRECISION,
  COLUMN_REQUESTED_TYPE,
  COLUMN_STORAGE,
  DAYS,
  HAS_DATE_ORDER,
  MUST_BE_BOOLEAN,
  MUST_BE_DATE,
  MUST_BE_FLOAT,
  MUST_BE_INTEGER,
  MUST_BE_NUMBER,
  MUST_BE_TEXT,
  MUST_BE_TIME,
  READS_MONTH_FIRST,
  REQUIRES_VALUE,
  ROW_SIZE,
  ROW_TYPE_ERROR,
  SEEKS_SMALLER_TYPE,
  SLACK,
  TAKES_GAPS,
  VALUE_DETAILS,
  VALUE_FLOAT,
  VALUE_INTEGER,
  VALUE_SIZE,
  VALUE_UNIT,
} from "./codes";
import {
  addCell,
  addPlainNumbers,
  checksDigits,
  count,
  detailsOf,
  keepMax,
  noteRange,
  TRAIT_BITS,
  traitsOf,
} from "./column-facts";
import { checksTokensFirst, float, integer, RARE, readBooleanWord, readCommonCell } from "./common-cell";
import { decodeCell } from "./decode";
import { extremes, findFloatExtremes } from "./extremes";
import { readRareCell } from "./host";
import { rowInGroup } from "./listed-rows";
import { noteNarrowLosses } from "./narrow";
import {
  INTEGERS,
  plainTraits,
  readIntegers,
  readLongDecimals,
  readShortDecimals,
  SHORT_DECIMALS,
} from "./plain-numbers";
import { DATE_LENGTH, readTimesLike } from "./plain-times";
import { rowRecords } from "./rows";
import { countStray, isKnownText, isSurelyText, mayBeLongToken, readBooleans, skipWords } from "./strays";
import { mayBeVersion, nanoseconds, readTime, seconds, unit } from "./times";
import { addToken } from "./tokens";

/** Unescaping removes at most half of a cell, so a cell longer than this is always text. */
const LONGEST_ENCODED: u32 = 2 * LONGEST_VALUE;
const DIGITS_OF_A_DATE: u32 = 8;
const decoded: usize = memory.data(LONGEST_ENCODED + 2 * SLACK) + SLACK;
/** The last cell's value, as a float and as an integer, and its details. */
const value: usize = memory.data(VALUE_SIZE, 8);

/** Whether a cell certainly fits the column's requested type without loss. If not, the host decides. */
function surelyFits(traits: u32, column: usize, requestedType: i32): bool {
  if (traits === GAP) return (load<u8>(column, COLUMN_OPTIONS) & TAKES_GAPS) !== 0;
  if (requestedType === MUST_BE_BOOLEAN)
    return traits === BOOLEAN || ((traits & TRAIT_BITS) === INTEGER && <u64>integer <= 1);
  const kinds = requestedType === MUST_BE_INTEGER ? INTEGER : INTEGER | FRACTION;
  if (!(traits & kinds) || (traits & INEXACT && requestedType >= MUST_BE_FLOAT)) return false;
  return float >= load<f64>(column, COLUMN_MIN_ALLOWED) && float <= load<f64>(column, COLUMN_MAX_ALLOWED);
}

function readOtherSpelling(start: usize, length: u32, column: usize, requestedType: i32): u32 {
  if (requestedType === MUST_BE_BOOLEAN) return readBooleanWord(start, length);
  if (mayBeLongToken(start)) return RARE;
  const traits = readAmount(start, length, column, requestedType !== ANY && requestedType !== MUST_BE_NUMBER);
  if (traits !== RARE) store<u32>(value, amountDetails, VALUE_DETAILS);
  return traits;
}

function askHost(start: usize, length: u32, column: usize, index: u32): u32 {
  const traits = readRareCell(start, length, index, value);
  const unit = traits & TYPE_ERROR ? 0 : load<u32>(value, VALUE_UNIT);
  if (unit) store<u32>(value, load<u32>(value, VALUE_DETAILS) | addUnit(column, unit), VALUE_DETAILS);
  return traits;
}

/** Reads any cell into `value`, and returns its traits and spellings. */
function readCell(start: usize, length: u32, column: usize, index: u32, requestedType: i32): u32 {
  store<u32>(value, 0, VALUE_DETAILS);
  const isLong = length > <u32>LONGEST_VALUE;
  let traits = isLong ? RARE : inline.always(readCommonCell(start, length, inline.always(checksDigits(column))));
  if (traits === RARE) {
    if (requestedType === ANY && (isLong || isSurelyText(start, length))) return TEXT;
    traits = readOtherSpelling(start, length, column, requestedType);
  }
  if (traits === RARE || (requestedType !== ANY && !inline.always(surelyFits(traits, column, requestedType))))
    return askHost(start, length, column, index);
  store<f64>(value, float, VALUE_FLOAT);
  store<i64>(value, integer, VALUE_INTEGER);
  return traits;
}

/** Reads a cell of a column that must or may hold times. Returns its details, or 0 if it is a gap or no time. */
function readTimeCell(start: usize, length: u32, column: usize, index: u32, requestedType: i32): u32 {
  const options = <i32>load<u8>(column, COLUMN_OPTIONS);
  const isMonthFirst = (options & READS_MONTH_FIRST) !== 0;
  const details = readTime(
    start,
    length,
    isMonthFirst,
    (options & HAS_DATE_ORDER) !== 0,
    requestedType === MUST_BE_TIME,
  );
  if (!details || (requestedType === MUST_BE_DATE && (unit !== DAYS || details & WITH_ZONE))) return 0;
  if (requestedType === ANY && mayBeVersion(start, length)) return 0;
  // A date can also be a missing-value token, and eight digits are a number unless a time was asked for.
  const hasSpaces = isPadding(byteAt(start)) || isPadding(byteAt(start + length - 1));
  if (
    length <= DIGITS_OF_A_DATE ||
    hasSpaces ||
    mayBeLongToken(start) ||
    (checksTokensFirst && requestedType === MUST_BE_TIME)
  ) {
    const traits = readCell(start, length, column, index, ANY);
    if (traits & GAP || (traits & INTEGER && requestedType === ANY)) return 0;
  }
  keepMax(column, COLUMN_FINEST_UNIT, unit);
  return details;
}

/** Stores the last cell that was read. kernel/row-groups.ts shows the bytes of each storage. */
function storeValue(storage: i32, target: usize, row: u32, rows: u32, isGap: bool): void {
  if (storage === AS_FLOAT) store<f64>(target + row * 8, load<f64>(value, VALUE_FLOAT));
  else if (storage === AS_BOOLEAN) store<u8>(target + row, isGap ? <u8>BOOLEAN_GAP : load<u8>(value, VALUE_INTEGER));
  else if (storage >= AS_TIME) {
    store<f64>(target + row * 8, isGap ? NaN : seconds);
    store<u32>(target + rows * 8 + row * 4, isGap ? 0 : nanoseconds);
  } else if (storage >= AS_INTEGER) {
    store<i64>(target + row * 8, isGap ? 0 : load<i64>(value, VALUE_INTEGER));
    if (storage === AS_MASKED_INTEGER) store<u8>(target + rows * 8 + row, <u8>isGap);
  }
}

/** Cells that are no times may be one placeholder among them, until there is a second kind. */
function isKnownNotTimes(column: usize): bool {
  return load<u32>(column, COLUMN_NON_TIME_TOKEN) === <u32>SEVERAL_TOKENS;
}

export function markTypeError(row: u32, index: u32): void {
  const record = rowRecords + rowInGroup(row) * ROW_SIZE;
  if (!load<u32>(record, ROW_TYPE_ERROR)) store<u32>(record, index + 1, ROW_TYPE_ERROR);
}

/**
 * Adds a column's cells to its record and, unless it is kept as text, writes their values at `target`.
 * Marks the rows whose cell does not fit a requested type, and returns how many.
 */
export function readValues(firstCell: usize, stride: usize, rows: u32, column: usize, index: u32, target: usize): u32 {
  const storage = <i32>load<u8>(column, COLUMN_STORAGE);
  const requestedType = <i32>load<u8>(column, COLUMN_REQUESTED_TYPE);
  const seeksSmallerType = (load<u8>(column, COLUMN_OPTIONS) & SEEKS_SMALLER_TYPE) !== 0;
  let triesTimes =
    requestedType >= MUST_BE_TIME || (seeksSmallerType && requestedType === ANY && !isKnownNotTimes(column));
  if (requestedType === MUST_BE_TEXT || (isKnownText(column) && !triesTimes)) return 0;
  const takesPlainPath = storage === AS_FLOAT && !checksTokensFirst;
  let loop = traitsOf(column) & FRACTION ? SHORT_DECIMALS : INTEGERS;
  let typeErrors: u32 = 0;

  for (let row: u32 = 0; row < rows; row++) {
    let cell = firstCell + <usize>row * stride;
    if (detailsOf(column) & STRAY && traitsOf(column) & TEXT && !triesTimes)
      row += skipWords(cell, stride, rows - row, column);
    else if (takesPlainPath) {
      const from = target + row * 8;
      const end = target + rows * 8;
      let out: usize = 0;
      if (loop === INTEGERS) out = readIntegers(cell, stride, column, from, end);
      else if (loop === SHORT_DECIMALS) out = readShortDecimals(cell, stride, column, from, end);
      else out = readLongDecimals(cell, stride, column, from, end);
      inline.always(addPlainNumbers(column, plainTraits));
      if (seeksSmallerType || plainTraits & GAP) count(column, COLUMN_GAPS, findFloatExtremes(from, out, 8));
      if (seeksSmallerType) noteRange(column, load<f64>(extremes), load<f64>(extremes, 16));
      row = <u32>(out - target) >> 3;
    } else if (storage === AS_BOOLEAN && traitsOf(column) & BOOLEAN && !triesTimes && !checksTokensFirst)
      row += readBooleans(cell, stride, rows - row, column, target + row);
    if (row === rows) break;
    cell = firstCell + <usize>row * stride;

    let start = <usize>load<u32>(cell);
    let length = load<u32>(cell, 4);
    if (length > <u32>CELL_LENGTH) {
      const isShort = <u32>(length & CELL_LENGTH) <= LONGEST_ENCODED;
      length = isShort ? decodeCell(start, length, decoded, true) : LONGEST_ENCODED;
      if (isShort) start = decoded;
    }
    const time =
      triesTimes && length <= <u32>LONGEST_VALUE ? readTimeCell(start, length, column, index, requestedType) : 0;
    let traits = time
      ? TEXT
      : inline.always(readCell(start, length, column, index, requestedType >= MUST_BE_TIME ? ANY : requestedType));
    let details = time ? time : load<u32>(value, VALUE_DETAILS);
    const isGap = traits === GAP;
    if (!time && !isGap) {
      if (requestedType >= MUST_BE_TIME) traits |= TYPE_ERROR;
      else if (triesTimes) {
        details |= NOT_TIME;
        addToken(column + COLUMN_NON_TIME_TOKEN, start, min<u32>(length, LONGEST_VALUE));
        triesTimes = !isKnownNotTimes(column);
      }
    }
    if (traits & TYPE_ERROR || (isGap && load<u8>(column, COLUMN_OPTIONS) & REQUIRES_VALUE)) {
      markTypeError(row, index);
      typeErrors++;
      continue;
    }
    inline.always(storeValue(storage, target, row, rows, isGap));

    if (traits & (INTEGER | FRACTION)) {
      // The current fast loop could not parse this number, so the next cells go to a more general one.
      if (requestedType !== MUST_BE_INTEGER) loop++;
      if (seeksSmallerType) noteRange(column, load<f64>(value, VALUE_FLOAT), load<f64>(value, VALUE_FLOAT));
    } else if (isGap) count(column, COLUMN_GAPS, 1);
    else if (traits & (TEXT | BOOLEAN) && !(details & UNDERFLOW)) details |= STRAY;
    inline.always(addCell(column, index, row, traits, details, storage <= AS_EXACT_BYTES));
    if (!(details & STRAY)) continue;
    countStray(column, start, length);
    if (isKnownText(column) && !triesTimes) break;
    if (!time || storage < AS_TIME || (requestedType === MUST_BE_DATE && length > DATE_LENGTH)) continue;
    const next = row + 1;
    row += readTimesLike(
      start,
      length,
      cell + stride,
      stride,
      rows - next,
      column,
      target + next * 8,
      target + rows * 8 + next * 4,
    );
  }

  if (load<u8>(column, COLUMN_PRECISION) && !typeErrors)
    noteNarrowLosses(firstCell, stride, rows, column, index, target);
  return typeErrors;
}
