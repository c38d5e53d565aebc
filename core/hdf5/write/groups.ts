// Writes a group that keeps the order of its links and attributes. That takes a version 2 object header:
//
//   header    "OHDR" | u8 2 | u8 flags | u32 size | messages | checksum
//   message   u8 type | u16 size | u8 flags | u16 place in the order | body
//   link      u8 1 | u8 flags | u64 place in the order | u8 character set, if flagged | name's length | name | u64 address
//
// Links, and likewise attributes, are _compact_ while they are few and small: each is a message of the header.
// Otherwise they are _dense_: they lie in a fractal heap, with one B-tree by name and one by order.
import { required } from "../../job/required.ts";
import { checksum } from "../checksum.ts";
import { MESSAGE_TYPE } from "../object-header.ts";
import type { Attributes } from "../structure.ts";
import { attributeMessage } from "./attributes.ts";
import { ByteWriter, bytesFor } from "./byte-writer.ts";
import { writeFractalHeap } from "./fractal-heap.ts";
import { writeRecordTree } from "./record-tree.ts";
import type { TextHeap } from "./text-heap.ts";

export interface Link {
  readonly name: string;
  readonly address: number;
}

const MAX_COMPACT = 64;
const FEWEST_DENSE = 48;
const MAX_MESSAGE_BYTES = 0xffff;
/** The header could also give limits for compact attributes, but pyfive and jsfive refuse one that does. */
const HEADER_FLAGS = { sizeIsU32: 0x02, hasIndexedOrder: 0x0c } as const;
const LINK_FLAGS = { hasOrder: 0x04, hasCharacterSet: 0x10 } as const;
const HAS_INDEXED_ORDER = 3;
const HAS_LIMITS = 1;
const UTF8 = 1;

/** A link or an attribute. */
interface Entry {
  readonly name: Buffer;
  readonly body: Buffer;
}

/** How links differ from attributes. */
interface EntryKind {
  readonly message: number;
  /** The type of the message that says where the entries are stored, and the size of its count field. */
  readonly infoMessage: number;
  readonly countBytes: number;
  readonly heapOffsetBytes: number;
  readonly nameTree: number;
  readonly orderTree: number;
  nameRecord(id: Buffer, order: number, hash: number): ByteWriter;
  orderRecord(id: Buffer, order: number): ByteWriter;
}

const LINKS: EntryKind = {
  message: MESSAGE_TYPE.link,
  infoMessage: MESSAGE_TYPE.linkInfo,
  countBytes: 8,
  heapOffsetBytes: 4,
  nameTree: 5,
  orderTree: 6,
  nameRecord: (id, _, hash) => new ByteWriter().u32(hash).bytes(id),
  orderRecord: (id, order) => new ByteWriter().u64(order).bytes(id),
};

const ATTRIBUTES: EntryKind = {
  message: MESSAGE_TYPE.attribute,
  infoMessage: MESSAGE_TYPE.attributeInfo,
  countBytes: 2,
  heapOffsetBytes: 5,
  nameTree: 8,
  orderTree: 9,
  nameRecord: (id, order, hash) => ATTRIBUTES.orderRecord(id, order).u32(hash),
  orderRecord: (id, order) => new ByteWriter().bytes(id).u8(0).u32(order),
};

function linkEntry(link: Link, order: number): Entry {
  const name = Buffer.from(link.name);
  const isAscii = name.length === link.name.length;
  // The two low flags give the size of the name's length: 1, 2 or 4 bytes.
  const lengthFlags = Math.min(2, bytesFor(name.length) - 1);
  const flags = lengthFlags | LINK_FLAGS.hasOrder | (isAscii ? 0 : LINK_FLAGS.hasCharacterSet);
  const body = new ByteWriter().u8(1, flags).u64(order);
  if (!isAscii) body.u8(UTF8);
  return {
    name,
    body: body
      .uint(name.length, 2 ** lengthFlags)
      .bytes(name)
      .u64(link.address).written,
  };
}

/** Returns the addresses of the heap, the tree by name and the tree by order. */
function writeDense(file: ByteWriter, kind: EntryKind, entries: readonly Entry[]): number[] {
  const heap = writeFractalHeap(
    file,
    entries.map(({ body }) => body),
    kind.heapOffsetBytes,
  );
  const stored = entries.map(({ name }, order) => ({
    name,
    order,
    hash: checksum(name),
    id: required(heap.ids[order], "an object's id"),
  }));
  const byName = stored.toSorted((a, b) => a.hash - b.hash || a.name.compare(b.name));
  return [
    heap.address,
    writeRecordTree(
      file,
      kind.nameTree,
      byName.map(({ id, order, hash }) => kind.nameRecord(id, order, hash).written),
    ),
    writeRecordTree(
      file,
      kind.orderTree,
      stored.map(({ id, order }) => kind.orderRecord(id, order).written),
    ),
  ];
}

function addMessage(messages: ByteWriter, type: number, body: Buffer, order = 0): void {
  messages.u8(type).u16(body.length).u8(0).u16(order).bytes(body);
}

function addEntries(file: ByteWriter, messages: ByteWriter, kind: EntryKind, entries: readonly Entry[]): void {
  const isCompact = entries.length <= MAX_COMPACT && entries.every(({ body }) => body.length <= MAX_MESSAGE_BYTES);
  const [heap, nameTree, orderTree] = isCompact ? [] : writeDense(file, kind, entries);
  const info = new ByteWriter().u8(0, HAS_INDEXED_ORDER).uint(entries.length, kind.countBytes);
  addMessage(messages, kind.infoMessage, info.u64(heap).u64(nameTree).u64(orderTree).written);
  if (isCompact) for (const [order, { body }] of entries.entries()) addMessage(messages, kind.message, body, order);
}

/** Returns the address of the group's header. */
export function writeGroup(file: ByteWriter, heap: TextHeap, links: readonly Link[], attributes: Attributes): number {
  const messages = new ByteWriter();
  const limits = new ByteWriter().u16(MAX_COMPACT).u16(FEWEST_DENSE).written;
  addMessage(messages, MESSAGE_TYPE.groupInfo, new ByteWriter().u8(0, HAS_LIMITS).bytes(limits).written);
  addEntries(file, messages, LINKS, links.map(linkEntry));
  const attributeEntries = Object.entries(attributes).map(([name, value]) => ({
    name: Buffer.from(name),
    body: attributeMessage(name, value, heap),
  }));
  addEntries(file, messages, ATTRIBUTES, attributeEntries);

  const header = file.length;
  file.text("OHDR").u8(2, HEADER_FLAGS.sizeIsU32 | HEADER_FLAGS.hasIndexedOrder);
  file.u32(messages.length).bytes(messages.written).checksumFrom(header);
  return header;
}
