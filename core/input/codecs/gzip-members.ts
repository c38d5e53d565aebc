// The members of a gzip file, as RFC 1952 lays them out. The flags say which of the four optional fields are there.
//
//   1f 8b │ method │ flags │ 6 bytes │ length, extra │ name, 0 │ comment, 0 │ header's CRC │ deflate │ CRC-32 │ size of text
import { crc32 } from "node:zlib";
import type { Source } from "../../job/source.ts";
import { type Inflater, withInflater } from "./inflater.ts";
import { damaged } from "./refusals.ts";

const MAGIC = 0x1f8b;
const DEFLATE = 8;
const FLAG = { headerCrc: 0x02, extra: 0x04, name: 0x08, comment: 0x10, unknown: 0xe0 };
const TIME_AND_SYSTEM_BYTES = 6;
const TRAILER_FIELD_BYTES = 4;

const refusal = (why: string): Error => damaged("gzip", why);

async function passHeader(input: Inflater): Promise<void> {
  let crc = 0;
  async function take(length: number): Promise<Buffer> {
    const bytes = await input.take(length);
    crc = crc32(bytes, crc);
    return bytes;
  }
  async function passText(): Promise<void> {
    for (let end = -1; end < 0; ) {
      const ahead = await input.peek(1);
      end = ahead.indexOf(0);
      await take(end < 0 ? ahead.length : end + 1);
    }
  }
  if ((await take(2)).readUInt16BE() !== MAGIC) throw refusal("incorrect header check");
  const [method, flags = 0] = await take(2);
  if (method !== DEFLATE) throw refusal("unknown compression method");
  if (flags & FLAG.unknown) throw refusal("unknown header flags set");
  await take(TIME_AND_SYSTEM_BYTES);
  if (flags & FLAG.extra) await take((await take(2)).readUInt16LE());
  if (flags & FLAG.name) await passText();
  if (flags & FLAG.comment) await passText();
  if (flags & FLAG.headerCrc && (await input.take(2)).readUInt16LE() !== (crc & 0xffff))
    throw refusal("header crc mismatch");
}

async function* inflateMember(input: Inflater): AsyncGenerator<Buffer> {
  await passHeader(input);
  const { crc, length } = yield* input.inflate();
  if ((await input.take(TRAILER_FIELD_BYTES)).readUInt32LE() !== crc) throw refusal("incorrect data check");
  if ((await input.take(TRAILER_FIELD_BYTES)).readUInt32LE() !== length % 2 ** 32)
    throw refusal("incorrect length check");
}

/** Lends the members' text, and returns where they end: at the source's end, or at a zero. */
export function unpackMembers(source: Source, pieceSize: number): AsyncGenerator<Buffer, number> {
  return withInflater(source, pieceSize, refusal, async function* (input) {
    do yield* inflateMember(input);
    while (input.position < source.size && (await input.peek(1))[0] !== 0);
    return input.position;
  });
}
