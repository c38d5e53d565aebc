// A compressed block's second section. A sequence is some literals and then a match. Its three numbers each have a table,
// and share one stream. They are read in batches, into records of four words, apart from the copying that they ask for:
// one loop for both would need more registers than there are.
import { bitsAt, moveTo, position, take } from "../bits";
import { markerOf } from "./backwards";
import { BASE_AT, ENTRY_LOG, EXTRA_MASK_AT, FseTable, NEXT_AT, STATE_MASK_AT, takeNextState, takeValue } from "./fse";

export const LITERALS_AT: u32 = 0;
export const LENGTH_AT: u32 = 4;
export const OFFSET_AT: u32 = 8;
export const RECORD_BYTES: u32 = 16;
export const BATCH_RECORDS: u32 = 256;
export const records: usize = memory.data(BATCH_RECORDS * RECORD_BYTES, 16);

// How a block gives a table. The fourth way uses the last block's again.
const USUAL: u32 = 0;
const ONE_SYMBOL: u32 = 1;
const LISTED: u32 = 2;

// From RFC 8878, sections 3.1.1.3.2.1 and 3.1.1.3.2.2.
const LITERAL_EXTRA_BITS: usize = memory.data<u8>([
  0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 3, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16,
]);
const LENGTH_EXTRA_BITS: usize = memory.data<u8>([
  0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 3,
  3, 4, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16,
]);
const OFFSET_EXTRA_BITS: usize = memory.data<u8>([
  0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31,
]);
const USUAL_LITERAL_SHARES: usize = memory.data<i16>([
  4, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3, 2, 1, 1, 1, 1, 1, -1, -1, -1, -1,
]);
const USUAL_LENGTH_SHARES: usize = memory.data<i16>([
  1, 4, 3, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
  1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, -1, -1,
]);
const USUAL_OFFSET_SHARES: usize = memory.data<i16>([
  1, 1, 1, 1, 1, 1, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1,
]);

const literalTable = new FseTable(9, 36, 0, LITERAL_EXTRA_BITS);
const lengthTable = new FseTable(9, 53, 3, LENGTH_EXTRA_BITS);
const offsetTable = new FseTable(8, 32, 1, OFFSET_EXTRA_BITS);

/** The usable bits of one load, after those that turn a state's bits into a byte offset. */
const LOADED_BITS: u32 = 57 - ENTRY_LOG;

let literalState: usize = 0;
let lengthState: usize = 0;
let offsetState: usize = 0;
let streamStart: u32 = 0;

export function forgetTables(): void {
  literalTable.log = lengthTable.log = offsetTable.log = -1;
}

export function takeSequenceCount(): u32 {
  const first = take(8);
  return first < 128 ? first : first < 255 ? ((first - 128) << 8) + take(8) : take(16) + 0x7f00;
}

function takeTable(table: FseTable, way: u32, usualShares: usize, usualSymbols: u32, usualLog: u32): bool {
  if (way === USUAL) table.define(usualShares, usualSymbols, usualLog);
  return way === ONE_SYMBOL ? table.takeSymbol() : way === LISTED ? table.takeShares() : table.log >= 0;
}

/** Takes the tables and the first states. Returns whether they are valid. */
export function startSequences(blockEnd: usize): bool {
  const ways = take(8);
  const hasTables =
    (ways & 3) === 0 &&
    takeTable(literalTable, ways >> 6, USUAL_LITERAL_SHARES, 36, 6) &&
    takeTable(offsetTable, (ways >> 4) & 3, USUAL_OFFSET_SHARES, 29, 5) &&
    takeTable(lengthTable, (ways >> 2) & 3, USUAL_LENGTH_SHARES, 53, 6);
  streamStart = position;
  const marker = markerOf(streamStart >> 3, blockEnd);
  if (!hasTables || marker === 0) return false;
  moveTo(marker);
  literalState = literalTable.takeFirstState();
  offsetState = offsetTable.takeFirstState();
  lengthState = lengthTable.takeFirstState();
  return true;
}

function valueIn(state: usize, bits: u64): u32 {
  return load<u32>(state, BASE_AT) + (<u32>bits & load<u32>(state, EXTRA_MASK_AT));
}

function stateAfter(state: usize, bits: u64): usize {
  return load<u32>(state, NEXT_AT) + (<u32>bits & load<u16>(state, STATE_MASK_AT));
}

/**
 * Fills records from `start` up to `end`, or up to a sequence that takes more bits than one load gives. Returns where
 * it stopped. It reads the same bits as `takeSequence`, from the lowest up.
 */
export function takeCommonSequences(start: usize, end: usize): usize {
  let literal = literalState;
  let length = lengthState;
  let offset = offsetState;
  let at = position - 57;
  let record = start;
  for (; record < end; record += RECORD_BYTES) {
    // Each low byte is the state's bit count, which is all that a shift uses. Each high byte is the entry's total bit
    // count.
    const offsetSizes = <u32>load<u16>(offset);
    const lengthSizes = <u32>load<u16>(length);
    const literalSizes = <u32>load<u16>(literal);
    const sizes = offsetSizes + lengthSizes + literalSizes;
    const spare = <i32>(LOADED_BITS - (sizes >> 8));
    if (spare < 0) break;
    let bits = inline.always(bitsAt(at)) >> spare;
    at -= sizes >> 8;
    let extra = (bits >> sizes) >> ENTRY_LOG;
    store<u32>(record, inline.always(valueIn(literal, extra)), LITERALS_AT);
    extra >>= (literalSizes >> 8) - literalSizes;
    store<u32>(record, inline.always(valueIn(length, extra)), LENGTH_AT);
    extra >>= (lengthSizes >> 8) - lengthSizes;
    store<u32>(record, inline.always(valueIn(offset, extra)), OFFSET_AT);
    offset = inline.always(stateAfter(offset, bits));
    bits >>= offsetSizes;
    length = inline.always(stateAfter(length, bits));
    literal = inline.always(stateAfter(literal, bits >> lengthSizes));
  }
  literalState = literal;
  lengthState = length;
  offsetState = offset;
  moveTo(at + 57);
  return record;
}

function takeSequence(record: usize, isLast: bool): void {
  store<u32>(record, takeValue(offsetState), OFFSET_AT);
  store<u32>(record, takeValue(lengthState), LENGTH_AT);
  store<u32>(record, takeValue(literalState), LITERALS_AT);
  if (isLast) return;
  literalState = takeNextState(literalState);
  lengthState = takeNextState(lengthState);
  offsetState = takeNextState(offsetState);
}

/** Fills the records up to `end`. Returns false if the stream was too short, or has bits left after the last batch. */
export function takeBatch(end: usize, isLast: bool): bool {
  const last = end - RECORD_BYTES;
  for (let record = records; record < end; record += RECORD_BYTES) {
    record = takeCommonSequences(record, last);
    takeSequence(record, isLast && record === last);
  }
  return isLast ? position === streamStart : position >= streamStart;
}
