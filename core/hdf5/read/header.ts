// Reads an object header's messages. ../object-header.ts has a diagram of version 1, and ../write/groups.ts of version
// 2.
import { MiB } from "../../job/limits.ts";
import { MESSAGE_TYPE } from "../object-header.ts";
import { CHECKSUM_BYTES, type FileBytes, partOf, u64At, unsignedAt } from "./bytes.ts";

export interface Message {
  readonly type: number;
  readonly body: Buffer;
}

export interface Header {
  readonly messages: readonly Message[];
  readonly hasChecksum: boolean;
}

const VERSION_1 = { messages: 2, size: 8, bytes: 16, messageBody: 8 } as const;
const VERSION_2 = { signature: "OHDR", continuation: "OCHK", flags: 5, optional: 6, messageBody: 4 } as const;
const FLAG = { sizeBytes: 0x03, creationOrder: 0x04, limits: 0x10, times: 0x20 } as const;
const OPTIONAL_BYTES = { creationOrder: 2, limits: 4, times: 16 } as const;
/** Flag of a shared message, whose body is only a pointer to the real message. */
const IS_SHARED = 0x02;
/** Most headers are shorter than this, and so take one read. */
const USUAL_BYTES = 512;
/** Limit on a header's size. It stops the reading if damaged continuation blocks form a cycle. */
const MAX_BYTES = 64 * MiB;

interface Form {
  /** A message starts with its type, in this many bytes, then a u16 size and a u8 of flags. */
  readonly typeBytes: number;
  readonly messageBody: number;
  /** How many messages there are. Version 2 has checksums in place of this. */
  readonly count?: number;
  readonly firstBlock: Buffer;
  blockAt(address: number, length: number): Buffer;
}

function formOf(file: FileBytes, address: number): Form {
  const start = file.bytesAt(address, Math.max(0, Math.min(USUAL_BYTES, file.size - address)));
  if (start[0] === 1) {
    const size = Math.min(MAX_BYTES, start.readUInt32LE(VERSION_1.size));
    const isWhole = VERSION_1.bytes + size <= start.length;
    return {
      typeBytes: 2,
      messageBody: VERSION_1.messageBody,
      count: start.readUInt16LE(VERSION_1.messages),
      firstBlock: isWhole ? partOf(start, VERSION_1.bytes, size) : file.bytesAt(address + VERSION_1.bytes, size),
      blockAt: (next, length) => file.bytesAt(next, length),
    };
  }
  const flags = start.readUInt8(VERSION_2.flags);
  const bytesFor = (field: keyof typeof OPTIONAL_BYTES): number => (flags & FLAG[field] ? OPTIONAL_BYTES[field] : 0);
  const sizeAt = VERSION_2.optional + bytesFor("times") + bytesFor("limits");
  const sizeBytes = 1 << (flags & FLAG.sizeBytes);
  const size = Math.min(MAX_BYTES, unsignedAt(start, sizeAt, sizeBytes));
  const { signature, continuation } = VERSION_2;
  return {
    typeBytes: 1,
    messageBody: VERSION_2.messageBody + bytesFor("creationOrder"),
    firstBlock: file.checkedAt(signature, address, sizeAt + sizeBytes + size).subarray(sizeAt + sizeBytes),
    blockAt: (next, length) =>
      file.checkedAt(continuation, next, length - CHECKSUM_BYTES).subarray(continuation.length),
  };
}

export function headerAt(file: FileBytes, address: number): Header {
  const { typeBytes, messageBody, count, firstBlock, blockAt } = formOf(file, address);
  const [blocks, messages]: [Buffer[], Message[]] = [[firstBlock], []];
  let [found, bytes] = [0, 0];
  for (const block of blocks) {
    for (let at = 0; at + messageBody <= block.length; found++) {
      const type = block.readUIntLE(at, typeBytes);
      const body = partOf(block, at + messageBody, block.readUInt16LE(at + typeBytes));
      if (block.readUInt8(at + typeBytes + 2) & IS_SHARED) throw file.rewritten("shared header messages");
      if (type === MESSAGE_TYPE.continuation) {
        bytes += Math.max(USUAL_BYTES, u64At(body, 8));
        if (bytes > MAX_BYTES) throw file.damaged(`the object header at byte ${address} does not end`);
        blocks.push(blockAt(u64At(body, 0), u64At(body, 8)));
      } else if (type !== MESSAGE_TYPE.none) messages.push({ type, body });
      at += messageBody + body.length;
    }
  }
  if (found !== (count ?? found)) throw file.damaged(`the object header at byte ${address} has lost messages`);
  return { messages, hasChecksum: count === undefined };
}

export const bodyOf = (messages: readonly Message[], wanted: number): Buffer | undefined =>
  messages.find(({ type }) => type === wanted)?.body;
