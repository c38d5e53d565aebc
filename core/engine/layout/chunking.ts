// How long each dataset's chunks are. That decides how fast a file reads, and how much memory writing it takes.

import type { FedDataset, UnchunkedDataset } from "../../encodings/encoding.ts";
import { writerOf } from "../../encodings/index.ts";
import { rowBytes } from "../../hdf5/structure.ts";
import { ConversionError } from "../../job/errors.ts";
import { MiB } from "../../job/limits.ts";

/** One chunk of every dataset is in memory at once. */
const OPEN_BYTES = { usual: 64 * MiB, most: 256 * MiB };
/** Each chunk takes 32 bytes of index. */
const CHUNKS = { usual: 2_000_000, most: 8_000_000 };
/** An index takes 2 KB at least. In a table of more datasets than this, those with one chunk are stored without one. */
const MAX_INDEXED = 4096;
/** The last chunk is stored whole. To waste little, a dataset with fewer chunks than this fills them all equally. */
const FEW_CHUNKS = 8;

const bestBytes = ({ feed, chunkBytes }: UnchunkedDataset): number => chunkBytes ?? writerOf(feed).chunkBytes;

function chunkRowsOf(dataset: UnchunkedDataset, scale: number): number {
  const best = Math.max(1, Math.floor((bestBytes(dataset) * scale) / rowBytes(dataset)));
  const chunks = Math.ceil(dataset.rows / best);
  return chunks > 0 && chunks < FEW_CHUNKS ? Math.ceil(dataset.rows / chunks) : best;
}

/** Returns a function that gives any of these datasets its chunk length. The lengths depend on all of them together. */
export function chunking(datasets: readonly UnchunkedDataset[]): (dataset: UnchunkedDataset) => FedDataset {
  const sum = (each: (dataset: UnchunkedDataset) => number): number =>
    datasets.reduce((total, dataset) => total + each(dataset), 0);
  const chunksAt = (scale: number): number => sum((dataset) => Math.ceil(dataset.rows / chunkRowsOf(dataset, scale)));
  const openBytes = sum(bestBytes);
  let scale = Math.min(1, OPEN_BYTES.usual / openBytes);
  while (chunksAt(scale) > CHUNKS.usual && 2 * scale * openBytes <= OPEN_BYTES.most) scale *= 2;
  if (chunksAt(scale) > CHUNKS.most) {
    throw new ConversionError(
      "limit",
      "the table is too long and wide for a dataset per column; give --matrix or --select",
    );
  }
  return (dataset) => {
    const chunkRows = chunkRowsOf(dataset, scale);
    return {
      ...dataset,
      chunkRows,
      isContiguous: datasets.length > MAX_INDEXED && dataset.deflate === 0 && chunkRows === dataset.rows,
    };
  };
}
