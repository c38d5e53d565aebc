// bzip2, with any number of streams. seek-bzip is given one block at a time, because a small file can unpack to
// gigabytes and a block to at most 46 MB. Blocks follow each other without regard to byte boundaries:
//
//   stream:  "BZh"  block size digit | blocks | END_MAGIC  checksum of the blocks' checksums | padding to a whole byte
//   block:   BLOCK_MAGIC  checksum | data
import Bunzip from "seek-bzip";
import { ConversionError } from "../../job/errors.ts";
import { MiB } from "../../job/limits.ts";
import { bufferSource, type Source } from "../../job/source.ts";
import { Cursor } from "../bytes/cursor.ts";
import type { Framing } from "./codec.ts";
import { checkOnlyZerosFollow, damaged, ENDS_TOO_SOON, WRONG_DATA } from "./refusals.ts";

const MAGIC = "BZh";
/** The magic, and a digit for the block size. */
const HEADER_BYTES = 4;
const BLOCK_MAGIC = 0x314159265359;
const END_MAGIC = 0x177245385090;
const BLOCK_MAGIC_BYTES = Buffer.from(BLOCK_MAGIC.toString(16), "hex");
const MAGIC_BITS = 48;
const CHECKSUM_BITS = 32;
/** 900,000 symbols of up to 20 bits, and their tables. */
const MAX_BLOCK_BYTES = 2.25 * MiB;

function readBits(bytes: Buffer, start: number, count: number): number {
  if (start + count > bytes.length * 8) throw damaged("bzip2", ENDS_TOO_SOON);
  let value = 0;
  for (let at = start; at < start + count; at++) value = value * 2 + ((bytes.readUInt8(at >> 3) >> (7 - (at & 7))) & 1);
  return value;
}

/** What seek-bzip reads: a stream's header, and then, once it has sought the block, the block's bytes. */
class BlockInput extends Bunzip.Stream {
  position = 0;
  #bytes: Buffer;
  readonly #block: Buffer;

  constructor(header: Buffer, block: Buffer) {
    super();
    this.#bytes = header;
    this.#block = block;
  }

  seek(position: number): void {
    this.#bytes = this.#block;
    this.position = position;
  }

  readByte(): number {
    const byte = this.#bytes[this.position++];
    if (byte === undefined) throw damaged("bzip2", ENDS_TOO_SOON);
    return byte;
  }
}

/** Collects a block's text in pieces of one size. */
class BlockOutput {
  readonly #full: Buffer[] = [];
  #piece: Buffer;
  #filled = 0;

  constructor(pieceSize: number) {
    this.#piece = Buffer.allocUnsafeSlow(pieceSize);
  }

  writeByte(byte: number): void {
    if (this.#filled === this.#piece.length) {
      this.#full.push(this.#piece);
      this.#piece = Buffer.allocUnsafeSlow(this.#filled);
      this.#filled = 0;
    }
    this.#piece[this.#filled++] = byte;
  }

  pieces(): Buffer[] {
    return [...this.#full, this.#piece.subarray(0, this.#filled)];
  }
}

/** Unpacks the block that starts at bit `start` of `bytes`, and returns the bit at which it ends. */
function unpackBlock(header: Buffer, bytes: Buffer, start: number, output: BlockOutput): number {
  const input = new BlockInput(header, bytes);
  try {
    Bunzip.decodeBlock(input, start, output);
  } catch (error) {
    throw error instanceof ConversionError ? error : damaged("bzip2", WRONG_DATA);
  }
  // The block ends somewhere in the last byte that was read, and a magic follows it. Neither magic matches itself or
  // the other when it is shifted by less than a byte.
  for (let end = input.position * 8 - 7; end <= input.position * 8; end++) {
    if ([BLOCK_MAGIC, END_MAGIC].includes(readBits(bytes, end, MAGIC_BITS))) return end;
  }
  throw damaged("bzip2", WRONG_DATA);
}

async function* unpackStream(input: Cursor, pieceSize: number): AsyncGenerator<Buffer> {
  let bytes = await input.peek(MAX_BLOCK_BYTES);
  const header = Buffer.from(bytes.subarray(0, HEADER_BYTES));
  let bit = HEADER_BYTES * 8;
  let checksum = 0;
  while (readBits(bytes, bit, MAGIC_BITS) !== END_MAGIC) {
    checksum = (((checksum << 1) | (checksum >>> 31)) ^ readBits(bytes, bit + MAGIC_BITS, CHECKSUM_BITS)) >>> 0;
    const output = new BlockOutput(pieceSize);
    const end = unpackBlock(header, bytes, bit, output);
    yield* output.pieces();
    input.skip(end >> 3);
    bit = end & 7;
    bytes = await input.peek(MAX_BLOCK_BYTES);
  }
  if (readBits(bytes, bit + MAGIC_BITS, CHECKSUM_BITS) !== checksum) throw damaged("bzip2", WRONG_DATA);
  input.skip(Math.ceil((bit + MAGIC_BITS + CHECKSUM_BITS) / 8));
}

const startsStream = (bytes: Buffer, at: number): boolean => bytes.toString("latin1", at, at + MAGIC.length) === MAGIC;

export async function* lend(source: Source, pieceSize: number): AsyncGenerator<Buffer> {
  const input = new Cursor(source);
  while (startsStream(await input.peek(HEADER_BYTES), 0)) yield* unpackStream(input, pieceSize);
  await checkOnlyZerosFollow("bzip2", source, input.position);
}

/** pbzip2 writes a stream for each block. A stream does not give its size, but the next starts with 72 known bits. */
export const framing: Framing = {
  maxFrameBytes: MAX_BLOCK_BYTES,
  frameSize(bytes, at) {
    if (!startsStream(bytes, at)) return undefined;
    let block = at + HEADER_BYTES;
    do block = bytes.indexOf(BLOCK_MAGIC_BYTES, block + 1);
    while (block >= 0 && !startsStream(bytes, block - HEADER_BYTES));
    return block < 0 ? undefined : block - HEADER_BYTES - at;
  },
  lend: (bytes) => lend(bufferSource(bytes), MiB),
};
