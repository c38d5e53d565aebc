/** What decides where rows and cells begin and end. */
export interface Syntax {
  /** One character or several, or `WHITESPACE`. */
  readonly delimiter: string;
  /** Up to two CRs before an LF belong to the line end. */
  readonly newline: "\n" | "\r";
  /** `trial` reads as `csv` does, until a quote that does not wrap a whole cell shows that quotes are data. */
  readonly quotes: "none" | "csv" | "trial";
  /** Given only where it is not `"`. */
  readonly quoteChar?: string;
  /** With `quotes`, a backslash escapes only a quote or another backslash. */
  readonly escapes: false | "quotes" | "backslash";
  /**
   * Where no setting asked for those: whether `\\` stays two backslashes in a cell that also has a single one, or has
   * neither quotes around it nor an escaped one in it.
   */
  readonly keepsDoubtfulPairs?: boolean;
  readonly comment?: string;
  /** Whether the spaces that open a cell are dropped, so that a quote may follow them. */
  readonly skipsInitialSpace?: boolean;
  /** Whether lines end in a delimiter, so that an empty last cell is none. */
  readonly hasTrailingDelimiter?: boolean;
  /** Whether a byte-order mark at the start of a line is data. */
  readonly keepsMarks?: boolean;
}

/** Stands for any run of spaces and tabs. At either end of a line, such a run separates nothing. */
export const WHITESPACE = "whitespace";

export const quoteOf = ({ quoteChar = '"' }: Pick<Syntax, "quoteChar">): string => quoteChar;

/** A text's UTF-8, with a character for each byte. */
export const asLatin1 = (text: string): string => Buffer.from(text).toString("latin1");

export const LF = 0x0a;
export const CR = 0x0d;
export const QUOTE = 0x22;
export const BACKSLASH = 0x5c;

const DELIMITER_NAMES: Readonly<Record<string, string>> = {
  "\t": "tab",
  ",": "comma",
  ";": "semicolon",
  "|": "pipe",
  " ": "space",
  [WHITESPACE]: WHITESPACE,
};

export function delimiterName(delimiter: string): string {
  return DELIMITER_NAMES[delimiter] ?? JSON.stringify(delimiter);
}

/** The setting that gives this delimiter, with control characters spelled as escapes. */
export function delimiterSetting(delimiter: string): { readonly delimiter: string } {
  const spelled = delimiter.replace(
    /\p{Cc}/gu,
    (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, "0")}`,
  );
  return { delimiter: DELIMITER_NAMES[delimiter] ?? spelled };
}

export function countOf(byte: number, bytes: Buffer): number {
  let count = 0;
  for (let at = bytes.indexOf(byte); at >= 0; at = bytes.indexOf(byte, at + 1)) count++;
  return count;
}

/** The length of `tail`, the end of a file, without the empty lines that close it. */
export function withoutClosingBlanks(tail: Uint8Array, { newline }: Syntax): number {
  const lineEnd = newline.charCodeAt(0);
  let kept = tail.length;
  let at = tail.length;
  if (tail[at - 1] === lineEnd) at--;
  while (true) {
    for (let crs = 0; lineEnd === LF && crs < 2 && tail[at - 1] === CR; crs++) at--;
    if (tail[at - 1] !== lineEnd) return kept;
    kept = at--;
  }
}
