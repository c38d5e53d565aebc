import { distance } from "fastest-levenshtein";

/** Whether two words are at most one edit apart, or two edits if they are long enough to be known by the rest. */
export function isMisspelling(one: string, other: string): boolean {
  const allowed = Math.min(one.length, other.length) >= 4 ? 2 : 1;
  return Math.abs(one.length - other.length) <= allowed && distance(one, other) <= allowed;
}
