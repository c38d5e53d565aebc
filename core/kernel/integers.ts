import { KiB } from "../job/limits.ts";
import { borrowKernel, returnKernel } from "./instance.ts";
import { aligned } from "./records.ts";

/** Small enough to stay in the processor's first cache. */
const PIECE_BYTES = 16 * KiB;

/** Writes whole float64s to `target`, from byte `at` on, as int64s. In JavaScript this takes three times as long. */
export function copyAsIntegers(floats: Uint8Array, target: Uint8Array, at: number): void {
  const kernel = borrowKernel();
  const area = aligned(kernel.exports.freeMemory.value);
  kernel.growTo(area + PIECE_BYTES);
  for (let done = 0; done < floats.length; done += PIECE_BYTES) {
    const piece = floats.subarray(done, done + PIECE_BYTES);
    kernel.bytes.set(piece, area);
    kernel.exports.toIntegers(area, area + piece.length);
    kernel.bytes.copy(target, at + done, area, area + piece.length);
  }
  returnKernel(kernel);
}
