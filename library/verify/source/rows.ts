// A source's rows as the reference parser and the rules in core/input/ see them. The kernel has no part in it.

import { isList } from "../../../core/job/column-types.ts";
import { MAX_COLUMNS } from "../../../core/job/limits.ts";
import { missing } from "../../../core/job/required.ts";
import type { Settings } from "../../../core/job/settings.ts";
import type { Alignment, BlockStretch, Column, RowError, Sniffed } from "../../../core/parsing.ts";
import {
  brokenRule,
  hasRules,
  readCellAs,
  readList,
  readTime,
  SKIPPABLE,
  typeFor,
  type ValueRules,
  valueRules,
  withoutNullToken,
} from "../../../core/parsing.ts";
import { PlainNumber } from "../plain-number.ts";
import { type Cells, KEPT_CELLS, RowList } from "./grid.ts";
import type { Piece } from "./pieces.ts";
import { Splitter } from "./split.ts";

/** How one source is read. It is plain data, so that it can be sent to a thread. */
export interface Reading extends Pick<Sniffed, "syntax" | "width" | "repeats">, Alignment {
  readonly columns: readonly Column[];
  readonly settings: Settings;
}

/** What a piece holds. Its lines count from 0. */
export interface Contents extends BlockStretch {
  /** How many of its rows belong in the output, before any error. */
  readonly rows: number;
  /** The first bad row that the settings neither skip nor pad. Type errors are left to `typeErrorIn`. */
  readonly rowError?: RowError;
  /** How much of it was read. The rest starts a row that only the next piece can finish. */
  readonly bytes: number;
  readonly lines: number;
}

/** The rows of one piece at a time. */
export class SourceRows {
  private readonly splitter = new Splitter();
  readonly cells: Cells = this.splitter.cells;
  /** A row that is padded lists only the cells that it has. */
  readonly rows = new RowList();
  /** Whether any cell of the piece may hold a NUL. */
  holdsNul = false;
  readonly rules: ValueRules;
  /** Whether a token for a missing value could be read as a time. */
  readonly hasTimesForGaps: boolean;
  readonly number: PlainNumber;
  private readonly reading: Reading;
  private readonly blocks: number[] = [];
  /** By a column's position: where the source has its cells, or -1; and for a constant column, its one cell. */
  private readonly positions: readonly number[] | undefined;
  private readonly constantCells: number[] = [];
  private readonly typedColumns: readonly Column[];
  /** The cells of a line that repeats the header, if such lines are skipped. */
  private readonly skippedCells: readonly Buffer[] | undefined;

  constructor(reading: Reading) {
    const { columns, settings, repeats } = reading;
    this.reading = reading;
    this.rules = valueRules(settings);
    this.hasTimesForGaps = [...this.rules.nulls].some((token) => readTime(token, "dmy") !== undefined);
    this.number = new PlainNumber(this.rules);
    const isTyped = ({ requestedType = "text" }: Column): boolean =>
      requestedType !== "text" && requestedType !== "category";
    this.typedColumns = columns.filter((column) => hasRules(column) || (isTyped(column) && !column.numbersBlocks));
    this.positions = reading.cellSources?.map((source) => (typeof source === "number" ? source : -1));
    this.skippedCells = repeats?.areSkipped ? repeats.cells.map((cell) => Buffer.from(cell)) : undefined;
  }

  /** Finds the rows of a piece that starts at a row. */
  async read({ bytes, isLast, isGiven }: Piece): Promise<Contents> {
    const { syntax, width, settings } = this.reading;
    const { skipEmptyRows, blockColumn } = settings;
    const { rows: all, remarks } = this.splitter;
    const { text, lines, linesRead } = await this.splitter.split(bytes, isLast, syntax, isGiven);
    this.holdsNul = this.cells.includes(0);
    for (const [position, source] of this.reading.cellSources?.entries() ?? []) {
      if (typeof source === "number") continue;
      this.constantCells[position] = this.cells.count;
      this.cells.write(source);
    }
    const hasEmptyRows = width === 1 && !syntax.hasTrailingDelimiter && !skipEmptyRows && blockColumn === undefined;
    // The empty lines of a one-column table are rows only if another line follows.
    let count = all.count;
    while (hasEmptyRows && remarks.get(count - 1)?.kind === "empty") count--;
    const endLine = count < all.count ? all.lineOf(count) : linesRead;
    let end = text.length;
    for (let line = lines; line > endLine; line--) end = end < 2 ? 0 : text.lastIndexOf(syntax.newline, end - 2) + 1;

    this.rows.count = 0;
    let rowError: RowError | undefined;
    const stretch = { blocks: 0, opensWithEmptyLine: false, endsInEmptyLine: false };
    for (let row = 0; row < count && rowError === undefined; row++) {
      const remark = remarks.size > 0 ? remarks.get(row) : undefined;
      if (!remark?.rowError && remark?.kind === "comment") continue;
      const isEmptyLine = !hasEmptyRows && (remark?.kind === "empty" || remark?.kind === "blank");
      if (isEmptyLine || (skipEmptyRows && !remark?.rowError && this.isEmptyRow(row))) {
        stretch.opensWithEmptyLine ||= stretch.blocks === 0;
        stretch.endsInEmptyLine = true;
        continue;
      }
      if (stretch.blocks === 0 || stretch.endsInEmptyLine) stretch.blocks++;
      stretch.endsInEmptyLine = false;
      if (!remark?.rowError && this.isSkippedRepeat(row)) continue;
      if (blockColumn !== undefined) this.blocks[this.rows.count] = stretch.blocks;
      rowError = this.keep(row, remark?.rowError);
      if (rowError && this.reading.settings.badRows === "skip" && SKIPPABLE.includes(rowError.kind))
        rowError = undefined;
    }
    return { ...stretch, rows: this.rows.count, bytes: end, lines: endLine, ...(rowError && { rowError }) };
  }

  /** The number of a kept row's block within the piece. Known only under `blockColumn`. */
  blockOf(row: number): number {
    return this.blocks[row] ?? missing("a row's block");
  }

  /** A column's cell in a kept row. */
  text(row: number, column: Column): string {
    const cell = this.cellAt(row, column.position);
    return cell < 0 ? "" : withoutNullToken(column, this.cells.text(cell));
  }

  /** The index in `cells` of a kept row's cell, or -1 for one that pads the row. */
  cellAt(row: number, columnPosition: number): number {
    const { firstCells, widths } = this.rows;
    const position = this.positions?.[columnPosition] ?? columnPosition;
    if (position < 0) return this.constantCells[columnPosition] ?? missing("a constant cell");
    return position < (widths[row] ?? missing("a row")) ? (firstCells[row] ?? missing("a row")) + position : -1;
  }

  /** The first cell of a kept row that does not fit its column's requested type. Such a cell matches no stored number. */
  typeErrorIn(row: number): RowError | undefined {
    const { cells, number } = this;
    for (const column of this.typedColumns) {
      const { name, position, requestedType = "text" } = column;
      const cell = this.cellAt(row, position);
      if (
        cell >= 0 &&
        !hasRules(column) &&
        !isList(typeFor(requestedType)) &&
        number.read(cells.bytes, cells.starts[cell] ?? 0, cells.ends[cell] ?? 0) &&
        number.fits(requestedType)
      )
        continue;
      const text = this.text(row, column);
      const rule = brokenRule(column, text, this.rules);
      const type = typeFor(requestedType);
      const list = isList(type) ? readList(text, type, this.rules, "comma") : undefined;
      if (rule || (list ? list.is === "bad" : readCellAs(text, requestedType, this.rules) === undefined))
        return {
          kind: "type",
          line: this.rows.lineOf(row),
          text,
          name,
          position,
          requestedType,
          ...(rule && { rule }),
          ...(list?.is === "bad" && { problem: list.problem }),
        };
    }
    return undefined;
  }

  private isEmptyRow(row: number): boolean {
    const { cells, splitter } = this;
    const [first, width] = [
      splitter.rows.firstCells[row] ?? missing("a row"),
      splitter.rows.widths[row] ?? missing("a row"),
    ];
    if (width > this.reading.width + 1) return false;
    for (let cell = first; cell < first + width; cell++) if (cells.starts[cell] !== cells.ends[cell]) return false;
    return true;
  }

  private isSkippedRepeat(row: number): boolean {
    const { skippedCells, cells, splitter } = this;
    if (skippedCells === undefined || splitter.rows.widths[row] !== skippedCells.length) return false;
    const firstCell = splitter.rows.firstCells[row] ?? missing("a row");
    for (let at = 0; at < skippedCells.length; at++) {
      const name = skippedCells[at] ?? missing("a name");
      const [start, end] = [cells.starts[firstCell + at] ?? 0, cells.ends[firstCell + at] ?? 0];
      if (end - start !== name.length) return false;
      for (let byte = 0; byte < name.length; byte++) if (cells.bytes[start + byte] !== name[byte]) return false;
    }
    return true;
  }

  /** Keeps one of the splitter's rows, or returns why not. */
  private keep(row: number, kind: Exclude<RowError["kind"], "width" | "type"> | undefined): RowError | undefined {
    const { syntax, width, settings } = this.reading;
    const { cells, rows, splitter } = this;
    const firstCell = splitter.rows.firstCells[row] ?? missing("a row");
    const line = splitter.rows.lineOf(row);
    let own = splitter.rows.widths[row] ?? missing("a row");
    const lastCell = firstCell + Math.min(own, KEPT_CELLS) - 1;
    if (syntax.hasTrailingDelimiter && own > 1 && cells.starts[lastCell] === cells.ends[lastCell]) own--;
    const found = settings.badRows === "pad" ? Math.max(own, width) : own;
    if (kind !== undefined || found !== width) {
      // A row can have more cells than an array can hold, and a message needs only its start.
      const texts = Array.from({ length: Math.min(found, MAX_COLUMNS) }, (_, at) =>
        at < own ? cells.text(firstCell + at) : "",
      );
      const text = texts.join(syntax.delimiter);
      return kind === undefined ? { kind: "width", found, line, text } : { kind, line, text };
    }
    rows.add(firstCell, own, line);
    // Only where type errors are skipped must they be found before the rows can be counted.
    const typeError = settings.badRows === "skip" ? this.typeErrorIn(rows.count - 1) : undefined;
    if (typeError) rows.count--;
    return typeError;
  }
}
