// Judges a table's end once all its rows are counted: what was skipped there, and whether rows are missing.

import { skipFooterFrom } from "../../input/errors/remedies.ts";
import type { Footer } from "../../input/sniff/surroundings/footer.ts";
import { act, give, refusal } from "../../job/advice.ts";
import type { Finding } from "../../job/diagnostics.ts";
import { finding, present } from "../../job/diagnostics.ts";
import { counted, excerpt } from "../../job/text.ts";
import type { InputTable } from "../plan/plan.ts";
import type { ConfirmedShard } from "./confirmed.ts";
import { total } from "./confirmed.ts";

type Findings = readonly (Finding | false)[];

function footerNotes({ lines, text, isEmptyRows, hasCtrlZ, hasStrayLf }: Footer): Findings {
  const which = lines === 1 ? "line" : counted(lines, "line");
  return [
    isEmptyRows === true &&
      finding("closing-empty-rows", `skipped the last ${which}, with nothing but delimiters`, [
        give`${{ skipEmptyRows: false }} if those are rows`,
      ]),
    lines > 0 && !isEmptyRows && finding("footer", `skipped the last ${which}, below the table (${excerpt(text, 40)})`),
    hasCtrlZ && finding("closing-mark", "skipped the Ctrl-Z that closes the file"),
    hasStrayLf && finding("closing-mark", "skipped the LF that closes the file, whose lines end in CR"),
  ];
}

function footerWarnings({ lines, text, statedRows }: Footer, rows: number, line: number): Findings {
  if (statedRows === undefined) return [];
  const last = `the last line (${excerpt(text, 40)})`;
  if (lines === 0) {
    const advice = [give`${{ skipFooter: 1 }}`, give`${{ skipFooter: 0 }} to confirm`];
    return [finding("possible-footer", `${last} looks like a count, but was kept as a row`, advice, { line })];
  }
  const advice = [act`check that the file is whole`, give`${{ skipFooter: 1 }} to confirm`];
  const cause = `${last} disagrees with the ${counted(rows, "row")} above it`;
  return [statedRows !== rows && finding("row-count-differs", cause, advice, { line })];
}

/** Throws if a GCT or a Matrix Market file has fewer rows than it declares. */
function declaredRowWarnings({ gct, matrixMarket, names, headerLines, footer }: InputTable, rows: number): Findings {
  const line = (gct ?? matrixMarket)?.line;
  if (line === undefined) return [];
  const declared = gct?.rows ?? matrixMarket?.entries ?? 0;
  const found = gct ? rows + headerLines.length - gct.sampleRows - (names ? 0 : 1) : rows;
  const difference = `${gct ? "the GCT" : "its line of sizes"} declares ${counted(declared, "row")}, but ${gct ? "" : "it "}has ${Math.max(0, found)}`;
  const takeAsIs = give`${{ skipLines: line, ...(matrixMarket && { delimiter: "whitespace" }) }} to take the rows as they are`;
  if (found + (footer && !footer.isEmptyRows ? footer.lines : 0) < declared)
    throw refusal("input", `${difference}, so it may be cut short`, [act`fetch it again`, takeAsIs]);
  return [found > declared && finding("row-count-differs", difference, [act`mend line ${line}`, takeAsIs], { line })];
}

/** The number of the file's last line that is not empty. */
function lastLineAfter({ dataLine, width, footer }: InputTable, confirmed: readonly ConfirmedShard[]): number {
  const lastRead = dataLine - 1 + total(confirmed, "lines");
  if (footer === undefined) return lastRead;
  // The empty lines that close a table of one column are cut off before its rows are read.
  const lastOfRows = width === 1 ? lastRead : lastRead - footer.emptyLines;
  return footer.lines > 0 ? lastOfRows + footer.emptyLines + footer.lines : lastOfRows;
}

function secondHeaderWarning({ secondHeaderAt: line, dataLine }: InputTable, lastLine: number): Finding | false {
  if (line === undefined) return false;
  const advice = [
    act`split the file there`,
    skipFooterFrom(line, { lastLine, dataLine }, "to keep only the rows above"),
    give`${{ skipFooter: 0 }} to confirm`,
  ];
  const cause = `line ${line} looks like the header of a second table, but was kept as a row`;
  return finding("second-table", cause, advice, { line });
}

/** The table, with its last line and the warnings and notes about its end. */
export function withEnding(table: InputTable, confirmed: readonly ConfirmedShard[]): InputTable {
  if (table.isLimited) return table;
  const { footer, lastLine = lastLineAfter(table, confirmed) } = table;
  const rows = total(confirmed, "rows") + total(confirmed, "skippedRows");
  const findings = present([
    ...table.findings,
    secondHeaderWarning(table, lastLine),
    ...(footer ? [...footerWarnings(footer, rows, lastLine), ...footerNotes(footer)] : []),
    ...declaredRowWarnings(table, rows),
  ]);
  return { ...table, lastLine, findings };
}
