// Integers or booleans with gaps, as anndata has them: a group of `values`, and a `mask` that is true for each gap.
import { numbersOf } from "../hdf5/read/values.ts";
import { definitionOf, nullableOf } from "../job/column-types.ts";
import { KiB } from "../job/limits.ts";
import { required } from "../job/required.ts";
import { AS_BOOLEAN, AS_FLOAT, BOOLEAN_GAP } from "../kernel/assembly/codes.ts";
import { toGapMask } from "../kernel/elements.ts";
import {
  type DatasetWriter,
  type Encoding,
  type EncodingName,
  firstColumnOf,
  type NodeReader,
  type StoredObject,
} from "./encoding.ts";
import { type Copy, type RowGroup, startOf } from "./support/copying.ts";
import { datasetIn } from "./support/nodes.ts";
import { converter, inKernel } from "./support/numbers.ts";
import { arrayIn, numberReader, STRING_BYTES, storedSizeOf } from "./support/reading.ts";

/** Writes, for each row of a column kept as booleans, whether its byte is `wanted`. */
function testBytes(column: number, wanted: number, target: Buffer): Copy {
  return (group, from, count, at) => {
    const start = startOf(group, column) + from;
    for (let row = 0; row < count; row++) target[at + row] = group.bytes[start + row] === wanted ? 1 : 0;
  };
}

const firstValueOf = (group: RowGroup, column: number): number => startOf(group, column) / 8;

/** A gap's value is 0, or false. */
const values: DatasetWriter = {
  chunkBytes: 64 * KiB,
  isQueried: true,
  needsOnlyRowNumber: true,
  copier(dataset, memory, storage) {
    const column = firstColumnOf(dataset);
    const kept = required(storage[column], "a column's storage");
    if (kept === AS_BOOLEAN) return testBytes(column, 1, memory.bytes);
    const convert = converter(dataset.type, kept, memory);
    return (group, from, count, at) => convert(group, firstValueOf(group, column) + from, count, at);
  },
};

const mask: DatasetWriter = {
  chunkBytes: 64 * KiB,
  isQueried: true,
  needsOnlyRowNumber: true,
  copier(dataset, memory, storage) {
    const target = memory.bytes;
    const column = firstColumnOf(dataset);
    if (storage[column] === AS_BOOLEAN) return testBytes(column, BOOLEAN_GAP, target);
    if (storage[column] === AS_FLOAT) {
      const convert = inKernel(toGapMask, memory);
      return (group, from, count, at) => convert(group, firstValueOf(group, column) + from, count, at);
    }
    return (group, from, count, at) => {
      const start = startOf(group, column) + 8 * group.count + from;
      group.bytes.copy(target, at, start, start + count);
    };
  },
};

function open(object: StoredObject, encoding: EncodingName): NodeReader {
  const { file, path } = object;
  const [stored, gaps] = [arrayIn(object, "values"), arrayIn(object, "mask")];
  const type = nullableOf(stored.type);
  if (type === undefined || gaps.type !== "bool" || gaps.length !== stored.length)
    throw file.damaged(`${path} does not hold integers or booleans, and a mask as long as they are`);
  return numberReader(
    {
      path,
      type,
      encoding,
      rows: stored.length,
      columns: 1,
      cellBytes: STRING_BYTES,
      storedSize: () => storedSizeOf(stored.elements, gaps.elements),
    },
    (start, end, columns) =>
      columns.map(() => ({
        values: numbersOf(stored.type, stored.elements.read(start, end).buffer),
        gaps: gaps.elements.read(start, end),
      })),
  );
}

function nullable(name: EncodingName, encodingType: string): Encoding {
  return {
    encodingType,
    encodingVersion: "0.1.0",
    formatVersion: 2,
    skeletonBytes: 1800,
    nodes: (placement) => [
      { path: placement.path, attributes: placement.attributes },
      datasetIn(
        placement,
        required(definitionOf(placement.columns[0].type).valueType, "the type of the values"),
        name,
        "values",
      ),
      datasetIn(placement, "bool", name, "mask"),
    ],
    writers: { values, mask },
    recognizes: ({ dataset }) => dataset === undefined,
    open: (object) => open(object, name),
  };
}

export const nullableInteger = nullable("nullableInteger", "nullable-integer");
export const nullableBoolean = nullable("nullableBoolean", "nullable-boolean");
