/** Converts the whole floats from `start` up to `end` to int64, in place. A gap, which is NaN, becomes 0. */
export function toIntegers(start: usize, end: usize): void {
  for (let at = start; at < end; at += 8) store<i64>(at, <i64>load<f64>(at));
}
