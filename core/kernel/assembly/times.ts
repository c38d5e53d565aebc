// Parses a date, with or without a time of day. input/cells/time.ts defines the spellings, and tests compare the two.
import {
  COUNTS_SECONDS,
  DAY_FIRST,
  EITHER_ORDER,
  END_SECOND,
  FAR_TIME,
  FIRST_SECOND,
  MAX_NANOSECOND_SECONDS,
  MONTH_FIRST,
  SHIFTED,
  SURE_COUNT,
  TWO_DIGIT_YEAR,
  WITH_CLOCK,
  WITH_ZONE,
  WITHOUT_ZONE,
} from "../../input/cells/details";
import {
  byteAt,
  COLON,
  COMMA_BYTE,
  isDigit,
  LETTER_T,
  LOWER_CASE,
  MINUS,
  PLUS,
  POINT_BYTE,
  SPACE,
  ZERO,
} from "./bytes";
import { DAY_SECONDS, daysSince1970, isInCalendar, monthNamed } from "./calendar";
import { DAYS, MICROSECONDS, MILLISECONDS, NANOSECONDS, SECONDS } from "./codes";
import { nonDigits, tenTo } from "./digits";

const SLASH: u32 = 0x2f;
const LETTER_A: u32 = 0x61;
export const LETTER_M: u32 = 0x6d;
const LETTER_P: u32 = 0x70;
const LETTER_Z: u32 = 0x7a;
const UTC: u32 = 0x637475;
const GMT: u32 = 0x746d67;
/** Returned by the functions here when the text does not match. No field of a time can have this value. */
const NONE = -1000000;

// The last time that was read, how far its zone is ahead of UTC, and the finest unit that it needs.
export let seconds: f64 = 0;
export let nanoseconds: i32 = 0;
export let zoneSeconds: i32 = 0;
export let unit: u32 = 0;

// The text that is left, and the details so far.
let at: usize = 0;
let end: usize = 0;
let details: u32 = 0;
/** How many digits the last number had. */
let digitCount: i32 = 0;

/** The first of the hundred years that a year of two digits can be. */
let century: i32 = 0;

/** How many digits of a second a count since 1970 has, or -1 if its size must show that. */
let epochPlaces: i32 = 0;

export function setTimeRules(firstYear: i32, places: i32): void {
  century = firstYear;
  epochPlaces = places;
}

function peek(): u32 {
  return at < end ? byteAt(at) : 0;
}

function takes(byte: u32): bool {
  const isNext = peek() === byte;
  at += <usize>isNext;
  return isNext;
}

function takesLetter(letter: u32): bool {
  return takes(letter) || takes(letter - LOWER_CASE);
}

/** Reads a number of `minDigits` to `maxDigits` digits, and leaves any further ones. */
function takeDigits(minDigits: i32, maxDigits: i32): i32 {
  let value = 0;
  let count = 0;
  for (; count < maxDigits && isDigit(peek()); count++) value = value * 10 + <i32>(byteAt(at++) - ZERO);
  digitCount = count;
  return count < minDigits ? NONE : value;
}

function isSeparator(byte: u32): bool {
  return byte === MINUS || byte === SLASH || byte === POINT_BYTE;
}

/** Skips up to two separators beside a month's name, and returns how many. */
function takeSeparators(): i32 {
  let count = 0;
  for (; count < 2 && (isSeparator(peek()) || peek() === SPACE || peek() === COMMA_BYTE); count++) at++;
  return count;
}

function takeMonthName(): i32 {
  const start = at;
  while ((peek() | LOWER_CASE) - LETTER_A < 26) at++;
  return monthNamed(start, at - start);
}

function takeYear(): i32 {
  const year = takeDigits(2, 4);
  if (digitCount !== 2) return digitCount === 4 ? year : NONE;
  details |= TWO_DIGIT_YEAR;
  return century + ((year + 100 - (century % 100)) % 100);
}

function daysOf(year: i32, month: i32, day: i32): i32 {
  return isInCalendar(year, month, day) && !isDigit(peek()) ? daysSince1970(year, month, day) : NONE;
}

function daysInOrder(year: i32, first: i32, second: i32, isMonthFirst: bool, hasOrder: bool): i32 {
  const dayFirst = daysOf(year, second, first);
  const monthFirst = daysOf(year, first, second);
  if (hasOrder || dayFirst === monthFirst) return isMonthFirst ? monthFirst : dayFirst;
  details |= monthFirst === NONE ? DAY_FIRST : dayFirst === NONE ? MONTH_FIRST : EITHER_ORDER;
  return dayFirst === NONE || (isMonthFirst && monthFirst !== NONE) ? monthFirst : dayFirst;
}

/** Returns the days since 1970. */
function takeDate(isMonthFirst: bool, hasOrder: bool): i32 {
  if (!isDigit(peek())) {
    const month = takeMonthName();
    takeSeparators();
    const day = takeDigits(1, 2);
    return takeSeparators() ? daysOf(takeYear(), month, day) : NONE;
  }
  const first = takeDigits(1, 8);
  const firstDigits = digitCount;
  if (firstDigits === 8) return daysOf(first / 10000, (first / 100) % 100, first % 100);
  const separator = peek();
  if (isSeparator(separator) && at + 1 < end && isDigit(byteAt(at + 1))) {
    at++;
    const second = takeDigits(1, 2);
    if (!takes(separator)) return NONE;
    if (firstDigits === 4) return daysOf(first, second, takeDigits(1, 2));
    return firstDigits <= 2 ? daysInOrder(takeYear(), first, second, isMonthFirst, hasOrder) : NONE;
  }
  takeSeparators();
  const month = takeMonthName();
  takeSeparators();
  return firstDigits <= 2 ? daysOf(takeYear(), month, first) : NONE;
}

/** Reads the digits after a second's mark into `nanoseconds`. Any past the ninth must be zeros. */
function takeFraction(): bool {
  if (!takes(POINT_BYTE) && !takes(COMMA_BYTE)) return true;
  nanoseconds = takeDigits(1, 9);
  if (nanoseconds === NONE) return false;
  for (let place = digitCount; place < 9; place++) nanoseconds *= 10;
  while (takes(ZERO));
  return true;
}

/** Returns the hour of the day, after any AM or PM. */
function takeAmOrPm(hour: i32): i32 {
  const start = at;
  takes(SPACE);
  const isLate = takesLetter(LETTER_P);
  if ((isLate || takesLetter(LETTER_A)) && takesLetter(LETTER_M))
    return hour >= 1 && hour <= 12 ? (hour % 12) + (isLate ? 12 : 0) : NONE;
  at = start;
  return hour <= 23 ? hour : NONE;
}

/** Returns the seconds since midnight. */
function takeClock(): i32 {
  const hasT = takesLetter(LETTER_T);
  const start = at;
  while (!hasT && at < start + 2 && (peek() === SPACE || peek() === COMMA_BYTE || peek() === COLON)) at++;
  if (!hasT && at === start) return NONE;
  const written = takeDigits(1, 2);
  const hasColons = takes(COLON);
  if (!hasColons && !hasT) return NONE;
  const minute = takeDigits(2, 2);
  let second = 0;
  if (!hasColons || takes(COLON)) {
    second = takeDigits(2, 2);
    if (!takeFraction()) return NONE;
  }
  const hour = takeAmOrPm(written);
  return hour < 0 || <u32>minute > 59 || <u32>second > 59 ? NONE : (hour * 60 + minute) * 60 + second;
}

/** Returns how many seconds the zone is ahead of UTC. */
function takeZone(): i32 {
  takes(SPACE);
  const word = (load<u32>(at) | 0x202020) & 0xffffff;
  const isNamed = at + 3 <= end && (word === UTC || word === GMT);
  if (isNamed) at += 3;
  if (isNamed ? at === end : takesLetter(LETTER_Z)) return 0;
  const isBehind = takes(MINUS);
  if (!isBehind && !takes(PLUS)) return NONE;
  const hours = takeDigits(isNamed ? 1 : 2, 2);
  const minutes = takes(COLON) || at < end ? takeDigits(2, 2) : 0;
  if (<u32>hours > 23 || <u32>minutes > 59) return NONE;
  return (hours * 60 + minutes) * (isBehind ? -60 : 60);
}

/** Reads all that is left as a count since 1970. Returns its details, 0 if it is out of range, or `NONE` if it is none. */
function takeCount(): i32 {
  const isNegative = takes(MINUS);
  const first = peek();
  let whole: u64 = 0;
  let digits = 0;
  for (; digits < 19 && isDigit(peek()); digits++) whole = whole * 10 + <u64>(byteAt(at++) - ZERO);
  if (!digits || !takeFraction() || at < end) return NONE;
  const isBySize = epochPlaces < 0;
  if (isBySize && (isNegative || first === ZERO || digits < 9 || digits % 3 === 2)) return NONE;
  const places = isBySize ? (digits / 3 - 3) * 3 : epochPlaces;
  const perSecond = tenTo(places);
  if (<i64>whole < 0 || nanoseconds % <i32>perSecond) return 0;
  const part = <i32>((whole % perSecond) * tenTo(9 - places)) + nanoseconds / <i32>perSecond;
  const size = <f64>(whole / perSecond);
  seconds = isNegative ? 0 - size - <f64>(part > 0) : size;
  nanoseconds = isNegative && part ? 1_000_000_000 - part : part;
  if (seconds < FIRST_SECOND || seconds >= END_SECOND) return 0;
  unit = unitOf(<i32>(<i64>seconds % DAY_SECONDS), nanoseconds);
  // Such a count lies between 2001 and 2033, and cannot be a date and an hour written as digits.
  const isSure = digits % 3 === 1 && first === ZERO + 1;
  const ofUnit = isBySize ? (COUNTS_SECONDS << (places / 3)) | (isSure ? SURE_COUNT : 0) : 0;
  return ofUnit | WITH_CLOCK | WITH_ZONE | (abs(seconds) > MAX_NANOSECOND_SECONDS ? FAR_TIME : 0);
}

export function unitOf(sinceMidnight: i32, part: i32): u32 {
  if (part === 0) return sinceMidnight % DAY_SECONDS === 0 ? DAYS : SECONDS;
  return part % 1000 ? NANOSECONDS : part % 1000000 ? MICROSECONDS : MILLISECONDS;
}

/** Whether a date looks like a version number, such as `2024.1.5`: year first, points, and a one-digit field. */
export function mayBeVersion(start: usize, length: u32): bool {
  return length < 10 && byteAt(start + 4) === POINT_BYTE && ctz(nonDigits(start, length)) === 4;
}

/**
 * Returns the cell's details, or 0 if it is no time.
 * @param isMonthFirst how to read a date that can be read in both orders
 * @param hasOrder whether every date must be read in that order
 * @param takesCounts whether a number may be a count since 1970
 */
export function readTime(start: usize, length: u32, isMonthFirst: bool, hasOrder: bool, takesCounts: bool): u32 {
  at = start;
  end = start + length;
  details = 0;
  nanoseconds = 0;
  while (takes(SPACE));
  while (end > at && byteAt(end - 1) === SPACE) end--;
  if (takesCounts) {
    const first = at;
    const ofCount = takeCount();
    if (ofCount !== NONE) return ofCount;
    at = first;
    nanoseconds = 0;
  }
  const days = takeDate(isMonthFirst, hasOrder);
  if (days === NONE) return 0;
  if (at < end) details |= WITH_CLOCK;
  const clock = at < end ? takeClock() : 0;
  if (clock === NONE) return 0;
  details |= at < end ? WITH_ZONE : WITHOUT_ZONE;
  const offset = at < end ? takeZone() : 0;
  seconds = <f64>days * DAY_SECONDS + <f64>(clock - offset);
  if (offset === NONE || at < end || seconds < FIRST_SECOND || seconds >= END_SECOND) return 0;
  zoneSeconds = offset;
  unit = unitOf(clock - offset, nanoseconds);
  return details | (offset ? SHIFTED : 0) | (abs(seconds) > MAX_NANOSECOND_SECONDS ? FAR_TIME : 0);
}
