// Folds a text into a few kilobytes that have the same CRC-32, several times faster than zlib computes one.
//
// x^300 + x^155 + x^117 + x^89 + 1 is a multiple of the CRC's polynomial, and stays one when x^128 is put for x. So a
// unit of 16 bytes can be dropped from a text's front, if it is XORed onto the units 145, 183, 211 and 300 places on.
import { AREA_BYTES } from "./codes";

const UNIT: u32 = 16;
const REACH: u32 = 300 * UNIT;

/** `REACH` zeros, and then the value that each unit had when it was dropped. */
const dropped: usize = memory.data(REACH + AREA_BYTES + REACH, 16);
export const foldedArea: usize = memory.data(REACH + 2 * UNIT, 16);

/** What the dropped units add to the one at `offset`. */
function carriedTo(offset: usize): v128 {
  return v128.xor(
    v128.xor(v128.load(offset, dropped), v128.load(offset, dropped + 89 * UNIT)),
    v128.xor(v128.load(offset, dropped + 117 * UNIT), v128.load(offset, dropped + 155 * UNIT)),
  );
}

/**
 * Returns the length of what it put in `foldedArea`. The CRC of that, begun with a register of zeros, is the text's.
 * @param length from `LEAST_FOLDED_BYTES` up to all that the output area can hold
 * @param register the CRC's register before the text, which is the complement of the CRC so far
 */
export function foldForCrc(text: usize, length: usize, register: u32): usize {
  const cut = (length - REACH) & ~(UNIT - 1);
  v128.store(0, v128.xor(v128.load(text), i32x4(register, 0, 0, 0)), dropped + REACH);
  for (let at: usize = UNIT; at < cut; at += UNIT)
    v128.store(at, v128.xor(v128.load(text + at), inline.always(carriedTo(at))), dropped + REACH);
  memory.fill(dropped + REACH + cut, 0, REACH + UNIT);
  for (let at = cut; at < length; at += UNIT)
    v128.store(at - cut, v128.xor(v128.load(text + at), inline.always(carriedTo(at))), foldedArea);
  return length - cut;
}
