// A dataset's chunk index: a version 1 B-tree.
//
//   node   "TREE" | u8 type 1 | u8 level | u16 entries | u64 left | u64 right | key | u64 child | key | … | key
//   key    u32 stored size | u32 filter mask | a u64 offset for each dimension, and one more that is 0
import { required } from "../job/required.ts";
import { UNDEFINED_ADDRESS, writeU64 } from "./addresses.ts";

export const NODE = { type: 4, level: 5, entries: 6, left: 8, right: 16, bytes: 24 } as const;
export const KEY = { storedBytes: 0, firstRow: 8 } as const;
export const CHILD_BYTES = 8;
const CHUNK_NODE = 1;
/** Every node has room for this many children, used or not. */
const CHILDREN = 64;

/** A dataset's chunks in order, which follow each other along its first dimension. */
export interface Chunks {
  readonly addresses: readonly number[];
  readonly sizes: readonly number[];
}

const keyBytes = (rank: number): number => KEY.firstRow + 8 * (rank + 1);
const nodeBytes = (rank: number): number => NODE.bytes + CHILDREN * (keyBytes(rank) + CHILD_BYTES) + keyBytes(rank);

/** How many nodes each level has, from the leaves up. */
function levelsFor(chunks: number): number[] {
  const nodes = Math.ceil(chunks / CHILDREN);
  return nodes > 1 ? [nodes, ...levelsFor(nodes)] : [nodes];
}

export function indexBytes(chunks: number, rank: number): number {
  return levelsFor(chunks).reduce((sum, nodes) => sum + nodes, 0) * nodeBytes(rank);
}

/**
 * Writes the index into `target`, a zeroed buffer that will be stored at `address`. Returns the root node's address.
 */
export function writeIndex(
  target: Buffer,
  address: number,
  { addresses, sizes }: Chunks,
  chunkRows: number,
  rank: number,
): number {
  const size = nodeBytes(rank);
  let children = addresses;
  let at = 0;
  for (const [level, nodes] of levelsFor(addresses.length).entries()) {
    const chunksPerChild = CHILDREN ** level;
    const written: number[] = [];
    for (let node = 0; node < nodes; node++, at += size) {
      const own = children.slice(node * CHILDREN, (node + 1) * CHILDREN);
      target.write("TREE", at, "latin1");
      target[at + NODE.type] = CHUNK_NODE;
      target[at + NODE.level] = level;
      target.writeUInt16LE(own.length, at + NODE.entries);
      target.writeBigUInt64LE(node > 0 ? BigInt(address + at - size) : UNDEFINED_ADDRESS, at + NODE.left);
      target.writeBigUInt64LE(node < nodes - 1 ? BigInt(address + at + size) : UNDEFINED_ADDRESS, at + NODE.right);
      for (let entry = 0; entry <= own.length; entry++) {
        const key = at + NODE.bytes + entry * (keyBytes(rank) + CHILD_BYTES);
        const chunk = Math.min(addresses.length, (node * CHILDREN + entry) * chunksPerChild);
        // The key that closes the last node describes no chunk, so it has no size.
        const stored = chunk === addresses.length ? 0 : required(sizes[chunk], "a chunk's size");
        target.writeUInt32LE(stored, key + KEY.storedBytes);
        writeU64(target, key + KEY.firstRow, chunk * chunkRows);
        const child = own[entry];
        if (child !== undefined) writeU64(target, key + keyBytes(rank), child);
      }
      written.push(address + at);
    }
    children = written;
  }
  return address + at - size;
}
