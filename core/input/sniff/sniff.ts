// Proposes how a table is written, from the start of its text.

import type { Finding } from "../../job/diagnostics.ts";
import { finding, present } from "../../job/diagnostics.ts";
import { ConversionError } from "../../job/errors.ts";
import { KiB, MAX_ROW_BYTES } from "../../job/limits.ts";
import { delimiterOf, type Settings } from "../../job/settings.ts";
import { byteOrderMarkLength, refuseBinary } from "../bytes/signatures.ts";
import { type CorrectionKind, type Corrections, withCorrection } from "../rows/corrections.ts";
import { CR, LF, quoteOf, type Syntax } from "../rows/syntax.ts";
import { type DelimiterChoice, sniffDelimiter } from "./dialect/delimiter.ts";
import { givenSyntax, syntaxWith } from "./dialect/dialect.ts";
import { dialectFindings, SPACES_AFTER_EACH } from "./dialect/dialect-messages.ts";
import { hasSpaceAfterEach } from "./dialect/marks-beside.ts";
import { sniffNewline } from "./dialect/newline.ts";
import { type ErrorHints, gatherErrorHints } from "./error-hints.ts";
import { AMPLE_HEAD, findTable, firstLineTooLong, isEvenWithoutQuotes } from "./find-table.ts";
import { recognizeJson } from "./json.ts";
import type { Head } from "./row-bounds.ts";
import type { Shape } from "./shape.ts";
import type { Repeats } from "./surroundings/extras.ts";
import { headWithoutFooter, lastLineOf } from "./surroundings/footer.ts";
import type { MatrixMarketSizes } from "./surroundings/matrix-market.ts";
import { type Opening, readOpening } from "./surroundings/preamble.ts";
import { linesAbove, type SkippedLine } from "./surroundings/skipped-lines.ts";
import { footerRuleOf, type Surroundings, surroundingsOf } from "./surroundings/surroundings.ts";
import { shapeFindings } from "./warnings.ts";

export interface Sniffed extends Surroundings {
  readonly syntax: Syntax;
  readonly width: number;
  /** The header's cells, one for each column. */
  readonly names?: readonly string[];
  /** Whether the first row could have been taken the other way, as a header or as data. */
  readonly isCloseCall: boolean;
  /** Whether the header or the first rows hold a quote. */
  readonly sampleHasQuotes: boolean;
  readonly hasRows: boolean;
  /** The first few rows, shortened, for `--dry-run` to show. */
  readonly firstRows: readonly (readonly string[])[];
  readonly skippedLines: number;
  /** The lines above its rows that were skipped unasked, and are not empty. */
  readonly keptLines: readonly SkippedLine[];
  /** Where the rows start: the byte, and the line from 1. */
  readonly dataStart: number;
  readonly dataLine: number;
  readonly repeats?: Repeats;
  readonly matrixMarket?: MatrixMarketSizes;
  /** What its rows have shown so far, and the kinds of correction that would still change how it is read. */
  readonly corrections: Corrections;
  readonly watched: readonly CorrectionKind[];
  /** The line of this file whose quote showed that quotes are data. */
  readonly quotesAreDataAt?: number;
  readonly hints: ErrorHints;
  readonly findings: readonly Finding[];
}

/** Returns the first `length` bytes of a file's UTF-8 text, or all there are. */
export type ReadHead = (length: number) => Promise<Buffer>;

const FIRST_HEAD = 64 * KiB;
const SHOWN_ROWS = 3;
const SHOWN_CHARACTERS = 200;

function describe(
  { bytes }: Head,
  shape: Shape,
  syntax: Syntax,
  settings: Settings,
): Omit<Sniffed, "corrections" | "watched"> {
  const { first, names, rows, width } = shape;
  const headerEnd = shape.rule ?? shape.headerLines.at(-1) ?? first;
  const dataStart = names ? headerEnd.end : first.start;
  return {
    syntax,
    width,
    ...(names && { names }),
    ...surroundingsOf(shape, syntax, settings),
    isCloseCall: shape.isCloseCall,
    sampleHasQuotes: bytes.subarray(first.start, (rows.at(-1) ?? first).end).includes(quoteOf(syntax)),
    hasRows: rows.length > 0,
    firstRows: rows.slice(0, SHOWN_ROWS).map(({ cells }) => cells.map((cell) => cell.slice(0, SHOWN_CHARACTERS))),
    skippedLines: first.linesBefore,
    keptLines: linesAbove(bytes, shape, syntax.newline, settings),
    dataStart,
    dataLine: (names ? headerEnd.linesAfter : first.linesBefore) + 1,
    hints: gatherErrorHints(shape, settings),
    findings: shapeFindings(shape, settings),
  };
}

function chooseDelimiter(
  head: Head,
  opening: Opening,
  syntax: Omit<Syntax, "delimiter">,
  name: string,
  settings: Settings,
): DelimiterChoice {
  const given = delimiterOf(settings) ?? opening.delimiter;
  if (given !== undefined) return { delimiter: given };
  const json = recognizeJson(head, opening.start);
  if (json) return json;
  // Where every line opens with `#`, the last is all there is to judge by.
  const lastMarked = opening.start === head.bytes.length ? opening.marked.at(-1) : undefined;
  return sniffDelimiter({ ...head, bytes: head.bytes.subarray(lastMarked?.start ?? opening.start) }, syntax, name);
}

/** Returns undefined if the head holds too few rows to judge by, so that the caller reads a longer one. */
async function sniffHead(
  withFooter: Head,
  name: string,
  settings: Settings,
  corrections: Corrections,
): Promise<Sniffed | undefined> {
  const newline = sniffNewline(withFooter.bytes);
  const head = headWithoutFooter(withFooter, footerRuleOf(newline, delimiterOf(settings), settings));
  const opening = readOpening(head, newline, byteOrderMarkLength(head.bytes), settings);
  const { delimiter, warning } = chooseDelimiter(head, opening, givenSyntax(newline, settings), name, settings);
  const attempt = { ...syntaxWith(delimiter, newline, settings, corrections), corrections };

  // Among word vectors, a quote is one of the words.
  const body = { ...head, bytes: head.bytes.subarray(opening.start) };
  const hasQuoteWord =
    delimiter === " " && (settings.quotes ?? "auto") === "auto" && /^" /m.test(body.bytes.toString("latin1"));
  if (hasQuoteWord && isEvenWithoutQuotes(body, attempt.syntax))
    return sniffHead(withFooter, name, { ...settings, quotes: "none" }, corrections);
  const { matrixMarket } = opening;
  if (matrixMarket && settings.anndata) {
    const remedy = "read it with anndata.io.read_mtx, or drop --anndata to store its entries as a table";
    throw new ConversionError(
      "input",
      `it is a Matrix Market file, whose lines are a matrix's entries and not its rows; ${remedy}`,
    );
  }

  const found = await findTable(head, opening, attempt, settings);
  if (found.is === "short") return undefined;
  if (found.is === "misread")
    return sniffHead(withFooter, name, settings, withCorrection(corrections, found.correction, name));
  const { shape, hasTrailingDelimiter, repeats } = found;
  if (attempt.watched.includes("initialSpace") && /^[,;]$/.test(delimiter) && hasSpaceAfterEach(shape, delimiter)) {
    const unspaced = await sniffHead(withFooter, name, { ...settings, delimiter, skipInitialSpace: true }, corrections);
    return unspaced && { ...unspaced, findings: present([warning, SPACES_AFTER_EACH, ...unspaced.findings]) };
  }
  const syntax = { ...attempt.syntax, ...(hasTrailingDelimiter && { hasTrailingDelimiter }) };
  const sniffed = describe(head, shape, syntax, settings);
  const { quotesAreData } = corrections;
  return {
    ...sniffed,
    ...lastLineOf(withFooter, newline),
    ...(repeats && { repeats }),
    ...(matrixMarket && { matrixMarket }),
    corrections,
    // With --columns the width is given, so a row with one more cell is a bad row.
    watched: hasTrailingDelimiter && !settings.columns ? [...attempt.watched, "lastColumn"] : attempt.watched,
    ...(quotesAreData?.file === name && { quotesAreDataAt: quotesAreData.line }),
    findings: present([
      warning,
      matrixMarket &&
        finding("skipped-lines", `skipped lines 1 to ${matrixMarket.line}, Matrix Market's banner and sizes`),
      ...dialectFindings(shape, syntax, name, settings, corrections),
      ...sniffed.findings,
    ]),
  };
}

/** @param corrections what rows further down, or in another part of a merge, have already shown */
export async function sniff(
  readHead: ReadHead,
  name: string,
  settings: Settings,
  corrections: Corrections = {},
): Promise<Sniffed> {
  for (let length = FIRST_HEAD; ; length = length < AMPLE_HEAD ? length * 4 : length + MAX_ROW_BYTES / 2) {
    const bytes = await readHead(length);
    if (length === FIRST_HEAD) refuseBinary(bytes);
    const isWhole = bytes.length < length;
    // Until an enormous first line has ended, there is nothing to gain by judging it again.
    if (length > AMPLE_HEAD && !bytes.includes(LF) && !bytes.includes(CR)) {
      if (bytes.length > MAX_ROW_BYTES) throw firstLineTooLong(bytes);
      if (!isWhole) continue;
    }
    const sniffed = await sniffHead({ bytes, isWhole }, name, settings, corrections);
    if (sniffed) return sniffed;
  }
}
