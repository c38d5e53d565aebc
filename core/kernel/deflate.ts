// The kernel's own deflate, for chunks of short elements. On those it is several times as fast as zlib, and compresses
// as well.
import { KiB } from "../job/limits.ts";
import { SLACK } from "./assembly/codes.ts";
import { Kernel } from "./instance.ts";

/** The chunk must lie further into the memory than a match can reach back. */
const MIN_ADDRESS = 64 * KiB;

let kernel: Kernel | undefined;

/**
 * Returns the chunk as HDF5's filters would store it. The next call overwrites the result.
 * @param shuffles only for numbers, whose width is a power of two
 */
export function deflateElements(chunk: Uint8Array, elementBytes: number, shuffles: boolean): Uint8Array {
  kernel ??= new Kernel();
  const { exports } = kernel;
  const start = Math.max(MIN_ADDRESS, exports.freeMemory.value);
  const scratch = start + chunk.length + SLACK;
  const target = scratch + 3 * chunk.length + SLACK;
  // A block that would grow is stored as it is, which adds only a few bytes.
  kernel.growTo(target + 2 * chunk.length + SLACK);
  kernel.bytes.set(chunk, start);
  return kernel.bytes.subarray(
    target,
    exports.deflateChunk(start, chunk.length, elementBytes, shuffles, scratch, target),
  );
}
