// Has the threads unpack a file whose frames were compressed apart, such as BGZF or what pzstd and pbzip2 write.

import { KiB, MiB } from "../../core/job/limits.ts";
import type { Compression } from "../../core/job/report.ts";
import { required } from "../../core/job/required.ts";
import { type Source, section } from "../../core/job/source.ts";
import { SpareBuffers } from "../../core/job/spare-buffers.ts";
import type { Framing } from "../../core/unpacking.ts";
import { Cursor, codecOf } from "../../core/unpacking.ts";

/** About how much of the file a thread is given at a time. */
const BATCH_BYTES = 512 * KiB;
/** A thread gives up a batch that holds more text than this, and the calling thread streams it. */
const MAX_TEXT_BYTES = 64 * MiB;

/** Runs `unpackBatch` on any free thread. */
export type Delegate = (frames: Uint8Array) => Promise<Uint8Array | undefined>;

async function framingOf(compression: Compression): Promise<Framing> {
  return required(await codecOf({ compression }).framing?.(), "the codec's framing");
}

/**
 * Returns the text, or undefined if there is too much of it. The text follows the frames in their memory, if it fits.
 * Otherwise it gets a new buffer, large enough to be reused for a similar batch and its text.
 */
export async function unpackBatch(compression: Compression, frames: Uint8Array): Promise<Uint8Array | undefined> {
  let memory = Buffer.from(frames.buffer);
  const start = frames.byteOffset + frames.length;
  let end = start;
  for await (const piece of (await framingOf(compression)).lend(asBuffer(frames))) {
    if (end + piece.length - start > MAX_TEXT_BYTES) return undefined;
    if (end + piece.length > memory.length) {
      const larger = Buffer.allocUnsafeSlow(2 * (end + piece.length));
      memory.copy(larger, start, start, end);
      memory = larger;
    }
    end += piece.copy(memory, end);
  }
  return memory.subarray(start, end);
}

const asBuffer = ({ buffer, byteOffset, length }: Uint8Array): Buffer => Buffer.from(buffer, byteOffset, length);

/**
 * Takes whole frames from the cursor. It never takes the last frame that it can see, so the codec's own stream reads
 * the file's end, and judges it.
 */
async function takeBatch(input: Cursor, { frameSize, maxFrameBytes }: Framing): Promise<Buffer | undefined> {
  for (let wanted = BATCH_BYTES; ; wanted *= 2) {
    const bytes = await input.peek(wanted);
    let [length, end] = [0, 0];
    for (let size = frameSize(bytes, 0); size !== undefined && length < BATCH_BYTES; size = frameSize(bytes, end))
      [length, end] = [end, end + size];
    if (length > 0) {
      input.skip(length);
      return bytes.subarray(0, length);
    }
    if (bytes.length < wanted || bytes.length >= end + maxFrameBytes) return undefined;
  }
}

/** Yields the text in order, each piece valid only until the next. Waits for its threads before it returns or throws. */
export async function* unpackInParallel(
  source: Source,
  compression: Compression,
  delegate: Delegate,
  batchesAtOnce: number,
): AsyncGenerator<Buffer> {
  const [framing, input] = [await framingOf(compression), new Cursor(source)];
  // A batch is copied twice: to be sent, and to be kept in case its thread gives it up.
  const [sent, kept] = [new SpareBuffers(), new SpareBuffers()];
  const started: { readonly frames: Buffer; readonly text: ReturnType<Delegate> }[] = [];
  async function* finishOldest(): AsyncGenerator<Buffer> {
    const { frames, text: promised } = required(started.shift(), "a batch");
    const text = await promised;
    yield* text ? [asBuffer(text)] : framing.lend(frames);
    sent.giveBack(text);
    kept.giveBack(frames);
  }
  try {
    for (let frames = await takeBatch(input, framing); frames; frames = await takeBatch(input, framing)) {
      const text = delegate(sent.copyOf(frames));
      // An error is thrown when its batch's turn comes, so that timing does not decide which is reported.
      text.catch(() => undefined);
      if (started.push({ frames: kept.copyOf(frames), text }) >= batchesAtOnce) yield* finishOldest();
    }
    while (started.length > 0) yield* finishOldest();
  } finally {
    await Promise.allSettled(started.map(({ text }) => text));
  }
  yield* codecOf({ compression }).lend(section(source, input.position, source.size - input.position), MiB);
}
