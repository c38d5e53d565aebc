// A group's links. tsv2h5 writes link messages, and another program may rewrite them as a symbol table.
import { CHILD_BYTES, NODE } from "../chunk-index.ts";
import { MESSAGE_TYPE } from "../object-header.ts";
import { type FileBytes, partOf, u64At, unsignedAt } from "./bytes.ts";
import { allBodies } from "./dense.ts";
import { bodyOf, type Message } from "./header.ts";

/** The address of an object's header, or for a soft link its path. Undefined for a link into another file. */
export type Target = number | string | undefined;

//   link   u8 1 | u8 flags | if flagged: u8 kind, u64 creation order, u8 character set | name's length | name | target
const FLAG = { lengthBytes: 0x03, creationOrder: 0x04, kind: 0x08, characterSet: 0x10 } as const;
const KIND = { hard: 0, soft: 1 } as const;

function linkIn(body: Buffer): [name: string, target: Target] {
  const flags = body.readUInt8(1);
  const kind = flags & FLAG.kind ? body.readUInt8(2) : KIND.hard;
  const lengthAt =
    2 + (flags & FLAG.kind ? 1 : 0) + (flags & FLAG.creationOrder ? 8 : 0) + (flags & FLAG.characterSet ? 1 : 0);
  const start = lengthAt + (1 << (flags & FLAG.lengthBytes));
  const end = start + unsignedAt(body, lengthAt, start - lengthAt);
  const name = body.toString("utf8", start, end);
  if (kind === KIND.hard) return [name, u64At(body, end)];
  return [name, kind === KIND.soft ? partOf(body, end + 2, body.readUInt16LE(end)).toString() : undefined];
}

//   message   u64 a version 1 B-tree, whose keys are u64 and whose leaves point at symbols | u64 the heap of names
//   heap      "HEAP" | u32 0 | u64 size | u64 free list | u64 the names' address
//   symbols   "SNOD" | u16 1 | u16 count | for each: u64 name's offset | u64 header | u32 kind | u32 0 | 16 bytes
const HEAP = { size: 8, names: 24, bytes: 32 } as const;
const SYMBOLS = { count: 6, bytes: 8 } as const;
const SYMBOL = { name: 0, header: 8, kind: 16, softPath: 24, bytes: 40 } as const;
const SOFT_SYMBOL = 2;
const KEY_BYTES = 8;

function symbolTable(file: FileBytes, message: Buffer): Map<string, Target> {
  const heap = file.signedAt("HEAP", u64At(message, 8), HEAP.bytes);
  const names = file.bytesAt(u64At(heap, HEAP.names), u64At(heap, HEAP.size));
  const nameAt = (offset: number): string => names.toString("utf8", offset, names.indexOf(0, offset));
  const links = new Map<string, Target>();
  function addSymbols(address: number): void {
    const count = file.signedAt("SNOD", address, SYMBOLS.bytes).readUInt16LE(SYMBOLS.count);
    const symbols = file.bytesAt(address + SYMBOLS.bytes, count * SYMBOL.bytes);
    for (let at = 0; at < symbols.length; at += SYMBOL.bytes) {
      const isSoft = symbols.readUInt32LE(at + SYMBOL.kind) === SOFT_SYMBOL;
      const target = isSoft ? nameAt(symbols.readUInt32LE(at + SYMBOL.softPath)) : u64At(symbols, at + SYMBOL.header);
      links.set(nameAt(u64At(symbols, at + SYMBOL.name)), target);
    }
  }
  // Iterating over a set visits each node once, even if damage has made the nodes form a cycle.
  const nodes = new Set([u64At(message, 0)]);
  for (const address of nodes) {
    const node = file.signedAt("TREE", address, NODE.bytes);
    const entries = file.bytesAt(address + NODE.bytes, node.readUInt16LE(NODE.entries) * (KEY_BYTES + CHILD_BYTES));
    for (let at = KEY_BYTES; at < entries.length; at += KEY_BYTES + CHILD_BYTES) {
      if (node.readUInt8(NODE.level) > 0) nodes.add(u64At(entries, at));
      else addSymbols(u64At(entries, at));
    }
  }
  return links;
}

export function linksOf(file: FileBytes, messages: readonly Message[]): ReadonlyMap<string, Target> {
  const table = bodyOf(messages, MESSAGE_TYPE.symbolTable);
  return table ? symbolTable(file, table) : new Map(allBodies(file, messages, "link").map(linkIn));
}
