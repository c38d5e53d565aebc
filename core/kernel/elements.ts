// Has the kernel turn a column of a row group into the output's elements, which JavaScript does several times slower.
import { KiB } from "../job/limits.ts";
import { SLACK } from "./assembly/codes.ts";
import { borrowKernel, type Exports, returnKernel } from "./instance.ts";
import { aligned } from "./records.ts";

/** Their floats stay in the processor's first cache. */
const PIECE_CELLS = 2 * KiB;

/** One of the functions in assembly/elements.ts, and the bytes of each element that it gives. */
export interface Conversion {
  readonly width: number;
  run(kernel: Exports, start: number, end: number): void;
}

export const toIntegers = (width: number): Conversion => ({
  width,
  run: (kernel, start, end) => kernel.toIntegers(start, end, width),
});

export const toGapMask: Conversion = { width: 1, run: (kernel, start, end) => kernel.toGapMask(start, end) };

export const toTimeCounts = (unitNanoseconds: number): Conversion => ({
  width: 8,
  run: (kernel, start, end) => kernel.toTimeCounts(start, end, unitNanoseconds),
});

/**
 * Writes an element for each float64 to `target`, from byte `at` on.
 * @param words where the conversion needs one, a u32 for each float
 */
export function convertFloats(
  { width, run }: Conversion,
  floats: Uint8Array,
  target: Uint8Array,
  at: number,
  words?: Uint8Array,
): void {
  const kernel = borrowKernel();
  const area = aligned(kernel.exports.freeMemory.value);
  kernel.growTo(area + 12 * PIECE_CELLS + SLACK);
  for (let done = 0, all = floats.length / 8; done < all; done += PIECE_CELLS) {
    const count = Math.min(PIECE_CELLS, all - done);
    kernel.bytes.set(floats.subarray(8 * done, 8 * (done + count)), area);
    if (words) kernel.bytes.set(words.subarray(4 * done, 4 * (done + count)), area + 8 * count);
    run(kernel.exports, area, area + 8 * count);
    kernel.bytes.copy(target, at + width * done, area, area + width * count);
  }
  returnKernel(kernel);
}
