// Reads a few places in a table to propose its types. A wrong proposal costs time, and never a value.

import { typeFor } from "../../input/cells/cell.ts";
import { definitionOf } from "../../job/column-types.ts";
import { KiB, MiB } from "../../job/limits.ts";
import { required } from "../../job/required.ts";
import type { Source } from "../../job/source.ts";
import { AS_BYTES, AS_INTEGER, AS_REFERENCE } from "../../kernel/assembly/codes.ts";
import { readRange } from "../../kernel/range.ts";
import type { Range, RangeReport, ReadRequest, Sink } from "../../kernel/request.ts";
import { bytesPerRow, elementBytesOf, holdsLists, isBytes } from "../../kernel/row-groups.ts";
import type { Column } from "../../schema/schema.ts";

export const HEAD_SAMPLE_BYTES = 256 * KiB;
const SPOTS = 8;
const SPOT_BYTES = 64 * KiB;
const LONGEST_SAMPLED_ROW = 16 * MiB;

export const DISCARD: Sink = { heap: () => 0, cells() {}, rejects() {} };

/** What a cell takes in a heap besides its text: an object's header, and on average half of its padding. */
const HEAP_BYTES_PER_CELL = 20;

export interface Sample {
  /** One for each place that was read. */
  readonly reports: readonly RangeReport[];
  /** For each byte of text. */
  readonly rowsPerByte: number;
  /** Bytes of shard for each byte of text, at the place where that is most. */
  growthWith(storage: readonly number[]): number;
}

/** The head, and spots that depend only on the size. The last is the end, where totals and footnotes stand. */
function placesIn(start: number, size: number): Range[] {
  const head = { from: start, to: Math.min(size, start + HEAD_SAMPLE_BYTES) };
  const spots = Math.min(SPOTS, Math.floor((size - head.to) / MiB));
  const ends = Array.from(
    { length: spots },
    (_, index) => head.to + Math.floor(((size - head.to) * (index + 1)) / spots),
  );
  return [head, ...ends.map((to) => ({ from: to - SPOT_BYTES, to }))];
}

/**
 * A column that was given a type is read so that a type error cannot end the sample. It needs no proposal and is read as
 * text, unless it is times, whose order of day and month must be proposed.
 */
function withoutTypeErrors({ requestedType, allowed, isRequired, ...column }: Column): Column {
  if (requestedType === undefined || requestedType === "number" || column.numbersBlocks) return column;
  return definitionOf(requestedType).kind === "time"
    ? { ...column, compacts: { type: true, text: false } }
    : { ...column, requestedType: "text" };
}

export async function sampleCells(source: Source, request: Omit<ReadRequest, "storage">): Promise<Sample> {
  const { columns, table } = request;
  const lenient = columns.map(withoutTypeErrors);
  const storage = columns.map(({ numbersBlocks }) => (numbersBlocks ? AS_INTEGER : AS_BYTES));
  const maxRowBytes = Math.min(request.maxRowBytes, LONGEST_SAMPLED_ROW);
  const places: { report: RangeReport; rows: number; read: number; textBytes: readonly number[] }[] = [];
  for (const range of placesIn(table.dataStart, source.size)) {
    const report = await readRange(source, { ...request, columns: lenient, storage, maxRowBytes }, range, DISCARD);
    if (report.start === undefined || report.rowError || report.rows === 0) continue;
    places.push({
      report,
      rows: report.rows,
      read: report.end - report.start,
      textBytes: required(report.text, "the size of sampled text").bytes,
    });
  }

  const shardBytes = (kept: number, rows: number, text: number, column: Column | undefined): number => {
    const inHeap = kept === AS_REFERENCE ? rows * HEAP_BYTES_PER_CELL + text : 0;
    // An element seldom takes fewer bytes of text than this.
    const inLists = holdsLists(kept) ? (text / 3) * elementBytesOf(typeFor(column?.requestedType ?? "text")) : 0;
    return rows * bytesPerRow(kept) + (isBytes(kept) ? text : inHeap + inLists);
  };
  return {
    reports: places.map(({ report }) => report),
    rowsPerByte: places.reduce((sum, { rows, read }) => sum + rows / read / places.length, 0),
    growthWith: (kept) =>
      Math.max(
        places.length > 0 ? 0.01 : 1,
        ...places.map(
          ({ rows, read, textBytes }) =>
            kept.reduce(
              (sum, each, index) =>
                sum + shardBytes(each, rows, required(textBytes[index], "a column's size"), columns[index]),
              0,
            ) / read,
        ),
      ),
  };
}
