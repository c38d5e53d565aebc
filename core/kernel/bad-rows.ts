// Handles a range's bad rows: stops at the first, or writes them out for the rejects file.
import { isUtf8 } from "node:buffer";
import { type RowError, reasonFor, SKIPPABLE } from "../input/rows/row-errors.ts";
import { BACKSLASH, countOf, quoteOf } from "../input/rows/syntax.ts";
import { missing } from "../job/required.ts";
import { FRAME_HEADER, padded, writeFrameHeader } from "./frames.ts";
import type { ReadRequest, Sink } from "./request.ts";

export interface BadRow {
  readonly rowError: RowError;
  /** The row as written, without its line end. The kernel may reuse these bytes. */
  readonly raw: Buffer;
}

/** Enough of a row for a message. */
export const shownText = (raw: Buffer): string => raw.toString("utf8", 0, 400);

/** The first invalid text in `bytes`, which start on the line after `linesBefore`. */
export function findInvalidText(bytes: Buffer, newline: number, linesBefore: number): BadRow | undefined {
  if (isUtf8(bytes)) return undefined;
  let start = 0;
  let end = bytes.indexOf(newline);
  for (; isUtf8(bytes.subarray(start, end)); end = bytes.indexOf(newline, start)) start = end + 1;
  const raw = bytes.subarray(start, end);
  const text = raw.toString();
  const from = Math.max(0, text.indexOf("\ufffd") - 40);
  const line = linesBefore + countOf(newline, bytes.subarray(0, start)) + 1;
  return { rowError: { kind: "encoding", line, text: (from > 0 ? "…" : "") + text.slice(from, from + 200) }, raw };
}

const ESCAPES = { "\\": "\\", "\t": "t", "\n": "n", "\r": "r", "\0": "0", '"': '"' };
/** For each byte that is escaped, the one that follows its backslash. Otherwise 0. */
const ESCAPE_LETTERS = new Uint8Array(256);
for (const [byte, letter] of Object.entries(ESCAPES)) ESCAPE_LETTERS[byte.charCodeAt(0)] = letter.charCodeAt(0);

/** Text as a cell of the rejects file. It stays bytes, since a row with its escapes may be too long for a string. */
export function escaped(text: Uint8Array): Buffer {
  const bytes = Buffer.allocUnsafe(2 * text.length);
  let to = 0;
  for (let at = 0; at < text.length; at++) {
    const byte = text[at] ?? missing("a byte of a row");
    const letter = ESCAPE_LETTERS[byte];
    if (letter) bytes[to++] = BACKSLASH;
    bytes[to++] = letter || byte;
  }
  return bytes.subarray(0, to);
}

export class BadRows {
  rowError: RowError | undefined;
  stopped = false;
  skippedRows = 0;
  skippedLines = 0;
  firstSkippedLine = 0;
  private readonly request: ReadRequest;
  private readonly sink: Sink;

  constructor(request: ReadRequest, sink: Sink) {
    this.request = request;
    this.sink = sink;
  }

  /**
   * Whether reading stops at this row. While quotes are on trial, a row with quotes may yet prove good, so it does not.
   */
  isFatal({ rowError, raw }: BadRow): boolean {
    if (!SKIPPABLE.includes(rowError.kind)) return true;
    const { settings, table } = this.request;
    return settings.badRows !== "skip" && !(table.syntax.quotes === "trial" && raw.includes(quoteOf(table.syntax)));
  }

  take(rows: readonly BadRow[]): void {
    const frames: Buffer[] = [];
    for (const row of rows.toSorted((a, b) => a.rowError.line - b.rowError.line)) {
      this.stopped = this.isFatal(row);
      if (this.stopped || this.request.settings.badRows !== "skip") this.rowError ??= row.rowError;
      else frames.push(this.reject(row));
      if (this.stopped) return;
    }
    if (frames.length > 0) this.sink.rejects(Buffer.concat(frames));
  }

  private reject({ rowError, raw }: BadRow): Buffer {
    const [reason, row] = [escaped(Buffer.from(reasonFor(rowError, this.request.table))), escaped(raw)];
    const length = reason.length + row.length + "\t\n".length;
    const frame = Buffer.allocUnsafe(FRAME_HEADER + padded(length)).fill(0);
    let at = FRAME_HEADER + reason.copy(frame, FRAME_HEADER);
    at += frame.write("\t", at);
    frame.write("\n", at + row.copy(frame, at));
    writeFrameHeader(frame, rowError.line, length);
    this.firstSkippedLine ||= rowError.line;
    this.skippedRows++;
    this.skippedLines += 1 + countOf(this.request.table.syntax.newline.charCodeAt(0), raw);
    return frame;
  }
}
