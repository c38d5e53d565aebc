// The Gregorian calendar, also for the years before it was introduced.
import { byteAt, LOWER_CASE } from "./bytes";

/** Each name takes `NAME_LENGTH` characters, which are 2 bytes each. */
const MONTH_NAMES =
  "january  february march    april    may      june     july     august   septemberoctober  november december ";
const NAME_LENGTH: usize = 9;
const SHORTEST_NAME: usize = 3;
/** The days before each month of a common year, and then the year's. */
const DAYS_BEFORE_MONTH: usize = memory.data<u16>([0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365]);
export const DAY_SECONDS = 86400;
const DAYS_BEFORE_1970 = 719162;

/** The month, from 1, whose English name starts with these letters; or 0. */
export function monthNamed(start: usize, length: usize): i32 {
  if (length < SHORTEST_NAME || length > NAME_LENGTH) return 0;
  for (let month = 0; month < 12; month++) {
    const name = changetype<usize>(MONTH_NAMES) + <usize>month * NAME_LENGTH * 2;
    let same: usize = 0;
    while (same < length && (byteAt(start + same) | LOWER_CASE) === byteAt(name + same * 2)) same++;
    if (same === length) return month + 1;
  }
  return 0;
}

function daysBefore(year: i32, month: i32): i32 {
  const isLeap = (year & 3) === 0 && (year % 100 !== 0 || year % 400 === 0);
  return <i32>load<u16>(DAYS_BEFORE_MONTH + <usize>(month - 1) * 2) + <i32>(isLeap && month > 2);
}

export function isInCalendar(year: i32, month: i32, day: i32): bool {
  if (year < 1 || month < 1 || month > 12 || day < 1) return false;
  return day <= 28 || day <= inline.always(daysBefore(year, month + 1)) - inline.always(daysBefore(year, month));
}

export function daysSince1970(year: i32, month: i32, day: i32): i32 {
  const years = <u32>year - 1;
  const beforeYear = years * 365 + years / 4 - years / 100 + years / 400;
  return <i32>beforeYear + inline.always(daysBefore(year, month)) + day - 1 - DAYS_BEFORE_1970;
}
