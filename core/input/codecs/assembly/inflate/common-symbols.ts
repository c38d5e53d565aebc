// The loop in which inflating spends its time. It calls nothing, so that its state stays in registers.

import { bitsAt, moveTo, position } from "../bits";
import { copyMatch } from "../matches";
import {
  BITS_MASK,
  COUNT_AT,
  DISTANCE_BITS,
  distanceTable,
  LITERAL_BITS,
  literalTable,
  matchShare,
  RARE,
} from "./tables";

/** The most bits that one iteration consumes. It also consumes at most `LITERAL_BITS` for each byte of output. */
const TURN_BITS: u32 = LITERAL_BITS + DISTANCE_BITS + 13;
/** The loop reads from this many bits early, so that the masked bits are already a table entry's byte offset. */
const EARLY: u32 = 2;
/**
 * The distance entry used when there is no match. It consumes no bits, and points far enough back that the empty copy
 * does not wait for recent stores.
 */
const NO_MATCH: u32 = 256 << 16;
const FEW_MATCHES: f32 = 0.1;

function literalEntry(bits: u64): u32 {
  return load<u32>(<u32>bits & (((1 << LITERAL_BITS) - 1) << EARLY), literalTable);
}

function distanceEntry(bits: u64): u32 {
  return load<u32>(<u32>bits & (((1 << DISTANCE_BITS) - 1) << EARLY), distanceTable);
}

/**
 * Whether an iteration has a match is hard to predict, and a mispredicted branch costs more than an empty copy. So the
 * loop branches on it only in blocks with few matches.
 */
function inflateUpTo(first: usize, start: usize, end: usize, hasFewMatches: bool): usize {
  let at = position - EARLY;
  let out = start;
  // At least 21 loaded bits remain after an iteration. The next one's two lookups use those, without waiting for a
  // load.
  let left = inline.always(bitsAt(at));
  let entry = inline.always(literalEntry(left));
  while (out < end) {
    if (entry === RARE) break;
    const bits = inline.always(bitsAt(at)) >> entry;
    store<u16>(out, entry >> 16);
    const target = out + ((entry >> COUNT_AT) & 3);
    const length = <u32>(<u8>(entry >> 8));
    if (hasFewMatches && length === 0) {
      at += entry & BITS_MASK;
      left = bits;
      entry = inline.always(literalEntry(left));
      out = target;
      continue;
    }
    const found = select<u32>(inline.always(distanceEntry(left >> entry)), NO_MATCH, length);
    const distance = (found >> 16) + (((<u32>bits >> EARLY) & ((1 << found) - 1)) >> (found >> 8));
    if (<usize>(distance - 1) >= target - first) break;
    at += (entry + found) & BITS_MASK;
    left = bits >> found;
    entry = inline.always(literalEntry(left));
    inline.always(copyMatch(target, target - distance, distance, length));
    out = target + length;
  }
  moveTo(at + EARLY);
  return out;
}

/**
 * Inflates until the output reaches `limit`, the input may be running out, or a symbol is rare or wrong. That symbol is
 * left unread. Returns where the output ends.
 * @param first the earliest byte that a match may copy
 */
export function inflateCommonSymbols(inputEnd: u32, first: usize, start: usize, limit: usize): usize {
  if (position + TURN_BITS > inputEnd) return start;
  // One test serves for the ends of both the output and the input.
  const end = min(limit, start + (inputEnd - position - TURN_BITS) / LITERAL_BITS);
  return matchShare < FEW_MATCHES
    ? inline.always(inflateUpTo(first, start, end, true))
    : inline.always(inflateUpTo(first, start, end, false));
}
