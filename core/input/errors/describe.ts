// The message for a bad row.

import { refusal } from "../../job/advice.ts";
import type { ConversionError } from "../../job/errors.ts";
import { MAX_ROW_BYTES, MiB } from "../../job/limits.ts";
import { counted, excerpt } from "../../job/text.ts";
import type { RowError } from "../rows/row-errors.ts";
import { delimiterName } from "../rows/syntax.ts";
import type { RowErrorContext } from "./remedies.ts";
import { adviceFor } from "./remedies.ts";

/** A remedy cuts the row into pieces, and a very long row would have too many. */
const JUDGED_LENGTH = MiB;
const ROW_LIMIT = `${MAX_ROW_BYTES / MiB} MiB`;

/** The cause alone, as the rejects file gives it. */
export function reasonFor(rowError: RowError, { syntax, width, names }: RowErrorContext): string {
  switch (rowError.kind) {
    case "width":
      return `expected ${counted(width, `${delimiterName(syntax.delimiter)}-separated cell`)}, found ${rowError.found}`;
    case "type": {
      const name = names?.[rowError.position]?.trim();
      const type = rowError.requestedType === "number" ? "a matrix of numbers" : rowError.requestedType;
      return `${excerpt(rowError.text)} in column ${name ? excerpt(name) : rowError.position + 1} does not fit ${type}`;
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

export function describeRowError(rowError: RowError, context: RowErrorContext): ConversionError {
  const shown = rowError.kind === "type" ? "" : `: ${excerpt(rowError.text)}`;
  const advice = adviceFor({ ...rowError, text: rowError.text.slice(0, JUDGED_LENGTH) }, context);
  const cause = `line ${rowError.line}: ${reasonFor(rowError, context)}${shown}.`;
  return refusal(rowError.kind.endsWith("too-long") ? "limit" : "input", cause, advice, rowError.line);
}
