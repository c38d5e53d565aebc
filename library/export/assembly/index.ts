// The formatter: writes a batch of cells as rows of TSV. This folder is AssemblyScript.
import {
  BLOCK_BYTES,
  BLOCK_COLUMNS,
  BLOCK_ENDS,
  BLOCK_GAPS,
  BLOCK_KIND,
  BLOCK_STARTS,
  BLOCK_VALUES,
  BOOLEAN,
  FLOAT32,
  FLOAT64,
  INT8,
  INT16,
  INT32,
  INT64,
  TEXT,
  UINT8,
  UINT16,
  UINT32,
} from "./codes";
import { writeFloat } from "./floats";
import { writeSigned, writeUnsigned } from "./integers";

export { powersOfTen } from "./floats";
export const freeMemory: usize = __heap_base;
/** The row that `writeRows` stopped before. */
export let nextRow: u32 = 0;
/** Whether the lines of some row so far could each be taken for a row, if its quotes were data. */
export let mayHideRows = false;
/** The tabs and line feeds inside the present row's cells. */
let innerTabs: u32 = 0;
let innerLineFeeds: u32 = 0;

const TAB: u8 = 0x09;
const LINE_FEED: u8 = 0x0a;
const RETURN: u8 = 0x0d;
const QUOTE: u8 = 0x22;
// Text, with its first byte lowest.
const BYTE_ORDER_MARK: u32 = 0xbfbbef;
const TRUE_TEXT: u64 = 0x65757274;
const FALSE_TEXT: u64 = 0x65736c6166;
const GAP_TEXT: u16 = 0x414e;

function writeQuoted(start: usize, text: usize, length: usize): usize {
  store<u8>(start, QUOTE);
  let at = start + 1;
  for (let done: usize = 0; done < length; ) {
    const bytes = v128.load(text + done);
    v128.store(at, bytes);
    const quote = <usize>ctz(i8x16.bitmask(i8x16.eq(bytes, i8x16.splat(QUOTE))));
    const most = min<usize>(16, length - done);
    const taken = min<usize>(quote + 1, most);
    const own = (1 << (<i32>taken)) - 1;
    innerTabs += popcnt(i8x16.bitmask(i8x16.eq(bytes, i8x16.splat(TAB))) & own);
    innerLineFeeds += popcnt(i8x16.bitmask(i8x16.eq(bytes, i8x16.splat(LINE_FEED))) & own);
    at += taken;
    done += taken;
    if (quote < most) store<u8>(at++, QUOTE);
  }
  store<u8>(at, QUOTE);
  return at + 1;
}

/** Quotes a cell that has a quote, a tab or a line break, or that opens with a byte-order mark, which would be skipped. */
function writeText(at: usize, text: usize, length: usize): usize {
  if ((load<u32>(text) & 0xffffff) === BYTE_ORDER_MARK && length >= 3) return writeQuoted(at, text, length);
  for (let done: usize = 0; done < length; done += 16) {
    const bytes = v128.load(text + done);
    v128.store(at + done, bytes);
    const special = i8x16.bitmask(
      v128.or(
        v128.or(i8x16.eq(bytes, i8x16.splat(QUOTE)), i8x16.eq(bytes, i8x16.splat(TAB))),
        v128.or(i8x16.eq(bytes, i8x16.splat(LINE_FEED)), i8x16.eq(bytes, i8x16.splat(RETURN))),
      ),
    );
    if (special !== 0 && done + <usize>ctz(special) < length) return writeQuoted(at, text, length);
  }
  return at + length;
}

function writeNumber(at: usize, kind: i32, values: usize, index: usize): usize {
  let integer: i64;
  switch (kind) {
    case FLOAT64:
      return writeFloat(at, load<f64>(values + 8 * index));
    case FLOAT32:
      return writeFloat(at, <f64>load<f32>(values + 4 * index));
    case BOOLEAN: {
      const isTrue = load<u8>(values + index) !== 0;
      store<u64>(at, select<u64>(TRUE_TEXT, FALSE_TEXT, isTrue));
      return at + 5 - <usize>isTrue;
    }
    case INT8:
      integer = load<i8>(values + index);
      break;
    case INT16:
      integer = load<i16>(values + 2 * index);
      break;
    case INT32:
      integer = load<i32>(values + 4 * index);
      break;
    case INT64:
      integer = load<i64>(values + 8 * index);
      break;
    case UINT8:
      integer = load<u8>(values + index);
      break;
    case UINT16:
      integer = load<u16>(values + 2 * index);
      break;
    case UINT32:
      integer = load<u32>(values + 4 * index);
      break;
    default:
      return writeUnsigned(at, load<u64>(values + 8 * index));
  }
  return inline.always(writeSigned(at, integer));
}

/** Writes one row's cells of a block, each with a tab after it. */
function writeCells(start: usize, block: usize, row: usize): usize {
  const kind = load<i32>(block, BLOCK_KIND);
  const values = <usize>load<u32>(block, BLOCK_VALUES);
  const gaps = <usize>load<u32>(block, BLOCK_GAPS);
  let at = start;
  if (kind === TEXT) {
    const from = <usize>load<u32>(<usize>load<u32>(block, BLOCK_STARTS) + 4 * row);
    const to = <usize>load<u32>(<usize>load<u32>(block, BLOCK_ENDS) + 4 * row);
    at = inline.always(writeText(at, values + from, to - from));
    store<u8>(at++, TAB);
  } else if (gaps !== 0 && load<u8>(gaps + row) !== 0) {
    store<u16>(at, GAP_TEXT);
    store<u8>(at, TAB, 2);
    at += 3;
  } else {
    const columns = <usize>load<u32>(block, BLOCK_COLUMNS);
    for (let index = row * columns, end = index + columns; index < end; index++) {
      at = inline.always(writeNumber(at, kind, values, index));
      store<u8>(at++, TAB);
    }
  }
  return at;
}

/** Writes rows `from` up to `to` at `target`, but starts none past `limit`. Returns where they end. */
export function writeRows(blocks: usize, count: u32, from: u32, to: u32, target: usize, limit: usize): usize {
  let at = target;
  let row = from;
  let columns: u32 = 0;
  for (let index: u32 = 0; index < count; index++) columns += load<u32>(blocks + index * BLOCK_BYTES, BLOCK_COLUMNS);
  for (; row < to && at <= limit; row++) {
    const line = at;
    for (let block = blocks, end = blocks + <usize>count * BLOCK_BYTES; block < end; block += BLOCK_BYTES)
      at = inline.always(writeCells(at, block, row));
    // A row of empty cells has its first in quotes, since a line of nothing but tabs at a file's end is no row.
    if (at === line + count) {
      at = writeQuoted(line, line, 0) + count;
      memory.fill(at - count, TAB, count);
    }
    store<u8>(at - 1, LINE_FEED);
    if (innerLineFeeds && (columns === 1 || (innerTabs && innerTabs % (columns - 1) === 0))) mayHideRows = true;
    innerTabs = innerLineFeeds = 0;
  }
  nextRow = row;
  return at;
}
