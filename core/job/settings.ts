import * as v from "valibot";
import { CODES } from "./codes.ts";
import { ALL_TYPES, type ColumnType, isColumnType } from "./column-types.ts";
import { DELIMITER_RULE, isDelimiter, readDelimiter } from "./delimiters.ts";
import { MAX_HEADER_LINES } from "./limits.ts";

const TEXT_ENCODINGS = ["vlen", "fixed", "packed"] as const;
export type TextEncoding = (typeof TEXT_ENCODINGS)[number];

/** A Frictionless Table Schema, as JSON gives it. */
export interface TableSchema {
  readonly fields: readonly ({ readonly name: string } & Readonly<Record<string, unknown>>)[];
  readonly [property: string]: unknown;
}

/** How a setting is spelled on the command line, and how the flag's text becomes its value. */
export interface Flag {
  readonly flag: string;
  readonly help: string;
  /** A flag that gives `false`, with its help. */
  readonly negation?: readonly [flag: string, help: string];
  /** `list` is comma-separated, `repeated` gathers each use, `pairs` gathers NAME=VALUE, `bytes` takes `64M`. */
  readonly reads?: "list" | "repeated" | "pairs" | "integer" | "bytes" | "json file";
}

function setting<Schema extends v.GenericSchema>(schema: Schema, flag: Flag) {
  return { ...v.optional(schema), ...flag };
}

const oneOf = <const Options extends readonly string[]>(options: Options) =>
  v.picklist(options, `must be one of ${options.join(", ")}`);
const wellFormed = v.check((text: string) => text.isWellFormed(), "must be well-formed Unicode");
const matching = (pattern: RegExp, message: string) => v.pipe(v.string(message), v.regex(pattern, message), wellFormed);
const atLeast = (least: number, message = `must be a whole number, ${least} or more`) =>
  v.pipe(v.number(message), v.safeInteger(message), v.minValue(least, message));
const yesOrNo = v.boolean("must be true or false");
const texts = v.array(v.pipe(v.string("must be a list of strings"), wellFormed), "must be a list of strings");
const names = v.pipe(texts, v.nonEmpty("must name at least one column"));
const columnName = matching(
  /^(?!\.\.?$)(?! )[^/\0]{1,1024}(?<! )$/,
  "must be a name for a column, with no slash in it",
);
const GLOB_MESSAGE = "must be a glob such as *.tsv, or a list of them";
const CENTURY_MESSAGE = "must be the first of a hundred years, such as 1900 or 1950";
const CODE_MESSAGE = "must be a list of the codes that --strict names, such as doubtful-header";
const glob = matching(/^.{1,4096}$/s, GLOB_MESSAGE);

// Not v.record, which drops keys such as "constructor": any text can name a column.
const typesByName = v.custom<Readonly<Record<string, ColumnType>>>(
  (value) =>
    typeof value === "object" && value !== null && !Array.isArray(value) && Object.values(value).every(isColumnType),
  `must give each name one of ${ALL_TYPES}`,
);

/** Every setting, defined once for the flags, the library, the construct's props and `tsv2h5.json`. */
export const SETTINGS = {
  /**
   * Up to 16 bytes, such as `::` or `\x01`; or `tab`, `comma`, `semicolon`, `pipe`, `space`, or `whitespace` for runs of
   * spaces and tabs. Sniffed by default.
   */
  delimiter: setting(v.pipe(v.string(DELIMITER_RULE), wellFormed, v.check(isDelimiter, DELIMITER_RULE)), {
    flag: "-d, --delimiter <characters>",
    help: "tab, comma, semicolon, pipe, space, whitespace, or characters such as :: or \\x01 (default: sniffed)",
  }),
  /** Whether row one names the columns. Sniffed by default. */
  header: setting(yesOrNo, {
    flag: "--header",
    help: "row one names the columns (default: sniffed)",
    negation: ["--no-header", "row one is data"],
  }),
  /** How many lines the header takes. The first gives the names, and the others are kept with each column. */
  headerLines: setting(v.pipe(atLeast(1), v.maxValue(MAX_HEADER_LINES, `must be ${MAX_HEADER_LINES} or less`)), {
    flag: "--header-lines <n>",
    help: "lines in the header: the names, then units or the like (default: 1)",
    reads: "integer",
  }),
  /** A name for every column, in place of the header's or the default ones. */
  columns: setting(names, { flag: "--columns <a,b>", help: "a name for every column", reads: "list" }),
  /** `csv`: quotes wrap cells. `none`: quotes are data. `auto`, the default: the whole file decides. */
  quotes: setting(oneOf(["auto", "none", "csv"]), {
    flag: "--quotes <auto|none|csv>",
    help: "whether quotes wrap cells or are data (default: auto)",
  }),
  /** The character that wraps cells: `"` by default. */
  quoteChar: setting(matching(/^(?![\\A-Za-z\d])[!-~]$/, "must be one ASCII punctuation mark other than a backslash"), {
    flag: "--quote-char <character>",
    help: 'the character that wraps cells (default: ")',
  }),
  /**
   * `backslash` reads `\t`, `\n`, `\"` and the like as escapes, and `quotes` only `\"` and `\\`. By default backslashes
   * are data, except in a CSV whose quotes make sense only as `quotes` reads them.
   */
  escapes: setting(oneOf(["none", "quotes", "backslash"]), {
    flag: "--escapes <none|quotes|backslash>",
    help: 'read \\", or also \\t and \\n, as escapes (default: only a \\" that must be one)',
  }),
  /** Whether the spaces that open a cell are dropped. By default they are in a CSV that has them before a quoted cell. */
  skipInitialSpace: setting(yesOrNo, {
    flag: "--skip-initial-space",
    help: "drop the spaces that open a cell (default: if a quoted cell has any)",
    negation: ["--no-skip-initial-space", "keep them"],
  }),
  /**
   * Whether the file is several joined end to end, so that repeats of the header and byte-order marks that open a line are
   * skipped. By default they are, except for a repeat that could be data.
   */
  concatenated: setting(yesOrNo, {
    flag: "--concatenated",
    help: "skip every repeat of the header (default: where it cannot be data)",
    negation: ["--no-concatenated", "keep repeats of the header, and byte-order marks that open a line"],
  }),
  /** The decimal mark. Once it is given, the other mark may group thousands. */
  decimal: setting(v.picklist([".", ","], 'must be "." or ","'), {
    flag: "--decimal <character>",
    help: 'the decimal mark, "." or ","; the other may then group thousands',
  }),
  /** A WHATWG encoding label, such as `windows-1252`. UTF-8 by default; a byte-order mark overrides both. */
  encoding: setting(v.string("must be the name of an encoding"), {
    flag: "--encoding <name>",
    help: "such as windows-1252, utf-16le or shift_jis (default: utf-8)",
  }),
  /** Globs that choose among an archive's members, such as `*.tsv`. An input that is no archive is read as it is. */
  member: setting(v.union([glob, v.pipe(v.array(glob), v.nonEmpty(GLOB_MESSAGE))], GLOB_MESSAGE), {
    flag: "--member <glob>",
    help: "read only these members of a zip or tar archive (repeatable)",
    reads: "repeated",
  }),
  /** How many lines stand above the table. Giving it turns off the search for a preamble. */
  skipLines: setting(atLeast(0), {
    flag: "--skip-lines <n>",
    help: "lines above the table (default: titles and # lines are found)",
    reads: "integer",
  }),
  /** How many lines stand below the table. Empty lines at the very end do not count. */
  skipFooter: setting(atLeast(0), {
    flag: "--skip-footer <n>",
    help: "lines below the table (default: a closing count of rows is found)",
    reads: "integer",
  }),
  /**
   * Whether rows with nothing in any cell are skipped. By default only those that close the file are, as a spreadsheet
   * leaves them.
   */
  skipEmptyRows: setting(yesOrNo, {
    flag: "--skip-empty-rows",
    help: "skip every row whose cells are all empty (default: those that close the file)",
    negation: ["--no-skip-empty-rows", "keep them all"],
  }),
  /** The name of one more column, which numbers the blocks of rows that empty lines separate, from 1. */
  blockColumn: setting(columnName, {
    flag: "--block-column <name>",
    help: "add a column that numbers the blocks of rows between empty lines",
  }),
  /** Lines that start with this character are skipped, wherever they stand. */
  comment: setting(matching(/^(?!["\\])[!-~]$/, "must be one ASCII character other than a quote or backslash"), {
    flag: "--comment <character>",
    help: "skip every line that starts with this character",
  }),
  /** Tokens that mean a missing number, besides the usual ones. With `compact` they mean missing text too. */
  nulls: setting(texts, {
    flag: "--null <token>",
    help: "one more token for a missing number, and with --compact for missing text (repeatable)",
    reads: "repeated",
  }),
  /**
   * A Frictionless Table Schema. Every output then has its fields as columns, in its order and with its types, and a cell
   * that does not fit makes a bad row.
   */
  schema: setting(
    v.custom<TableSchema>(
      (value) => typeof value === "object" && value !== null,
      "must be the schema itself, as an object",
    ),
    {
      flag: "--schema <file>",
      help: "hold the table to this Frictionless Table Schema, such as tsv2h5 schema prints",
      reads: "json file",
    },
  ),
  /** Types by column name, position or range. A cell that does not fit makes a bad row. */
  types: setting(typesByName, {
    flag: "--type <name=type>",
    help: "text, category, bool, [u]int8 to [u]int64, float16 to float64, nullable-bool, nullable-[u]int8 to 64, date, timestamp, a vector such as float32[384], or a list such as list<int32> or list<text> (repeatable)",
    reads: "pairs",
  }),
  /** Which of the day and the month comes first in dates such as `01/02/2024`. By default the whole column shows it. */
  dateOrder: setting(oneOf(["dmy", "mdy"]), {
    flag: "--date-order <dmy|mdy>",
    help: "how to read 01/02/2024 (default: as the column's other dates show)",
  }),
  /** The first of the hundred years that a year of two digits can be. By default they run from 1969 to 2068. */
  century: setting(v.pipe(atLeast(100, CENTURY_MESSAGE), v.maxValue(9900, CENTURY_MESSAGE)), {
    flag: "--century <year>",
    help: "read years of two digits as the hundred from this one on, such as 1900 (default: 1969)",
    reads: "integer",
  }),
  /** What a number in a `timestamp` column counts since 1970. By default its size must show that. */
  epoch: setting(oneOf(["s", "ms", "us", "ns"]), {
    flag: "--epoch <s|ms|us|ns>",
    help: "what numbers in a timestamp column count since 1970 (default: as their size shows)",
  }),
  /** What separates the elements of a `list<text>` that is no JSON. By default the whole column shows it. */
  listSeparator: setting(oneOf(["comma", "space"]), {
    flag: "--list-separator <comma|space>",
    help: "what separates the elements of a list<text> that has no quotes (default: as the column shows)",
  }),
  /** Store every column as text, except those given a type or put in a matrix. */
  allText: setting(yesOrNo, { flag: "--all-text", help: "store every column as text" }),
  /** `stop`, the default; `skip`, which writes a rejects file; or `pad`, which fills short rows with empty cells. */
  badRows: setting(oneOf(["stop", "skip", "pad"]), {
    flag: "--bad-rows <stop|skip|pad>",
    help: "stop, skip to a rejects file, or pad short rows (default: stop)",
  }),
  /** Fail on any warning, and write no output. */
  strict: setting(yesOrNo, { flag: "--strict", help: "fail on any warning, and write no output" }),
  /** The codes of the warnings that `strict` lets pass. */
  allow: setting(v.array(v.picklist(CODES, CODE_MESSAGE), CODE_MESSAGE), {
    flag: "--allow <code>",
    help: "with --strict, let warnings with this code pass (repeatable)",
    reads: "list",
  }),
  /** The columns to keep, in this order: names, positions from 1, or ranges such as `3-7` and `9-`. */
  select: setting(names, { flag: "--select <a,b>", help: "keep these names, positions or ranges", reads: "list" }),
  /**
   * Whether folders such as `day=1` become columns. By default they do in a merge: those below the folder that was given,
   * and those in which the parts differ.
   */
  partitions: setting(yesOrNo, {
    flag: "--partitions",
    help: "make a column of every folder such as day=1 (default: in a merge, of those that tell the parts apart)",
    negation: ["--no-partitions", "make a column of none"],
  }),
  /** The name of one more column, which holds the path of each row's input. */
  sourceColumn: setting(columnName, { flag: "--source-column <name>", help: "add a column with each row's file" }),
  /** Convert only this many rows, from the start. What follows them is not checked, and has no say in the types. */
  limit: setting(atLeast(1), { flag: "--limit <n>", help: "convert only the first n rows", reads: "integer" }),
  /** Give each column its smallest exact storage, with gzip. Other settings win over it. */
  compact: setting(yesOrNo, { flag: "--compact", help: "store each column in its smallest exact type, with gzip" }),
  /** How text is stored: `vlen`, the default, `fixed` or `packed`. */
  strings: setting(oneOf(TEXT_ENCODINGS), {
    flag: "--strings <vlen|fixed|packed>",
    help: "how text is stored (default: vlen)",
  }),
  /** `gzip`, `gzip:LEVEL` with a level from 1 to 9, or `none`, the default. */
  compress: setting(matching(/^(none|gzip(:[1-9])?)$/, "must be gzip, gzip:1 to gzip:9, or none"), {
    flag: "--compress <gzip[:level]>",
    help: "deflate the datasets (default: none)",
  }),
  /** Columns to store as one 2-D dataset, each as `NAME=COLUMNS[:TYPE]`, such as `x=11-20:float32`. */
  matrix: setting(v.array(matching(/^[^=]+=./s, "must look like x=11-20:float32"), "must be a list of strings"), {
    flag: "--matrix <name=columns[:type]>",
    help: "store these columns as one 2-D dataset (repeatable)",
    reads: "repeated",
  }),
  /** Write an `.h5ad` file for anndata. */
  anndata: setting(yesOrNo, { flag: "--anndata", help: "write an .h5ad file for anndata" }),
  /** Store only the non-zeros of each matrix, as anndata's `csr_matrix`. */
  sparse: setting(yesOrNo, { flag: "--sparse", help: "store only the non-zeros of --matrix, or of --anndata's X" }),
  /** With `anndata` and `sparse`, the file's columns become the observations, and its rows the variables. */
  transpose: setting(yesOrNo, {
    flag: "--transpose",
    help: "with --anndata --sparse, make the file's columns the observations",
  }),
  /** Store the table as one compound dataset, `table`, with fixed-width text. `pandas.read_hdf` opens it. */
  records: setting(yesOrNo, { flag: "--records", help: "write one dataset of records, which pandas.read_hdf opens" }),
  /** The output's extension: `h5` by default, `h5ad` with `anndata`. */
  extension: setting(matching(/^\.?[A-Za-z\d]{1,16}$/, "must be letters and digits, such as hf5"), {
    flag: "--extension <h5>",
    help: "the output's extension (default: h5)",
  }),
  /** Bytes of input for each shard. It never changes the values in the output. */
  shardSize: setting(atLeast(1), {
    flag: "--shard-size <bytes>",
    help: "bytes of input for each shard, such as 64M (default: chosen from the file)",
    reads: "bytes",
  }),
};

/** In a bucket, the file that holds the settings for the tables in its folder and below. */
export const SETTINGS_FILE = "tsv2h5.json";

export const settingsSchema = v.strictObject(SETTINGS);

export type Settings = Readonly<v.InferOutput<typeof settingsSchema>>;

/** Settings that would mend or confirm what a message is about. `withRemedy` lays them over a job's own. */
export type Remedy = Settings;

export function delimiterOf({ delimiter }: Settings): string | undefined {
  return delimiter === undefined ? undefined : readDelimiter(delimiter);
}

export function textEncodingOf({ strings, records }: Settings): TextEncoding {
  return strings ?? (records ? "fixed" : "vlen");
}

const DEFAULT_GZIP_LEVEL = 4;

/** The deflate level, or 0 for no compression. */
export function gzipLevelOf({ compact, compress = compact ? "gzip" : "none" }: Settings): number {
  return compress === "none" ? 0 : Number(compress.split(":")[1] ?? DEFAULT_GZIP_LEVEL);
}

/** Whether the settings say that there is a header, or that there is none. */
export const givenHeader = ({ header, headerLines }: Settings): boolean | undefined =>
  headerLines === undefined ? header : true;

/** How many lines the settings put between the header's names and the rows. */
export const linesUnderNames = ({ headerLines = 1 }: Settings): number => headerLines - 1;

/** Whether empty text, and text that is one of `nulls`, is a missing value. A record has no way to say so. */
export const hasMissingText = ({ compact, records }: Settings): boolean => compact === true && !records;
