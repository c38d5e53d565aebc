// The request that the kernel is given for a range, and the report that it returns.

import type { Example } from "../input/cells/facts.ts";
import type { Correction } from "../input/rows/corrections.ts";
import type { RowError } from "../input/rows/row-errors.ts";
import type { Sniffed } from "../input/sniff/sniff.ts";
import type { Settings } from "../job/settings.ts";
import type { Alignment } from "../schema/heading.ts";
import type { Column } from "../schema/schema.ts";
import type { Tallies } from "./assembly/tallies.ts";
import type { ColumnTallies } from "./column-tallies.ts";

export interface Matrix {
  /** Indexes into the request's columns, in order. */
  readonly columns: readonly [number, ...number[]];
  readonly isSparse: boolean;
}

export interface ReadTable extends Sniffed, Alignment {
  /** For `blockColumn`: by the start of each range, what to add to its own numbers of blocks. */
  readonly blocksBefore?: Readonly<Record<number, number>>;
}

export interface ReadRequest {
  readonly table: ReadTable;
  readonly columns: readonly Column[];
  /** For each column, one of the `AS_…` codes. */
  readonly storage: readonly number[];
  readonly matrices?: readonly Matrix[];
  readonly settings: Settings;
  /** The character that is stored for a NUL, if that is not `NUL_SYMBOL`. It has three bytes. */
  readonly nulSymbol?: string;
  /** How much is read at a time. A longer row makes the block grow, up to `maxRowBytes`. */
  readonly blockBytes: number;
  readonly maxRowBytes: number;
  /** Reading ends after this many rows, not counting those that are skipped. */
  readonly maxRows?: number;
}

/** A range owns the rows whose first byte is in it, perhaps none. */
export interface Range {
  readonly from: number;
  readonly to: number;
  /** The automaton's state at `from`. Guessed where absent. */
  readonly state?: number;
}

/** Receives a range's output. The kernel reuses the bytes after each call, so a sink must copy what it keeps. */
export interface Sink {
  /** Stores heap collections, and returns their address. */
  heap(bytes: Uint8Array): number;
  cells(bytes: Uint8Array): void;
  rejects(bytes: Uint8Array): void;
  progress?(sourceBytes: number): void;
}

/** A column's first cell in the range with these details. Its line and its row count from the range's start. */
export interface ShardExample extends Example {
  readonly column: number;
  readonly row: number;
  readonly gapsBefore: number;
}

/** Lines count from 1, at the first row of the range. */
export interface RangeReport extends Readonly<Tallies> {
  /** Where its first row starts, if it found one, and where its last ends. */
  readonly start?: number;
  readonly end: number;
  /** Whether reading stopped before the end of the range, because of `rowError` or `correction`. */
  readonly stopped: boolean;
  /** The first bad row. While quotes are on trial, reading goes on after an error that quotes may have caused. */
  readonly rowError?: RowError;
  readonly correction?: Correction;
  readonly rows: number;
  readonly lines: number;
  readonly skippedRows: number;
  /** How many lines the skipped rows take. */
  readonly skippedLines: number;
  readonly firstSkippedLine: number;
  /** How many NULs were replaced, and whether the text itself has the character that stands for them. */
  readonly nuls: number;
  readonly hasNulSymbol: boolean;
  readonly heapBytes: number;
  readonly cellBytes: number;
  readonly tallies: ColumnTallies;
  readonly examples: readonly ShardExample[];
  /** Present if any column is kept as bytes or as lists. For each column, the size of its longest cell and of all its cells. */
  readonly text?: { readonly longest: readonly number[]; readonly bytes: readonly number[] };
  /** Present if any column has lists. For each column, how many elements they have. */
  readonly elements?: readonly number[];
  /** For each of the request's matrices, by its first column: how many of its cells are not zero. */
  readonly nonZeros?: Readonly<Record<number, number>>;
}
