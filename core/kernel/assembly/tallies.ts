// What the kernel counts over a shard's rows. Each field goes into the shard's report under its own name, so a new tally
// needs only a line here and the code that counts it. The kernel and its driver both compile this file: the kernel lays
// the fields out in this order, each as an f64, and the driver reads them in the same order.

type Count = number;
/** A line, counted from 1 at the shard's start, or 0 for none. */
type Line = number;

export class Tallies {
  paddedRows: Count = 0;
  /** Rows of nothing but delimiters that were kept. */
  blankRows: Count = 0;
  firstBlankLine: Line = 0;

  /** Runs of rows with empty lines between them, and the lines on which the first two start. */
  blocks: Count = 0;
  firstBlockLine: Line = 0;
  secondBlockLine: Line = 0;
  /** 1 if an empty line stands before the shard's first row, and 1 if one stands after its last. */
  opensWithEmptyLine: Count = 0;
  endsInEmptyLine: Count = 0;
  commentLines: Count = 0;

  rowsWithQuotes: Count = 0;
  /** Cells in which a quote was read as data, and those of them that would also pass for quoted cells. */
  quoteCells: Count = 0;
  wrappedCells: Count = 0;
  /** While quotes are on trial, the first row with a quoted line break. */
  firstSpanningLine: Line = 0;
  /** 1 if a row with a quoted delimiter or line break would have the wrong width with its quotes read as data. */
  raggedLines: Count = 0;

  /** Byte-order marks that were skipped at the start of a line. */
  marks: Count = 0;
  firstMarkLine: Line = 0;
  /** The first row whose first cell held nothing but such a mark. */
  firstLoneMarkLine: Line = 0;

  /** Rows that repeat the header, whether they were skipped or kept. */
  headerRepeats: Count = 0;
  firstHeaderRepeatLine: Line = 0;

  /** Backslashes before `t`, `n`, a quote, a tab, a quoted delimiter or line end, or doubled after a drive's letter. */
  likelyEscapes: Count = 0;
  /** Backslashes before anything else that a database would escape. */
  possibleEscapes: Count = 0;
  firstEscapeLine: Line = 0;
  /** Cells that are `\N`, a database's missing value. */
  escapedNulls: Count = 0;
  /** Backslashes in a Windows path, or before a character that no format escapes. */
  plainBackslashes: Count = 0;
}
