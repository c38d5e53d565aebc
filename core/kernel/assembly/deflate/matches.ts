// Finds the repeats in a block of a chunk. Most of such a block is noise, where zlib's search is slow and finds little.
// This search looks only at the starts of elements, tries three candidates, and takes only matches that save bits.
import { byteAt, HASH_FACTOR } from "../bytes";
import { increment, word } from "./huffman";

// A match's record: u32 the address at which it starts | u16 its length | u16 its distance back
export const MATCH_LENGTH = 4;
export const MATCH_DISTANCE = 6;
export const MATCH_SIZE = 8;

const WINDOW: usize = 32768;
export const LONGEST_MATCH: u32 = 258;
/** The approximate cost in bits of a match, and of a match that continues a run of one byte. */
const MATCH_BITS: f32 = 24;
const RUN_BITS: f32 = 10;
const SHORTEST_MATCH: u32 = 4;
/** After each 2 ** this many misses in a row, the search steps further. */
const MISSES_PER_STEP = 4;

const HASH_BITS = 13;
/** Where each hash of 8 bytes, and each of 4, was last seen. */
const longTable: usize = memory.data(4 << HASH_BITS, 16);
const shortTable: usize = memory.data(4 << HASH_BITS, 16);
const sampleCounts: usize = memory.data(256 * 4, 16);
/** A prime, so that every byte of an element is sampled. */
const SAMPLE_STEP: usize = 37;

/** About how many bits a byte takes as a literal. No code is shorter than one. */
function literalBits(start: usize, end: usize): f32 {
  memory.fill(sampleCounts, 0, 256 * 4);
  let samples: f32 = 0;
  for (let at = start; at < end; at += SAMPLE_STEP, samples++) increment(sampleCounts, byteAt(at));
  let bits: f32 = 0;
  for (let byte: u32 = 0; byte < 256; byte++) {
    const share = <f32>word(sampleCounts, byte) / samples;
    if (share > 0) bits += share * max<f32>(1, -Mathf.log2(share));
  }
  return bits;
}

/** How many bytes at `at` repeat those at `earlier`, up to `maxLength`. */
function sameBytes(earlier: usize, at: usize, maxLength: u32): u32 {
  let length: u32 = 0;
  do {
    const difference = load<u64>(earlier + length) ^ load<u64>(at + length);
    if (difference) return min(maxLength, length + (<u32>ctz(difference) >> 3));
    length += 8;
  } while (length < maxLength);
  return maxLength;
}

/** Records that these bytes occur at `at`, and returns the previous address with the same hash. */
function replaceInTable(table: usize, bytes: u64, at: usize): usize {
  const entry = table + ((<usize>((bytes * HASH_FACTOR) >> (64 - HASH_BITS))) << 2);
  const earlier = load<u32>(entry);
  store<u32>(entry, at);
  return earlier;
}

/**
 * Writes the records of the matches at `records`, and returns their end.
 * @param start must be more than a window into the memory, so that an empty table entry is out of reach
 * @param step the width of an element
 */
export function findMatches(start: usize, end: usize, step: usize, records: usize): usize {
  const bits = literalBits(start, end);
  const shortest = max(SHORTEST_MATCH, <u32>(MATCH_BITS / bits) + 1);
  const shortestRun = max(SHORTEST_MATCH, <u32>(RUN_BITS / bits) + 1);
  const triesShort = step > 1 && shortest < 8;
  memory.fill(longTable, 0, 4 << HASH_BITS);
  if (triesShort) memory.fill(shortTable, 0, 4 << HASH_BITS);

  let record = records;
  let covered = start;
  let misses: usize = 0;
  for (let at = start + step; at + 8 <= end; ) {
    const bytes = load<u64>(at);
    const maxLength = min(LONGEST_MATCH, <u32>(end - at));
    let earlier = at - step;
    let length: u32 = 0;
    if (<u32>bytes === load<u32>(earlier)) length = inline.always(sameBytes(earlier, at, maxLength));
    if (length < (step > 1 ? 8 : shortestRun)) {
      earlier = inline.always(replaceInTable(longTable, bytes, at));
      length = 0;
      if (at - earlier <= WINDOW && load<u64>(earlier) === bytes)
        length = inline.always(sameBytes(earlier, at, maxLength));
      else if (triesShort) {
        earlier = inline.always(replaceInTable(shortTable, <u64>(<u32>bytes), at));
        if (at - earlier <= WINDOW) length = inline.always(sameBytes(earlier, at, maxLength));
      }
      if (length < shortest) {
        at += step * (1 + (misses++ >> MISSES_PER_STEP));
        continue;
      }
    }
    // The search may have stepped over the match's start.
    let from = at;
    for (
      ;
      from > covered && earlier > start && length < LONGEST_MATCH && byteAt(from - 1) === byteAt(earlier - 1);
      length++
    ) {
      from--;
      earlier--;
    }
    store<u32>(record, from);
    store<u16>(record, <u16>length, MATCH_LENGTH);
    store<u16>(record, <u16>(from - earlier), MATCH_DISTANCE);
    record += MATCH_SIZE;
    covered = from + length;
    misses = 0;
    if (step === 1) at = covered;
    else while (at < covered) at += step;
  }
  return record;
}
