// A hash table that gives each distinct cell a code, from 0 on.
//
//   entry   u64 the cell's first 8 bytes | u32 a hash of all its bytes, with its length in the lowest bits | u32 1 + its code
//
// The first two fields are the cell's key, which settles the comparison unless the cell is longer than 8 bytes.

import { HASH_FACTOR } from "./bytes";
import {
  DICTIONARY_BATCH,
  DICTIONARY_ENTRIES,
  DICTIONARY_LONGEST,
  DICTIONARY_STARTS,
  DICTIONARY_TABLE,
  DICTIONARY_TEXT,
  DICTIONARY_TEXT_ROOM,
  DICTIONARY_VALUES,
  ENTRY_SIZE,
} from "./codes";

const ENTRY_HASH = 8;
const ENTRY_CODE = 12;
const KEY_BYTES: u32 = 8;
/** The bits of a hash that hold 1 + the length, or `LONG`, so that no key is all zeros. The rest are an entry's offset. */
const LENGTH_BITS: u32 = 15;
const LONG: u32 = KEY_BYTES + 2;
/** The u64 at `KEEP_FIRST - n` keeps the first n bytes of another. */
const KEEP_FIRST: usize = memory.data<u8>([255, 255, 255, 255, 255, 255, 255, 255, 0, 0, 0, 0, 0, 0, 0, 0]) + KEY_BYTES;

const keys: usize = memory.data(DICTIONARY_BATCH * ENTRY_SIZE, 16);
/** The rows of a batch that need a search, as u32s. */
const searched: usize = memory.data((DICTIONARY_BATCH + 1) * 4, 16);
/** The last call's codes, as i32s. */
export const dictionaryCodes: usize = memory.data(DICTIONARY_BATCH * 4, 16);

/** The first 8 of `length` bytes, or all of them. */
function wordAt(start: usize, length: u32): u64 {
  return load<u64>(start) & load<u64>(KEEP_FIRST - min(length, KEY_BYTES));
}

function mixed(hash: u64): u64 {
  return (hash ^ (hash >> 32)) * HASH_FACTOR;
}

export function makeKeys(bounds: usize, text: usize, count: u32): void {
  for (let key = keys, bound = bounds, end = keys + count * ENTRY_SIZE; key < end; key += ENTRY_SIZE, bound += 4) {
    const start = text + load<u32>(bound);
    const length = load<u32>(bound, 4) - load<u32>(bound);
    const first = inline.always(wordAt(start, length));
    let all = inline.always(mixed(first));
    for (let at = KEY_BYTES; at < length; at += 8)
      all = inline.always(mixed(all ^ inline.always(wordAt(start + at, length - at))));
    store<u64>(key, first);
    store<u32>(key, (<u32>(all >> 32) & ~LENGTH_BITS) | min(length + 1, LONG), ENTRY_HASH);
  }
}

/**
 * Writes the codes of the short cells that are in the first entry they try, as most are. The others get -1. No branch or
 * address depends on what the table holds, so that its cache misses overlap.
 */
export function findAtOnce(table: usize, offsets: u32, count: u32): void {
  for (let key = keys, out = dictionaryCodes, end = out + count * 4; out < end; key += ENTRY_SIZE, out += 4) {
    const hash = load<u32>(key, ENTRY_HASH);
    const entry = table + (hash & offsets);
    const differs =
      (load<u64>(entry) ^ load<u64>(key)) |
      (load<u32>(entry, ENTRY_HASH) ^ hash) |
      <u32>((hash & LENGTH_BITS) === LONG);
    store<u32>(out, select<u32>(0, load<u32>(entry, ENTRY_CODE), differs) - 1);
  }
}

/** Fills `searched`, and returns its end. */
function listMissedRows(count: u32): usize {
  let end = searched;
  for (let row: u32 = 0; row < count; row++) {
    store<u32>(end, row);
    end += (load<u32>(dictionaryCodes + row * 4) >> 31) * 4;
  }
  return end;
}

function equalsValue(dictionary: usize, code: u32, start: usize, length: u32): bool {
  const bound = load<usize>(dictionary, DICTIONARY_STARTS) + code * 4;
  if (load<u32>(bound, 4) - load<u32>(bound) !== length) return false;
  const value = load<usize>(dictionary, DICTIONARY_TEXT) + load<u32>(bound);
  for (let at = KEY_BYTES; at < length; at += 8)
    if (wordAt(value + at, length - at) !== wordAt(start + at, length - at)) return false;
  return true;
}

/** Adds a cell as a new value, in a free entry. Returns false if the dictionary is full. */
function enter(dictionary: usize, entry: usize, key: usize, start: usize, length: u32): bool {
  const code = load<u32>(dictionary, DICTIONARY_VALUES);
  const bound = load<usize>(dictionary, DICTIONARY_STARTS) + code * 4;
  const end = load<u32>(bound) + length;
  if (code * 2 >= load<u32>(dictionary, DICTIONARY_ENTRIES) || end > load<u32>(dictionary, DICTIONARY_TEXT_ROOM))
    return false;
  const value = load<usize>(dictionary, DICTIONARY_TEXT) + load<u32>(bound);
  for (let at: u32 = 0; at < length; at += 8) store<u64>(value + at, load<u64>(start + at));
  store<u32>(bound, end, 4);
  v128.store(entry, v128.load(key));
  store<u32>(entry, code + 1, ENTRY_CODE);
  store<u32>(dictionary, code + 1, DICTIONARY_VALUES);
  store<u32>(dictionary, max(length, load<u32>(dictionary, DICTIONARY_LONGEST)), DICTIONARY_LONGEST);
  return true;
}

/**
 * Looks cells up, adds those that are new, and writes their codes. Returns how many: fewer than `count` if it is full.
 * @param bounds where each cell starts in `text`, and then where the last one ends
 */
export function lookUp(dictionary: usize, bounds: usize, text: usize, count: u32): u32 {
  const table = load<usize>(dictionary, DICTIONARY_TABLE);
  const offsets = (load<u32>(dictionary, DICTIONARY_ENTRIES) - 1) * ENTRY_SIZE;
  makeKeys(bounds, text, count);
  findAtOnce(table, offsets, count);
  for (let next = searched, end = listMissedRows(count); next < end; next += 4) {
    const row = load<u32>(next);
    const key = keys + row * ENTRY_SIZE;
    const hash = load<u32>(key, ENTRY_HASH);
    const start = text + load<u32>(bounds + row * 4);
    const length = load<u32>(bounds + row * 4, 4) - load<u32>(bounds + row * 4);
    let entry = table + (hash & offsets);
    while (true) {
      const found = load<u32>(entry, ENTRY_CODE);
      if (load<u32>(entry, ENTRY_HASH) === hash && load<u64>(entry) === load<u64>(key)) {
        if (length <= KEY_BYTES || equalsValue(dictionary, found - 1, start, length)) break;
      } else if (!found) {
        if (!enter(dictionary, entry, key, start, length)) return row;
        break;
      }
      entry = table + ((entry - table + ENTRY_SIZE) & offsets);
    }
    store<u32>(dictionaryCodes + row * 4, load<u32>(entry, ENTRY_CODE) - 1);
  }
  return count;
}

/** Moves a dictionary's entries to a larger table, which is zeroed. */
export function moveEntries(dictionary: usize, table: usize, entries: u32): void {
  const old = load<usize>(dictionary, DICTIONARY_TABLE);
  const offsets = (entries - 1) * ENTRY_SIZE;
  for (
    let from = old, end = old + load<u32>(dictionary, DICTIONARY_ENTRIES) * ENTRY_SIZE;
    from < end;
    from += ENTRY_SIZE
  ) {
    if (!load<u32>(from, ENTRY_CODE)) continue;
    let offset = load<u32>(from, ENTRY_HASH) & offsets;
    while (load<u32>(table + offset, ENTRY_CODE)) offset = (offset + ENTRY_SIZE) & offsets;
    v128.store(table + offset, v128.load(from));
  }
  store<u32>(dictionary, table, DICTIONARY_TABLE);
  store<u32>(dictionary, entries, DICTIONARY_ENTRIES);
}
