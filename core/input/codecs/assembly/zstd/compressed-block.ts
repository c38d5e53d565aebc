// Makes a compressed block's text from its literals and its sequences.
import { position } from "../bits";
import { copyMatch } from "../matches";
import { INVALID, MAX_BLOCK_BYTES } from "./codes";
import { literalCount, literals, takeLiterals } from "./literals";
import {
  BATCH_RECORDS,
  LENGTH_AT,
  LITERALS_AT,
  OFFSET_AT,
  RECORD_BYTES,
  records,
  startSequences,
  takeBatch,
  takeSequenceCount,
} from "./sequences";
import { lapBytes, reach, ringStart, textEnd } from "./window";

/** An offset up to this names one of the latest distances. A larger one is a new distance, plus this. */
const REPEATS: u32 = 3;

let latest: u32 = 0;
let second: u32 = 0;
let third: u32 = 0;

export function forgetDistances(): void {
  latest = 1;
  second = 4;
  third = 8;
}

/** Turns the records' offsets into distances. Returns the sums of their words. */
export function resolveOffsets(end: usize): v128 {
  let a = latest;
  let b = second;
  let c = third;
  let sums = i32x4.splat(0);
  for (let record = records; record < end; record += RECORD_BYTES) {
    sums = i32x4.add(sums, v128.load(record));
    const offset = load<u32>(record, OFFSET_AT);
    let distance = offset - REPEATS;
    if (offset > REPEATS) {
      c = b;
      b = a;
    } else {
      // A sequence with no literals cannot repeat the latest distance, so each choice means the next older one.
      const choice = offset + <u32>(load<u32>(record, LITERALS_AT) === 0);
      distance = select(select(a, b, choice === 1), select(c, a - 1, choice === 3), choice <= 2);
      c = select(c, b, choice <= 2);
      b = select(b, a, choice === 1);
    }
    a = distance;
    store<u32>(record, distance, OFFSET_AT);
  }
  latest = a;
  second = b;
  third = c;
  return sums;
}

/** Returns whether every match lies within the frame's text. */
export function copySequences(end: usize, from: usize, target: usize): bool {
  const first = textEnd - reach;
  const start = ringStart;
  const lap = lapBytes;
  let literal = from;
  let out = target;
  for (let record = records; record < end; record += RECORD_BYTES) {
    const count = load<u32>(record, LITERALS_AT);
    v128.store(out, v128.load(literal));
    if (count > 16)
      for (let done: u32 = 16; done < count; done += 16) v128.store(out + done, v128.load(literal + done));
    literal += count;
    out += count;
    const distance = load<u32>(record, OFFSET_AT);
    if (<usize>(distance - 1) >= out - first) return false;
    const length = load<u32>(record, LENGTH_AT);
    const source = out - distance + select<u32>(lap, 0, <usize>distance > out - start);
    inline.always(copyMatch(out, source, distance, length));
    out += length;
  }
  return true;
}

/** Puts the text of the block at the position at `textEnd`. Returns its length, or INVALID. */
export function unpackCompressed(blockEnd: usize): i32 {
  if (!takeLiterals(blockEnd)) return INVALID;
  let left = takeSequenceCount();
  if (left === 0 ? position !== 8 * <u32>blockEnd : !startSequences(blockEnd)) return INVALID;
  let copied: u32 = 0;
  let matched: u32 = 0;
  while (left > 0) {
    const count = min(left, BATCH_RECORDS);
    const end = records + count * RECORD_BYTES;
    left -= count;
    if (!takeBatch(end, left === 0)) return INVALID;
    const sums = resolveOffsets(end);
    const from = literals + copied;
    const target = textEnd + copied + matched;
    copied += i32x4.extract_lane(sums, <u8>(LITERALS_AT / 4));
    matched += i32x4.extract_lane(sums, <u8>(LENGTH_AT / 4));
    if (copied > literalCount || literalCount + matched > <u32>MAX_BLOCK_BYTES) return INVALID;
    if (!copySequences(end, from, target)) return INVALID;
  }
  memory.copy(textEnd + copied + matched, literals + copied, literalCount - copied);
  return literalCount + matched;
}
