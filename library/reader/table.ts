import { ConversionError } from "../../core/job/errors.ts";
import { MiB } from "../../core/job/limits.ts";
import { required } from "../../core/job/required.ts";
import type { Settings } from "../../core/job/settings.ts";
import { excerpt } from "../../core/job/text.ts";
import type { Cells, ColumnValues, NodeReader, NumberCells, TextCells } from "../../core/reading.ts";
import { Hdf5File, rowBatches } from "../../core/reading.ts";
import {
  type Catalog,
  type Column,
  readCatalog,
  type SkippedLine,
  type StoredColumn,
  type TableSource,
} from "./catalog.ts";

export type { Cells, Column, ColumnValues, NumberCells, SkippedLine, TableSource, TextCells };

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

/** A file that tsv2h5 wrote, in any layout. Rows count from 0. */
export interface Table {
  readonly rows: number;
  /** In the order stored, with each matrix's columns listed one by one. */
  readonly columns: readonly Column[];
  readonly sources: readonly TableSource[];
  /** The settings that the conversion was given. */
  readonly settings: Settings;
  /** The comments, titles and footers that the conversion skipped unasked. */
  skippedLines(): SkippedLine[];
  /**
   * Rows `start` up to `end`, or up to the table's end if that comes first.
   * Returns one entry for each of `names`, or for each of `columns`.
   */
  read(start: number, end: number, names?: readonly string[]): ColumnValues[];
  /** Reads the rows in order, in batches, so that memory does not grow with the table. */
  batches(options?: BatchOptions): Generator<Batch, void>;
  close(): void;
}

const BATCH_BYTES = 16 * MiB;

/** Reads each dataset or group once, however many of its columns are wanted. */
function byNode<Result>(
  wanted: readonly StoredColumn[],
  read: (node: NodeReader, indexes: readonly number[]) => Result[],
): Result[] {
  const groups = new Map<NodeReader, { indexes: number[]; places: number[] }>();
  for (const [place, { node, index }] of wanted.entries()) {
    const group = groups.get(node) ?? { indexes: [], places: [] };
    group.indexes.push(index);
    group.places.push(place);
    groups.set(node, group);
  }
  const results = new Array<Result>(wanted.length);
  for (const [node, { indexes, places }] of groups) {
    const values = read(node, indexes);
    for (const [at, place] of places.entries()) results[place] = required(values[at], "a column's values");
  }
  return results;
}

function readColumns(wanted: readonly StoredColumn[], start: number, end: number): ColumnValues[] {
  return byNode(wanted, (node, indexes) => node.read(start, end, indexes));
}

/**
 * Rows `start` up to `end` of these columns, as bytes and typed arrays, with no object for each cell.
 * The rows must be in the table, and few enough to hold in memory. `rowRanges` gives such ranges.
 */
export function readCells(wanted: readonly StoredColumn[], start: number, end: number): Cells[] {
  return byNode(wanted, (node, indexes) => node.cells(start, end, indexes));
}

/**
 * Cuts rows `start` up to `end` into ranges in which these columns take about `bytes`. A larger row gets its own range.
 */
export function rowRanges(
  wanted: readonly StoredColumn[],
  start: number,
  end: number,
  bytes: number,
): Generator<readonly [start: number, end: number]> {
  const nodes = wanted.map(({ node }) => node);
  const rowBytes = nodes.reduce((sum, { cellBytes }) => sum + cellBytes, 0);
  return rowBatches(start, end, bytes, Math.max(1, rowBytes), nodes);
}

function clamp(start: number, end: number, rows: number): [start: number, end: number] {
  const [from, to] = [Math.min(start, rows), Math.min(end, rows)];
  if (Number.isInteger(from) && Number.isInteger(to) && start >= 0 && end >= start) return [from, to];
  throw new RangeError(`rows ${start} up to ${end} are not a range of whole numbers from 0`);
}

function tableOf(file: Hdf5File, { rows, stored, sources, settings, skippedLines }: Catalog): Table {
  let byName: ReadonlyMap<string, StoredColumn> | undefined;
  const choose = (names: readonly string[] | undefined) =>
    names?.map((name) => {
      byName ??= new Map(stored.map((entry) => [entry.column.name, entry]));
      const entry = byName.get(name);
      if (entry === undefined) throw new ConversionError("settings", `${file.label} has no column ${excerpt(name)}`);
      return entry;
    }) ?? stored;
  return {
    rows,
    columns: stored.map(({ column }) => column),
    sources,
    settings,
    skippedLines,
    read: (start, end, names) => readColumns(choose(names), ...clamp(start, end, rows)),
    *batches({ start = 0, end = Infinity, names, bytes = BATCH_BYTES } = {}) {
      const wanted = choose(names);
      for (const [from, to] of rowRanges(wanted, ...clamp(start, end, rows), bytes)) {
        yield { start: from, end: to, values: readColumns(wanted, from, to) };
      }
    },
    close: () => file.close(),
  };
}

/** A table, together with the details of its storage that the commands print. */
export interface StoredTable {
  readonly table: Table;
  readonly catalog: Catalog;
  readonly fileBytes: number;
}

/** @param name what messages call the file, such as the URL that `path` is a copy of. */
export async function openStoredTable(path: string, name: string): Promise<StoredTable> {
  const file = new Hdf5File(path, name);
  try {
    const catalog = await file.opening(() => readCatalog(file));
    return { table: tableOf(file, catalog), catalog, fileBytes: file.size };
  } catch (error) {
    file.close();
    throw error;
  }
}

/** Opens a file that tsv2h5 wrote. Any other file, or a damaged one, is a ConversionError that says which. */
export async function openTable(path: string): Promise<Table> {
  return (await openStoredTable(path, path)).table;
}
