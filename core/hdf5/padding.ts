// A dataset's last chunk is stored whole, so a text dataset has unused references past its last row. Readers such as
// pyfive follow every reference in a chunk, so each unused one must point at an empty heap object. They cannot share
// one object: HDF5 1.10 deletes the object of any reference that it overwrites, so appending a row would break all the
// others.
import { required } from "../job/required.ts";
import { writeU64 } from "./addresses.ts";
import { REFERENCE } from "./read/heaps.ts";
import { chunkCount, type Dataset, isDataset, type Node, type Structure } from "./structure.ts";
import { HEADER, LEAST_COLLECTION } from "./write/text-heap.ts";

const MAX_COLLECTION = 65536;
const OBJECTS_IN_COLLECTION = MAX_COLLECTION / HEADER.bytes - 1;

function unusedReferences(node: Node): number {
  if (!isDataset(node) || node.type !== "text" || node.isFixedWidth) return 0;
  return chunkCount(node) * node.chunkRows - node.rows;
}

function collectionOf(objects: number): Buffer {
  const used = HEADER.bytes * (1 + objects);
  const bytes = Buffer.alloc(Math.max(used, LEAST_COLLECTION));
  bytes.write(HEADER.signature, "latin1");
  writeU64(bytes, HEADER.size, bytes.length);
  for (let index = 1; index <= objects; index++) bytes.writeUInt16LE(index, index * HEADER.bytes + HEADER.index);
  // The rest of the collection is free space, which HDF5 stores as object 0.
  if (used < bytes.length) writeU64(bytes, used + HEADER.size, bytes.length - used);
  return bytes;
}

/** Returns the collections that hold an empty object for each unused reference. They can lie anywhere in the file. */
export function paddingHeap({ nodes }: Structure): Buffer {
  const objects = nodes.reduce((sum, node) => sum + unusedReferences(node), 0);
  return Buffer.concat(
    Array.from({ length: Math.ceil(objects / OBJECTS_IN_COLLECTION) }, (_, number) =>
      collectionOf(Math.min(OBJECTS_IN_COLLECTION, objects - number * OBJECTS_IN_COLLECTION)),
    ),
  );
}

/** Returns the structure with each dataset's share of the padding heap, which will lie at `heapAddress`. */
export function withPadding<Own extends Structure>(structure: Own, heapAddress: number): Own {
  let objects = 0;
  const nodes = structure.nodes.map((node) => {
    const firstObject = objects;
    objects += unusedReferences(node);
    return objects > firstObject ? { ...node, padding: { heapAddress, firstObject } } : node;
  });
  return { ...structure, nodes };
}

/** Returns the unused references that fill up a dataset's last chunk, or an empty buffer if zeros can fill it. */
export function paddingOf(dataset: Dataset): Buffer {
  const references = Buffer.alloc(unusedReferences(dataset) * REFERENCE.bytes);
  for (let at = 0; at < references.length; at += REFERENCE.bytes) {
    const { heapAddress, firstObject } = required(dataset.padding, "a text dataset's padding");
    const object = firstObject + at / REFERENCE.bytes;
    const collection = heapAddress + Math.floor(object / OBJECTS_IN_COLLECTION) * MAX_COLLECTION;
    writeU64(references, at + REFERENCE.collection, collection);
    references.writeUInt32LE(1 + (object % OBJECTS_IN_COLLECTION), at + REFERENCE.index);
  }
  return references;
}
