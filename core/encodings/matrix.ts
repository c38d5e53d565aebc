// Several columns of one type in a 2-D dataset, whose chunks hold whole rows.

import type { Elements } from "../hdf5/read/elements.ts";
import { rowBatches } from "../hdf5/read/row-batches.ts";
import { numbersOf } from "../hdf5/read/values.ts";
import { definitionOf } from "../job/column-types.ts";
import { KiB } from "../job/limits.ts";
import { missing, required } from "../job/required.ts";
import { isWide } from "../kernel/matrices.ts";
import { bytesPerRow, type Views, viewsOf } from "../kernel/row-groups.ts";
import type { DatasetWriter, Encoding, NodeReader, StoredObject } from "./encoding.ts";
import { firstColumnOf } from "./encoding.ts";
import { type RowGroup, startOf } from "./support/copying.ts";
import { datasetAt } from "./support/nodes.ts";
import { converter } from "./support/numbers.ts";
import {
  datasetOf,
  isDatasetOf,
  numberReader,
  SLAB_BYTES,
  sizeAlong,
  storedSizeOf,
  valueTypeOf,
} from "./support/reading.ts";

/** Copies one column's cells, which start at byte `start` of a row group, into that column of the row-major `rows`. */
type Scatter = (group: RowGroup, start: number, rows: Views, place: number, width: number) => void;

const scatterEightBytes: Scatter = ({ words, count }, start, { words: target }, place, width) => {
  for (let word = start >> 2, end = word + 2 * count, to = 2 * place; word < end; word += 2, to += 2 * width) {
    target[to] = words[word] ?? missing("a cell");
    target[to + 1] = words[word + 1] ?? missing("a cell");
  }
};

const scatterOneByte: Scatter = ({ bytes, count }, start, { bytes: target }, place, width) => {
  for (let row = 0; row < count; row++) target[row * width + place] = bytes[start + row] ?? missing("a cell");
};

const values: DatasetWriter = {
  chunkBytes: 256 * KiB,
  needsOnlyRowNumber: true,
  copier(dataset, memory, storage) {
    const { type, feed } = dataset;
    const { columns } = feed;
    const kept = required(storage[firstColumnOf(dataset)], "a column's storage");
    const convert = converter(type, kept, memory);
    const width = columns.length;
    if (isWide(columns, storage)) {
      const first = firstColumnOf(dataset);
      return (group, from, count, at) =>
        convert(group, startOf(group, first) / bytesPerRow(kept) + from * width, count * width, at);
    }
    const scatter = bytesPerRow(kept) === 1 ? scatterOneByte : scatterEightBytes;
    // A row group is transposed to rows once and whole, so that it is read sequentially however small the chunks are.
    let turned: RowGroup | undefined;
    let rows = viewsOf(0);
    return (group, from, count, at) => {
      if (group !== turned) {
        const size = bytesPerRow(kept) * group.count * width;
        if (size > rows.bytes.length) rows = viewsOf(size);
        for (let place = 0; place < width; place++)
          scatter(group, startOf(group, columns[place] ?? missing("a column")), rows, place, width);
        turned = group;
      }
      convert(rows, from * width, count * width, at);
    };
  },
};

/** Reads whole rows, as the chunks hold them, and splits them into columns. */
function readColumns(
  elements: Elements,
  width: number,
  size: number,
  start: number,
  end: number,
  columns: readonly number[],
): ArrayBuffer[] {
  const results = columns.map((column) => ({ column, buffer: new ArrayBuffer((end - start) * size) }));
  // Elements move as whole words, which keeps every bit of a NaN.
  const Words = size >= 4 ? Uint32Array : size === 2 ? Uint16Array : Uint8Array;
  const words = size / Words.BYTES_PER_ELEMENT;
  for (const [from, to] of rowBatches(start, end, SLAB_BYTES, width * size)) {
    const slab = new Words(elements.read(from, to).buffer);
    for (const { column, buffer } of results) {
      const into = new Words(buffer, (from - start) * size);
      for (let row = 0, at = column * words; row < to - from; row++, at += width * words) {
        for (let word = 0; word < words; word++) into[row * words + word] = slab[at + word] ?? missing("an element");
      }
    }
  }
  return results.map(({ buffer }) => buffer);
}

function open(object: StoredObject): NodeReader {
  const [{ elements }, type, width] = [datasetOf(object), valueTypeOf(object), sizeAlong(object, 1)];
  const size = definitionOf(type).bytes;
  return numberReader(
    {
      path: object.path,
      type,
      encoding: "matrix",
      rows: sizeAlong(object, 0),
      columns: width,
      cellBytes: size,
      wholeRows: (start, end) => numbersOf(type, elements.read(start, end).buffer),
      storedSize: () => storedSizeOf(elements),
    },
    (start, end, columns) =>
      readColumns(elements, width, size, start, end, columns).map((bytes) => ({ values: numbersOf(type, bytes) })),
  );
}

export const matrix: Encoding = {
  encodingType: "array",
  encodingVersion: "0.2.0",
  formatVersion: 1,
  skeletonBytes: 64,
  isMatrix: true,
  nodes: (placement) => [
    { ...datasetAt(placement, placement.columns[0].type, "matrix", "values"), columns: placement.columns.length },
  ],
  writers: { values },
  recognizes: (object) => isDatasetOf(object, "values", 2),
  open,
};
