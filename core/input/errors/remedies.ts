// The flags that could mend a bad row, by what is known of it. engine/remedies/ then tries each.

import type { Advice, MaybeAdvice } from "../../job/advice.ts";
import { act, give, worded } from "../../job/advice.ts";
import { type ColumnType, definitionOf, holdsGaps, nullableOf } from "../../job/column-types.ts";
import type { Remedy } from "../../job/settings.ts";
import { printable } from "../../job/text.ts";
import { fits, readCell, readCellAs, typeFor, valueRules } from "../cells/cell.ts";
import { isDate, ordersFor, readTime, zoneAbbreviationIn } from "../cells/time.ts";
import { GAP, GROUPED, TEXT } from "../cells/traits.ts";
import { defaultNames } from "../names.ts";
import { isWholeRow, type RowError } from "../rows/row-errors.ts";
import { quoteOf, type Syntax, WHITESPACE } from "../rows/syntax.ts";
import type { ErrorHints } from "../sniff/error-hints.ts";
import { isSentence, usesNamingWord, wordsIn } from "../sniff/header/header-votes.ts";
import type { Surroundings } from "../sniff/surroundings/surroundings.ts";

/** What is known of the table that a bad row is in. */
export interface RowErrorContext extends Partial<Surroundings> {
  readonly syntax: Syntax;
  readonly width: number;
  readonly names?: readonly string[];
  readonly skippedLines?: number;
  readonly dataLine?: number;
  /** About how many lines its rows take, where `lastLine` is not known. */
  readonly estimatedLines?: number;
  readonly quotesAreDataAt?: number;
  readonly hints?: ErrorHints;
  /** The settings that give the column at this position another type. There are none if it cannot have that type. */
  readonly retype?: (position: number, type: ColumnType) => Remedy[];
}

type WidthError = RowError & { readonly kind: "width" };
type CellTypeError = RowError & { readonly kind: "type" };

const AS_DATA = give`${{ quotes: "none" }} if quotes are data`;
const ESCAPES = give`${{ escapes: "backslash" }} if its backslashes are escapes`;
const NO_ESCAPES = give`${{ escapes: "none" }} if backslashes are data`;
const KEEP_SPACES = give`${{ skipInitialSpace: false }} if a quote after a space is data`;
const SKIP = give`${{ badRows: "skip" }} to set such rows aside`;
/** Characters that open remarks in common formats: VCF and GFF, SAM, GEO's matrices, Matrix Market. */
const COMMENT_MARKS = ["#", "@", "!", "%"];
const LONGEST_FOOTER = 5;
const USUAL_RULES = valueRules({});
/** What people write for a missing value: marks alone, or one of a few words. */
const MISSING = /^([^\p{L}\p{N}]+|n\.?\/?[ad]\.?|nan|nil|none|null|missing|unknown|not available|#.+[!?])$/iu;
const SUMMARY = /^(grand )?(totals?|sum|mean|average)\b/i;

/** A row's text, cut at every delimiter, whether or not it is quoted. */
const piecesOf = (text: string, { delimiter }: Syntax): string[] =>
  delimiter === WHITESPACE ? text.trim().split(/[ \t]+/) : text.split(delimiter);
const mendOrGive = (flags: MaybeAdvice): MaybeAdvice => [act`mend the line`, ...flags];
const looksEscaped = (text: string, { escapes }: Syntax): boolean =>
  escapes !== "backslash" && /\\(["\t,;|]|$)/.test(text);

/** The share of a table's lines that `--skip-footer` must leave. engine/remedies/ cannot try it on a large file. */
const BULK = 0.4;

/**
 * Advice to give `--skip-footer` for the lines from `line` on, unless they are the bulk of the table. Until all rows are
 * read, their number is known only in a small file.
 */
export function skipFooterFrom(
  line: number,
  { lastLine, dataLine = 1, estimatedLines = 0 }: Pick<RowErrorContext, "lastLine" | "dataLine" | "estimatedLines">,
  purpose: string,
): Advice | false {
  const lines = lastLine === undefined ? estimatedLines : lastLine - dataLine + 1;
  if (line - dataLine < BULK * lines) return false;
  if (lastLine === undefined) return give`--skip-footer with the number of lines from this one to the end ${purpose}`;
  return give`${{ skipFooter: lastLine - line + 1 }} ${purpose}`;
}

const mayBeNearEnd = (line: number, { lastLine = line }: RowErrorContext): boolean => lastLine - line < LONGEST_FOOTER;

/** Whether a row holds only names, and either has one where the table has numbers or mostly uses words such as `id`. */
function opensSecondTable({ text, found, line }: WidthError, context: RowErrorContext): boolean {
  const { syntax, dataLine, lastLine, valuePositions = [] } = context;
  if (found < 2 || line === dataLine || line === lastLine) return false;
  const cells = piecesOf(text, syntax).map((cell) => cell.trim().replace(/^"(.*)"$/, "$1"));
  const isName = (cell: string): boolean =>
    /^\p{L}[^:]*$/u.test(cell) &&
    wordsIn(cell) <= 4 &&
    !isSentence(cell) &&
    readCell(cell, USUAL_RULES).traits === TEXT;
  if (!cells.every(isName)) return false;
  return valuePositions.some((at) => at < found) || cells.filter(usesNamingWord).length * 2 >= found;
}

function quotingFlags(rowError: WidthError, { syntax, width, quotesAreDataAt }: RowErrorContext): MaybeAdvice {
  const { text, found } = rowError;
  const quotes = text.split(quoteOf(syntax)).length - 1;
  const [firstLine = ""] = text.split(syntax.newline);
  const isCut = firstLine === text && !isWholeRow(rowError);
  const fitsUnquoted = isCut ? found < width : piecesOf(firstLine, syntax).length === width;
  const pieces = piecesOf(text, syntax).map((piece) => piece.trim());
  const opensInSingleQuote = pieces.findIndex((piece) => /^'.*[^']$/.test(piece));
  const isSingleQuoted =
    opensInSingleQuote >= 0 && pieces.slice(opensInSingleQuote).some((piece) => piece.endsWith("'"));
  return [
    found > width &&
      syntax.quoteChar === undefined &&
      isSingleQuoted &&
      give`${{ quoteChar: "'" }} if single quotes wrap cells`,
    // An escaped delimiter makes a row too long. Only an escaped quote or line end makes one too short.
    looksEscaped(text, syntax) && (found > width || /\\("|$)/.test(text)) && ESCAPES,
    syntax.quotes !== "none" && quotes > 0 && fitsUnquoted && AS_DATA,
    quotesAreDataAt !== undefined &&
      quotes > 0 &&
      (found > width || quotes % 2 === 1) &&
      give`${{ quotes: "csv" }} if quotes wrap cells (line ${quotesAreDataAt} showed that they are data)`,
  ];
}

function padFlag({ found }: WidthError, { width, names, hints }: RowErrorContext): Advice {
  // Without a header, padding makes the table as wide as its widest sampled row.
  const sampled = hints?.widest ?? width;
  const widest = Math.max(found, sampled);
  if (widest <= (names ? width : sampled)) return give`${{ badRows: "pad" }} to fill short rows`;
  const columns = defaultNames(widest).map((name, at) => names?.[at] || name);
  return worded(`--bad-rows pad with --columns to name all ${widest} columns`, { badRows: "pad", columns });
}

/** The likeliest flag comes first. */
function widthRemedy(rowError: WidthError, context: RowErrorContext): MaybeAdvice {
  const { syntax, width, names, dataLine = 0, hints } = context;
  const { text, line, found } = rowError;
  const above = hints?.linesAboveEvenRows;
  const headerLine = context.secondTable?.line === line ? context.secondTable.headerLine : undefined;
  if (headerLine !== undefined || opensSecondTable(rowError, context)) {
    return [
      act`split the file there if a second table starts, as it seems to`,
      skipFooterFrom(line, context, "to read the first table"),
      give`${{ skipLines: (headerLine ?? line) - 1 }} to read the second table`,
      SKIP,
    ];
  }
  const mark = COMMENT_MARKS.find((each) => text.startsWith(each) || (each !== "#" && each === hints?.opening));
  const isFirst = line === dataLine;
  const areAllBad = names !== undefined && above === dataLine - 1;
  const isRemark = found === 1 || context.lastLine !== undefined;
  return mendOrGive([
    mark !== undefined &&
      syntax.comment === undefined &&
      give`${{ comment: mark }} to skip lines that start with ${mark}`,
    above !== undefined && give`${{ skipLines: above }} if the table starts on line ${above + 1}`,
    !names &&
      found === width + 1 &&
      above === dataLine &&
      give`${{ header: true }} if line ${dataLine} names all but the first column`,
    names !== undefined &&
      isFirst &&
      found < width &&
      !areAllBad &&
      give`${hints?.suspectedHeader?.remedy ?? { headerLines: line - (context.skippedLines ?? 0) }} if it is part of the header`,
    (width === 1 || areAllBad) && give`--delimiter if another character separates cells`,
    ...quotingFlags(rowError, context),
    !isFirst && isRemark && mayBeNearEnd(line, context) && skipFooterFrom(line, context, "if the table ends above it"),
    mark === undefined && /[\p{L}\p{N}]/u.test(text) && padFlag(rowError, context),
    !areAllBad && SKIP,
  ]);
}

/** What would make a cell fit that is some time, but not the one asked for. */
function timeFlags({ text, requestedType }: CellTypeError, inPlace: (type: ColumnType) => Advice): MaybeAdvice {
  const token = text.trim();
  if (zoneAbbreviationIn(token)) return [act`write each zone as an offset such as -06:00`];
  if (requestedType === "timestamp" && /^-?\d+([.,]\d+)?$/.test(token))
    return [give`--epoch with what the numbers count since 1970: s, ms, us or ns`];
  const order = ordersFor(undefined).find((each) => readTime(token, each));
  const time = order && readTime(token, order);
  if (order === undefined || time === undefined)
    return [worded("--null with that cell if it means a missing time", { nulls: [token] })];
  return [requestedType === "date" && !isDate(time) ? inPlace("timestamp") : give`${{ dateOrder: order }}`];
}

function typeErrorRemedy(rowError: CellTypeError, context: RowErrorContext): MaybeAdvice {
  const { text, line, requestedType, position } = rowError;
  if (rowError.rule) return [act`mend the line or the schema`, SKIP];
  const suspected = context.hints?.suspectedHeader;
  if (suspected && line >= suspected.line && line < suspected.line + suspected.rows)
    return mendOrGive([give`${suspected.remedy} if it is part of the header`, SKIP]);

  const token = text.trim();
  const cell = readCellAs(token, "float64", USUAL_RULES) ?? readCell(token, USUAL_RULES, true);
  const retyped = (type: ColumnType): Remedy[] => context.retype?.(position, type) ?? [];
  const inPlace = (type: ColumnType): Advice =>
    worded(
      requestedType === "number" ? `--matrix the type ${type}` : `the type ${type} in place of ${requestedType}`,
      ...retyped(type),
    );
  const { kind, valueType, element, length } = definitionOf(typeFor(requestedType));
  if (element) {
    return mendOrGive([
      element === "text" && give`${{ listSeparator: "space" }} if its brackets belong to tokens`,
      length !== undefined && inPlace(`list<${element}>`),
      inPlace("text"),
      SKIP,
    ]);
  }
  const takesGaps = holdsGaps(typeFor(requestedType));
  const nullable = nullableOf(typeFor(requestedType));
  if (cell.traits === GAP)
    return mendOrGive([
      give`${inPlace("float64")}${nullable ? worded(` (or with --type, ${nullable})`, ...retyped(nullable)) : ""}, since ${requestedType} has no missing value`,
      SKIP,
    ]);
  if (MISSING.test(token)) {
    const flag = `--null='${token.replaceAll("'", "'\\''")}'`;
    const remedies = (takesGaps ? [{}] : retyped("float64")).map((type) => ({ nulls: [token], ...type }));
    const flags = worded(printable(flag) + (takesGaps ? "" : ` and ${inPlace("float64").words}`), ...remedies);
    return mendOrGive([give`${flags} if it means a missing ${kind === "time" ? "time" : "number"}`, SKIP]);
  }
  if (kind === "time") return mendOrGive([...timeFlags(rowError, inPlace), inPlace("text"), SKIP]);
  const isGrouped = (readCell(token, USUAL_RULES).traits & GROUPED) !== 0;
  const wider = (["int64", "uint64", "float64"] as const).find((type) => type !== requestedType && fits(cell, type));
  return mendOrGive([
    SUMMARY.test(token) && mayBeNearEnd(line, context) && skipFooterFrom(line, context, "if the table ends above it"),
    isGrouped && worded("--decimal to say which mark is the decimal one", { decimal: "." }, { decimal: "," }),
    wider ? inPlace((valueType && nullableOf(wider)) ?? wider) : inPlace("text"),
    SKIP,
  ]);
}

export function adviceFor(rowError: RowError, context: RowErrorContext): MaybeAdvice {
  const { syntax, dataLine } = context;
  const escapes = looksEscaped(rowError.text, syntax) && ESCAPES;
  switch (rowError.kind) {
    case "width":
      return widthRemedy(rowError, context);
    case "type":
      return typeErrorRemedy(rowError, context);
    case "encoding":
      return [give`--encoding with the file's encoding`];
    case "text-after-quote":
      // Until the rows have been found, the error is in the header, which cannot be set aside.
      return mendOrGive([
        escapes,
        syntax.escapes === "quotes" && NO_ESCAPES,
        syntax.skipsInitialSpace === true && KEEP_SPACES,
        AS_DATA,
        dataLine !== undefined && SKIP,
      ]);
    case "lf-among-cr":
      return [act`save the file with one kind of line ending`];
    case "unfinished":
    case "quote-too-long":
      return mendOrGive([escapes, syntax.quotes !== "none" && AS_DATA, syntax.escapes && NO_ESCAPES]);
    case "too-long":
      return [act`check that the file is a table with a row on each line`];
  }
}
