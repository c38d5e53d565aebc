// Describes an HDF5 file's groups, datasets and attributes, without the cells.
import type { ColumnType } from "../job/column-types.ts";

/** A number is stored as int64. */
export type Attributes = Readonly<
  Record<
    string,
    | string
    | number
    | boolean
    | readonly string[]
    | { readonly int32: readonly number[] }
    | { readonly int64: readonly number[] }
  >
>;

export interface Node {
  readonly path: string;
  readonly attributes: Attributes;
}

/** One field of a record. Text is null-padded. */
export interface Field {
  readonly name: string;
  readonly type: ColumnType;
  readonly elementBytes: number;
}

/** A dataset that is created empty. graft.ts attaches its chunks later. */
export interface Dataset extends Node {
  readonly type: ColumnType;
  /** Makes text null-padded, `elementBytes` wide. Otherwise text is variable-length. */
  readonly isFixedWidth?: boolean;
  /** Makes each element a record of these fields, end to end. `type` is then uint8, for the record's bytes. */
  readonly fields?: readonly Field[];
  readonly elementBytes: number;
  readonly rows: number;
  /** Makes it 2-D. A chunk holds whole rows. */
  readonly columns?: number;
  readonly chunkRows: number;
  /** The deflate level, or 0. Elements of several bytes that are numbers are shuffled first. */
  readonly deflate: number;
  readonly isNeverShuffled?: boolean;
  /** Whether queries compare its elements, so that it pays to store each chunk's bounds. See bounds.ts. */
  readonly isQueried?: boolean;
  /** Whether the cells are stored in one block with no chunk index. Such a dataset cannot grow. */
  readonly isContiguous: boolean;
  /**
   * For variable-length text, the empty heap objects that its last chunk's unused references point at. See padding.ts.
   */
  readonly padding?: { readonly heapAddress: number; readonly firstObject: number };
}

/** A small dataset of text, written along with the structure. */
export interface Names extends Node {
  readonly names: readonly string[];
  /** Makes it 2-D. `names` then holds one row after another. */
  readonly columns?: number;
}

export interface Structure {
  readonly attributes: Attributes;
  /**
   * In the order of creation, each group before its children. A node that is neither a `Dataset` nor `Names` is a
   * group.
   */
  readonly nodes: readonly (Node | Dataset | Names)[];
}

export const isDataset = (node: Node): node is Dataset => "type" in node;
export const rowBytes = ({ elementBytes, columns = 1 }: Pick<Dataset, "elementBytes" | "columns">): number =>
  elementBytes * columns;
export const chunkCount = ({ rows, chunkRows }: Dataset): number => Math.ceil(rows / chunkRows);
export const rankOf = ({ columns }: Dataset): number => (columns === undefined ? 1 : 2);

export function isShuffled({ deflate, type, elementBytes, isNeverShuffled }: Dataset): boolean {
  return deflate > 0 && type !== "text" && elementBytes > 1 && !isNeverShuffled;
}
