// Tables that read the input's next bits in one step. An entry is a 32-bit word, here from its lowest bit on:
//
//              0              6           8                             16
//   literals   bits to pass │ how many │ the length of a match, or 0 │ the literals that come before the match
//   distances  bits to pass            │ the length of the code      │ the distance's base
//
// The bits to pass come first, because WebAssembly's shifts use only the lowest 6 bits of their count.
import { countOf, symbolAt } from "./huffman";
import {
  DISTANCE_SYMBOLS,
  distanceBase,
  distanceCode,
  distanceExtraBits,
  END_OF_BLOCK,
  LITERAL_SYMBOLS,
  lengthBase,
  lengthExtraBits,
  literalCode,
} from "./symbols";

export const LITERAL_BITS: u32 = 12;
export const DISTANCE_BITS: u32 = 9;
export const BITS_MASK: u32 = 0x3f;
export const COUNT_AT: u32 = 6;
export const LENGTH_MASK: u32 = 0xff00;
/** The entry for bits that a table cannot read. */
export const RARE: u32 = 0;

export const literalTable: usize = memory.data(4 << LITERAL_BITS, 16);
export const distanceTable: usize = memory.data(4 << DISTANCE_BITS, 16);
/** As `literalTable`, with one symbol in each entry. */
const singleTable: usize = memory.data(4 << LITERAL_BITS, 16);

/** The fraction of the block's symbols that are matches, estimated from their code lengths. */
export let matchShare: f32 = 0;

/** The input has a code's highest bit first. So this adds 1 at the top of `reversed`, and carries downwards. */
function nextCode(reversed: u32, length: u32): u32 {
  const highestZero = <u32>0x80000000 >> clz(~reversed & ((1 << length) - 1));
  return (reversed & (highestZero - 1)) | highestZero;
}

/** Sets every entry whose index starts with these `length` bits. */
function setEntries(table: usize, tableBits: u32, bits: u32, length: u32, entry: u32): void {
  for (let at = table + 4 * bits; at < table + (4 << tableBits); at += 4 << length) store<u32>(at, entry);
}

function literalEntry(symbol: u32, length: u32): u32 {
  return length | (1 << COUNT_AT) | (symbol << 16);
}

function enterSingle(symbol: u32, bits: u32, length: u32): void {
  if (symbol < END_OF_BLOCK) setEntries(singleTable, LITERAL_BITS, bits, length, literalEntry(symbol, length));
  if (symbol <= END_OF_BLOCK || symbol >= LITERAL_SYMBOLS) return;
  matchShare += 1 / <f32>(1 << length);
  const extraBits = lengthExtraBits(symbol);
  const total = length + extraBits;
  if (total > LITERAL_BITS) return;
  for (let extra: u32 = 0; extra < 1 << extraBits; extra++) {
    const match = (lengthBase(symbol) + extra) << 8;
    if (match <= LENGTH_MASK) setEntries(singleTable, LITERAL_BITS, bits | (extra << length), total, total | match);
  }
}

/** Joins a literal to each symbol that can follow it within the table's bits. */
function enterPairs(symbol: u32, bits: u32, length: u32): void {
  if (symbol >= END_OF_BLOCK) return;
  const literal = literalEntry(symbol, length);
  const left = LITERAL_BITS - length;
  for (let rest: u32 = 0; rest < 1 << left; rest++) {
    const next = load<u32>(4 * rest, singleTable);
    const fits = <i32>((next & BITS_MASK) - left - 1) >> 31;
    const moved = (next & 0xffff) | ((next >> 16) << 24);
    store<u32>(4 * (bits | (rest << length)), literal + (moved & fits), literalTable);
  }
}

function enterDistance(symbol: u32, bits: u32, length: u32): void {
  if (symbol >= DISTANCE_SYMBOLS) return;
  const entry = (length + distanceExtraBits(symbol)) | (length << 8) | (distanceBase(symbol) << 16);
  setEntries(distanceTable, DISTANCE_BITS, bits, length, entry);
}

function forEachCode(code: usize, longest: u32, enter: (symbol: u32, bits: u32, length: u32) => void): void {
  let bits: u32 = 0;
  let place: u32 = 0;
  for (let length: u32 = 1; length <= longest; length++) {
    for (const end = place + countOf(code, length); place < end; place++) {
      enter(symbolAt(code, place), bits, length);
      bits = nextCode(bits, length);
    }
  }
}

export function fillTables(): void {
  matchShare = 0;
  memory.fill(singleTable, <u8>RARE, 4 << LITERAL_BITS);
  forEachCode(literalCode, LITERAL_BITS, enterSingle);
  memory.copy(literalTable, singleTable, 4 << LITERAL_BITS);
  forEachCode(literalCode, LITERAL_BITS, enterPairs);
  memory.fill(distanceTable, <u8>RARE, 4 << DISTANCE_BITS);
  forEachCode(distanceCode, DISTANCE_BITS, enterDistance);
}
