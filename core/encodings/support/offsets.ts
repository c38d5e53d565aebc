// An int64 dataset of offsets into another dataset: where each row's items start, and finally where the last row's end.
import type { Hdf5File } from "../../hdf5/read/file.ts";
import { KiB } from "../../job/limits.ts";
import { missing } from "../../job/required.ts";
import { type DatasetWriter, firstColumnOf } from "../encoding.ts";
import { itemCount, type RowGroup, WORD } from "./copying.ts";
import type { StoredArray } from "./reading.ts";

/**
 * @param itemsBefore how many of a group's items belong to its rows before `row`
 * @param ofElements whether the items are the elements of lists
 */
export function offsetsWriter(
  itemsBefore: (group: RowGroup, column: number, row: number) => number,
  ofElements = false,
): DatasetWriter {
  return {
    chunkBytes: 32 * KiB,
    needsOnlyRowNumber: false,
    writeLast: (memory, at, counts, column) => memory.writeInt64(itemCount(counts, column, ofElements), at),
    copier(dataset, memory) {
      const column = firstColumnOf(dataset);
      return (group, from, count, at) => {
        const before = itemCount(group.itemsBefore, column, ofElements);
        for (let row = 0; row < count; row++)
          memory.writeInt64(before + itemsBefore(group, column, from + row), at + 8 * row);
      };
    },
  };
}

/** The items of some rows: from `first` up to `last`, and how many each row has. */
interface Items {
  readonly first: number;
  readonly last: number;
  readonly lengths: Float64Array;
}

/** Returns a function that finds the items of rows `start` up to `end`. */
export function offsetsReader(
  file: Hdf5File,
  { path, length, elements }: StoredArray,
  allItems: number,
): (start: number, end: number) => Items {
  if (length === 0) throw file.damaged(`${path} is empty`);
  return (start, end) => {
    const halves = new Uint32Array(elements.read(start, end + 1).buffer);
    const lengths = new Float64Array(end - start);
    let [first, last] = [0, 0];
    for (let at = 0; at <= lengths.length; at++) {
      const offset = (halves[2 * at] ?? missing("an offset")) + (halves[2 * at + 1] ?? missing("an offset")) * WORD;
      if (offset < last || offset > allItems) throw file.damaged(`entry ${start + at} of ${path} is out of order`);
      if (at === 0) first = offset;
      else lengths[at - 1] = offset - last;
      last = offset;
    }
    return { first, last, lengths };
  };
}
