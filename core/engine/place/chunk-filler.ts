// Fills one dataset's chunks from row groups, and gathers finished chunks into batches.
import { type DatasetWriter, type FedDataset, firstColumnOf } from "../../encodings/encoding.ts";
import { writerOf } from "../../encodings/index.ts";
import { type ChunkMemory, type Copy, itemCount, type RowGroup } from "../../encodings/support/copying.ts";
import { boundsLine, hasBounds } from "../../hdf5/bounds.ts";
import { filterChunk } from "../../hdf5/filters.ts";
import { paddingOf } from "../../hdf5/padding.ts";
import { isShuffled, rowBytes } from "../../hdf5/structure.ts";
import { KiB, MiB } from "../../job/limits.ts";
import { deflateElements } from "../../kernel/deflate.ts";
import { extremesOf } from "../../kernel/extremes.ts";

/** The elements of the layout's dataset number `index` that one place task must fill: from `from` up to `to`. */
export interface Share {
  readonly dataset: FedDataset;
  readonly index: number;
  readonly from: number;
  readonly to: number;
}

/** Whole chunks, end to end. The next batch overwrites `bytes`. */
export interface ChunkBatch {
  readonly bytes: Buffer;
  readonly datasets: readonly number[];
  readonly sizes: readonly number[];
  readonly bounds: readonly string[];
}

export const BATCH_BYTES = MiB;

/** Picks this dataset's count of items from the counts of all columns. */
export function itemsOf(dataset: FedDataset, counts: Float64Array): number {
  return itemCount(counts, firstColumnOf(dataset), writerOf(dataset.feed).countsElements);
}

/** In a smaller chunk, the headers of the kernel's blocks would outweigh what they save. */
const MIN_KERNEL_DEFLATE_BYTES = 8 * KiB;

function filtered(chunk: Uint8Array, dataset: FedDataset): Uint8Array {
  if (!dataset.deflatesQuickly || chunk.length < MIN_KERNEL_DEFLATE_BYTES) return filterChunk(chunk, dataset);
  return deflateElements(chunk, dataset.elementBytes, isShuffled(dataset));
}

/** A dataset's chunk that is being filled. */
export class ChunkFiller {
  private readonly dataset: FedDataset;
  /** The next element to be filled, and the one to stop at. */
  private from: number;
  private readonly to: number;
  private readonly index: number;
  private readonly chunkRows: number;
  private readonly rowBytes: number;
  private readonly writer: DatasetWriter;
  private readonly memory: ChunkMemory;
  private readonly copy: Copy;
  /** Where the chunk lies in `memory`. */
  private readonly area: number;

  constructor({ dataset, index, from, to }: Share, memory: ChunkMemory, area: number, storage: readonly number[]) {
    this.dataset = dataset;
    this.from = from;
    this.to = to;
    this.index = index;
    this.chunkRows = dataset.chunkRows;
    this.rowBytes = rowBytes(dataset);
    this.writer = writerOf(dataset.feed);
    this.memory = memory;
    this.copy = this.writer.copier(dataset, memory, storage);
    this.area = area;
  }

  get isDone(): boolean {
    return this.from >= this.to;
  }

  /** Copies a group's elements, up to the end of the chunk. Returns false if there were none to copy. */
  take(group: RowGroup, batcher: Batcher): boolean {
    const [first, held] = this.elementsIn(group);
    const end = Math.min(this.to, first + held);
    const count = Math.min(end - this.from, this.chunkRows - (this.from % this.chunkRows));
    if (count <= 0) return false;
    this.copy(group, this.from - first, count, this.nextByte());
    this.filled(count, batcher);
    return true;
  }

  /** Writes the element that follows the last row's, in a dataset that has one. */
  finish(allItems: Float64Array, batcher: Batcher): void {
    const { dataset, writer } = this;
    if (writer.writeLast === undefined || this.from !== this.to - 1)
      throw new Error(`the shards ran out before ${dataset.path} was full`);
    writer.writeLast(this.memory, this.nextByte(), allItems, firstColumnOf(dataset));
    this.filled(1, batcher);
  }

  /** The first of the dataset's elements that a group gives, and how many it gives. */
  private elementsIn(group: RowGroup): [first: number, count: number] {
    const { dataset, writer } = this;
    if (writer.isConstant) return [0, dataset.rows];
    if (writer.itemsIn) return [itemsOf(dataset, group.itemsBefore), writer.itemsIn(group, firstColumnOf(dataset))];
    return [group.rowsBefore, group.count];
  }

  private nextByte(): number {
    return this.area + (this.from % this.chunkRows) * this.rowBytes;
  }

  private filled(count: number, batcher: Batcher): void {
    const used = this.nextByte() - this.area + count * this.rowBytes;
    this.from += count;
    if (this.from % this.chunkRows !== 0 && !this.isDone) return;
    const chunk = this.memory.bytes.subarray(this.area, this.area + this.chunkRows * this.rowBytes);
    if (used < chunk.length) chunk.fill(0, used).set(paddingOf(this.dataset), used);
    const stored = filtered(chunk, this.dataset);
    batcher.add(this.index, stored);
    if (!hasBounds(this.dataset)) return;
    const extremes = extremesOf(chunk.subarray(0, used), this.dataset.type);
    batcher.addBounds(boundsLine(this.dataset, used / this.dataset.elementBytes, extremes, stored));
  }
}

/** Feeds a group to the fillers from `first` on, until the batch is full. Returns the filler to go on from. */
export function feed(fillers: readonly ChunkFiller[], first: number, group: RowGroup, batcher: Batcher): number {
  let at = first;
  while (at < fillers.length && batcher.size < BATCH_BYTES) if (!fillers[at]?.take(group, batcher)) at++;
  return at;
}

export class Batcher {
  size = 0;
  private buffer = Buffer.alloc(0);
  private datasets: number[] = [];
  private sizes: number[] = [];
  private bounds: string[] = [];

  add(dataset: number, chunk: Uint8Array): void {
    if (this.size + chunk.length > this.buffer.length)
      this.buffer = Buffer.concat([this.buffer], 2 * this.size + chunk.length);
    this.buffer.set(chunk, this.size);
    this.size += chunk.length;
    this.datasets.push(dataset);
    this.sizes.push(chunk.length);
  }

  addBounds(line: string): void {
    this.bounds.push(line);
  }

  take(): ChunkBatch {
    const { datasets, sizes, bounds } = this;
    const bytes = this.buffer.subarray(0, this.size);
    [this.size, this.datasets, this.sizes, this.bounds] = [0, [], [], []];
    return { bytes, datasets, sizes, bounds };
  }
}
