/** Throws for a value that must exist. A missing one is a bug, and throwing is safer than going on with a default. */
export function missing(what: string): never {
  throw new Error(`internal error: ${what} is missing`);
}

/**
 * Returns a value that must exist, such as a file address or an entry of a list. A loop over cells writes
 * `?? missing(…)` itself: this function sees values of every kind, so the compiler makes it several times slower.
 */
export function required<Value>(value: Value | undefined, what: string): Value {
  return value === undefined ? missing(what) : value;
}
