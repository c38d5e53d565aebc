// Each cell of a table's first row votes on whether that row is a header, by comparison with the cells under it.
import { readCell, type ValueRules } from "../../cells/cell.ts";
import { GAP, TEXT } from "../../cells/traits.ts";

export type Vote =
  /** Text above numbers or booleans. */
  | "name over values"
  | "value over values"
  /** Text that reads as a name, or is set apart from the text under it. */
  | "name"
  /** A plain word above sentences, which could be a name or a very short row. */
  | "word"
  /** Text like the text under it. */
  | "data"
  /** A sentence above short cells, such as a survey's question. */
  | "question"
  | "none";

/** Words that often name a column and seldom fill one. */
const NAMING_WORDS = new Set(
  `id idx index key value name title text label class type category kind code description note comment count score
  date time year source target src tgt input output question answer query prompt response sentence word term url
  path file filename email address city country state region language lang gene sample symbol status group author
  user subject content body summary premise hypothesis column field first last original translation correction
  english french german spanish italian portuguese russian chinese japanese korean arabic hindi feature probe taxon otu
  correct incorrect corrected review sentiment context passage document article abstract headline caption message tweet
  utterance intent instruction completion reference prediction paraphrase anchor definition transcript
  chosen rejected simplified`.split(/\s+/),
);

/** The codes of common languages, which name the columns of parallel text. */
const LANGUAGE_CODE =
  /^(ar|bn|cs|da|de|el|en|es|fa|fi|fr|he|hi|hu|id|it|ja|ko|nl|no|pl|pt|ro|ru|sv|th|tr|uk|vi|zh|ara|deu|eng|fra|hin|ita|jpn|kor|por|rus|spa|zho|trg|ref|hyp|mt)(-[a-z]{2,4})?$/i;

/** Words of running text, which names do without. */
const SMALL_WORDS = /\s(a|an|the|is|are|was|my|me|us|our|your?|this)(\s|$)|^(the|my|our|your|this)\s/i;

/** The start of a JSON object, or the line that opens a list. */
const JSON_TEXT = /^\[?\s*\{\s*"|^[[{]$/;

/** The share of a column that makes it a column of values. */
const MOSTLY = 0.75;

export const wordsIn = (text: string): number => text.split(/\s+/).length;

export function isSentence(text: string): boolean {
  const words = wordsIn(text);
  return text.length > 200 || words > 7 || /[。！？]$/.test(text) || (words > 2 && /[.!?]["'”)]?$/.test(text));
}

export function isProse(column: readonly string[]): boolean {
  return column.filter((text) => isSentence(text) || wordsIn(text) > 3).length * 2 > column.length;
}

export function usesNamingWord(text: string): boolean {
  const spaced = text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2");
  const words = spaced.toLowerCase().match(/\p{L}+/gu) ?? [];
  if (words.length > 3 || /[.!?]$/.test(text) || SMALL_WORDS.test(text)) return false;
  const last = words.at(-1) ?? "";
  return NAMING_WORDS.has(last) || NAMING_WORDS.has(last.replace(/s$/, ""));
}

/** `chr21` and `chr4` share a pattern, and so do any two dates. Plain words have none. */
function patternOf(text: string): string | undefined {
  if (!/[^\p{L}\p{M} ]/u.test(text)) return undefined;
  return text
    .replace(/\p{Lu}+/gu, "A")
    .replace(/[\p{Ll}\p{Lo}\p{M}]+/gu, "a")
    .replace(/\d+/g, "9");
}

/** Whether the column draws on a few categories, so that a value it has not shown is unlikely to be one. */
function isCategorical(column: readonly string[]): boolean {
  const singles = column.filter((text) => column.indexOf(text) === column.lastIndexOf(text));
  return new Set(column).size * 3 <= column.length && singles.length * 20 <= column.length;
}

/** Identifiers, dates, addresses and paths. */
export const isCode = (text: string): boolean => /[\d@/]/.test(text);

function isSetApart(cell: string, below: readonly string[]): boolean {
  // A token such as `[PAD]` or `<s>` opens a vocabulary, and names nothing.
  if (/^(\[.*\]|<.*>)$/.test(cell)) return false;
  return below.length >= 2 && ((!isCode(cell) && below.every(isCode)) || isCategorical(below));
}

/** Whether the text is written as no word of a sentence is: `text_a`, `s1`, `srcText`, `en`. */
export function isIdentifier(text: string): boolean {
  return /^(\w+_\w+|[a-z]+\d+|[a-z]{2,}([A-Z][a-z]+)+)$/.test(text) || LANGUAGE_CODE.test(text);
}

/** A short first row is common in prose, so only a naming word or an identifier counts as a name. */
function voteOverProse(cell: string): Vote {
  if (usesNamingWord(cell) || isIdentifier(cell)) return "name";
  if (/^([a-z][\w.-]*\w|[a-z]|[A-Z]{2,3})$/.test(cell)) return "word";
  return wordsIn(cell) > 3 || SMALL_WORDS.test(cell) || /[.!?]$/.test(cell) ? "data" : "none";
}

/** `chr1` is like `chr21` and `rs3` like `rs1229984`, but `c0` is not like the hash `a68fd1e6`. */
function sharesPattern(cell: string, below: readonly string[]): boolean {
  const pattern = patternOf(cell);
  const stemOf = (text: string): string => text.replace(/\d.*/s, "");
  const alike = pattern === undefined ? [] : below.filter((text) => patternOf(text) === pattern);
  if (alike.some((text) => text.length <= 2 * cell.length)) return true;
  return alike.filter((text) => stemOf(text) === stemOf(cell)).length * 2 > below.length;
}

function voteOfText(cell: string, below: readonly string[]): Vote {
  if (JSON_TEXT.test(cell)) return "data";
  const asks = (text: string): boolean => /[?？]$/.test(text);
  const hasAnswers = below.length >= 3 && !below.some(asks) && (!isProse(below) || isCategorical(below));
  if (asks(cell) && wordsIn(cell) > 1 && hasAnswers) return "question";
  if (isSentence(cell)) {
    const isAlone = below.length >= 3 && below.every((text) => !isSentence(text) && wordsIn(text) * 2 <= wordsIn(cell));
    return isAlone ? "question" : "data";
  }
  if (below.includes(cell)) return usesNamingWord(cell) && !isCategorical(below) ? "none" : "data";
  if (isProse(below)) return voteOverProse(cell);
  if (sharesPattern(cell, below)) return "data";
  if (usesNamingWord(cell) && below.filter(usesNamingWord).length * 4 <= below.length) return "name";
  if (/[.!?]$/.test(cell) && below.some((text) => /[.!?]$/.test(text))) return "data";
  const isLike = (text: string): boolean => text.length === cell.length && /^[A-Z]+$/.test(text);
  if (below.length >= 3 && [cell, ...below].every(isLike)) return "data";
  return isSetApart(cell, below) ? "name" : "none";
}

type Kind = "gap" | "text" | "value";

/** Most cells that are judged are such numbers, and this is far quicker than reading their values. */
const PLAIN_NUMBER = /^-?\d{1,20}(\.\d{1,20})?$/;

/** Leading zeros count as digits here: `007` is no name. */
export function kindOf(cell: string, rules: ValueRules): Kind {
  if (rules.nullValues.length === 0 && rules.decimal !== "," && PLAIN_NUMBER.test(cell) && !rules.nulls.has(cell))
    return "value";
  const { traits } = readCell(cell, rules, true);
  return traits === GAP ? "gap" : traits === TEXT ? "text" : "value";
}

function areMostlyValues(kinds: readonly Kind[]): boolean {
  const filled = kinds.filter((kind) => kind !== "gap");
  return filled.length > 0 && filled.filter((kind) => kind === "value").length >= MOSTLY * filled.length;
}

export function holdsValues(column: readonly string[], rules: ValueRules): boolean {
  return areMostlyValues(column.map((cell) => kindOf(cell, rules)));
}

/** Cells come trimmed. */
export function voteOf(cell: string, column: readonly string[], rules: ValueRules): Vote {
  const kind = kindOf(cell, rules);
  if (kind === "gap") return cell === "" ? "none" : column.includes(cell) ? "data" : "none";
  const kinds = column.map((text) => kindOf(text, rules));
  const below = column.filter((_, row) => kinds[row] !== "gap");
  if (kind === "value")
    return kinds.filter((each) => each === "value").length * 2 >= below.length ? "value over values" : "none";
  if (!areMostlyValues(kinds)) return voteOfText(cell, below);
  if (below.includes(cell)) return "data";
  return /[\p{L}#%]|^\d+[-/.]\d+[-/.]\d+/u.test(cell) ? "name over values" : "none";
}
