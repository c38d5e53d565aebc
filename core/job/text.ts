/** V8 ends the process when one `replace` or `split` has tens of millions of matches. This many are safe. */
const SLICE_LENGTH = 65_536;

/** Text in slices, none of which ends in the middle of a character. */
export function* slicesOf(text: string): Generator<string> {
  for (let start = 0; start < text.length; ) {
    const last = start + SLICE_LENGTH - 1;
    const end = last + ((text.codePointAt(last) ?? 0) > 0xffff ? 2 : 1);
    yield text.slice(start, end);
    start = end;
  }
}

/**
 * As `replace`, but for text of any length, such as a cell or a row. `$` in `by` is plain text.
 * @param pattern a global one that matches no empty text
 */
export function replaceEach(text: string, pattern: RegExp, by: string | ((match: RegExpExecArray) => string)): string {
  let [done, at] = ["", 0];
  const pieces: string[] = [];
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match !== null; match = pattern.exec(text)) {
    pieces.push(text.slice(at, match.index), typeof by === "string" ? by : by(match));
    at = match.index + match[0].length;
    if (pieces.length >= SLICE_LENGTH) done += pieces.splice(0).join("");
  }
  return at === 0 ? text : done + pieces.join("") + text.slice(at);
}

const CONTROLS_IN_LINES = /(?![\t\n])[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

const escapeOf = ({ 0: character }: RegExpExecArray): string =>
  character === "\r" ? "\\r" : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Users' text made safe for a terminal or a log: control and direction characters become escapes. */
export function printable(text: string): string {
  // Tabs and line feeds are the common ones, and a fixed replacement is many times quicker than a function.
  const slices = Array.from(slicesOf(text), (slice) => slice.replace(/\t/g, "\\t").replace(/\n/g, "\\n"));
  return printableLines(slices.join(""));
}

/** As `printable`, but tabs and line feeds stay. */
export const printableLines = (text: string): string => replaceEach(text, CONTROLS_IN_LINES, escapeOf);

/** JSON that is safe for a terminal. It parses to the same value as that of `JSON.stringify`. */
export const printableJson = (value: object, indent?: number): string =>
  printableLines(JSON.stringify(value, null, indent));

/** Users' text as a message shows it: shortened, printable and in quotation marks. */
export function excerpt(text: string, most = 80): string {
  const characters = Array.from(text.slice(0, 2 * most + 1));
  return `“${printable(characters.slice(0, most).join(""))}${characters.length > most ? "…" : ""}”`;
}

export function counted(count: number, noun: string): string {
  // Not toLocaleString, whose first call takes as long as converting a small file.
  return `${String(count).replace(/\B(?=(\d{3})+$)/g, ",")} ${noun}${count === 1 ? "" : "s"}`;
}

export function formatBytes(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  const scaled = bytes / 1000 ** power;
  return `${scaled.toFixed(power === 0 || scaled >= 100 ? 0 : 1)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

/** A word as it must be typed in a POSIX shell. */
export function forShell(word: string): string {
  return /^[\w=.,:-]+$/.test(word) ? word : `'${replaceEach(word, /'/g, "'\\''")}'`;
}

/** The first few of some names, and how many more there are. */
export function listed(names: readonly string[], most = 3): string {
  const shown = names.slice(0, most).map((name) => excerpt(name));
  return shown.join(", ") + (names.length > most ? ` and ${counted(names.length - most, "other")}` : "");
}
