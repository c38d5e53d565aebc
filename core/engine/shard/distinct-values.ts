// Finds the distinct values of the columns that are, or may become, categories. Each shard lists its own after its row
// groups, and settle joins the lists one at a time, so that memory does not grow with the file.
//
//   a shard's list   for each counted column: u32 values, or `TOO_MANY` | u32 bytes | the values, as a row group keeps text
import pMap from "p-map";
import { MiB } from "../../job/limits.ts";
import { required } from "../../job/required.ts";
import type { Source } from "../../job/source.ts";
import { SpareBuffers } from "../../job/spare-buffers.ts";
import { Dictionary, DictionaryMemory, type TextCells, textCellsAt } from "../../kernel/dictionary.ts";
import { type Kernel, withKernel } from "../../kernel/instance.ts";
import { columnLocator } from "../../kernel/matrices.ts";
import type { RangeReport, Sink } from "../../kernel/request.ts";
import { GROUP_HEADER_BYTES, isBytes, viewGroup, writeGroupHeader } from "../../kernel/row-groups.ts";
import { MAX_CATEGORIES } from "../../schema/compact.ts";
import type { Categories } from "../../schema/schema.ts";
import type { Plan } from "../plan/plan.ts";

interface CategoryLimit {
  readonly values: number;
  /** Categories are stored at the width of the longest, so this bounds their count times that width. */
  readonly bytes: number;
}

/** For those that `compact` tries: each by itself, and all of a table's together. */
const MAX_TRIED = { each: { values: 65_536, bytes: 4 * MiB }, all: { values: 2_000_000, bytes: 128 * MiB } };

const TOO_MANY = 0xffff_ffff;
const LIST_HEADER = 8;
const SHARDS_AT_ONCE = 8;

/** The distinct values so far, by column. A column that passes its limit is dropped. */
class Counts {
  readonly columns: readonly number[];
  readonly dictionaries: Map<number, Dictionary>;
  private readonly limits: ReadonlyMap<number, CategoryLimit>;

  constructor({ columns, storage }: Plan, kernel: Kernel) {
    const asBytes = [...columns.entries()].filter(([index]) => isBytes(required(storage[index], "a column's storage")));
    const asked = asBytes.filter(([, { requestedType }]) => requestedType === "category");
    const tried = asBytes.filter(([, { compacts }]) => compacts?.type && compacts.text);
    const { each, all } = MAX_TRIED;
    const share = {
      values: Math.min(each.values, all.values / tried.length),
      bytes: Math.min(each.bytes, all.bytes / tried.length),
    };
    this.limits = new Map([
      ...asked.map(([index]) => [index, MAX_CATEGORIES] as const),
      ...tried.map(([index]) => [index, share] as const),
    ]);
    this.columns = [...this.limits.keys()];
    const memory = new DictionaryMemory(kernel);
    this.dictionaries = new Map(this.columns.map((column) => [column, new Dictionary(memory)]));
  }

  add(column: number, cells: TextCells): void {
    const dictionary = this.dictionaries.get(column);
    if (dictionary === undefined) return;
    const { values, bytes } = required(this.limits.get(column), "a column's limit");
    const fits = dictionary.add(cells, 0, cells.ends.length, values) && dictionary.size * dictionary.longest <= bytes;
    if (!fits) this.dictionaries.delete(column);
  }
}

const countsValues = ({ columns }: Plan): boolean =>
  columns.some(({ requestedType, compacts }) => requestedType === "category" || compacts?.text);

function listOf({ columns, dictionaries }: Counts): Buffer {
  const lists = columns.flatMap((column) => {
    const dictionary = dictionaries.get(column);
    const values = dictionary?.serialize() ?? Buffer.alloc(0);
    return [Buffer.from(Uint32Array.of(dictionary?.size ?? TOO_MANY, values.length).buffer), values];
  });
  const encoded = Buffer.concat([Buffer.alloc(GROUP_HEADER_BYTES), ...lists]);
  writeGroupHeader(encoded, 0, 0);
  return encoded;
}

/** `listBytes` is the size of the list of distinct values that ends the shard's cells, if there is one. */
export type ListedReport = RangeReport & { readonly listBytes?: number };

/** Reads a range into the sink, and then adds the list of its distinct values, if the plan has columns to count. */
export function withValueList(
  plan: Plan,
  sink: Sink,
  read: (sink: Sink) => Promise<RangeReport>,
): Promise<ListedReport> {
  if (!countsValues(plan)) return read(sink);
  return withKernel(async (kernel) => {
    const counts = new Counts(plan, kernel);
    const [locate, starts] = [columnLocator(plan.storage, plan.matrices), new Uint32Array(plan.storage.length)];
    function cells(bytes: Uint8Array): void {
      const encoded = viewGroup(bytes);
      locate(encoded, starts);
      for (const column of counts.dictionaries.keys())
        counts.add(column, textCellsAt(encoded.bytes, required(starts[column], "a column's start"), encoded.count));
      sink.cells(bytes);
    }
    const report = await read({ ...sink, cells });
    if (report.rows === 0 || counts.columns.length === 0) return report;
    const list = listOf(counts);
    sink.cells(list);
    return { ...report, listBytes: list.length };
  });
}

export type OpenCells = Source & { close?(): Promise<void> };

/** A shard whose cells end in a list of `listBytes`. */
export interface ListedShard {
  readonly listBytes: number;
  open(): OpenCells;
}

async function addList(counts: Counts, { listBytes, open }: ListedShard, spares: SpareBuffers): Promise<void> {
  if (counts.dictionaries.size === 0) return;
  const [cells, list] = [open(), spares.take(listBytes).subarray(0, listBytes)];
  await cells.read(list, cells.size - listBytes).finally(cells.close);
  let at = GROUP_HEADER_BYTES;
  for (const column of counts.columns) {
    const [values, bytes] = [list.readUInt32LE(at), list.readUInt32LE(at + 4)];
    if (values === TOO_MANY) counts.dictionaries.delete(column);
    else counts.add(column, textCellsAt(list, at + LIST_HEADER, values));
    at += LIST_HEADER + bytes;
  }
  spares.giveBack(list);
}

function sorted(dictionary: Dictionary): Categories {
  const width = Math.max(1, dictionary.longest);
  const bytes = Buffer.alloc(width * dictionary.size);
  for (const [code, value] of dictionary.values().sort().entries()) bytes.write(value, code * width, "latin1");
  return { width, bytes };
}

/** The categories of each counted column that stayed within its limit. They do not depend on the shards' order. */
export async function joinValues(plan: Plan, shards: readonly ListedShard[]): Promise<Map<number, Categories>> {
  if (!countsValues(plan)) return new Map();
  return withKernel(async (kernel) => {
    const [counts, spares] = [new Counts(plan, kernel), new SpareBuffers()];
    await pMap(shards, (shard) => addList(counts, shard, spares), { concurrency: SHARDS_AT_ONCE });
    return new Map([...counts.dictionaries].map(([column, dictionary]) => [column, sorted(dictionary)]));
  });
}
