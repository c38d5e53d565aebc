// Whether a row names the columns, from what its cells say together.

import type { ValueRules } from "../../cells/cell.ts";
import { withoutMark } from "../../names.ts";
import {
  isCode,
  isIdentifier,
  isProse,
  isSentence,
  kindOf,
  usesNamingWord,
  type Vote,
  voteOf,
} from "./header-votes.ts";
import { looksLikeSampleNumbers, numberIn } from "./sample-numbers.ts";
import { areNearlyEqual, areOnePhrase } from "./short-pair.ts";

export interface HeaderVerdict {
  readonly isHeader: boolean;
  readonly isSure: boolean;
}

export const HEADER: HeaderVerdict = { isHeader: true, isSure: true };
export const DATA: HeaderVerdict = { isHeader: false, isSure: true };
const closeCall = (isHeader: boolean): HeaderVerdict => ({ isHeader, isSure: false });

/** Enough columns to judge by; most of a very wide table's others would only cost time. */
export const MAX_JUDGED = 200;

/** So many distinct names above numbers outweigh any likeness in the columns of text. */
const ENOUGH_NAMES = 3;
/** So many numbers that look like names cast doubt even on a row whose text looks like data. */
const MANY_NUMBERS = 7;

interface JudgedCell {
  readonly cell: string;
  readonly below: readonly string[];
  readonly vote: Vote;
}

const voting = (row: readonly JudgedCell[], ...kinds: Vote[]): JudgedCell[] =>
  row.filter(({ vote }) => kinds.includes(vote));
const areDistinct = (cells: readonly string[]): boolean => new Set(cells).size === cells.length;
const isYear = (text: string): boolean => /^(18|19|20|21)\d\d$/.test(text);

/** An empty first cell above distinct row names, as pandas and R write it. */
function hasCorner([first, ...others]: readonly JudgedCell[]): boolean {
  if (first?.cell !== "" || first.below.length < 2 || others.length === 0) return false;
  return areDistinct(["", ...first.below]) && areDistinct(["", ...others.map(({ cell }) => cell)]);
}

/** `V1 V2 V3` or `protein1 protein2`: one stem, counted along the row and not found under it. */
function isNumbered(row: readonly JudgedCell[]): boolean {
  const stem = /^(\p{L}\D*)1$/u.exec(row[0]?.cell ?? "")?.[1];
  if (stem === undefined || row.length < 2) return false;
  return row.every(({ cell, below }, at) => cell === stem + (at + 1) && !below.some((text) => text.startsWith(stem)));
}

/** A whole number above fractions, or a number far outside the range of those under it. */
function standsOut({ cell, below }: JudgedCell): boolean {
  const texts = below.filter((text) => Number.isFinite(numberIn(text)));
  if (texts.length < 3) return false;
  if (/^\d+$/.test(cell) && texts.every((text) => text.includes("."))) return true;
  const [least, most] = [Math.min(...texts.map(numberIn)), Math.max(...texts.map(numberIn))];
  return numberIn(cell) > most + 2 * (most - least) || numberIn(cell) < least - 2 * (most - least);
}

/** One word above a list of words that are written as it is may be the first of them, even if it is `time` or `name`. */
function opensWordList([only, ...others]: readonly JudgedCell[]): boolean {
  if (only === undefined || others.length > 0 || only.vote !== "name") return false;
  const shape = [/^\p{Ll}+$/u, /^\p{Lu}+$/u].find((each) => each.test(only.cell));
  const alike = only.below.filter((text) => shape?.test(text));
  return alike.length * 2 > only.below.length && areDistinct(alike);
}

/** A row with numbers above numbers is data, unless they are years, sample numbers, or the 0, 1, 2 of pandas. */
function judgeWithNumbers(row: readonly JudgedCell[], isMarked: boolean): HeaderVerdict {
  const numbers = voting(row, "value over values");
  const [typedNames, data] = [voting(row, "name over values").length, voting(row, "data").length];
  const hasNames = typedNames + voting(row, "name").length > data;
  if (typedNames > numbers.length + data) return { isHeader: true, isSure: typedNames > 3 * (numbers.length + data) };
  const areSampleNumbers = looksLikeSampleNumbers(numbers);
  if (data > typedNames || !areDistinct(numbers.map(({ cell }) => cell))) {
    return { isHeader: false, isSure: typedNames <= data && !(areSampleNumbers && numbers.length >= MANY_NUMBERS) };
  }

  const isCornered = hasCorner(row);
  const areYears = numbers.every(({ cell, below }) => isYear(cell) && below.filter(isYear).length * 2 < below.length);
  const areCounted = [0, 1].some((from) => numbers.every(({ cell }, at) => cell === String(from + at)));
  if ((areYears && (numbers.length >= 2 || hasNames)) || (areCounted && isCornered) || (isMarked && hasNames))
    return HEADER;
  const areOdd = numbers.filter(standsOut).length * 2 > numbers.length && (numbers.length >= 2 || hasNames);
  if (isCornered || isMarked || (areOdd && (hasNames || areCounted)) || (areSampleNumbers && hasNames))
    return closeCall(true);
  if (typedNames > 0) return closeCall(typedNames >= numbers.length);
  return { isHeader: false, isSure: !hasNames && !areOdd && !areSampleNumbers && !(areCounted && numbers.length >= 3) };
}

function judgeWithoutNumbers(row: readonly JudgedCell[], isMarked: boolean): HeaderVerdict {
  if (isNumbered(row)) return HEADER;
  if (opensWordList(row) && !isMarked) return closeCall(true);
  const typedNames = voting(row, "name over values");
  const overProse = row.some(({ below }) => isProse(below));
  const overCodes = [
    ...typedNames,
    ...voting(row, "name").filter(({ below }) => below.every(isCode) && !isProse(below)),
  ];
  const filled = row.map(({ cell }) => cell.toLowerCase()).filter((cell) => cell !== "");
  // Two signs make a header, or one where there is one column. A word such as `id` above values or codes adds one.
  const strongSigns =
    voting(row, "name").length +
    2 * typedNames.length +
    overCodes.filter(({ cell }) => usesNamingWord(cell)).length +
    (hasCorner(row) || (isMarked && !overProse) ? 2 : 0);
  const signs = strongSigns + voting(row, "word").length;
  const against = voting(row, "data").length + (typedNames.length === 0 && !areDistinct(filled) ? 1 : 0);

  if (typedNames.length > 0) return { isHeader: signs >= 2 * against, isSure: signs > 2 * against };
  const questions = voting(row, "question").length;
  if (questions > 1 && against === 0 && row.length > 2) return HEADER;
  if (questions > 0) return closeCall(signs > against);
  const [one, other] = row.length === 2 && row.every(({ below }) => isProse(below)) ? row : [];
  if (one && other && areNearlyEqual(one.cell, other.cell)) return against > 0 ? DATA : closeCall(false);
  if (against > 0) return { isHeader: signs > against, isSure: signs < against || strongSigns > 3 * against };
  // Plain words above sentences lean towards a header, but make none sure.
  const isSure = strongSigns >= Math.min(2, row.length) && !(one && other && areOnePhrase(one.cell, other.cell));
  if (signs > 0) return { isHeader: !overProse || signs * 2 >= row.length, isSure };
  return closeCall(!overProse && filled.length > 1);
}

/** The first columns, and as many again of the later ones in which text stands above a value. */
function judgedPositions(cells: readonly string[], next: readonly string[] | undefined, rules: ValueRules): number[] {
  const positions = [...cells.slice(0, MAX_JUDGED).keys()];
  for (let at = MAX_JUDGED; next && at < cells.length && positions.length < 2 * MAX_JUDGED; at++) {
    if (kindOf(cells[at] ?? "", rules) === "text" && kindOf(next[at] ?? "", rules) === "value") positions.push(at);
  }
  return positions;
}

/** How many of a row's cells are among the names. */
function countKnown(cells: readonly string[], names: ReadonlySet<string>): number {
  return cells.filter((cell, at) => names.has(cell.trim()) || (at === 0 && names.has(withoutMark(cell).trim()))).length;
}

/** Whether over half of a row's cells, or of the names if they are fewer, are the same. */
export function repeatsNames(cells: readonly string[], names: ReadonlySet<string>): boolean {
  return 2 * countKnown(cells, names) > Math.min(cells.length, names.size);
}

/** @param isMarked whether the row's line, alone among the table's, opens with a `#` */
export function judgeHeader(
  cells: readonly string[],
  body: readonly (readonly string[])[],
  rules: ValueRules,
  isMarked = false,
): HeaderVerdict {
  if (rules.names && repeatsNames(cells, rules.names)) return HEADER;
  const verdict = judgeByRows(cells, body, rules, isMarked);
  if (rules.names === undefined || verdict.isSure) return verdict;
  return closeCall(countKnown(cells, rules.names) > 0);
}

function judgeByRows(
  cells: readonly string[],
  body: readonly (readonly string[])[],
  rules: ValueRules,
  isMarked: boolean,
): HeaderVerdict {
  // Files joined end to end repeat their header, which must not make it look like data.
  const others = body.filter((below) => below.some((cell, at) => cell !== cells[at]));
  const row = judgedPositions(cells, others[0], rules).map((at): JudgedCell => {
    const written = cells[at] ?? "";
    const cell = (at === 0 && isMarked ? written.replace(/^#(?=\s*\S)/, "") : written).trim();
    const below = (others.length > 0 ? others : body).map((each) => each[at]?.trim() ?? "");
    return { cell, below, vote: voteOf(cell, below, rules) };
  });
  const numbers = voting(row, "value over values").length;
  const typedNames = new Set(voting(row, "name over values").map(({ cell }) => cell)).size;
  if (typedNames >= ENOUGH_NAMES * (1 + numbers)) return HEADER;
  const names = row.map(({ cell }) => cell);
  const isAlone = body.length === 0 && !isMarked;
  // A day with no rows may have a header such as `store,sku` or `region,2023,2024`.
  const isPlainName = (name: string, at: number): boolean =>
    /^[a-z]{2,}$/.test(name) || (at > 0 && /^(19|20)\d\d$/.test(name));
  if (isAlone && areDistinct(names) && names.every(isPlainName) && voting(row, "data").length === 0)
    return closeCall(true);
  if (numbers > 0) return judgeWithNumbers(row, isMarked);
  const asked = row.filter(({ cell, below }) => / .*\?$/.test(cell) && !below.some((each) => each.endsWith("?")));
  if (asked.length > 1 && row.length > 2 && others.length > 1) return HEADER;
  if (isAlone) {
    const hasName = names.some((name) => usesNamingWord(name) || isIdentifier(name));
    const looksNamed =
      row.length > 1 ? areDistinct(names) && (hasName || row.length > 2) : usesNamingWord(names.join());
    return voting(row, "data").length > 0 ? DATA : closeCall(looksNamed && !names.some((name) => /^\d/.test(name)));
  }
  return judgeWithoutNumbers(row, isMarked);
}

/** Whether a row could be a header, whatever stands under it. */
export function couldBeNames(cells: readonly string[], rules: ValueRules): boolean {
  const named = cells.map((cell) => cell.trim()).filter((cell) => cell !== "");
  const texts = named.filter((cell) => kindOf(cell, rules) === "text");
  const startsWithText = texts[0] === named[0];
  return (
    named.length * 2 > cells.length && !named.some(isSentence) && (startsWithText || texts.length * 2 > named.length)
  );
}
