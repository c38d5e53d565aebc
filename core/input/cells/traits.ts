// What a cell looks like, as the bits of one word, up to `1 << 15`. A column's traits are the union of its cells', so
// they come out the same however the file is cut. The kernel compiles this file too: keep it to constants.

/** No number, boolean or gap. It hides every other trait, since it alone decides the column's type. */
export const TEXT = 1 << 0;
export const INTEGER = 1 << 1;
/** Written with a decimal mark or an exponent, or infinite. */
export const FRACTION = 1 << 2;
/** Empty, or a missing-value token. */
export const GAP = 1 << 3;
export const BOOLEAN = 1 << 4;
/** An integer that float64 would round. */
export const INEXACT = 1 << 5;
/** A comma that can only be a decimal mark: `1,5`. */
export const COMMA = 1 << 6;
/** A point that can only be a decimal mark: `1.5`. */
export const POINT = 1 << 7;
/** A point that could also group thousands: `1.234`. */
export const POINT_OR_GROUP = 1 << 8;
/** Thousands are grouped, or may be: `1,234`, `1.234,5`. */
export const GROUPED = 1 << 9;
/** The cell does not fit the type that its column was given. */
export const TYPE_ERROR = 1 << 10;
/** Commas that surely group thousands, as in `1,234.5`. */
export const SURE_GROUPS = 1 << 11;

/** A longer cell is text, whatever it holds. */
export const LONGEST_VALUE = 1000;
