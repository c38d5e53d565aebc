// Recognizes a file that is written like another. Sniffing takes longer than converting a small file, and a merge can
// have thousands.

import { KiB } from "../../job/limits.ts";
import type { Settings } from "../../job/settings.ts";
import { givenHeader } from "../../job/settings.ts";
import { byteOrderMarkLength, refuseBinary } from "../bytes/signatures.ts";
import { valueRules } from "../cells/cell.ts";
import { CR, LF, quoteOf } from "../rows/syntax.ts";
import { sniffNewline } from "./dialect/newline.ts";
import { judgeHeader } from "./header/header.ts";
import { isSentence } from "./header/header-votes.ts";
import type { ReadHead, Sniffed } from "./sniff.ts";

/** A sniffed file, to compare others with. */
export interface Model {
  readonly sniffed: Sniffed;
  /** Its bytes up to its first row, if they end with a whole header line. */
  readonly heading?: Buffer;
  /** Some rows of the table that it belongs to. */
  readonly rows: Sniffed["firstRows"];
}

const HEAD_BYTES = 8 * KiB;
const SPACE = 0x20;
const JUDGED_LINES = 6;

export async function modelOf(sniffed: Sniffed, readHead: ReadHead, rows: Model["rows"]): Promise<Model> {
  const heading = sniffed.names && (await readHead(sniffed.dataStart));
  return { sniffed, rows, ...(heading?.at(-1) === sniffed.syntax.newline.charCodeAt(0) && { heading }) };
}

/** Without `columns`, every header must be the same, so a part that lacks it can be told from one that has it. */
export const hasHeaderInEveryPart = (settings: Settings): boolean =>
  settings.columns !== undefined && givenHeader(settings) === true;

function isBlank(head: Buffer): boolean {
  const text = head.subarray(byteOrderMarkLength(head));
  return head.length < HEAD_BYTES && text.every((byte) => byte === LF || byte === CR || byte === SPACE);
}

/** Whether a file holds nothing, or only a few empty lines. */
export async function isEmptyFile(readHead: ReadHead): Promise<boolean> {
  return isBlank(await readHead(HEAD_BYTES));
}

/** Whether the first line is surely a row of the model's table, and no header, title or comment. */
function startsWithRow(head: Buffer, { sniffed: { syntax, width, names }, rows }: Model, settings: Settings): boolean {
  if (width === 1 || settings.skipLines !== undefined || hasHeaderInEveryPart(settings)) return false;
  if (byteOrderMarkLength(head) > 0 || sniffNewline(head) !== syntax.newline) return false;
  let end = 0;
  for (let count = 0; count < JUDGED_LINES; count++) end = head.indexOf(syntax.newline, end) + 1 || end;
  const lines = head.toString("utf8", 0, end).split(syntax.newline).slice(0, -1);
  const quote = syntax.quotes === "none" ? undefined : quoteOf(syntax);
  const unwrap = (cell: string): string =>
    quote && cell.startsWith(quote) && cell.indexOf(quote, 1) === cell.length - 1 ? cell.slice(1, -1) : cell;
  const [cells, ...below] = lines.map((line) => line.split(syntax.delimiter).map((cell) => unwrap(cell.trim())));
  if (cells?.length !== width || below.some((row) => row.length !== width)) return false;
  // A quote that is left opens a cell which this plain splitting has cut wrongly.
  if (cells.filter((cell) => cell !== "").length < 2 || cells.some((cell) => quote && cell.startsWith(quote)))
    return false;
  if (["#", syntax.comment].includes(lines[0]?.[0])) return false;
  if (settings.header === false) return true;
  // Judging prose takes long, and a table with no header does not gain one that is all sentences.
  if (!names && cells.every(isSentence)) return true;
  const { isHeader, isSure } = judgeHeader(cells, [...below, ...rows], valueRules(settings));
  return isSure && !isHeader;
}

/** The model's dialect, for the file `name`. */
function dialectLike(
  { syntax, corrections, watched, width, hints, footerRule, valuePositions }: Sniffed,
  name: string,
) {
  return {
    syntax,
    corrections,
    watched,
    ...(corrections.quotesAreData?.file === name && { quotesAreDataAt: corrections.quotesAreData.line }),
    width,
    hints,
    footerRule,
    valuePositions,
    isCloseCall: false,
    sampleHasQuotes: false,
    hasRows: true,
    firstRows: [],
    keptLines: [],
    findings: [],
  } satisfies Partial<Sniffed>;
}

/**
 * Describes a file that is empty, opens with the model's header, or opens with a row like the model's. Returns
 * undefined for any other file, and for one that may deserve a warning of its own: those must be sniffed.
 */
export async function sniffLike(
  model: Model,
  readHead: ReadHead,
  name: string,
  settings: Settings,
): Promise<Sniffed | undefined> {
  const { sniffed, heading } = model;
  const { syntax, names, repeats, headerLines, hasRule, gct, skippedLines, keptLines, dataStart, dataLine } = sniffed;
  const head = await readHead(dataStart + HEAD_BYTES);
  const dialect = dialectLike(sniffed, name);
  const withHeading = { ...dialect, ...(names && { names }), headerLines, hasRule, skippedLines, dataStart, dataLine };
  if (isBlank(head))
    return {
      ...withHeading,
      hasRows: false,
      dataStart: head.length,
      footerRule: { ...sniffed.footerRule, lines: undefined },
    };
  // Whether its own lines end in a delimiter shows only in its rows. Each Matrix Market file has its own sizes.
  if (syntax.hasTrailingDelimiter || sniffed.matrixMarket) return undefined;
  if (heading?.equals(head.subarray(0, heading.length))) {
    const sampleHasQuotes = heading.includes(quoteOf(syntax));
    const mayHaveRule = head.toString("latin1", dataStart, dataStart + 2) === "--";
    if (mayHaveRule) return undefined;
    const hasRows = !isBlank(head.subarray(dataStart));
    return { ...withHeading, ...(gct && { gct }), ...(repeats && { repeats }), keptLines, sampleHasQuotes, hasRows };
  }
  refuseBinary(head);
  if (!startsWithRow(head, model, settings)) return undefined;
  return { ...dialect, headerLines: [], hasRule: false, skippedLines: 0, dataStart: 0, dataLine: 1 };
}
