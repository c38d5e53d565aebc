// The schema: every column of an output, with its name and its type. It is plain data, which can be stored or sent to a
// thread. decide.ts makes it, and the layout, the warnings, `verify` and `--dry-run` read it.
import type { RequestedType } from "../input/cells/cell.ts";
import type { ColumnName } from "../input/names.ts";
import type { ColumnType } from "../job/column-types.ts";
import type { TextEncoding } from "../job/settings.ts";
import type { FieldRules } from "../job/table-schema.ts";

/** A column of the source that the settings select, with what they ask of it. This much is known from the header. */
export interface Column extends ColumnName, FieldRules {
  /** In the heading, from 0. Unless inputs are lined up by name, that is its position in the source. */
  readonly position: number;
  /** Whether the source lacks it, and it holds the number of each row's block. Its position follows the source's last. */
  readonly numbersBlocks?: boolean;
  readonly requestedType?: RequestedType;
  readonly matrix?: string;
  /** Its cells in the header's lines after the names, if there are such lines. */
  readonly headerLines?: readonly string[];
  /** How the column is stored if it turns out to be text. */
  readonly strings: TextEncoding;
  /** Whether its type, and the encoding of its text, may be replaced by smaller ones that hold the same values. */
  readonly compacts?: { readonly type: boolean; readonly text: boolean };
}

/** From the coarsest to the finest, as the kernel numbers them. */
export const TIME_UNITS = ["days", "seconds", "milliseconds", "microseconds", "nanoseconds"] as const;
export type TimeUnit = (typeof TIME_UNITS)[number];

/** A column's distinct values, sorted by their bytes. Each takes `width` bytes, padded with NULs. */
export interface Categories {
  readonly width: number;
  readonly bytes: Uint8Array;
}

/** What a type's name leaves open. */
export interface TypeParameters {
  /** For a date or a timestamp: what its values count, and whether its cells had time zones. */
  readonly unit?: TimeUnit;
  readonly isUtc?: boolean;
  /** For a category. */
  readonly categories?: Categories;
  /** For a list or a time: whether it has gaps. For text or a category: whether it has empty cells that count as missing. */
  readonly hasGaps?: boolean;
}

/** Why a column that holds only numbers stays text. */
export type Doubt = "grouping" | "lists" | "codes" | "digits";

/** Something that a column's cells say, and that the type which was asked for does not keep. */
export interface Loss {
  readonly kind: "digits" | "underflow" | "integer";
  /** The detail of the first cell that shows it. */
  readonly detail: number;
}

/** A column's type, and the matrix that it goes in. */
export interface TypeChoice {
  readonly type: ColumnType;
  readonly matrix?: string | undefined;
  readonly losses?: readonly Loss[];
  readonly doubt?: Doubt | undefined;
}

export interface SchemaColumn extends Column {
  /** Its place among the selected columns, which is how shards know it. */
  readonly index: number;
  readonly type: ColumnType;
  /** Absent in a schema that samples propose. */
  readonly parameters?: TypeParameters;
  /** The type of its own cells, before text became a category or numbers took the type of anndata's X. */
  readonly cellType: ColumnType;
  readonly losses: readonly Loss[];
  readonly doubt: Doubt | undefined;
  /** Whether it names the rows in anndata. */
  readonly isIndex?: boolean;
  /** The bytes of its longest cell, and of all its cells. Both are 0 unless shards keep it as bytes. */
  readonly longest: number;
  readonly textBytes: number;
  /** How many elements its lists have. Their text counts as `textBytes`. */
  readonly elements: number;
  /** In a matrix's first column, how many of the whole matrix's cells are not zero. Otherwise 0. */
  readonly nonZeros: number;
}

export interface Schema {
  /** In the output's order. */
  readonly columns: readonly SchemaColumn[];
}
