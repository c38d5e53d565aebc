// Parses a list of text that has no escapes: quoted elements in brackets, or elements with no brackets.
import { COMMA_IN_LIST, SPACE_BEFORE_COMMA, SPACE_IN_LIST } from "../../input/cells/details";
import { APOSTROPHE, BACKSLASH, byteAt, COMMA_BYTE, isPadding, QUOTE } from "./bytes";
import { LIST_RARE, VALUE_DETAILS, VALUE_UNIT } from "./codes";

/** As in job/column-types.ts. */
export const MAX_ELEMENTS = 1 << 20;
export const BRACKET: u32 = 0x5b;
export const BRACE: u32 = 0x7b;
/** Each of those two is closed by the byte that is this much greater. */
export const TO_CLOSER: u32 = 2;

export function isBlank(byte: u32): bool {
  return isPadding(byte) || byte === 0x0a || byte === 0x0d;
}

export function afterBlanks(start: usize, end: usize): usize {
  let at = start;
  while (at < end && isBlank(byteAt(at))) at++;
  return at;
}

// The list that is being read: where its elements' ends go, how many it has, and the column's text.
let ends: usize = 0;
let found: i32 = 0;
let text: usize = 0;
let textBytes: u32 = 0;

function addElement(start: usize, end: usize): void {
  for (let at = start; at < end; at += 16) v128.store(text + textBytes + (at - start), v128.load(at));
  textBytes += <u32>(end - start);
  store<u32>(ends + found++ * 4, textBytes);
}

/** Returns false if the host must read the list. */
function readQuoted(start: usize, end: usize, takesApostrophes: bool): bool {
  for (let at = afterBlanks(start, end); at < end && found <= MAX_ELEMENTS; ) {
    const quote = byteAt(at++);
    if (quote !== QUOTE && !(quote === APOSTROPHE && takesApostrophes)) return false;
    const first = at;
    while (at < end && byteAt(at) !== quote && byteAt(at) !== BACKSLASH) at++;
    if (at === end || byteAt(at) === BACKSLASH) return false;
    addElement(first, at);
    at = afterBlanks(at + 1, end);
    if (at === end) break;
    if (byteAt(at) !== COMMA_BYTE) return false;
    at = afterBlanks(at + 1, end);
    if (at === end) return false;
  }
  return true;
}

/** Returns the cell's details. */
function readBare(start: usize, end: usize, cutsAtSpaces: bool): u32 {
  let details: u32 = 0;
  let first = start;
  let last = start;
  /** The last byte that was no blank. */
  let previous: u32 = 0;
  for (let at = start; at < end && found <= MAX_ELEMENTS; at++) {
    const byte = byteAt(at);
    if (isBlank(byte)) {
      if (cutsAtSpaces && last > first) addElement(first, last);
      if (cutsAtSpaces || last === first) first = last = at + 1;
      continue;
    }
    const followsBlank = at > start && isBlank(byteAt(at - 1));
    if (byte === COMMA_BYTE) details |= COMMA_IN_LIST | (followsBlank ? SPACE_BEFORE_COMMA : 0);
    else if (followsBlank && previous !== COMMA_BYTE) details |= SPACE_IN_LIST;
    previous = byte;
    if (byte === COMMA_BYTE && !cutsAtSpaces) {
      addElement(first, last);
      first = at + 1;
    }
    last = at + 1;
  }
  addElement(first, last);
  return details;
}

/** Stores a list as the host's `readRareList` does, and returns its count of elements or `LIST_RARE`. */
export function readTextList(
  start: usize,
  end: usize,
  cutsAtSpaces: bool,
  target: usize,
  columnText: usize,
  textBefore: u32,
  value: usize,
): i32 {
  ends = target;
  found = 0;
  text = columnText;
  textBytes = textBefore;
  const opener = byteAt(start);
  if (opener !== BRACKET && opener !== BRACE) store<u32>(value, readBare(start, end, cutsAtSpaces), VALUE_DETAILS);
  else if (byteAt(end - 1) !== opener + TO_CLOSER || !readQuoted(start + 1, end - 1, opener === BRACKET))
    return LIST_RARE;
  store<u32>(value, textBytes - textBefore, VALUE_UNIT);
  return found;
}
