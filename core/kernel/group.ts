// Takes one row group through the kernel's two passes.

import { typeFor } from "../input/cells/cell.ts";
import { MAX_LIST_BYTES } from "../input/cells/details.ts";
import { NUL_SYMBOL } from "../input/names.ts";
import type { Correction, CorrectionKind } from "../input/rows/corrections.ts";
import type { RowError } from "../input/rows/row-errors.ts";
import { isText, MAX_ELEMENTS } from "../job/column-types.ts";
import { KiB, MiB } from "../job/limits.ts";
import { brokenRule, hasRules } from "../schema/fields.ts";
import * as codes from "./assembly/codes.ts";
import { type BadRow, BadRows, findInvalidText, shownText } from "./bad-rows.ts";
import { constantBytes } from "./column-cells.ts";
import { KernelHost } from "./host.ts";
import type { Kernel } from "./instance.ts";
import { type Areas, aligned } from "./records.ts";
import type { ReadRequest, Sink } from "./request.ts";
import { GROUP_HEADER_BYTES, holdsLists, isBytes, writeGroupHeader } from "./row-groups.ts";

/** The factor by which text can grow: a NUL is replaced by a symbol that takes three bytes. */
const MAX_GROWTH = 3;
/** A group of this many bytes is searched for NULs first, to avoid reserving three times its size for nothing. */
const NUL_SEARCH_BYTES = 4 * MiB;
/** A heap object's header and padding, plus an allowance for its collection's header. */
const HEAP_BYTES_PER_CELL = 32;
const GROUP_BYTES_PER_CELL = 24;
/** A digit and its separator can become 8 bytes, and a lone comma the 4 of an empty element. */
const LIST_GROWTH = 4;

const CORRECTIONS = new Map<number, CorrectionKind>([
  [codes.QUOTES_ARE_DATA, "quotesAreData"],
  [codes.INITIAL_SPACE, "initialSpace"],
  [codes.ESCAPED_QUOTE, "escapedQuote"],
  [codes.LAST_COLUMN, "lastColumn"],
]);

export class GroupReader {
  readonly bad: BadRows;
  readonly host: KernelHost;
  rows = 0;
  /** How many more good rows the request allows. */
  rowsLeft: number;
  heapBytes = 0;
  cellBytes = 0;
  hasNulSymbol = false;
  correction: Correction | undefined;
  private readonly kernel: Kernel;
  private readonly request: ReadRequest;
  private readonly areas: Areas;
  private readonly sink: Sink;
  private readonly skipsTypeErrors: boolean;
  /** Whether any column's text goes to the heap, and whether any stays in the row group. One table can have both. */
  private readonly usesHeap: boolean;
  private readonly hasTextInGroup: boolean;
  private readonly listColumns: number;
  private readonly nulSymbol: Buffer;
  private readonly constantBytes: number;

  constructor(kernel: Kernel, request: ReadRequest, areas: Areas, sink: Sink) {
    this.kernel = kernel;
    this.request = request;
    this.areas = areas;
    this.sink = sink;
    this.rowsLeft = request.maxRows ?? Infinity;
    this.host = new KernelHost(kernel, request, areas);
    kernel.host = this.host;
    this.bad = new BadRows(request, sink);
    this.skipsTypeErrors =
      request.settings.badRows === "skip" &&
      request.columns.some((column) => hasRules(column) || !isText(typeFor(column.requestedType ?? "text")));
    this.usesHeap = request.storage.includes(codes.AS_REFERENCE);
    this.hasTextInGroup = request.storage.some(isBytes);
    this.listColumns = request.storage.filter(holdsLists).length;
    this.nulSymbol = Buffer.from(request.nulSymbol ?? NUL_SYMBOL);
    this.constantBytes = constantBytes(request);
    this.hasNulSymbol =
      request.table.cellSources?.some((source) => String(source).includes(String(this.nulSymbol))) ?? false;
  }

  /** Reads one group. Takes the arguments of the kernel's `readRows`, and returns the status of its last call. */
  read(from: number, limit: number, end: number): number {
    const { exports } = this.kernel;
    const linesBefore = exports.lines.value;
    const badRows: BadRow[] = [];
    exports.startGroup(Math.min(this.areas.groupRows, this.rowsLeft));
    let status = exports.readRows(from, limit, end);
    for (; status >= codes.WRONG_WIDTH; status = exports.readRows(exports.position.value, limit, end)) {
      const row = this.lastRow(status);
      const kind = CORRECTIONS.get(status);
      if (kind) {
        this.correction = { kind, line: row.rowError.line };
        return status;
      }
      badRows.push(row);
      if (this.bad.isFatal(row)) break;
    }

    exports.countBackslashes();
    const [encoded, heap] = this.makeRoom(from, end);
    const newline = this.request.table.syntax.newline.charCodeAt(0);
    const text = this.kernel.bytes.subarray(from, exports.position.value);
    const invalid = findInvalidText(text, newline, linesBefore);
    if (this.usesHeap || this.hasTextInGroup) this.hasNulSymbol ||= text.includes(this.nulSymbol);
    const records = this.skipsTypeErrors
      ? Buffer.from(this.kernel.bytes.subarray(this.areas.columns, this.areas.columnsEnd))
      : undefined;
    const examples = this.host.examples.length;
    this.host.rowsBefore = this.rows;
    this.host.listProblems.clear();
    let encodedEnd = this.writeColumns(encoded, heap);
    const typeErrors = encodedEnd && exports.typeErrors.value > 0 ? this.typeErrors() : [];
    if (records && typeErrors.length > 0) {
      // Skipped rows must not affect the columns' facts, so the records are restored and the group is encoded again.
      this.kernel.bytes.set(records, this.areas.columns);
      this.host.dropExamplesAfter(examples);
      exports.dropTypeErrors();
      encodedEnd = this.writeColumns(encoded, heap);
    }
    this.bad.take([...(invalid ? [invalid] : []), ...badRows, ...typeErrors]);
    this.rowsLeft -= exports.rows.value;
    if (encodedEnd && !this.bad.rowError) this.emit(encoded, encodedEnd, heap);
    return status;
  }

  /** Returns the addresses at which to write the encoded group and its heap, both after `end`. */
  private makeRoom(from: number, end: number): [encoded: number, heap: number] {
    const cells = this.areas.groupRows * this.request.columns.length;
    const input = this.kernel.bytes.subarray(from, this.kernel.exports.position.value);
    const constants = this.constantBytes * this.kernel.exports.rows.value;
    const mayGrow =
      input.length < NUL_SEARCH_BYTES ||
      input.includes(0) ||
      (this.request.table.syntax.escapes && input.includes("\\0"));
    const text = (mayGrow ? MAX_GROWTH : 1) * input.length + input.length / 8 + constants + 16 * KiB;
    const encoded = aligned(end + codes.SLACK);
    // Longer lists are refused unread. Bytes that are not UTF-8 grow too, where the host reads them.
    const lists = this.kernel.exports.rows.value * this.listColumns;
    const listText = Math.min(input.length + constants, lists * 2 * MAX_LIST_BYTES) + codes.SLACK;
    const listRoom = Math.min(listText * LIST_GROWTH, lists * MAX_ELEMENTS * 8 + listText * MAX_GROWTH) + lists * 64;
    const inGroup = (this.hasTextInGroup ? text : 0) + (lists > 0 ? listRoom : 0);
    const heap = aligned(encoded + cells * GROUP_BYTES_PER_CELL + codes.SLACK + inGroup);
    const forCell = aligned(heap + (this.usesHeap ? text + cells * HEAP_BYTES_PER_CELL : 0) + codes.SLACK);
    this.kernel.exports.setListRoom(forCell, forCell + listText);
    this.kernel.growTo(forCell + (lists > 0 ? (1 + MAX_GROWTH) * listText : 0));
    return [encoded, heap];
  }

  /** Returns the encoded group's end, or 0 where the group has no rows. */
  private writeColumns(encoded: number, heap: number): number {
    const { exports } = this.kernel;
    if (exports.rows.value === 0) return 0;
    return exports.writeColumns(this.areas.columns, this.request.columns.length, encoded + GROUP_HEADER_BYTES, heap);
  }

  private emit(encodedStart: number, encodedEnd: number, heapStart: number): void {
    const { bytes, exports } = this.kernel;
    const encoded = bytes.subarray(encodedStart, encodedEnd);
    const heap = bytes.subarray(heapStart, heapStart + exports.heapBytes.value);
    writeGroupHeader(encoded, exports.rows.value, heap.length > 0 ? this.sink.heap(heap) : 0);
    this.sink.cells(encoded);
    this.rows += exports.rows.value;
    this.heapBytes += heap.length;
    this.cellBytes += encoded.length;
  }

  private rowAt(row: number): { raw: Buffer; line: number; typeError: number } {
    const { bytes } = this.kernel;
    const field = (offset: number): number => bytes.readUInt32LE(this.areas.rows + row * codes.ROW_SIZE + offset);
    const raw = bytes.subarray(field(codes.ROW_START), field(codes.ROW_END));
    return { raw, line: field(codes.ROW_LINE) + 1, typeError: field(codes.ROW_TYPE_ERROR) };
  }

  private lastRow(status: number): BadRow {
    const { rows, foundCells } = this.kernel.exports;
    const { raw, line } = this.rowAt(rows.value);
    const where = { line, text: shownText(raw) };
    const rowError: RowError =
      status === codes.WRONG_WIDTH
        ? { kind: "width", found: foundCells.value, ...where }
        : { kind: status === codes.LF_AMONG_CR ? "lf-among-cr" : "text-after-quote", ...where };
    // A copy, since memory may grow before the group is done.
    return { rowError, raw: Buffer.from(raw) };
  }

  private typeErrors(): BadRow[] {
    const { exports } = this.kernel;
    const found: BadRow[] = [];
    for (let row = 0; row < exports.rows.value; row++) {
      const { raw, line, typeError } = this.rowAt(row);
      const column = this.request.columns[typeError - 1];
      if (column?.requestedType === undefined) continue;
      const { name, position, requestedType } = column;
      const text = shownText(this.host.cellAt(row, position));
      const rule = hasRules(column) ? brokenRule(column, text, this.host.rules) : undefined;
      const problem = this.host.listProblems.get(`${row} ${typeError - 1}`);
      const cause = { ...(rule && { rule }), ...(problem && { problem }) };
      found.push({ rowError: { kind: "type", line, text, name, position, requestedType, ...cause }, raw });
    }
    return found;
  }
}
