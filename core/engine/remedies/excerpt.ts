// The rows at hand, on which remedies are tried: all of a small input, or the start of a large one and its bad row.
import { isWholeRow, type RowError } from "../../input/rows/row-errors.ts";
import { countOf, QUOTE } from "../../input/rows/syntax.ts";
import { sniffNewline } from "../../input/sniff/dialect/newline.ts";
import type { ReadHead } from "../../input/sniff/sniff.ts";
import { MiB } from "../../job/limits.ts";

export interface Excerpt {
  readonly name: string;
  readonly path?: string | undefined;
  readonly text: Buffer;
  readonly isWhole: boolean;
}

const EXCERPT_BYTES = MiB;
/** The start of a very wide table has too few lines to try anything on. */
const FEWEST_LINES = 10;
const SEARCHED_LINES = 1000;

/** The end of one of the last lines, if possible of one that lies outside quotes. */
function cutOf(head: Buffer, newline: number): number {
  const last = head.lastIndexOf(newline) + 1;
  let [cut, quotes] = [last, countOf(QUOTE, head.subarray(0, last))];
  for (let line = 0; quotes % 2 === 1 && line < SEARCHED_LINES && cut > head.length / 2; line++) {
    const start = head.lastIndexOf(newline, cut - 2) + 1;
    quotes -= countOf(QUOTE, head.subarray(start, cut));
    cut = start;
  }
  return quotes % 2 === 0 && cut > 0 ? cut : last;
}

/** Returns undefined if the input's start holds too few lines. */
export async function excerptOf(name: string, readHead: ReadHead, badRow?: RowError): Promise<Excerpt | undefined> {
  const head = await readHead(EXCERPT_BYTES);
  if (head.length < EXCERPT_BYTES) return { name, text: head, isWhole: true };
  const newline = sniffNewline(head);
  const start = head.subarray(0, cutOf(head, newline.charCodeAt(0)));
  const lines = countOf(newline.charCodeAt(0), start);
  if (lines < FEWEST_LINES) return undefined;
  const later = badRow && badRow.line > lines && isWholeRow(badRow) ? badRow.text + newline : "";
  return { name, text: Buffer.concat([start, Buffer.from(later)]), isWhole: false };
}
