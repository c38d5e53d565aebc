// The text that matches can copy from. It is a ring, which takes memory only as the text fills it.
//
// Each lap of the ring starts with a copy of the previous lap's final block. So the latest block of text is always
// contiguous, and so is every match: one that starts before the ring's start lies wholly in the previous lap.
import { MAX_BLOCK_BYTES } from "./codes";

const BLOCK: u32 = MAX_BLOCK_BYTES;
const PAGE_LOG: u32 = 16;
/** Spare bytes, since a copy may write past its end. */
const SLACK: u32 = 64;
/** The smallest window that is allocated, since each lap costs a copy. */
const LEAST_WINDOW_BYTES: u32 = 1024 * 1024;

export let ringStart: usize = 0;
/** What to add to an address before the ring's start, to find its text in the last lap. */
export let lapBytes: u32 = 0;
export let textEnd: usize = 0;
/** How far back from `textEnd` the frame's text is still there. */
export let reach: u32 = 0;
let windowBytes: u32 = 0;

export function startWindow(bytes: u32): void {
  // Nothing is allocated once the module has started, so the rest of the memory is the ring's.
  if (ringStart === 0) ringStart = heap.alloc(0) + SLACK;
  windowBytes = max(bytes, LEAST_WINDOW_BYTES);
  textEnd = ringStart;
  reach = 0;
}

/** Returns whether there is memory for another block at `textEnd`. */
export function makeRoom(): bool {
  const lapEnd = ringStart + BLOCK + windowBytes + BLOCK + SLACK;
  if (textEnd >= lapEnd) {
    memory.copy(ringStart, textEnd - BLOCK, BLOCK);
    lapBytes = <u32>(textEnd - BLOCK - ringStart);
    textEnd = ringStart + BLOCK;
  }
  const pages = <u32>memory.size();
  if (pages > pagesPast(textEnd)) return true;
  return memory.grow(min(2 * pages, pagesPast(lapEnd) + 1) - pages) >= 0;
}

function pagesPast(blockStart: usize): u32 {
  return <u32>(blockStart + BLOCK + SLACK) >> PAGE_LOG;
}

export function addText(length: u32): void {
  textEnd += length;
  reach = min(reach + length, windowBytes);
}
