// Numbers or booleans in a 1-D dataset.

import { numbersOf } from "../hdf5/read/values.ts";
import { definitionOf } from "../job/column-types.ts";
import { KiB } from "../job/limits.ts";
import { required } from "../job/required.ts";
import { bytesPerRow } from "../kernel/row-groups.ts";
import type { DatasetWriter, Encoding, NodeReader, StoredObject } from "./encoding.ts";
import { firstColumnOf } from "./encoding.ts";
import { startOf } from "./support/copying.ts";
import { datasetAt } from "./support/nodes.ts";
import { converter } from "./support/numbers.ts";
import { datasetOf, isDatasetOf, numberReader, sizeAlong, storedSizeOf, valueTypeOf } from "./support/reading.ts";

const values: DatasetWriter = {
  chunkBytes: 64 * KiB,
  isQueried: true,
  needsOnlyRowNumber: true,
  copier(dataset, memory, storage) {
    const column = firstColumnOf(dataset);
    const kept = required(storage[column], "a column's storage");
    const [convert, size] = [converter(dataset.type, kept, memory), bytesPerRow(kept)];
    return (group, from, count, at) => convert(group, startOf(group, column) / size + from, count, at);
  },
};

function open(object: StoredObject): NodeReader {
  const [{ elements }, type] = [datasetOf(object), valueTypeOf(object)];
  return numberReader(
    {
      path: object.path,
      type,
      encoding: "array",
      rows: sizeAlong(object, 0),
      columns: 1,
      cellBytes: definitionOf(type).bytes,
      storedSize: () => storedSizeOf(elements),
    },
    (start, end, columns) => columns.map(() => ({ values: numbersOf(type, elements.read(start, end).buffer) })),
  );
}

export const array: Encoding = {
  encodingType: "array",
  encodingVersion: "0.2.0",
  formatVersion: 1,
  skeletonBytes: 520,
  nodes: (placement) => [datasetAt(placement, placement.columns[0].type, "array", "values")],
  writers: { values },
  recognizes: (object) => isDatasetOf(object, "values", 1),
  open,
};
