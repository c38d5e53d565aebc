// Pieces that several encodings build their readers from.
import { type NumberCells, stringsOf, type TextCells } from "../../hdf5/read/cells.ts";
import { TYPE_CLASS } from "../../hdf5/read/datatype.ts";
import type { Elements } from "../../hdf5/read/elements.ts";
import type { StoredDataset } from "../../hdf5/read/file.ts";
import { rowBatches } from "../../hdf5/read/row-batches.ts";
import { elementTypeOf, valuesOf } from "../../hdf5/read/values.ts";
import type { ColumnType } from "../../job/column-types.ts";
import { MiB } from "../../job/limits.ts";
import { required } from "../../job/required.ts";
import type { Encoding, NodeReader, StoredObject, StoredSize } from "../encoding.ts";

/** Limit on the size of an intermediate buffer while reading. */
export const SLAB_BYTES = 4 * MiB;
/** About what a JavaScript string costs besides its characters. */
export const STRING_BYTES = 32;

/** Whether the object is a dataset with `rank` dimensions that holds text, or else numbers or booleans ("values"). */
export function isDatasetOf({ dataset }: StoredObject, elements: "text" | "values", rank: number): boolean {
  if (dataset?.shape.length !== rank || dataset.datatype.fields) return false;
  return (dataset.datatype.typeClass === TYPE_CLASS.string) === (elements === "text");
}

export const datasetOf = ({ dataset }: StoredObject): StoredDataset => required(dataset, "a dataset");

export function sizeAlong(object: StoredObject, dimension: number): number {
  return required(datasetOf(object).shape[dimension], "a dataset's shape");
}

/** The type of a dataset of numbers or booleans. */
export function valueTypeOf(object: StoredObject): ColumnType {
  const type = elementTypeOf(datasetOf(object).datatype);
  if (type === undefined) throw object.file.damaged(`${object.path} has a type that tsv2h5 does not write`);
  return type;
}

/** A 1-D dataset of numbers or booleans. */
export interface StoredArray {
  readonly path: string;
  readonly type: ColumnType;
  readonly length: number;
  readonly elements: Elements;
}

/** An array inside a group. It must have the type `expected`, if that is given. */
export function arrayIn({ file, path: group }: StoredObject, name: string, expected?: ColumnType): StoredArray {
  const { path, dataset } = file.objectAt(`${group}/${name}`);
  const [[length, ...others], type] = [dataset?.shape ?? [], dataset && elementTypeOf(dataset.datatype)];
  if (dataset && type && type === (expected ?? type) && length !== undefined && others.length === 0)
    return { path, type, length, elements: dataset.elements };
  throw file.damaged(`${path} is not a 1-D dataset of ${expected ?? "numbers"}`);
}

/** The bytes that these datasets take in the file together, if that is known. */
export function storedSizeOf(...datasets: Elements[]): StoredSize | undefined {
  let bytes = 0;
  for (const elements of datasets) {
    const own = elements.storedBytes();
    if (own === undefined) return undefined;
    bytes += own;
  }
  return { bytes, estimated: false };
}

/** Builds the reader of a node that holds one column of text. */
export function textReader(
  facts: Omit<NodeReader, "type" | "columns" | "cells" | "read">,
  cellsOf: (start: number, end: number) => TextCells,
): NodeReader {
  function strings(start: number, end: number): string[] {
    const all: string[] = [];
    for (const [from, to] of rowBatches(start, end, SLAB_BYTES, facts.cellBytes, [facts]))
      stringsOf(cellsOf(from, to), all);
    return all;
  }
  return {
    type: "text",
    columns: 1,
    cells: (start, end, columns) => columns.map(() => cellsOf(start, end)),
    read: (start, end, columns) => columns.map(() => strings(start, end)),
    ...facts,
  };
}

/** Builds the reader of a node that holds numbers or booleans. */
export function numberReader(
  facts: Omit<NodeReader, "cells" | "read">,
  cells: (start: number, end: number, columns: readonly number[]) => NumberCells[],
): NodeReader {
  const { type } = facts;
  return {
    cells,
    read: (start, end, columns) => cells(start, end, columns).map((each) => valuesOf(type, each)),
    ...facts,
  };
}

/** Opens a 1-D dataset inside a group, with the first of these encodings that recognizes it. */
export function openInside({ file, path: group }: StoredObject, name: string, ...encodings: Encoding[]): NodeReader {
  const object = file.objectAt(`${group}/${name}`);
  const encoding = encodings.find((each) => each.recognizes(object));
  if (encoding === undefined) throw file.damaged(`${object.path} has the wrong type or shape`);
  return encoding.open(object);
}
