// A table's syntax, from its delimiter, the settings, and what its rows have shown so far.
import type { Settings } from "../../../job/settings.ts";
import type { CorrectionKind, Corrections } from "../../rows/corrections.ts";
import { type Syntax, WHITESPACE } from "../../rows/syntax.ts";

/** A CSV has one ordinary character between its cells. Files with any other delimiter mostly leave quotes as they are. */
export const isCsvDelimiter = (delimiter: string): boolean => /^[ -~]$/.test(delimiter);

/** What the settings say, before the delimiter is known. */
export function givenSyntax(newline: Syntax["newline"], settings: Settings): Omit<Syntax, "delimiter"> {
  const { comment, quotes, quoteChar = '"', escapes = "none", skipInitialSpace, concatenated } = settings;
  return {
    newline,
    quotes: quotes === "none" ? "none" : "csv",
    escapes: escapes !== "none" && escapes,
    ...(quoteChar !== '"' && { quoteChar }),
    ...(comment !== undefined && { comment }),
    ...(skipInitialSpace && { skipsInitialSpace: true }),
    ...(concatenated === false && { keepsMarks: true }),
  };
}

/** The corrections about quotes that could change how a table with this delimiter is read. */
export function quoteCorrectionsFor(delimiter: string, settings: Settings): CorrectionKind[] {
  const { quotes = "auto", quoteChar, escapes, skipInitialSpace } = settings;
  if (!isCsvDelimiter(delimiter)) return quotes === "auto" && quoteChar === undefined ? ["quotesAreData"] : [];
  if (quotes === "none") return [];
  const kinds = [
    skipInitialSpace === undefined && delimiter !== " " && "initialSpace",
    escapes === undefined && "escapedQuote",
  ] as const;
  return kinds.filter((kind) => kind !== false);
}

/** Returns the syntax, and the corrections that could still change it. */
export function syntaxWith(
  delimiter: string,
  newline: Syntax["newline"],
  settings: Settings,
  corrections: Corrections,
): { syntax: Syntax; watched: CorrectionKind[] } {
  const possible = quoteCorrectionsFor(delimiter, settings);
  const applies = (kind: CorrectionKind): boolean => possible.includes(kind) && corrections[kind] !== undefined;
  const hasDataQuotes = applies("quotesAreData") || corrections.quotesJoinRows !== undefined;
  return {
    syntax: {
      ...givenSyntax(newline, settings),
      delimiter,
      ...(possible.includes("quotesAreData") && { quotes: hasDataQuotes ? "none" : "trial" }),
      ...(applies("initialSpace") && { skipsInitialSpace: true }),
      ...(delimiter === WHITESPACE && { skipsInitialSpace: false }),
      ...(applies("escapedQuote") && { escapes: "quotes", keepsDoubtfulPairs: true }),
    },
    watched: possible.filter((kind) => !(kind === "quotesAreData" ? hasDataQuotes : applies(kind))),
  };
}
