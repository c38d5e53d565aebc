// The kernel's callbacks: they parse the cells that it cannot, and keep example cells for messages.

import {
  isNumber,
  readCell,
  readCellAs,
  typeFor,
  type ValueRules,
  valueRules,
  withoutPadding,
} from "../input/cells/cell.ts";
import { MAX_LIST_BYTES, ROUNDED } from "../input/cells/details.ts";
import { EXAMPLE_CHARACTERS } from "../input/cells/facts.ts";
import { type ListCell, readList, TOO_LONG } from "../input/cells/list.ts";
import { spellingsOf } from "../input/cells/style.ts";
import { LONGEST_VALUE, TYPE_ERROR } from "../input/cells/traits.ts";
import { definitionOf } from "../job/column-types.ts";
import { required } from "../job/required.ts";
import { sourceAt } from "../schema/heading.ts";
import * as codes from "./assembly/codes.ts";
import type { Host, Kernel } from "./instance.ts";
import type { Areas } from "./records.ts";
import type { ReadRequest, ShardExample } from "./request.ts";
import { elementBytesOf } from "./row-groups.ts";

/** A shard keeps this many examples at most, those of its first columns, so that a wide table's reports stay small. */
const MAX_EXAMPLES = 1024;
const LONGEST_CHARACTER = 4;

export class KernelHost implements Host {
  /** The rows in the shard's earlier groups. */
  rowsBefore = 0;
  readonly examples: ShardExample[] = [];
  /** What is wrong with the present group's bad lists, by their row and column. */
  readonly listProblems = new Map<string, string>();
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
    const isTime = requestedType !== undefined && definitionOf(typeFor(requestedType)).kind === "time";
    const cell = readCellAs(text, isTime ? undefined : requestedType, this.rules);
    if (cell === undefined) return TYPE_ERROR;
    bytes.writeDoubleLE(cell.float, value + codes.VALUE_FLOAT);
    bytes.writeBigInt64LE(BigInt.asIntN(64, cell.integer), value + codes.VALUE_INTEGER);
    const lost = this.request.columns[column]?.keepsDigits ? readCell(text, this.rules).details & ROUNDED : 0;
    bytes.writeInt32LE(cell.details | lost, value + codes.VALUE_DETAILS);
    bytes.fill(0, value + codes.VALUE_UNIT, value + codes.VALUE_SIZE).write(cell.unit ?? "", value + codes.VALUE_UNIT);
    // An amount has no spellings, so a column's spellings show whether some number in it lacks the sign.
    const spellings =
      isNumber(cell) && cell.unit === undefined ? spellingsOf(withoutPadding(text), this.rules.decimal) : 0;
    return cell.traits | (spellings << codes.SPELLINGS_SHIFT);
  }

  readRareList(
    start: number,
    length: number,
    column: number,
    row: number,
    elements: number,
    text: number,
    textBefore: number,
    value: number,
  ): number {
    const { bytes } = this.kernel;
    const type = typeFor(required(this.request.columns[column]?.requestedType, "a list's type"));
    const separator = this.request.storage[column] === codes.AS_LIST ? "comma" : "space";
    const list: ListCell =
      length > MAX_LIST_BYTES
        ? { is: "bad", problem: TOO_LONG }
        : readList(bytes.toString("utf8", start, start + length), type, this.rules, separator);
    if (list.is === "gap") return codes.LIST_GAP;
    if (list.is === "bad") {
      this.listProblems.set(`${row} ${column}`, list.problem);
      return codes.LIST_BAD;
    }
    const size = elementBytesOf(type);
    let textBytes = 0;
    for (const [at, element] of list.elements.entries()) {
      const address = elements + at * size;
      if (typeof element === "string") {
        textBytes += bytes.write(element, text + textBefore + textBytes);
        bytes.writeUInt32LE(textBefore + textBytes, address);
      } else if (definitionOf(type).hdf5Class === "integer")
        bytes.writeBigInt64LE(BigInt.asIntN(64, element.integer), address);
      else if (size === 4) bytes.writeFloatLE(element.float, address);
      else bytes.writeDoubleLE(element.float, address);
    }
    bytes.writeInt32LE(list.details, value + codes.VALUE_DETAILS);
    bytes.writeUInt32LE(textBytes, value + codes.VALUE_UNIT);
    return list.elements.length;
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
