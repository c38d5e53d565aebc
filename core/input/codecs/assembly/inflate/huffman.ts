// A canonical Huffman code, kept as RFC 1951 defines it: by how many codes have each length, and their symbols in order.
// That is quick to set up and slow to read, so common symbols are read through tables.ts.
//
//   for each length from 0 to 15, its count │ for each symbol that has a code, the symbol
import { bitsAt, moveTo, position } from "../bits";

export const LONGEST_CODE: u32 = 15;
export const MAX_SYMBOLS: u32 = 288;
export const NO_SYMBOL: u32 = MAX_SYMBOLS;
const SYMBOLS_AT: u32 = 2 * (LONGEST_CODE + 1);
export const CODE_BYTES: u32 = SYMBOLS_AT + 2 * MAX_SYMBOLS;

// Whether a set of code lengths uses all the possible codes.
export const COMPLETE: u32 = 0;
export const EMPTY: u32 = 1;
export const ONE_CODE: u32 = 2;
export const INVALID: u32 = 3;

const nextPlaces: usize = memory.data(SYMBOLS_AT, 16);

export function countOf(code: usize, length: u32): u32 {
  return load<u16>(code + 2 * length);
}

export function symbolAt(code: usize, place: u32): u32 {
  return load<u16>(code + 2 * place, SYMBOLS_AT);
}

/** @param lengths a byte for each symbol, which is 0 if it has no code */
export function defineCode(code: usize, lengths: usize, symbols: u32): u32 {
  memory.fill(code, 0, SYMBOLS_AT);
  for (let symbol: u32 = 0; symbol < symbols; symbol++) {
    const length = <u32>load<u8>(lengths + symbol);
    if (length > 0) store<u16>(code + 2 * length, countOf(code, length) + 1);
  }
  let unused: i32 = 1;
  let used: u32 = 0;
  for (let length: u32 = 1; length <= LONGEST_CODE; length++) {
    store<u16>(nextPlaces + 2 * length, used);
    used += countOf(code, length);
    unused = 2 * unused - countOf(code, length);
  }
  for (let symbol: u32 = 0; symbol < symbols; symbol++) {
    const length = <u32>load<u8>(lengths + symbol);
    if (length === 0) continue;
    const place = <u32>load<u16>(nextPlaces + 2 * length);
    store<u16>(nextPlaces + 2 * length, place + 1);
    store<u16>(code + 2 * place, symbol, SYMBOLS_AT);
  }
  if (unused === 0) return COMPLETE;
  if (used === 0) return EMPTY;
  return used === 1 && countOf(code, 1) === 1 ? ONE_CODE : INVALID;
}

/** Returns NO_SYMBOL for a bit that starts no code, which only an EMPTY or ONE_CODE code can have. */
export function takeSymbol(code: usize): u32 {
  let bits = <u32>inline.always(bitsAt(position));
  /** The index of the bits read so far among the codes of this length, if they form a code. */
  let rank: u32 = 0;
  let shorter: u32 = 0;
  for (let length: u32 = 1; length <= LONGEST_CODE; length++) {
    const count = countOf(code, length);
    rank = 2 * rank + (bits & 1);
    if (rank < count) {
      moveTo(position + length);
      return symbolAt(code, shorter + rank);
    }
    rank -= count;
    shorter += count;
    bits >>= 1;
  }
  moveTo(position + 1);
  return NO_SYMBOL;
}
