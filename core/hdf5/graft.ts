// Joins a skeleton to chunks that were written without it.

import { required } from "../job/required.ts";
import { writeU64 } from "./addresses.ts";
import { indexBytes, writeIndex } from "./chunk-index.ts";
import { seal } from "./seal.ts";
import { chunkCount, type Dataset, rankOf } from "./structure.ts";
import { type Skeleton, SUPERBLOCK } from "./write/skeleton.ts";

/** Chunks that lie end to end from `address`. */
export interface PlacedChunks {
  readonly address: number;
  /** For each chunk, its dataset's index and its stored size. */
  readonly datasets: readonly number[];
  readonly sizes: readonly number[];
}

function ownIndexBytes(dataset: Dataset): number {
  return dataset.isContiguous ? 0 : indexBytes(chunkCount(dataset), rankOf(dataset));
}

export function totalIndexBytes(datasets: readonly Dataset[]): number {
  return datasets.reduce((sum, dataset) => sum + ownIndexBytes(dataset), 0);
}

/**
 * Returns the two ends of the file: `head` goes at its start, and `index` goes last, at `indexAddress`.
 * @param placed must list each dataset's chunks in row order
 */
export function graft(
  skeleton: Skeleton,
  datasets: readonly Dataset[],
  placed: Iterable<PlacedChunks>,
  indexAddress: number,
): { head: Buffer; index: Buffer } {
  const chunks = datasets.map((): { addresses: number[]; sizes: number[] } => ({ addresses: [], sizes: [] }));
  for (const batch of placed) {
    let { address } = batch;
    for (const [at, size] of batch.sizes.entries()) {
      const own = required(chunks[required(batch.datasets[at], "a chunk's dataset")], "a chunk's dataset");
      own.addresses.push(address);
      own.sizes.push(size);
      address += size;
    }
  }

  const head = Buffer.from(skeleton.bytes);
  const index = Buffer.alloc(totalIndexBytes(datasets));
  let at = 0;
  for (const [number, dataset] of datasets.entries()) {
    const [field, own] = [skeleton.cellsFields[number], chunks[number]];
    if (field === undefined || own?.sizes.length !== chunkCount(dataset)) {
      throw new Error(`dataset ${number} has ${own?.sizes.length} chunks, and needs ${chunkCount(dataset)}`);
    }
    const [first] = own.addresses;
    if (first === undefined) continue;
    const cells = dataset.isContiguous
      ? first
      : writeIndex(index.subarray(at), indexAddress + at, own, dataset.chunkRows, rankOf(dataset));
    writeU64(head, field, cells);
    at += ownIndexBytes(dataset);
  }
  writeU64(head, SUPERBLOCK.endOfFile, indexAddress + index.length);
  seal(head);
  return { head, index };
}
