// Writes deflate blocks (RFC 1951): each with codes of its own, or stored as it is where that is smaller.
import { byteAt } from "../bytes";
import { buildCodes, increment, setWord, word } from "./huffman";
import { findMatches, LONGEST_MATCH, MATCH_DISTANCE, MATCH_LENGTH, MATCH_SIZE } from "./matches";

const STORED: u32 = 0;
const DYNAMIC: u32 = 2;
const MAX_STORED: usize = 65535;
const END_OF_BLOCK: u32 = 256;
const FIRST_LENGTH: u32 = 257;
const LITERALS: u32 = 286;
const DISTANCES: u32 = 30;
// The alphabet in which a block lists its codes' lengths. Its last symbol stands for 11 to 138 zeros.
const LENGTH_SYMBOLS: u32 = 19;
const MANY_ZEROS: u32 = 18;
const MIN_ZEROS: u32 = 11;
const MAX_ZEROS: u32 = 138;
const LENGTH_ORDER: usize = memory.data<u8>([16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15]);
/** Upper bounds on the bits of a block's header, and on a match's extra bits. */
const MAX_HEADER_BITS: u64 = 17 + 3 * 19 + 7 * 316;
const MAX_EXTRA_BITS: u64 = 18;

/** The literals' and lengths' entries, and then the distances'. */
const counts: usize = memory.data((LITERALS + DISTANCES) * 4, 16);
const codes: usize = memory.data((LITERALS + DISTANCES) * 4, 16);
/** Literals are counted in four tables by turns, so that one increment need not wait for the last. */
const literalCounts: usize = memory.data(4 * 256 * 4, 16);
const lengthCounts: usize = memory.data(LENGTH_SYMBOLS * 4, 16);
const lengthCodes: usize = memory.data(LENGTH_SYMBOLS * 4, 16);

/** Where the next whole byte goes, and the bits that do not fill a byte yet. */
export let out: usize = 0;
let waiting: u64 = 0;
let waitingBits: u64 = 0;

export function startBits(target: usize): void {
  out = target;
  waiting = waitingBits = 0;
}

/** Appends up to 56 bits to the output. */
export function put(value: u64, bits: u64): void {
  const all = waiting | (value << waitingBits);
  const total = waitingBits + bits;
  store<u64>(out, all);
  out += <usize>(total >> 3);
  waiting = all >> (total & 56);
  waitingBits = total & 7;
}

export function finishByte(): void {
  put(0, -waitingBits & 7);
}

function putCode(table: usize, symbol: u32): void {
  put(word(table, symbol) >> 8, word(table, symbol) & 255);
}

// A length or a distance, minus its minimum, is coded as a symbol for its top bits, and then the rest as extra bits.
function extraBits(value: u32, topBits: u32): u32 {
  return 32 - topBits - clz(value | (1 << (topBits - 1)));
}

function symbolFor(value: u32, topBits: u32): u32 {
  const extra = inline.always(extraBits(value, topBits));
  return (extra << (topBits - 1)) + (value >> extra);
}

function lengthSymbol(length: u32): u32 {
  return length === LONGEST_MATCH ? LITERALS - 1 : FIRST_LENGTH + inline.always(symbolFor(length - 3, 3));
}

function countLiterals(start: usize, end: usize): void {
  let at = start;
  for (; at + 4 <= end; at += 4) {
    inline.always(increment(literalCounts, byteAt(at)));
    inline.always(increment(literalCounts + 1024, byteAt(at + 1)));
    inline.always(increment(literalCounts + 2048, byteAt(at + 2)));
    inline.always(increment(literalCounts + 3072, byteAt(at + 3)));
  }
  for (; at < end; at++) inline.always(increment(literalCounts, byteAt(at)));
}

function countSymbols(start: usize, end: usize, records: usize, recordsEnd: usize): void {
  memory.fill(counts, 0, (LITERALS + DISTANCES) * 4);
  memory.fill(literalCounts, 0, 4 * 256 * 4);
  let at = start;
  for (let record = records; record < recordsEnd; record += MATCH_SIZE) {
    const length = <u32>load<u16>(record, MATCH_LENGTH);
    inline.always(countLiterals(at, load<u32>(record)));
    inline.always(increment(counts, inline.always(lengthSymbol(length))));
    inline.always(
      increment(counts, LITERALS + inline.always(symbolFor(<u32>load<u16>(record, MATCH_DISTANCE) - 1, 2))),
    );
    at = load<u32>(record) + length;
  }
  countLiterals(at, end);
  for (let entry: u32 = 0; entry < 4 * 256; entry++)
    setWord(counts, entry & 255, word(counts, entry & 255) + word(literalCounts, entry));
  setWord(counts, END_OF_BLOCK, 1);
}

/** Counts the symbols that list the codes' lengths, or with `writes` writes them. */
function listLengths(writes: bool): void {
  for (let entry: u32 = 0; entry < LITERALS + DISTANCES; ) {
    let zeros: u32 = 0;
    while (zeros < MAX_ZEROS && entry + zeros < LITERALS + DISTANCES && word(codes, entry + zeros) === 0) zeros++;
    const symbol = zeros >= MIN_ZEROS ? MANY_ZEROS : word(codes, entry) & 255;
    if (writes) putCode(lengthCodes, symbol);
    else increment(lengthCounts, symbol);
    if (writes && symbol === MANY_ZEROS) put(zeros - MIN_ZEROS, 7);
    entry += symbol === MANY_ZEROS ? zeros : 1;
  }
}

function putHeader(isLast: bool): void {
  memory.fill(lengthCounts, 0, LENGTH_SYMBOLS * 4);
  listLengths(false);
  buildCodes(lengthCounts, LENGTH_SYMBOLS, 7, lengthCodes);
  put(<u32>isLast | (DYNAMIC << 1), 3);
  put(LITERALS - FIRST_LENGTH, 5);
  put(DISTANCES - 1, 5);
  put(LENGTH_SYMBOLS - 4, 4);
  for (let at: u32 = 0; at < LENGTH_SYMBOLS; at++) put(word(lengthCodes, byteAt(LENGTH_ORDER + at)) & 255, 3);
  listLengths(true);
}

/** The same as calling `putCode` for each byte, with the state in locals and three codes to a store. */
function putLiterals(start: usize, end: usize): void {
  let at = start;
  let target = out;
  let bits = waiting;
  let count = waitingBits;
  for (; at + 3 <= end; at += 3) {
    const a = <u64>word(codes, byteAt(at));
    const b = <u64>word(codes, byteAt(at + 1));
    const c = <u64>word(codes, byteAt(at + 2));
    // A shift uses only the lowest 6 bits of its count, which here hold the codes' lengths.
    bits |= ((a >> 8) | ((b >> 8) << a) | ((c >> 8) << (a + b))) << count;
    count += (a + b + c) & 255;
    store<u64>(target, bits);
    target += <usize>(count >> 3);
    bits >>= count & 56;
    count &= 7;
  }
  out = target;
  waiting = bits;
  waitingBits = count;
  for (; at < end; at++) inline.always(putCode(codes, byteAt(at)));
}

function putMatch(length: u32, distance: u32): void {
  const lengthCode = <u64>word(codes, inline.always(lengthSymbol(length)));
  const lengthExtra = length === LONGEST_MATCH ? 0 : inline.always(extraBits(length - 3, 3));
  const distanceCode = <u64>word(codes, LITERALS + inline.always(symbolFor(distance - 1, 2)));
  const distanceExtra = inline.always(extraBits(distance - 1, 2));
  const first = (lengthCode >> 8) | ((<u64>((length - 3) & ((1 << lengthExtra) - 1))) << lengthCode);
  const second = (distanceCode >> 8) | ((<u64>((distance - 1) & ((1 << distanceExtra) - 1))) << distanceCode);
  const firstBits = (lengthCode & 255) + lengthExtra;
  inline.always(put(first | (second << firstBits), firstBits + (distanceCode & 255) + distanceExtra));
}

function putStored(start: usize, end: usize, isLast: bool): void {
  for (let at = start; at < end; at += MAX_STORED) {
    const length = min(MAX_STORED, end - at);
    put(<u32>(isLast && at + length === end) | (STORED << 1), 3);
    finishByte();
    put(length | ((length ^ 0xffff) << 16), 32);
    memory.copy(out, at, length);
    out += length;
  }
}

/** @param records has room for a match's record for every 4 bytes */
export function putBlock(start: usize, end: usize, step: usize, records: usize, isLast: bool): void {
  const recordsEnd = findMatches(start, end, step, records);
  countSymbols(start, end, records, recordsEnd);
  const maxBits =
    buildCodes(counts, LITERALS, 15, codes) +
    buildCodes(counts + LITERALS * 4, DISTANCES, 15, codes + LITERALS * 4) +
    MAX_EXTRA_BITS * ((recordsEnd - records) / MATCH_SIZE) +
    MAX_HEADER_BITS;
  if (maxBits >= <u64>(end - start) * 8) {
    putStored(start, end, isLast);
    return;
  }
  putHeader(isLast);
  let at = start;
  for (let record = records; record < recordsEnd; record += MATCH_SIZE) {
    const length = <u32>load<u16>(record, MATCH_LENGTH);
    if (load<usize>(record) > at) putLiterals(at, load<u32>(record));
    inline.always(putMatch(length, load<u16>(record, MATCH_DISTANCE)));
    at = load<u32>(record) + length;
  }
  putLiterals(at, end);
  putCode(codes, END_OF_BLOCK);
}
