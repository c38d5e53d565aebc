// The first pass over a block: finds every row and cell, and records where they are.
import { afterByteOrderMark, byteAt, SPACE, TAB } from "./bytes";
import {
  AT_LIMIT,
  CELL_LENGTH,
  CELL_SIZE,
  DROPS_TRAILING_DELIMITER,
  ESCAPED_QUOTE,
  GROUP_FULL,
  INITIAL_SPACE,
  KEEPS_BLOCKS,
  LAST_COLUMN,
  LF_AMONG_CR,
  PADS_ROWS,
  QUOTE_UNFINISHED,
  QUOTES_ARE_DATA,
  QUOTES_ON_TRIAL,
  ROW_BLOCK,
  ROW_END,
  ROW_LINE,
  ROW_SIZE,
  ROW_START,
  ROW_TYPE_ERROR,
  ROW_UNFINISHED,
  SKIPS_BYTE_ORDER_MARKS,
  SKIPS_EMPTY_ROWS,
  SKIPS_HEADER_REPEATS,
  SPLITS_AT_BLANKS,
  TEXT_AFTER_QUOTE,
  WATCHES_ESCAPED_QUOTE,
  WATCHES_LAST_COLUMN,
  WRONG_WIDTH,
} from "./codes";
import { complexRowCells, splitComplexRow } from "./complex-delimiters";
import {
  allowsPlainRows,
  comment,
  delimiter,
  delimiterAt,
  delimiterLength,
  hasComplexDelimiter,
  lineEndAt,
  newline,
  options,
  quotes,
  watchBackslashes,
  width,
} from "./dialect";
import { repeatsHeader } from "./header-repeats";
import { plainEnd, readPlainRows } from "./plain-rows";
import { hasEscapedQuotes } from "./quote-signs";
import {
  beforeLineEnd,
  cellsWithQuotes,
  cellsWrapped,
  innerLines,
  readSpecialCell,
  resetRowFlags,
  SAW_BARE_QUOTE,
  SAW_LONE_QUOTES,
  SAW_OPEN_QUOTE,
  SAW_QUOTE,
  SAW_QUOTED_DELIMITER,
  SAW_QUOTED_NEWLINE,
  SAW_SPACED_QUOTE,
  SAW_STRAY_LF,
  SAW_TEXT_AFTER_QUOTE,
  seen,
  specials,
  textLength,
  textStart,
} from "./special-cell";
// biome-ignore lint/style/useImportType: AssemblyScript has no `import type`.
import { Tallies } from "./tallies";

export let rowRecords: usize = 0;
export let cellRecords: usize = 0;
let groupRows: u32 = 0;

/** Rows in the group so far. After a bad row, record `rows` describes that row. */
export let rows: u32 = 0;
/** The first byte not yet consumed. */
export let position: usize = 0;
export let foundCells: u32 = 0;

/** The lines read so far in the shard. */
export let lines: u32 = 0;
/** Whether the next row is the shard's first, or follows an empty line. */
let startsBlock = true;

export const tallyArea: usize = memory.data(<i32>offsetof<Tallies>(), 8);
export const tallies = changetype<Tallies>(tallyArea);

export function startShard(rowArea: usize, cellArea: usize): void {
  rowRecords = rowArea;
  cellRecords = cellArea;
  rows = lines = 0;
  startsBlock = true;
  memory.fill(tallyArea, 0, offsetof<Tallies>());
}

export function startGroup(maxRows: u32): void {
  groupRows = maxRows;
  rows = 0;
  watchBackslashes();
}

/** Takes the rows whose cells did not fit their types out of the group. */
export function dropTypeErrors(): void {
  const stride = width * CELL_SIZE;
  let kept: u32 = 0;
  for (let row: u32 = 0; row < rows; row++) {
    if (load<u32>(rowRecords + row * ROW_SIZE, ROW_TYPE_ERROR)) continue;
    memory.copy(rowRecords + kept * ROW_SIZE, rowRecords + row * ROW_SIZE, ROW_SIZE);
    memory.copy(cellRecords + kept++ * stride, cellRecords + row * stride, stride);
  }
  rows = kept;
}

function isBlank(start: usize, end: usize): bool {
  for (let at = start; at < end; at++)
    if (byteAt(at) !== SPACE && !(byteAt(at) === TAB && options & SPLITS_AT_BLANKS)) return false;
  return true;
}

/** Whether a line from `start` up to the line end at `end`, read with quotes as data, lacks the table's width. */
function hasRaggedLine(start: usize, end: usize): bool {
  const wanted = width + <u32>((options & DROPS_TRAILING_DELIMITER) !== 0);
  for (let at = start; at <= end; at = lineEndAt(at) + 1) {
    if (lineEndAt(at)) continue;
    let delimiters: u32 = 0;
    let filledCells: u32 = 0;
    for (let isCellStart = true; !lineEndAt(at); ) {
      const length = delimiterAt(at);
      if (length) delimiters++;
      else if (isCellStart) filledCells++;
      isCellStart = length > 0;
      at += max<u32>(length, 1);
    }
    if ((options & SPLITS_AT_BLANKS ? filledCells : delimiters + 1) !== wanted) return true;
  }
  return false;
}

/** Counts a line that has been read, and returns the number of lines before it. */
function countLine(hasByteOrderMark: bool): u32 {
  if (hasByteOrderMark && tallies.marks++ === 0) tallies.firstMarkLine = lines + 1;
  return lines++;
}

function noteEmptyLine(): void {
  startsBlock = true;
  tallies.endsInEmptyLine = 1;
  if (tallies.blocks === 0) tallies.opensWithEmptyLine = 1;
}

function startBlock(line: u32): void {
  startsBlock = false;
  tallies.endsInEmptyLine = 0;
  if (++tallies.blocks === 1) tallies.firstBlockLine = line + 1;
  else if (tallies.blocks === 2) tallies.secondBlockLine = line + 1;
}

/** Whether all of a row's cells are empty. Of a row that is wider than the table, not all are known. */
function isEmptyRow(firstCell: usize, found: u32): bool {
  if (found > width + 1) return false;
  for (let index: u32 = 0; index < found; index++) if (load<u32>(firstCell + index * CELL_SIZE, 4)) return false;
  return true;
}

/** Adds a row with special cells to the tallies. Returns its error or correction code, or 0. */
function closeSpecialRow(start: usize, end: usize, line: u32): i32 {
  lines += innerLines;
  if (cellsWithQuotes) {
    tallies.quoteCells += cellsWithQuotes;
    tallies.wrappedCells += cellsWrapped;
  }
  if (seen & SAW_QUOTE) tallies.rowsWithQuotes++;
  if (quotes === QUOTES_ON_TRIAL) {
    if (seen & (SAW_TEXT_AFTER_QUOTE | SAW_BARE_QUOTE)) return QUOTES_ARE_DATA;
    if (seen & SAW_LONE_QUOTES && !hasRaggedLine(start, end)) return QUOTES_ARE_DATA;
    if (seen & SAW_QUOTED_NEWLINE && tallies.firstSpanningLine === 0) tallies.firstSpanningLine = line + 1;
    if (seen & (SAW_QUOTED_NEWLINE | SAW_QUOTED_DELIMITER) && tallies.raggedLines === 0)
      tallies.raggedLines = <u32>hasRaggedLine(start, end);
  } else if (seen & SAW_LONE_QUOTES && seen & SAW_QUOTED_NEWLINE && tallies.firstSpanningLine === 0) {
    if (!hasRaggedLine(start, end)) tallies.firstSpanningLine = line + 1;
  }
  if (seen & SAW_SPACED_QUOTE) return INITIAL_SPACE;
  if (seen & (SAW_TEXT_AFTER_QUOTE | SAW_BARE_QUOTE) && options & WATCHES_ESCAPED_QUOTE && hasEscapedQuotes(start, end))
    return ESCAPED_QUOTE;
  // After a misplaced quote, an LF that seems to stand outside quotes may be meant to be inside them.
  if (seen & SAW_TEXT_AFTER_QUOTE) return TEXT_AFTER_QUOTE;
  return seen & SAW_STRAY_LF ? LF_AMONG_CR : 0;
}

/** Pads or trims a row of `found` cells to the width of the table. Returns an error or correction code, or 0. */
function fitToWidth(firstCell: usize, found: u32, lineEnd: usize): i32 {
  foundCells = found;
  if (options & DROPS_TRAILING_DELIMITER && found > 1 && found <= width + 1) {
    if (!(load<u32>(firstCell + (found - 1) * CELL_SIZE, 4) & CELL_LENGTH)) foundCells--;
    else if (found > width && options & WATCHES_LAST_COLUMN) return LAST_COLUMN;
  }
  if (foundCells === width) return 0;
  if (foundCells > width || !(options & PADS_ROWS)) return WRONG_WIDTH;
  for (let index = foundCells; index < width; index++) store<u64>(firstCell + index * CELL_SIZE, <u64>lineEnd);
  tallies.paddedRows++;
  return 0;
}

/**
 * Adds to the group the rows that start from `from` up to `limit` and end before `end`.
 * The byte at `end` must be a line end, so that no search needs a bound of its own.
 */
export function readRows(from: usize, limit: usize, end: usize): i32 {
  const separator = delimiter;
  const stride = <usize>width * CELL_SIZE;
  // `mask` has a bit for each special byte still to be visited in the 64 bytes at `window`.
  let window = from - 64;
  let mask: u64 = 0;
  let start = from;
  let hasSpecialCell = false;

  while (true) {
    // After a row with special cells the next often has some too, so the plain loop is not tried.
    if (!hasSpecialCell && allowsPlainRows && !startsBlock) {
      const taken = readPlainRows(
        start,
        limit,
        end,
        rowRecords + rows * ROW_SIZE,
        cellRecords + <usize>rows * stride,
        groupRows - rows,
        lines,
      );
      for (let row = rows; options & KEEPS_BLOCKS && row < rows + taken; row++)
        store<u32>(rowRecords + row * ROW_SIZE, <u32>tallies.blocks, ROW_BLOCK);
      rows += taken;
      lines += taken;
      start = plainEnd;
      window = start - 64;
      mask = 0;
    }
    position = start;
    if (start >= limit) return AT_LIMIT;
    if (rows === groupRows) return GROUP_FULL;
    const hasByteOrderMark =
      inline.always(afterByteOrderMark(start)) !== start && (options & SKIPS_BYTE_ORDER_MARKS) !== 0;
    if (hasByteOrderMark) start = afterByteOrderMark(start);
    const isComment = byteAt(start) === comment;
    if (isComment) {
      while (byteAt(start) !== newline) start++;
      if (start >= end) return ROW_UNFINISHED;
      countLine(hasByteOrderMark);
      tallies.commentLines++;
      start++;
    }
    if (hasByteOrderMark || isComment) {
      window = start - 64;
      mask = 0;
    }
    hasSpecialCell = false;
    if (isComment) continue;

    const rowStart = start;
    const firstCell = cellRecords + <usize>rows * stride;
    const lastCell = firstCell + stride;
    let cell = firstCell;
    let at: usize = 0;
    if (hasComplexDelimiter) {
      hasSpecialCell = true;
      resetRowFlags();
      at = splitComplexRow(start, end, firstCell, lastCell);
      if (at >= end) return seen & SAW_OPEN_QUOTE ? QUOTE_UNFINISHED : ROW_UNFINISHED;
      cell += complexRowCells * CELL_SIZE;
      start = at + 1;
    } else
      while (true) {
        while (!mask) {
          window += 64;
          mask =
            <u64>(inline.always(specials(window)) | (inline.always(specials(window + 16)) << 16)) |
            ((<u64>(inline.always(specials(window + 32)) | (inline.always(specials(window + 48)) << 16))) << 32);
        }
        at = window + <usize>ctz(mask);
        mask &= mask - 1;
        let byte = byteAt(at);
        let text = start;
        let length = <u32>(at - start);
        if (byte !== separator) {
          if (byte === newline) {
            if (at >= end) return ROW_UNFINISHED;
            length = <u32>(inline.always(beforeLineEnd(at, start)) - start);
          } else {
            if (!hasSpecialCell) resetRowFlags();
            hasSpecialCell = true;
            at = readSpecialCell(start, end);
            if (at >= end) return seen & SAW_OPEN_QUOTE ? QUOTE_UNFINISHED : ROW_UNFINISHED;
            byte = byteAt(at);
            text = textStart;
            length = textLength;
            if (at - window < 63) mask &= (<u64>-2) << (at - window);
            else {
              window = at + 1 - 64;
              mask = 0;
            }
          }
        }
        // Cells past the table's width all overwrite one spare record, after the row's last.
        const record = min(cell, lastCell);
        store<u32>(record, text);
        store<u32>(record, length, 4);
        cell += CELL_SIZE;
        start = at + 1;
        if (byte !== separator) break;
      }

    const record = rowRecords + rows * ROW_SIZE;
    const line = inline.always(countLine(hasByteOrderMark));
    const found = <u32>(cell - firstCell) / CELL_SIZE;
    const textBytes = <u32>(inline.always(beforeLineEnd(at, rowStart)) - rowStart);
    const skipsEmptyLines = width > 1 || (options & (DROPS_TRAILING_DELIMITER | SKIPS_EMPTY_ROWS | KEEPS_BLOCKS)) !== 0;
    if (found === 1 && skipsEmptyLines && isBlank(rowStart, rowStart + textBytes)) {
      noteEmptyLine();
      continue;
    }
    store<u32>(record, rowStart, ROW_START);
    store<u32>(record, rowStart + textBytes, ROW_END);
    store<u32>(record, line, ROW_LINE);
    store<u32>(record, 0, ROW_TYPE_ERROR);

    let rowError = hasSpecialCell ? closeSpecialRow(rowStart, at, line) : 0;
    if (!rowError && options & SKIPS_EMPTY_ROWS && isEmptyRow(firstCell, found)) {
      noteEmptyLine();
      continue;
    }
    if (startsBlock) startBlock(line);
    store<u32>(record, <u32>tallies.blocks, ROW_BLOCK);
    if (!rowError && inline.always(repeatsHeader(firstCell, found))) {
      if (tallies.headerRepeats++ === 0) tallies.firstHeaderRepeatLine = line + 1;
      if (options & SKIPS_HEADER_REPEATS) continue;
    }
    if (!rowError && (found !== width || options & DROPS_TRAILING_DELIMITER))
      rowError = fitToWidth(firstCell, found, at);
    if (rowError) {
      position = start;
      return rowError;
    }
    if (textBytes === (found - 1) * delimiterLength && found >= width && skipsEmptyLines && tallies.blankRows++ === 0)
      tallies.firstBlankLine = line + 1;
    if (hasByteOrderMark && !load<u32>(firstCell, 4) && tallies.firstLoneMarkLine === 0)
      tallies.firstLoneMarkLine = line + 1;
    rows++;
  }
}
