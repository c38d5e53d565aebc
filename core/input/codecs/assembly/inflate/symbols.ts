// What deflate's symbols stand for. One code has the literals, the end of the block and the lengths of matches.
// Another has their distances. A length or a distance is its symbol's base, plus some extra bits.
import { CODE_BYTES } from "./huffman";

export const END_OF_BLOCK: u32 = 256;
export const FIRST_LENGTH: u32 = 257;
export const LITERAL_SYMBOLS: u32 = 286;
export const DISTANCE_SYMBOLS: u32 = 30;
export const LONGEST_MATCH: u32 = 258;

export const literalCode: usize = memory.data(CODE_BYTES, 16);
export const distanceCode: usize = memory.data(CODE_BYTES, 16);

export function lengthExtraBits(symbol: u32): u32 {
  const rank = symbol - FIRST_LENGTH;
  return rank < 8 || symbol === LITERAL_SYMBOLS - 1 ? 0 : (rank >> 2) - 1;
}

export function lengthBase(symbol: u32): u32 {
  if (symbol === LITERAL_SYMBOLS - 1) return LONGEST_MATCH;
  const rank = symbol - FIRST_LENGTH;
  return 3 + (rank < 8 ? rank : (4 + (rank & 3)) << lengthExtraBits(symbol));
}

export function distanceExtraBits(symbol: u32): u32 {
  return symbol < 4 ? 0 : (symbol >> 1) - 1;
}

export function distanceBase(symbol: u32): u32 {
  return 1 + (symbol < 4 ? symbol : (2 + (symbol & 1)) << distanceExtraBits(symbol));
}
