// bzip2, with any number of streams. The library's own stream unpacks all that it is given at once, which a small file
// can make gigabytes, so its decoder is called for one block at a time.
import decoder, { type ReadBits } from "unbzip2-stream/lib/bzip2.js";
import { ConversionError } from "../../job/errors.ts";
import { MiB } from "../../job/limits.ts";
import { bufferSource, type Source } from "../../job/source.ts";
import { Cursor } from "../bytes/cursor.ts";
import type { Framing } from "./codec.ts";
import { checkOnlyZerosFollow, damaged, ENDS_TOO_SOON } from "./refusals.ts";

const MAGIC = "BZh";
/** The magic, and a digit for the block size. */
const HEADER_BYTES = 4;
const BLOCK_MAGIC = Buffer.from("314159265359", "hex");
const BLOCK_SIZE_UNIT = 100_000;
/** 900,000 symbols of up to 20 bits, and their tables. */
const MAX_BLOCK_BYTES = 2.25 * MiB;

/** Runs the decoder's functions over the bits at a cursor. Blocks do not end at whole bytes. */
class BitReader {
  readonly #input: Cursor;
  /** How many bits of the byte at the cursor have been read. */
  #bit = 0;

  constructor(input: Cursor) {
    this.#input = input;
  }

  async run<Result>(read: (bits: ReadBits) => Result): Promise<Result> {
    const bytes = await this.#input.peek(MAX_BLOCK_BYTES);
    let at = this.#bit;
    const bits: ReadBits = (count) => {
      const end = count === null ? (at + 7) & ~7 : at + count;
      if (end > bytes.length * 8) throw damaged("bzip2", ENDS_TOO_SOON);
      let value = 0;
      for (; at < end; at++) value = (value << 1) | ((Number(bytes[at >> 3]) >> (7 - (at & 7))) & 1);
      return value;
    };
    try {
      return read(bits);
    } catch (error) {
      throw error instanceof ConversionError ? error : damaged("bzip2", "its data or a checksum is wrong");
    } finally {
      this.#input.skip(at >> 3);
      this.#bit = at & 7;
    }
  }
}

async function* unpackStream(input: Cursor, pieceSize: number): AsyncGenerator<Buffer> {
  const reader = new BitReader(input);
  const work = new Int32Array(BLOCK_SIZE_UNIT * (await reader.run((bits) => decoder.header(bits))));
  let checksum: number | null = 0;
  while (checksum !== null) {
    const before: number = checksum;
    const pieces: Buffer[] = [];
    let [piece, filled] = [Buffer.allocUnsafeSlow(pieceSize), 0];
    const write = (byte: number): void => {
      piece[filled++] = byte;
      if (filled < pieceSize) return;
      pieces.push(piece);
      [piece, filled] = [Buffer.allocUnsafeSlow(pieceSize), 0];
    };
    checksum = await reader.run((bits) => decoder.decompress(bits, write, work, work.length, before));
    yield* pieces;
    if (filled > 0) yield piece.subarray(0, filled);
  }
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
    do block = bytes.indexOf(BLOCK_MAGIC, block + 1);
    while (block >= 0 && !startsStream(bytes, block - HEADER_BYTES));
    return block < 0 ? undefined : block - HEADER_BYTES - at;
  },
  lend: (bytes) => lend(bufferSource(bytes), MiB),
};
