// Lists of numbers that all have one length, as a 2-D dataset whose chunks hold whole rows.
import { numbersOf } from "../hdf5/read/values.ts";
import { definitionOf, isColumnType } from "../job/column-types.ts";
import { KiB } from "../job/limits.ts";
import { required } from "../job/required.ts";
import { AS_FLOAT } from "../kernel/assembly/codes.ts";
import { viewsOf } from "../kernel/row-groups.ts";
import { type DatasetWriter, type Encoding, firstColumnOf, type NodeReader, type StoredObject } from "./encoding.ts";
import { ELEMENT_TEXT_BYTES, elementsBefore, isGap, listReader, numberCopier } from "./support/lists.ts";
import { datasetAt } from "./support/nodes.ts";
import { converter } from "./support/numbers.ts";
import { datasetOf, isDatasetOf, sizeAlong, storedSizeOf, valueTypeOf } from "./support/reading.ts";

/** A gap is a row of NaNs. */
const values: DatasetWriter = {
  chunkBytes: 128 * KiB,
  needsOnlyRowNumber: true,
  copier(dataset, memory) {
    const { type, elementBytes, columns: length = 1 } = dataset;
    const column = firstColumnOf(dataset);
    const [copy, convert] = [numberCopier(type, column, memory), converter(type, AS_FLOAT, memory)];
    const gap = viewsOf(8 * length);
    gap.floats.fill(Number.NaN);
    return (group, from, count, at) => {
      const first = elementsBefore(group, column, from);
      if (elementsBefore(group, column, from + count) - first === count * length)
        return copy(group, first, count * length, at);
      for (let row = from, to = at; row < from + count; row++, to += length * elementBytes) {
        if (isGap(group, column, row)) convert(gap, 0, length, to);
        else copy(group, elementsBefore(group, column, row), length, to);
      }
    };
  },
};

function open(object: StoredObject): NodeReader {
  const [{ elements }, element, length] = [datasetOf(object), valueTypeOf(object), sizeAlong(object, 1)];
  const type = `${element}[${length}]`;
  if (!isColumnType(type)) throw object.file.damaged(`${object.path} does not hold vectors of numbers`);
  return listReader(
    {
      path: object.path,
      type,
      encoding: "vector",
      rows: sizeAlong(object, 0),
      cellBytes: length * ELEMENT_TEXT_BYTES,
      storedSize: () => storedSizeOf(elements),
    },
    (start, end) => {
      const all = numbersOf(element, elements.read(start, end).buffer);
      return Array.from({ length: end - start }, (_, row) => all.subarray(row * length, (row + 1) * length));
    },
  );
}

export const vector: Encoding = {
  encodingType: "vector",
  encodingVersion: "0.1.0",
  formatVersion: 3,
  skeletonBytes: 560,
  nodes(placement) {
    const { element, length } = definitionOf(placement.columns[0].type);
    const dataset = datasetAt(placement, required(element, "a vector's type"), "vector", "values");
    return [{ ...dataset, columns: required(length, "a vector's length") }];
  },
  writers: { values },
  recognizes: (object) => isDatasetOf(object, "values", 2),
  open,
};
