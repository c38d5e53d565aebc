// An object with many links or attributes keeps their messages in a fractal heap, and lists them in a version 2 B-tree.
import { required } from "../../job/required.ts";
import { MESSAGE_TYPE } from "../object-header.ts";
import { addressAt, CHECKSUM_BYTES, type FileBytes, partOf, u64At, unsignedAt } from "./bytes.ts";
import { bodyOf, type Message } from "./header.ts";

const ADDRESS_BYTES = 8;

//   tree   "BTHD" | u8 0 | u8 type | u32 node's size | u16 record's size | u16 depth | 2 × u8 | u64 root | u16 its records | u64
//   node   "BTLF" or "BTIN" | u8 0 | u8 type | records … | for each child: u64 address | its records | all records below it
const TREE = { nodeBytes: 6, recordBytes: 10, depth: 12, root: 16, rootRecords: 24, bytes: 34 } as const;
const NODE_RECORDS = 6;

const bytesToCount = (most: number): number => Math.floor(Math.log2(most) / 8) + 1;

/** A tree's records, in no order. */
function recordsOf(file: FileBytes, address: number): Buffer[] {
  const tree = file.checkedAt("BTHD", address, TREE.bytes);
  const [recordBytes, depth] = [tree.readUInt16LE(TREE.recordBytes), tree.readUInt16LE(TREE.depth)];
  const room = tree.readUInt32LE(TREE.nodeBytes) - NODE_RECORDS - CHECKSUM_BYTES;
  // Each count is stored in the fewest bytes that can hold its largest possible value.
  let maxBelow = Math.floor(room / recordBytes);
  const countBytes = bytesToCount(maxBelow);
  const childBytes = [0];
  for (let level = 1; level <= depth; level++) {
    const bytes = ADDRESS_BYTES + countBytes + (level > 1 ? bytesToCount(maxBelow) : 0);
    const most = Math.floor((room - bytes) / (recordBytes + bytes));
    maxBelow = (most + 1) * maxBelow + most;
    childBytes.push(bytes);
  }
  const records: Buffer[] = [];
  const seen = new Set<number>();
  function visit(at: number, count: number, level: number): void {
    if (seen.has(at)) throw file.damaged(`the tree at byte ${address} has a node twice`);
    seen.add(at);
    const [children, step] = [NODE_RECORDS + count * recordBytes, required(childBytes[level], "a level of a tree")];
    const node = file.checkedAt(level > 0 ? "BTIN" : "BTLF", at, children + (count + 1) * step);
    for (let record = NODE_RECORDS; record < children; record += recordBytes)
      records.push(partOf(node, record, recordBytes));
    for (let child = children; child < node.length; child += step)
      visit(u64At(node, child), unsignedAt(node, child + ADDRESS_BYTES, countBytes), level - 1);
  }
  const root = addressAt(tree, TREE.root);
  if (root !== undefined) visit(root, tree.readUInt16LE(TREE.rootRecords), depth);
  return records;
}

// A heap's blocks form a table of `width` columns. Those of the first two rows have the least size, and each later row's
// are twice as large. One that is too large to be a direct block is an indirect block, which is such a table itself.
//
//   direct     "FHDB" | u8 0 | u64 the heap's address | offset in the heap | u32 checksum | objects …
//   indirect   "FHIB" | u8 0 | u64 the heap's address | offset in the heap | a u64 address for each block
//   id         u8 kind | offset in the heap | length     or, for a huge object,     u8 kind | key in a tree of them
const HEAP = {
  idBytes: 5,
  flags: 9,
  hugeTree: 22,
  width: 110,
  leastBlock: 112,
  maxDirect: 120,
  offsetBits: 128,
  root: 132,
  rootRows: 140,
  bytes: 142,
} as const;
const DIRECT_HAVE_CHECKSUMS = 0x02;
const BLOCK_OFFSET = 13;
const HUGE_ID = 0x10;
const HUGE = { address: 0, length: 8, key: 16 } as const;

/** Opens a fractal heap. Returns a function that looks up an object, given a buffer that starts with its id. */
function fractalHeap(file: FileBytes, address: number): (id: Buffer) => Buffer {
  const heap = file.checkedAt("FRHP", address, HEAP.bytes);
  const [idBytes, width] = [heap.readUInt16LE(HEAP.idBytes), heap.readUInt16LE(HEAP.width)];
  const [least, maxDirect] = [u64At(heap, HEAP.leastBlock), u64At(heap, HEAP.maxDirect)];
  const offsetBytes = Math.ceil(heap.readUInt16LE(HEAP.offsetBits) / 8);
  const contents = BLOCK_OFFSET + offsetBytes;
  const blocks = new Map<number, Buffer>();
  let huge: ReadonlyMap<number, Buffer> | undefined;

  function directBlock(at: number, size: number): Buffer {
    const block = file.signedAt("FHDB", at, size);
    if (heap.readUInt8(HEAP.flags) & DIRECT_HAVE_CHECKSUMS) {
      const stored = block.readUInt32LE(contents);
      file.checkSum(at, block.fill(0, contents, contents + CHECKSUM_BYTES), stored);
    }
    return block;
  }

  /** @param rows 0 for a direct block, which has `size` bytes */
  function objectIn(at: number, rows: number, size: number, offset: number, length: number): Buffer {
    const block =
      blocks.get(at) ??
      (rows === 0 ? directBlock(at, size) : file.checkedAt("FHIB", at, contents + rows * width * ADDRESS_BYTES));
    blocks.set(at, block);
    if (rows === 0) return partOf(block, offset, length);
    const row = offset < width * least ? 0 : Math.floor(Math.log2(offset / (width * least))) + 1;
    const childSize = least * 2 ** Math.max(0, row - 1);
    const inRow = row === 0 ? offset : offset - width * childSize;
    const child = u64At(block, contents + (row * width + Math.floor(inRow / childSize)) * ADDRESS_BYTES);
    const childRows = childSize <= maxDirect ? 0 : Math.log2(childSize / (width * least)) + 1;
    return objectIn(child, childRows, childSize, inRow % childSize, length);
  }

  return (id) => {
    if (id[0] !== HUGE_ID) {
      const length = unsignedAt(id, 1 + offsetBytes, idBytes - 1 - offsetBytes);
      const [root, rows] = [u64At(heap, HEAP.root), heap.readUInt16LE(HEAP.rootRows)];
      return objectIn(root, rows, least, unsignedAt(id, 1, offsetBytes), length);
    }
    huge ??= new Map(recordsOf(file, u64At(heap, HEAP.hugeTree)).map((record) => [u64At(record, HUGE.key), record]));
    const record = huge.get(unsignedAt(id, 1, idBytes - 1));
    if (record === undefined) throw file.damaged(`the heap at byte ${address} has lost an object`);
    return file.bytesAt(u64At(record, HUGE.address), u64At(record, HUGE.length));
  };
}

//   info message   u8 0 | u8 flags | the highest creation order, if flagged | u64 the heap | u64 the tree
const INFO = { flags: 1, optional: 2 } as const;
const HAS_CREATION_ORDER = 0x01;
/** `idAt` is the offset of the message's heap id within a B-tree record. */
const KINDS = {
  link: { info: MESSAGE_TYPE.linkInfo, orderBytes: 8, idAt: 4 },
  attribute: { info: MESSAGE_TYPE.attributeInfo, orderBytes: 2, idAt: 0 },
} as const;

/** The bodies of an object's link messages or attribute messages, whether they are in its header or in a heap. */
export function allBodies(file: FileBytes, messages: readonly Message[], kind: keyof typeof KINDS): Buffer[] {
  const { info, orderBytes, idAt } = KINDS[kind];
  const body = bodyOf(messages, info);
  const at = INFO.optional + (body && body.readUInt8(INFO.flags) & HAS_CREATION_ORDER ? orderBytes : 0);
  const heap = body && addressAt(body, at);
  if (body === undefined || heap === undefined) {
    return messages.filter(({ type }) => type === MESSAGE_TYPE[kind]).map((message) => message.body);
  }
  const objectOf = fractalHeap(file, heap);
  return recordsOf(file, u64At(body, at + ADDRESS_BYTES)).map((record) => objectOf(record.subarray(idAt)));
}
