// A shard as an HDF5 file: a few datasets of bytes, however wide the table is. Each lies in one piece, so that it can be
// streamed with no HDF5 reader.
import { KiB } from "../job/limits.ts";
import { graft } from "./graft.ts";
import type { Dataset } from "./structure.ts";
import { buildSkeleton } from "./write/skeleton.ts";

/** Where a dataset's bytes lie in its file. */
export interface Span {
  readonly address: number;
  readonly size: number;
}

/** The room that a shard file's structure has, before the datasets' bytes. */
export const SHARD_HEAD_BYTES = 4 * KiB;

/** Returns the start of a shard file, once its datasets' bytes are in place. */
export async function shardHead(spans: Readonly<Record<string, Span>>): Promise<Buffer> {
  const datasets = Object.entries(spans).map(
    ([path, { size }]): Dataset => ({
      ...{ path, attributes: {}, type: "uint8", elementBytes: 1 },
      ...{ rows: size, chunkRows: Math.max(1, size), deflate: 0, isContiguous: true },
    }),
  );
  const placed = Object.values(spans).flatMap(({ address, size }, index) =>
    size > 0 ? [{ address, datasets: [index], sizes: [size] }] : [],
  );
  const end = Math.max(...Object.values(spans).map(({ address, size }) => address + size));
  const { head } = graft(await buildSkeleton({ attributes: {}, nodes: datasets }), datasets, placed, end);
  if (head.length > SHARD_HEAD_BYTES) throw new Error("a shard's structure outgrew its room");
  return head;
}
