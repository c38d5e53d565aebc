// What a cell shows besides its traits, as the bits of a word of their own, up to `1 << 30`. Traits decide a column's
// type, and details decide its warnings. A column's details are the union of its cells'. The kernel compiles this file
// too: keep it to constants.

/** Neither a number nor a gap. */
export const STRAY = 1 << 0;
/** Digits with a leading zero, such as `007`, which are text on purpose. */
export const LEADING_ZERO = 1 << 1;
/** A number too close to zero for its type. */
export const UNDERFLOW = 1 << 2;
/** A number whose digits float64 cannot give back, or an integer that the type asked for would change. */
export const ROUNDED = 1 << 3;
export const NEGATIVE = 1 << 4;
/** Spelled as no code is: with over `MAX_CODE_PLACES` places, or with an exponent after a mark or with a sign. */
export const SCIENTIFIC = 1 << 5;
/** Two places or more, of which the first is 0, as in `3.05`. A counter after the mark would not start so. */
export const ZERO_AFTER_MARK = 1 << 6;
/** Two places or more, of which the last is 0, as in `2.10`. */
export const CLOSING_ZERO = 1 << 7;
/** Digits, an E and digits, as in `1E3`. */
export const BARE_EXPONENT = 1 << 8;
/** A plus and at least `FEWEST_PHONE_DIGITS` digits. */
export const PHONE_NUMBER = 1 << 9;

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

/** The details for which a column's first such cell is kept, so that a message can show it. */
export const SHOWN_DETAILS =
  STRAY |
  UNDERFLOW |
  ROUNDED |
  CLOSING_ZERO |
  BARE_EXPONENT |
  PHONE_NUMBER |
  DAY_FIRST |
  MONTH_FIRST |
  EITHER_ORDER |
  WITH_ZONE |
  WITHOUT_ZONE |
  TWO_DIGIT_YEAR |
  FAR_TIME;

export const FEWEST_PHONE_DIGITS = 7;
/** A column with more strays than this that start like numbers, as dates do, is text, and is looked at no further. */
export const MAX_NEAR_NUMBERS = 100;

// A decimal's shape is one bit, number `size × MAX_CODE_PLACES + places - 1`. Its size is the count of digits before its
// mark, up to `LARGEST_SIZE`, and 0 for a lone zero. Only decimals of one size can be equal.
export const MAX_CODE_PLACES = 4;
export const LARGEST_SIZE = 7;
/** The shapes with three digits before the mark, which diagnosis codes such as `250.0` and `250.00` have. */
export const THREE_DIGIT_SHAPES = 0xf << 12;

// Programs print a float64 with up to 17 digits. Where those reach this far past the point, the last two are noise.
export const MAX_PRINTED_DIGITS = 17;
export const NOISE_PLACES = 12;

/** Years of two digits from this one on are in the 1900s, and the others in the 2000s, as in POSIX. */
export const CENTURY_PIVOT = 69;
/** The seconds since 1970 of the first moment of the year 1, and of the year 10000. */
export const FIRST_SECOND = -62135596800.0;
export const END_SECOND = 253402300800.0;
/** The whole seconds on each side of 1970 that an int64 of nanoseconds surely reaches. */
export const MAX_NANOSECOND_SECONDS = 9223372035.0;
