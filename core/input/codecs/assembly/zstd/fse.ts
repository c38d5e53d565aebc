// Tables for FSE, zstd's entropy code. A state is the address of an entry. The entry gives a value, as a base and some
// extra bits, and the next state, as another base and some more bits. It also stores their masks, so that the loop need
// not compute them.
//
//   state's bits │ all bits   │ state's mask │ next state's base │ extra bits' mask │ value's base
//   0              1            2              4                   8                  12
import { moveTo, position, take } from "../bits";
import { highestBit, takeBackwards } from "./backwards";

export const ALL_BITS_AT: u32 = 1;
export const STATE_MASK_AT: u32 = 2;
export const NEXT_AT: u32 = 4;
export const EXTRA_MASK_AT: u32 = 8;
export const BASE_AT: u32 = 12;
/** An entry has 2 ** 4 bytes. The state's mask is shifted by as much, so that it gives an offset. */
export const ENTRY_LOG: u32 = 4;

const LEAST_LOG: u32 = 5;
const MAX_LOG: u32 = 9;
const MAX_SYMBOLS: u32 = 53;
/** Marks a symbol whose probability is less than one state's worth. It still gets one state. */
const VERY_RARE: i32 = -1;

/** Each symbol's share of the states, as a 16-bit number. */
const listedShares: usize = memory.data(2 * MAX_SYMBOLS, 16);
const bases: usize = memory.data(4 * MAX_SYMBOLS, 16);
const nextRanks: usize = memory.data(4 * MAX_SYMBOLS, 16);
const stateSymbols: usize = memory.data(1 << MAX_LOG, 16);

/** Gives each state a symbol, in the order of RFC 8878, section 4.1.1. */
function spread(shares: usize, symbols: u32, states: u32): void {
  let common = states;
  for (let symbol: u32 = 0; symbol < symbols; symbol++) {
    const share = <i32>load<i16>(shares + 2 * symbol);
    if (share === VERY_RARE) store<u8>(stateSymbols + --common, symbol);
    store<u32>(nextRanks + 4 * symbol, abs(share));
  }
  const step = (states >> 1) + (states >> 3) + 3;
  let state: u32 = 0;
  for (let symbol: u32 = 0; symbol < symbols; symbol++) {
    for (let left = <i32>load<i16>(shares + 2 * symbol); left > 0; left--) {
      store<u8>(stateSymbols + state, symbol);
      do state = (state + step) & (states - 1);
      while (state >= common);
    }
  }
}

export function takeValue(state: usize): u32 {
  return load<u32>(state, BASE_AT) + takeBackwards(<u32>load<u8>(state, ALL_BITS_AT) - load<u8>(state));
}

export function takeNextState(state: usize): usize {
  return load<u32>(state, NEXT_AT) + (takeBackwards(load<u8>(state)) << ENTRY_LOG);
}

@unmanaged
export class FseTable {
  /** The table has 2 ** log states. Negative until it is defined. */
  log: i32 = -1;
  private readonly entries: usize;
  private readonly maxLog: u32;
  private readonly symbols: u32;
  private readonly firstValue: u32;
  private readonly extraBits: usize;

  /** @param extraBits a byte for each symbol. Each symbol's values start where those of the one before end. */
  constructor(maxLog: u32, symbols: u32, firstValue: u32, extraBits: usize) {
    this.entries = heap.alloc(1 << (maxLog + ENTRY_LOG));
    this.maxLog = maxLog;
    this.symbols = symbols;
    this.firstValue = firstValue;
    this.extraBits = extraBits;
  }

  takeFirstState(): usize {
    return this.entries + (takeBackwards(this.log) << ENTRY_LOG);
  }

  define(shares: usize, symbols: u32, log: u32): void {
    const states: u32 = 1 << log;
    const entries = this.entries;
    const extraBitsOf = this.extraBits;
    spread(shares, symbols, states);
    for (let symbol: u32 = 0, base = this.firstValue; symbol < symbols; symbol++) {
      store<u32>(bases + 4 * symbol, base);
      base += 1 << (<u32>load<u8>(extraBitsOf + symbol));
    }
    for (let state: u32 = 0; state < states; state++) {
      const symbol = <u32>load<u8>(stateSymbols + state);
      const rank = load<u32>(nextRanks + 4 * symbol);
      store<u32>(nextRanks + 4 * symbol, rank + 1);
      const stateBits = log - highestBit(rank);
      const extraBits = <u32>load<u8>(extraBitsOf + symbol);
      const entry = entries + (state << ENTRY_LOG);
      store<u8>(entry, stateBits);
      store<u8>(entry, stateBits + extraBits, ALL_BITS_AT);
      store<u16>(entry, (((<u32>1) << stateBits) - 1) << ENTRY_LOG, STATE_MASK_AT);
      store<u32>(entry, entries + (((rank << stateBits) - states) << ENTRY_LOG), NEXT_AT);
      store<u32>(entry, (1 << extraBits) - 1, EXTRA_MASK_AT);
      store<u32>(entry, load<u32>(bases + 4 * symbol), BASE_AT);
    }
    this.log = log;
  }

  /** Defines the table by the one symbol at the position. Returns whether there is such a symbol. */
  takeSymbol(): bool {
    const symbol = take(8);
    if (symbol >= this.symbols) return false;
    memory.fill(listedShares, 0, 2 * symbol);
    store<i16>(listedShares + 2 * symbol, 1);
    this.define(listedShares, symbol + 1, 0);
    return true;
  }

  /** Defines the table by the list of shares at the position. Returns whether that is valid. */
  takeShares(): bool {
    const log = LEAST_LOG + take(4);
    if (log > this.maxLog) return false;
    memory.fill(listedShares, 0, 2 * MAX_SYMBOLS);
    let symbol: u32 = 0;
    for (let left: u32 = 1 << log; left > 0; ) {
      if (symbol >= this.symbols) return false;
      const share = <i32>takeUpTo(left + 1) - 1;
      store<i16>(listedShares + 2 * symbol++, share);
      left -= abs(share);
      // A zero is followed by a count of more zeros, 2 bits at a time.
      for (let zeros: u32 = share === 0 ? 3 : 0; zeros === 3 && symbol < this.symbols; symbol += zeros) zeros = take(2);
    }
    moveTo((position + 7) & ~7);
    this.define(listedShares, symbol, log);
    return true;
  }
}

/**
 * Reads a number from 0 to `most`. For each bit pattern that `most` leaves unused, one small number takes a bit less.
 */
function takeUpTo(most: u32): u32 {
  const bits = highestBit(most);
  const unused: u32 = (2 << bits) - 1 - most;
  const low = take(bits);
  return low < unused || take(1) === 0 ? low : low + (1 << bits) - unused;
}
