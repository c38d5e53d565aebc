import { BACKSLASH, byteAt, NUL } from "./bytes";
import { CELL_LENGTH, ESCAPES_ALL, ESCAPES_QUOTES, KEEPS_DOUBTFUL_PAIRS, QUOTES_NONE } from "./codes";
import { isEscape, options, quote, quotes } from "./dialect";

/** How many NULs the last cell had. */
export let decodedNuls: u32 = 0;

let nulSymbol: u32 = 0;

/** @param bytes the three bytes of the character that stands for a NUL, low byte first */
export function setNulSymbol(bytes: u32): void {
  nulSymbol = bytes;
}

/** Whether a cell's `\\` may be two backslashes: it has a single one too, or nothing shows that it has escapes. */
function hasDoubtfulPairs(start: usize, end: usize, isQuoted: bool): bool {
  let hasEscapes = isQuoted;
  for (let at = start; at < end; at++) {
    if (byteAt(at) !== BACKSLASH) continue;
    if (!isEscape(at)) return true;
    if (byteAt(++at) === quote) hasEscapes = true;
  }
  return !hasEscapes;
}

function unescaped(byte: u32): u32 {
  if (byte === 0x74) return 0x09; // t
  if (byte === 0x6e) return 0x0a; // n
  if (byte === 0x72) return 0x0d; // r
  if (byte === 0x66) return 0x0c; // f
  if (byte === 0x62) return 0x08; // b
  if (byte === 0x76) return 0x0b; // v
  return byte === 0x30 ? NUL : byte;
}

/** Writes a special cell's text to `target`, with doubled quotes and escapes undone, and returns its length. */
export function decodeCell(start: usize, flaggedLength: u32, target: usize, keepsNuls: bool): u32 {
  const end = start + (flaggedLength & CELL_LENGTH);
  const isQuoted = quotes !== QUOTES_NONE && byteAt(start - 1) === quote;
  const quoteBytes = i8x16.splat(<i8>(isQuoted ? quote : NUL));
  const escapeBytes = i8x16.splat(<i8>(options & (ESCAPES_ALL | ESCAPES_QUOTES) ? BACKSLASH : NUL));
  const keepsPairs = (options & KEEPS_DOUBTFUL_PAIRS) !== 0 && hasDoubtfulPairs(start, end, isQuoted);
  let at = start;
  let out = target;
  decodedNuls = 0;
  while (at < end) {
    const bytes = v128.load(at);
    v128.store(out, bytes);
    const special = v128.or(
      v128.or(i8x16.eq(bytes, quoteBytes), i8x16.eq(bytes, escapeBytes)),
      i8x16.eq(bytes, i8x16.splat(0)),
    );
    const plain = min(<usize>ctz(i8x16.bitmask(special) | 0x10000), end - at);
    at += plain;
    out += plain;
    if (plain === 16 || at === end) continue;

    let byte = byteAt(at++);
    if (byte === quote) at++;
    else if (keepsPairs && byte === BACKSLASH && byteAt(at) === BACKSLASH) store<u8>(out++, <u8>byteAt(at++));
    // `\N` is a database's missing value, and stays as it is.
    else if (byte === BACKSLASH && isEscape(at - 1) && byteAt(at) !== 0x4e) byte = unescaped(byteAt(at++));
    if (byte === NUL) decodedNuls++;
    if (byte === NUL && !keepsNuls) {
      store<u32>(out, nulSymbol);
      out += 3;
    } else store<u8>(out++, <u8>byte);
  }
  return <u32>(out - target);
}
