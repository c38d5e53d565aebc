// The warnings and notes about how a table's rows were split, from what all its shards found.

import { placeOf } from "../../input/rows/corrections.ts";
import { quoteCorrectionsFor } from "../../input/sniff/dialect/dialect.ts";
import { act, give } from "../../job/advice.ts";
import type { Finding } from "../../job/diagnostics.ts";
import { finding, present } from "../../job/diagnostics.ts";
import type { Settings } from "../../job/settings.ts";
import { counted } from "../../job/text.ts";
import type { InputTable } from "../plan/plan.ts";
import type { ConfirmedShard, Count } from "../settle/confirmed.ts";
import { firstLine, total } from "../settle/confirmed.ts";

const WELL_FORMED_SHARE = 0.9;

/** Backslashes look like escapes where nearly all of them could be, and some are likely to be. */
function escapesWarning(confirmed: readonly ConfirmedShard[]): Finding | false {
  const sum = (count: Count): number => total(confirmed, count);
  const escapes = sum("likelyEscapes") + sum("possibleEscapes");
  // A dump's `\N` vouches for its other backslashes.
  const isLikely = sum("likelyEscapes") > 0 || (escapes > 0 && sum("escapedNulls") > 0);
  const line = firstLine(confirmed, "firstEscapeLine");
  return (
    isLikely &&
    escapes >= WELL_FORMED_SHARE * (escapes + sum("plainBackslashes")) &&
    finding(
      "possible-escapes",
      `backslashes were kept as data, but they look like escapes, the first on line ${line}`,
      [give`${{ escapes: "backslash" }} to read them so`, give`${{ escapes: "none" }} to confirm`],
      { line },
    )
  );
}

function quoteWarnings(table: InputTable, confirmed: readonly ConfirmedShard[], settings: Settings): Finding[] {
  const { quotesAreData } = table.corrections;
  const wereOnTrial = quoteCorrectionsFor(table.syntax.delimiter, settings).includes("quotesAreData");
  const [quoted, wrapped] = [total(confirmed, "quoteCells"), total(confirmed, "wrappedCells")];
  const spanning = firstLine(confirmed, "firstSpanningLine");
  return present([
    quotesAreData !== undefined &&
      wereOnTrial &&
      quoted > 0 &&
      wrapped >= WELL_FORMED_SHARE * quoted &&
      finding(
        "quotes-kept",
        `quotes were kept as data because of ${placeOf(quotesAreData, table.name)}, although they wrap ${wrapped} of the ${quoted} cells that have any`,
        [give`${{ quotes: "csv" }} to remove them`, give`${{ quotes: "none" }} to confirm`],
        { line: table.quotesAreDataAt },
      ),
    spanning !== undefined &&
      total(confirmed, "raggedLines") === 0 &&
      finding(
        "quote-joins-lines",
        `the quote on line ${spanning} joins several lines into one row, although each could be a row`,
        [give`${{ quotes: "none" }} if quotes are data`, give`${{ quotes: "csv" }} to confirm`],
        { line: spanning },
      ),
  ]);
}

/** About what joining files end to end leaves in a table: repeats of the header, and byte-order marks. */
function joinFindings({ repeats }: InputTable, confirmed: readonly ConfirmedShard[], settings: Settings): Finding[] {
  const [repeatCount, markCount] = [total(confirmed, "headerRepeats"), total(confirmed, "marks")];
  const [repeat, mark] = [firstLine(confirmed, "firstHeaderRepeatLine"), firstLine(confirmed, "firstMarkLine")];
  const loneMark = settings.concatenated ? undefined : firstLine(confirmed, "firstLoneMarkLine");
  const where = (count: number, line: number | undefined): string => `${count > 1 ? "the first " : ""}on line ${line}`;
  const repeated = `${counted(repeatCount, "repeat")} of the header, ${where(repeatCount, repeat)}`;
  return present([
    repeats?.areSkipped === true &&
      repeatCount > 0 &&
      finding("repeated-header", `skipped ${repeated}`, [], { line: repeat }),
    repeats?.areSkipped === false &&
      repeatCount > 0 &&
      finding(
        "repeated-header-kept",
        `kept ${repeated}, since such a line could be data`,
        [give`${{ concatenated: true }} to skip it`, give`${{ concatenated: false }} to confirm`],
        { line: repeat },
      ),
    markCount > 0 &&
      finding(
        "byte-order-marks",
        `skipped ${counted(markCount, "byte-order mark")} at the start of a row, ${where(markCount, mark)}`,
        [],
        { line: mark },
      ),
    loneMark !== undefined &&
      finding(
        "lone-byte-order-mark",
        `the first cell of line ${loneMark} held only a byte-order mark, and is now empty`,
        [give`${{ concatenated: false }} to keep the mark`, give`${{ concatenated: true }} to confirm`],
        { line: loneMark },
      ),
  ]);
}

export function rowFindings(table: InputTable, confirmed: readonly ConfirmedShard[], settings: Settings): Finding[] {
  const sum = (count: Count): number => total(confirmed, count);
  const [blank, skipped] = [firstLine(confirmed, "firstBlankLine"), firstLine(confirmed, "firstSkippedLine")];
  return present([
    ...quoteWarnings(table, confirmed, settings),
    escapesWarning(confirmed),
    ...joinFindings(table, confirmed, settings),
    sum("nuls") > 0 &&
      finding(
        "nul-replaced",
        `${counted(sum("nuls"), "NUL byte")} became ␀ (U+2400), since readers cut text at a NUL`,
        [give`${{ strings: "packed" }} to keep them`],
      ),
    sum("blankRows") > 0 &&
      finding(
        "blank-rows",
        `kept ${counted(sum("blankRows"), "row")} of nothing but delimiters, the first on line ${blank}`,
        [act`remove such empty rows if they are not data`],
        { line: blank },
      ),
    sum("skippedRows") > 0 &&
      finding(
        "bad-rows-skipped",
        `skipped ${counted(sum("skippedRows"), "bad row")}, the first on line ${skipped}`,
        [act`see the rejects file`],
        { line: skipped },
      ),
    sum("skippedLines") > sum("skippedRows") &&
      finding(
        "bad-rows-span-lines",
        `the skipped rows take ${counted(sum("skippedLines"), "line")}, so a stray quote may have swallowed good ones`,
        [give`${{ quotes: "none" }} if quotes are data`],
      ),
    sum("paddedRows") > 0 &&
      finding("rows-padded", `padded ${counted(sum("paddedRows"), "short row")} with empty cells`),
  ]);
}
