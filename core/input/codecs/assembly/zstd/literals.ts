// A compressed block's first section: the bytes of its text that no match gives.
import { moveTo, position, take } from "../bits";
import { COPY_SLACK } from "../matches";
import { MAX_BLOCK_BYTES } from "./codes";
import { decodeFourStreams, decodeOneStream, takeCode } from "./huffman";

// How they are stored. The fourth way uses the last code again.
const RAW: u32 = 0;
const RUN: u32 = 1;
const NEW_CODE: u32 = 2;

const area: usize = memory.data(MAX_BLOCK_BYTES + COPY_SLACK, 16);

export let literals: usize = 0;
export let literalCount: u32 = 0;
let hasCode = false;

export function forgetCode(): void {
  hasCode = false;
}

function takePlain(isRun: bool): bool {
  literalCount = take(1) === 0 ? take(5) : take(1) === 0 ? take(12) : take(20);
  if (literalCount > <u32>MAX_BLOCK_BYTES) return false;
  literals = isRun ? area : position >> 3;
  if (isRun) memory.fill(area, <u8>take(8), literalCount);
  else moveTo(position + 8 * literalCount);
  return true;
}

function takeCoded(hasNewCode: bool, blockEnd: usize): bool {
  const format = take(2);
  const sizeBits: u32 = format < 2 ? 10 : format === 2 ? 14 : 18;
  literals = area;
  literalCount = take(sizeBits);
  const bytes = take(sizeBits);
  const end: usize = (position >> 3) + bytes;
  if (literalCount > <u32>MAX_BLOCK_BYTES || end > blockEnd) return false;
  if (hasNewCode) hasCode = takeCode();
  if (!hasCode) return false;
  const start: usize = position >> 3;
  moveTo(8 * <u32>end);
  return format === 0
    ? decodeOneStream(start, end, area, literalCount)
    : decodeFourStreams(start, end, area, literalCount);
}

/** Returns whether the section at the position is valid, and leaves room for the next. */
export function takeLiterals(blockEnd: usize): bool {
  const way = take(2);
  const isValid = way === RAW || way === RUN ? takePlain(way === RUN) : takeCoded(way === NEW_CODE, blockEnd);
  return isValid && <usize>(position >> 3) < blockEnd;
}
