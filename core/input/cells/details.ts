// What a cell shows besides its traits, as the bits of a word of their own, up to `1 << 30`. Traits say which
// types its cells fit, and details say the rest. A column's details are the union of its cells'. The kernel compiles this file
// too: keep it to constants.

/** Neither a number nor a gap. */
export const STRAY = 1 << 0;
/** Digits with a leading zero, such as `007`, which are text on purpose. */
export const LEADING_ZERO = 1 << 1;
/** A number too close to zero for its type. */
export const UNDERFLOW = 1 << 2;
/** A number whose digits float64 cannot give back, or an integer that the type asked for would change. */
export const ROUNDED = 1 << 3;
// These three only mark the cells that a message shows. style.ts derives them from a number's spellings.
/** Two places or more, of which the last is 0, as in `2.10`. */
export const CLOSING_ZERO = 1 << 4;
/** `2.0`, `2.` or `.5` */
export const OTHER_FORM = 1 << 5;
/** `+44` or `1E3` */
export const CODE_LIKE = 1 << 6;
export const SPELLING_DETAILS = CLOSING_ZERO | OTHER_FORM | CODE_LIKE;
/** In records, the text `nan`, which pandas takes for a missing value. */
export const NAN_AS_TEXT = 1 << 7;
/** Commas that may group thousands, as in `1,234`. Other cells must show that they do. */
export const OPEN_GROUPS = 1 << 8;
/** Groups that are read only where a type is asked for, as in `1 234`. */
export const ODD_GROUPS = 1 << 9;

// Times, in a column that is or may be one of times.
/** A filled cell that is no time. */
export const NOT_TIME = 1 << 10;
/** A date that can be read only day first, only month first, or both ways with different results. */
export const DAY_FIRST = 1 << 11;
export const MONTH_FIRST = 1 << 12;
export const EITHER_ORDER = 1 << 13;
export const WITH_ZONE = 1 << 14;
export const WITHOUT_ZONE = 1 << 15;
/** Its zone is not UTC, so storing it shifts it. */
export const SHIFTED = 1 << 16;
export const TWO_DIGIT_YEAR = 1 << 17;
/** Further from 1970 than an int64 of nanoseconds reaches. */
export const FAR_TIME = 1 << 18;
/** It has a time of day, even if that is midnight. */
export const WITH_CLOCK = 1 << 19;

/** Points that surely group thousands, as in `1.234,5`. */
export const POINT_GROUPS = 1 << 20;
/** A currency or percent sign; and one that differs from an earlier cell's. */
export const WITH_UNIT = 1 << 21;
export const OTHER_UNIT = 1 << 22;
/** An empty cell, in a column that is kept as text. */
export const EMPTY_TEXT = 1 << 23;

// Counts since 1970 whose unit was not given. The next three bits are for milliseconds, microseconds and nanoseconds.
export const COUNTS_SECONDS = 1 << 24;
export const ANY_COUNT = 15 << 24;
/** Its size leaves no doubt about its unit. */
export const SURE_COUNT = 1 << 28;

// Lists of text with no brackets. A column of lists has no times, so these use the same bits.
export const COMMA_IN_LIST = 1 << 24;
/** Between two words, and not beside a comma. */
export const SPACE_IN_LIST = 1 << 25;
export const SPACE_BEFORE_COMMA = 1 << 26;

/** The details for which a column's first such cell is kept, so that a message can show it. */
export const SHOWN_DETAILS =
  STRAY |
  UNDERFLOW |
  ROUNDED |
  SPELLING_DETAILS |
  NAN_AS_TEXT |
  OPEN_GROUPS |
  POINT_GROUPS |
  WITH_UNIT |
  OTHER_UNIT |
  NOT_TIME |
  DAY_FIRST |
  MONTH_FIRST |
  EITHER_ORDER |
  WITH_ZONE |
  WITHOUT_ZONE |
  TWO_DIGIT_YEAR |
  FAR_TIME;

/** In place of the hash of a column's one token, where its cells have more than one. */
export const SEVERAL_TOKENS = 1;
/** A column with more strays than this that start like numbers, as dates do, is text, and is looked at no further. */
export const MAX_NEAR_NUMBERS = 100;

// Programs print a float64 with up to 17 digits. Where those reach this far past the point, the last two are noise.
export const MAX_PRINTED_DIGITS = 17;
export const NOISE_PLACES = 12;

/** Unless the settings say otherwise, a year of two digits is one of the hundred from this one on, as in POSIX. */
export const USUAL_CENTURY = 1969;
/** The seconds since 1970 of the first moment of the year 1, and of the year 10000. */
export const FIRST_SECOND = -62135596800.0;
export const END_SECOND = 253402300800.0;
/** The whole seconds on each side of 1970 that an int64 of nanoseconds surely reaches. */
export const MAX_NANOSECOND_SECONDS = 9223372035.0;
/** The most text that one list may take. */
export const MAX_LIST_BYTES = 32 << 20;
