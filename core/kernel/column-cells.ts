// Tells the kernel where one input has each column's cells, and the lists that a schema holds them to.
import { valueRules } from "../input/cells/cell.ts";
import { hasRules, isLiteral } from "../schema/fields.ts";
import { sourceAt } from "../schema/heading.ts";
import type { Column } from "../schema/schema.ts";
import * as codes from "./assembly/codes.ts";
import type { Kernel } from "./instance.ts";
import type { ReadRequest } from "./request.ts";

/** As assembly/listed-cells.ts shows it. */
function encodeList(values: readonly string[]): Buffer {
  const texts = values.map((value) => Buffer.from(value)).sort((a, b) => a.length - b.length || a.compare(b));
  const index = Buffer.alloc(4 + 8 * texts.length);
  index.writeUInt32LE(texts.length);
  texts.reduce((offset, { length }, at) => {
    index.writeUInt32LE(offset, 4 + 8 * at);
    index.writeUInt32LE(length, 8 + 8 * at);
    return offset + length;
  }, index.length);
  return Buffer.concat([index, ...texts]);
}

interface Lists {
  readonly bytes: Buffer;
  /** Pairs of a field's offset among the columns' records, and a list's offset in `bytes`. */
  readonly fields: readonly (readonly [field: number, offset: number])[];
}

const encodedLists = new WeakMap<readonly Column[], Lists | undefined>();

function encodeLists({ columns, settings }: ReadRequest): Lists | undefined {
  if (!columns.some(hasRules)) return undefined;
  const usual = valueRules(settings).nulls;
  // An offset of 0 means no list.
  const pieces: Buffer[] = [Buffer.alloc(4)];
  let length = 4;
  const fields = columns.flatMap((column, index) => {
    const gaps = isLiteral(column) ? [] : [...usual];
    // A column of no given type may turn out to be text, in which only its own tokens are gaps.
    const nullTokens = column.nullTokens?.filter((token) => !(column.requestedType && gaps.includes(token)));
    const lists = [
      [codes.COLUMN_NULL_TOKENS, nullTokens?.length ? nullTokens : undefined],
      [codes.COLUMN_ALLOWED, column.allowed && [...column.allowed, ...gaps]],
    ] as const;
    return lists.flatMap(([field, values]) => {
      if (values === undefined) return [];
      const [list, offset] = [encodeList(values), length];
      pieces.push(list);
      length += list.length;
      return [[index * codes.COLUMN_SIZE + field, offset] as const];
    });
  });
  return { bytes: Buffer.concat(pieces), fields };
}

/** The bytes that the constant columns add to each row's text. */
export function constantBytes({ table: { cellSources = [] } }: ReadRequest): number {
  return cellSources.reduce<number>(
    (sum, source) => sum + (typeof source === "string" ? Buffer.byteLength(source) : 0),
    0,
  );
}

/** Completes the columns' records at `records`, using the memory from `area` on. Returns the end of what it used. */
export function loadColumnCells(kernel: Kernel, request: ReadRequest, records: number, area: number): number {
  const { columns, table } = request;
  if (!encodedLists.has(columns)) encodedLists.set(columns, encodeLists(request));
  const lists = encodedLists.get(columns);
  let end = area + (lists?.bytes.length ?? 0);
  kernel.growTo(end + constantBytes(request) + (table.cellSources?.length ?? 0) * codes.CELL_SIZE + codes.SLACK);
  const { bytes } = kernel;
  kernel.exports.setRuleArea(lists ? area : 0);
  lists?.bytes.copy(bytes, area);
  for (const [field, offset] of lists?.fields ?? []) bytes.writeUInt32LE(offset, records + field);

  for (const [index, { position }] of table.cellSources ? columns.entries() : []) {
    const [record, source] = [records + index * codes.COLUMN_SIZE, sourceAt(table, position)];
    bytes.writeUInt32LE(typeof source === "number" ? source : end, record + codes.COLUMN_POSITION);
    if (typeof source === "number") continue;
    bytes[record + codes.COLUMN_OPTIONS] = bytes.readUInt8(record + codes.COLUMN_OPTIONS) | codes.IS_CONSTANT;
    const length = bytes.write(source, end + codes.CELL_SIZE);
    bytes.writeUInt32LE(end + codes.CELL_SIZE, end);
    bytes.writeUInt32LE(length, end + 4);
    end += codes.CELL_SIZE + length;
  }
  return end + codes.SLACK;
}
