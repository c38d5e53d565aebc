// The message for a bad row.

import { applicable, type MaybeAdvice, Refusal } from "../../job/advice.ts";
import { MAX_ROW_BYTES, MiB } from "../../job/limits.ts";
import { counted, excerpt } from "../../job/text.ts";
import { zoneAbbreviationIn } from "../cells/time.ts";
import type { RowError } from "../rows/row-errors.ts";
import { delimiterName } from "../rows/syntax.ts";
import type { RowErrorContext } from "./remedies.ts";
import { adviceFor } from "./remedies.ts";

/** A remedy cuts the row into pieces, and a very long row would have too many. */
const JUDGED_LENGTH = MiB;
const ROW_LIMIT = `${MAX_ROW_BYTES / MiB} MiB`;

/** The cause alone, as the rejects file gives it. */
export function reasonFor(rowError: RowError, { syntax, width }: RowErrorContext): string {
  switch (rowError.kind) {
    case "width":
      return `expected ${counted(width, `${delimiterName(syntax.delimiter)}-separated cell`)}, found ${rowError.found}`;
    case "type": {
      const { text, name, position, requestedType, rule } = rowError;
      const column = `column ${/^column_\d+$/.test(name) ? position + 1 : excerpt(name)}`;
      if (rule === "required") return `${column} has no value, which the schema requires`;
      if (rule === "categories") return `${excerpt(text)} in ${column} is none of the schema's categories`;
      const type = requestedType === "number" ? "a matrix of numbers" : requestedType;
      const zone = requestedType === "timestamp" ? zoneAbbreviationIn(text) : undefined;
      const why = zone ? `the abbreviation ${excerpt(zone)} can mean several time zones` : rowError.problem;
      return `${excerpt(text)} in ${column} does not fit ${type}${why ? `, since ${why}` : ""}`;
    }
    case "encoding":
      return "the text is not valid UTF-8";
    case "text-after-quote":
      return "a quoted cell goes on after its closing quote";
    case "lf-among-cr":
      return "lines end in CR, but this one holds an LF";
    case "unfinished":
      return syntax.escapes
        ? "the file ends inside a quoted cell or on a backslash"
        : "a quote opens a cell and never closes";
    case "too-long":
      return `the row is longer than ${ROW_LIMIT}, which is the limit`;
    case "quote-too-long":
      return `a quote opens a cell and has not closed after ${ROW_LIMIT}, which is the limit for a row`;
  }
}

/** The error for a line that is not UTF-8. It shows the text from a little before the first invalid byte. */
export function invalidTextError(raw: Buffer, line: number): RowError {
  const text = raw.toString();
  const from = Math.max(0, text.indexOf("\ufffd") - 40);
  const start = Buffer.byteLength(text.slice(0, from));
  const shown = (from > 0 ? "…" : "") + text.slice(from, from + 200);
  return {
    kind: "encoding",
    line,
    text: shown,
    latin1: raw.toString("latin1", start, start + 200).replace(/\r+$/, ""),
  };
}

export class RowRefusal extends Refusal {
  readonly rowError: RowError;

  constructor(rowError: RowError, cause: string, advice: MaybeAdvice) {
    super(rowError.kind.endsWith("too-long") ? "limit" : "input", cause, applicable(advice), rowError.line);
    this.rowError = rowError;
  }
}

export function describeRowError(rowError: RowError, context: RowErrorContext): RowRefusal {
  const shown = rowError.kind === "type" ? "" : `: ${excerpt(rowError.text)}`;
  const advice = adviceFor({ ...rowError, text: rowError.text.slice(0, JUDGED_LENGTH) }, context);
  return new RowRefusal(rowError, `line ${rowError.line}: ${reasonFor(rowError, context)}${shown}.`, advice);
}
