// A shard as an HDF5 file: a few datasets of bytes, however wide the table is.
import type { Source } from "../job/source.ts";
import { loadH5wasm } from "./h5wasm.ts";
import { Hdf5File } from "./read/file.ts";

/** Where a dataset's bytes lie in its file, in order, so that they can be streamed without h5wasm. */
export type Spans = readonly (readonly [address: number, length: number])[];

/** Writes a shard file. A dataset's bytes lie together in it if no other dataset is written meanwhile. */
export interface ShardFileWriter {
  /**
   * Adds a dataset, and returns a function that appends a chunk to it. Only the last chunk may be short. It is stored
   * at full size.
   */
  addDataset(name: string, chunkBytes: number): (chunk: Uint8Array) => void;
  close(): void;
}

export async function createShardFile(path: string): Promise<ShardFileWriter> {
  // The oldest structures, which are the ones that `spansIn` can follow.
  const file = new (await loadH5wasm()).File(path, "w", { libver: ["earliest", "v108"] });
  return {
    addDataset(name, chunkBytes) {
      const shape = { shape: [0], maxshape: [null], chunks: [chunkBytes] };
      const dataset = file.create_dataset({ name, data: new Uint8Array(), dtype: "<B", ...shape });
      let size = 0;
      return (chunk) => {
        dataset.resize([size + chunk.length]);
        dataset.write_slice([[size, size + chunk.length]], chunk);
        size += chunk.length;
      };
    },
    close: () => void file.close(),
  };
}

export async function spansIn(path: string, name: string, size: number): Promise<Spans> {
  const file = new Hdf5File(path, "a shard");
  try {
    const spans: [number, number][] = [];
    const { dataset } = await file.opening(() => file.objectAt(name));
    let found = 0;
    for (const { firstRow, address, storedBytes } of dataset?.elements.extents?.(0, size) ?? []) {
      const [last, length] = [spans.at(-1), Math.min(storedBytes, size - firstRow)];
      if (last && last[0] + last[1] === address) last[1] += length;
      else spans.push([address, length]);
      found += length;
    }
    if (found !== size) throw new Error(`a shard's ${name} has ${found} bytes of ${size}`);
    return spans;
  } finally {
    file.close();
  }
}

/** A dataset of a shard file, as a source of its own. */
export function spanSource(file: Source, spans: Spans): Source {
  return {
    size: spans.reduce((sum, [, length]) => sum + length, 0),
    async read(into, position) {
      let start = 0;
      for (const [address, length] of spans) {
        const [from, to] = [Math.max(position, start), Math.min(position + into.length, start + length)];
        if (from < to) await file.read(into.subarray(from - position, to - position), address + from - start);
        start += length;
      }
    },
  };
}
