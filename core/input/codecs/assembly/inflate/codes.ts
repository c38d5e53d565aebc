// What the inflater and its driver must agree on. Both AssemblyScript and TypeScript read this file.

/** The size of the input area, and of the output area. */
export const AREA_BYTES = 256 * 1024;
/** Below this length, folding the text (see crc.ts) does not make its CRC faster. */
export const LEAST_FOLDED_BYTES = 8 * 1024;

// Why `inflate` returned.
export const GOES_ON = 0;
export const NEEDS_INPUT = 1;
export const OUTPUT_FULL = 2;
export const ENDED = 3;

// The rest are kinds of damage.
export const BAD_BLOCK_TYPE = 4;
export const BAD_STORED_LENGTH = 5;
export const TOO_MANY_SYMBOLS = 6;
export const BAD_HEADER_CODES = 7;
export const BAD_REPEAT = 8;
export const NO_END_CODE = 9;
export const BAD_LITERAL_CODES = 10;
export const BAD_DISTANCE_CODES = 11;
export const BAD_LITERAL = 12;
export const BAD_DISTANCE = 13;
export const TOO_FAR_BACK = 14;
