// Tells the kernel how a table is written.

import { quoteOf, WHITESPACE } from "../input/rows/syntax.ts";
import { missing } from "../job/required.ts";
import * as codes from "./assembly/codes.ts";
import type { Kernel } from "./instance.ts";
import type { ReadRequest } from "./request.ts";

const QUOTES = { none: codes.QUOTES_NONE, csv: codes.QUOTES_CSV, trial: codes.QUOTES_ON_TRIAL };
const NO_COMMENT = 256;

function optionsOf({ table: { syntax, watched, repeats }, settings }: ReadRequest): number {
  const options = [
    settings.badRows === "pad" && codes.PADS_ROWS,
    syntax.escapes === "backslash" && codes.ESCAPES_ALL,
    syntax.escapes === "quotes" && codes.ESCAPES_QUOTES,
    syntax.keepsDoubtfulPairs && codes.KEEPS_DOUBTFUL_PAIRS,
    settings.skipEmptyRows && codes.SKIPS_EMPTY_ROWS,
    settings.blockColumn !== undefined && codes.KEEPS_BLOCKS,
    syntax.delimiter === WHITESPACE && codes.SPLITS_AT_BLANKS,
    syntax.skipsInitialSpace && codes.SKIPS_INITIAL_SPACE,
    syntax.hasTrailingDelimiter && codes.DROPS_TRAILING_DELIMITER,
    !syntax.keepsMarks && codes.SKIPS_BYTE_ORDER_MARKS,
    repeats?.areSkipped && codes.SKIPS_HEADER_REPEATS,
    settings.escapes === undefined && codes.NOTICES_BACKSLASHES,
    watched.includes("initialSpace") && codes.WATCHES_INITIAL_SPACE,
    watched.includes("escapedQuote") && codes.WATCHES_ESCAPED_QUOTE,
    watched.includes("lastColumn") && codes.WATCHES_LAST_COLUMN,
  ];
  return options.reduce<number>((all, option) => all | (option || 0), 0);
}

interface EncodedHeader {
  readonly delimiter: string;
  readonly text: Buffer;
  /** For each cell, its start in the text and its length. */
  readonly records: Uint32Array;
}

/** Each shard loads the header, which may have many thousands of names. */
const encodedHeaders = new WeakMap<readonly string[], EncodedHeader>();

function encodeHeader(cells: readonly string[], delimiter: string): EncodedHeader {
  const known = encodedHeaders.get(cells);
  if (known?.delimiter === delimiter) return known;
  const records = new Uint32Array(2 * cells.length);
  let start = 0;
  for (const [index, cell] of cells.entries()) {
    const length = Buffer.byteLength(cell);
    records.set([start, length], 2 * index);
    start += length + Buffer.byteLength(delimiter);
  }
  const encoded = { delimiter, text: Buffer.from(cells.join(delimiter)), records };
  encodedHeaders.set(cells, encoded);
  return encoded;
}

/** Writes the header's records and text from `area` on, and returns where they end. */
function loadHeader(kernel: Kernel, cells: readonly string[], delimiter: string, area: number): number {
  const { text, records } = encodeHeader(cells, delimiter);
  const textStart = area + cells.length * codes.CELL_SIZE;
  kernel.growTo(textStart + text.length + codes.SLACK);
  kernel.bytes.set(text, textStart);
  const loaded = new Uint32Array(kernel.bytes.buffer, area, records.length);
  loaded.set(records);
  for (let word = 0; word < loaded.length; word += 2)
    loaded[word] = textStart + (loaded[word] ?? missing("a name's start"));
  kernel.exports.setHeader(area, cells.length, textStart, text.length);
  return textStart + text.length;
}

/** Returns the end of the memory that it has used, from `area` on. */
export function loadDialect(kernel: Kernel, request: ReadRequest, area: number): number {
  const { exports } = kernel;
  const { syntax, width, repeats } = request.table;
  const delimiter = syntax.delimiter === WHITESPACE ? " " : syntax.delimiter;
  const delimiterLength = kernel.bytes.write(delimiter, exports.delimiterBytes.value, codes.MAX_DELIMITER_BYTES);
  exports.setDialect(
    delimiterLength,
    syntax.newline.charCodeAt(0),
    quoteOf(syntax).charCodeAt(0),
    QUOTES[syntax.quotes],
    syntax.comment?.charCodeAt(0) ?? NO_COMMENT,
    width,
    optionsOf(request),
  );
  return loadHeader(kernel, repeats?.cells ?? [], delimiter, area);
}
