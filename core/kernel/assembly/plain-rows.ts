// The fast loop for plain rows, whose only special bytes are delimiters and the line end. Most rows are plain. The loop
// calls no function, so that its variables stay in registers.
import { BYTE_ORDER_MARK_START, byteAt } from "./bytes";
import { CELL_SIZE, ROW_END, ROW_LINE, ROW_SIZE, ROW_START } from "./codes";
import { comment, delimiter, newline, stopsByLowBits, width } from "./dialect";
import { plainHeaderLength, plainHeaderMask, plainHeaderStart } from "./header-repeats";
import { beforeLineEnd } from "./special-cell";

/** Kept in memory, since V8 would build a constant vector afresh inside the loop. */
const LOW_BITS: usize = memory.data<u32>([0x0f0f0f0f]);

/** Where the last call stopped: the start of the first row that it did not read. */
export let plainEnd: usize = 0;

/**
 * Writes the records of up to `maxRows` rows from `from` on, and returns how many. Stops at a row that has a special
 * cell, is unfinished, blank, a comment or of the wrong width, or may have a byte-order mark or repeat the header. Up
 * to `SURPLUS_CELLS` extra cell records may have been written for that row.
 */
export function readPlainRows(
  from: usize,
  limit: usize,
  end: usize,
  rowRecord: usize,
  cellRecord: usize,
  maxRows: u32,
  line: u32,
): u32 {
  const delimiters = i8x16.splat(<i8>delimiter);
  const stopBytes = v128.load(stopsByLowBits);
  const lowBits = v128.load32_splat(LOW_BITS);
  let rowStart = from;
  let cell = cellRecord;
  let taken: u32 = 0;
  for (; taken < maxRows && rowStart < limit; taken++) {
    const first = byteAt(rowStart);
    if (first === comment || first === BYTE_ORDER_MARK_START) break;
    const lastCell = cell + (width - 1) * CELL_SIZE;
    let start = rowStart;
    let window = rowStart;
    let stops: u64 = 0;
    while (true) {
      const a = v128.load(window);
      const b = v128.load(window, 16);
      const c = v128.load(window, 32);
      const d = v128.load(window, 48);
      stops = inline.always(
        bits(
          inline.always(isStop(a, stopBytes, lowBits)),
          inline.always(isStop(b, stopBytes, lowBits)),
          inline.always(isStop(c, stopBytes, lowBits)),
          inline.always(isStop(d, stopBytes, lowBits)),
        ),
      );
      let ends = inline.always(
        bits(i8x16.eq(a, delimiters), i8x16.eq(b, delimiters), i8x16.eq(c, delimiters), i8x16.eq(d, delimiters)),
      );
      for (ends &= stops ^ (stops - 1); ends; ends &= ends - 1, cell += CELL_SIZE) {
        const at = window + <usize>ctz(ends);
        store<u32>(cell, start);
        store<u32>(cell, at - start, 4);
        start = at + 1;
      }
      if (stops || cell > lastCell) break;
      window += 64;
    }
    if (cell !== lastCell) break;
    const lineEnd = window + <usize>ctz(stops);
    if (byteAt(lineEnd) !== newline || lineEnd >= end) break;
    const textEnd = inline.always(beforeLineEnd(lineEnd, start));
    if (textEnd - rowStart < width) break;
    if (textEnd - rowStart === plainHeaderLength && (load<u64>(rowStart) & plainHeaderMask) === plainHeaderStart) break;
    store<u32>(cell, start);
    store<u32>(cell, textEnd - start, 4);
    cell += CELL_SIZE;
    const record = rowRecord + taken * ROW_SIZE;
    store<u32>(record, rowStart, ROW_START);
    store<u32>(record, textEnd, ROW_END);
    // This also clears ROW_TYPE_ERROR, which follows.
    store<u64>(record, <u64>(line + taken), ROW_LINE);
    rowStart = lineEnd + 1;
  }
  plainEnd = rowStart;
  return taken;
}

function isStop(bytes: v128, stopBytes: v128, lowBits: v128): v128 {
  return i8x16.eq(bytes, i8x16.swizzle(stopBytes, v128.and(bytes, lowBits)));
}

function bits(a: v128, b: v128, c: v128, d: v128): u64 {
  return (
    <u64>(<u32>(i8x16.bitmask(a) | (i8x16.bitmask(b) << 16))) |
    ((<u64>(i8x16.bitmask(c) | (i8x16.bitmask(d) << 16))) << 32)
  );
}
