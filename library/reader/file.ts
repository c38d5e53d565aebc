// One output file, and its cells by column.
import { required } from "../../core/job/required.ts";
import { type Cells, Hdf5File, type NodeReader, rowBatches } from "../../core/reading.ts";
import { type Catalog, readCatalog, type StoredColumn } from "./catalog.ts";

export interface OutputFile {
  readonly catalog: Catalog;
  readonly file: Hdf5File;
}

/** @param name what messages call the file, such as the URL that `path` is a copy of. */
export async function openOutputFile(path: string, name: string): Promise<OutputFile> {
  const file = new Hdf5File(path, name);
  try {
    return { catalog: await file.opening(() => readCatalog(file)), file };
  } catch (error) {
    file.close();
    throw error;
  }
}

/** Reads each dataset or group once, however many of its columns are wanted. */
export function byNode<Result>(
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

/**
 * Rows `start` up to `end` of these columns, as bytes and typed arrays, with no object for each cell.
 * The rows must be in the file, and few enough to hold in memory. `rowRanges` gives such ranges.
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
