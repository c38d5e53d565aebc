// A matrix as anndata's sparse group: `data` has each row's non-zeros, `indices` their columns, and `indptr` says where
// each row starts in both. The same three datasets are the CSR form of the matrix and the CSC form of its transpose.
import { rowBatches } from "../hdf5/read/row-batches.ts";
import { numbersOf } from "../hdf5/read/values.ts";
import { definitionOf } from "../job/column-types.ts";
import { KiB } from "../job/limits.ts";
import { missing, required } from "../job/required.ts";
import { AS_BOOLEAN, AS_FLOAT, NON_ZERO_SIZE } from "../kernel/assembly/codes.ts";
import { type DatasetWriter, type Encoding, firstColumnOf, type NodeReader, type StoredObject } from "./encoding.ts";
import { type RowGroup, textBefore, textStartOf } from "./support/copying.ts";
import { datasetIn } from "./support/nodes.ts";
import { converter } from "./support/numbers.ts";
import { offsetsReader, offsetsWriter } from "./support/offsets.ts";
import { arrayIn, numberReader, SLAB_BYTES, storedSizeOf } from "./support/reading.ts";

type Form = "csr" | "csc";

const KEPT_VALUE_BYTES = 8;
const INDEX_BYTES = 4;

const nonZerosBefore = (group: RowGroup, column: number, row: number): number =>
  textBefore(group, column, row) / NON_ZERO_SIZE;
const nonZerosIn = (group: RowGroup, column: number): number => nonZerosBefore(group, column, group.count);

const data: DatasetWriter = {
  chunkBytes: 64 * KiB,
  needsOnlyRowNumber: false,
  itemsIn: nonZerosIn,
  copier(dataset, memory, storage) {
    const column = firstColumnOf(dataset);
    const kept = required(storage[column], "a column's storage");
    const convert = converter(dataset.type, kept === AS_BOOLEAN ? AS_FLOAT : kept, memory);
    return (group, from, count, at) => convert(group, textStartOf(group, column) / KEPT_VALUE_BYTES + from, count, at);
  },
};

const indices: DatasetWriter = {
  chunkBytes: 64 * KiB,
  needsOnlyRowNumber: false,
  itemsIn: nonZerosIn,
  copier(dataset, memory) {
    const column = firstColumnOf(dataset);
    return (group, from, count, at) => {
      const start = textStartOf(group, column) + KEPT_VALUE_BYTES * nonZerosIn(group, column) + INDEX_BYTES * from;
      group.bytes.copy(memory.bytes, at, start, start + INDEX_BYTES * count);
    };
  },
};

/** The numbers of rows and columns in the source table's orientation. */
function shapeOf({ file, path, attribute }: StoredObject, form: Form): [rows: number, columns: number] {
  const [first, second, ...others] = attribute("shape") ?? [];
  if (typeof first !== "number" || typeof second !== "number" || others.length > 0)
    throw file.damaged(`the attribute shape of ${path} is malformed`);
  return form === "csr" ? [first, second] : [second, first];
}

function open(object: StoredObject, form: Form): NodeReader {
  const { file, path } = object;
  const [rows, width] = shapeOf(object, form);
  const [values, places] = [arrayIn(object, "data"), arrayIn(object, "indices", "int32")];
  const starts = arrayIn(object, "indptr", "int64");
  if (places.length !== values.length || starts.length !== rows + 1)
    throw file.damaged(`the datasets of ${path} do not fit each other and its shape`);
  const locate = offsetsReader(file, starts, values.length);
  const size = definitionOf(values.type).bytes;

  // Elements move as whole words, which keeps every bit of a NaN.
  const Words = size >= 4 ? Uint32Array : size === 2 ? Uint16Array : Uint8Array;
  const words = size / Words.BYTES_PER_ELEMENT;

  /**
   * Expands rows `start` up to `end` into a dense array. A cell goes to element `row × rowStep + firstOf(column)`, and
   * is left out if `firstOf` returns undefined.
   */
  function dense(
    start: number,
    end: number,
    columnCount: number,
    rowStep: number,
    firstOf: (column: number) => number | undefined,
  ): ArrayBuffer {
    const target = new Words((end - start) * columnCount * words);
    for (const [from, to] of rowBatches(start, end, SLAB_BYTES, width * (size + INDEX_BYTES))) {
      const { first, last, lengths } = locate(from, to);
      const columns = new Uint32Array(places.elements.read(first, last).buffer);
      const stored = new Words(values.elements.read(first, last).buffer);
      for (let row = from, item = 0; row < to; row++) {
        for (const rowEnd = item + (lengths[row - from] ?? missing("a row's length")); item < rowEnd; item++) {
          const column = columns[item] ?? missing("a non-zero's column");
          if (column >= width) throw file.damaged(`entry ${first + item} of ${places.path} is outside the matrix`);
          const place = firstOf(column);
          if (place === undefined) continue;
          const at = ((row - start) * rowStep + place) * words;
          for (let word = 0; word < words; word++)
            target[at + word] = stored[item * words + word] ?? missing("a value");
        }
      }
    }
    return target.buffer;
  }

  const { type } = values;
  return numberReader(
    {
      path,
      type,
      encoding: form,
      rows,
      columns: width,
      cellBytes: size,
      wholeRows: (start, end) =>
        numbersOf(
          type,
          dense(start, end, width, width, (column) => column),
        ),
      storedSize: () => storedSizeOf(values.elements, places.elements, starts.elements),
    },
    (start, end, columns) => {
      const firsts = new Map(columns.map((column, at) => [column, at * (end - start)]));
      const all = dense(start, end, columns.length, 1, (column) => firsts.get(column));
      return columns.map((column) => {
        const first = required(firsts.get(column), "a column's values");
        return { values: numbersOf(type, all.slice(first * size, (first + end - start) * size)) };
      });
    },
  );
}

function sparse(form: Form): Encoding {
  return {
    encodingType: `${form}_matrix`,
    encodingVersion: "0.1.0",
    formatVersion: 2,
    skeletonBytes: 64,
    isMatrix: true,
    nodes(placement) {
      const { path, attributes, rows, columns } = placement;
      const [{ type, nonZeros }] = columns;
      const shape = form === "csr" ? [rows, columns.length] : [columns.length, rows];
      return [
        { path, attributes: { ...attributes, shape: { int64: shape } } },
        { ...datasetIn(placement, type, form, "data"), rows: nonZeros },
        { ...datasetIn(placement, "int32", form, "indices"), rows: nonZeros },
        { ...datasetIn(placement, "int64", form, "indptr"), rows: rows + 1 },
      ];
    },
    writers: { data, indices, indptr: offsetsWriter(nonZerosBefore) },
    recognizes: ({ dataset, attributeNames }) => dataset === undefined && attributeNames.includes("shape"),
    open: (object) => open(object, form),
  };
}

export const csr = sparse("csr");
export const csc = sparse("csc");
