// What a cell's text means. The kernel has a faster path for the common spellings, and asks here about the rest.
import { type ColumnType, definitionOf, type TypeDefinition } from "../../job/column-types.ts";
import type { Settings } from "../../job/settings.ts";
import { heldSchema } from "../../job/table-schema.ts";
import { LEADING_ZERO, ODD_GROUPS, OPEN_GROUPS, POINT_GROUPS, ROUNDED, UNDERFLOW } from "./details.ts";
import { givesDigitsBack } from "./precision.ts";
import { type DateOrder, isDate, ordersFor, readTime, readTimestamp } from "./time.ts";
import {
  BOOLEAN,
  COMMA,
  FRACTION,
  GAP,
  GROUPED,
  INEXACT,
  INTEGER,
  LONGEST_VALUE,
  POINT,
  POINT_OR_GROUP,
  SURE_GROUPS,
  TEXT,
} from "./traits.ts";

const USUAL_NULLS = ["NA", "N/A", "n/a", "NaN", "nan", "NAN", "-nan", "null", "NULL", "None", "\\N", "#N/A", "<NA>"];

export interface ValueRules {
  readonly nulls: ReadonlySet<string>;
  /** The values of the tokens that are numbers, so that `-9999` also matches `-9999.0`. */
  readonly nullValues: readonly CellValue[];
  readonly decimal: "." | "," | undefined;
  /** Whether only a cell that has both marks may have groups. */
  readonly forbidsGroups?: boolean | undefined;
  readonly dateOrder?: DateOrder | undefined;
  readonly century?: number | undefined;
  readonly epoch?: Settings["epoch"];
  readonly listSeparator?: Settings["listSeparator"];
  /** The names that the columns are known to have, by which a header is told from a row. */
  readonly names?: ReadonlySet<string> | undefined;
}

function rulesOf({ nulls = [], decimal, dateOrder, century, epoch, listSeparator, schema }: Settings): ValueRules {
  const tokens = nulls.map(withoutPadding);
  const withoutNulls = { nulls: new Set<string>(), nullValues: [], decimal };
  return {
    nulls: new Set(["", ...USUAL_NULLS, ...tokens]),
    nullValues: tokens.map((token) => readCell(token, withoutNulls)).filter(isNumber),
    decimal,
    forbidsGroups: schema && heldSchema(schema).forbidsGroups,
    dateOrder,
    century,
    epoch,
    listSeparator,
    names: schema && heldSchema(schema).names,
  };
}

/** Every shard of every part of a merge asks for them. */
const knownRules = new WeakMap<Settings, ValueRules>();

export function valueRules(settings: Settings): ValueRules {
  const rules = knownRules.get(settings) ?? rulesOf(settings);
  knownRules.set(settings, rules);
  return rules;
}

export interface CellValue {
  readonly traits: number;
  /** Those about its zeros, its digits and its groups that apply. */
  readonly details: number;
  /** NaN for a gap. */
  readonly float: number;
  readonly integer: bigint;
  /** The currency or percent sign that it is written with. */
  readonly unit?: string;
}

export const isNumber = ({ traits }: CellValue): boolean => (traits & (INTEGER | FRACTION)) !== 0;

/** What a column's cells must be: a type, or for a matrix of no given type, any number that float64 holds. */
export type RequestedType = ColumnType | "number";

const NO_VALUE: CellValue = { traits: TEXT, details: 0, float: Number.NaN, integer: 0n };
const GAP_VALUE: CellValue = { ...NO_VALUE, traits: GAP };
const PLAIN = /^([-+]?)(\d*)(?:([.,])(\d*))?([eE][-+]?\d+)?$/;
const IN_GROUPS = /^([-+]?[1-9]\d{0,2})((?:([.,'’ \u00a0\u202f])\d{3})(?:\3\d{3})*)(?:(?!\3)([.,])(\d+))?$/;
/** Such as `%`, `€` or `US$`. */
const UNIT = String.raw`%|[A-Z]{0,3}\p{Sc}`;
const AMOUNT = new RegExp(String.raw`^([-+]?)(?:(${UNIT})\s?)?([-+(]?[\d.,](?:.*?[\d.,)])?)(?:\s?(${UNIT}))?$`, "u");
/** The kernel keeps a column's unit in one word. */
const MAX_UNIT_BYTES = 4;
const BOOLEAN_WORDS = /^(?:(t|y|yes)|f|n|no)$/i;
const INFINITY = /^([-+]?)inf(?:inity)?$/i;

const isPadding = (character: string | undefined): boolean => character === " " || character === "\t";

/** The text without the spaces and tabs around it. */
export function withoutPadding(text: string): string {
  let [start, end] = [0, text.length];
  while (isPadding(text[start])) start++;
  while (end > start && isPadding(text[end - 1])) end--;
  return text.slice(start, end);
}

const areEqual = (a: CellValue, b: CellValue): boolean =>
  a.float === b.float && ((a.traits | b.traits) & INEXACT ? a.integer === b.integer : true);

function readInteger(digits: string, isRequested: boolean): CellValue {
  const [integer, float] = [BigInt(digits), Number(digits)];
  if (isRequested ? !Number.isFinite(float) : BigInt.asIntN(64, integer) !== integer) return NO_VALUE;
  return { traits: BigInt(float) === integer ? INTEGER : INTEGER | INEXACT, details: 0, float, integer };
}

/** @param whole with its sign */
function readFraction(
  whole: string,
  places: string,
  exponent: string,
  traits: number,
  isRequested: boolean,
): CellValue {
  const float = Number(`${whole}.${places}${exponent}`);
  if (!Number.isFinite(float)) return NO_VALUE;
  const digits = whole.replace(/^[-+]/, "") + places;
  const value = { traits: FRACTION | traits, details: 0, float, integer: 0n };
  if (float === 0) return /[1-9]/.test(digits) ? { ...(isRequested ? value : NO_VALUE), details: UNDERFLOW } : value;
  // Asking for a float type allows fractions to be rounded.
  const isKept = isRequested || givesDigitsBack(float, digits, Number(exponent.slice(1)) - places.length);
  return isKept ? value : { ...value, details: ROUNDED };
}

function readPlain(text: string, { decimal }: ValueRules, isRequested: boolean): CellValue | undefined {
  const [match, sign = "", whole = "", mark, places = "", exponent = ""] = PLAIN.exec(text) ?? [];
  if (match === undefined || whole + places === "") return undefined;
  if (/^0\d/.test(whole) && !isRequested) return { ...NO_VALUE, details: LEADING_ZERO };
  if (mark === undefined && exponent === "") return readInteger(sign + whole, isRequested);
  const fraction = (traits: number): CellValue => readFraction(sign + whole, places, exponent, traits, isRequested);
  if (mark === undefined || mark === decimal) return fraction(0);
  if (decimal !== undefined) return undefined;
  const couldGroup = IN_GROUPS.test(text);
  if (mark === ".") return fraction(couldGroup ? POINT_OR_GROUP : POINT);
  return couldGroup || whole === "" || places === "" ? undefined : fraction(COMMA);
}

function readGrouped(
  text: string,
  { decimal, forbidsGroups }: ValueRules,
  isRequested: boolean,
): CellValue | undefined {
  const [match, first = "", groups = "", separator, mark, places] = IN_GROUPS.exec(text) ?? [];
  if (match === undefined || (forbidsGroups && separator === "." && mark === undefined)) return undefined;
  if (decimal !== undefined && (separator === decimal || (mark ?? decimal) !== decimal)) return undefined;
  const whole = first + groups.replace(/\D/g, "");
  const value =
    places === undefined ? readInteger(whole, isRequested) : readFraction(whole, places, "", 0, isRequested);
  if (decimal !== undefined || !isNumber(value)) return value;
  const showing = (traits: number, details = 0): CellValue => ({ ...value, traits, details: value.details | details });
  const ofMark = mark === undefined ? 0 : mark === "." ? POINT : COMMA;
  // Unless a number is asked for, `255,128,100` may be a list.
  const isSure = mark !== undefined || (isRequested && groups.length > ",000".length);
  if (separator === "," && isSure) return showing(value.traits | POINT | SURE_GROUPS);
  if (separator === ",")
    return showing(isRequested ? value.traits | GROUPED : GROUPED | (value.traits & INEXACT), OPEN_GROUPS);
  if (separator === "." && isSure) return showing(value.traits | ofMark, POINT_GROUPS);
  return isRequested ? showing(value.traits | ofMark) : showing(GROUPED, ODD_GROUPS);
}

const inParentheses = (text: string): string | undefined => /^\((.*)\)$/.exec(text)?.[1];

/** A number with a currency or percent sign on one side, or in the parentheses that make it negative. */
function readAmount(text: string, rules: ValueRules): CellValue | undefined {
  if (text.length > LONGEST_VALUE) return undefined;
  const outer = inParentheses(text);
  const [match, sign = "", before, written = "", after] = AMOUNT.exec(outer ?? text) ?? [];
  const [unit, inner] = [before ?? after, inParentheses(written)];
  if (match === undefined || (before && after) || Buffer.byteLength(unit ?? "") > MAX_UNIT_BYTES) return undefined;
  // Two signs in a row make no number.
  const bare = (outer === undefined ? "" : "-") + sign + (inner === undefined ? written : `-${inner}`);
  const number = readPlain(bare, rules, true) ?? readGrouped(bare, rules, true);
  return number && unit !== undefined && isNumber(number) ? { ...number, unit } : number;
}

/**
 * @param isRequested whether the column was given a type, so that leading zeros, integers past int64 and
 *   values too small for float64 are numbers
 */
export function readCell(cell: string, rules: ValueRules, isRequested = false): CellValue {
  if (Buffer.byteLength(cell) > LONGEST_VALUE) return NO_VALUE;
  const text = withoutPadding(cell);
  if (rules.nulls.has(text)) return GAP_VALUE;
  const number = readPlain(text, rules, isRequested) ?? readGrouped(text, rules, isRequested);
  if (number) return rules.nullValues.some((token) => areEqual(token, number)) ? GAP_VALUE : number;
  if (/^(true|false)$/i.test(text)) return { ...NO_VALUE, traits: BOOLEAN, integer: text.length === 4 ? 1n : 0n };
  const [infinity, sign] = INFINITY.exec(text) ?? [];
  return infinity === undefined
    ? NO_VALUE
    : { traits: FRACTION, details: 0, float: Number(`${sign}Infinity`), integer: 0n };
}

const ANY_MARK = ([".", ","] as const).map((decimal) => valueRules({ decimal }));

/** Whether some settings would read the text as a plain number: with either decimal mark, or with a type asked for. */
export const couldBeNumber = (text: string): boolean => ANY_MARK.some((rules) => isNumber(readCell(text, rules, true)));

/** Whether the text is written as a number, even one that float64 cannot hold. */
export const isSpelledAsNumber = (text: string): boolean => PLAIN.test(text) && /\d/.test(text.split(/e/i, 1)[0] ?? "");

/** The type whose range a requested type's cells must lie in. */
export const typeFor = (requestedType: RequestedType): ColumnType =>
  requestedType === "number" ? "float64" : requestedType;

/** Whether a cell, read with `isRequested`, fits. Of the cells that fit a time or a list, this knows only the gaps. */
export function fits({ traits, float, integer }: CellValue, requestedType: RequestedType): boolean {
  const { kind, range, valueType } = definitionOf(typeFor(requestedType));
  if (traits === GAP && valueType) return true;
  const isInRange = (value: number | bigint): boolean => value >= range[0] && value <= range[1];
  switch (kind) {
    case "text":
      return true;
    case "time":
    case "list":
      return traits === GAP;
    case "boolean":
      return traits === BOOLEAN || (traits === INTEGER && isInRange(integer));
    case "integer":
      return (traits & INTEGER) !== 0 && isInRange(integer);
    case "float":
      if (requestedType === "number" && traits & INEXACT) return false;
      return (traits & (INTEGER | FRACTION | GAP)) !== 0 && (!Number.isFinite(float) || isInRange(float));
  }
}

/** What a cell that fits a float type would lose in it: `UNDERFLOW`, `ROUNDED` for an integer, or nothing. */
export function lossIn(type: ColumnType, { traits, details, float, integer }: CellValue): number {
  const { kind, narrow } = definitionOf(type);
  if (kind !== "float") return 0;
  const stored = narrow ? narrow.round(float) : float;
  if (stored === 0 && float !== 0) return UNDERFLOW;
  return traits & INTEGER && BigInt(stored) !== integer ? ROUNDED : details & UNDERFLOW;
}

function fitsTime(text: string, requestedType: RequestedType, rules: ValueRules): boolean {
  if (definitionOf(typeFor(requestedType)).kind !== "time") return false;
  return ordersFor(rules.dateOrder).some((order) => {
    if (requestedType !== "date") return readTimestamp(text, order, rules) !== undefined;
    const time = readTime(text, order, rules.century);
    return time !== undefined && isDate(time);
  });
}

function asBooleanWord(text: string): CellValue | undefined {
  const [word, isTrue] = BOOLEAN_WORDS.exec(text) ?? [];
  return word === undefined ? undefined : { ...NO_VALUE, traits: BOOLEAN, integer: isTrue ? 1n : 0n };
}

/** What is read only in a column that was asked to be of this kind. */
const OTHER_SPELLINGS: Partial<Record<TypeDefinition["kind"], typeof readAmount>> = {
  boolean: asBooleanWord,
  integer: readAmount,
  float: readAmount,
};

/** Reads a cell of a column with this requested type, or with none. Returns undefined if the cell does not fit. */
export function readCellAs(
  text: string,
  requestedType: RequestedType | undefined,
  rules: ValueRules,
): CellValue | undefined {
  const isTyped = requestedType !== undefined && requestedType !== "number";
  const written = readCell(text, rules, isTyped);
  const kind = isTyped && written.traits === TEXT ? definitionOf(requestedType).kind : undefined;
  const cell = (kind && OTHER_SPELLINGS[kind]?.(withoutPadding(text), rules)) ?? written;
  if (requestedType !== undefined && !fits(cell, requestedType) && !fitsTime(text, requestedType, rules))
    return undefined;
  return isTyped
    ? { ...cell, details: lossIn(requestedType, cell) | (cell.details & (OPEN_GROUPS | POINT_GROUPS)) }
    : cell;
}

const ELEMENT_RULES = valueRules({ decimal: "." });

/** Reads an element of a list of numbers. Returns undefined if it does not fit. */
export function readElement(text: string, type: ColumnType): CellValue | undefined {
  const isPlain = PLAIN.test(text) || INFINITY.test(text) || ELEMENT_RULES.nulls.has(text);
  return isPlain && text !== "" ? readCellAs(text, type, ELEMENT_RULES) : undefined;
}
