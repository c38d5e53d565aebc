// Finds a dataset's chunks in the file. ../chunk-index.ts has a diagram of their index.
import { CHILD_BYTES, KEY, NODE } from "../chunk-index.ts";
import { type FileBytes, u64At } from "./bytes.ts";

const SKIPPED_FILTERS = 4;

const keyBytesFor = (rank: number): number => KEY.firstRow + 8 * (rank + 1);

/** One chunk, or the whole of a contiguous dataset. */
export interface Extent {
  readonly firstRow: number;
  readonly address: number;
  readonly storedBytes: number;
  /** A bit for each of the dataset's filters that this chunk did not go through. */
  readonly skippedFilters: number;
}

/** The extents that may hold rows from `start` up to `end`, in order. */
export type Extents = (start: number, end: number) => Iterable<Extent>;

interface IndexNode {
  readonly address: number;
  readonly level: number;
  readonly entries: Buffer;
}

export function chunkIndex(file: FileBytes, path: string, root: number, rank: number, chunkRows: number): Extents {
  const keyBytes = keyBytesFor(rank);
  const entryBytes = keyBytes + CHILD_BYTES;
  /** The node last read at each depth, since rows are mostly read in order. */
  const recent: IndexNode[] = [];
  const broken = (address: number): Error => file.damaged(`the index of ${path} is broken at byte ${address}`);

  function readNode(address: number): IndexNode {
    const node = file.bytesAt(address, NODE.bytes);
    if (node.toString("latin1", 0, 4) !== "TREE") throw broken(address);
    const entries = file.bytesAt(address + NODE.bytes, node.readUInt16LE(NODE.entries) * entryBytes);
    if (entries.length === 0 && address !== root) throw broken(address);
    for (let at: number = KEY.firstRow, before = -1; at < entries.length; at += entryBytes) {
      const firstRow = u64At(entries, at);
      if (firstRow <= before || firstRow % chunkRows !== 0) throw broken(address);
      before = firstRow;
    }
    return { address, level: node.readUInt8(NODE.level), entries };
  }

  return (start, end) => {
    const extents: Extent[] = [];
    let lastRow = -1;
    function visit(address: number, depth: number, expectedLevel?: number): void {
      const node = recent[depth]?.address === address ? recent[depth] : readNode(address);
      recent[depth] = node;
      const { level, entries } = node;
      if (level !== (expectedLevel ?? level)) throw broken(address);
      for (let at = 0; at < entries.length; at += entryBytes) {
        const next = at + entryBytes;
        if (next < entries.length && u64At(entries, next + KEY.firstRow) <= start) continue;
        const [firstRow, child] = [u64At(entries, at + KEY.firstRow), u64At(entries, at + keyBytes)];
        if (firstRow >= end) return;
        if (level > 0) {
          visit(child, depth + 1, level - 1);
          continue;
        }
        if (firstRow <= lastRow) throw broken(address);
        lastRow = firstRow;
        const storedBytes = entries.readUInt32LE(at + KEY.storedBytes);
        const skippedFilters = entries.readUInt32LE(at + SKIPPED_FILTERS);
        extents.push({ firstRow, address: child, storedBytes, skippedFilters });
      }
    }
    visit(root, 0);
    return extents;
  };
}

/** Whether the index's first two chunks cover the same rows, which means that each chunk holds only some columns. */
export function startsWithTiles(file: FileBytes, root: number, rank: number): boolean {
  const keyBytes = keyBytesFor(rank);
  const secondKey = NODE.bytes + keyBytes + CHILD_BYTES;
  const nodeAt = (address: number): Buffer => file.signedAt("TREE", address, secondKey + keyBytes);
  let node = nodeAt(root);
  for (let level = node.readUInt8(NODE.level); level > 0; level--) node = nodeAt(u64At(node, NODE.bytes + keyBytes));
  return node.readUInt16LE(NODE.entries) > 1 && u64At(node, secondKey + KEY.firstRow) === 0;
}
