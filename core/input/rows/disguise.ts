// csv-parse knows no backslashes outside quotes, and its trimming takes more than spaces. So the reference parser gives
// it such bytes in disguise: as bytes that UTF-8 lacks, one for one. All text here is Latin-1, a character for each byte.
import { replaceEach } from "../../job/text.ts";
import { asLatin1, quoteOf, type Syntax } from "./syntax.ts";

export const MARK = "\xef\xbb\xbf";
/** Stands for a space at the start of a cell. Outside quotes, csv-parse takes it for a delimiter. */
export const PADDING = "\xf6";
/** Stands for a backslash that is dropped, and leaves the next byte as it is. */
const NOTHING = "\xf7";

const ESCAPES: Readonly<Record<string, string>> = { t: "\t", n: "\n", r: "\r", f: "\f", b: "\b", v: "\v", 0: "\0" };

const withBits = (character: string, change: (byte: number) => number): string =>
  String.fromCharCode(change(character.charCodeAt(0)));

const hidden = (ascii: string): string => `\xff${withBits(ascii, (byte) => byte | 0x80)}`;

/**
 * An escaped ASCII byte gains its top bit, and the first byte of any other character loses its second bit.
 * @param startsLine false if the line end before the text was escaped
 */
function hideEscapes(text: string, syntax: Syntax, startsLine: boolean): string {
  const { newline, comment, keepsMarks } = syntax;
  let continuedAt = startsLine ? -1 : 0;
  function mayEndComment(at: number): boolean {
    const start = text.lastIndexOf(newline, at) + 1;
    const first = !keepsMarks && text.startsWith(MARK, start) ? start + MARK.length : start;
    return comment !== undefined && start !== continuedAt && text.startsWith(comment, first);
  }
  return replaceEach(text, /\\([^N])/g, ({ 0: pair, 1: next = "", index: at }) => {
    if (syntax.escapes === "quotes" && next !== "\\" && next !== quoteOf(syntax)) return pair;
    // A comment has no escapes. If the line is no comment after all, it is inside quotes, where a line end is data.
    if (next === newline && mayEndComment(at)) return NOTHING + newline;
    if (next === newline) continuedAt = at + pair.length;
    if (next >= "\x80") return `\xfe${withBits(next, (byte) => byte & ~0x40)}`;
    return hidden(ESCAPES[next] ?? next);
  });
}

/** Returns a function that disguises a text. It must be given whole lines, in order. */
export function disguiser(syntax: Syntax): (lines: string) => string {
  const { newline, escapes, skipsInitialSpace, keepsMarks } = syntax;
  const delimiter = asLatin1(syntax.delimiter).replace(/[^\w\x80-\xff]/g, "\\$&");
  const cellStart = new RegExp(`(${newline}${keepsMarks ? "" : `(?:${MARK})?`}|${delimiter})( *)`, "g");
  let lastByte: string = newline;
  return (lines) => {
    const before = lastByte;
    const masked = escapes ? hideEscapes(lines, syntax, before === newline) : lines;
    lastByte = masked.at(-1) ?? before;
    if (!skipsInitialSpace) return masked;
    const pad = ([, edge, spaces = ""]: RegExpExecArray): string => edge + PADDING.repeat(spaces.length);
    return replaceEach(before + masked, cellStart, pad).slice(before.length);
  };
}

/** A cell's text, with its escapes read. */
export function undisguised(cell: string, syntax: Syntax, isQuoted: boolean): string {
  const { escapes, skipsInitialSpace, keepsDoubtfulPairs } = syntax;
  if (!escapes && !skipsInitialSpace) return cell;
  const keepsPairs =
    keepsDoubtfulPairs && (cell.includes("\\") || !(isQuoted || cell.includes(hidden(quoteOf(syntax)))));
  return replaceEach(cell, /\xff(.)|\xfe(.)|[\xf6\xf7]/gs, ([found, ascii, lead]) => {
    if (found === NOTHING) return "";
    if (keepsPairs && found === hidden("\\")) return "\\\\";
    if (ascii !== undefined) return withBits(ascii, (byte) => byte & 0x7f);
    return lead === undefined ? " " : withBits(lead, (byte) => byte | 0x40);
  });
}
