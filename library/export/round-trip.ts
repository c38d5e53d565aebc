// Which flags, if any, an export needs in order to convert back to the same values.

import { type ColumnType, definitionOf, type NumberArray } from "../../core/job/column-types.ts";
import { ConversionError } from "../../core/job/errors.ts";
import { MiB } from "../../core/job/limits.ts";
import { missing, required } from "../../core/job/required.ts";
import type { Settings } from "../../core/job/settings.ts";
import { bufferSource } from "../../core/job/source.ts";
import {
  COMMA,
  type FooterRule,
  FRACTION,
  INTEGER,
  joinTraits,
  LF,
  LONGEST_VALUE,
  readCell,
  readFooter,
  sniff,
  TEXT,
  typeOf,
  valueRules,
} from "../../core/parsing.ts";
import type { TextCells } from "../../core/reading.ts";
import type { Column } from "../reader/catalog.ts";
import type { Block } from "./formatter.ts";
import type { Observer } from "./tsv.ts";

const RULES = valueRules({});
/** As much of an export as the sniffer is shown, in whole pieces. */
const HEAD_BYTES = 4 * MiB;
const MAX_NAMED = 8;

/** From the fewest flags to the most. */
const OPENINGS: readonly (readonly [flags: readonly string[], settings: Settings])[] = [
  [[], {}],
  [["--header"], { header: true }],
  [["-d", "tab"], { delimiter: "tab" }],
  [["--header-lines", "1"], { headerLines: 1 }],
  [["--header", "-d", "tab"], { header: true, delimiter: "tab" }],
];
const SUREST_OPENING = ["--header", "-d", "tab", "--skip-lines", "0"];
/** Finds every last row that could be taken for a footer, whatever the start of the table shows. */
const ANY_FOOTER: FooterRule = { newline: "\n", lines: undefined, keepsCtrlZ: false, keepsCount: false };

const [ZERO, NINE] = [0x30, 0x39];
/** float64 holds every integer of this many digits. */
const EXACT_DIGITS = 15;

/** Whether a cell is a short integer with no sign and no leading zero, as most ids are. */
function isPlainInteger(bytes: Buffer, start: number, end: number): boolean {
  if (end === start || end - start > EXACT_DIGITS || (bytes[start] === ZERO && end - start > 1)) return false;
  for (let at = start; at < end; at++) {
    const byte = bytes[at] ?? missing("a byte of a cell");
    if (byte < ZERO || byte > NINE) return false;
  }
  return true;
}

function traitsOfText({ bytes, starts, ends }: TextCells, earlier: number): number {
  let traits = earlier;
  for (let row = 0; row < starts.length && traits !== TEXT; row++) {
    const [start, end] = [starts[row] ?? missing("a cell's start"), ends[row] ?? missing("a cell's end")];
    if (end - start > LONGEST_VALUE) return TEXT;
    const isPlain = isPlainInteger(bytes, start, end);
    traits = joinTraits(traits, isPlain ? INTEGER : readCell(bytes.toString("utf8", start, end), RULES).traits);
  }
  return traits;
}

/** Of numbers, all that matters is whether any is not NaN, and whether any is too large for int64. */
function traitsOfNumbers(values: NumberArray, first: number, step: number, earlier: number): number {
  if (values instanceof BigUint64Array) {
    const signed = new BigInt64Array(values.buffer, values.byteOffset, values.length);
    for (let at = first; at < signed.length; at += step) if ((signed[at] ?? missing("a cell")) < 0n) return TEXT;
    return earlier || INTEGER;
  }
  for (let at = first; at < values.length && earlier === 0; at += step) if (!Number.isNaN(values[at])) return FRACTION;
  return earlier;
}

/** Whether `convert` gives this type only when asked to. */
const isNeverInferred = (type: ColumnType): boolean =>
  definitionOf(type).kind === "time" ||
  definitionOf(type).kind === "list" ||
  definitionOf(type).valueType !== undefined;

/** Whether a column would come back as another kind of value. Narrow numbers only come back wider. */
function needsType(type: ColumnType, traits: number): boolean {
  if (isNeverInferred(type)) return true;
  if (definitionOf(type).kind !== "text") return traits === 0 || traits === TEXT;
  // Decimal commas in one column cast doubt on the points in the others.
  return typeOf(traits, undefined) !== "text" || (traits & COMMA) !== 0;
}

/** Neighbouring columns of one type as ranges of positions: `3-7=text`. */
function asRanges(typed: readonly { readonly position: number; readonly type: ColumnType }[]): string[] {
  const ranges: { first: number; last: number; type: ColumnType }[] = [];
  for (const { position, type } of typed) {
    const range = ranges.at(-1);
    if (range?.type === type && range.last === position - 1) range.last = position;
    else ranges.push({ first: position, last: position, type });
  }
  return ranges.map(({ first, last, type }) => `${first}-${last}=${type}`);
}

/** Node finds a pattern of up to this many bytes by its first one, which is several times as fast if that is rare. */
const SHORT_PATTERN = 7;

/** @param line with its line end */
function hasLine(text: Buffer, line: Buffer): boolean {
  const startsAt = (at: number): boolean => line.equals(text.subarray(at, at + line.length));
  const opening = Buffer.concat([Buffer.of(LF), line]).subarray(0, SHORT_PATTERN);
  for (let at = text.indexOf(opening); at >= 0; at = text.indexOf(opening, at + 1)) if (startsAt(at + 1)) return true;
  return startsAt(0);
}

/** Applies `convert`'s sniffing and type inference to an export as it is written. */
export class RoundTrip implements Observer {
  private readonly columns: readonly Column[];
  private readonly fileName: string;
  private readonly traits: number[];
  private readonly head: Buffer[] = [];
  private headBytes = 0;
  private lastPiece: Buffer = Buffer.alloc(0);
  private repeatsHeader = false;
  private hasDoubtfulQuotes = false;

  /** @param fileName its extension affects which delimiter is sniffed */
  constructor(columns: readonly Column[], fileName: string) {
    this.fileName = fileName;
    this.columns = columns;
    this.traits = columns.map(() => 0);
  }

  seeCells({ type, columns, cells }: Block, firstColumn: number): void {
    if (isNeverInferred(type)) return;
    for (let column = 0; column < columns; column++) {
      const earlier = this.traits[firstColumn + column] ?? missing("a column's traits");
      this.traits[firstColumn + column] =
        "bytes" in cells ? traitsOfText(cells, earlier) : traitsOfNumbers(cells.values, column, columns, earlier);
    }
  }

  seeText(piece: Buffer): void {
    const [header] = this.head;
    this.repeatsHeader ||= header !== undefined && hasLine(piece, header);
    this.lastPiece = piece;
    // A header alone would show the sniffer no row, however long it is.
    if (this.headBytes >= HEAD_BYTES && this.head.length > 1) return;
    this.head.push(piece);
    this.headBytes += piece.length;
  }

  seeDoubtfulQuotes(): void {
    this.hasDoubtfulQuotes = true;
  }

  async flags(): Promise<string[]> {
    const footer = await readFooter(bufferSource(this.lastPiece), { dataStart: 0, footerRule: ANY_FOOTER });
    const endsLikeFooter = footer.bytes > 0;
    return [
      ...(await this.openingFlags(endsLikeFooter ? { skipFooter: 0 } : {})),
      ...(endsLikeFooter ? ["--skip-footer", "0"] : []),
      ...(this.repeatsHeader ? ["--no-concatenated"] : []),
      ...(this.hasDoubtfulQuotes ? ["--quotes", "csv"] : []),
      ...this.typeFlags(),
    ];
  }

  private async openingFlags(closing: Settings): Promise<readonly string[]> {
    const head = Buffer.concat(this.head);
    for (const [flags, settings] of OPENINGS)
      if (await this.findsHeader(head, { ...settings, ...closing })) return flags;
    return SUREST_OPENING;
  }

  private async findsHeader(head: Buffer, settings: Settings): Promise<boolean> {
    try {
      const sniffed = await sniff(async (length) => head.subarray(0, length), this.fileName, settings);
      if (sniffed.names === undefined || sniffed.skippedLines > 0 || sniffed.syntax.delimiter !== "\t") return false;
      return !sniffed.hasRule && sniffed.width === this.columns.length;
    } catch (error) {
      if (error instanceof ConversionError) return false;
      throw error;
    }
  }

  private typeFlags(): string[] {
    const typed = this.columns
      .map(({ name, type }, at) => ({ name, type, position: at + 1 }))
      .filter(({ type }, at) => needsType(type, required(this.traits[at], "a column's traits")));
    const pairs = typed.length > MAX_NAMED ? asRanges(typed) : typed.map(({ name, type }) => `${name}=${type}`);
    return pairs.flatMap((pair) => ["--type", pair]);
  }
}
