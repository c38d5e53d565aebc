// Text columns: bytes go straight from the input into HDF5 global heap collections, or end to end.
//
//   collection   "GCOL" | version 1, 0, 0, 0 | u64 size | objects...
//   object       u16 index | u16 reference count | u32 0 | u64 length | bytes, padded to 8
//   reference    u32 length | u64 collection's address | u32 object's index
//
// HDF5 allows gaps between indexes, so a cell's index is its offset in the collection ÷ 16. A reader then finds the cell
// without walking the collection. docs/format.md has the rules, and python/src/tsv2h5/heap.py is such a reader.
import { EMPTY_TEXT } from "../../input/cells/details";
import { padded } from "./bytes";
import { CELL_LENGTH, COLUMN_BYTES, COLUMN_DETAILS, COLUMN_LONGEST, COLUMN_NULS } from "./codes";
import { decodeCell, decodedNuls } from "./decode";

const SIGNATURE_AND_VERSION: u64 = 0x1_4c4f4347;
const HEADER: usize = 16;
const REFERENCE: usize = 16;
const MIN_COLLECTION: usize = 4096;
/**
 * Readers load a whole collection to get one cell, so larger ones slow random reads. No cell starts past this offset,
 * which keeps indexes far below their limit of 65,535.
 */
const MAX_COLLECTION: usize = 65536;
/** The next column shares a collection smaller than this, so that wide tables are not mostly padding. */
const MIN_UNSHARED_COLLECTION: usize = 16384;
/**
 * A cell's reference count, shifted to its position in the object's header. It marks an object whose index follows from
 * its offset. Its bytes are 00 01, and no string has a byte after a NUL, so text cannot be mistaken for such a header.
 */
const INDEXED_BY_OFFSET: u64 = 256 << 16;

let heap: usize = 0;
let collection: usize = 0;
let cursor: usize = 0;
/** The index of the collection's last cell, or 0 while it has none. */
let lastIndex: u32 = 0;

export function startHeap(area: usize): void {
  heap = collection = area;
  cursor = area + HEADER;
  lastIndex = 0;
}

function closeCollection(): void {
  // HDF5 gives a new object the highest index plus one. This empty object is never deleted, so the index of a cell that
  // an edit deleted is not given out again while a stale copy of that cell may still lie in its place.
  store<u64>(cursor, <u64>(lastIndex + 1));
  store<u64>(cursor, 0, 8);
  cursor += HEADER;
  const used = cursor - collection;
  // Spare room is object 0, whose length counts its own header. Some readers fail on room too small for that header.
  const spare = used < MIN_COLLECTION ? max(MIN_COLLECTION - used, HEADER) : 0;
  memory.fill(cursor, 0, spare);
  if (spare) store<u64>(cursor, <u64>spare, 8);
  const size = used + spare;
  store<u64>(collection, SIGNATURE_AND_VERSION);
  store<u64>(collection, <u64>size, 8);
  collection += size;
  cursor = collection + HEADER;
  lastIndex = 0;
}

/** Closes the last collection, and returns the heap's size. */
export function finishHeap(): usize {
  if (lastIndex) closeCollection();
  return collection - heap;
}

function copyCell(cell: usize, target: usize, column: usize, keepsNuls: bool): u32 {
  const start = <usize>load<u32>(cell);
  const length = load<u32>(cell, 4);
  if (length > <u32>CELL_LENGTH) {
    const decoded = decodeCell(start, length, target, keepsNuls);
    store<u32>(column, load<u32>(column, COLUMN_NULS) + decodedNuls, COLUMN_NULS);
    return decoded;
  }
  v128.store(target, v128.load(start));
  for (let done: usize = 16; done < length; done += 64) {
    v128.store(target + done, v128.load(start + done));
    v128.store(target + done, v128.load(start + done, 16), 16);
    v128.store(target + done, v128.load(start + done, 32), 32);
    v128.store(target + done, v128.load(start + done, 48), 48);
  }
  return length;
}

function noteEmpty(column: usize, shortest: u32): void {
  if (!shortest) store<u32>(column, load<u32>(column, COLUMN_DETAILS) | EMPTY_TEXT, COLUMN_DETAILS);
}

/** Writes a column's text to the heap, and a reference for each row at `target`. Returns the end of the references. */
export function writeReferences(firstCell: usize, stride: usize, rows: u32, column: usize, target: usize): usize {
  const end = target + <usize>rows * REFERENCE;
  let shortest = u32.MAX_VALUE;
  for (let reference = target, cell = firstCell; reference < end; reference += REFERENCE, cell += stride) {
    if (lastIndex && cursor - collection + 2 * HEADER + (load<u32>(cell, 4) & CELL_LENGTH) > MAX_COLLECTION)
      closeCollection();
    const object = cursor;
    const index = <u32>((object - collection) / HEADER);
    lastIndex = index;
    const length = inline.always(copyCell(cell, object + HEADER, column, false));
    shortest = min(shortest, length);
    store<u64>(object, INDEXED_BY_OFFSET | <u64>index);
    store<u64>(object, <u64>length, 8);
    store<u64>(object + HEADER + length, 0);
    cursor = object + HEADER + padded(length);
    store<u32>(reference, length);
    store<u64>(reference, <u64>(collection - heap), 4);
    store<u32>(reference, index, 12);
  }
  noteEmpty(column, shortest);
  if (cursor - collection >= MIN_UNSHARED_COLLECTION) closeCollection();
  return end;
}

/** Writes where each row's text ends, as u32, and then the text, each padded to 8 bytes. Returns the end. */
export function writeBytes(
  firstCell: usize,
  stride: usize,
  rows: u32,
  column: usize,
  target: usize,
  keepsNuls: bool,
): usize {
  const text = target + padded(rows * 4);
  let total: u32 = 0;
  let longest = load<u32>(column, COLUMN_LONGEST);
  let shortest = u32.MAX_VALUE;
  store<u64>(text - 8, 0);
  for (let row: u32 = 0; row < rows; row++) {
    const length = inline.always(copyCell(firstCell + <usize>row * stride, text + total, column, keepsNuls));
    longest = max(longest, length);
    shortest = min(shortest, length);
    total += length;
    store<u32>(target + row * 4, total);
  }
  store<u64>(text + total, 0);
  noteEmpty(column, shortest);
  store<u32>(column, longest, COLUMN_LONGEST);
  store<f64>(column, load<f64>(column, COLUMN_BYTES) + <f64>total, COLUMN_BYTES);
  return text + padded(total);
}
