// Under `compact`, the chunks and filters that make each dataset smallest.

import type { UnchunkedDataset } from "../../encodings/encoding.ts";
import { writerOf } from "../../encodings/index.ts";
import { rowBytes } from "../../hdf5/structure.ts";
import { KiB } from "../../job/limits.ts";
import type { Settings } from "../../job/settings.ts";

const LONGEST_QUICK_ELEMENT = 12;
/** Longer chunks compress better. */
const CHUNK = { rows: 65_536, leastBytes: 128 * KiB, maxBytes: 512 * KiB };

/** The kernel's deflate finds repeats only of whole elements, so prose and long text are left to zlib. */
function hasShortElements({ feed, elementBytes, fields }: UnchunkedDataset): boolean {
  const isProse = (feed.encoding === "packed" && feed.writer === "bytes") || feed.writer === "characters";
  return elementBytes <= LONGEST_QUICK_ELEMENT && !isProse && !fields && !writerOf(feed).isConstant;
}

/** Gives a compressed dataset the chunks and the filters that make it smallest. */
export function tunedForSize(dataset: UnchunkedDataset, { compress }: Settings): UnchunkedDataset {
  const { type, deflate, feed } = dataset;
  if (deflate === 0) return dataset;
  const wanted = Math.min(CHUNK.maxBytes, Math.max(CHUNK.leastBytes, CHUNK.rows * rowBytes(dataset)));
  return {
    ...dataset,
    chunkBytes: Math.max(writerOf(feed).chunkBytes, wanted),
    // Floats that were read from decimals repeat whole, and shuffling would hide that from deflate.
    isNeverShuffled: type === "float64",
    // A level that was asked for is one of zlib's.
    deflatesQuickly: compress === undefined && hasShortElements(dataset),
  };
}
