// Zstandard, with any number of frames.
import { ConversionError } from "../../job/errors.ts";
import { MiB } from "../../job/limits.ts";
import { bufferSource, type Source } from "../../job/source.ts";
import { Cursor } from "../bytes/cursor.ts";
import type { Framing } from "./codec.ts";
import { checkOnlyZerosFollow, damaged, ENDS_TOO_SOON, windowTooLong } from "./refusals.ts";
import { LONGEST_WINDOW_BYTES, unpackFrame } from "./zstd-decoder.ts";
import * as frames from "./zstd-frames.ts";

/** The start of the skippable frame that pzstd writes before each frame. */
const PZSTD_PREFACE = Buffer.from("502a4d1804000000", "hex");

/**
 * A window takes memory only as text fills it. So a frame with too long a window is refused only once its text passes
 * the limit.
 */
async function* upTo(
  maxBytes: number,
  { windowBytes, textBytes }: frames.FrameHeader,
  text: AsyncIterable<Buffer>,
): AsyncGenerator<Buffer> {
  if (windowBytes <= maxBytes) return yield* text;
  if (textBytes !== undefined && textBytes > maxBytes) throw windowTooLong("zstd", maxBytes);
  let bytes = 0;
  for await (const piece of text) {
    bytes += piece.length;
    if (bytes > maxBytes) throw windowTooLong("zstd", maxBytes);
    yield piece;
  }
}

export async function* lend(source: Source, _pieceSize: number, maxWindowBytes = Infinity): AsyncGenerator<Buffer> {
  const input = new Cursor(source);
  while (true) {
    const start = await input.peek(frames.MAX_HEADER_BYTES);
    const [header, skippable] = [frames.headerAt(start, 0), frames.skippableSize(start, 0)];
    if (header) {
      if (header.needsDictionary)
        throw new ConversionError("input", "the zstd file needs a dictionary; unpack it first, with `zstd -d -D`");
      yield* upTo(Math.min(maxWindowBytes, LONGEST_WINDOW_BYTES), header, unpackFrame(input, header));
    } else if (skippable !== undefined) {
      input.skip(skippable);
      const promisesFrame = PZSTD_PREFACE.equals(start.subarray(0, PZSTD_PREFACE.length));
      if (input.position + Number(promisesFrame) > source.size) throw damaged("zstd", ENDS_TOO_SOON);
    } else {
      return await checkOnlyZerosFollow("zstd", source, input.position);
    }
  }
}

export const framing: Framing = {
  maxFrameBytes: 16 * MiB,
  frameSize: frames.frameSize,
  lend: (bytes) => lend(bufferSource(bytes), MiB),
};
