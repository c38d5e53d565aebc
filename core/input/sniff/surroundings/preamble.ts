// The lines above a table that can be told without knowing its delimiter.
import type { Settings } from "../../../job/settings.ts";
import { WHITESPACE } from "../../rows/syntax.ts";
import type { Head } from "../row-bounds.ts";
import { type MatrixMarketSizes, readMatrixMarket } from "./matrix-market.ts";

export interface Line {
  readonly start: number;
  readonly end: number;
  /** From 1. */
  readonly number: number;
}

/** What a GCT's second line declares. */
export interface GctShape {
  readonly line: number;
  readonly rows: number;
  /** In version 1.3, the lines under the header that describe the samples. */
  readonly sampleRows: number;
  /** How many columns name and describe a row, before the samples. */
  readonly leadingColumns: number;
}

export interface Opening {
  /** Where the first line that is not plainly preamble starts, and its number. */
  readonly start: number;
  readonly line: number;
  /** The last opening `#` lines: one may be the header. */
  readonly marked: readonly Line[];
  /** From a spreadsheet's `sep=;` line, or Matrix Market's banner. */
  readonly delimiter?: string;
  readonly gct?: GctShape;
  readonly matrixMarket?: MatrixMarketSizes;
}

const GCT_VERSION = /^#1\.[23][\s,;]*$/;
const GCT_SHAPE = /^\d+([\t,; ]\d+){1,3}[\s,;]*$/;
const MAX_DOUBTFUL = 200;
const MAX_KEPT = MAX_DOUBTFUL + 1;
const SEPARATOR_HINT = /^"?sep=([\t,;|])"?\s*$/i;

/** Whether a `#` line is a remark beyond doubt, and no row that happens to start with `#`. */
export function isPlainComment(text: string): boolean {
  return /^#([#! ]|\s*$)/.test(text);
}

function readGctShape(text: string, line: number): GctShape {
  // Version 1.2 gives two numbers. It has no sample rows, and one column of descriptions.
  const [rows = 0, , descriptions = 1, sampleRows = 0] = text.match(/\d+/g)?.map(Number) ?? [];
  return { line, rows, sampleRows, leadingColumns: 1 + descriptions };
}

export function readOpening({ bytes, isWhole }: Head, newline: string, from: number, settings: Settings): Opening {
  const { skipLines, comment } = settings;
  const sizes = skipLines === undefined ? readMatrixMarket({ bytes, isWhole }, newline, from) : undefined;
  if (sizes)
    return { start: sizes.start, line: sizes.line + 1, marked: [], delimiter: WHITESPACE, matrixMarket: sizes };
  const marks = [comment, skipLines === undefined ? "#" : undefined];
  const marked: Line[] = [];
  let [start, number, previous, doubtful] = [from, 1, "", 0];
  let delimiter: string | undefined;
  let gct: GctShape | undefined;
  while (start < bytes.length) {
    const end = bytes.indexOf(newline, start) + 1 || (isWhole ? bytes.length : 0);
    if (end === 0) break;
    const text = bytes.toString("latin1", start, Math.min(end, start + 256));
    if (number > (skipLines ?? 0) && !/^ *[\r\n]*$/.test(text)) {
      const hint = skipLines === undefined ? SEPARATOR_HINT.exec(text)?.[1] : undefined;
      if (marks.includes(text[0])) {
        // A long run of lines such as `#ff0000` is the table itself.
        const isCertain = isPlainComment(text) || text[0] === comment;
        doubtful = isCertain ? 0 : doubtful + 1;
        const first = doubtful > MAX_DOUBTFUL ? marked.at(-MAX_DOUBTFUL) : undefined;
        if (first)
          return { start: first.start, line: first.number, marked: marked.slice(0, -MAX_DOUBTFUL).slice(-MAX_KEPT) };
        marked.push({ start, end, number });
      } else if (hint !== undefined) delimiter = hint;
      else if (GCT_VERSION.test(previous) && GCT_SHAPE.test(text) && skipLines === undefined)
        gct = readGctShape(text, number);
      else break;
    }
    [start, number, previous] = [end, number + 1, text];
  }
  return {
    start,
    line: number,
    marked: marked.slice(-MAX_KEPT),
    ...(delimiter && { delimiter }),
    ...(gct && { gct }),
  };
}
