// The warnings and notes about how a table's rows were split, from what all its shards found.

import { placeOf } from "../../input/rows/corrections.ts";
import { quoteCorrectionsFor } from "../../input/sniff/dialect/dialect.ts";
import type { Settings } from "../../job/settings.ts";
import { counted } from "../../job/text.ts";
import type { InputTable } from "../plan/plan.ts";
import { type ConfirmedShard, type Count, firstLine, total } from "../settle/chain.ts";

const WELL_FORMED_SHARE = 0.9;

/** Backslashes look like escapes where nearly all of them could be, and some are likely to be. */
function escapesWarning(confirmed: readonly ConfirmedShard[]): string | false {
  const sum = (count: Count): number => total(confirmed, count);
  const escapes = sum("likelyEscapes") + sum("possibleEscapes");
  // A dump's `\N` vouches for its other backslashes.
  const isLikely = sum("likelyEscapes") > 0 || (escapes > 0 && sum("escapedNulls") > 0);
  return (
    isLikely &&
    escapes >= WELL_FORMED_SHARE * (escapes + sum("plainBackslashes")) &&
    `backslashes were kept as data, but they look like escapes, the first on line ${firstLine(confirmed, "firstEscapeLine")}; give --escapes backslash to read them so, or --escapes none to confirm`
  );
}

/** Such as "3 repeats of the header, the first on line 9". */
function tally(confirmed: readonly ConfirmedShard[], count: Count, line: Count, noun: string, rest: string): string {
  const sum = total(confirmed, count);
  return `${counted(sum, noun)} ${rest}, ${sum > 1 ? "the first " : ""}on line ${firstLine(confirmed, line)}`;
}

const headerRepeats = (confirmed: readonly ConfirmedShard[]): string =>
  tally(confirmed, "headerRepeats", "firstHeaderRepeatLine", "repeat", "of the header");

export function rowNotes({ repeats }: InputTable, confirmed: readonly ConfirmedShard[]): string[] {
  return [
    repeats?.areSkipped === true && total(confirmed, "headerRepeats") > 0 && `skipped ${headerRepeats(confirmed)}`,
    total(confirmed, "marks") > 0 &&
      `skipped ${tally(confirmed, "marks", "firstMarkLine", "byte-order mark", "at the start of a row")}`,
  ].filter((note) => note !== false);
}

export function rowWarnings(table: InputTable, confirmed: readonly ConfirmedShard[], settings: Settings): string[] {
  const { quotesAreData } = table.corrections;
  const wereOnTrial = quoteCorrectionsFor(table.syntax.delimiter, settings).includes("quotesAreData");
  const loneMark = settings.concatenated ? undefined : firstLine(confirmed, "firstLoneMarkLine");
  const sum = (count: Count): number => total(confirmed, count);
  const [quoted, wrapped, spanning] = [
    sum("quoteCells"),
    sum("wrappedCells"),
    firstLine(confirmed, "firstSpanningLine"),
  ];
  return [
    quotesAreData !== undefined &&
      wereOnTrial &&
      quoted > 0 &&
      wrapped >= WELL_FORMED_SHARE * quoted &&
      `quotes were kept as data because of ${placeOf(quotesAreData, table.name)}, although they wrap ${wrapped} of the ${quoted} cells that have any; give --quotes csv to remove them, or --quotes none to confirm`,
    spanning !== undefined &&
      sum("raggedLines") === 0 &&
      `the quote on line ${spanning} joins several lines into one row, although each could be a row; give --quotes none if quotes are data, or --quotes csv to confirm`,
    escapesWarning(confirmed),
    table.repeats?.areSkipped === false &&
      sum("headerRepeats") > 0 &&
      `kept ${headerRepeats(confirmed)}, since such a line could be data; give --concatenated to skip it, or --no-concatenated to confirm`,
    loneMark !== undefined &&
      `the first cell of line ${loneMark} held only a byte-order mark, and is now empty; give --no-concatenated to keep the mark, or --concatenated to confirm`,
    sum("nuls") > 0 &&
      `${counted(sum("nuls"), "NUL byte")} became ␀ (U+2400), since readers cut text at a NUL; give --strings packed to keep them`,
    sum("blankRows") > 0 &&
      `kept ${counted(sum("blankRows"), "row")} of nothing but delimiters, the first on line ${firstLine(confirmed, "firstBlankLine")}; remove such empty rows if they are not data`,
    sum("skippedRows") > 0 &&
      `skipped ${counted(sum("skippedRows"), "bad row")}, the first on line ${firstLine(confirmed, "firstSkippedLine")}; see the rejects file`,
    sum("skippedLines") > sum("skippedRows") &&
      `the skipped rows take ${counted(sum("skippedLines"), "line")}, so a stray quote may have swallowed good ones; give --quotes none if quotes are data`,
    sum("paddedRows") > 0 && `padded ${counted(sum("paddedRows"), "short row")} with empty cells`,
  ].filter((warning) => warning !== false);
}
