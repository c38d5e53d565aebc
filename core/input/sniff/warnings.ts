// The warnings and notes about how the start of a table was read.
import type { TableReport } from "../../job/report.ts";
import type { Settings } from "../../job/settings.ts";
import { counted, excerpt } from "../../job/text.ts";
import { MAX_JUDGED } from "./header/header.ts";
import { isRule, likelyHeaderLines, suspectedHeaderLines } from "./header/header-lines.ts";
import { hasLabelsFirst } from "./header/pair-names.ts";
import { columnOf, filledCells, lineOf, type SampleRow } from "./sample.ts";
import type { Shape } from "./shape.ts";
import { isPlainComment } from "./surroundings/preamble.ts";

type Message = { readonly warning: string } | { readonly note: string } | undefined;

const shown = ({ cells }: SampleRow): string => excerpt(cells.slice(0, MAX_JUDGED).join(" ").trim(), 40);

/** The lines that genome browsers put above a BED file's rows. */
const TRACK_LINE = /^(track .*=|browser )/;

function onSkipped({ marked, titles, first, names, width }: Shape, settings: Settings): Message {
  if (marked.length + titles.length === 0 || settings.skipLines !== undefined) return undefined;
  const couldBeRow = (row: SampleRow): boolean => {
    const [opening = ""] = row.cells;
    if (settings.comment !== undefined || row.width !== width || filledCells(row) < width) return false;
    return !isPlainComment(opening) || (!names && width > 1 && !opening.startsWith("##"));
  };
  const isDoubtful = (title: SampleRow): boolean =>
    filledCells(title) > 1 || (!names && !TRACK_LINE.test(title.cells[0] ?? ""));
  const doubted = [...marked.filter(couldBeRow), ...titles.filter(isDoubtful)];
  const example = (doubted.length > 0 ? doubted : [...marked, ...titles]).findLast((row) => filledCells(row) > 0);
  const lines = first.linesBefore === 1 ? "line 1" : `lines 1 to ${first.linesBefore}`;
  const what = `skipped ${lines}, above the table${example ? ` (${shown(example)})` : ""}`;
  const [firstDoubted] = doubted;
  if (firstDoubted === undefined) return { note: what };
  const kept = [...marked, ...titles].filter(({ start }) => start >= firstDoubted.start);
  const isEven = kept.every((row) => row.width === width);
  const keep = `--skip-lines ${firstDoubted.linesBefore}${isEven ? "" : " --no-header --bad-rows pad"}`;
  return {
    warning: `${what}, which could be part of it; give ${keep} to read from line ${lineOf(firstDoubted)} on, or --skip-lines ${first.linesBefore} to confirm`,
  };
}

function onCloseCall({ first, names, width, isCloseCall }: Shape): Message {
  if (!isCloseCall) return undefined;
  const pad = first.width === width ? "" : " --bad-rows pad";
  const [taken, flags] = names
    ? ["the header", `--no-header${pad} if it is data, or --header`]
    : ["data", "--header if it names the columns, or --no-header"];
  return {
    warning: `line ${lineOf(first)} was taken as ${taken}, a close call (${shown(first)}); give ${flags} to confirm`,
  };
}

function onShortHeader({ first, names, rows }: Shape, settings: Settings): Message {
  if (!names || names.length <= first.width || names.at(-1) !== first.cells.at(-1)) return undefined;
  const areRowNames = rows.length > 1 && new Set(columnOf(rows, 0)).size === rows.length;
  // A quote in the middle of a cell suggests that the extra cell is half of a quoted one.
  const isLikeR = areRowNames && first.width > 1 && !rows.some(({ hasStrayQuote }) => hasStrayQuote);
  const what = "the header is one name short, so the first column was taken as row names, as R writes them";
  if (isLikeR || settings.columns) return { note: what };
  return {
    warning: `${what}; give --columns to name every column, or --skip-lines ${lineOf(first)} if that line is a title`,
  };
}

function onPairNames(shape: Shape, settings: Settings): Message {
  if (!hasLabelsFirst(shape, settings)) return undefined;
  return {
    warning: `the first column was named input and the second labels, but the first looks like the labels (${shown(shape.first)}); give --columns labels,input, or --columns input,labels to confirm`,
  };
}

function onRule({ rule }: Shape): Message {
  return rule && { note: `skipped line ${lineOf(rule)}, a rule under the header` };
}

function onSecondHeader(shape: Shape, settings: Settings): Message {
  const suspected = suspectedHeaderLines(shape, settings);
  const [second] = suspected;
  if (second === undefined) return undefined;
  const count = likelyHeaderLines(shape, suspected);
  const flags = `give --header-lines ${count} to keep ${count > 2 ? "them" : "it"} with the names, or --header-lines ${shape.rule ? 2 : 1} to confirm`;
  const where = `line ${lineOf(second)} (${shown(second)})`;
  if (shape.gct)
    return {
      warning: `the GCT's ${counted(count - 1, "sample row")}, from ${where} on, stayed among the rows; ${flags}`,
    };
  const more = suspected.length > 1 ? `, with ${counted(suspected.length - 1, "more such line")}` : "";
  const what = isRule(second) ? "a rule under the header" : "units or more of the header";
  return { warning: `${where} looks like ${what}, but was kept as a row${more}; ${flags}` };
}

export function messagesAboutShape(shape: Shape, settings: Settings): Pick<TableReport, "warnings" | "notes"> {
  const messages = [onSkipped, onCloseCall, onShortHeader, onPairNames, onRule, onSecondHeader].map((message) =>
    message(shape, settings),
  );
  return {
    warnings: messages.flatMap((message) => (message && "warning" in message ? [message.warning] : [])),
    notes: messages.flatMap((message) => (message && "note" in message ? [message.note] : [])),
  };
}
