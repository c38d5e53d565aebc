// gzip, with any number of members. That includes BGZF, whose members are small blocks.
import { MiB } from "../../job/limits.ts";
import { bufferSource, type Source } from "../../job/source.ts";
import { blockAt, checkNotCut, MAX_BLOCK_BYTES, startsAsBgzf, textSizeOf } from "./bgzf.ts";
import type { Framing } from "./codec.ts";
import { unpackMembers } from "./gzip-members.ts";
import { checkOnlyZerosFollow, damaged } from "./refusals.ts";

export async function* lend(source: Source, pieceSize: number): AsyncGenerator<Buffer> {
  const isBgzf = await startsAsBgzf(source);
  const end = yield* unpackMembers(source, pieceSize);
  if (isBgzf) await checkNotCut(source, end);
  await checkOnlyZerosFollow("gzip", source, end);
}

/** Returns exactly as much text as a BGZF block declares. */
export async function inflateBlock(block: Buffer): Promise<Buffer> {
  const text = Buffer.allocUnsafeSlow(textSizeOf(block));
  let length = 0;
  for await (const piece of framing.lend(block)) {
    piece.copy(text, length);
    length += piece.length;
    if (length > text.length) break;
  }
  if (length !== text.length) throw damaged("gzip", "a block's size is wrong");
  return text;
}

export const framing: Framing = {
  maxFrameBytes: MAX_BLOCK_BYTES,
  frameSize: (bytes, at) => blockAt(bytes, at)?.length,
  async *lend(blocks) {
    const source = bufferSource(blocks);
    await checkOnlyZerosFollow("gzip", source, yield* unpackMembers(source, MiB));
  },
};
