// The part of the kernel's memory that describes a request: its dialect, tokens and columns.

import { type RequestedType, readCell, typeFor, type ValueRules, valueRules } from "../input/cells/cell.ts";
import { USUAL_CENTURY } from "../input/cells/details.ts";
import { EPOCH_PLACES } from "../input/cells/time.ts";
import { TEXT } from "../input/cells/traits.ts";
import { NUL_SYMBOL } from "../input/names.ts";
import { definitionOf, holdsGaps, type TypeDefinition } from "../job/column-types.ts";
import { missing } from "../job/required.ts";
import type { Settings } from "../job/settings.ts";
import type { Column } from "../schema/schema.ts";
import * as codes from "./assembly/codes.ts";
import { loadColumnCells } from "./column-cells.ts";
import { readTallies } from "./column-tallies.ts";
import { loadDialect } from "./dialect.ts";
import type { Kernel } from "./instance.ts";
import { candidateBytes, markMatrices } from "./matrices.ts";
import type { RangeReport, ReadRequest } from "./request.ts";
import { elementBytesOf, holdsLists, isBytes } from "./row-groups.ts";

const EITHER_MARK = 0;
const TAB = 0x09;
const SPACE = 0x20;
const TOKEN_SIZE = 8;
/** Cells in a row group: few enough for their records to stay in the processor's cache. */
const GROUP_CELLS = 65_536;
const MIN_GROUP_ROWS = 16;
/**
 * A wide table's groups may outgrow the cache, up to this many rows or cells, since each column has a fixed cost per
 * group.
 */
const WIDE_GROUP = { rows: 64, cells: 2 ** 20 };

/** Where things lie in the kernel's memory. */
export interface Areas {
  readonly columns: number;
  readonly columnsEnd: number;
  readonly rows: number;
  readonly cells: number;
  readonly groupRows: number;
  /** The first address after all these areas. */
  readonly end: number;
}

export const aligned = (address: number): number => Math.ceil(address / 64) * 64;

const REQUESTED_TYPE_CODES: Readonly<Partial<Record<TypeDefinition["kind"], number>>> = {
  text: codes.MUST_BE_TEXT,
  boolean: codes.MUST_BE_BOOLEAN,
  integer: codes.MUST_BE_INTEGER,
  float: codes.MUST_BE_FLOAT,
  time: codes.MUST_BE_TIME,
};

function requestedTypeCode(requestedType: RequestedType | undefined): number {
  if (requestedType === undefined) return codes.ANY;
  if (requestedType === "date") return codes.MUST_BE_DATE;
  if (requestedType === "number") return codes.MUST_BE_NUMBER;
  const { kind, element } = definitionOf(requestedType);
  return REQUESTED_TYPE_CODES[kind] ?? requestedTypeCode(element);
}

function optionsOf(column: Column, storage: number, { dateOrder, records }: Settings): number {
  const { requestedType = "number", compacts, numbersBlocks, isRequired } = column;
  return (
    (holdsGaps(typeFor(requestedType)) ? codes.TAKES_GAPS : 0) |
    (compacts?.type ? codes.SEEKS_SMALLER_TYPE : 0) |
    (dateOrder === "mdy" || storage === codes.AS_TIME_MONTH_FIRST ? codes.READS_MONTH_FIRST : 0) |
    (dateOrder ? codes.HAS_DATE_ORDER : 0) |
    (records && isBytes(storage) ? codes.WATCHES_NAN : 0) |
    (numbersBlocks ? codes.NUMBERS_BLOCKS : 0) |
    (isRequired ? codes.REQUIRES_VALUE : 0)
  );
}

function writeColumn(bytes: Buffer, record: number, column: Column, storage: number, settings: Settings): void {
  const type = typeFor(column.requestedType ?? "number");
  const { range, narrow, length = 0 } = definitionOf(type);
  bytes[record + codes.COLUMN_ELEMENT_BYTES] = elementBytesOf(type);
  bytes[record + codes.COLUMN_KEEPS_DIGITS] =
    (column.requestedType ?? "number") === "number" || column.keepsDigits ? 1 : 0;
  bytes.writeUInt32LE(length, record + codes.COLUMN_VECTOR_LENGTH);
  bytes[record + codes.COLUMN_STORAGE] = storage;
  bytes[record + codes.COLUMN_OPTIONS] = optionsOf(column, storage, settings);
  bytes[record + codes.COLUMN_REQUESTED_TYPE] = requestedTypeCode(column.requestedType);
  if (narrow) {
    bytes[record + codes.COLUMN_PRECISION] = narrow.precision;
    bytes.writeDoubleLE(narrow.vanishing, record + codes.COLUMN_UNDERFLOW_LIMIT);
  }
  bytes.writeDoubleLE(Number(range[0]), record + codes.COLUMN_MIN_ALLOWED);
  bytes.writeDoubleLE(Number(range[1]), record + codes.COLUMN_MAX_ALLOWED);
}

/** The columns' records as a shard starts with them. */
function encodeColumns(request: ReadRequest): Buffer {
  const { columns, storage, settings } = request;
  const bytes = Buffer.alloc(columns.length * codes.COLUMN_SIZE);
  let previous: Column | undefined;
  let previousStorage: number | undefined;
  columns.forEach((column, index) => {
    const ownStorage = storage[index] ?? missing("a column's storage");
    const record = index * codes.COLUMN_SIZE;
    // A wide table's columns are nearly all alike.
    const isAlike =
      previous &&
      ownStorage === previousStorage &&
      column.requestedType === previous.requestedType &&
      column.keepsDigits === previous.keepsDigits &&
      column.isRequired === previous.isRequired &&
      column.numbersBlocks === previous.numbersBlocks &&
      column.compacts?.type === previous.compacts?.type;
    if (isAlike) bytes.copyWithin(record, record - codes.COLUMN_SIZE, record);
    else writeColumn(bytes, record, column, ownStorage, settings);
    bytes.writeUInt32LE(column.position, record + codes.COLUMN_POSITION);
    previous = column;
    previousStorage = ownStorage;
  });
  markMatrices(bytes, request);
  return bytes;
}

/** Every shard of a plan starts with the same records, and a wide table's take milliseconds to make. */
let encodedColumns: { readonly from: readonly unknown[]; readonly records: Buffer } | undefined;

function columnRecords(request: ReadRequest): Buffer {
  const from = [request.columns, request.storage, request.matrices, request.settings];
  if (!encodedColumns?.from.every((input, index) => input === from[index]))
    encodedColumns = { from, records: encodeColumns(request) };
  return encodedColumns.records;
}

/** The missing-value tokens as the kernel takes them, and which first bytes can start a value. */
function encodeValueRules(rules: ValueRules) {
  const tokens = [...rules.nulls].map((token) => Buffer.from(token));
  const short = tokens.filter(({ length }) => length < TOKEN_SIZE);
  const entries = Buffer.alloc((short.length + rules.nullValues.length) * TOKEN_SIZE);
  for (const [index, token] of short.entries()) {
    entries.set(token, index * TOKEN_SIZE);
    entries[(index + 1) * TOKEN_SIZE - 1] = token.length;
  }
  for (const [index, { float }] of rules.nullValues.entries())
    entries.writeDoubleLE(float, (short.length + index) * TOKEN_SIZE);

  const firstBytes = Buffer.alloc(256, codes.STARTS_WORD);
  for (const byte of short.flatMap((token) => token[0] ?? [])) firstBytes[byte] = codes.STARTS_SHORT_TOKEN;
  for (const byte of Buffer.from(" \t+-.,0123456789iI")) firstBytes[byte] = codes.STARTS_VALUE;
  for (const token of tokens.filter(({ length }) => length >= TOKEN_SIZE))
    firstBytes[token.readUInt8(0)] = firstBytes[SPACE] = firstBytes[TAB] = codes.STARTS_LONG_TOKEN;

  const withoutNulls = { ...rules, nulls: new Set<string>(), nullValues: [] };
  const checksTokensFirst = [...rules.nulls].some((token) => readCell(token, withoutNulls).traits !== TEXT);
  return { entries, tokenCount: short.length, firstBytes, checksTokensFirst };
}

/** Cached for each settings object. Encoding the rules for each shard would slow a merge of many small inputs. */
const encodedRules = new WeakMap<ReadRequest["settings"], ReturnType<typeof encodeValueRules>>();

function writeValueRules({ bytes, exports }: Kernel, { settings }: ReadRequest, rules: ValueRules, area: number): void {
  const encoded = encodedRules.get(settings) ?? encodeValueRules(rules);
  encodedRules.set(settings, encoded);
  bytes.set(encoded.entries, area);
  bytes.set(encoded.firstBytes, exports.firstBytes.value);
  const mark = rules.decimal?.charCodeAt(0) ?? EITHER_MARK;
  exports.setValueRules(area, encoded.tokenCount, rules.nullValues.length, encoded.checksTokensFirst, mark);
  exports.setTimeRules(rules.century ?? USUAL_CENTURY, rules.epoch ? EPOCH_PLACES[rules.epoch] : -1);
}

/** Sets a kernel up for a request. */
export function loadRequest(kernel: Kernel, request: ReadRequest): Areas {
  const { exports } = kernel;
  const { width } = request.table;
  const rules = valueRules(request.settings);

  const cellsInRow = Math.max(width, request.columns.length);
  const groupRows = Math.floor(
    Math.max(MIN_GROUP_ROWS, Math.min(WIDE_GROUP.rows, WIDE_GROUP.cells / cellsInRow), GROUP_CELLS / cellsInRow),
  );
  const tokenArea = aligned(loadDialect(kernel, request, aligned(exports.freeMemory.value)));
  const columns = aligned(tokenArea + (rules.nulls.size + rules.nullValues.length) * TOKEN_SIZE);
  const columnsEnd = columns + request.columns.length * codes.COLUMN_SIZE;
  kernel.growTo(columnsEnd);
  kernel.bytes.set(columnRecords(request), columns);
  const rows = aligned(loadColumnCells(kernel, request, columns, columnsEnd));
  const cells = aligned(rows + groupRows * codes.ROW_SIZE);
  const candidates = aligned(cells + (groupRows * width + codes.SURPLUS_CELLS) * codes.CELL_SIZE);
  const areas = {
    columns,
    columnsEnd,
    rows,
    cells,
    groupRows,
    end: aligned(candidates + candidateBytes(request, groupRows)),
  };
  kernel.growTo(areas.end);

  writeValueRules(kernel, request, rules, tokenArea);
  exports.setNulSymbol(Buffer.from(request.nulSymbol ?? NUL_SYMBOL).readUIntLE(0, 3));
  exports.startShard(rows, cells);
  exports.setCandidateArea(candidates);
  return areas;
}

/** What the columns' records have gathered. */
export function readColumns(
  { bytes }: Kernel,
  request: ReadRequest,
  areas: Areas,
): Pick<RangeReport, "tallies" | "nuls" | "text" | "elements"> {
  const each = (read: (record: number) => number): number[] =>
    request.columns.map((_, index) => read(areas.columns + index * codes.COLUMN_SIZE));
  const hasLists = request.storage.some(holdsLists);
  const tallies = readTallies(bytes.subarray(areas.columns, areas.columnsEnd));
  return {
    tallies,
    nuls: (tallies.nuls ?? new Uint32Array()).reduce(
      (sum, nuls, index) => (request.storage[index] === codes.AS_EXACT_BYTES ? sum : sum + nuls),
      0,
    ),
    ...(hasLists && { elements: each((record) => bytes.readDoubleLE(record + codes.COLUMN_ELEMENTS)) }),
    ...((hasLists || request.storage.some(isBytes)) && {
      text: {
        longest: each((record) => bytes.readUInt32LE(record + codes.COLUMN_LONGEST)),
        bytes: each((record) => bytes.readDoubleLE(record + codes.COLUMN_BYTES)),
      },
    }),
  };
}
