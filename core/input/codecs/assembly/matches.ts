/** A copy may write this far past its end. */
export const COPY_SLACK: u32 = 16;

/**
 * For each distance under 16: the SIMD shuffle that repeats that many bytes, and the most bytes that are whole repeats.
 */
const patterns: usize = memory.data(16 * 16, 16);
const strides: usize = memory.data(16);
for (let distance: u32 = 1; distance < 16; distance++) {
  for (let lane: u32 = 0; lane < 16; lane++) store<u8>(patterns + 16 * distance + lane, lane % distance);
  store<u8>(strides + distance, 16 - (16 % distance));
}

/** Writes `length` bytes at `target`, each a copy of the byte `distance` before it in the text, from `source` on. */
export function copyMatch(target: usize, source: usize, distance: u32, length: u32): void {
  if (distance >= 16) {
    v128.store(target, v128.load(source));
    for (let done: u32 = 16; done < length; done += 16) v128.store(target + done, v128.load(source + done));
  } else {
    const repeats = i8x16.swizzle(v128.load(source), v128.load(16 * distance, patterns));
    const stride = <u32>load<u8>(distance, strides);
    for (let done: u32 = 0; done < length; done += stride) v128.store(target + done, repeats);
  }
}
