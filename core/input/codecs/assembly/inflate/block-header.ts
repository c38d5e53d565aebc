// Sets up a block's two codes: the fixed ones, or those that its header lists.
import { take } from "../bits";
import {
  BAD_DISTANCE_CODES,
  BAD_HEADER_CODES,
  BAD_LITERAL_CODES,
  BAD_REPEAT,
  GOES_ON,
  NO_END_CODE,
  TOO_MANY_SYMBOLS,
} from "./codes";
import { CODE_BYTES, COMPLETE, defineCode, EMPTY, INVALID, MAX_SYMBOLS, NO_SYMBOL, takeSymbol } from "./huffman";
import { DISTANCE_SYMBOLS, distanceCode, END_OF_BLOCK, FIRST_LENGTH, LITERAL_SYMBOLS, literalCode } from "./symbols";
import { fillTables } from "./tables";

// A header lists the lengths in a third code, whose last three symbols stand for runs.
const HEADER_SYMBOLS: u32 = 19;
const REPEAT_LAST: u32 = 16;
const FEW_ZEROS: u32 = 17;
const HEADER_ORDER: usize = memory.data<u8>([16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15]);
const FIXED_DISTANCE_SYMBOLS: u32 = 32;

const headerCode: usize = memory.data(CODE_BYTES, 16);
const lengths: usize = memory.data(MAX_SYMBOLS + FIXED_DISTANCE_SYMBOLS, 16);
/**
 * Whether the tables hold the fixed codes. A file flushed after each line has many fixed blocks, which then reuse them.
 */
let holdsFixedCodes = false;

export function useFixedCodes(): void {
  if (holdsFixedCodes) return;
  for (let symbol: u32 = 0; symbol < MAX_SYMBOLS; symbol++)
    store<u8>(lengths + symbol, symbol < 144 ? 8 : symbol < 256 ? 9 : symbol < 280 ? 7 : 8);
  defineCode(literalCode, lengths, MAX_SYMBOLS);
  memory.fill(lengths, 5, FIXED_DISTANCE_SYMBOLS);
  defineCode(distanceCode, lengths, FIXED_DISTANCE_SYMBOLS);
  fillTables();
  holdsFixedCodes = true;
}

function takeLengths(count: u32): i32 {
  for (let done: u32 = 0; done < count; ) {
    const symbol = takeSymbol(headerCode);
    if (symbol < REPEAT_LAST || symbol === NO_SYMBOL) {
      store<u8>(lengths + done++, symbol === NO_SYMBOL ? 0 : symbol);
      continue;
    }
    const run: u32 = symbol === REPEAT_LAST ? 3 + take(2) : symbol === FEW_ZEROS ? 3 + take(3) : 11 + take(7);
    if (done + run > count || (symbol === REPEAT_LAST && done === 0)) return BAD_REPEAT;
    const length = symbol === REPEAT_LAST ? load<u8>(lengths + done - 1) : 0;
    for (const end = done + run; done < end; done++) store<u8>(lengths + done, length);
  }
  return GOES_ON;
}

/** Accepts the same sets of codes as zlib. */
export function takeListedCodes(): i32 {
  holdsFixedCodes = false;
  const literals = FIRST_LENGTH + take(5);
  const distances: u32 = 1 + take(5);
  const listed: u32 = 4 + take(4);
  if (literals > LITERAL_SYMBOLS || distances > DISTANCE_SYMBOLS) return TOO_MANY_SYMBOLS;
  for (let at: u32 = 0; at < HEADER_SYMBOLS; at++)
    store<u8>(lengths + load<u8>(HEADER_ORDER + at), at < listed ? take(3) : 0);
  const fullness = defineCode(headerCode, lengths, HEADER_SYMBOLS);
  if (fullness !== COMPLETE && fullness !== EMPTY) return BAD_HEADER_CODES;
  const status = takeLengths(literals + distances);
  if (status !== GOES_ON) return status;
  if (load<u8>(lengths + END_OF_BLOCK) === 0) return NO_END_CODE;
  if (defineCode(literalCode, lengths, literals) === INVALID) return BAD_LITERAL_CODES;
  if (defineCode(distanceCode, lengths + literals, distances) === INVALID) return BAD_DISTANCE_CODES;
  fillTables();
  return GOES_ON;
}
