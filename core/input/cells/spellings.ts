// How a number is written, as the bits of a word of their own, up to `1 << 15`. A column's spellings are the union of
// its cells'. Zero shows no style, however it is written. The kernel compiles this file too: keep it to constants.

/** Digits alone: `12`. */
export const WHOLE = 1 << 0;
/** `12.` */
export const NOTHING_AFTER_MARK = 1 << 1;

// A decimal of up to `MAX_CODE_PLACES` places sets bit number 2 × its places, or the next bit if it ends in 0.
export const MAX_CODE_PLACES = 4;
/** `12.0` */
export const POINT_ZERO = 1 << 3;
/** The bits of decimals that do not end in 0, and of those with two places or more that do. */
export const SHORTEST_DECIMALS = 0b01_01_01_01_00;
export const PADDED_DECIMALS = 0b10_10_10_00_00;

/** `0.5` and `.5` */
export const ZERO_BEFORE_MARK = 1 << 10;
export const NOTHING_BEFORE_MARK = 1 << 11;
/** With a plus, as a phone number is, or with an exponent that has neither a mark nor a sign, as the well `1E3` is. */
export const LIKE_CODE = 1 << 12;
/** With a comma that separates no list: one in a negative number, before an exponent, or as in `3,05`. */
export const SURE_COMMA = 1 << 13;
/** As only an amount is written: negative, with many places, with groups of thousands, or with any other exponent. */
export const MEASURED = 1 << 15;
