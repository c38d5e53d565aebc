// Handles a range's bad rows: stops at the first, or writes them out for the rejects file.

import { isUtf8 } from "node:buffer";
import { invalidTextError, reasonFor } from "../input/errors/describe.ts";
import type { RowError } from "../input/rows/row-errors.ts";
import { SHOWN_ROW_BYTES, SKIPPABLE } from "../input/rows/row-errors.ts";
import { countOf, quoteOf } from "../input/rows/syntax.ts";
import { encodeRejectedRow } from "./rejected-rows.ts";
import type { ReadRequest, Sink } from "./request.ts";

export interface BadRow {
  readonly rowError: RowError;
  /** The row as written, without its line end. The kernel may reuse these bytes. */
  readonly raw: Buffer;
}

/** The start of a row, to show in a message. */
export const shownText = (raw: Buffer): string => raw.toString("utf8", 0, SHOWN_ROW_BYTES);

/** The first invalid text in `bytes`, which start on the line after `linesBefore`. */
export function findInvalidText(bytes: Buffer, newline: number, linesBefore: number): BadRow | undefined {
  if (isUtf8(bytes)) return undefined;
  let start = 0;
  let end = bytes.indexOf(newline);
  for (; isUtf8(bytes.subarray(start, end)); end = bytes.indexOf(newline, start)) start = end + 1;
  const raw = bytes.subarray(start, end);
  const line = linesBefore + countOf(newline, bytes.subarray(0, start)) + 1;
  return { rowError: invalidTextError(raw, line), raw };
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
    const rejected: Buffer[] = [];
    for (const row of rows.toSorted((a, b) => a.rowError.line - b.rowError.line)) {
      this.stopped = this.isFatal(row);
      if (this.stopped || this.request.settings.badRows !== "skip") this.rowError ??= row.rowError;
      else rejected.push(this.reject(row));
      if (this.stopped) return;
    }
    if (rejected.length > 0) this.sink.rejects(Buffer.concat(rejected));
  }

  private reject({ rowError, raw }: BadRow): Buffer {
    this.firstSkippedLine ||= rowError.line;
    this.skippedRows++;
    this.skippedLines += 1 + countOf(this.request.table.syntax.newline.charCodeAt(0), raw);
    return encodeRejectedRow(rowError.line, reasonFor(rowError, this.request.table), raw);
  }
}
