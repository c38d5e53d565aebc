// Parses runs of ISO 8601 times that are spelled like one which times.ts has just read, called the model. Such a cell has
// digits where the model's date and clock have them, and the model's other bytes, so its zone and details are the model's.
import { MAX_NANOSECOND_SECONDS } from "../../input/cells/details";
import { GAP } from "../../input/cells/traits";
import { byteAt, COLON, COMMA_BYTE, LOWER_CASE, MINUS, POINT_BYTE, ZERO } from "./bytes";
import { DAY_SECONDS, daysSince1970, isInCalendar } from "./calendar";
import {
  COLUMN_FINEST_UNIT,
  COLUMN_GAPS,
  COLUMN_NEAR_NUMBERS,
  COLUMN_STRAY_TOKEN,
  COLUMN_STRAYS,
  SECONDS,
} from "./codes";
import { allowsGaps, count, traitsOf } from "./column-facts";
import { KEEP_LAST, nonDigits, tenTo, valueOfDigits } from "./digits";
import { mayBeLongToken } from "./strays";
import { LETTER_M, unitOf, zoneSeconds } from "./times";
import { addToken } from "./tokens";

export const DATE_LENGTH: u32 = 10;
const CLOCK_END: u32 = 19;
const LONGEST: u32 = 31;
/** A bit for each byte of `yyyy-mm-ddThh:mm:ss` that is no digit, the first byte's lowest. */
const SEPARATORS: u32 = 0b0010010010010010000;

/** Lanes of ones for the first `bytes` of a vector. */
function firstLanes(bytes: i32): v128 {
  return v128.not(v128.load(KEEP_LAST + 16 - bytes));
}

function digitLanes(bytes: v128, length: i32): v128 {
  return v128.and(i8x16.le_u(i8x16.sub(bytes, i8x16.splat(<i8>ZERO)), i8x16.splat(9)), firstLanes(length));
}

/** Returns where the digits of the model's date and clock end, or 0 if this loop cannot read its spelling. */
function digitsEnd(model: usize, length: u32): u32 {
  if (length > LONGEST || byteAt(model + 4) !== MINUS || byteAt(model + 7) !== MINUS) return 0;
  const stops = nonDigits(model, length);
  if (length === DATE_LENGTH) return (stops ^ SEPARATORS) & ((1 << DATE_LENGTH) - 1) ? 0 : DATE_LENGTH;
  if (length < CLOCK_END || (stops ^ SEPARATORS) & ((1 << CLOCK_END) - 1)) return 0;
  if (byteAt(model + 13) !== COLON || byteAt(model + 16) !== COLON) return 0;
  // AM and PM change what the hour means.
  for (let at = CLOCK_END; at < length; at++) if ((byteAt(model + at) | LOWER_CASE) === LETTER_M) return 0;
  const mark = length > CLOCK_END ? byteAt(model + CLOCK_END) : 0;
  const places = mark === POINT_BYTE || mark === COMMA_BYTE ? ctz(stops >> (CLOCK_END + 1)) : 0;
  return places > 9 ? 0 : CLOCK_END + (places ? 1 + places : 0);
}

/**
 * Stores the seconds and the nanoseconds of up to `maxCells` cells, which may be empty, and adds them to the column's
 * record. Returns how many it has read.
 */
export function readTimesLike(
  model: usize,
  length: u32,
  firstCell: usize,
  stride: usize,
  maxCells: u32,
  column: usize,
  allSeconds: usize,
  allNanoseconds: usize,
): u32 {
  const end = digitsEnd(model, length);
  if (!end) return 0;
  const places = end > CLOCK_END ? end - CLOCK_END - 1 : 0;
  const placeValue = tenTo(9 - places);
  // A cell's byte, minus that of `least`, may be as large as that of `spread`: 9 for a digit, and 0 for any other.
  const firstDigits = digitLanes(v128.load(model), end);
  const lastDigits = digitLanes(v128.load(model, 16), <i32>end - 16);
  const firstLeast = v128.bitselect(i8x16.splat(<i8>ZERO), v128.load(model), firstDigits);
  const lastLeast = v128.bitselect(i8x16.splat(<i8>ZERO), v128.load(model, 16), lastDigits);
  const firstSpread = v128.or(v128.and(firstDigits, i8x16.splat(9)), v128.not(firstLanes(length)));
  const lastSpread = v128.or(v128.and(lastDigits, i8x16.splat(9)), v128.not(firstLanes(<i32>length - 16)));
  const offset = zoneSeconds;
  const readsGaps = traitsOf(column) & GAP && allowsGaps(column);
  let finestUnit = load<u32>(column, COLUMN_FINEST_UNIT);
  // Every three places make the unit one step finer.
  const mayBeFiner = length > DATE_LENGTH && finestUnit < <u32>SECONDS + (places + 2) / 3;
  let lastDate: i64 = -1;
  let midnight: f64 = 0;

  let row: u32 = 0;
  let gaps: u32 = 0;
  for (let cell = firstCell; row < maxCells; row++, cell += stride) {
    if (load<u32>(cell, 4) !== length) {
      if (load<u32>(cell, 4) || !readsGaps) break;
      store<f64>(allSeconds + row * 8, NaN);
      store<u32>(allNanoseconds + row * 4, 0);
      gaps++;
      continue;
    }
    const start = <usize>load<u32>(cell);
    const first = i8x16.sub(v128.load(start), firstLeast);
    const last = i8x16.sub(v128.load(start, 16), lastLeast);
    const own = v128.and(first, firstDigits);
    const digits = i8x16.shuffle(own, v128.and(last, lastDigits), 0, 1, 2, 3, 5, 6, 8, 9, 11, 12, 14, 15, 17, 18, 4, 4);
    // The century, the year, the month, the day, the hour, the minute and the second.
    const pairs = i16x8.shr_u(i16x8.mul(digits, i16x8.splat(0x0a01)), 8);
    const misspelled = v128.or(i8x16.sub_sat_u(first, firstSpread), i8x16.sub_sat_u(last, lastSpread));
    if (v128.any_true(v128.or(misspelled, i16x8.sub_sat_u(pairs, i16x8(99, 99, 12, 31, 23, 59, 59, 0))))) break;

    const sums = i32x4.dot_i16x8_s(pairs, i16x8(100, 1, 0, 0, 3600, 60, 1, 0));
    const date = i64x2.extract_lane(pairs, 0);
    if (date !== lastDate) {
      const year = i32x4.extract_lane(sums, 0);
      const month = <i32>(date >> 32) & 0xffff;
      const day = <i32>(date >> 48);
      if (!inline.always(isInCalendar(year, month, day)) || mayBeLongToken(start)) break;
      midnight = <f64>inline.always(daysSince1970(year, month, day)) * DAY_SECONDS;
      if (abs(midnight) > MAX_NANOSECOND_SECONDS - 2 * DAY_SECONDS) break;
      lastDate = date;
    }
    const clock = i32x4.extract_lane(sums, 2) + i32x4.extract_lane(sums, 3) - offset;
    const nanoseconds = places ? <i32>(inline.always(valueOfDigits(start + end, places)) * placeValue) : 0;
    store<f64>(allSeconds + row * 8, midnight + <f64>clock);
    store<u32>(allNanoseconds + row * 4, nanoseconds);
    if (mayBeFiner) finestUnit = max(finestUnit, inline.always(unitOf(clock, nanoseconds)));
    inline.always(addToken(column + COLUMN_STRAY_TOKEN, start, length));
  }
  store<u32>(column, finestUnit, COLUMN_FINEST_UNIT);
  count(column, COLUMN_GAPS, gaps);
  count(column, COLUMN_STRAYS, row - gaps);
  count(column, COLUMN_NEAR_NUMBERS, row - gaps);
  return row;
}
