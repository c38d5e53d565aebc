// Detects rows that repeat the header, as happens where files were concatenated.
import { CELL_LENGTH, CELL_SIZE, LONGEST_NAME, SLACK } from "./codes";
import { decodeCell } from "./decode";

/** Records of the header's cells, laid out like a row's. There are none where repeats are not looked for. */
let headerRecords: usize = 0;
let headerCells: u32 = 0;

// The header written without quotes or escapes: its length, its first 8 bytes, and a mask for those bytes. A plain row
// is compared in full only if it matches these.
export let plainHeaderLength: u32 = 0;
export let plainHeaderStart: u64 = 0;
export let plainHeaderMask: u64 = 0;

const decoded: usize = memory.data(2 * LONGEST_NAME + SLACK, 16);

export function setHeader(records: usize, cells: u32, plainText: usize, plainLength: u32): void {
  headerRecords = records;
  headerCells = cells;
  plainHeaderLength = plainLength;
  plainHeaderMask = plainLength < 8 ? ((<u64>1) << (8 * plainLength)) - 1 : <u64>-1;
  plainHeaderStart = load<u64>(plainText) & plainHeaderMask;
}

export function repeatsHeader(firstCell: usize, cells: u32): bool {
  const couldStartAlike = <u32>(load<u32>(firstCell, 4) & CELL_LENGTH) <= 2 * load<u32>(headerRecords, 4);
  return cells === headerCells && couldStartAlike && hasHeaderCells(firstCell, cells);
}

function hasHeaderCells(firstCell: usize, cells: u32): bool {
  for (let offset: u32 = 0; offset < cells * CELL_SIZE; offset += CELL_SIZE) {
    const wanted = load<u32>(headerRecords + offset, 4);
    let text = <usize>load<u32>(firstCell + offset);
    let length = load<u32>(firstCell + offset, 4);
    if (length > <u32>CELL_LENGTH) {
      // Unescaping removes at most half of a cell, so a longer one cannot match.
      if (<u32>(length & CELL_LENGTH) > 2 * min<u32>(wanted, LONGEST_NAME)) return false;
      length = decodeCell(text, length, decoded, true);
      text = decoded;
    }
    if (length !== wanted || memory.compare(text, load<u32>(headerRecords + offset), length)) return false;
  }
  return true;
}
