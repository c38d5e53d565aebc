// A table's rows as strings, from the reference parser alone in one pass. It judges the kernel, and `verify` too.

import { readCellAs, valueRules } from "../../../core/input/cells/cell.ts";
import { describeRowError } from "../../../core/input/errors/describe.ts";
import { type Row, readRows } from "../../../core/input/rows/reference.ts";
import { type RowError, SKIPPABLE } from "../../../core/input/rows/row-errors.ts";
import type { Sniffed } from "../../../core/input/sniff/sniff.ts";
import { areSameCells, endsInDelimiter } from "../../../core/input/sniff/surroundings/extras.ts";
import type { Settings } from "../../../core/job/settings.ts";
import type { Column } from "../../../core/schema/schema.ts";

export interface SourceRow {
  readonly line: number;
  readonly cells: readonly string[];
}

async function* from(offset: number, chunks: AsyncIterable<Buffer> | Iterable<Buffer>): AsyncGenerator<Buffer> {
  let left = offset;
  for await (const chunk of chunks) {
    if (left < chunk.length) yield chunk.subarray(left);
    left = Math.max(0, left - chunk.length);
  }
}

/** Returns, in batches, the rows that belong in the output. Throws at a bad row, unless the settings skip or pad it. */
export async function* sourceRows(
  text: AsyncIterable<Buffer> | Iterable<Buffer>,
  table: Sniffed,
  columns: readonly Column[],
  settings: Settings,
  maxRows = Infinity,
): AsyncGenerator<SourceRow[]> {
  const { width, syntax, repeats } = table;
  const hasEmptyRows = width === 1 && !syntax.hasTrailingDelimiter;
  const rules = valueRules(settings);
  const typedColumns = columns.filter(({ requestedType }) => requestedType !== undefined && requestedType !== "text");

  function errorIn({ line, rowError }: Row, cells: readonly string[]): RowError | undefined {
    if (rowError) return { kind: rowError, line, text: cells.join(syntax.delimiter) };
    if (cells.length !== width) return { kind: "width", found: cells.length, line, text: cells.join(syntax.delimiter) };
    for (const { name, position, requestedType = "text" } of typedColumns) {
      const cell = cells[position] ?? "";
      if (readCellAs(cell, requestedType, rules) === undefined)
        return { kind: "type", line, text: cell, name, position, requestedType };
    }
    return undefined;
  }

  /** Empty lines of a one-column table, which are rows only if another line follows. */
  let waiting: Row[] = [];
  let rowsLeft = maxRows;
  if (rowsLeft === 0) return;
  for await (const batch of readRows(from(table.dataStart, text), syntax, table.dataLine)) {
    const kept: SourceRow[] = [];
    for (const next of batch) {
      if (next.kind === "empty" || (next.kind === "blank" && !hasEmptyRows)) {
        if (hasEmptyRows) waiting.push(next);
        continue;
      }
      const isSkipped = next.kind === "comment" || (repeats?.areSkipped && areSameCells(next.cells, repeats.cells));
      for (const row of [...waiting, ...(isSkipped && !next.rowError ? [] : [next])]) {
        const own = syntax.hasTrailingDelimiter && endsInDelimiter(row.cells) ? row.cells.slice(0, -1) : row.cells;
        const missing = settings.badRows === "pad" ? Math.max(0, width - own.length) : 0;
        const cells = missing > 0 ? [...own, ...new Array<string>(missing).fill("")] : own;
        const rowError = errorIn(row, cells);
        if (rowError === undefined) kept.push({ line: row.line, cells });
        else if (settings.badRows !== "skip" || !SKIPPABLE.includes(rowError.kind))
          throw describeRowError(rowError, table);
        if (kept.length === rowsLeft) return yield kept;
      }
      waiting = [];
    }
    rowsLeft -= kept.length;
    yield kept;
  }
}
