// The compressed input, as bits. A position is a byte's address times 8, plus the number of a bit in it.
// Reading may run past the input's end and return garbage. Callers check for that afterwards.

export let position: u32 = 0;

export function moveTo(bit: u32): void {
  position = bit;
}

/** The bits from `bit` on: 57 of them at least. */
export function bitsAt(bit: u32): u64 {
  return load<u64>(bit >> 3) >> (bit & 7);
}

export function take(count: u32): u32 {
  const value = <u32>inline.always(bitsAt(position)) & ((1 << count) - 1);
  position += count;
  return value;
}
