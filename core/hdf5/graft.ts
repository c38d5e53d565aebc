// Joins a skeleton to chunks that were written without it.

import { required } from "../job/required.ts";
import { writeU64 } from "./addresses.ts";
import { hasBounds, MAX_BOUNDS_LINE_BYTES } from "./bounds.ts";
import { indexBytes, writeIndex } from "./chunk-index.ts";
import { seal } from "./seal.ts";
import { chunkCount, type Dataset, rankOf } from "./structure.ts";
import { ByteWriter } from "./write/byte-writer.ts";
import { type Skeleton, SUPERBLOCK } from "./write/skeleton.ts";
import { LEAST_COLLECTION, TextHeap } from "./write/text-heap.ts";

/** Chunks that lie end to end from `address`. */
export interface PlacedChunks {
  readonly address: number;
  /** For each chunk, its dataset's index and its stored size. */
  readonly datasets: readonly number[];
  readonly sizes: readonly number[];
  /** A line for each of the chunks whose datasets have bounds. */
  readonly bounds?: readonly string[];
}

function ownIndexBytes(dataset: Dataset): number {
  return dataset.isContiguous ? 0 : indexBytes(chunkCount(dataset), rankOf(dataset));
}

function maxBoundsBytes(dataset: Dataset): number {
  return hasBounds(dataset) ? LEAST_COLLECTION + chunkCount(dataset) * MAX_BOUNDS_LINE_BYTES : 0;
}

/** Upper bound on the size of the `index` that `graft` returns. It is exact where no dataset has bounds. */
export function totalIndexBytes(datasets: readonly Dataset[]): number {
  return datasets.reduce((sum, dataset) => sum + ownIndexBytes(dataset) + maxBoundsBytes(dataset), 0);
}

interface DatasetChunks {
  readonly addresses: number[];
  readonly sizes: number[];
  readonly bounds: string[] | undefined;
}

function byDataset(datasets: readonly Dataset[], placed: Iterable<PlacedChunks>): DatasetChunks[] {
  const chunks = datasets.map(
    (dataset): DatasetChunks => ({ addresses: [], sizes: [], bounds: hasBounds(dataset) ? [] : undefined }),
  );
  for (const batch of placed) {
    let [address, line] = [batch.address, 0];
    for (const [at, size] of batch.sizes.entries()) {
      const own = required(chunks[required(batch.datasets[at], "a chunk's dataset")], "a chunk's dataset");
      own.addresses.push(address);
      own.sizes.push(size);
      own.bounds?.push(required(batch.bounds?.[line++], "a chunk's bounds"));
      address += size;
    }
  }
  return chunks;
}

/**
 * Returns the two ends of the file: `head` goes at its start, and `index` goes last, at `indexAddress`. The index holds
 * the text of the datasets' bounds, and then their B-trees.
 * @param placed must list each dataset's chunks in row order
 */
export function graft(
  skeleton: Skeleton,
  datasets: readonly Dataset[],
  placed: Iterable<PlacedChunks>,
  indexAddress: number,
): { head: Buffer; index: Buffer } {
  const chunks = byDataset(datasets, placed);
  const head = Buffer.from(skeleton.bytes);
  const texts = new ByteWriter();
  const heap = new TextHeap(texts, indexAddress);
  for (const [number, { bounds }] of chunks.entries()) {
    if (bounds === undefined) continue;
    const reference = new ByteWriter();
    heap.store(bounds.join(""), reference);
    head.set(reference.written, required(skeleton.openFields[number]?.bounds, "the field for a dataset's bounds"));
  }

  const index = Buffer.alloc(datasets.reduce((sum, dataset) => sum + ownIndexBytes(dataset), texts.length));
  let at = texts.written.copy(index);
  for (const [number, dataset] of datasets.entries()) {
    const [fields, own] = [skeleton.openFields[number], chunks[number]];
    if (fields === undefined || own?.sizes.length !== chunkCount(dataset)) {
      throw new Error(`dataset ${number} has ${own?.sizes.length} chunks, and needs ${chunkCount(dataset)}`);
    }
    const [first] = own.addresses;
    if (first === undefined) continue;
    const cells = dataset.isContiguous
      ? first
      : writeIndex(index.subarray(at), indexAddress + at, own, dataset.chunkRows, rankOf(dataset));
    writeU64(head, fields.cells, cells);
    at += ownIndexBytes(dataset);
  }
  writeU64(head, SUPERBLOCK.endOfFile, indexAddress + index.length);
  seal(head);
  return { head, index };
}
