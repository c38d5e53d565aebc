// Looks for a delimiter of several characters or outside ASCII, such as `::`, `~|~`, `<SEP>` or `§`.
import { isDelimiter } from "../../../job/delimiters.ts";

export interface RareDelimiter {
  readonly delimiter: string;
  /** How often it stands in a line. */
  readonly count: number;
  readonly isInFirstLine: boolean;
}

/** Marks that people join into delimiters. Points, dashes, slashes and brackets are too common in cells. */
const MARKS = /<[A-Z]+>|\[[A-Z]+\]|(?:[|:;,~^#@$%&*+=!_<>þ]|(?!\p{ASCII})[\p{Sm}\p{So}\p{Po}])+/gu;
const LONGEST_RUN = 12;
const NEARLY_ALL = 0.9;
const FEWEST_LINES = 2;
const JUDGED_CHARACTERS = 2000;

/** Whether someone could have chosen these marks as a delimiter. `,$` is a comma before a price, and `:` part of a time. */
function looksMadeUp(marks: string): boolean {
  const characters = Array.from(marks);
  if (characters.length === 1) return !/[!-\]_-}]/.test(marks);
  if (/[,;]/.test(marks)) return new Set(characters).size === 1;
  // A mark at one end alone, as in `|$` or `%|`, is likelier to belong to the cell beside it.
  return characters[0] === characters.at(-1) || /^([|~^]+|[<[].+[>\]]|=>)$/.test(marks);
}

/** The parts of a line's runs of marks that could be a delimiter. */
function candidatesIn(line: string): Set<string> {
  const candidates = new Set<string>();
  for (const run of new Set(line.slice(0, JUDGED_CHARACTERS).match(MARKS))) {
    if (/[A-Z]/.test(run)) candidates.add(run);
    else
      for (let start = 0; start < Math.min(run.length, LONGEST_RUN); start++)
        for (let end = start + 1; end <= Math.min(run.length, LONGEST_RUN); end++)
          candidates.add(run.slice(start, end));
  }
  return new Set([...candidates].filter((each) => isDelimiter(each) && looksMadeUp(each)));
}

/** How often the delimiter stands in nearly every line, or 0 if lines differ or it only opens or closes them. */
function evenCount(delimiter: string, lines: readonly string[]): number {
  const rows = lines.map((line) => line.split(delimiter));
  const width = rows[rows.length >> 1]?.length;
  const even = rows.filter((cells) => cells.length === width && cells.filter((cell) => cell !== "").length > 1);
  // The first line may be a title.
  const judged = rows[0]?.length === 1 && rows.length > 3 ? rows.length - 1 : rows.length;
  return width !== undefined && even.length >= NEARLY_ALL * judged ? width - 1 : 0;
}

/** Whether the mark is rare inside cells. Others can be punctuation, or the two delimiters around an empty cell. */
const isPlainlyDelimiter = (delimiter: string): boolean =>
  /^([§¦¬¶þ¤‖│┃║｜\u2400-\u2426]|[<[][A-Z]+.)$/.test(delimiter) || (delimiter.length > 1 && /[|:~^@]/.test(delimiter));

/** Of those that cut the lines evenly, the one that takes up most of them; of several, the longest. */
export function findRareDelimiter(lines: readonly string[]): RareDelimiter | undefined {
  if (lines.length < FEWEST_LINES) return undefined;
  const [first = "", ...others] = lines;
  const seemsHeader = !/\d/.test(first) && others.every((line) => /\d/.test(line));
  const isEnoughOnce = (delimiter: string): boolean =>
    isPlainlyDelimiter(delimiter) || (seemsHeader && first.includes(delimiter));
  const [best] = [...candidatesIn(lines[lines.length >> 1] ?? "")]
    .map((delimiter) => ({ delimiter, count: evenCount(delimiter, lines) }))
    .filter(({ delimiter, count }) => count >= (isEnoughOnce(delimiter) ? 1 : 2))
    .sort((a, b) => b.count * b.delimiter.length - a.count * a.delimiter.length || a.count - b.count);
  if (best === undefined) return undefined;
  const spaced = ` ${best.delimiter} `;
  const delimiter = isDelimiter(spaced) && evenCount(spaced, lines) === best.count ? spaced : best.delimiter;
  return { delimiter, count: best.count, isInFirstLine: first.includes(delimiter) };
}
