// The rules by which several inputs, the parts of a merge, become one table.

import { isDeepStrictEqual } from "node:util";
import { valueRules } from "../../input/cells/cell.ts";
import { nameColumns } from "../../input/names.ts";
import {
  type Corrections,
  hasOwnCorrections,
  sharedCorrections,
  withCorrection,
} from "../../input/rows/corrections.ts";
import { hasHeaderInEveryPart, isEmptyFile, modelOf, sniffLike } from "../../input/sniff/alike.ts";
import { judgeHeader, repeatsNames } from "../../input/sniff/header/header.ts";
import { type ReadHead, type Sniffed, sniff } from "../../input/sniff/sniff.ts";
import { LineRoom } from "../../input/sniff/surroundings/skipped-lines.ts";
import { act, give, Refusal, worded } from "../../job/advice.ts";
import { finding, present } from "../../job/diagnostics.ts";
import { ConversionError } from "../../job/errors.ts";
import type { Settings } from "../../job/settings.ts";
import { givenHeader } from "../../job/settings.ts";
import { counted, listed, printable } from "../../job/text.ts";

export interface Part {
  readonly name: string;
  readonly readHead: ReadHead;
  /** What its own rows, and those of the other parts, have shown so far. */
  readonly corrections: Corrections;
}

interface SniffedPart extends Part {
  readonly sniffed: Sniffed;
  /** Whether its first row was taken as data although it may be a header. */
  readonly isDoubtful?: boolean;
}

/** A merge's types are proposed from about this many parts. */
const SAMPLED_PARTS = 16;

/** In a merge, puts the file's name in front of an error's message. */
export function about(name: string, error: unknown, isMerge: boolean): unknown {
  if (!isMerge || !(error instanceof ConversionError)) return error;
  const message = `${printable(name)}: ${error.message}`;
  if (error instanceof Refusal) return Object.assign(error, { message, source: name });
  return new ConversionError(error.kind, message, error.line, error.remedies);
}

const openingCells = ({ names, firstRows }: Sniffed): readonly string[] => names ?? firstRows[0] ?? [];
const hasOneLine = ({ names, firstRows }: Sniffed): boolean => firstRows.length <= (names ? 0 : 1);

function sniffPart({ name, readHead, corrections }: Part, settings: Settings): Promise<Sniffed> {
  return sniff(readHead, name, settings, corrections).catch((error) => {
    throw about(name, error, true);
  });
}

/** One line is too little to judge by, so a first part of one line is judged by the rows of a longer part. */
async function sniffFirst(first: Part, longer: Sniffed | undefined, settings: Settings): Promise<Sniffed> {
  const own = await sniffPart(first, settings);
  if (longer === undefined || !hasOneLine(own) || givenHeader(settings) !== undefined) return own;
  const cells = openingCells(own);
  const isRepeated =
    longer.names !== undefined && repeatsNames(cells, new Set(longer.names.map((name) => name.trim())));
  const { isHeader, isSure } = judgeHeader(cells, longer.firstRows, valueRules(settings));
  return isRepeated || isSure ? sniffPart(first, { ...settings, header: isRepeated || isHeader }) : own;
}

/** A later part has a header if it repeats most of the first part's names, or if its first row is surely one. */
async function sniffLater(part: Part, first: Sniffed, rows: Sniffed["firstRows"], settings: Settings) {
  const { header: given, headerLines, ...unforced } = settings;
  const withHeader = async (header: boolean): Promise<SniffedPart> => ({
    ...part,
    sniffed: await sniffPart(part, { ...(header ? settings : unforced), header }),
  });
  if (given === false) return withHeader(false);
  if (hasHeaderInEveryPart(settings)) return withHeader(true);
  const own = await sniffPart(part, unforced);
  const cells = openingCells(own);
  const asSniffed: SniffedPart = { ...part, sniffed: own };
  if (first.names && repeatsNames(cells, new Set(first.names.map((name) => name.trim())))) return withHeader(true);
  const { isHeader, isSure } = hasOneLine(own)
    ? judgeHeader(cells, rows, valueRules(settings))
    : { isHeader: own.names !== undefined, isSure: !own.isCloseCall };
  if (isSure) return hasOneLine(own) || headerLines !== undefined ? withHeader(isHeader) : asSniffed;
  // With --columns, the parts' headers need not agree, so a likely header is taken as one, with the usual warning.
  if (settings.columns || (!isHeader && !first.names)) return asSniffed;
  const names = new Set(first.names?.map((name) => name.trim()).filter((name) => name !== ""));
  if (cells.some((cell) => names.has(cell.trim()))) return withHeader(true);
  return { ...(await withHeader(false)), isDoubtful: true };
}

/** What two parts show together. One that seems to end each line in a delimiter does not, if the other is a cell wider. */
function correctionsAfter(first: SniffedPart, other: SniffedPart): Corrections {
  const corrections = sharedCorrections([first.sniffed, other.sniffed]);
  const [narrow, wide] = first.sniffed.width < other.sniffed.width ? [first, other] : [other, first];
  if (!narrow.sniffed.syntax.hasTrailingDelimiter || narrow.sniffed.width + 1 !== wide.sniffed.width)
    return corrections;
  return withCorrection(corrections, { kind: "lastColumn", line: wide.sniffed.dataLine }, wide.name);
}

/** Whether a column that two parts share has other lines under its name in the one. */
function hasOtherHeaderLines(own: Sniffed, first: Sniffed): boolean {
  if (!own.names || own.headerLines === first.headerLines || own.headerLines.length + first.headerLines.length === 0)
    return false;
  const linesAt = ({ headerLines }: Sniffed, at: number) => headerLines.map((cells) => cells[at]);
  const positions = new Map(first.names?.map((name, at) => [name, at]));
  const isNamedAlike = own.names.some((name) => positions.has(name));
  return own.names.some((name, at) => {
    const theirs = isNamedAlike ? positions.get(name) : at;
    return theirs !== undefined && !isDeepStrictEqual(linesAt(own, at), linesAt(first, theirs));
  });
}

/** The first part, with what there is to say about the other parts' headers. */
function withHeaderMessages({ sniffed }: SniffedPart, parts: readonly SniffedPart[]): Sniffed {
  const lacking = sniffed.names ? parts.filter((part) => !part.sniffed.names) : [];
  const doubtful = parts.filter(({ isDoubtful }) => isDoubtful).map(({ name }) => name);
  const note = `its header also serves for ${counted(lacking.length, "part")} with none: ${listed(lacking.map(({ name }) => name))}`;
  const doubt = `the first row of ${listed(doubtful)} was taken as data, a close call`;
  const columns = nameColumns(sniffed, {}).map(({ name }) => name);
  const advice = [
    worded("--header with --columns if each part has a header", { header: true, columns }),
    !sniffed.names && give`${{ header: false }} to confirm`,
  ];
  const unlike = parts.filter(({ sniffed: own }) => hasOtherHeaderLines(own, sniffed));
  const lost = `its header lines are the ones that the columns get, but they differ in ${listed(unlike.map(({ name }) => name))}`;
  const findings = present([
    ...sniffed.findings,
    lacking.length > 0 && finding("shared-header", note),
    doubtful.length > 0 && finding("doubtful-header", doubt, advice),
    unlike.length > 0 && finding("header-lines-differ", lost, [act`convert such parts apart if their units differ`]),
  ]);
  return { ...sniffed, findings };
}

/** The columns get the first part's header lines, so those of another part, where they differ, are kept as lines. */
function withOwnHeaderLinesKept(own: Sniffed, first: Sniffed): Sniffed {
  if (!hasOtherHeaderLines(own, first)) return own;
  const lines = own.headerLines.map((cells, at) => [own.skippedLines + 2 + at, cells.join("\t")] as const);
  return { ...own, keptLines: [...own.keptLines, ...lines] };
}

function checkColumnsFit({ name, sniffed }: SniffedPart, settings: Settings): void {
  try {
    nameColumns(sniffed, settings);
  } catch (error) {
    throw about(name, error, true);
  }
}

/** The parts up to the first that has more than one line, less the empty ones. */
async function leadingParts(parts: readonly Part[], settings: Settings): Promise<SniffedPart[]> {
  const leading: SniffedPart[] = [];
  for (const part of parts) {
    const isEmpty = await isEmptyFile(part.readHead).catch((error) => {
      throw about(part.name, error, true);
    });
    if (isEmpty) continue;
    const sniffed = await sniffPart(part, settings);
    leading.push({ ...part, sniffed });
    if (!hasOneLine(sniffed)) break;
  }
  return leading;
}

/**
 * Says how each part is written. An empty part is described as the first is that is not, with no rows.
 * @param shared the corrections that hold for all parts, besides each one's own
 */
export async function sniffParts(
  files: readonly Part[],
  settings: Settings,
  shared: Corrections = sharedCorrections(files),
): Promise<Sniffed[]> {
  const parts = files.map((file) => ({ ...file, corrections: { ...file.corrections, ...shared } }));
  const [only, second] = parts;
  const room = new LineRoom();
  if (only && !second) return [room.fit(await sniff(only.readHead, only.name, settings, only.corrections))];
  const leading = await leadingParts(parts, settings);
  const [opening, last] = [leading[0], leading.at(-1)];
  if (opening === undefined || last === undefined)
    throw new ConversionError("input", "every part is empty: there is no table to convert");
  const longer = hasOneLine(last.sniffed) ? undefined : last.sniffed;
  const first = opening === last ? opening : { ...opening, sniffed: await sniffFirst(opening, longer, settings) };
  const rows = (longer ?? first.sniffed).firstRows;
  const firstAt = parts.findIndex(({ readHead }) => readHead === first.readHead);

  const model = await modelOf(first.sniffed, first.readHead, rows);
  const sniffOther = async (part: Part): Promise<SniffedPart> => {
    const isLikeModel = !hasOwnCorrections(part) && !hasOwnCorrections(first.sniffed);
    if (!isLikeModel && !(await isEmptyFile(part.readHead))) return sniffLater(part, first.sniffed, rows, settings);
    const alike = await sniffLike(model, part.readHead, part.name, settings).catch((error) => {
      throw about(part.name, error, true);
    });
    return alike ? { ...part, sniffed: alike } : sniffLater(part, first.sniffed, rows, settings);
  };
  const all: SniffedPart[] = [];
  for (const [index, part] of parts.entries()) {
    const own = index === firstAt ? first : await sniffOther(part);
    const shown = correctionsAfter(first, own);
    if (Object.keys(shown).length > Object.keys(shared).length) return sniffParts(files, settings, shown);
    if (settings.columns) checkColumnsFit(own, settings);
    all.push({ ...own, sniffed: room.fit(withOwnHeaderLinesKept(own.sniffed, first.sniffed)) });
  }
  return all.map((part, index) => (index === firstAt ? withHeaderMessages(part, all) : part.sniffed));
}

/** The indexes of the parts to sample for types: every one of a few, or some from all over a long merge. */
export function partsToSample(parts: readonly { readonly bytes: number }[]): Set<number> {
  const stride = Math.ceil(parts.length / SAMPLED_PARTS);
  const sizes = parts.map(({ bytes }, index) => ({ bytes, index }));
  // The largest of each stretch is the least likely to be empty.
  return new Set(
    Array.from({ length: Math.ceil(parts.length / stride) }, (_, stretch) =>
      sizes.slice(stretch * stride, (stretch + 1) * stride).reduce((a, b) => (b.bytes > a.bytes ? b : a)),
    ).map(({ index }) => index),
  );
}
