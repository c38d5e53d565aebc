// The kernel's callbacks: they parse the cells that it cannot, and keep example cells for messages.

import { isNumber, readCellAs, typeFor, type ValueRules, valueRules, withoutPadding } from "../input/cells/cell.ts";
import { EXAMPLE_CHARACTERS } from "../input/cells/facts.ts";
import { spellingsOf } from "../input/cells/style.ts";
import { LONGEST_VALUE, TYPE_ERROR } from "../input/cells/traits.ts";
import { TYPES } from "../job/column-types.ts";
import { required } from "../job/required.ts";
import { sourceAt } from "../schema/heading.ts";
import * as codes from "./assembly/codes.ts";
import type { Host, Kernel } from "./instance.ts";
import type { Areas } from "./records.ts";
import type { ReadRequest, ShardExample } from "./request.ts";

/** A shard keeps this many examples at most, those of its first columns, so that a wide table's reports stay small. */
const MAX_EXAMPLES = 1024;
const LONGEST_CHARACTER = 4;

export class KernelHost implements Host {
  /** The rows in the shard's earlier groups. */
  rowsBefore = 0;
  readonly examples: ShardExample[] = [];
  private lastEarlyColumn: number | undefined;
  private readonly kernel: Kernel;
  private readonly request: ReadRequest;
  private readonly areas: Areas;
  readonly rules: ValueRules;

  constructor(kernel: Kernel, request: ReadRequest, areas: Areas) {
    this.kernel = kernel;
    this.request = request;
    this.areas = areas;
    this.rules = valueRules(request.settings);
  }

  readRareCell(start: number, length: number, column: number, value: number): number {
    const { bytes } = this.kernel;
    const text = bytes.toString("utf8", start, start + Math.min(length, LONGEST_VALUE + 1));
    const requestedType = this.request.columns[column]?.requestedType;
    // The kernel reads times itself, and asks about a cell of such a column only to learn whether it is a gap.
    const isTime = requestedType !== undefined && TYPES[typeFor(requestedType)].kind === "time";
    const cell = readCellAs(text, isTime ? undefined : requestedType, this.rules);
    if (cell === undefined) return TYPE_ERROR;
    bytes.writeDoubleLE(cell.float, value + codes.VALUE_FLOAT);
    bytes.writeBigInt64LE(BigInt.asIntN(64, cell.integer), value + codes.VALUE_INTEGER);
    bytes.writeInt32LE(cell.details, value + codes.VALUE_DETAILS);
    const spellings = isNumber(cell) ? spellingsOf(withoutPadding(text), this.rules.decimal) : 0;
    return cell.traits | (spellings << codes.SPELLINGS_SHIFT);
  }

  noteExample(column: number, row: number, detail: number): void {
    // The first examples are of earlier columns, so this one would not be reported.
    if (this.examples.length >= MAX_EXAMPLES && this.isPastFirstExamples(column)) return;
    const { bytes } = this.kernel;
    const { position } = required(this.request.columns[column], "an example's column");
    const gaps = bytes.readUInt32LE(this.areas.columns + column * codes.COLUMN_SIZE + codes.COLUMN_GAPS);
    const cell = this.cellAt(row, position);
    this.examples.push({
      column,
      detail,
      text: cell.toString("utf8", 0, LONGEST_CHARACTER * EXAMPLE_CHARACTERS).slice(0, EXAMPLE_CHARACTERS),
      line: bytes.readUInt32LE(this.areas.rows + row * codes.ROW_SIZE + codes.ROW_LINE) + 1,
      row: this.rowsBefore + row,
      gapsBefore: gaps,
    });
  }

  private isPastFirstExamples(column: number): boolean {
    this.lastEarlyColumn ??= Math.max(...this.examples.slice(0, MAX_EXAMPLES).map((example) => example.column));
    return column >= this.lastEarlyColumn;
  }

  /** Forgets all but the first `count` examples. */
  dropExamplesAfter(count: number): void {
    this.examples.length = count;
    this.lastEarlyColumn = undefined;
  }

  /** A column's cell in the present group, as written. */
  cellAt(row: number, columnPosition: number): Buffer {
    const { bytes } = this.kernel;
    const position = sourceAt(this.request.table, columnPosition);
    if (typeof position === "string") return Buffer.from(position);
    const record = this.areas.cells + (row * this.request.table.width + position) * codes.CELL_SIZE;
    const start = bytes.readUInt32LE(record);
    return bytes.subarray(start, start + (bytes.readUInt32LE(record + 4) & codes.CELL_LENGTH));
  }

  reportedExamples(): ShardExample[] {
    return this.examples.toSorted((a, b) => a.column - b.column).slice(0, MAX_EXAMPLES);
  }
}
