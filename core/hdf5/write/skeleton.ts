// Writes an output's groups, attributes and empty datasets, in the structures of the HDF5 File Format Specification 3.0.
import { setImmediate } from "node:timers/promises";
import { required } from "../../job/required.ts";
import { isDataset, type Names, type Node, type Structure } from "../structure.ts";
import { ByteWriter } from "./byte-writer.ts";
import { type OpenFields, writeDataset, writeNames } from "./datasets.ts";
import { type Link, writeGroup } from "./groups.ts";
import { TextHeap } from "./text-heap.ts";

export interface Skeleton {
  /** The start of an HDF5 file, whose datasets have their shapes but no chunks. */
  readonly bytes: Buffer;
  /** For each dataset, in the structure's order. */
  readonly openFields: readonly OpenFields[];
}

export const SUPERBLOCK = { endOfFile: 40, bytes: 96 } as const;
/** B-tree node sizes for old-style groups, used only if a later edit adds such a group. These are HDF5's defaults. */
const GROUP_LEAF_K = 4;
const GROUP_INTERNAL_K = 16;
/**
 * The writer yields to the event loop after this many nodes, so that a signal is handled even for a very wide table.
 */
const NODES_AT_A_TIME = 2000;

/** A version 0 superblock. It has no checksum, so graft.ts can change its end-of-file address in place. */
function superblock(root: number, endOfFile: number): Buffer {
  // After the signature come five versions and spare bytes, and then the sizes of an address and of a length.
  const block = new ByteWriter().u8(0x89).text("HDF\r\n\x1a\n").zeros(5).u8(8, 8, 0);
  block.u16(GROUP_LEAF_K).u16(GROUP_INTERNAL_K).u32(0);
  // Four addresses: the base, free-space info (none), end of file and driver info (none). Then the root group's entry.
  block.u64(0).u64().u64(endOfFile).u64().u64(0).u64(root);
  return block.zeros(SUPERBLOCK.bytes - block.length).written;
}

const isNames = (node: Node): node is Names => "names" in node;
const parentOf = ({ path }: Node): string => path.slice(0, Math.max(0, path.lastIndexOf("/")));
const nameOf = ({ path }: Node): string => path.slice(path.lastIndexOf("/") + 1);

export async function buildSkeleton({ attributes, nodes }: Structure, signal?: AbortSignal): Promise<Skeleton> {
  const file = new ByteWriter().zeros(SUPERBLOCK.bytes);
  const heap = new TextHeap(file);
  const children = new Map<string, Node[]>([["", []]]);
  const openFields: OpenFields[] = [];
  const headers = new Map<Node, number>();
  for (const [index, node] of nodes.entries()) {
    if (signal && index % NODES_AT_A_TIME === NODES_AT_A_TIME - 1) await setImmediate(undefined, { signal });
    required(children.get(parentOf(node)), `the group of ${node.path}`).push(node);
    if (isDataset(node)) {
      const { header, fields } = writeDataset(file, heap, node);
      headers.set(node, header);
      openFields.push(fields);
    } else if (isNames(node)) headers.set(node, writeNames(file, heap, node));
    else children.set(node.path, []);
  }

  // A link holds an address, so each group is written after its children.
  const writeTree = (group: Node): number => {
    const links = required(children.get(group.path), "a group's children").map(
      (node): Link => ({ name: nameOf(node), address: headers.get(node) ?? writeTree(node) }),
    );
    return writeGroup(file, heap, links, group.attributes);
  };
  const root = writeTree({ path: "", attributes });
  const bytes = file.pad().written;
  bytes.set(superblock(root, bytes.length));
  return { bytes, openFields };
}
