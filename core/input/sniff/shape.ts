import type { SampleRow } from "./sample.ts";
import type { GctShape } from "./surroundings/preamble.ts";

/** A table's first rows, sorted into what stands above it, its header and its data. */
export interface Shape {
  /** The rows above the table: `#` lines, and titles. */
  readonly marked: readonly SampleRow[];
  readonly titles: readonly SampleRow[];
  /** The header, or the first row where there is none. */
  readonly first: SampleRow;
  /** Whether `first` could have been taken the other way. */
  readonly isCloseCall: boolean;
  /** One for each column. */
  readonly names?: readonly string[];
  /** The header's lines after the names. */
  readonly headerLines: readonly SampleRow[];
  /** A rule of dashes under the names, which is skipped. */
  readonly rule?: SampleRow;
  readonly gct?: GctShape;
  /** The sampled rows of data. */
  readonly rows: readonly SampleRow[];
  readonly width: number;
}
