import type { Source } from "../../job/source.ts";

/** One kind of compression that inputs can have. */
export interface Codec {
  /** Matches the file's first `SIGNATURE_BYTES` bytes, written in hexadecimal. */
  readonly signature: RegExp;
  /** The endings, without their dot, that an output's name drops. They play no part in recognizing a file. */
  readonly suffixes: readonly string[];
  /** About how many bytes of text each byte of the file holds. */
  readonly usualRatio: number;
  /** The bytes of text that one core unpacks in a second, on the slowest table of `bench/codecs.ts`. */
  readonly bytesPerSecond: number;
  /**
   * Returns the decompressed bytes in order, and throws a `ConversionError` if the file is cut short or damaged.
   * @param maxWindowBytes how much memory may go to the earlier text that the file refers back to
   */
  stream(source: Source, pieceSize: number, maxWindowBytes?: number): AsyncGenerator<Buffer>;
  /** As `stream`, but faster, since a piece's memory may be used again once the next piece is asked for. */
  lend(source: Source, pieceSize: number, maxWindowBytes?: number): AsyncGenerator<Buffer>;
  /** Present if some files of this kind can be unpacked by several threads. */
  framing?(): Promise<Framing>;
}

/** Finds and unpacks frames: the sections of a file that were compressed independently. */
export interface Framing {
  /** How far it is worth looking for a frame's end. From a larger frame on, the file is read as a stream. */
  readonly maxFrameBytes: number;
  /** The size of the frame that starts at `at`. Undefined unless `bytes` holds a whole frame there. */
  frameSize(bytes: Buffer, at: number): number | undefined;
  /** Like `Codec.lend`, for one or more whole frames. They must not include the file's last frame. */
  lend(frames: Buffer): AsyncIterable<Buffer>;
}

export const SIGNATURE_BYTES = 16;

/** Copies each piece from `lend`, so that it stays valid. */
export async function* copied(lent: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  for await (const piece of lent) yield Buffer.from(piece);
}
