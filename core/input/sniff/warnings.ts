import { give } from "../../job/advice.ts";
import type { Finding } from "../../job/diagnostics.ts";
import { finding, present } from "../../job/diagnostics.ts";
import type { Remedy, Settings } from "../../job/settings.ts";
import { warnOfSuspectedHeader } from "./header/header-lines.ts";
import { hasLabelsFirst } from "./header/pair-names.ts";
import { columnOf, filledCells, lineOf, type SampleRow, shown } from "./sample.ts";
import type { Shape } from "./shape.ts";
import { isPlainComment } from "./surroundings/preamble.ts";

/** The lines that genome browsers put above a BED file's rows. */
const TRACK_LINE = /^(track .*=|browser )/;

function onSkipped({ marked, titles, first, names, width }: Shape, settings: Settings): Finding | undefined {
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
  if (firstDoubted === undefined) return finding("skipped-lines", what);
  const kept = [...marked, ...titles].filter(({ start }) => start >= firstDoubted.start);
  const isEven = kept.every((row) => row.width === width);
  const keep: Remedy = { skipLines: firstDoubted.linesBefore, ...(!isEven && { header: false, badRows: "pad" }) };
  const line = lineOf(firstDoubted);
  const advice = [give`${keep} to read from line ${line} on`, give`${{ skipLines: first.linesBefore }} to confirm`];
  return finding("skipped-possible-rows", `${what}, which could be part of it`, advice, { line });
}

function onCloseCall({ first, names, width, isCloseCall }: Shape): Finding | undefined {
  if (!isCloseCall) return undefined;
  const asData: Remedy = { header: false, ...(first.width !== width && { badRows: "pad" }) };
  const advice = names
    ? [give`${asData} if it is data`, give`${{ header: true }} to confirm`]
    : [give`${{ header: true }} if it names the columns`, give`${{ header: false }} to confirm`];
  const line = lineOf(first);
  const cause = `line ${line} was taken as ${names ? "the header" : "data"}, a close call (${shown(first)})`;
  return finding("doubtful-header", cause, advice, { line });
}

function onShortHeader({ first, names, rows }: Shape, settings: Settings): Finding | undefined {
  if (!names || names.length <= first.width || names.at(-1) !== first.cells.at(-1)) return undefined;
  const areRowNames = rows.length > 1 && new Set(columnOf(rows, 0)).size === rows.length;
  // A quote in the middle of a cell suggests that the extra cell is half of a quoted one.
  const isLikeR = areRowNames && first.width > 1 && !rows.some(({ hasStrayQuote }) => hasStrayQuote);
  const what = "the header is one name short, so the first column was taken as row names, as R writes them";
  const line = lineOf(first);
  if (isLikeR || settings.columns) return finding("row-names", what, [], { line });
  const advice = [give`--columns to name every column`, give`${{ skipLines: line }} if that line is a title`];
  return finding("short-header", what, advice, { line });
}

function onPairNames(shape: Shape, settings: Settings): Finding | undefined {
  if (!hasLabelsFirst(shape, settings)) return undefined;
  const cause = `the first column was named input and the second labels, but the first looks like the labels (${shown(shape.first)})`;
  return finding("labels-first", cause, [
    give`${{ columns: ["labels", "input"] }}`,
    give`${{ columns: ["input", "labels"] }} to confirm`,
  ]);
}

function onRule({ rule }: Shape): Finding | undefined {
  return (
    rule && finding("header-rule", `skipped line ${lineOf(rule)}, a rule under the header`, [], { line: lineOf(rule) })
  );
}

export function shapeFindings(shape: Shape, settings: Settings): Finding[] {
  const { first, names, width } = shape;
  const checks = [onSkipped, onCloseCall, onShortHeader, onPairNames, onRule, warnOfSuspectedHeader];
  const found = present(checks.map((check) => check(shape, settings)));
  // In a table of one column, any later empty line is a row.
  const dropsEmptyRows = width === 1 && !names && first.linesBefore > (settings.skipLines ?? 0);
  if (found.length > 0 || !dropsEmptyRows) return found;
  const line = lineOf(first);
  return [
    finding("leading-empty-lines", `the table starts on line ${line}: empty lines above it are no rows`, [], { line }),
  ];
}
