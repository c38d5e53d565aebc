// Cuts a stream of text at rows' edges, so that threads can read the pieces with no copy of it on disk.

import { BACKSLASH, quoteOf, withoutClosingBlanks } from "../../input/rows/syntax.ts";
import { type Footer, withoutFooter } from "../../input/sniff/surroundings/footer.ts";
import { KiB } from "../../job/limits.ts";
import { bufferSource } from "../../job/source.ts";
import type { SpareBuffers } from "../../job/spare-buffers.ts";
import type { Range } from "../../kernel/request.ts";
import { AT_ROW, findRow, scanRange } from "../../kernel/scan.ts";
import type { InputTable } from "../plan/plan.ts";

/** How far a segment's last row is expected to run past the minimum size. */
const OVERSHOOT = 4 * KiB;
/** A segment's buffer has this share of room to spare, so that a wide table's last row fits too. */
const SPARE_ROOM = 1 / 8;

export interface Segment {
  readonly range: Range;
  /** In memory of its own, which can be handed to a thread. */
  readonly bytes: Uint8Array;
}

/**
 * The length of `text` without its trailing empty lines, which are not rows if the file ends there. It starts at a row.
 */
function lengthOfRows(text: Buffer, { width, syntax }: InputTable): number {
  if (width > 1) return text.length;
  const kept = withoutClosingBlanks(text, syntax);
  // That keeps the first line, even if it is empty.
  const emptyLine = syntax.newline === "\n" ? /^\r{0,2}\n?$/ : /^\r?$/;
  return kept <= 3 && emptyLine.test(text.toString("latin1", 0, kept)) ? 0 : kept;
}

/** The first row start from `from` on in `text`, which starts at a row, if more rows follow it. */
async function findCut(text: Buffer, from: number, table: InputTable): Promise<number | undefined> {
  const { syntax } = table;
  const rows = text.subarray(0, lengthOfRows(text, table));
  if (from >= rows.length) return undefined;
  const lineEnd = rows.indexOf(syntax.newline, from - 1) + 1;
  if (lineEnd === 0 || lineEnd === rows.length) return undefined;
  const before = rows.subarray(0, lineEnd);
  const isSimple =
    !(syntax.quotes !== "none" && before.includes(quoteOf(syntax))) && !(syntax.escapes && before.includes(BACKSLASH));
  if (isSimple) return lineEnd;
  const source = bufferSource(rows);
  const [state = AT_ROW] = await scanRange(source, syntax, 0, from);
  return findRow(source, syntax, from, state);
}

/**
 * Yields one segment at least. If a row never ends, the last holds enough of it for the kernel to refuse it.
 * @param chunks each needs to stay valid only until the next is asked for
 */
export async function* segments(
  chunks: AsyncIterable<Buffer>,
  table: InputTable,
  maxRowBytes: number,
  spares: SpareBuffers,
  onFooter?: (footer: Footer) => void,
): AsyncGenerator<Segment> {
  const { shardBytes, dataStart } = table;
  const maxBytes = shardBytes + maxRowBytes + 2;
  let buffer = spares.take(0);
  /** `buffer` holds the text from `offset` on, between `start` and `end`. */
  let [start, end, offset, skipped] = [0, 0, dataStart, 0];
  let enough = shardBytes + 1;

  /** Of the segment and what follows it, the shorter is copied, and the longer keeps the buffer. */
  function take(length: number): Segment {
    let bytes = buffer.subarray(start, start + length);
    start += length;
    offset += length;
    if (end - start > length) bytes = spares.copyOf(bytes);
    else {
      const room = Math.max(end - start, shardBytes) + Math.max(2 * OVERSHOOT, Math.ceil(SPARE_ROOM * shardBytes));
      const next = spares.take(end === start ? 0 : room);
      [buffer, start, end] = [next, 0, buffer.copy(next, 0, start, end)];
    }
    return { range: { from: offset - length, to: offset, state: AT_ROW }, bytes };
  }

  function append(bytes: Buffer): void {
    if (end + bytes.length > buffer.length) {
      const needed = end - start + bytes.length;
      const room =
        needed > buffer.length ? spares.take(Math.max(needed, Math.min(2 * needed, maxBytes + OVERSHOOT))) : buffer;
      [buffer, start, end] = [room, 0, buffer.copy(room, 0, start, end)];
    }
    end += bytes.copy(buffer, end);
  }

  for await (const whole of withoutFooter(chunks, table, onFooter)) {
    let chunk = whole.subarray(dataStart - skipped);
    skipped += whole.length - chunk.length;
    while (chunk.length > 0 || end - start >= enough) {
      if (end - start < enough) {
        const wanted = enough - (end - start) + OVERSHOOT;
        append(chunk.subarray(0, wanted));
        chunk = chunk.subarray(wanted);
        continue;
      }
      const cut = await findCut(buffer.subarray(start, end), shardBytes, table);
      if (cut === undefined && end - start >= maxBytes && lengthOfRows(buffer.subarray(start, end), table) >= maxBytes)
        return yield take(end - start);
      // Searching again only once there is twice as much keeps a long row's cost in proportion.
      const tried = end - start;
      const doubled = Math.min(2 * tried - shardBytes, tried < maxBytes ? maxBytes : Infinity);
      enough = cut === undefined ? doubled : shardBytes + 1;
      if (cut !== undefined) yield take(cut);
    }
  }
  yield take(lengthOfRows(buffer.subarray(start, end), table));
}
