// Tells whether all of some cells in a column are the same token, as where one placeholder stands for missing values.
import { SEVERAL_TOKENS } from "../../input/cells/details";
import { HASH_FACTOR } from "./bytes";

/** A hash of a cell's length and its first and last 8 bytes. It is never 0 or `SEVERAL_TOKENS`. */
export function tokenOf(start: usize, length: u32): u32 {
  const ends =
    length < 8
      ? load<u64>(start) & (((<u64>1) << (length * 8)) - 1)
      : load<u64>(start) * HASH_FACTOR + load<u64>(start + length - 8);
  return <u32>(((ends + length) * HASH_FACTOR) >> 32) | 2;
}

/** @param field one of a column's record, which holds 0, the one token so far, or `SEVERAL_TOKENS` */
export function addToken(field: usize, start: usize, length: u32): void {
  const known = load<u32>(field);
  if (known === <u32>SEVERAL_TOKENS) return;
  const token = tokenOf(start, length);
  store<u32>(field, known === 0 || known === token ? token : <u32>SEVERAL_TOKENS);
}
