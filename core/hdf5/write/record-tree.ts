// A version 2 B-tree, which indexes what a fractal heap holds.
//
//   header     "BTHD" | u8 0 | u8 type | u32 node's size | u16 record's size | u16 depth | u8 % to split | u8 % to merge |
//              u64 root | u16 root's records | u64 all records | checksum
//   leaf       "BTLF" | u8 0 | u8 type | records | checksum
//   internal   "BTIN" | u8 0 | u8 type | records | pointers | checksum
//   pointer    u64 child | its records | unless it is a leaf, those under it too
import { required } from "../../job/required.ts";
import { type ByteWriter, bytesFor } from "./byte-writer.ts";

const NODE_BYTES = 2048;
/** A node's signature, version, type and checksum. */
const FRAME_BYTES = 10;
const ADDRESS_BYTES = 8;
const PERCENT_TO_SPLIT = 100;
const PERCENT_TO_MERGE = 40;

/**
 * Writes a tree, and returns its header's address.
 * @param records at least one, all of one size, in the order of the tree's type
 */
export function writeRecordTree(file: ByteWriter, type: number, records: readonly Buffer[]): number {
  const recordBytes = required(records[0], "a tree's first record").length;
  const inLeaf = Math.floor((NODE_BYTES - FRAME_BYTES) / recordBytes);
  // For each depth, the most records that a subtree can hold. These decide how many bytes each count field takes.
  const capacities = [inLeaf];
  const capacityAt = (depth: number): number => required(capacities[depth], "a tree's capacity");
  const totalBytesAt = (depth: number): number => (depth === 0 ? 0 : bytesFor(capacityAt(depth)));
  let rootDepth = 0;
  for (; capacityAt(rootDepth) < records.length; rootDepth++) {
    const pointerBytes = ADDRESS_BYTES + bytesFor(inLeaf) + totalBytesAt(rootDepth);
    const own = Math.floor((NODE_BYTES - FRAME_BYTES - pointerBytes) / (recordBytes + pointerBytes));
    capacities.push(own + (own + 1) * capacityAt(rootDepth));
  }

  function writeNode(depth: number, from: number, to: number): { address: number; own: number; total: number } {
    // The records are divided evenly among the children. One record between each pair of children stays in this node.
    const count = depth === 0 ? 0 : Math.ceil((to - from + 1) / (capacityAt(depth - 1) + 1));
    const startOf = (child: number): number => from + Math.floor(((to - from + 1) * child) / count);
    const children = Array.from({ length: count }, (_, child) =>
      writeNode(depth - 1, startOf(child), startOf(child + 1) - 1),
    );
    const own =
      depth === 0
        ? records.slice(from, to)
        : children.slice(1).map((_, child) => required(records[startOf(child + 1) - 1], "a tree's record"));

    const address = file.length;
    file.text(depth === 0 ? "BTLF" : "BTIN").u8(0, type);
    for (const record of own) file.bytes(record);
    for (const child of children) {
      file.u64(child.address).uint(child.own, bytesFor(inLeaf));
      if (depth > 1) file.uint(child.total, totalBytesAt(depth - 1));
    }
    file.checksumFrom(address);
    file.zeros(address + NODE_BYTES - file.length);
    return { address, own: own.length, total: to - from };
  }

  const root = writeNode(rootDepth, 0, records.length);
  const header = file.length;
  file.text("BTHD").u8(0, type).u32(NODE_BYTES).u16(recordBytes).u16(rootDepth).u8(PERCENT_TO_SPLIT, PERCENT_TO_MERGE);
  file.u64(root.address).u16(root.own).u64(root.total).checksumFrom(header);
  return header;
}
