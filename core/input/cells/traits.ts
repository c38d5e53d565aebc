// What a cell looks like, as bits. A column's traits are those of all its cells together, so they come out the same
// however the file is cut. The kernel compiles this file too: keep it to constants.

/** No number, boolean or gap. It hides every other trait, since it alone decides the column's type. */
export const TEXT = 1;
export const INTEGER = 2;
/** Written with a decimal mark or an exponent, or infinite. */
export const FRACTION = 4;
/** Empty, or a missing-value token. */
export const GAP = 8;
export const BOOLEAN = 16;
/** An integer that float64 would round. */
export const INEXACT = 32;
/** A comma that can only be a decimal mark: `1,5`. */
export const COMMA = 64;
/** A point that can only be a decimal mark: `1.5`. */
export const POINT = 128;
/** A point that could also group thousands: `1.234`. */
export const POINT_OR_GROUP = 256;
/** Thousands are grouped, or may be: `1,234`, `1.234,5`. */
export const GROUPED = 512;
/** The cell does not fit the type that its column was given. */
export const TYPE_ERROR = 1024;

/** A longer cell is text, whatever it holds. */
export const LONGEST_VALUE = 1000;
