// What a cell's text means. The kernel has a faster path for the common spellings, and asks here about the rest.
import { type ColumnType, TYPES } from "../../job/column-types.ts";
import type { Settings } from "../../job/settings.ts";
import { heldSchema } from "../../job/table-schema.ts";
import { LEADING_ZERO, ROUNDED, UNDERFLOW } from "./details.ts";
import { givesDigitsBack } from "./precision.ts";
import { type DateOrder, isDate, ordersFor, readTime } from "./time.ts";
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
  TEXT,
} from "./traits.ts";

const USUAL_NULLS = ["NA", "N/A", "n/a", "NaN", "nan", "NAN", "-nan", "null", "NULL", "None", "\\N", "#N/A", "<NA>"];

export interface ValueRules {
  readonly nulls: ReadonlySet<string>;
  /** The values of the tokens that are numbers, so that `-9999` also matches `-9999.0`. */
  readonly nullValues: readonly CellValue[];
  readonly decimal: "." | "," | undefined;
  readonly dateOrder?: DateOrder | undefined;
  readonly century?: number | undefined;
  /** The names that the columns are known to have, by which a header is told from a row. */
  readonly names?: ReadonlySet<string> | undefined;
}

export function valueRules({ nulls = [], decimal, dateOrder, century, schema }: Settings): ValueRules {
  const tokens = nulls.map(withoutPadding);
  const withoutNulls = { nulls: new Set<string>(), nullValues: [], decimal };
  return {
    nulls: new Set(["", ...USUAL_NULLS, ...tokens]),
    nullValues: tokens.map((token) => readCell(token, withoutNulls)).filter(isNumber),
    decimal,
    dateOrder,
    century,
    names: schema && heldSchema(schema).names,
  };
}

export interface CellValue {
  readonly traits: number;
  /** Those of `LEADING_ZERO`, `UNDERFLOW` and `ROUNDED` that apply. */
  readonly details: number;
  /** NaN for a gap. */
  readonly float: number;
  readonly integer: bigint;
}

export const isNumber = ({ traits }: CellValue): boolean => (traits & (INTEGER | FRACTION)) !== 0;

/** What a column's cells must be: a type, or for a matrix of no given type, any number that float64 holds. */
export type RequestedType = ColumnType | "number";

const NO_VALUE: CellValue = { traits: TEXT, details: 0, float: Number.NaN, integer: 0n };
const GAP_VALUE: CellValue = { ...NO_VALUE, traits: GAP };
const PLAIN = /^([-+]?)(\d*)(?:([.,])(\d*))?([eE][-+]?\d+)?$/;
const IN_GROUPS = /^([-+]?[1-9]\d{0,2})((?:([.,'’ \u00a0\u202f])\d{3})(?:\3\d{3})*)(?:(?!\3)([.,])(\d+))?$/;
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

function readGrouped(text: string, { decimal }: ValueRules, isRequested: boolean): CellValue | undefined {
  const [match, first = "", groups = "", separator, mark, places] = IN_GROUPS.exec(text) ?? [];
  if (match === undefined) return undefined;
  if (decimal === undefined) return { ...NO_VALUE, traits: GROUPED };
  if (separator === decimal || (mark ?? decimal) !== decimal) return undefined;
  const whole = first + groups.replace(/\D/g, "");
  return places === undefined ? readInteger(whole, isRequested) : readFraction(whole, places, "", 0, isRequested);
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

/** Whether some settings would read the text as a number: with either decimal mark, or with a type asked for. */
export const couldBeNumber = (text: string): boolean => ANY_MARK.some((rules) => isNumber(readCell(text, rules, true)));

/** Whether the text is written as a number, even one that float64 cannot hold. */
export const isSpelledAsNumber = (text: string): boolean => PLAIN.test(text) && /\d/.test(text.split(/e/i, 1)[0] ?? "");

/** The type whose range a requested type's cells must lie in. */
export const typeFor = (requestedType: RequestedType): ColumnType =>
  requestedType === "number" ? "float64" : requestedType;

/** Whether a cell, read with `isRequested`, fits. Of the cells that fit a time, this knows only the gaps. */
export function fits({ traits, float, integer }: CellValue, requestedType: RequestedType): boolean {
  const { kind, range, valueType } = TYPES[typeFor(requestedType)];
  if (traits === GAP && valueType) return true;
  const isInRange = (value: number | bigint): boolean => value >= range[0] && value <= range[1];
  switch (kind) {
    case "text":
      return true;
    case "time":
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
  const { kind, narrow } = TYPES[type];
  if (kind !== "float") return 0;
  const stored = narrow ? narrow.round(float) : float;
  if (stored === 0 && float !== 0) return UNDERFLOW;
  return traits & INTEGER && BigInt(stored) !== integer ? ROUNDED : details & UNDERFLOW;
}

function fitsTime(text: string, requestedType: RequestedType, { dateOrder, century }: ValueRules): boolean {
  if (TYPES[typeFor(requestedType)].kind !== "time") return false;
  const times = ordersFor(dateOrder).flatMap((order) => readTime(text, order, century) ?? []);
  return times.some((time) => requestedType !== "date" || isDate(time));
}

/** Reads a cell of a column with this requested type, or with none. Returns undefined if the cell does not fit. */
export function readCellAs(
  text: string,
  requestedType: RequestedType | undefined,
  rules: ValueRules,
): CellValue | undefined {
  const isTyped = requestedType !== undefined && requestedType !== "number";
  const cell = readCell(text, rules, isTyped);
  if (requestedType !== undefined && !fits(cell, requestedType) && !fitsTime(text, requestedType, rules))
    return undefined;
  return isTyped ? { ...cell, details: lossIn(requestedType, cell) } : cell;
}
