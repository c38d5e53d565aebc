// The spellings of lists and vectors. The kernel has a faster path for the common ones, and asks here about the rest.
import { type ColumnType, definitionOf, holdsGaps, MAX_ELEMENTS } from "../../job/column-types.ts";
import { MiB } from "../../job/limits.ts";
import { counted, excerpt } from "../../job/text.ts";
import { type CellValue, readElement, type ValueRules } from "./cell.ts";
import { COMMA_IN_LIST, MAX_LIST_BYTES, SPACE_BEFORE_COMMA, SPACE_IN_LIST } from "./details.ts";

/** What separates the elements of text that has no brackets. The whole column decides that. */
export type Separator = "comma" | "space";
export const SEPARATORS: readonly Separator[] = ["comma", "space"];

export type ListCell =
  | { readonly is: "gap" }
  /** `problem` is a clause that says why. */
  | { readonly is: "bad"; readonly problem: string }
  | { readonly is: "list"; readonly elements: readonly string[] | readonly CellValue[]; readonly details: number };

export const TOO_LONG = `a list may have at most ${counted(MAX_ELEMENTS, "element")}, in ${MAX_LIST_BYTES / MiB} MiB`;

class Unreadable extends Error {}

const CLOSERS: Readonly<Record<string, string>> = { "[": "]", "{": "}", "(": ")" };
const isBlank = (character: string | undefined): boolean => character !== undefined && " \t\n\r".includes(character);

function trimmed(text: string): string {
  let [start, end] = [0, text.length];
  while (isBlank(text[start])) start++;
  while (end > start && isBlank(text[end - 1])) end--;
  return text.slice(start, end);
}

function split(text: string, separator: Separator): string[] {
  const pieces = text.split(separator === "comma" ? "," : /[ \t\n\r]+/, MAX_ELEMENTS + 1);
  return separator === "comma" ? pieces.map(trimmed) : pieces;
}

function numbersIn(text: string): string[] {
  const inner = CLOSERS[text.charAt(0)] === text.at(-1) ? trimmed(text.slice(1, -1)) : text;
  // Python writes a tuple of one as `(1,)`.
  const bare = text.startsWith("(") && /^[^,]+,$/.test(inner) ? trimmed(inner.slice(0, -1)) : inner;
  return bare === "" ? [] : split(bare, bare.includes(",") ? "comma" : "space");
}

/** Those of JSON and of Python together. */
const ESCAPES: Readonly<Record<string, string>> = {
  ...{ '"': '"', "'": "'", "\\": "\\", "/": "/" },
  ...{ a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" },
};
const HEX_DIGITS: Readonly<Record<string, number>> = { x: 2, u: 4, U: 8 };

/** The character that the backslash at `at` stands for, and how long its escape is. */
function escapeAt(text: string, at: number): [character: string, length: number] {
  const letter = text.charAt(at + 1);
  const [simple, count = 0] = [ESCAPES[letter], HEX_DIGITS[letter]];
  if (simple !== undefined) return [simple, 2];
  const digits = text.slice(at + 2, at + 2 + count);
  const code = digits.length === count && /^[\da-f]+$/i.test(digits) ? Number.parseInt(digits, 16) : Infinity;
  if (code > 0x10ffff) throw new Unreadable(`${excerpt(text.slice(at, at + 2 + count))} is no escape`);
  return [String.fromCodePoint(code), 2 + count];
}

/** The string whose opening quote is at `start`, and where it ends. In Postgres, a backslash only protects what follows. */
function quotedAt(text: string, start: number, isPostgres: boolean): [element: string, end: number] {
  const pieces: string[] = [];
  let from = start + 1;
  for (let at = from; at < text.length; at++) {
    if (text[at] === text[start]) {
      const element = pieces.join("") + text.slice(from, at);
      if (!element.isWellFormed()) throw new Unreadable("an escape gives half of a character");
      return [element, at + 1];
    }
    if (text[at] !== "\\") continue;
    const [character, length] = isPostgres ? [text.charAt(at + 1), 2] : escapeAt(text, at);
    pieces.push(text.slice(from, at), character);
    from = at + length;
    at = from - 1;
  }
  throw new Unreadable("a quote never closes");
}

function unquotedAt(text: string, start: number): [element: string, end: number] {
  const comma = text.indexOf(",", start);
  const end = comma < 0 ? text.length : comma;
  const element = trimmed(text.slice(start, end));
  if (/^(null|none|)$/i.test(element)) throw new Unreadable("an element is missing, which text cannot be");
  if (/[[\]{}"\\]|^'.*'$/s.test(element)) throw new Unreadable(`${excerpt(element)} is no single element`);
  return [element, end];
}

function textsInBrackets(written: string): string[] {
  const [text, isPostgres] = [trimmed(written.slice(1, -1)), written.startsWith("{")];
  const elements: string[] = [];
  for (let at = 0; at < text.length && elements.length <= MAX_ELEMENTS; ) {
    const isQuoted = text[at] === '"' || (text[at] === "'" && !isPostgres);
    const [element, end] = isQuoted ? quotedAt(text, at, isPostgres) : unquotedAt(text, at);
    elements.push(element);
    for (at = end; isBlank(text[at]); ) at++;
    // NumPy puts only spaces between quoted elements.
    if (text[at] !== "," && at < text.length && (at === end || !/["']/.test(text.charAt(at))))
      throw new Unreadable(`no comma follows ${excerpt(element)}`);
    if (text[at] === "," && ++at === text.length) throw new Unreadable("it ends in a comma");
    while (isBlank(text[at])) at++;
  }
  return elements;
}

/** @param areTokens whether spaces are known to separate the elements, so that `[MASK]` is one */
function readTexts(text: string, separator: Separator, areTokens: boolean): ListCell {
  const opening = areTokens ? /^(\[\s*["'\]]|\{\s*["}])/ : /^[[{]/;
  if (opening.test(text) && CLOSERS[text.charAt(0)] === text.at(-1))
    return { is: "list", elements: textsInBrackets(text), details: 0 };
  if (/^[[{]["']/.test(text)) throw new Unreadable("its bracket never closes");
  const details =
    (text.includes(",") ? COMMA_IN_LIST : 0) |
    (/[^, \t\n\r][ \t\n\r]+[^, \t\n\r]/.test(text) ? SPACE_IN_LIST : 0) |
    (/[ \t\n\r],/.test(text) ? SPACE_BEFORE_COMMA : 0);
  return { is: "list", elements: split(text, separator), details };
}

function readNumbers(text: string, type: ColumnType): ListCell {
  const written = numbersIn(text);
  if (written.length > MAX_ELEMENTS) throw new Unreadable(TOO_LONG);
  const elements = written.map((each) => {
    const element = readElement(each, type);
    if (element === undefined) throw new Unreadable(`${excerpt(each)} is no ${type}`);
    return element;
  });
  return { is: "list", elements, details: elements.reduce((all, { details }) => all | details, 0) };
}

export function readList(cell: string, type: ColumnType, rules: ValueRules, separator: Separator): ListCell {
  const { element = "text", length } = definitionOf(type);
  if (Buffer.byteLength(cell) > MAX_LIST_BYTES) return { is: "bad", problem: TOO_LONG };
  const text = trimmed(cell);
  if (rules.nulls.has(text))
    return holdsGaps(type) ? { is: "gap" } : { is: "bad", problem: `${element} has no missing value` };
  try {
    const list =
      element === "text" ? readTexts(text, separator, rules.listSeparator === "space") : readNumbers(text, element);
    const found = list.is === "list" ? list.elements.length : 0;
    if (found > MAX_ELEMENTS) throw new Unreadable(TOO_LONG);
    if (length !== undefined && found !== length) throw new Unreadable(`it has ${counted(found, "element")}`);
    return list;
  } catch (error) {
    if (error instanceof Unreadable) return { is: "bad", problem: error.message };
    throw error;
  }
}

/** Commas separate the elements, unless no cell has one, or one stands after a space as a token does. */
export function separatorFor(details: number): Separator {
  const hasOnlySpaces = (details & (COMMA_IN_LIST | SPACE_IN_LIST)) === SPACE_IN_LIST;
  return hasOnlySpaces || details & SPACE_BEFORE_COMMA ? "space" : "comma";
}

/** Whether the column's elements could as well be separated by the other. */
export const isSeparatorDoubtful = (details: number): boolean =>
  (details & COMMA_IN_LIST) !== 0 && (details & (SPACE_IN_LIST | SPACE_BEFORE_COMMA)) !== 0;
