// Which character separates cells: the one that cuts the first rows most evenly, with tabs preferred.

import type { Advice } from "../../../job/advice.ts";
import { act, give } from "../../../job/advice.ts";
import type { Finding } from "../../../job/diagnostics.ts";
import { finding } from "../../../job/diagnostics.ts";
import { KiB } from "../../../job/limits.ts";
import { couldBeNumber, isNumber, readCell, valueRules } from "../../cells/cell.ts";
import { delimiterName, delimiterSetting, quoteOf, type Syntax } from "../../rows/syntax.ts";
import { type Head, locateRows, usualWidth } from "../row-bounds.ts";
import { isCsvDelimiter } from "./dialect.ts";
import { findRareDelimiter, type RareDelimiter } from "./rare-delimiter.ts";

export interface DelimiterChoice {
  readonly delimiter: string;
  readonly warning?: Finding;
}

const TAB: DelimiterChoice = { delimiter: "\t" };
/** Worth a warning where they cut as evenly as tabs: Hive's delimiter, and that of NCBI's dumps. */
const RIVALS_OF_TAB = ["\x01", "\t|\t"];
const GIVE_WHITESPACE = act`give ${{ delimiter: "whitespace" }} if runs of spaces line up columns`;
const NEARLY_ALL = 0.9;
const MOST = 0.75;
const HALF = 0.5;

interface Candidate {
  readonly delimiter: string;
  /** The share of rows that hold it, and of those that hold it equally often. */
  readonly presence: number;
  readonly evenness: number;
  /** How many cells it mostly makes. */
  readonly width: number;
  /** The first line that holds it, from 0. */
  readonly firstLine: number;
}

function judge(head: Head, syntax: Syntax): Candidate {
  const { delimiter } = syntax;
  const { rows } = head.bytes.includes(delimiter) ? locateRows(head, syntax) : { rows: [] };
  const first = rows.findIndex(({ width }) => width > 1);
  const firstLine = rows[first]?.linesBefore;
  if (firstLine === undefined)
    return { delimiter, presence: 0, evenness: 0, width: 1, firstLine: Number.POSITIVE_INFINITY };
  const split = rows.filter(({ width }) => width > 1);
  const width = usualWidth(split);
  // Titles stand above a table, so rows before the first that splits count for little.
  const total = rows.length - first + first / 4;
  return {
    delimiter,
    presence: split.length / total,
    evenness: split.filter((row) => row.width === width).length / total,
    width,
    firstLine,
  };
}

const byEvenness = (a: Candidate, b: Candidate): number => b.evenness - a.evenness;

/** Judges a delimiter with the reading of quotes that suits it best. */
function tryDelimiter(head: Head, syntax: Syntax): Candidate {
  const quoted = judge(head, syntax);
  if (quoted.evenness === 1 || !head.bytes.includes(syntax.delimiter)) return quoted;
  const isCsv = isCsvDelimiter(syntax.delimiter);
  const skipsInitialSpace = isCsv && head.bytes.includes(`${syntax.delimiter} ${quoteOf(syntax)}`);
  const escapes = syntax.escapes || (isCsv && head.bytes.includes(`\\${quoteOf(syntax)}`) && "quotes");
  // A quote that never closes must not hide the delimiter, but one inside quotes is no delimiter.
  const isHidden = !isCsv || locateRows(head, syntax).unfinished?.isQuoted;
  const readings: (Syntax | false | undefined)[] = [
    (skipsInitialSpace || escapes !== syntax.escapes) && { ...syntax, skipsInitialSpace, escapes },
    isHidden && { ...syntax, quotes: "none" },
  ];
  const others = readings.flatMap((reading) => (reading ? [judge(head, reading)] : []));
  return [quoted, ...others].sort(byEvenness)[0] ?? quoted;
}

/** Control characters in the head that have no other job in text, as line ends, Ctrl-Z and a terminal's escapes have. */
function controlsIn({ bytes }: Head): string[] {
  const start = bytes.subarray(0, 64 * KiB);
  return Array.from({ length: 0x20 }, (_, code) => String.fromCharCode(code)).filter(
    (control) => !"\0\b\t\n\r\x1a\x1b".includes(control) && start.includes(control),
  );
}

const cutsAlike = (a: Candidate, b: Candidate): boolean => a.evenness === b.evenness && a.width === b.width;

function prefersTab(tab: Candidate, other: Candidate): boolean {
  if (other.evenness >= NEARLY_ALL && other.evenness > tab.evenness && other.firstLine < tab.firstLine) return false;
  return tab.presence >= HALF || (tab.presence > 0 && tab.firstLine <= other.firstLine);
}

function firstLines({ bytes, isWhole }: Head, newline: string): string[] {
  const lines = bytes.toString("utf8", 0, 64 * KiB).split(newline);
  const whole = isWhole && bytes.length <= 64 * KiB ? lines : lines.slice(0, -1);
  return whole
    .slice(0, 100)
    .map((line) => line.replace(/\r+$/, ""))
    .filter((line) => line.trim() !== "");
}

const DECIMAL_COMMA = valueRules({ decimal: "," });
const isNumberWithoutComma = (text: string): boolean => !text.includes(",") && couldBeNumber(text);

/** A name and then only numbers such as `1,5`: one column of decimal commas. */
function isDecimalColumn([name = "", ...values]: readonly string[]): boolean {
  return (
    values.length > 0 &&
    !name.includes(",") &&
    values.every((line) => isNumber(readCell(line, DECIMAL_COMMA, true)) || isNumberWithoutComma(line))
  );
}

/** Whether the character is punctuation: nearly always followed by a space, in lines of running text or JSON. */
function isPunctuation(character: string, written: readonly string[]): boolean {
  // A quoted cell may hold running text, and says nothing about what stands between cells.
  const quotedCell = new RegExp(`(?<=^|[${character}] ?)"(?:[^"\\\\]|\\\\.|"")*"(?=$|[${character}])`, "g");
  const lines = written.map((line) => line.replace(quotedCell, "x"));
  const after = lines.flatMap((line) => line.split(character).slice(1));
  const spaced = after.filter((text) => text.startsWith(" "));
  const worded = lines.filter((line) => /\p{L} \p{L}|": /u.test(line));
  return after.length > 0 && spaced.length >= NEARLY_ALL * after.length && worded.length >= HALF * lines.length;
}

function unsplit(advice: Advice): DelimiterChoice {
  return {
    ...TAB,
    warning: finding("no-delimiter", "no delimiter was found, so each line is one cell", [
      advice,
      give`${{ delimiter: "tab" }} to confirm`,
    ]),
  };
}

/** Spaces are never taken for the delimiter, but a table that they would cut evenly is worth a warning. */
function oneColumn(written: readonly string[]): DelimiterChoice {
  const lines = written.map((line) => line.trim());
  const rows = lines.map((line) => line.match(/"[^"]*"|[^ ]+/g) ?? []);
  const width = usualWidth(rows.map(({ length }) => ({ width: length })));
  // The first line may be a title, or a header one name short.
  const even = rows.slice(1).filter(({ length }) => length === width);
  const hasValues = even.some((cells) => cells.some((cell) => cell.startsWith('"') || isNumberWithoutComma(cell)));
  const isEven = even.length > 0 && even.length >= NEARLY_ALL * (rows.length - 1);
  const areSentences = lines.every((line) => /\p{L}[.!?]$/u.test(line));
  if (!isEven || areSentences || width < (hasValues ? 2 : 3)) return TAB;
  return written.some((line) => /^ | {2}| $/.test(line.replace(/"[^"]*"/g, "x")))
    ? unsplit(GIVE_WHITESPACE)
    : unsplit(act`give ${{ delimiter: "space" }} if spaces separate cells`);
}

/** GloVe's and word2vec's text: a word and its numbers on each line, perhaps under a line that counts both. */
function adviceForWordVectors(lines: readonly string[]): Advice | undefined {
  const hasCountLine = /^\d+ \d+ ?$/.test(lines[0] ?? "");
  const rows = lines.slice(hasCountLine ? 1 : 0, 20).map((line) => line.trimEnd().split(" "));
  const isVector = ([, ...numbers]: string[]): boolean =>
    numbers.length > 2 &&
    numbers.length + 1 === rows[0]?.length &&
    numbers.every((each) => /^-?\d+\.\d+(e-?\d+)?$|^-?\d+(e-\d+)?$/i.test(each));
  if (
    rows.length < 2 ||
    !rows.every(isVector) ||
    !rows[0]?.at(-1)?.includes(".") ||
    rows.every(([word = ""]) => couldBeNumber(word))
  )
    return undefined;
  return give`${{ delimiter: "whitespace", ...(hasCountLine && { skipLines: 1 }), quotes: "none", header: false }} if these are word vectors`;
}

function closeCall(delimiter: string, other: string): DelimiterChoice {
  const chosen = delimiterSetting(delimiter);
  const name = /^[a-z]+$/.test(chosen.delimiter) ? `${chosen.delimiter}s` : `'${chosen.delimiter}'`;
  return {
    delimiter,
    warning: finding("doubtful-delimiter", `cells were split at ${name}, a close call`, [
      give`${delimiterSetting(other)} ${other === "\t" ? "to keep each line whole" : "to use that"}`,
      give`${chosen} to confirm`,
    ]),
  };
}

/** Chooses between `best`, one of `;` `|` `,`, and keeping each line whole. */
function chooseUsual(
  best: Candidate,
  second: Candidate,
  written: readonly string[],
  fileName: string,
): DelimiterChoice {
  const { delimiter, evenness, presence } = best;
  const lines = written.map((line) => line.trim());
  if (delimiter === "," && isDecimalColumn(lines)) return TAB;
  const isCsv = /\.csv\b/i.test(fileName);
  const isProse = !isCsv && isPunctuation(delimiter, lines);
  if (presence < HALF || (isProse && evenness < NEARLY_ALL)) return oneColumn(written);
  // Under a header that lacks it, the character is more likely part of a cell in columns that spaces line up.
  const isLinedUp = lines[0]?.includes("  ") && new Set(lines.map((line) => line.split(/ +/).length)).size === 1;
  if (best.firstLine > 0 && isLinedUp) return unsplit(GIVE_WHITESPACE);
  if (!isCsv && evenness < MOST && presence < NEARLY_ALL) {
    return unsplit(act`give ${delimiterSetting(delimiter)} if ${delimiterName(delimiter)}s separate cells`);
  }

  const isTied = second.evenness === evenness && !isPunctuation(second.delimiter, lines);
  if (isTied) return closeCall(delimiter, second.delimiter);
  const areNumbers =
    !isCsv &&
    lines.length > 0 &&
    lines.every((line) => line.includes(",") && isNumber(readCell(line, DECIMAL_COMMA, true)));
  return isProse || areNumbers ? closeCall(delimiter, "\t") : { delimiter };
}

/** A rare delimiter is taken only in place of a usual one that is part of it or cuts unevenly, and always with a warning. */
function weighRare(
  usual: DelimiterChoice,
  best: Candidate,
  rare: RareDelimiter,
  lines: readonly string[],
): DelimiterChoice {
  const { delimiter, count } = rare;
  if (usual.delimiter === "\t") return unsplit(act`give ${delimiterSetting(delimiter)} if that separates cells`);
  // `1,,2,,3` may as well have empty cells, and `a::b,1` a name with colons in it.
  if (/^([,;])\1+$/.test(delimiter)) {
    const singles = lines.flatMap((line) => line.replaceAll(delimiter, "x").split(best.delimiter).slice(1));
    if (delimiter[0] !== best.delimiter || !singles.every((after) => after.startsWith(" "))) return usual;
    return best.evenness < NEARLY_ALL ? closeCall(delimiter, usual.delimiter) : closeCall(usual.delimiter, delimiter);
  }
  const isPartOfRare =
    delimiter.includes(usual.delimiter) && best.width === 1 + count * (delimiter.split(usual.delimiter).length - 1);
  const fitsBetter = rare.isInFirstLine && (isPartOfRare || best.firstLine > 0);
  if (fitsBetter || best.evenness < NEARLY_ALL) return closeCall(delimiter, usual.delimiter);
  return isPartOfRare || (rare.isInFirstLine && count >= best.width) ? closeCall(usual.delimiter, delimiter) : usual;
}

/** @param fileName only breaks ties: a `.csv` is expected to be split, however unevenly */
export function sniffDelimiter(head: Head, syntax: Omit<Syntax, "delimiter">, fileName: string): DelimiterChoice {
  const candidate = (delimiter: string): Candidate => tryDelimiter(head, { ...syntax, delimiter });
  const tab = candidate("\t");
  if (tab.evenness === 1) {
    const start = head.bytes.subarray(0, 64 * KiB);
    // A tab after every comma only lines the cells up.
    const padded = [",\t", ";\t"].find((each) => start.includes(each) && cutsAlike(candidate(each), tab));
    if (padded !== undefined) return { delimiter: padded };
    const rival = RIVALS_OF_TAB.find((each) => start.includes(each) && candidate(each).evenness === 1);
    return rival === undefined ? TAB : closeCall("\t", rival);
  }
  const lines = firstLines(head, syntax.newline);
  const forVectors = adviceForWordVectors(lines);
  if (forVectors) return unsplit(forVectors);
  const [best = tab, second = tab] = [";", "|", ","].map(candidate).sort(byEvenness);
  const controls = controlsIn(head)
    .map(candidate)
    .filter(({ evenness }) => evenness >= NEARLY_ALL && evenness > tab.evenness);
  // Hive puts \x01 between cells, and other control characters between the items of one.
  const control =
    controls.find(({ delimiter }) => delimiter === "\x01") ?? controls.sort((a, b) => b.width - a.width)[0];
  if (control && (control.firstLine <= best.firstLine || control.evenness > best.evenness))
    return { delimiter: control.delimiter };
  if (prefersTab(tab, best)) return TAB;

  const usual = chooseUsual(best, second, lines, fileName);
  // Marks inside a quoted cell separate nothing.
  const bare = lines.map((line) => line.replace(/"[^"]*"/g, "x"));
  const rare = findRareDelimiter(bare);
  return rare ? weighRare(usual, best, rare, bare) : usual;
}
