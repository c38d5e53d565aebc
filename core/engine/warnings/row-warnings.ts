// The warnings and notes about how a table's rows were split, from what all its shards found.

import { placeOf } from "../../input/rows/corrections.ts";
import { quoteCorrectionsFor } from "../../input/sniff/dialect/dialect.ts";
import { act, give } from "../../job/advice.ts";
import type { Finding } from "../../job/diagnostics.ts";
import { finding, present } from "../../job/diagnostics.ts";
import type { Settings } from "../../job/settings.ts";
import { counted } from "../../job/text.ts";
import type { InputTable } from "../plan/plan.ts";
import { blocksIn } from "../settle/blocks.ts";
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
  const { quotesAreData, quotesJoinRows } = table.corrections;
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
    quotesJoinRows?.file === table.name &&
      wereOnTrial &&
      finding(
        "quotes-kept",
        `quotes were kept as data, since the one on line ${quotesJoinRows.line} would join lines that can each be a row`,
        [give`${{ quotes: "csv" }} if quotes wrap cells`, give`${{ quotes: "none" }} to confirm`],
        { line: quotesJoinRows.line },
      ),
    spanning !== undefined &&
      settings.quotes !== "csv" &&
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

/** One empty line is a slip, and one after every row or before each repeat of the header separates nothing. */
function blocksWarning(
  confirmed: readonly ConfirmedShard[],
  { blockColumn, skipEmptyRows }: Settings,
): Finding | false {
  if (blockColumn !== undefined || skipEmptyRows) return false;
  const { blocks, secondLine: line } = blocksIn(confirmed);
  const isGrouped = blocks > 2 + total(confirmed, "headerRepeats") && blocks < total(confirmed, "rows");
  if (!isGrouped) return false;
  const cause = `empty lines part the rows into ${counted(blocks, "block")}, the second from line ${line} on, which no column shows`;
  const advice = [
    give`${{ blockColumn: "block" }} to number them`,
    give`${{ skipEmptyRows: true }} if the empty lines mean nothing`,
  ];
  return finding("rows-in-blocks", cause, advice, { line });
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
        `${counted(sum("nuls"), "NUL byte")} had to be stored as a symbol such as ␀, which only tsv2h5's own readers turn back`,
        [give`${{ strings: "packed" }} to store the bytes themselves`],
      ),
    blocksWarning(confirmed, settings),
    sum("blankRows") > 0 &&
      settings.skipEmptyRows === undefined &&
      finding(
        "blank-rows",
        `kept ${counted(sum("blankRows"), "row")} of nothing but delimiters, the first on line ${blank}`,
        [give`${{ skipEmptyRows: true }} if they are not data`, give`${{ skipEmptyRows: false }} to confirm`],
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
