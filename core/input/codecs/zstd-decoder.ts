// Drives the decoder in assembly/zstd/.
import binary from "#decoders/zstd";
import { GiB, MiB } from "../../job/limits.ts";
import type { Cursor } from "../bytes/cursor.ts";
import { INVALID, MAX_BLOCK_BYTES, OUT_OF_MEMORY } from "./assembly/zstd/codes.ts";
import { compile } from "./compiled.ts";
import { damaged, ENDS_TOO_SOON, windowTooLong } from "./refusals.ts";
import { BLOCK_HEADER_BYTES, blockAt, type FrameHeader } from "./zstd-frames.ts";

/** What assembly/zstd/index.ts exports. Each is described where it is defined. */
interface Exports extends Readonly<Record<"inputArea" | "textEnd", { value: number }>> {
  readonly memory: WebAssembly.Memory;
  startFrame(windowBytes: number, hasChecksum: boolean): void;
  unpackBlock(type: number, size: number): number;
  checksumAt(end: number): number;
}

/** The longest that `zstd` writes, with `--long=31`. */
export const LONGEST_WINDOW_BYTES = 2 * GiB;
/** Memory never shrinks, so an instance that a long window has grown past this is not kept. */
const MAX_IDLE_BYTES = 16 * MiB;
/**
 * Short blocks are gathered into pieces of at least this size. The window keeps one block's worth of text contiguous.
 */
const LEAST_PIECE_BYTES = MAX_BLOCK_BYTES / 2;

const compiled = compile(binary);
const idle: Exports[] = [];

const invalid = (): Error => damaged("zstd", "a frame is invalid");

/** Lends the text of the frame at the cursor. A window larger than `LONGEST_WINDOW_BYTES` is treated as that size. */
export async function* unpackFrame(input: Cursor, header: FrameHeader): AsyncGenerator<Buffer> {
  const decoder = idle.pop() ?? new WebAssembly.Instance<Exports>(compiled, {}).exports;
  let [textBytes, heldBytes] = [0, 0];
  // WebAssembly gives an address past 2 GiB as a negative number.
  const held = (): Buffer => Buffer.from(decoder.memory.buffer, (decoder.textEnd.value >>> 0) - heldBytes, heldBytes);
  /** The next bytes, or undefined if the file ends first. */
  async function take(length: number): Promise<Buffer | undefined> {
    const bytes = await input.peek(length);
    input.skip(length);
    return bytes.length < length ? undefined : bytes.subarray(0, length);
  }
  /** Returns whether the file holds the frame's end. */
  async function* unpackBlocks(): AsyncGenerator<Buffer, boolean> {
    for (let fields = await take(BLOCK_HEADER_BYTES); fields; fields = await take(BLOCK_HEADER_BYTES)) {
      const { isLast, type, size, contentBytes } = blockAt(fields, 0);
      if (size > MAX_BLOCK_BYTES) throw invalid();
      const content = await take(contentBytes);
      if (content === undefined) break;
      new Uint8Array(decoder.memory.buffer, decoder.inputArea.value, content.length).set(content);
      const length = decoder.unpackBlock(type, size);
      if (length === OUT_OF_MEMORY) throw windowTooLong("zstd", decoder.memory.buffer.byteLength);
      if (length === INVALID || length > header.windowBytes) throw invalid();
      textBytes += length;
      heldBytes += length;
      if (isLast) return true;
      if (heldBytes < LEAST_PIECE_BYTES) continue;
      yield held();
      heldBytes = 0;
    }
    return false;
  }
  try {
    if (header.hasReservedFlag) throw invalid();
    input.skip(header.length);
    decoder.startFrame(Math.min(header.windowBytes, LONGEST_WINDOW_BYTES), header.checksumBytes > 0);
    const checksum = (yield* unpackBlocks()) ? await take(header.checksumBytes) : undefined;
    if (checksum && textBytes !== (header.textBytes ?? textBytes)) throw invalid();
    if (checksum?.length && checksum.readInt32LE() !== decoder.checksumAt(decoder.textEnd.value))
      throw damaged("zstd", "a checksum is wrong");
    // The text before a truncation is valid, and with `limit` it may be all that is needed.
    if (heldBytes > 0) yield held();
    if (checksum === undefined) throw damaged("zstd", ENDS_TOO_SOON);
  } finally {
    if (decoder.memory.buffer.byteLength <= MAX_IDLE_BYTES) idle.push(decoder);
  }
}
