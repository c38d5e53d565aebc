// Whether two short cells above pairs of sentences are such a pair too, although they hold words such as `title`.
import { isMisspelling } from "../../../job/misspelling.ts";
import { isIdentifier, usesNamingWord } from "./header-votes.ts";

/** Whether two cells differ as a word and its correction do: by case, punctuation or a slip of the keys. */
export function areNearlyEqual(one: string, other: string): boolean {
  const lettersOf = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  // Names such as `text_a` and `text_b`, `en` and `es`, or `x` and `y` are meant to differ by one letter.
  const areTerse = [one, other].every((cell) => isIdentifier(cell) || cell.length < 2);
  return areTerse ? one.toLowerCase() === other.toLowerCase() : isMisspelling(lettersOf(one), lettersOf(other));
}

/** Two phrases that end in the same word, such as `Relase date` and `Publication date`, but not `Source text` and `Target text`. */
export function areOnePhrase(one: string, other: string): boolean {
  const [ours, theirs] = [one.toLowerCase().split(/\s+/), other.toLowerCase().split(/\s+/)];
  const singular = (word = ""): string => word.replace(/s$/, "");
  if (singular(ours.pop()) !== singular(theirs.pop())) return false;
  const areNames = [...ours, ...theirs].every((word) => usesNamingWord(word) || isIdentifier(word));
  return !areNames || singular(ours.join()) === singular(theirs.join());
}
