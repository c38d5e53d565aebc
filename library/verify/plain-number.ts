// Reads the usual spellings of numbers straight from bytes. Whatever it is not sure of, it leaves to `readCell`, which
// defines them all and against which it is tested. It shares neither code nor method with the kernel.

import { definitionOf } from "../../core/job/column-types.ts";
import { missing } from "../../core/job/required.ts";
import { MAX_PRINTED_DIGITS, NOISE_PLACES, type RequestedType, typeFor, type ValueRules } from "../../core/parsing.ts";

const SPACE = 0x20;
const PLUS = 0x2b;
const COMMA = 0x2c;
const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;
const LOWER_E = 0x65;
const LOWER_CASE = 0x20;

const LONGEST_CELL = 63;
/** Digits below this are exact as a float64, and a float64 gives them back. */
const SAFE_DIGITS = 1e15;
const PRINTED_DIGITS = Number(`1e${MAX_PRINTED_DIGITS}`);
const MAX_DIGITS = 1e20;
/** A little under 2 ** 63. */
const MAX_INTEGER = 9.2e18;
/** The highest power of ten that a float64 holds exactly. */
const MAX_EXACT_POWER = 22;
/** Keeps every product in `scale` far from overflow and from underflow. */
const MAX_POWER = 250;
/** `scale` errs by under 2 ** -98 of its result. A decision that is closer than this factor is left to `readCell`. */
const MARGIN = 1 + 1e-6;

/** Each power of ten from `-MAX_POWER` on is the sum of its nearest float64 and a remainder. */
const POWERS = new Float64Array(2 * MAX_POWER + 1);
const POWER_REMAINDERS = new Float64Array(POWERS.length);
for (let power = -MAX_POWER; power <= MAX_POWER; power++) {
  const unit = power < 0 ? 1n << 960n : 1n;
  const scaled = power < 0 ? unit / 10n ** BigInt(-power) : 10n ** BigInt(power);
  POWERS[power + MAX_POWER] = Number(scaled) / Number(unit);
  POWER_REMAINDERS[power + MAX_POWER] = Number(scaled - BigInt(Number(scaled))) / Number(unit);
}

const tenTo = (power: number): number => POWERS[power + MAX_POWER] ?? missing("a power of ten");

/** The first 26 bits of a float64. */
function upperHalf(value: number): number {
  const spread = 134217729 * value;
  return spread - (spread - value);
}

/** Exactly what rounding took from `a * b`, by Dekker's method. */
function errorOfProduct(a: number, b: number): number {
  const aUpper = upperHalf(a);
  const bUpper = upperHalf(b);
  const aLower = a - aUpper;
  const bLower = b - bUpper;
  return aUpper * bUpper - a * b + aUpper * bLower + aLower * bUpper + aLower * bLower;
}

/** Holds the number that was read last, so that reading makes no object. */
export class PlainNumber {
  /** The nearest float64. */
  float = 0;
  /** Whether it has neither a mark nor an exponent. It then fits int64, and is exactly `float + excess`. */
  isInteger = false;
  excess = 0;
  /** Whether the float surely gives back the digits of a number that is no integer. */
  keepsDigits = true;
  /** A key for the spelling: cells with the same key give a `FactGatherer` the same facts. A bare zero gives 0. */
  spelling = 0;
  private readonly decimal: number | undefined;
  private readonly nullValues: readonly number[];

  constructor({ decimal, nullValues }: ValueRules) {
    this.decimal = decimal?.charCodeAt(0);
    this.nullValues = nullValues.map(({ float }) => float);
  }

  /** Returns false for a cell that is no number, or may not be one. */
  read(bytes: Uint8Array, cellStart: number, cellEnd: number): boolean {
    if (cellEnd - cellStart > LONGEST_CELL) return false;
    let at = cellStart;
    let end = cellEnd;
    while (at < end && bytes[at] === SPACE) at++;
    while (at < end && bytes[end - 1] === SPACE) end--;
    const sign = bytes[at] === MINUS ? 1 : bytes[at] === PLUS ? 2 : 0;
    if (sign !== 0) at++;

    // `digits` is rounded once it passes 2 ** 53, but its last 32 bits are kept exactly.
    const start = at;
    let digits = 0;
    let lastBits = 0;
    let markAt = -1;
    for (; at < end; at++) {
      const byte = bytes[at] ?? 0;
      const digit = byte - ZERO;
      if (digit >>> 0 <= 9) {
        digits = digits * 10 + digit;
        lastBits = (Math.imul(lastBits, 10) + digit) | 0;
      } else if ((byte === POINT || byte === COMMA) && markAt < 0) markAt = at;
      else break;
    }
    const whole = (markAt < 0 ? at : markAt) - start;
    const places = markAt < 0 ? 0 : at - markAt - 1;
    const startsWithZero = bytes[start] === ZERO;
    if (whole <= 0 || (whole > 1 && startsWithZero) || digits >= MAX_DIGITS) return false;

    let spelling = sign;
    if (markAt >= 0) {
      const mark = bytes[markAt];
      if (places === 0 || mark !== (this.decimal ?? mark)) return false;
      const mayGroup = places === 3 && whole <= 3 && !startsWithZero;
      if (mark === COMMA && this.decimal === undefined && mayGroup) return false;
      spelling |= (mark === COMMA ? 4 : 0) | (startsWithZero ? 8 : 0);
      spelling |= (bytes[markAt + 1] === ZERO ? 16 : 0) | (bytes[at - 1] === ZERO ? 32 : 0);
    }

    let power = 0 - places;
    this.isInteger = markAt < 0 && at === end;
    if (at < end) {
      if (((bytes[at++] ?? 0) | LOWER_CASE) !== LOWER_E) return false;
      const isNegative = bytes[at] === MINUS;
      const isSigned = isNegative || bytes[at] === PLUS;
      if (isSigned) at++;
      if (at >= end || end - at > 3) return false;
      let exponent = 0;
      for (; at < end; at++) {
        const digit = (bytes[at] ?? 0) - ZERO;
        if (digit >>> 0 > 9) return false;
        exponent = exponent * 10 + digit;
      }
      power = isNegative ? power - exponent : power + exponent;
      spelling |= isSigned ? 64 : 128;
    }
    const nonZero = digits === 0 ? 0 : 1 << 20;
    this.spelling = nonZero | (this.isInteger ? spelling : spelling | (whole << 8) | (places << 14));

    if (digits < SAFE_DIGITS && Math.abs(power) <= MAX_EXACT_POWER) {
      this.float = power < 0 ? digits / tenTo(0 - power) : digits * tenTo(power);
      this.excess = 0;
      this.keepsDigits = true;
    } else if (!this.scale(digits, (lastBits - (digits | 0)) | 0, power)) return false;
    if (sign === 1) {
      this.float = -this.float;
      this.excess = -this.excess;
    }
    return this.nullValues.length === 0 || !this.nullValues.includes(this.float);
  }

  /** Whether the number surely fits. */
  fits(requestedType: RequestedType): boolean {
    const { kind, range } = definitionOf(typeFor(requestedType));
    if (this.isInteger ? this.excess !== 0 : kind !== "float") return false;
    return kind !== "time" && this.float >= range[0] && this.float <= range[1];
  }

  /** Works out `(digits + correction) * 10 ** power` in pairs of floats, and returns whether its rounding is sure. */
  private scale(digits: number, correction: number, power: number): boolean {
    if (Math.abs(power) > MAX_POWER) return false;
    const factor = tenTo(power);
    const product = digits * factor;
    const remainder = POWER_REMAINDERS[power + MAX_POWER] ?? missing("a power of ten");
    const error = errorOfProduct(digits, factor) + (digits * remainder + correction * factor);
    const float = product + error;
    const excess = product - float + error;
    this.float = float;
    this.excess = excess;
    if (this.isInteger) return float < MAX_INTEGER;
    const isShort = digits < (power < -NOISE_PLACES ? PRINTED_DIGITS : SAFE_DIGITS);
    this.keepsDigits = isShort || 2 * MARGIN * Math.abs(excess) < factor;
    return float + MARGIN * excess === float;
  }
}
