// The reference parser: csv-parse, set up to read as the kernel does. In samples and for `verify`, it reads the lines
// that need more than splitting. It is the kernel's oracle in tests.
// Bytes pass through it as Latin-1, so that invalid UTF-8 is not hidden.
import { isUtf8 } from "node:buffer";
import { parse } from "csv-parse";
import { codeOf } from "../../job/errors.ts";
import { slicesOf } from "../../job/text.ts";
import { disguiser, MARK, PADDING, undisguised } from "./disguise.ts";
import { hasEscapedQuotes, isSpacedQuote } from "./quote-signs.ts";
import { asLatin1, quoteOf, type Syntax, WHITESPACE } from "./syntax.ts";

export interface Row {
  /** An empty line holds nothing at all, and a blank one only spaces or a byte-order mark. */
  readonly kind: "row" | "empty" | "blank" | "comment";
  readonly cells: readonly string[];
  readonly line: number;
  readonly rowError?: "encoding" | "text-after-quote" | "lf-among-cr" | "unfinished";
  /** Whether quotes wrap cells, yet one stands where it wraps none. It is set even if the row has another error. */
  readonly hasStrayQuote: boolean;
  /** The other ways of reading that would make sense of its stray or unclosed quotes. */
  readonly signs?: readonly ("initialSpace" | "escapedQuote")[];
}

/** A row while it is being made. Copying each row to change it would be slow. */
type OpenRow = { -readonly [Key in keyof Row]: Row[Key] };

/**
 * A longer row's last field holds all the rest, since V8 ends the process when an array grows too long. This is far more
 * than a table has columns, because each blank of a run counts as a field.
 */
const MAX_FIELDS = 2 ** 25;

/** A stretch of the input, as it is written and as csv-parse was given it. Both are equally long. */
interface Text {
  readonly raw: string;
  readonly fed: string;
}

const sliceOf = ({ raw, fed }: Text, start: number, end?: number): Text => ({
  raw: raw.slice(start, end),
  fed: fed.slice(start, end),
});

function fromLatin1(text: string): string {
  return /[\x80-\xff]/.test(text) ? Buffer.from(text, "latin1").toString() : text;
}

function doubled(field: string, quote: string): string {
  if (!field.includes(quote)) return field;
  return Array.from(slicesOf(field), (slice) => slice.split(quote).join(quote + quote)).join("");
}

/**
 * csv-parse does not say which of its fields were quoted, or how well, or which are only the gaps in a run of blanks:
 * that shows when they are laid beside the row's text.
 */
function inspect({ raw, fed }: Text, fields: readonly string[], syntax: Syntax, line: number): OpenRow {
  const quote = syntax.quotes === "none" ? undefined : quoteOf(syntax);
  const splitsAtBlanks = syntax.delimiter === WHITESPACE;
  const delimiterLength = splitsAtBlanks ? 1 : Buffer.byteLength(syntax.delimiter);
  const cells: string[] = [];
  let [at, hasStrayQuote, hasSpacedQuote, hasTextAfterQuote, hasLf] = [0, false, false, false, false];
  for (const field of fields) {
    if (field === "" && (fed[at] === PADDING || (splitsAtBlanks && fed[at] !== quote)) && !hasTextAfterQuote) {
      at++;
      continue;
    }
    cells.push(fromLatin1(undisguised(field, syntax, quote !== undefined && fed[at] === quote)));
    if (hasTextAfterQuote) continue;
    if (quote !== undefined && fed[at] === quote) {
      const inside = doubled(field, quote);
      const end = at + 1 + inside.length;
      hasTextAfterQuote = fed[end] !== quote || fed.slice(at + 1, end) !== inside;
      hasStrayQuote ||= hasTextAfterQuote;
      at = end + 1 + delimiterLength;
    } else {
      const hasQuote = quote !== undefined && field.includes(quote);
      hasStrayQuote ||= hasQuote;
      hasSpacedQuote ||= hasQuote && isSpacedQuote(raw, at, syntax);
      hasLf ||= field.includes("\n");
      at += field.length + delimiterLength;
    }
  }
  const [only = ""] = cells;
  const isBlank = cells.length <= 1 && /^ *$/.test(only) && /^[ \t\r\n]*$/.test(raw);
  const rowError = hasTextAfterQuote ? "text-after-quote" : hasLf ? "lf-among-cr" : undefined;
  const kind = !isBlank ? "row" : /^[\r\n]/.test(raw) ? "empty" : "blank";
  const row: OpenRow = { kind, cells: cells.length > 0 ? cells : [""], line, hasStrayQuote };
  if (rowError) row.rowError = rowError;
  if (hasStrayQuote) row.signs = signsIn(raw, syntax, hasSpacedQuote);
  return row;
}

function signsIn(raw: string, syntax: Syntax, hasSpacedQuote = false): Required<Row>["signs"] {
  const signs = [hasSpacedQuote && "initialSpace", hasEscapedQuotes(raw, syntax) && "escapedQuote"] as const;
  return signs.filter((sign) => sign !== false);
}

function delimitersOf({ delimiter, skipsInitialSpace }: Syntax): string[] {
  if (delimiter === WHITESPACE) return [" ", "\t"];
  return skipsInitialSpace ? [asLatin1(delimiter), PADDING] : [asLatin1(delimiter)];
}

/** Returns every line's row, in batches. */
export async function* readRows(
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>,
  syntax: Syntax,
  firstLine = 1,
): AsyncGenerator<Row[]> {
  const { newline, comment, keepsMarks } = syntax;
  const disguise = disguiser(syntax);
  const lineEnds = newline === "\n" ? ["\r\r\n", "\r\n", "\n"] : ["\r"];
  let rows: Row[] = [];
  /** The text after the last row, which starts `offset` bytes in, on `line`. */
  let pending: Text = { raw: "", fed: "" };
  let [offset, line, mayBeInvalid] = [0, firstLine, false];
  const markLength = (): number => (!keepsMarks && pending.raw.startsWith(MARK) ? MARK.length : 0);

  /** Adds a row for the first `length` bytes that are pending. */
  function take(length: number, read: (text: Text) => OpenRow): void {
    const text = sliceOf(pending, markLength(), length);
    const { raw } = text;
    const row = read(text);
    if (mayBeInvalid && !isUtf8(Buffer.from(raw, "latin1"))) row.rowError = "encoding";
    if (row.kind === "empty" && markLength() > 0) row.kind = "blank";
    rows.push(row);
    for (let at = raw.indexOf(newline); at >= 0; at = raw.indexOf(newline, at + 1)) line++;
    pending = sliceOf(pending, length);
    offset += length;
  }

  function skipComments(): void {
    while (comment !== undefined && pending.raw.startsWith(comment, markLength()) && pending.raw.includes(newline))
      take(pending.raw.indexOf(newline) + 1, () => ({ kind: "comment", cells: [], line, hasStrayQuote: false }));
  }

  const parser = parse({
    encoding: "latin1",
    delimiter: delimitersOf(syntax),
    record_delimiter: keepsMarks ? lineEnds : lineEnds.flatMap((end) => [end + MARK, end]),
    quote: syntax.quotes === "none" ? false : quoteOf(syntax),
    escape: quoteOf(syntax),
    relax_quotes: true,
    relax_column_count: true,
    ignore_last_delimiters: MAX_FIELDS,
    ...(comment === undefined ? {} : { comment, comment_no_infix: true }),
    on_record(record: string[], { bytes }) {
      skipComments();
      const nextMark = pending.fed.endsWith(newline + MARK, bytes - offset) ? MARK.length : 0;
      take(bytes - offset - nextMark, (text) => inspect(text, record, syntax, line));
      return null;
    },
  });
  const ended = new Promise<unknown>((resolve) => parser.on("error", resolve).on("end", resolve).resume());

  let [isLineEnded, isFirst] = [true, true];
  async function feed(lines: string): Promise<void> {
    const fed = disguise(lines);
    mayBeInvalid ||= !isUtf8(Buffer.from(lines, "latin1"));
    pending = { raw: pending.raw + lines, fed: pending.fed + fed };
    isLineEnded = fed.endsWith(newline);
    // csv-parse skips a byte-order mark as part of the line end before it, which the first line lacks.
    const withheld = isFirst ? markLength() : 0;
    isFirst = false;
    offset -= withheld;
    await new Promise((resolve) => parser.write(Buffer.from(fed.slice(withheld), "latin1"), resolve));
  }

  // A chunk's last line waits for its end, so that no escape or delimiter is split.
  let held = "";
  for await (const chunk of chunks) {
    const text = chunk.toString("latin1");
    const cut = text.lastIndexOf(newline) + 1;
    if (cut > 0) await feed(held + text.slice(0, cut));
    held = (cut > 0 ? "" : held) + text.slice(cut);
    yield rows;
    rows = [];
  }
  if (held !== "" || !isLineEnded) await feed(held + newline);
  // A backslash at the very end hides the line end that was added after it.
  const isCutShort = !isLineEnded;
  parser.end();
  const error = await ended;
  if (error !== undefined && codeOf(error) !== "CSV_QUOTE_NOT_CLOSED") throw error;
  skipComments();
  if (error === undefined && isCutShort) line = rows.pop()?.line ?? line;
  if (error !== undefined || isCutShort) {
    const signs = signsIn(pending.raw.slice(markLength()), syntax);
    rows.push({ kind: "row", cells: [], line, rowError: "unfinished", hasStrayQuote: false, signs });
  }
  yield rows;
}
