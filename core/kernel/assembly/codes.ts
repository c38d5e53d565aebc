// Numbers that the kernel and its driver share. Both compile this file: keep it to constants.

// Why readRows returned.
export const AT_LIMIT = 0;
export const GROUP_FULL = 1;
export const ROW_UNFINISHED = 2;
export const QUOTE_UNFINISHED = 3;
export const WRONG_WIDTH = 4;
export const TEXT_AFTER_QUOTE = 5;
export const LF_AMONG_CR = 6;
// The codes from here on mean that the table must be read again in another dialect. See input/rows/corrections.ts.
export const QUOTES_ARE_DATA = 7;
export const INITIAL_SPACE = 8;
export const ESCAPED_QUOTE = 9;
export const LAST_COLUMN = 10;

// A dialect's options, as bits.
export const PADS_ROWS = 0x1;
export const ESCAPES_ALL = 0x2;
export const ESCAPES_QUOTES = 0x4;
export const SPLITS_AT_BLANKS = 0x8;
export const SKIPS_INITIAL_SPACE = 0x10;
export const DROPS_TRAILING_DELIMITER = 0x20;
export const SKIPS_BYTE_ORDER_MARKS = 0x40;
export const SKIPS_HEADER_REPEATS = 0x80;
export const NOTICES_BACKSLASHES = 0x100;
export const WATCHES_INITIAL_SPACE = 0x200;
export const WATCHES_ESCAPED_QUOTE = 0x400;
export const WATCHES_LAST_COLUMN = 0x800;
export const KEEPS_DOUBTFUL_PAIRS = 0x1000;
export const SKIPS_EMPTY_ROWS = 0x2000;
export const KEEPS_BLOCKS = 0x4000;

/** The longest delimiter that the settings allow, and the longest column name that the sniffer allows. */
export const MAX_DELIMITER_BYTES = 16;
export const LONGEST_NAME = 16384;

// How quotes are read. On trial, they are read as in CSV until a misplaced quote shows that they are data.
export const QUOTES_NONE = 0;
export const QUOTES_CSV = 1;
export const QUOTES_ON_TRIAL = 2;

// A column's storage: how its cells are kept in a row group. kernel/row-groups.ts shows the bytes.
export const AS_REFERENCE = 0;
/** Text end to end, with each NUL replaced by its symbol. */
export const AS_BYTES = 1;
/** Text end to end, with its NULs. */
export const AS_EXACT_BYTES = 2;
export const AS_FLOAT = 3;
export const AS_INTEGER = 4;
/** A gap is `BOOLEAN_GAP`. */
export const AS_BOOLEAN = 5;
export const AS_MASKED_INTEGER = 6;
/** Times, where a date that can be read in both orders is read day first, or month first. */
export const AS_TIME = 7;
export const AS_TIME_MONTH_FIRST = 8;
/** Lists, where text with no brackets is cut at commas, or at spaces. */
export const AS_LIST = 9;
export const AS_LIST_CUT_AT_SPACES = 10;

export const BOOLEAN_GAP = 2;

// The type that was requested for a column, or for its lists' elements. `ANY` means none: the type is inferred.
export const ANY = 0;
export const MUST_BE_TEXT = 1;
export const MUST_BE_BOOLEAN = 2;
export const MUST_BE_INTEGER = 3;
export const MUST_BE_FLOAT = 4;
export const MUST_BE_NUMBER = 5;
export const MUST_BE_TIME = 6;
export const MUST_BE_DATE = 7;

// A column's options, as bits.
export const TAKES_GAPS = 1;
/** Track the range of the column's integers, and whether its cells are all times, to choose a compact type. */
export const SEEKS_SMALLER_TYPE = 2;
/**
 * An ambiguous date is read month first. With `HAS_DATE_ORDER`, a date that is valid only in the other order is no
 * date.
 */
export const READS_MONTH_FIRST = 4;
export const HAS_DATE_ORDER = 8;
/** Look for the text `nan`. */
export const WATCHES_NAN = 16;
/** The column has no cells in the source, and holds the number of each row's block. */
export const NUMBERS_BLOCKS = 32;
/** A gap makes a bad row. */
export const REQUIRES_VALUE = 64;
/** Every row has the same cell. `COLUMN_POSITION` is the address of its record. */
export const IS_CONSTANT = 128;

/** The number readers give a cell's traits and spellings as one word, with the spellings this many bits up. */
export const SPELLINGS_SHIFT = 16;

// The finest unit that a column's times need.
export const DAYS = 0;
export const SECONDS = 1;
export const MILLISECONDS = 2;
export const MICROSECONDS = 3;
export const NANOSECONDS = 4;

// A column's record. The driver writes its settings, and the kernel adds its tallies, from `COLUMN_BYTES` on. For a
// shard to report a u32 tally, list it in kernel/column-tallies.ts.
export const COLUMN_POSITION = 0; // u32, in the source, from 0
export const COLUMN_STORAGE = 4; // u8
export const COLUMN_REQUESTED_TYPE = 5; // u8
export const COLUMN_PRECISION = 6; // u8, the bits that a narrow float type keeps, or 0
export const COLUMN_MATRIX = 7; // u8, 0 or one of the matrix codes below
export const COLUMN_MIN_ALLOWED = 8; // f64, the range of the requested type
export const COLUMN_MAX_ALLOWED = 16; // f64
export const COLUMN_UNDERFLOW_LIMIT = 24; // f64, the largest magnitude that a narrow float type turns to 0
export const COLUMN_BYTES = 32; // f64, bytes of all text
export const COLUMN_LONGEST = 40; // u32, bytes of the longest text
export const COLUMN_NULS = 44; // u32
export const COLUMN_TRAITS = 48; // u32
export const COLUMN_DETAILS = 52; // u32
export const COLUMN_SPELLINGS = 56; // u32
export const COLUMN_STRAY_TOKEN = 60; // u32, as tokens.ts keeps it
export const COLUMN_GAPS = 64; // u32
export const COLUMN_STRAYS = 68; // u32
export const COLUMN_NEAR_NUMBERS = 72; // u32
export const COLUMN_NON_ZEROS = 76; // u32, only in a matrix; a wide matrix has its total in its first column
export const COLUMN_MAX_INTEGER = 80; // u32; this and the next are 2 ** 32 - 1 if an integer needs over 32 bits
export const COLUMN_NEGATED_MIN = 84; // u32, the magnitude of the lowest negative integer, or 0
export const COLUMN_FINEST_UNIT = 88; // u32
export const COLUMN_NON_TIME_TOKEN = 92; // u32, the same for the filled cells that are no times
export const COLUMN_OPTIONS = 96; // u8, written by the driver
export const COLUMN_ELEMENT_BYTES = 97; // u8, written by the driver: of a list's number in a row group
export const COLUMN_KEEPS_DIGITS = 98; // u8, written by the driver: whether digits that float64 loses are looked for
export const COLUMN_NULL_TOKENS = 100; // u32, written by the driver: the offset of a list, or 0
export const COLUMN_ALLOWED = 104; // u32, likewise
export const COLUMN_VECTOR_LENGTH = 108; // u32, written by the driver: 0 for a list of any length
export const COLUMN_UNIT = 112; // u32, the UTF-8 of its currency or percent sign, or `SEVERAL_TOKENS`
export const COLUMN_ELEMENTS = 120; // f64, of all its lists
/** Not 128, at which a wide table's records would compete for a few lines of the processor's cache. */
export const COLUMN_SIZE = 136;

export const IN_DENSE_MATRIX = 1;
export const IN_WIDE_MATRIX = 2;
export const ENDS_WIDE_MATRIX = 3;
export const IN_SPARSE_MATRIX = 4;
export const ENDS_SPARSE_MATRIX = 5;
/** Bytes of a cell that may be non-zero while the kernel collects them, and of a non-zero in a row group. */
export const CANDIDATE_SIZE = 16;
export const NON_ZERO_SIZE = 12;

// What a cell may be, by its first byte.
export const STARTS_WORD = 0;
/** A word, unless it is a short missing-value token. */
export const STARTS_SHORT_TOKEN = 1;
/** May be a number or a short missing-value token, which the kernel recognizes by itself. */
export const STARTS_VALUE = 2;
/** May be a missing-value token of 8 bytes or more, which only the host recognizes. */
export const STARTS_LONG_TOKEN = 3;

// Where the host leaves a rare cell's value.
export const VALUE_FLOAT = 0; // f64
export const VALUE_INTEGER = 8; // i64
export const VALUE_DETAILS = 16; // u32
export const VALUE_UNIT = 20; // u32, as `COLUMN_UNIT`; for a list, the bytes of its elements' text
export const VALUE_SIZE = 24;

// What a reader of a list returns in place of its count of elements.
export const LIST_GAP = -1;
export const LIST_BAD = -2;
export const LIST_RARE = -3;
/** Before a column's lists in a row group: a u32 for their size with this header, and one that is 0. */
export const LIST_HEADER = 8;

// A dictionary's record, of u32s. The driver allocates its three areas.
export const DICTIONARY_TABLE = 0;
export const DICTIONARY_ENTRIES = 4; // a power of two; at most half are used
export const DICTIONARY_STARTS = 8; // where each value starts in the text, and then where the last one ends
export const DICTIONARY_TEXT = 12;
export const DICTIONARY_TEXT_ROOM = 16;
export const DICTIONARY_VALUES = 20;
export const DICTIONARY_LONGEST = 24;
export const DICTIONARY_SIZE = 32;
export const ENTRY_SIZE = 16;
/** How many cells one call looks up at most. */
export const DICTIONARY_BATCH = 512;

// A row's record.
export const ROW_START = 0; // u32
export const ROW_END = 4; // u32, at its line end
export const ROW_LINE = 8; // u32, lines before it
export const ROW_TYPE_ERROR = 12; // u32, 1 + the first column whose cell does not fit, or 0
export const ROW_BLOCK = 16; // u32, its block's number in the shard, from 1; only under `KEEPS_BLOCKS`
export const ROW_SIZE = 20;

// A cell's record: a u32 address, then a u32 length whose top bits are the flags below.
export const CELL_SIZE = 8;
/** How many records a row that is too wide may write past its own. */
export const SURPLUS_CELLS = 64;
export const CELL_LENGTH = 0x1fffffff;
export const HAS_NUL = 0x20000000;
export const NEEDS_DECODING = 0x40000000;

// Powers of five, as the top 128 bits of each.
export const MIN_POWER = -342;
export const MAX_POWER = 308;

/** The kernel reads and writes whole vectors, so every area of its memory has this many spare bytes on both sides. */
export const SLACK = 128;
