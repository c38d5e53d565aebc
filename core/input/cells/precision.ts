// Whether a float64 still holds the digits that it was read from.
import { MAX_PRINTED_DIGITS, NOISE_PLACES } from "./details.ts";

const SAFE_DIGITS = 15;
const LEAST_NORMAL = 2 ** -1022;
const MANTISSA_BITS = 52n;
/** The power of two of the last mantissa bit, in a float64 whose exponent field is 1 or 0. */
const LEAST_TWOS = -1074;

const scratch = new DataView(new ArrayBuffer(8));

/** The size of a finite float, exactly, as `mantissa` × 2 ** `twos`. */
function exactly(float: number): { mantissa: bigint; twos: number } {
  scratch.setFloat64(0, Math.abs(float));
  const bits = scratch.getBigUint64(0);
  const [exponent, fraction] = [Number(bits >> MANTISSA_BITS), BigInt.asUintN(Number(MANTISSA_BITS), bits)];
  if (exponent === 0) return { mantissa: fraction, twos: LEAST_TWOS };
  return { mantissa: fraction + (1n << MANTISSA_BITS), twos: LEAST_TWOS + exponent - 1 };
}

/** Whether `float`, printed to as many digits, gives back the number that was written as `written` × 10 ** `power`. */
export function givesDigitsBack(float: number, written: string, power: number): boolean {
  const significant = written.replace(/^0+/, "");
  const digits = significant.replace(/0+$/, "");
  const tens = power + significant.length - digits.length;
  if (digits === "") return true;
  const maxDigits = tens <= -NOISE_PLACES ? MAX_PRINTED_DIGITS : SAFE_DIGITS;
  if (Math.abs(float) >= LEAST_NORMAL && digits.length <= maxDigits) return true;

  // Everything is scaled up to whole numbers, so that the comparison is exact.
  const { mantissa, twos } = exactly(float);
  const stored = (mantissa << BigInt(Math.max(0, twos))) * 10n ** BigInt(Math.max(0, -tens));
  const lastPlace = (10n ** BigInt(Math.max(0, tens))) << BigInt(Math.max(0, -twos));
  const error = stored - BigInt(digits) * lastPlace;
  // A float that lies halfway is printed with the larger digits by some programs, and with the even ones by others.
  if (2n * error === lastPlace) return BigInt(digits) % 2n === 0n;
  if (2n * (error < 0n ? -error : error) <= lastPlace) return true;
  // Just above a power of two, the shortest digits that read back as the float are not always the nearest ones.
  return (
    Math.abs(float)
      .toExponential()
      .replace(/\.|e.*/g, "") === digits
  );
}
