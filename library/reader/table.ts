import { tmpdir } from "node:os";
import { parseSettings } from "../../core/job/check-settings.ts";
import { isList } from "../../core/job/column-types.ts";
import { ConversionError } from "../../core/job/errors.ts";
import { MiB } from "../../core/job/limits.ts";
import { required } from "../../core/job/required.ts";
import type { Settings } from "../../core/job/settings.ts";
import { excerpt, printable } from "../../core/job/text.ts";
import type { ColumnValues, ListValue } from "../../core/reading.ts";
import { Scratch } from "../scratch.ts";
import { listGap } from "./adapters.ts";
import type { Catalog, Column, SkippedLine, StoredColumn, TableSource } from "./catalog.ts";
import { byNode, rowRanges } from "./file.ts";
import { findOutputs } from "./find.ts";
import { type JoinSettings, joinFiles, type SurveyedFile, type TablePart } from "./join.ts";
import { MAX_OPEN_FILES, OpenFiles } from "./open-files.ts";

export type { Column, ColumnValues, SkippedLine, TableSource };

export interface OpenOptions extends JoinSettings {
  /** Cancels the download of outputs from S3. */
  readonly signal?: AbortSignal | undefined;
}

/** Rows `start` up to `end`, with one entry of `values` for each column. */
export interface Batch {
  readonly start: number;
  readonly end: number;
  readonly values: readonly ColumnValues[];
}

export interface BatchOptions {
  /** The first row: 0 by default. */
  readonly start?: number;
  /** The row to stop before: the table's end by default. */
  readonly end?: number;
  /** The columns to read, in this order. All of them by default. */
  readonly names?: readonly string[];
  /** About how much memory a batch may take: 16 MiB by default. A larger row gets a batch of its own. */
  readonly bytes?: number;
}

/** A file that tsv2h5 wrote, in any layout, or several as one table. Rows count from 0. */
export interface Table {
  readonly rows: number;
  /** In the order stored, with each matrix's columns listed one by one. */
  readonly columns: readonly Column[];
  readonly sources: readonly TableSource[];
  /** The settings that the first file's conversion was given. */
  readonly settings: Settings;
  /** Says so if only some of the files have a column. */
  readonly warnings: readonly string[];
  /** The comments, titles and footers that the conversion skipped unasked. */
  skippedLines(): SkippedLine[];
  /**
   * Rows `start` up to `end`, or up to the table's end if that comes first.
   * Returns one entry for each of `names`, or for each of `columns`.
   */
  read(start: number, end: number, names?: readonly string[]): ColumnValues[];
  /** The same rows of a column of lists or vectors, each as an array. `read` gives those as JSON. */
  readLists(start: number, end: number, name: string): ListValue[];
  /** Reads the rows in order, in batches, so that memory does not grow with the table. */
  batches(options?: BatchOptions): Generator<Batch, void>;
  close(): void;
}

const BATCH_BYTES = 16 * MiB;

function readColumns(wanted: readonly StoredColumn[], start: number, end: number): ColumnValues[] {
  return byNode(wanted, (node, indexes) => node.read(start, end, indexes));
}

/** One column's values from consecutive parts. They are all of one class. */
function concatenated(pieces: readonly ColumnValues[]): ColumnValues {
  const first = required(pieces[0], "a part's values");
  if (pieces.length === 1) return first;
  if (Array.isArray(first)) return (pieces as readonly unknown[][]).flat() as ColumnValues;
  const bytes = pieces.flatMap((piece) =>
    Array.isArray(piece) ? [] : [new Uint8Array(piece.buffer, piece.byteOffset, piece.byteLength)],
  );
  const whole = new Uint8Array(Buffer.concat(bytes));
  return Reflect.construct(first.constructor, [whole.buffer]);
}

/** The parts that hold rows `start` up to `end`, each with its share of them, counted from its own first row. */
export function* partsWith(
  parts: readonly TablePart[],
  start: number,
  end: number,
): Generator<readonly [part: TablePart, start: number, end: number]> {
  let [low, high] = [0, parts.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (required(parts[middle], "a part").firstRow <= start) low = middle;
    else high = middle - 1;
  }
  for (let at = low; at < parts.length; at++) {
    const part = required(parts[at], "a part");
    if (at > low && part.firstRow >= end) return;
    yield [part, Math.max(0, start - part.firstRow), Math.min(part.rows, end - part.firstRow)];
  }
}

function clamp(start: number, end: number, rows: number): [start: number, end: number] {
  const [from, to] = [Math.min(start, rows), Math.min(end, rows)];
  if (Number.isInteger(from) && Number.isInteger(to) && start >= 0 && end >= start) return [from, to];
  throw new RangeError(`rows ${start} up to ${end} are not a range of whole numbers from 0`);
}

/** Reading rows, by the names of their columns. */
function readersOf(label: string, columns: readonly Column[], parts: readonly TablePart[], rows: number) {
  let places: ReadonlyMap<string, number> | undefined;
  function choose(part: TablePart, names: readonly string[] | undefined): readonly StoredColumn[] {
    const stored = part.stored();
    const named = (name: string): StoredColumn => {
      places ??= new Map(columns.map((column, place) => [column.name, place]));
      const entry = stored[places.get(name) ?? -1];
      if (entry === undefined) throw new ConversionError("settings", `${label} has no column ${excerpt(name)}`);
      return entry;
    };
    return names?.map(named) ?? stored;
  }
  return {
    read(start, end, names) {
      const pieces = Array.from(partsWith(parts, ...clamp(start, end, rows)), ([part, from, to]) =>
        readColumns(choose(part, names), from, to),
      );
      return (names ?? columns).map((_, at) => concatenated(pieces.map((piece) => required(piece[at], "a column"))));
    },
    readLists(start, end, name) {
      return [...partsWith(parts, ...clamp(start, end, rows))].flatMap(([part, from, to]) => {
        const { node, index } = required(choose(part, [name])[0], "a column");
        if (!isList(node.type))
          throw new ConversionError("settings", `column ${excerpt(name)} of ${label} has no lists`);
        // Reading checks that the cells which stand in for lists are gaps.
        return (
          node.lists?.(from, to) ??
          Array.from<unknown, ListValue>(node.read(from, to, [index])[0] ?? [], () => listGap(node.type))
        );
      });
    },
    *batches({ start = 0, end = Infinity, names, bytes = BATCH_BYTES } = {}) {
      for (const [part, first, last] of partsWith(parts, ...clamp(start, end, rows))) {
        // Between two batches, reads of other rows may have closed the part's file. So each asks for it again.
        for (let from = first; from < last; ) {
          const wanted = choose(part, names);
          for (const [, to] of rowRanges(wanted, from, last, bytes)) {
            yield { start: part.firstRow + from, end: part.firstRow + to, values: readColumns(wanted, from, to) };
            from = to;
            if (choose(part, names)[0]?.node !== wanted[0]?.node) break;
          }
        }
      }
    },
  } satisfies Partial<Table>;
}

/** What the commands print about one of a table's files. */
export interface FileFacts extends Pick<Catalog, "format" | "rows" | "runId"> {
  readonly location: string;
  readonly bytes: number;
}

/** A table, together with the details of its storage. */
export interface StoredTable {
  readonly table: Table;
  readonly parts: readonly TablePart[];
  readonly files: readonly FileFacts[];
}

export async function openStoredTable(
  given: string | readonly string[],
  { signal, ...settings }: OpenOptions = {},
): Promise<StoredTable> {
  const locations = typeof given === "string" ? [given] : given;
  if (locations.length === 0) throw new ConversionError("settings", "the list of files is empty");
  const [scratch, open] = [new Scratch(tmpdir()), new OpenFiles()];
  function close(): void {
    open.close();
    scratch.clear();
  }
  try {
    const checked = parseSettings(settings);
    const [surveyed, files, sources]: [SurveyedFile[], FileFacts[], TableSource[]] = [[], [], []];
    const skipped: (() => SkippedLine[])[] = [];
    const kinds = new Map<string, ReadonlyMap<string, Column>>();
    let [rows, firstSettings]: [number, Settings | undefined] = [0, undefined];
    for (const found of await findOutputs(locations, scratch, signal)) {
      const { catalog, file } = await open.add(found);
      const key = JSON.stringify(catalog.columns);
      const columns = kinds.get(key) ?? new Map(catalog.columns.map((column) => [column.name, column]));
      kinds.set(key, columns);
      surveyed.push({ ...found, rows: catalog.rows, columns, catalog: () => open.catalogOf(found) });
      const { format, runId } = catalog;
      files.push({ location: found.location, bytes: file.size, rows: catalog.rows, format, ...(runId && { runId }) });
      for (const source of catalog.sources) sources.push({ ...source, firstRow: rows + source.firstRow });
      skipped.push(catalog.skippedLines);
      rows += catalog.rows;
      firstSettings ??= catalog.settings;
    }
    signal?.throwIfAborted();
    // Files that stay open can be read without their names, and then not even a killed process leaves copies behind.
    if (files.length <= MAX_OPEN_FILES) scratch.clear();
    const { columns, parts, warnings } = joinFiles(surveyed, checked);
    const table: Table = {
      ...{ rows, columns, sources, settings: firstSettings ?? {}, warnings, close },
      skippedLines: () => skipped.flatMap((linesOfFile) => linesOfFile()),
      ...readersOf(printable(locations.join(", ")), columns, parts, rows),
    };
    return { table, parts, files };
  } catch (error) {
    close();
    throw error;
  }
}

/**
 * Opens a file that tsv2h5 wrote, a folder of them, or a list of these, by path or `s3://` URL. Any other file, or a
 * damaged one, is a ConversionError that says which.
 */
export async function openTable(given: string | readonly string[], options: OpenOptions = {}): Promise<Table> {
  return (await openStoredTable(given, options)).table;
}
