import { deflateSync } from "node:zlib";
import { missing } from "../job/required.ts";
import { type Dataset, isShuffled } from "./structure.ts";

/** HDF5's shuffle filter: the first byte of every element, then the second byte of every element, and so on. */
function shuffle(chunk: Uint8Array, elementBytes: number): Uint8Array {
  const shuffled = Buffer.allocUnsafe(chunk.length);
  let to = 0;
  for (let byte = 0; byte < elementBytes; byte++) {
    for (let from = byte; from < chunk.length; from += elementBytes)
      shuffled[to++] = chunk[from] ?? missing("a byte of a chunk");
  }
  return shuffled;
}

/** Applies the dataset's filters to a chunk, and returns the bytes to store. */
export function filterChunk(chunk: Uint8Array, dataset: Dataset): Uint8Array {
  if (dataset.deflate === 0) return chunk;
  const input = isShuffled(dataset) ? shuffle(chunk, dataset.elementBytes) : chunk;
  return deflateSync(input, { level: dataset.deflate, chunkSize: Math.max(64, chunk.length >> 1) });
}
