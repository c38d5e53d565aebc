// Splits a piece of text into rows as the reference parser would, asking it about every line that is not plain.
import { isUtf8 } from "node:buffer";
import { MiB } from "../../../core/job/limits.ts";
import { missing } from "../../../core/job/required.ts";
import type { Syntax } from "../../../core/parsing.ts";
import { quoteOf, type Row, readRows } from "../../../core/parsing.ts";
import { Cells, KEPT_CELLS, RowList } from "./grid.ts";
import { type Stretch, splitPlainLines } from "./plain-lines.ts";

type Remark = Pick<Row, "kind" | "rowError">;

/** Pieces are cut no longer than this, so a longer one was joined from several to hold a long row. */
export const LONG_BYTES = 8 * MiB;

export class Splitter {
  readonly cells = new Cells();
  readonly rows = new RowList();
  /** By row, for those that are not of the kind `row` or have an error. */
  readonly remarks = new Map<number, Remark>();
  private readonly plainRows = new RowList();
  private readonly longBytes: number;

  /** @param longBytes a longer piece is split with little memory. That never changes its rows. */
  constructor(longBytes = LONG_BYTES) {
    this.longBytes = longBytes;
  }

  /**
   * Reads a piece that starts at a row. Unless it is the last, a row that it holds only the start of is left out.
   * Returns the whole lines of the piece, how many they are, and how many of them the rows take.
   */
  async split(
    piece: Uint8Array,
    isLast: boolean,
    syntax: Syntax,
    isGiven = false,
  ): Promise<{ text: Buffer; lines: number; linesRead: number }> {
    const whole = this.cells.reset(piece, isGiven);
    const text = isLast ? whole : whole.subarray(0, whole.lastIndexOf(syntax.newline) + 1);
    this.plainRows.count = 0;
    const plain = splitPlainLines(text, syntax, this.cells, this.plainRows, piece.length > this.longBytes);
    const { stretches, lines, doubledCells, openRow } = plain;
    const { start: end, line: endLine } = openRow ?? { start: text.length, line: lines };
    const mayBePlain = !(openRow && isLast) && isUtf8(text.subarray(0, end));
    const linesRead = mayBePlain ? await this.interleave(text, stretches, endLine, isLast, syntax) : undefined;
    // A row is open only if the row before it ended where it starts.
    if (linesRead !== undefined && (!openRow || linesRead === endLine)) {
      for (const cell of doubledCells) this.cells.undouble(cell, quoteOf(syntax).charCodeAt(0));
      return { text, lines, linesRead };
    }
    // Some line was less plain than it looked, so csv-parse reads them all.
    [this.plainRows.count, this.cells.count] = [0, 0];
    const all = [{ start: 0, end: text.length, line: 0, endLine: lines }];
    return { text, lines, linesRead: (await this.interleave(text, all, lines, isLast, syntax)) ?? missing("a row") };
  }

  /**
   * Lists the plain rows, and between them the rows that csv-parse finds in the stretches. Returns how many lines they
   * take, or undefined if a row runs past the end of its stretch and into a line that seemed plain.
   */
  private async interleave(
    text: Buffer,
    stretches: readonly Stretch[],
    lines: number,
    isLast: boolean,
    syntax: Syntax,
  ): Promise<number | undefined> {
    const { rows, plainRows } = this;
    rows.count = 0;
    this.remarks.clear();
    let plain = 0;
    const addPlainRows = (endLine: number): void => {
      for (; plain < plainRows.count && plainRows.lineOf(plain) < endLine; plain++) {
        const [firstCell, width] = [plainRows.firstCells[plain], plainRows.widths[plain]];
        rows.add(firstCell ?? missing("a row"), width ?? missing("a row"), plainRows.lineOf(plain));
      }
    };

    // csv-parse reads the stretches as one text. Each must open with a row, or else the one before did not end with
    // one. An empty line after the last stretch shows the same for that.
    const isAtEnd = stretches.at(-1)?.endLine === lines;
    const parts = stretches.map(({ start, end }) => text.subarray(start, end));
    if (!(isLast && isAtEnd)) parts.push(Buffer.from(syntax.newline));
    const bounds = [...stretches, { line: lines, endLine: lines + 1 }];
    let [index, linesBefore] = [0, 0];
    for await (const batch of stretches.length > 0 ? readRows(inChunks(parts), syntax, 0) : []) {
      for (const row of batch) {
        let stretch = bounds[index] ?? missing("a stretch");
        if (row.line - linesBefore >= stretch.endLine - stretch.line) {
          linesBefore += stretch.endLine - stretch.line;
          if (row.line !== linesBefore) return undefined;
          stretch = bounds[++index] ?? missing("a stretch");
        }
        const line = stretch.line + row.line - linesBefore;
        addPlainRows(line);
        if (index < stretches.length) this.add(row, line);
      }
    }
    if (index === stretches.length) {
      addPlainRows(lines);
      return lines;
    }
    if (index < stretches.length - 1 || !isAtEnd) return undefined;
    if (isLast) return lines;
    this.remarks.delete(--rows.count);
    return rows.lineOf(rows.count);
  }

  private add({ cells, kind, rowError }: Row, line: number): void {
    if (kind !== "row" || rowError) this.remarks.set(this.rows.count, { kind, ...(rowError && { rowError }) });
    this.rows.add(this.cells.count, cells.length, line);
    const kept = cells.length > KEPT_CELLS ? cells.slice(0, KEPT_CELLS - 1).concat(cells.slice(-1)) : cells;
    for (const cell of kept) this.cells.write(cell);
  }
}

/** Small enough that the parsed rows are freed by V8's young-generation collector. */
const CHUNK_BYTES = 64 * 1024;

function* inChunks(parts: readonly Buffer[]): Generator<Buffer> {
  const text = Buffer.concat(parts);
  for (let at = 0; at < text.length; at += CHUNK_BYTES) yield text.subarray(at, at + CHUNK_BYTES);
}
