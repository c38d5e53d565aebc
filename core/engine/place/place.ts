// The fourth step: copy the shards' columns into the output's chunks. Each place task takes consecutive shards. A chunk
// belongs to the task that holds its first element, so a task may read on into the shards after its own.
import { type FedDataset, firstColumnOf } from "../../encodings/encoding.ts";
import { writerOf } from "../../encodings/index.ts";
import { ChunkMemory, type RowGroup } from "../../encodings/support/copying.ts";
import { chunkCount, rowBytes } from "../../hdf5/structure.ts";
import { required } from "../../job/required.ts";
import type { Source } from "../../job/source.ts";
import { columnLocator } from "../../kernel/matrices.ts";
import { padded, readGroups } from "../../kernel/row-groups.ts";
import { datasetsOf, type Layout, type Shard } from "../layout/layout.ts";
import { BATCH_BYTES, Batcher, type ChunkBatch, ChunkFiller, feed, itemsOf, type Share } from "./chunk-filler.ts";

/** The layout's shards from index `from` up to `to`. */
export interface PlaceTask {
  readonly from: number;
  readonly to: number;
}

export interface OpenShard {
  /** Read in order, and often not to the end. */
  readonly cells: Source;
  /** Where address 0 of the shard's heap lies in the output. */
  readonly heapAddress: number;
  close?(): Promise<void>;
}

/** Cuts the shards into tasks of about equal work, `count` at most, and one at least. */
export function placeTasksFor({ shards }: Layout, count: number): PlaceTask[] {
  const all = shards.reduce((sum, { cellBytes }) => sum + cellBytes, 0);
  const tasks: PlaceTask[] = [];
  let [from, done] = [0, 0];
  for (const [index, { cellBytes }] of shards.entries()) {
    done += cellBytes;
    if (done * count < all * (tasks.length + 1)) continue;
    tasks.push({ from, to: index + 1 });
    from = index + 1;
  }
  return tasks.length > 0 ? tasks : [{ from: 0, to: 0 }];
}

/** By their places among the counts of items, the functions that count a row group's. */
function itemCounters(layout: Layout): Map<number, (group: RowGroup) => number> {
  return new Map(
    datasetsOf(layout).flatMap((dataset) => {
      const { itemsIn, countsElements } = writerOf(dataset.feed);
      if (itemsIn === undefined) return [];
      const column = firstColumnOf(dataset);
      return [
        [column + (countsElements ? layout.storage.length : 0), (group: RowGroup) => itemsIn(group, column)] as const,
      ];
    }),
  );
}

/** Counts the rows and the items in the shards before the one with this index. */
function before(layout: Layout, shard: number): { rows: number; items: Float64Array } {
  const earlier = layout.shards.slice(0, shard);
  const items = new Float64Array(2 * layout.storage.length);
  for (const place of itemCounters(layout).keys())
    items[place] = earlier.reduce((sum, own) => sum + required(own.items?.[place], "a shard's count of items"), 0);
  return { rows: earlier.reduce((sum, { rows }) => sum + rows, 0), items };
}

/** The elements of each dataset that a task's chunks hold. */
function sharesOf(layout: Layout, task: PlaceTask): Share[] {
  const [start, end] = [before(layout, task.from), before(layout, task.to)];
  return datasetsOf(layout).map((dataset, index) => {
    const { feed, chunkRows, rows } = dataset;
    if (writerOf(feed).isConstant) return { dataset, index, from: 0, to: task.from === 0 ? rows : 0 };
    const chunkAt = (held: typeof start): number =>
      Math.ceil((writerOf(feed).itemsIn ? itemsOf(dataset, held.items) : held.rows) / chunkRows);
    const last = task.to === layout.shards.length ? chunkCount(dataset) : chunkAt(end);
    return { dataset, index, from: chunkAt(start) * chunkRows, to: Math.min(rows, last * chunkRows) };
  });
}

/** Upper bound on the bytes of a task's chunks. It is exact without compression. */
export function maxChunkBytes(layout: Layout, task: PlaceTask): number {
  return sharesOf(layout, task).reduce((sum, { dataset, from, to }) => {
    const plain = dataset.chunkRows * rowBytes(dataset);
    const stored = dataset.deflate > 0 ? Math.ceil(plain * 1.001) + 64 : plain;
    return sum + Math.max(0, Math.ceil((to - from) / dataset.chunkRows)) * stored;
  }, 0);
}

async function* groupsFrom(
  layout: Layout,
  first: number,
  open: (shard: Shard, index: number) => OpenShard,
): AsyncGenerator<RowGroup> {
  const starts = new Uint32Array(layout.storage.length);
  const locateColumns = columnLocator(layout.storage, layout.matrices);
  const counters = itemCounters(layout);
  let { rows: rowsBefore, items: itemsBefore } = before(layout, first);
  for (const [offset, shard] of layout.shards.slice(first).entries()) {
    const opened = open(shard, first + offset);
    try {
      for await (const encoded of readGroups(opened.cells)) {
        // The shard's list of distinct values is no row group.
        if (encoded.count === 0) continue;
        locateColumns(encoded, starts);
        const { bytes, words, floats, count, address } = encoded;
        const group = {
          bytes,
          words,
          floats,
          count,
          address,
          starts,
          heapAddress: opened.heapAddress + address,
          rowsBefore,
          itemsBefore,
        };
        yield group;
        rowsBefore += encoded.count;
        for (const [place, itemsIn] of counters)
          itemsBefore[place] = required(itemsBefore[place], "a count of items") + itemsIn(group);
      }
    } finally {
      await opened.close?.();
    }
  }
}

/** Returns a task's chunks, filtered, with each dataset's in order. The same shards always give the same bytes. */
export async function* placeChunks(
  layout: Layout,
  task: PlaceTask,
  open: (shard: Shard, index: number) => OpenShard,
): AsyncGenerator<ChunkBatch> {
  const chunkBytes = (dataset: FedDataset): number => dataset.chunkRows * rowBytes(dataset);
  const shares = sharesOf(layout, task).filter(({ from, to }) => from < to);
  const memory = new ChunkMemory(shares.reduce((sum, { dataset }) => sum + padded(chunkBytes(dataset)), 0));
  const batcher = new Batcher();
  let free = 0;
  let fillers = shares.map((share) => {
    free += padded(chunkBytes(share.dataset));
    return new ChunkFiller(share, memory, free - padded(chunkBytes(share.dataset)), layout.storage);
  });

  for await (const group of fillers.length > 0 ? groupsFrom(layout, task.from, open) : []) {
    for (let at = 0; at < fillers.length; ) {
      at = feed(fillers, at, group, batcher);
      if (batcher.size >= BATCH_BYTES) yield batcher.take();
    }
    if (fillers.some(({ isDone }) => isDone)) fillers = fillers.filter(({ isDone }) => !isDone);
    if (fillers.length === 0) break;
  }
  const { items } = before(layout, fillers.length > 0 ? layout.shards.length : 0);
  for (const filler of fillers) filler.finish(items, batcher);
  memory.release();
  if (batcher.size > 0) yield batcher.take();
}
