// Inflates a deflate stream (RFC 1951) from the input area into the output area. It can stop after any symbol.

import { moveTo, position, take } from "../bits";
import { COPY_SLACK, copyMatch } from "../matches";
import { takeListedCodes, useFixedCodes } from "./block-header";
import {
  AREA_BYTES,
  BAD_BLOCK_TYPE,
  BAD_DISTANCE,
  BAD_LITERAL,
  BAD_STORED_LENGTH,
  ENDED,
  GOES_ON,
  NEEDS_INPUT,
  OUTPUT_FULL,
  TOO_FAR_BACK,
} from "./codes";
import { inflateCommonSymbols } from "./common-symbols";
import { takeSymbol } from "./huffman";
import {
  DISTANCE_SYMBOLS,
  distanceBase,
  distanceCode,
  distanceExtraBits,
  END_OF_BLOCK,
  LITERAL_SYMBOLS,
  LONGEST_MATCH,
  lengthBase,
  lengthExtraBits,
  literalCode,
} from "./symbols";

export { foldedArea, foldForCrc } from "./crc";

/** How far back a match can reach. */
const WINDOW_BYTES: u32 = 32 * 1024;
/**
 * Spare bytes after the input, more than a block header. A truncated header is read in full before the cut is noticed.
 */
const INPUT_SLACK: u32 = 1024;

export const inputArea: usize = memory.data(AREA_BYTES + INPUT_SLACK, 16);
const window: usize = memory.data(WINDOW_BYTES + AREA_BYTES + LONGEST_MATCH + COPY_SLACK, 16);
export const outputArea: usize = window + WINDOW_BYTES;

// A block's types, and then the state between blocks.
const STORED: u32 = 0;
const FIXED: u32 = 1;
const DYNAMIC: u32 = 2;
const NO_BLOCK: u32 = 3;

/** The first byte of the input that is not used up. */
export let inputAt: usize = 0;
let usedBits: u32 = 0;
export let outputEnd: usize = outputArea;
/** The earliest byte that a match may copy: the stream's first byte of text, or the window's start if that is later. */
let first: usize = outputArea;
let block = NO_BLOCK;
let isLastBlock = false;
let storedBytes: u32 = 0;

/** The new stream's text will follow what is in the output area. */
export function startStream(): void {
  first = outputEnd;
  usedBits = 0;
  block = NO_BLOCK;
  isLastBlock = false;
}

/** Empties the output area, and keeps the end of its text in the window. */
export function clearOutput(): void {
  const kept = min(<usize>WINDOW_BYTES, outputEnd - first);
  first = outputArea - kept;
  memory.copy(first, outputEnd - kept, kept);
  outputEnd = outputArea;
}

function takeStoredLength(): i32 {
  take(-position & 7);
  storedBytes = take(16);
  return (storedBytes ^ take(16)) === 0xffff ? GOES_ON : BAD_STORED_LENGTH;
}

function takeHeader(inputEnd: u32): i32 {
  const isLast = take(1) === 1;
  const type = take(2);
  if (type === FIXED) useFixedCodes();
  const status =
    type === STORED
      ? takeStoredLength()
      : type === DYNAMIC
        ? takeListedCodes()
        : type === FIXED
          ? GOES_ON
          : BAD_BLOCK_TYPE;
  if (position > inputEnd) return NEEDS_INPUT;
  block = type;
  isLastBlock = isLast;
  return status;
}

function copyStored(inputEnd: u32, limit: usize): i32 {
  const length = min(storedBytes, min((inputEnd - position) >> 3, <u32>(limit - outputEnd)));
  if (length === 0 && storedBytes > 0) return NEEDS_INPUT;
  memory.copy(outputEnd, position >> 3, length);
  moveTo(position + 8 * length);
  outputEnd += length;
  storedBytes -= length;
  if (storedBytes === 0) block = NO_BLOCK;
  return GOES_ON;
}

function inflateMatch(inputEnd: u32, lengthSymbol: u32): i32 {
  const length = lengthBase(lengthSymbol) + take(lengthExtraBits(lengthSymbol));
  const symbol = takeSymbol(distanceCode);
  const distance = symbol < DISTANCE_SYMBOLS ? distanceBase(symbol) + take(distanceExtraBits(symbol)) : 0;
  if (position > inputEnd) return NEEDS_INPUT;
  if (distance === 0) return BAD_DISTANCE;
  if (<usize>distance > outputEnd - first) return TOO_FAR_BACK;
  copyMatch(outputEnd, outputEnd - distance, distance, length);
  outputEnd += length;
  return GOES_ON;
}

/** Reads any symbol, with every check. */
function inflateSymbol(inputEnd: u32): i32 {
  const symbol = takeSymbol(literalCode);
  if (position > inputEnd) return NEEDS_INPUT;
  if (symbol >= LITERAL_SYMBOLS) return BAD_LITERAL;
  if (symbol > END_OF_BLOCK) return inflateMatch(inputEnd, symbol);
  if (symbol === END_OF_BLOCK) block = NO_BLOCK;
  else store<u8>(outputEnd++, symbol);
  return GOES_ON;
}

/**
 * Adds text to the output area until that reaches `limit`, which the last match may pass. Returns a status.
 * @param from `inputAt`, or where the caller has moved that byte. For a new stream, its first byte.
 */
export function inflate(from: usize, to: usize, limit: usize): i32 {
  const inputEnd = <u32>to * 8;
  moveTo(<u32>from * 8 + usedBits);
  let status = GOES_ON;
  while (status === GOES_ON) {
    if (block === FIXED || block === DYNAMIC) outputEnd = inflateCommonSymbols(inputEnd, first, outputEnd, limit);
    const before = position;
    if (block === NO_BLOCK && isLastBlock) status = ENDED;
    else if (outputEnd >= limit) status = OUTPUT_FULL;
    else if (block === NO_BLOCK) status = takeHeader(inputEnd);
    else status = block === STORED ? copyStored(inputEnd, limit) : inflateSymbol(inputEnd);
    // A header or a symbol that is cut off will be read again from its start.
    if (status === NEEDS_INPUT) moveTo(before);
  }
  if (status === ENDED) take(-position & 7);
  inputAt = position >> 3;
  usedBits = position & 7;
  return status;
}
