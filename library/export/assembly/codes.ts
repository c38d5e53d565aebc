// What the formatter and its driver, ../formatter.ts, agree on. Both compile this file: keep it to constants.

// Kinds of cell. Each but text is an element of the typed array of that name.
export const TEXT = 0;
export const BOOLEAN = 1;
export const INT8 = 2;
export const INT16 = 3;
export const INT32 = 4;
export const INT64 = 5;
export const UINT8 = 6;
export const UINT16 = 7;
export const UINT32 = 8;
export const UINT64 = 9;
export const FLOAT32 = 10;
export const FLOAT64 = 11;

// A block is one column, or a matrix's columns, for the rows of a batch. These are the offsets of its u32 fields.
export const BLOCK_KIND = 0;
export const BLOCK_COLUMNS = 4;
/** The address of the values, one whole row after another, or of the text. */
export const BLOCK_VALUES = 8;
/** The address of a byte for each row that says whether it is a gap, or 0. */
export const BLOCK_GAPS = 12;
/** For text: the addresses of each row's start and end within it. */
export const BLOCK_STARTS = 16;
export const BLOCK_ENDS = 20;
export const BLOCK_BYTES = 24;

/** The longest number, `-0.0000012345678901234567`, and the tab after it. */
export const LONGEST_NUMBER = 26;
/** The formatter reads and writes up to this far past the end of a cell. */
export const OVERRUN = 64;

/** The powers of ten that scale any float64 to 16 or 17 digits. */
export const LEAST_TEN = -292;
export const MAX_TEN = 324;
