// Huffman and FSE streams are read backwards, from a marker bit in their last byte down to their first bit.
// A damaged one can run past its start, which is noticed once it has been read.
import { bitsAt, moveTo, position } from "../bits";

/** The position of the marker in the stream from `start` to `end`, or 0 if it has none. */
export function markerOf(start: usize, end: usize): u32 {
  const last = <u32>load<u8>(end - 1);
  return end <= start || last === 0 ? 0 : 8 * <u32>(end - 1) + highestBit(last);
}

export function highestBit(value: u32): u32 {
  return 31 - clz(value);
}

export function takeBackwards(count: u32): u32 {
  moveTo(position - count);
  return <u32>inline.always(bitsAt(position)) & ((1 << count) - 1);
}
