// The interface that every encoding implements. An encoding is one way to store a column: which datasets it has, how
// cells are written to them, and how they are read back.
import type { Cells } from "../hdf5/read/cells.ts";
import type { StoredObject } from "../hdf5/read/file.ts";
import type { ColumnValues, ListValue } from "../hdf5/read/values.ts";
import type { Attributes, Dataset, Node } from "../hdf5/structure.ts";
import type { ColumnType, NumberArray, TypeDefinition } from "../job/column-types.ts";
import { required } from "../job/required.ts";
import type { TextEncoding } from "../job/settings.ts";
import type { SchemaColumn } from "../schema/schema.ts";
import type { ChunkMemory, Copy, RowGroup } from "./support/copying.ts";

export type { StoredObject };

export type EncodingName =
  | "array"
  | "matrix"
  | "csr"
  | "csc"
  | "records"
  | "nullableText"
  | TextEncoding
  | NonNullable<TypeDefinition["encoding"]>;

/** Says what fills a dataset. It is plain data, so that it can be stored or sent to a thread. */
export interface Feed extends Pick<SchemaColumn, "parameters"> {
  readonly encoding: EncodingName;
  /** A key of the encoding's `writers`. */
  readonly writer: string;
  /** Indexes into the plan's columns. */
  readonly columns: readonly number[];
  /** For records: each field, described as the dataset that its column would have if it were stored alone. */
  readonly fields?: readonly UnchunkedDataset[];
}

export type FedDataset = Dataset & {
  readonly feed: Feed;
  /** Overrides the writer's `chunkBytes`. */
  readonly chunkBytes?: number;
  /** Whether the kernel deflates its chunks, in place of zlib. */
  readonly deflatesQuickly?: boolean;
  /** Overrides the encoding's `formatVersion`. */
  readonly formatVersion?: number;
};
export type UnchunkedDataset = Omit<FedDataset, "chunkRows" | "isContiguous">;

export const firstColumnOf = ({ feed }: FedDataset): number => required(feed.columns[0], "a dataset's column");

/** What an encoding is asked to store. */
export interface Placement {
  readonly path: string;
  /** For the dataset or group at `path`. */
  readonly attributes: Attributes;
  /** One column, or for a matrix several. */
  readonly columns: readonly [SchemaColumn, ...SchemaColumn[]];
  /** For records: the same as `Feed.fields`. */
  readonly fields?: readonly UnchunkedDataset[];
  readonly rows: number;
  readonly deflate: number;
}

/** How one of an encoding's datasets is filled from the shards' row groups. */
export interface DatasetWriter {
  /** The best size for a chunk. Readers load a whole chunk to get one row, so chunks are small. */
  readonly chunkBytes: number;
  /** Whether a row's elements can be written knowing only its number, before the whole file has been read. */
  readonly needsOnlyRowNumber: boolean;
  /** Whether each element is one row's value, code or gap, which a query may compare. */
  readonly isQueried?: boolean;
  /**
   * Only for a dataset with any number of items per row, such as bytes of text: counts a column's items in a row group.
   */
  itemsIn?(group: RowGroup, column: number): number;
  /** Whether those items are the elements of lists. A list of text has bytes too, so the two are counted apart. */
  readonly countsElements?: boolean;
  /**
   * Whether the elements come from the feed and not from row groups, as categories do. The first place task writes
   * them.
   */
  readonly isConstant?: boolean;
  /**
   * Only for a dataset with one more element than rows, such as offsets: writes that element from the counts of all items.
   */
  writeLast?(memory: ChunkMemory, at: number, counts: Float64Array, column: number): void;
  /**
   * Returns the function that copies cells. Called once for each dataset, so that choices are made outside the loop.
   */
  copier(dataset: FedDataset, memory: ChunkMemory, storage: readonly number[]): Copy;
}

export interface StoredSize {
  readonly bytes: number;
  /** Whether the size of the text was estimated from a sample of rows. */
  readonly estimated: boolean;
}

/** A dataset or a group of an output, open for reading. It holds one column, or in a matrix many. */
export interface NodeReader {
  readonly path: string;
  readonly type: ColumnType;
  readonly encoding: EncodingName;
  readonly rows: number;
  readonly columns: number;
  /** The memory that a cell takes once it is read, apart from what `textLengths` adds. */
  readonly cellBytes: number;
  /** Each cell's length in bytes. Present only if the lengths vary. */
  textLengths?(start: number, end: number): ArrayLike<number>;
  /** Returns one result for each of `columns`, which count from 0 within this node. */
  cells(start: number, end: number, columns: readonly number[]): Cells[];
  /** The same cells, as the values that the library returns. */
  read(start: number, end: number, columns: readonly number[]): ColumnValues[];
  /** Only for a matrix: all its columns in row-major order, with values as in `cells`. */
  wholeRows?(start: number, end: number): NumberArray;
  /** Only for lists and vectors. */
  lists?(start: number, end: number): ListValue[];
  storedSize(): StoredSize | undefined;
}

export interface Encoding {
  /** The values of the attributes `encoding-type` and `encoding-version`. */
  readonly encodingType: string;
  readonly encodingVersion: string;
  /** The `encoding-type` that earlier releases wrote, if it was another. */
  readonly formerType?: string;
  /** The lowest version of the file format that has this encoding. A file takes the highest of its encodings'. */
  readonly formatVersion: number;
  /** About how many bytes each column adds to the skeleton, apart from its name. */
  readonly skeletonBytes: number;
  /** How shards keep the cells, as one of the kernel's `AS_…` codes. Absent where the column's type decides. */
  readonly storage?: number;
  /** Whether it holds many columns, whose names are in a dataset of their own. */
  readonly isMatrix?: boolean;
  /** The groups and datasets to create, each group before its children. */
  nodes(placement: Placement): (Node | UnchunkedDataset)[];
  readonly writers: Readonly<Record<string, DatasetWriter>>;
  /** Tells the encoding from others with the same `encodingType`, by the object's shape and datatype. */
  recognizes(object: StoredObject): boolean;
  open(object: StoredObject): NodeReader;
  /**
   * Only for records, whose fields differ in type: opens a reader for each. `openField` opens a field as if it were a
   * dataset.
   */
  openFields?(object: StoredObject, openField: (field: StoredObject) => NodeReader): [NodeReader, StoredObject][];
}
