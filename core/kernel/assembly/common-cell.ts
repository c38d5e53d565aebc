// Parses one number, boolean or gap in its common spellings. Any other cell is `RARE` and goes to the host, where
// input/cells/cell.ts defines every spelling.

import { LIKE_CODE, MEASURED, SURE_COMMA, WHOLE } from "../../input/cells/spellings";
import { BOOLEAN, COMMA, FRACTION, GAP, INEXACT, INTEGER, POINT, POINT_OR_GROUP } from "../../input/cells/traits";
import {
  byteAt,
  COMMA_BYTE,
  HASH_FACTOR,
  isPadding,
  LETTER_E,
  LETTER_T,
  LOWER_CASE,
  MINUS,
  PLUS,
  POINT_BYTE,
  ZERO,
} from "./bytes";
import { SPELLINGS_SHIFT } from "./codes";
import { MAX_DIGITS, nonDigits, tenTo, valueOfDigits } from "./digits";
import { scaled, surelyRoundTrips } from "./float";
import { decimalSpellings, setPlainMark } from "./plain-numbers";

export const RARE: u32 = 0;
const TRUE_WORD: u64 = 0x65757274;
const FALSE_WORD: u64 = 0x65736c6166;
const YES: u32 = 0x736579;
const NO: u32 = 0x6f6e;
const LETTER_F: u32 = 0x66;
const LETTER_N: u32 = 0x6e;
const LETTER_Y: u32 = 0x79;

/** Nonzero for each hash that a token has, so that most cells need no search among the tokens. */
const tokenHashes: usize = memory.data(256);
let tokens: usize = 0;
let tokensEnd: usize = 0;
let nullValues: usize = 0;
let nullValuesEnd: usize = 0;
/**
 * Whether some missing-value token is also a valid value, such as `-999`. Every cell is then compared with the tokens.
 */
export let checksTokensFirst = false;
export let decimalMark: u32 = 0;

// The last cell's value, as a float and as an integer.
export let float: f64 = 0;
export let integer: i64 = 0;

/**
 * @param area the missing-value tokens of up to 7 bytes, each a u64 with its length in the top byte, and after them
 *   an f64 for each token that is a number
 * @param mark the decimal mark, or 0 where either may be
 */
export function setValueRules(area: usize, tokenCount: u32, valueCount: u32, first: bool, mark: u32): void {
  tokens = area;
  nullValues = tokensEnd = area + tokenCount * 8;
  nullValuesEnd = nullValues + valueCount * 8;
  checksTokensFirst = first;
  decimalMark = mark;
  setPlainMark(mark);
  memory.fill(tokenHashes, 0, 256);
  for (let token = tokens; token < tokensEnd; token += 8) store<u8>(hashEntry(load<u64>(token)), 1);
}

function hashEntry(word: u64): usize {
  return tokenHashes + <usize>((word * HASH_FACTOR) >> 56);
}

function wordAt(start: usize, length: u32): u64 {
  return load<u64>(start) & (((<u64>1) << (length * 8)) - 1);
}

export function isToken(start: usize, length: u32): bool {
  const word = inline.always(wordAt(start, length)) | ((<u64>length) << 56);
  if (length > 7 || !load<u8>(inline.always(hashEntry(word)))) return false;
  for (let token = tokens; token < tokensEnd; token += 8) if (load<u64>(token) === word) return true;
  return false;
}

/** Whether a cell is `true` or `false`, in any case. It is true if its length is 4. */
export function isTrueOrFalse(start: usize, length: u32): bool {
  const word = inline.always(wordAt(start, length)) | select<u64>(0x20202020, 0x2020202020, length === 4);
  return <bool>(<u32>(word === select<u64>(TRUE_WORD, FALSE_WORD, length === 4)) & <u32>(length - 4 < 2));
}

function readWord(start: usize, length: u32): u32 {
  float = NaN;
  if (isToken(start, length)) return GAP;
  integer = <i64>(length === 4);
  return isTrueOrFalse(start, length) ? BOOLEAN : RARE;
}

/** Reads `t`, `f`, `y`, `n`, `yes` or `no`, in any case, as `readCommonCell` would. That has found it to be no gap. */
export function readBooleanWord(start: usize, length: u32): u32 {
  if (length - 1 > 2) return RARE;
  const word = <u32>wordAt(start, length) | (<u32>0x202020 >> (24 - 8 * length));
  integer = <i64>(word === LETTER_T || word === LETTER_Y || word === YES);
  return integer || word === LETTER_F || word === LETTER_N || word === NO ? BOOLEAN : RARE;
}

function readNumber(cellStart: usize, cellLength: u32, checksDigits: bool): u32 {
  const sign = byteAt(cellStart);
  const signs = <u32>(sign === MINUS) | <u32>(sign === PLUS);
  const start = cellStart + signs;
  const length = cellLength - signs;
  if (length >= 32) return RARE;
  const stops = inline.always(nonDigits(start, length));
  const whole = ctz(stops);
  const startsWithZero = byteAt(start) === ZERO;
  if (whole - 1 >= MAX_DIGITS || <u32>startsWithZero & <u32>(whole > 1)) return RARE;
  let digits = inline.always(valueOfDigits(start + whole, whole));
  let spellings: u32 = sign === MINUS ? MEASURED : sign === PLUS ? LIKE_CODE : 0;
  const signBit = (<u64>(sign === MINUS)) << 63;

  if (whole === length) {
    if (<i64>digits < 0) return RARE;
    const size = <f64>(<i64>digits);
    float = reinterpret<f64>(reinterpret<u64>(size) | signBit);
    integer = select<i64>(-(<i64>digits), <i64>digits, signBit);
    spellings = digits ? spellings | WHOLE : spellings & ~LIKE_CODE;
    // An integer is exact in float64 if its set bits span at most 53 places.
    return (
      (digits >> 53 && clz(digits) + ctz(digits) < 11 ? INTEGER | INEXACT : INTEGER) | (spellings << SPELLINGS_SHIFT)
    );
  }

  let traits: u32 = FRACTION;
  let at = whole;
  let power: i32 = 0;
  const mark = byteAt(start + at);
  if (mark === POINT_BYTE || mark === COMMA_BYTE) {
    const places = ctz(stops >> (at + 1));
    at += 1 + places;
    let significant = places;
    if (startsWithZero) while (significant > MAX_DIGITS && byteAt(start + at - significant) === ZERO) significant--;
    if (places === 0 || significant + (startsWithZero ? 0 : whole) > MAX_DIGITS) return RARE;
    digits = digits * inline.always(tenTo(significant)) + inline.always(valueOfDigits(start + at, significant));
    power = -(<i32>places);
    const style = inline.always(decimalSpellings(places, startsWithZero, byteAt(start + at - 1) === ZERO));
    spellings |= at < length ? MEASURED : digits ? style : style & MEASURED;
    const opensWithZero = places > 1 && byteAt(start + whole + 1) === ZERO;
    if (mark === COMMA_BYTE && (sign === MINUS || at < length || opensWithZero)) spellings |= SURE_COMMA;
    if (decimalMark) {
      if (mark !== decimalMark) return RARE;
    } else {
      const couldGroup = <u32>(places === 3) & <u32>(whole <= 3) & <u32>!startsWithZero & <u32>(at === length);
      if (mark === POINT_BYTE) traits |= select<u32>(POINT_OR_GROUP, POINT, couldGroup);
      else if (couldGroup) return RARE;
      else traits |= COMMA;
    }
  }
  if (at < length) {
    if ((byteAt(start + at++) | LOWER_CASE) !== LETTER_E || at === length) return RARE;
    const exponentSign = byteAt(start + at);
    const isSigned = exponentSign === MINUS || exponentSign === PLUS;
    if (isSigned) at++;
    if (power === 0) spellings |= isSigned ? MEASURED : LIKE_CODE;
    const count = ctz(stops >> at);
    if (count - 1 >= 3 || at + count !== length) return RARE;
    const exponent = <i32>valueOfDigits(start + length, count);
    power += exponentSign === MINUS ? -exponent : exponent;
  }
  if (!digits) spellings &= ~LIKE_CODE;
  const size = inline.always(scaled(digits, power));
  float = reinterpret<f64>(reinterpret<u64>(size) | signBit);
  return size >= 0 && (!checksDigits || inline.always(surelyRoundTrips(digits, power)))
    ? traits | (spellings << SPELLINGS_SHIFT)
    : RARE;
}

/**
 * Returns the cell's traits and spellings as one word, or `RARE`.
 * @param checksDigits whether to return `RARE` for a fraction whose digits float64 may lose
 */
export function readCommonCell(cellStart: usize, cellLength: u32, checksDigits: bool): u32 {
  let start = cellStart;
  let end = cellStart + cellLength;
  while (isPadding(byteAt(start)) && start < end) start++;
  while (isPadding(byteAt(end - 1)) && start < end) end--;
  const length = <u32>(end - start);
  if (length === 0) {
    float = NaN;
    return GAP;
  }
  if (checksTokensFirst && isToken(start, length)) return readWord(start, length);
  const traits = inline.always(readNumber(start, length, checksDigits));
  if (traits === RARE) return readWord(start, length);
  if (!checksTokensFirst) return traits;
  for (let value = nullValues; value < nullValuesEnd; value += 8) if (load<f64>(value) === float) return RARE;
  return traits;
}
