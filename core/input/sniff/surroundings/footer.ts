// What closes a file and is no row: the lines that `--skip-footer` names, a count of rows, a spreadsheet's empty
// rows, a Ctrl-Z or a stray LF.
import { ConversionError } from "../../../job/errors.ts";
import { KiB, MiB } from "../../../job/limits.ts";
import { type Source, slice } from "../../../job/source.ts";
import { counted } from "../../../job/text.ts";
import { CR, countOf, LF, type Syntax } from "../../rows/syntax.ts";
import type { Head } from "../row-bounds.ts";

/** What the start of a table says about how to judge its end. */
export interface FooterRule {
  readonly newline: Syntax["newline"];
  /** The setting `skipFooter`. Where it is absent, a closing count of rows is looked for. */
  readonly lines: number | undefined;
  /** Whether Ctrl-Z separates cells, and so marks no end. */
  readonly keepsCtrlZ: boolean;
  /** Whether a line such as `(14 rows)` could be a row. */
  readonly keepsCount: boolean;
  /** The delimiter, if closing rows of nothing but it are to be skipped. */
  readonly emptyRowsOf?: string;
}

export interface Footer {
  /** How many bytes at the end of the text are no part of the table. */
  readonly bytes: number;
  /** How many lines are skipped, apart from the empty ones that close the file. */
  readonly lines: number;
  /** How many empty lines follow the last row, before any that are skipped. */
  readonly emptyLines: number;
  /** The start of the first skipped line that is not empty, or of a count of rows that was kept. */
  readonly text: string;
  /** The number of rows that the last line states. */
  readonly statedRows?: number;
  /** Whether the skipped lines are rows of nothing but delimiters. */
  readonly isEmptyRows?: boolean;
  readonly hasCtrlZ: boolean;
  /** Whether an LF closes a file whose lines end in CR. */
  readonly hasStrayLf: boolean;
}

const QUOTE = 0x22;
const MAX_SKIPPED_BYTES = 16 * MiB;
/** A sheet's million rows, of up to 60 columns. */
const MAX_EMPTY_BYTES = 64 * MiB;
const SEARCHED_BYTES = 4 * KiB;
/** More than the line ends that close most files. */
const USUAL_RUN = 64;
const SHOWN_BYTES = 400;
const CTRL_Z = "\x1a";

/** As psql, sqlcmd, SQL*Plus, Db2 and MySQL close a result. */
const ROW_COUNT =
  /^(?:\((\d+) (?:rows?|row\(s\))(?: affected)?\)|(\d+) (?:rows?|record\(s\)) (?:selected\.|in set \(.*\)))$/;

/** How much of a text's end is searched. It is the same however the text is read, so that the result is too. */
export const reachOf = ({ lines }: FooterRule): number => (lines ? MAX_SKIPPED_BYTES : SEARCHED_BYTES);

/** How many of the last bytes could belong to closing empty rows. The search reaches as far again before them. */
export function emptyRunOf(bytes: Uint8Array, { emptyRowsOf }: FooterRule): number {
  if (emptyRowsOf === undefined) return 0;
  const delimiter = emptyRowsOf.charCodeAt(0);
  const floor = Math.max(0, bytes.length - MAX_EMPTY_BYTES);
  let at = bytes.length;
  for (let byte = bytes[at - 1]; at > floor; byte = bytes[--at - 1])
    if (byte !== delimiter && byte !== LF && byte !== CR && byte !== CTRL_Z.charCodeAt(0) && byte !== QUOTE) break;
  return bytes.length - at;
}

/** Where the run of `characters` that ends at `end` starts. */
function startOfRun(text: string, end: number, characters: string): number {
  let at = end;
  while (at > 0 && characters.includes(text.charAt(at - 1))) at--;
  return at;
}

/** Where a closing Ctrl-Z starts: one that is the very last byte, or alone on the last line. */
function findCtrlZ(text: string, { newline, lines, keepsCtrlZ }: FooterRule): number | undefined {
  if (keepsCtrlZ || lines === 0) return undefined;
  const end = startOfRun(text, text.length, "\r\n");
  const start = startOfRun(text, end, CTRL_Z);
  const isAlone = start === 0 || text[start - 1] === newline;
  return start < end && (end === text.length || isAlone) ? start : undefined;
}

/** Where the last `count` lines before `end` start, or undefined if `text` does not hold so many. */
function startOfLines(text: string, end: number, count: number, newline: string, isWhole: boolean): number | undefined {
  let start = end + 1;
  for (let found = 0; found < count; found++) {
    if (start === 0 || end === 0) return undefined;
    start = start < 2 ? 0 : text.lastIndexOf(newline, start - 2) + 1;
  }
  return start > 0 || isWhole ? start : undefined;
}

/** How many empty lines end at `end`. */
function emptyLinesBefore(text: string, end: number, newline: string): number {
  const [, ...lines] = text.slice(startOfRun(text, end, " \r\n"), end).split(newline);
  return lines.at(-1) === "" ? lines.length - 1 : lines.length;
}

function tooManySkipped(lines: number): ConversionError {
  return new ConversionError(
    "input",
    `--skip-footer would skip ${counted(lines, "line")}, which is more than the table has; lower it`,
  );
}

/** Where the lines of nothing but delimiters that end at `end` start, and how many they are. */
function findEmptyRows(text: string, end: number, { emptyRowsOf, newline }: FooterRule, isWhole: boolean) {
  if (emptyRowsOf === undefined) return undefined;
  let run = startOfRun(text, end, `${emptyRowsOf}\r\n`);
  // A CSV may have its empty cells in quotes.
  const isEmptyCellAt = (at: number): boolean =>
    text.startsWith('""', at) && `${emptyRowsOf}${newline}`.includes(text.charAt(at - 1));
  while (emptyRowsOf !== "\t" && run >= 2 && isEmptyCellAt(run - 2))
    run = startOfRun(text, run - 2, `${emptyRowsOf}\r\n`);
  // A backslash may join the next line to its own.
  const lineStart = run === 0 && isWhole ? 0 : text[run - 1] === "\\" ? end : text.indexOf(newline, run) + 1 || end;
  const first = text.indexOf(emptyRowsOf, lineStart);
  if (first < 0 || first >= end) return undefined;
  const start = text.lastIndexOf(newline, first) + 1;
  let lines = 0;
  for (let at = start, last = text.lastIndexOf(emptyRowsOf, end); at <= last; lines++)
    at = text.indexOf(newline, at) + 1 || text.length;
  return { start, lines };
}

/** @param rows the text from the first row on, or at least as much of its end as is searched and one byte more */
function findFooter(rows: Buffer, rule: FooterRule): Footer {
  const tail = rows.subarray(-(reachOf(rule) + emptyRunOf(rows, rule)));
  const isWhole = tail.length === rows.length;
  const text = tail.toString("latin1");
  const ctrlZ = findCtrlZ(text, rule);
  const beforeCtrlZ = ctrlZ ?? text.length;
  const end = rule.newline === "\r" ? startOfRun(text, beforeCtrlZ, "\n") : beforeCtrlZ;
  const marks = { hasCtrlZ: ctrlZ !== undefined, hasStrayLf: end < beforeCtrlZ };
  const cutAt = (at: number): Omit<Footer, "lines" | "text"> => ({
    ...marks,
    bytes: text.length - at,
    emptyLines: emptyLinesBefore(text, at, rule.newline),
  });
  const noLines = { ...cutAt(end), lines: 0, text: "" };
  if (rule.lines === 0) return noLines;
  const emptyRows = findEmptyRows(text, end, rule, isWhole);
  if (emptyRows) return { ...cutAt(emptyRows.start), lines: emptyRows.lines, text: "", isEmptyRows: true };

  const lines = rule.lines ?? 1;
  const endOfText = startOfRun(text, end, " \r\n");
  const start = startOfLines(text, endOfText, lines, rule.newline, isWhole);
  if (start === undefined) {
    if (rule.lines === undefined) return noLines;
    if (isWhole) throw tooManySkipped(lines);
    const most = `${MAX_SKIPPED_BYTES / MiB} MiB`;
    throw new ConversionError("limit", `--skip-footer skips at most ${most}; lower it, or cut the file`);
  }
  const shown = tail.toString("utf8", start, Math.min(endOfText, start + SHOWN_BYTES));
  const [first = ""] = shown.trim().split(/[\r\n]/);
  const skipped = { ...cutAt(start), lines, text: first };
  if (rule.lines !== undefined) return skipped;
  const count = ROW_COUNT.exec(shown.trim());
  if (count === null) return noLines;
  return { ...(rule.keepsCount ? noLines : skipped), text: first, statedRows: Number(count[1] ?? count[2]) };
}

/** A head that holds the whole file, without its footer, which must have no say in how the table is written. */
export function headWithoutFooter(head: Head, rule: FooterRule): Head {
  if (!head.isWhole) return head;
  const kept = head.bytes.length - findFooter(head.bytes, rule).bytes;
  if (kept > 0) return { ...head, bytes: head.bytes.subarray(0, kept) };
  if (rule.lines) throw tooManySkipped(rule.lines);
  return head;
}

interface FootedTable {
  readonly dataStart: number;
  readonly footerRule: FooterRule;
}

export async function readFooter(text: Source, { dataStart, footerRule }: FootedTable): Promise<Footer> {
  const reach = reachOf(footerRule);
  for (let length = reach + USUAL_RUN; ; length = Math.min(16 * length, MAX_EMPTY_BYTES + reach + 1)) {
    const tail = await slice(text, Math.max(dataStart, text.size - length), text.size);
    if (tail.length < length || emptyRunOf(tail, footerRule) + reach < length) return findFooter(tail, footerRule);
  }
}

/** Passes a text on without its footer, by holding back as much as that could take. The chunks may be lent. */
export async function* withoutFooter(
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>,
  { dataStart, footerRule }: FootedTable,
  onFooter: (footer: Footer) => void = () => {},
): AsyncGenerator<Buffer> {
  const held: Buffer[] = [];
  let [heldBytes, passedBytes, emptyRun] = [0, 0, 0];
  for await (const chunk of chunks) {
    const ownRun = emptyRunOf(chunk, footerRule);
    emptyRun = Math.min(MAX_EMPTY_BYTES, ownRun === chunk.length ? emptyRun + ownRun : ownRun);
    const reach = reachOf(footerRule) + emptyRun;
    const passed = chunk.subarray(0, Math.max(0, chunk.length - reach - 1));
    held.push(passed, Buffer.from(chunk.subarray(passed.length)));
    heldBytes += chunk.length;
    for (let first = held[0]; first && heldBytes - first.length > reach; first = held[0]) {
      held.shift();
      heldBytes -= first.length;
      passedBytes += first.length;
      if (first.length > 0) yield first;
    }
  }
  const rest = Buffer.concat(held);
  const footer = findFooter(rest.subarray(Math.max(0, dataStart - passedBytes)), footerRule);
  onFooter(footer);
  yield rest.subarray(0, rest.length - footer.bytes);
}

/** The number of the last line that `--skip-footer` counts, if the head holds the whole file. */
export function lastLineOf({ bytes, isWhole }: Head, newline: Syntax["newline"]): { lastLine?: number } {
  if (!isWhole) return {};
  const tail = bytes.subarray(-SEARCHED_BYTES).toString("latin1");
  const end = bytes.length - tail.length + startOfRun(tail, tail.length, ` \r\n${CTRL_Z}`);
  return { lastLine: 1 + countOf(newline.charCodeAt(0), bytes.subarray(0, end)) };
}
