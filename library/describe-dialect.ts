import type { DialectReport } from "../core/job/report.ts";
import { counted } from "../core/job/text.ts";

const DELIMITERS: Readonly<Record<string, string>> = {
  "\t": "tab",
  ",": "comma",
  ";": "semicolon",
  "|": "pipe",
  " ": "space",
};

/** A dialect in words, such as "utf-8, tab-separated, header, CSV quotes". */
export function describeDialect(dialect: DialectReport): string {
  const traits = [
    dialect.compression !== "none" && dialect.compression,
    dialect.encoding,
    `${DELIMITERS[dialect.delimiter] ?? dialect.delimiter}-separated`,
    dialect.newline === "cr" && "CR line ends",
    dialect.header ? `header${dialect.headerLines ? ` of ${dialect.headerLines} lines` : ""}` : "no header",
    dialect.quotes === "csv" ? "CSV quotes" : "quotes are data",
    dialect.quoteChar !== undefined && `${dialect.quoteChar} as the quote`,
    dialect.escapes === "backslash" && "backslash escapes",
    dialect.escapes === "quotes" && "backslashes before quotes",
    dialect.skipInitialSpace && "opening spaces dropped",
    dialect.trailingDelimiter && "a delimiter ends each line",
    dialect.comment !== undefined && `${dialect.comment} comments`,
    dialect.skippedLines > 0 && `${counted(dialect.skippedLines, "line")} skipped`,
    dialect.footerLines && `${counted(dialect.footerLines, "closing line")} skipped`,
  ];
  return traits.filter(Boolean).join(", ");
}
