// Unpacks the blocks of a Zstandard frame (RFC 8878), one at a time, from the input area into the window.
import { moveTo } from "../bits";
import { addToChecksum, startChecksum } from "./checksum";
import { COMPRESSED_BLOCK, INVALID, MAX_BLOCK_BYTES, OUT_OF_MEMORY, RAW_BLOCK, RUN_BLOCK } from "./codes";
import { forgetDistances, unpackCompressed } from "./compressed-block";
import { forgetCode } from "./literals";
import { forgetTables } from "./sequences";
import { addText, makeRoom, startWindow, textEnd } from "./window";

export { checksumAt } from "./checksum";
// The driver does not call these loops. Exporting them keeps them from being inlined, where they would share registers.
export { copySequences, resolveOffsets } from "./compressed-block";
export { takeCommonSequences } from "./sequences";
export { textEnd } from "./window";

/** Spare bytes before the input, since a damaged stream can be read backwards past its start by 11 bits per literal. */
const UNDERRUN: u32 = 2 * MAX_BLOCK_BYTES;
/** Spare bytes after the input, since a damaged header can be read past the block's end. */
const OVERRUN: u32 = 1024;

export const inputArea: usize = memory.data(UNDERRUN + MAX_BLOCK_BYTES + OVERRUN, 16) + UNDERRUN;
let hasChecksum = false;

export function startFrame(windowBytes: u32, isChecked: bool): void {
  hasChecksum = isChecked;
  startWindow(windowBytes);
  startChecksum();
  forgetCode();
  forgetTables();
  forgetDistances();
}

/**
 * Returns the length of the block's text, which ends at `textEnd`, or else INVALID or OUT_OF_MEMORY.
 * @param size as its header gives it, and at most MAX_BLOCK_BYTES
 */
export function unpackBlock(type: i32, size: u32): i32 {
  if (!makeRoom()) return OUT_OF_MEMORY;
  let length = <i32>size;
  moveTo(8 * <u32>inputArea);
  if (type === RAW_BLOCK) memory.copy(textEnd, inputArea, size);
  else if (type === RUN_BLOCK) memory.fill(textEnd, load<u8>(inputArea), size);
  else length = type === COMPRESSED_BLOCK ? unpackCompressed(inputArea + size) : INVALID;
  if (length === INVALID) return INVALID;
  if (hasChecksum) addToChecksum(textEnd, length);
  addText(length);
  return length;
}
