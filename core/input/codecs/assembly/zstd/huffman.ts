// The Huffman code of a block's literals. A block lists a weight for each byte, and each step of weight doubles the
// byte's share of the table. An entry is the code's length, and then the byte.
import { bitsAt, moveTo, position, take } from "../bits";
import { highestBit, markerOf } from "./backwards";
import { FseTable, takeNextState, takeValue } from "./fse";

const LONGEST_CODE: u32 = 11;
/** The last byte's weight is not listed, since it follows from the others. */
const MAX_LISTED: u32 = 255;
/** A weight list's first byte counts 4-bit weights if it is at least this, and otherwise the bytes of an FSE stream. */
const PLAIN_LIST: u32 = 128;
/** How many codes always fit in the bits of one load. */
const CODES_PER_LOAD: u32 = 5;
const SIZES_BYTES: u32 = 6;

const table: usize = memory.data(2 << LONGEST_CODE, 16);
const weights: usize = memory.data(MAX_LISTED + 1, 16);
const weightTable = new FseTable(6, LONGEST_CODE + 1, 0, memory.data(LONGEST_CODE + 1));

/** Two states take turns, until one runs out of bits. Returns the number of weights, or 0. */
function takeCodedWeights(end: usize): u32 {
  if (!weightTable.takeShares()) return 0;
  const start = position;
  const marker = markerOf(start >> 3, end);
  if (marker < start + 2 * weightTable.log) return 0;
  moveTo(marker);
  let state = weightTable.takeFirstState();
  let other = weightTable.takeFirstState();
  for (let count: u32 = 0; count + 2 <= MAX_LISTED; count++) {
    store<u8>(weights + count, takeValue(state));
    const next = takeNextState(state);
    if (position < start) {
      store<u8>(weights + count + 1, takeValue(other));
      return count + 2;
    }
    state = other;
    other = next;
  }
  return 0;
}

function takeWeights(): u32 {
  const first = take(8);
  if (first < PLAIN_LIST) {
    const end = (position >> 3) + first;
    const count = takeCodedWeights(end);
    moveTo(8 * end);
    return count;
  }
  const count = first - PLAIN_LIST + 1;
  for (let at: u32 = 0; at < count; at += 2) {
    store<u8>(weights + at + 1, take(4));
    store<u8>(weights + at, take(4));
  }
  return count;
}

/** Defines the code by the weights at the position. Returns whether they are valid. */
export function takeCode(): bool {
  const listed = takeWeights();
  let total: u32 = 0;
  for (let byte: u32 = 0; byte < listed; byte++) total += (1 << (<u32>load<u8>(weights + byte))) >> 1;
  if (total === 0) return false;
  const longest = highestBit(total) + 1;
  const left: u32 = (1 << longest) - total;
  if (longest > LONGEST_CODE || popcnt(left) !== 1) return false;
  store<u8>(weights + listed, highestBit(left) + 1);
  let at = table;
  for (let weight: u32 = 1; weight <= longest; weight++) {
    const length = longest + 1 - weight;
    for (let byte: u32 = 0; byte <= listed; byte++) {
      if (<u32>load<u8>(weights + byte) !== weight) continue;
      for (const end = at + (2 << (LONGEST_CODE - length)); at < end; at += 2) store<u16>(at, length | (byte << 8));
    }
    // Some code must have the longest length.
    if (at === table) return false;
  }
  return true;
}

/** The bits below `top`, from the highest bit of a word down. */
function bitsBelow(top: u32): u64 {
  return inline.always(bitsAt(top - 57)) << 7;
}

function entryFor(bits: u64): u32 {
  return load<u16>(2 * <u32>(bits >> (64 - LONGEST_CODE)), table);
}

/** Decodes `CODES_PER_LOAD` bytes, and returns the new top. Shifts use only the lowest 6 bits of their count. */
function decodeSome(top: u32, target: usize): u32 {
  let bits = inline.always(bitsBelow(top));
  const a = inline.always(entryFor(bits));
  store<u8>(target, a >> 8);
  bits <<= a;
  const b = inline.always(entryFor(bits));
  store<u8>(target, b >> 8, 1);
  bits <<= b;
  const c = inline.always(entryFor(bits));
  store<u8>(target, c >> 8, 2);
  bits <<= c;
  const d = inline.always(entryFor(bits));
  store<u8>(target, d >> 8, 3);
  bits <<= d;
  const e = inline.always(entryFor(bits));
  store<u8>(target, e >> 8, 4);
  return top - ((a + b + c + d + e) & 0xff);
}

/** Reads the rest of the stream that starts at `start`. Returns whether it gave exactly the bytes up to `end`. */
function finishStream(start: usize, from: u32, target: usize, end: usize): bool {
  let top = from;
  for (let at = target; at < end; at++) {
    const entry = inline.always(entryFor(inline.always(bitsBelow(top))));
    store<u8>(at, entry >> 8);
    top -= entry & 0xff;
  }
  return top === 8 * <u32>start;
}

export function decodeOneStream(start: usize, end: usize, target: usize, count: u32): bool {
  const marker = markerOf(start, end);
  return marker !== 0 && finishStream(start, marker, target, target + count);
}

/**
 * The sizes of three streams come first. The four are interleaved, since within a stream each code depends on the last.
 */
export function decodeFourStreams(start: usize, end: usize, target: usize, count: u32): bool {
  const first = start + SIZES_BYTES;
  const second = first + load<u16>(start);
  const third = second + load<u16>(start, 2);
  const fourth = third + load<u16>(start, 4);
  const share = (count + 3) >> 2;
  if (fourth >= end || share * 3 > count) return false;
  let a = markerOf(first, second);
  let b = markerOf(second, third);
  let c = markerOf(third, fourth);
  let d = markerOf(fourth, end);
  if (a === 0 || b === 0 || c === 0 || d === 0) return false;
  let at = target;
  for (const last = target + count - 3 * share - CODES_PER_LOAD; at <= last; at += CODES_PER_LOAD) {
    a = inline.always(decodeSome(a, at));
    b = inline.always(decodeSome(b, at + share));
    c = inline.always(decodeSome(c, at + 2 * share));
    d = inline.always(decodeSome(d, at + 3 * share));
  }
  return (
    finishStream(first, a, at, target + share) &&
    finishStream(second, b, at + share, target + 2 * share) &&
    finishStream(third, c, at + 2 * share, target + 3 * share) &&
    finishStream(fourth, d, at + 3 * share, target + count)
  );
}
