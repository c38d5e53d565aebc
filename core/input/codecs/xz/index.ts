// The xz container. A file is any number of streams, each of which may be followed by zeros, four at a time.
//
//   stream:  magic  flags  CRC-32 | blocks | index | CRC-32  index size  flags  "YZ"
//   block:   header  CRC-32 | LZMA2 data | padding | check
//   index:   0  block count | two sizes for each block | padding  CRC-32
import { createHash, type Hash } from "node:crypto";
import { crc32 } from "node:zlib";
import { ConversionError } from "../../../job/errors.ts";
import { GiB, KiB } from "../../../job/limits.ts";
import type { Source } from "../../../job/source.ts";
import { Cursor } from "../../bytes/cursor.ts";
import { damaged, ENDS_TOO_SOON, WRONG_DATA, windowTooLong } from "../refusals.ts";
import { CHECKS, type Check } from "./checks.ts";
import { LzmaDecoder } from "./lzma.ts";
import { unpackChunks } from "./lzma2.ts";
import { take } from "./take.ts";
import { Window } from "./window.ts";

const MAGIC = Buffer.from("fd377a585a00", "hex");
const END_MAGIC = "YZ";
const FLAGS_BYTES = 2;
const CRC_BYTES = 4;
/** Every structure is padded to whole words, and some sizes are counted in them. */
const WORD_BYTES = 4;
const MAX_NUMBER_BYTES = 9;
const INDEX_MARK = 0;
const INDEX_READ_BYTES = 64 * KiB;
/** A block header's flags. The others are set only if it has more than one filter. */
const HAS_DATA_SIZE = 0x40;
const HAS_TEXT_SIZE = 0x80;
const LZMA2_FILTER = 0x21;
/** The longest that `xz` writes. */
const MAX_WINDOW_BYTES = 1.5 * GiB;

interface BlockHeader {
  readonly dataBytes: number | undefined;
  readonly textBytes: number | undefined;
  readonly windowBytes: number;
}

function ensure(isIntact: boolean): void {
  if (!isIntact) throw damaged("xz", WRONG_DATA);
}

function unsupported(): ConversionError {
  return new ConversionError(
    "input",
    "the xz file has a SHA-256 check or a filter other than LZMA2, which is not read; unpack it first, with `xz -d`",
  );
}

const isZeros = (bytes: Buffer): boolean => bytes.every((byte) => byte === 0);
const paddingAfter = (length: number): number => -length & (WORD_BYTES - 1);

/** Reads `length` bytes and the CRC-32 that follows them. */
async function takeChecked(input: Cursor, length: number): Promise<Buffer> {
  const bytes = await take(input, length + CRC_BYTES);
  ensure(crc32(bytes.subarray(0, length)) === bytes.readUInt32LE(length));
  return bytes.subarray(0, length);
}

/** Encodes a number as xz does: seven bits a byte, lowest first, with the top bit set in all bytes but the last. */
function encodeNumber(value: number): number[] {
  return value < 128 ? [value] : [128 + (value % 128), ...encodeNumber(Math.floor(value / 128))];
}

function parseBlockHeader(header: Buffer): BlockHeader {
  const flags = header.readUInt8(1);
  let at = 2;
  const readNumber = (): number => {
    let value = 0;
    for (let index = 0; index < MAX_NUMBER_BYTES && at < header.length; index++) {
      const byte = header.readUInt8(at++);
      value += (byte % 128) * 128 ** index;
      if (byte < 128) return value;
    }
    throw damaged("xz", WRONG_DATA);
  };
  const dataBytes = flags & HAS_DATA_SIZE ? readNumber() : undefined;
  const textBytes = flags & HAS_TEXT_SIZE ? readNumber() : undefined;
  if (flags & ~(HAS_DATA_SIZE | HAS_TEXT_SIZE) || readNumber() !== LZMA2_FILTER) throw unsupported();
  // The filter has one byte of properties, which stands for a window of 4 KiB, 6 KiB, 8 KiB, 12 KiB and so on.
  ensure(readNumber() === 1);
  const window = readNumber();
  ensure(isZeros(header.subarray(at)));
  return { dataBytes, textBytes, windowBytes: (2 + (window % 2)) * 2 ** (11 + (window >> 1)) };
}

class XzReader {
  readonly #input: Cursor;
  readonly #maxWindowBytes: number;
  readonly #decoder = new LzmaDecoder();
  #window: Window | undefined;

  constructor(input: Cursor, maxWindowBytes: number) {
    this.#input = input;
    this.#maxWindowBytes = maxWindowBytes;
  }

  async *stream(): AsyncGenerator<Buffer> {
    const input = this.#input;
    ensure(MAGIC.equals(await take(input, MAGIC.length)));
    const flags = (await takeChecked(input, FLAGS_BYTES)).readUInt16BE();
    const check = CHECKS.get(flags);
    if (!check) throw unsupported();

    // The blocks decide what the index must hold. A hash of that keeps memory flat, however many there are.
    const entries = { count: 0, bytes: 0, hash: createHash("sha256") };
    for (;;) {
      const [headerWords] = await input.peek(1);
      if (headerWords === undefined) throw damaged("xz", ENDS_TOO_SOON);
      if (headerWords === INDEX_MARK) break;
      const entry = yield* this.#block(headerWords * WORD_BYTES, check);
      entries.count++;
      entries.bytes += entry.length;
      entries.hash.update(entry);
    }
    const indexStart = input.position;
    await this.#checkIndex(entries);
    await this.#checkFooter(input.position - indexStart, flags);
  }

  /** Lends a block's text, and returns its entry in the index. */
  async *#block(headerBytes: number, check: Check): AsyncGenerator<Buffer, Buffer> {
    const input = this.#input;
    const header = parseBlockHeader(await takeChecked(input, headerBytes));
    if (header.windowBytes > this.#maxWindowBytes) throw windowTooLong("xz", this.#maxWindowBytes);
    if (!this.#window || this.#window.size < header.windowBytes) this.#window = new Window(header.windowBytes);

    const dataStart = input.position;
    const sum = Buffer.alloc(check.bytes);
    let textBytes = 0;
    for await (const text of unpackChunks(input, this.#decoder, this.#window)) {
      check.update(sum, text);
      textBytes += text.length;
      yield text;
    }
    const dataBytes = input.position - dataStart;
    ensure((header.dataBytes ?? dataBytes) === dataBytes && (header.textBytes ?? textBytes) === textBytes);
    ensure(isZeros(await take(input, paddingAfter(dataBytes))));
    ensure(sum.equals(await take(input, check.bytes)));
    return Buffer.from([headerBytes + CRC_BYTES + dataBytes + check.bytes, textBytes].flatMap(encodeNumber));
  }

  async #checkIndex(entries: { readonly count: number; readonly bytes: number; readonly hash: Hash }): Promise<void> {
    const input = this.#input;
    const opening = Buffer.from([INDEX_MARK, ...encodeNumber(entries.count)]);
    ensure(opening.equals(await take(input, opening.length)));
    const found = createHash("sha256");
    let crc = crc32(opening);
    for (let left = entries.bytes; left > 0; left -= INDEX_READ_BYTES) {
      const bytes = await take(input, Math.min(left, INDEX_READ_BYTES));
      found.update(bytes);
      crc = crc32(bytes, crc);
    }
    ensure(found.digest().equals(entries.hash.digest()));
    for (const byte of await take(input, paddingAfter(opening.length + entries.bytes))) {
      ensure(byte === 0);
      crc = crc32("\0", crc);
    }
    ensure((await take(input, CRC_BYTES)).readUInt32LE() === crc);
  }

  async #checkFooter(indexBytes: number, flags: number): Promise<void> {
    const fields = Buffer.alloc(WORD_BYTES + FLAGS_BYTES);
    fields.writeUInt32LE(indexBytes / WORD_BYTES - 1);
    fields.writeUInt16BE(flags, WORD_BYTES);
    ensure((await take(this.#input, CRC_BYTES)).readUInt32LE() === crc32(fields));
    ensure(fields.equals(await take(this.#input, fields.length)));
    ensure((await take(this.#input, END_MAGIC.length)).toString("latin1") === END_MAGIC);
  }
}

/** Skips the zeros after a stream, and returns whether anything follows them. */
async function skipPadding(input: Cursor): Promise<boolean> {
  for (;;) {
    const bytes = await input.peek(1);
    const other = bytes.findIndex((byte) => byte !== 0);
    input.skip(other < 0 ? bytes.length : other);
    if (other < 0 && bytes.length > 0) continue;
    ensure(input.position % WORD_BYTES === 0);
    return other >= 0;
  }
}

export async function* lend(source: Source, _pieceSize: number, maxWindowBytes = Infinity): AsyncGenerator<Buffer> {
  const input = new Cursor(source);
  const reader = new XzReader(input, Math.min(MAX_WINDOW_BYTES, maxWindowBytes));
  do yield* reader.stream();
  while (await skipPadding(input));
}
