// Text as null-padded strings, all as wide as the column's longest cell.
import { paddedCells } from "../hdf5/read/cells.ts";
import { KiB } from "../job/limits.ts";
import { missing } from "../job/required.ts";
import { AS_BYTES } from "../kernel/assembly/codes.ts";
import {
  type DatasetWriter,
  type Encoding,
  firstColumnOf,
  type NodeReader,
  type StoredObject,
  type UnchunkedDataset,
} from "./encoding.ts";
import { textBefore, textStartOf } from "./support/copying.ts";
import { datasetAt, encodingAttributes } from "./support/nodes.ts";
import { datasetOf, isDatasetOf, STRING_BYTES, sizeAlong, storedSizeOf, textReader } from "./support/reading.ts";

/** Below this many bytes, a loop beats a call to memcpy. */
const SHORT_CELL = 64;

const cells: DatasetWriter = {
  chunkBytes: 64 * KiB,
  needsOnlyRowNumber: false,
  copier(dataset, { bytes: target }) {
    const [column, width] = [firstColumnOf(dataset), dataset.elementBytes];
    return (group, from, count, at) => {
      const [{ bytes }, text] = [group, textStartOf(group, column)];
      let first = text + textBefore(group, column, from);
      // If every cell has the full width, as ids often do, the text needs no padding and can be copied at once.
      const all = text + textBefore(group, column, from + count) - first;
      if (all === count * width) {
        bytes.copy(target, at, first, first + all);
        return;
      }
      target.fill(0, at, at + count * width);
      for (let row = from, to = at; row < from + count; row++, to += width) {
        const end = text + textBefore(group, column, row + 1);
        if (end - first > SHORT_CELL) bytes.copy(target, to, first, end);
        else
          for (let byte = first; byte < end; byte++)
            target[to + byte - first] = bytes[byte] ?? missing("a byte of text");
        first = end;
      }
    };
  },
};

const rowNumbers: DatasetWriter = {
  chunkBytes: 64 * KiB,
  needsOnlyRowNumber: false,
  copier:
    ({ elementBytes: width }, { bytes }) =>
    ({ rowsBefore }, from, count, at) => {
      bytes.fill(0, at, at + count * width);
      for (let row = 0; row < count; row++) bytes.write(String(rowsBefore + from + row), at + row * width, "latin1");
    },
};

/** A dataset of the row numbers 0, 1, 2, … as text, which comes from no column. */
export function rowNumbersAt(path: string, rows: number, deflate: number): UnchunkedDataset {
  const feed = { encoding: "fixed", writer: "rowNumbers", columns: [] } as const;
  const attributes = encodingAttributes("string-array");
  return { path, attributes, type: "text", isFixedWidth: true, elementBytes: String(rows).length, rows, deflate, feed };
}

function open(object: StoredObject): NodeReader {
  const { datatype, elements } = datasetOf(object);
  const width = datatype.size;
  return textReader(
    {
      path: object.path,
      encoding: "fixed",
      rows: sizeAlong(object, 0),
      cellBytes: STRING_BYTES + width,
      storedSize: () => storedSizeOf(elements),
    },
    (start, end) => paddedCells(elements.read(start, end), width),
  );
}

export const fixed: Encoding = {
  encodingType: "string-array",
  encodingVersion: "0.2.0",
  formatVersion: 1,
  skeletonBytes: 520,
  storage: AS_BYTES,
  nodes: (placement) => [
    {
      ...datasetAt(placement, "text", "fixed", "cells"),
      isFixedWidth: true,
      elementBytes: Math.max(1, placement.columns[0].longest),
    },
  ],
  writers: { cells, rowNumbers },
  recognizes: (object) => isDatasetOf(object, "text", 1) && !datasetOf(object).datatype.isVariableLength,
  open,
};
