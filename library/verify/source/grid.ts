// Rows of cells, kept as bytes and offsets, so that no cell becomes an object.
import { MAX_COLUMNS } from "../../../core/job/limits.ts";
import { missing } from "../../../core/job/required.ts";

/** A row with more cells is too wide for any table. Only so many of them are kept: its first ones, and its last. */
export const KEPT_CELLS = MAX_COLUMNS + 1;

/** Returns `list`, or a copy with room for `length` entries. */
function withRoom(list: Int32Array, length: number): Int32Array {
  if (length <= list.length) return list;
  const longer = new Int32Array(2 * length);
  longer.set(list);
  return longer;
}

/** A text, and where its cells lie. It is reused for each piece, to avoid allocating. */
export class Cells {
  /** The text, and after it the cells that had to be written anew. */
  bytes: Buffer = Buffer.alloc(0);
  starts: Int32Array = new Int32Array(0);
  ends: Int32Array = new Int32Array(0);
  count = 0;
  private length = 0;
  /** Memory that was given serves only one piece, since it may be handed back. */
  private wasGiven = false;

  /** Forgets all cells, and returns its own copy of the text, or the text itself if that `isGiven`. */
  reset(text: Uint8Array, isGiven = false): Buffer {
    [this.count, this.length] = [0, 0];
    if (isGiven) this.bytes = Buffer.from(text.buffer, text.byteOffset);
    else {
      if (this.wasGiven) this.bytes = Buffer.alloc(0);
      this.reserve(text.length);
      this.bytes.set(text);
    }
    [this.length, this.wasGiven] = [text.length, isGiven];
    return this.bytes.subarray(0, text.length);
  }

  add(start: number, end: number): void {
    if (this.count === this.starts.length) {
      this.starts = withRoom(this.starts, this.count + 1);
      this.ends = withRoom(this.ends, this.count + 1);
    }
    this.starts[this.count] = start;
    this.ends[this.count++] = end;
  }

  /** Adds a cell that the text does not hold as it is. */
  write(cell: string): void {
    this.reserve(Buffer.byteLength(cell));
    const start = this.length;
    this.length += this.bytes.write(cell, start);
    this.add(start, this.length);
  }

  /** Makes each pair of quotes in a cell one quote. It overwrites the text. */
  undouble(cell: number, quote: number): void {
    const { bytes } = this;
    const end = this.ends[cell] ?? missing("a cell");
    let to = this.starts[cell] ?? missing("a cell");
    for (let from = to; from < end; from++) {
      const byte = bytes[from] ?? missing("a byte");
      bytes[to++] = byte;
      if (byte === quote) from++;
    }
    this.ends[cell] = to;
  }

  text(cell: number): string {
    return this.bytes.toString("utf8", this.starts[cell] ?? missing("a cell"), this.ends[cell]);
  }

  includes(byte: number): boolean {
    return this.bytes.subarray(0, this.length).includes(byte);
  }

  private reserve(bytes: number): void {
    if (this.length + bytes <= this.bytes.length) return;
    const longer = Buffer.allocUnsafeSlow(2 * (this.length + bytes));
    this.bytes.copy(longer, 0, 0, this.length);
    this.bytes = longer;
  }
}

/** Rows, each of which is a run of `Cells`. */
export class RowList {
  firstCells: Int32Array = new Int32Array(0);
  widths: Int32Array = new Int32Array(0);
  /** Counted from 0 within the text. */
  lines: Int32Array = new Int32Array(0);
  count = 0;

  add(firstCell: number, width: number, line: number): void {
    if (this.count === this.lines.length) {
      this.firstCells = withRoom(this.firstCells, this.count + 1);
      this.widths = withRoom(this.widths, this.count + 1);
      this.lines = withRoom(this.lines, this.count + 1);
    }
    this.firstCells[this.count] = firstCell;
    this.widths[this.count] = width;
    this.lines[this.count++] = line;
  }

  lineOf(row: number): number {
    return this.lines[row] ?? missing("a row's line");
  }
}
