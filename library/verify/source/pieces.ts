// Cuts a source's text into pieces for the threads. Each cut is a guess at a row's edge, which is confirmed later.
import { setImmediate } from "node:timers/promises";
import { BACKSLASH, CR, LF, quoteOf, type Syntax, WHITESPACE } from "../../../core/parsing.ts";

export interface Piece {
  /** In memory of its own, which can be handed to a thread. */
  readonly bytes: Uint8Array;
  readonly isLast: boolean;
  /** Whether its reader may keep its memory and write in it, up to the end of its ArrayBuffer. That saves a copy. */
  readonly isGiven?: boolean;
}

const MAX_GUESSES = 64;

/** The end of a late line that does not seem to lie inside quotes, or else of the last line, or else of the text. */
function guessCut(text: Buffer, syntax: Syntax): number {
  const lastLineEnd = text.lastIndexOf(syntax.newline);
  if (lastLineEnd < 0) return text.length;
  const quote = quoteOf(syntax).charCodeAt(0);
  const cellEnds = [CR, LF, ...Buffer.from(syntax.delimiter === WHITESPACE ? " \t" : syntax.delimiter)];
  const closesCell = (at: number): boolean =>
    cellEnds.includes(text.readUInt8(at + 1)) && text[at - 1] !== quote && text[at - 1] !== BACKSLASH;
  let lineEnd = lastLineEnd;
  for (let guess = 0; syntax.quotes !== "none" && guess < MAX_GUESSES && lineEnd > text.length / 2; guess++) {
    const lastQuote = text.lastIndexOf(quote, lineEnd);
    if (lastQuote < 0 || closesCell(lastQuote)) return lineEnd + 1;
    lineEnd = text.lastIndexOf(syntax.newline, lastQuote);
  }
  return lastLineEnd + 1;
}

/** Yields the text from `dataStart` on, in one piece at least. The cuts do not depend on how the chunks arrive. */
export async function* piecesOf(
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>,
  { dataStart, syntax }: { readonly dataStart: number; readonly syntax: Syntax },
  pieceBytes: number,
): AsyncGenerator<Piece> {
  let text = Buffer.allocUnsafeSlow(pieceBytes);
  let [length, toSkip] = [0, dataStart];
  for await (const chunk of chunks) {
    for (let at = toSkip; at < chunk.length; ) {
      if (length === pieceBytes) {
        const [cut, next] = [guessCut(text, syntax), Buffer.allocUnsafeSlow(pieceBytes)];
        length = text.copy(next, 0, cut);
        yield { bytes: text.subarray(0, cut), isLast: false };
        text = next;
      }
      const copied = chunk.copy(text, length, at);
      at += copied;
      length += copied;
    }
    toSkip = Math.max(0, toSkip - chunk.length);
    // Reading a file never lets the event loop turn, and threads that have answered would wait for the whole piece.
    await setImmediate();
  }
  yield { bytes: text.subarray(0, length), isLast: true };
}
