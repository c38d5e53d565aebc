// Judges a table's end once all its rows are counted: what was skipped there, and whether rows are missing.

import { skipFooterFrom } from "../../input/rows/remedies.ts";
import type { Footer } from "../../input/sniff/surroundings/footer.ts";
import { ConversionError } from "../../job/errors.ts";
import { counted, excerpt } from "../../job/text.ts";
import type { InputTable } from "../plan/plan.ts";
import { type ConfirmedShard, total } from "./chain.ts";

type Messages = readonly (string | false)[];

function footerNotes({ lines, text, hasCtrlZ, hasStrayLf }: Footer): Messages {
  const which = lines === 1 ? "line" : counted(lines, "line");
  return [
    lines > 0 && `skipped the last ${which}, below the table (${excerpt(text, 40)})`,
    hasCtrlZ && "skipped the Ctrl-Z that closes the file",
    hasStrayLf && "skipped the LF that closes the file, whose lines end in CR",
  ];
}

function footerWarnings({ lines, text, statedRows }: Footer, rows: number): Messages {
  if (statedRows === undefined) return [];
  const last = `the last line (${excerpt(text, 40)})`;
  if (lines === 0)
    return [`${last} looks like a count, but was kept as a row; give --skip-footer 1, or --skip-footer 0 to confirm`];
  return [
    statedRows !== rows &&
      `${last} disagrees with the ${counted(rows, "row")} above it; check that the file is whole, or give --skip-footer 1 to confirm`,
  ];
}

/** Throws if a GCT has fewer rows than it declares. */
function gctWarnings({ gct, names, headerLines, footer }: InputTable, rows: number): Messages {
  if (gct === undefined) return [];
  const found = rows + headerLines.length - gct.sampleRows - (names ? 0 : 1);
  const difference = `the GCT declares ${counted(gct.rows, "row")}, but has ${Math.max(0, found)}`;
  const remedy = `give --skip-lines ${gct.line} to take the rows as they are`;
  if (found + (footer ? footer.lines : 0) < gct.rows)
    throw new ConversionError("input", `${difference}, so it may be cut short; fetch it again, or ${remedy}`);
  return [found > gct.rows && `${difference}; mend line ${gct.line}, or ${remedy}`];
}

/** The number of the file's last line that is not empty. */
function lastLineAfter({ dataLine, width, footer }: InputTable, confirmed: readonly ConfirmedShard[]): number {
  const lastRead = dataLine - 1 + total(confirmed, "lines");
  if (footer === undefined) return lastRead;
  // The empty lines that close a table of one column are cut off before its rows are read.
  const lastOfRows = width === 1 ? lastRead : lastRead - footer.emptyLines;
  return footer.lines > 0 ? lastOfRows + footer.emptyLines + footer.lines : lastOfRows;
}

function secondHeaderWarning({ secondHeaderAt }: InputTable, lastLine: number): string | false {
  return (
    secondHeaderAt !== undefined &&
    `line ${secondHeaderAt} looks like the header of a second table, but was kept as a row; give ${skipFooterFrom(secondHeaderAt, { lastLine })} to keep only the rows above, or --skip-footer 0 to confirm`
  );
}

/** The table, with its last line and the warnings and notes about its end. */
export function withEnding(table: InputTable, confirmed: readonly ConfirmedShard[]): InputTable {
  if (table.isLimited) return table;
  const { footer, lastLine = lastLineAfter(table, confirmed) } = table;
  const rows = total(confirmed, "rows") + total(confirmed, "skippedRows");
  const warnings = [
    secondHeaderWarning(table, lastLine),
    ...(footer ? footerWarnings(footer, rows) : []),
    ...gctWarnings(table, rows),
  ];
  return {
    ...table,
    lastLine,
    warnings: [...table.warnings, ...warnings.filter((warning) => warning !== false)],
    notes: [...table.notes, ...(footer ? footerNotes(footer) : []).filter((note) => note !== false)],
  };
}
