// Applies HDF5's shuffle and deflate filters to a chunk. The result is an ordinary zlib stream (RFC 1950).
import { sumOfLanes } from "../bytes";
import { finishByte, out, put, putBlock, startBits } from "./block";

/** Deflate with a window of 32 KiB, at its fastest level. */
const ZLIB_HEADER: u64 = 0x0178;
const ADLER_MODULUS: u64 = 65521;
/** The sums of this many bytes cannot overflow their lanes. */
const ADLER_BYTES: usize = 4096;

function adler32(start: usize, end: usize): u32 {
  // Of 16 bytes, the first counts 16 times in the second sum, and the last once.
  const lowWeights = i16x8(16, 15, 14, 13, 12, 11, 10, 9);
  const highWeights = i16x8(8, 7, 6, 5, 4, 3, 2, 1);
  let first: u64 = 1;
  let second: u64 = 0;
  let at = start;
  while (at + 16 <= end) {
    const stop = at + min(ADLER_BYTES, (end - at) & ~15);
    let sums = i32x4.splat(0);
    let earlierSums = sums;
    let weighted = sums;
    second += first * (stop - at);
    for (; at < stop; at += 16) {
      const bytes = v128.load(at);
      earlierSums = i32x4.add(earlierSums, sums);
      sums = i32x4.add(sums, i32x4.extadd_pairwise_i16x8_u(i16x8.extadd_pairwise_i8x16_u(bytes)));
      weighted = i32x4.add(weighted, i32x4.dot_i16x8_s(i16x8.extend_low_i8x16_u(bytes), lowWeights));
      weighted = i32x4.add(weighted, i32x4.dot_i16x8_s(i16x8.extend_high_i8x16_u(bytes), highWeights));
    }
    first = (first + sumOfLanes(sums)) % ADLER_MODULUS;
    second = (second + 16 * sumOfLanes(earlierSums) + sumOfLanes(weighted)) % ADLER_MODULUS;
  }
  for (; at < end; at++) {
    first += load<u8>(at);
    second += first;
  }
  return <u32>(((second % ADLER_MODULUS) << 16) | (first % ADLER_MODULUS));
}

/** Writes the bytes at even offsets, and then those at odd ones. */
function separateBytes(start: usize, length: usize, target: usize): void {
  const lowBytes = i16x8.splat(0xff);
  for (let odd: usize = 0; odd < 2; odd++) {
    const first = target + odd * (length / 2);
    for (let from = start + odd, to = first; to < first + length / 2; from += 32, to += 16)
      v128.store(
        to,
        i8x16.narrow_i16x8_u(v128.and(v128.load(from), lowBytes), v128.and(v128.load(from, 16), lowBytes)),
      );
  }
}

/**
 * Puts every element's first byte first, then every element's second, and so on. That takes one pass for each halving of
 * the width, back and forth between the two areas. Returns the area that has the result.
 */
function shuffle(start: usize, length: usize, width: usize, spare: usize): usize {
  if (width === 1) return start;
  separateBytes(start, length, spare);
  return shuffle(spare, length, width / 2, start);
}

/**
 * Writes the filtered chunk at `target`, and returns its end. The chunk itself is overwritten.
 * @param width a power of two, if it `shuffles`
 * @param scratch has room for three times the chunk
 */
export function deflateChunk(
  chunk: usize,
  length: usize,
  width: usize,
  shuffles: bool,
  scratch: usize,
  target: usize,
): usize {
  const start = shuffles ? shuffle(chunk, length, width, scratch) : chunk;
  const end = start + length;
  // Each byte of a shuffled element has statistics of its own, and so gets a block of its own.
  const blockBytes = shuffles ? length / width : length;
  startBits(target);
  put(ZLIB_HEADER, 16);
  for (let at = start; at < end; at += blockBytes)
    putBlock(at, at + blockBytes, shuffles ? 1 : width, scratch + length, at + blockBytes === end);
  finishByte();
  put(bswap(adler32(start, end)), 32);
  return out;
}
