// Reads an output's sources again, and compares every cell.
import { tmpdir } from "node:os";
import * as v from "valibot";
import { about, headOf } from "../../core/engine/index.ts";
import { parseSettings } from "../../core/job/check-settings.ts";
import { diagnosticOf } from "../../core/job/diagnostics.ts";
import { ConversionError } from "../../core/job/errors.ts";
import { KiB, LISTED_NAMES, MiB } from "../../core/job/limits.ts";
import { parseS3Url } from "../../core/job/names.ts";
import { limitOn } from "../../core/job/process-limits.ts";
import { required } from "../../core/job/required.ts";
import { type Settings, settingsSchema } from "../../core/job/settings.ts";
import { counted, excerpt, listed, printable } from "../../core/job/text.ts";
import type { Column, TypeChoice } from "../../core/parsing.ts";
import {
  type Alignment,
  alignParts,
  chooseColumns,
  type Heading,
  isEmptyFile,
  type ReadHead,
  type Sniffed,
  schemaOf,
  sniff,
  withoutFooter,
  withoutMark,
} from "../../core/parsing.ts";
import { unpack } from "../../core/unpacking.ts";
import { describeDialect } from "../describe-dialect.ts";
import { closeArchives, describeSource, type FoundInput, findInputs } from "../inputs/find.ts";
import type { OpenInput } from "../inputs/locations.ts";
import { engineInput, withInputs } from "../inputs/open.ts";
import type { Catalog, TableSource } from "../reader/catalog.ts";
import { type OutputFile, openOutputFile } from "../reader/file.ts";
import { findOutput } from "../reader/find.ts";
import { Scratch } from "../scratch.ts";
import type { Checker, Task } from "./checker.ts";
import { compareText } from "./compare-text.ts";
import { Findings } from "./findings.ts";
import { SecondReader } from "./second-reader.ts";
import { piecesOf } from "./source/pieces.ts";
import { Threads } from "./threads.ts";

const CHUNK_BYTES = 256 * KiB;
/** A piece is searched as a string. Node keeps one of about 1 MB or more outside the heap, where it is freed late. */
const USUAL_PIECE_BYTES = 960 * KiB;
const MAX_PIECE_BYTES = 8 * MiB;

export interface VerifyOptions {
  /** Runs the download of an `s3://` output, and gives it a signal that cancels it. By default nothing cancels it. */
  readonly runDownload?: (<T>(download: (signal?: AbortSignal) => Promise<T>) => Promise<T>) | undefined;
  /** Called for each way in which the stored numbers say less than the source's cells. */
  readonly onWarning?: ((warning: string) => void) | undefined;
  /** The caller stops them. */
  readonly threads: Threads;
  /** About how much text a thread is given at a time. It never changes the result. */
  readonly pieceBytes?: number | undefined;
}

/** The recorded settings, plus explicit settings for everything that the conversion sniffed. */
function pinned(settings: Settings, { dialect }: TableSource): Settings {
  const { delimiter, quotes, escapes, header, skippedLines, encoding, skipInitialSpace = false } = dialect;
  // What the conversion kept as a row is a row, even if this release would skip it.
  const around = {
    skipLines: skippedLines,
    headerLines: header ? (dialect.headerLines ?? 1) : undefined,
    ...(dialect.footerLines === undefined && { skipFooter: 0 }),
    ...(!dialect.closingEmptyRows && { skipEmptyRows: settings.skipEmptyRows ?? false }),
  };
  const all = { ...settings, delimiter, quotes, escapes, skipInitialSpace, header, encoding, ...around };
  // A later release may have recorded a setting that this one does not know. If it changed a cell, that cell will
  // differ.
  const known = Object.entries(all).filter(([name, value]) => v.is(settingsSchema, { [name]: value }));
  return parseSettings(Object.fromEntries(known));
}

/** Only what the conversion recorded as skipped is skipped again: a trailing delimiter, repeats of the header, marks. */
async function sniffAsRecorded(
  readHead: ReadHead,
  file: string,
  settings: Settings,
  { dialect }: TableSource,
): Promise<Sniffed> {
  const { trailingDelimiter, skippedHeaders, skippedMarks, keepsDoubtfulPairs = false } = dialect;
  const corrections = trailingDelimiter ? {} : { lastColumn: { file, line: 0 } };
  const { syntax, repeats, ...sniffed } = await sniff(readHead, file, settings, corrections);
  return {
    ...sniffed,
    syntax: { ...syntax, keepsMarks: skippedMarks === undefined, keepsDoubtfulPairs },
    ...(repeats && { repeats: { ...repeats, areSkipped: skippedHeaders !== undefined } }),
  };
}

/** Returns the source's columns in the output's order, or throws if they are not the output's. */
function matchColumns(table: Catalog, heading: Heading, settings: Settings): Column[] {
  const columns = chooseColumns(heading, settings);
  if (columns.length !== table.columns.length) {
    throw new ConversionError(
      "input",
      `it has ${counted(columns.length, "column")}, and the output has ${table.columns.length}`,
    );
  }
  const stored = new Map(table.columns.map((column) => [column.sourcePosition - 1, column]));
  // The output's types decide some names, as those of a sentence pair.
  const choices = columns.map(({ position }): TypeChoice => stored.get(position) ?? { type: "text" });
  const schema = schemaOf({ columns, settings, mayBePair: heading.mayBePair }, choices);
  const byPosition = new Map(schema.columns.map((column) => [column.position + 1, column]));
  return table.columns.map(({ name, sourceName, sourcePosition }) => {
    const own = byPosition.get(sourcePosition);
    // An output of version 0.1.0 has its first name without a `#` that opens it.
    const names = [own?.name, own?.sourceName].flatMap((each) => (each === undefined ? [] : [each, withoutMark(each)]));
    const isNamedAlike = names.includes(name) || (sourceName !== undefined && names.includes(sourceName));
    if (own && isNamedAlike) return required(columns[own.index], "a column");
    throw new ConversionError(
      "input",
      `column ${sourcePosition} is named ${excerpt(own?.name ?? "")}, but ${excerpt(name)} in the output`,
    );
  });
}

/** Each dataset is read anew for each piece, so a table with very many has larger pieces. */
function pieceBytesFor({ columns }: Catalog): number {
  const bytes = columns.reduce((sum, { matrix }) => sum + (matrix === undefined ? 2 * KiB : 48), 0);
  return Math.min(MAX_PIECE_BYTES, Math.max(USUAL_PIECE_BYTES, bytes));
}

/** What the comparisons of one output's sources share. */
interface Shared {
  readonly table: Catalog;
  readonly checkers: readonly Checker[];
  readonly findings: Findings;
  readonly pieceBytes: number;
}

/** A source, as it was read again. An empty part of a merge has none. */
interface Reread {
  readonly source: TableSource;
  readonly input: OpenInput;
  readonly settings: Settings;
  readonly sniffed: Sniffed;
}

async function reread(table: Catalog, source: TableSource, input: OpenInput): Promise<Reread[]> {
  const settings = pinned(table.settings, source);
  const readHead = headOf(engineInput(input));
  if (source.rows === 0 && (await isEmptyFile(readHead))) return [];
  return [{ source, input, settings, sniffed: await sniffAsRecorded(readHead, input.name, settings, source) }];
}

/**
 * Returns how many blocks there are up to the source's end.
 * @param columns in the output's order
 */
function compareSource(
  { table, checkers, findings, pieceBytes }: Shared,
  { source, input, settings, sniffed }: Reread,
  aligned: Alignment & { readonly columns: readonly Column[] },
  earlierBlocks: number,
): Promise<number> {
  const { syntax, width, repeats } = sniffed;
  const task: Task = {
    ...{ syntax, width, ...aligned, settings, ...(repeats && { repeats }) },
    firstRow: source.firstRow,
    endRow: Math.min(table.rows, source.firstRow + source.rows),
    ...(table.sources.length > 1 && { input: source.name }),
  };
  const text = withoutFooter(unpack(input.source, input.byteFormat, CHUNK_BYTES), sniffed);
  return compareText(piecesOf(text, sniffed, pieceBytes), checkers, { task, sniffed, findings, earlierBlocks });
}

/** Compares every source, and returns the columns in the output's order. The values of partitions are taken on trust. */
async function compareSources(shared: Shared, inputs: readonly OpenInput[]): Promise<readonly Column[]> {
  const { table } = shared;
  const naming = (input: OpenInput | undefined) => (error: unknown) => {
    throw about(input ? describeSource(input.report) : "", error, input !== undefined);
  };
  const parts: Reread[] = [];
  for (const [index, input] of inputs.entries())
    parts.push(...(await reread(table, required(table.sources[index], "a source"), input).catch(naming(input))));
  const [first] = parts;
  if (first === undefined) throw new ConversionError("input", "every source is empty");
  const described = parts.map(({ sniffed, source: { name, path, partitions = [] } }) => ({
    ...sniffed,
    name,
    path,
    partitions,
  }));
  const align = async () => {
    const { heading, alignments } = alignParts(described, first.settings);
    return { alignments, columns: matchColumns(table, heading, first.settings) };
  };
  const { alignments, columns } = await align().catch(naming(parts.length > 1 ? undefined : first.input));
  let blocks = 0;
  for (const [index, part] of parts.entries())
    blocks = await compareSource(shared, part, { ...alignments[index], columns }, blocks).catch(naming(part.input));
  return columns;
}

/** Describes the choices that `verify` copies from the conversion, and so cannot check. */
function takenOnTrust({ dialect }: TableSource): string {
  const { header, headerLines = 1, skippedLines } = dialect;
  const line = skippedLines + 1;
  const opening = !header
    ? `line ${line} is data`
    : headerLines > 1
      ? `the header is ${headerLines} lines from line ${line} on`
      : `line ${line} is the header`;
  return `${opening}; ${describeDialect(dialect)}`;
}

function checkCounts({ sources, rows }: Catalog, inputs: number, output: string): void {
  if (sources.length !== inputs) {
    const names = listed(
      sources.map(({ name }) => name),
      LISTED_NAMES,
    );
    throw new ConversionError(
      "settings",
      `${printable(output)} was made from ${counted(sources.length, "input")} (${names}), not ${inputs}; give just those, in that order`,
    );
  }
  const recorded = sources.reduce((sum, source) => sum + source.rows, 0);
  if (rows > recorded)
    throw new ConversionError(
      "input",
      `${printable(output)} has ${counted(rows - recorded, "row")} more than it was made with`,
    );
}

/**
 * Returns lines that say what was compared and what was not, or throws the first difference.
 * @param find gives the sources, once the output has shown how it was made
 */
export async function verifyOutput(
  output: string,
  find: (table: Catalog) => Promise<readonly FoundInput[]>,
  { threads, pieceBytes, runDownload, onWarning }: VerifyOptions,
): Promise<string> {
  const scratch = new Scratch(tmpdir());
  let verdict = "";
  let checkers: readonly Checker[] = [];
  let opened: OutputFile | undefined;
  let second: SecondReader | undefined;
  const open = async (signal?: AbortSignal): Promise<Catalog> => {
    const copies = new Scratch(tmpdir());
    try {
      const { path } = await findOutput(output, copies, signal);
      opened = await openOutputFile(path, output);
      second = new SecondReader(opened.file, path);
      checkers = await threads.open(opened, path, output);
      // A downloaded copy loses its name below. Where addresses are limited, no decoder may grow while h5wasm loads.
      if (parseS3Url(output) || limitOn("address space") < Infinity) await second.settled();
      signal?.throwIfAborted();
      return opened.catalog;
    } finally {
      copies.clear();
    }
  };
  const compareTable = async (table: Catalog): Promise<void> => {
    const { sources, rows, columns, settings } = table;
    const shared = { table, checkers, findings: new Findings(), pieceBytes: pieceBytes ?? pieceBytesFor(table) };
    const found = await find(table);
    let isOpen = false;
    const compared = await withInputs(found, settings, scratch, undefined, (inputs) => {
      isOpen = true;
      checkCounts(table, inputs.length, output);
      return compareSources(shared, inputs);
    }).catch((error) => {
      throw about(found[0]?.location ?? "", error, !isOpen && found.length === 1);
    });
    const judged = compared.map((column, at) => ({ column, type: required(columns[at], "a column").type }));
    const losses = shared.findings.losses(judged, settings).map((loss) => diagnosticOf(loss).message);
    const crossChecked = await required(second, "an open output").check();
    for (const loss of losses) onWarning?.(loss);
    const extent = losses.length > 0 ? "as numbers, but not in all that the cells say" : "in every cell";
    verdict = printable(
      `${output} matches its source ${extent}: ${counted(rows, "row")} × ${counted(columns.length, "column")}`,
    );
    const readings = new Set(sources.map(takenOnTrust));
    verdict += `\ntaken on trust from the conversion: ${printable([...readings].join(". In other inputs, "))}`;
    verdict += `\n${crossChecked}`;
  };
  await (runDownload && parseS3Url(output) ? runDownload(open) : open()).then(compareTable).finally(async () => {
    await second?.close();
    opened?.file.close();
    scratch.clear();
    return threads.close();
  });
  return verdict;
}

/**
 * Verifies one output. If it was made from one of several tables in a folder or an archive, that table is found by its
 * name.
 * `member` takes the place of the setting that the output records. Without `threads`, the calling thread does it all.
 */
export async function verify(
  locations: readonly string[],
  output: string,
  { member, threads = new Threads(0), ...options }: Pick<Settings, "member"> & Partial<VerifyOptions> = {},
): Promise<string> {
  let found: readonly FoundInput[] = [];
  const find = async ({ sources, settings }: Catalog): Promise<readonly FoundInput[]> => {
    const isMerge = sources.length > 1;
    found = await findInputs(locations, { ...settings, ...(member && { member }) }, { isMerge });
    const named = found.filter(({ name }) => name === sources[0]?.name);
    return !isMerge && locations.length === 1 && named.length === 1 ? named : found;
  };
  return verifyOutput(output, find, { ...options, threads }).finally(() => closeArchives(found));
}
