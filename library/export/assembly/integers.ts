// Integers as decimal digits, eight at a time. Each function writes at `at`, and returns where the text ends.

/** The character 0, eight times. */
export const ZEROS: u64 = ((<u64>0x30303030) << 32) | 0x30303030;
export const MINUS: u8 = 0x2d;
export const EIGHT_DIGITS: u64 = 100_000_000;

/** A byte from 0 to 9 for each digit of a value below 10^8, with the first digit in the lowest byte. */
export function eightDigits(value: u32): u64 {
  // Each step halves every group of digits. A multiplication and a shift divide all the groups at once.
  const fours = <u64>(value / 10_000) | ((<u64>(value % 10_000)) << 32);
  const hundreds = ((fours * 10_486) >> 20) & 0x0000007f_0000007f;
  const twos = hundreds | ((fours - hundreds * 100) << 16);
  const tens = ((twos * 103) >> 10) & 0x000f_000f_000f_000f;
  return tens | ((twos - tens * 10) << 8);
}

function writeShort(at: usize, value: u32): usize {
  const digits = inline.always(eightDigits(value));
  // The last digit is kept even if it is 0.
  const zeros = ctz(digits | ((<u64>1) << 56)) >> 3;
  store<u64>(at, (digits | ZEROS) >> (zeros << 3));
  return at + 8 - <usize>zeros;
}

function writeLong(at: usize, value: u64): usize {
  const upper = value / EIGHT_DIGITS;
  const end = upper < EIGHT_DIGITS ? inline.always(writeShort(at, <u32>upper)) : writeLong(at, upper);
  store<u64>(end, inline.always(eightDigits(<u32>(value - upper * EIGHT_DIGITS))) | ZEROS);
  return end + 8;
}

export function writeUnsigned(at: usize, value: u64): usize {
  if (value < 10) {
    store<u8>(at, <u8>(value | ZEROS));
    return at + 1;
  }
  return value < EIGHT_DIGITS ? inline.always(writeShort(at, <u32>value)) : writeLong(at, value);
}

export function writeSigned(at: usize, value: i64): usize {
  store<u8>(at, MINUS);
  return inline.always(writeUnsigned(at + <usize>(value < 0), <u64>select<i64>(-value, value, value < 0)));
}
