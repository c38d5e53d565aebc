// Detects quotes that are misplaced in CSV but valid in another dialect. input/rows/quote-signs.ts has the same rules.
import { BACKSLASH, byteAt, CR, SPACE } from "./bytes";
import { delimiter, lineEndAt, newline, quote } from "./dialect";

/** Whether the cell at `start` is a quoted one after its opening spaces, and closes on the same line. */
export function isSpacedQuote(start: usize): bool {
  let at = start;
  while (byteAt(at) === SPACE) at++;
  if (at === start || byteAt(at) !== quote) return false;
  for (at++; byteAt(at) !== newline; at++) {
    if (byteAt(at) !== quote) continue;
    if (byteAt(at + 1) === delimiter || lineEndAt(at + 1)) return true;
    if (byteAt(at - 1) === BACKSLASH) continue;
    if (byteAt(++at) !== quote) return false;
  }
  return false;
}

/** Whether some quote in a row follows a backslash, and every other stands at the edge of a cell. */
export function hasEscapedQuotes(start: usize, end: usize): bool {
  let isEscaped = false;
  for (let at = start; at < end; at++) {
    if (byteAt(at) !== quote) continue;
    if (at > start && byteAt(at - 1) === BACKSLASH) {
      isEscaped = true;
      continue;
    }
    let before = at;
    while (before > start && byteAt(before - 1) === SPACE) before--;
    const opens = before === start || byteAt(before - 1) === delimiter || byteAt(before - 1) === newline;
    const after = byteAt(at + 1);
    if (!opens && after !== delimiter && after !== newline && after !== CR) return false;
  }
  return isEscaped;
}
