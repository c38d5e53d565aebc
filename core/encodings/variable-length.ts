// Text as HDF5's variable-length strings. The kernel writes the text into heaps, so the dataset holds only references.
import type { Elements } from "../hdf5/read/elements.ts";
import { heapBytes, REFERENCE } from "../hdf5/read/heaps.ts";
import { KiB } from "../job/limits.ts";
import { missing } from "../job/required.ts";
import { AS_REFERENCE } from "../kernel/assembly/codes.ts";
import {
  type DatasetWriter,
  type Encoding,
  firstColumnOf,
  type NodeReader,
  type StoredObject,
  type StoredSize,
} from "./encoding.ts";
import { startOf, WORD } from "./support/copying.ts";
import { datasetAt } from "./support/nodes.ts";
import { datasetOf, isDatasetOf, STRING_BYTES, sizeAlong, textReader } from "./support/reading.ts";

const references: DatasetWriter = {
  chunkBytes: 16 * KiB,
  needsOnlyRowNumber: true,
  copier(dataset, { bytes, words }) {
    const column = firstColumnOf(dataset);
    // A reference is four words: its length, the low and high halves of its collection's address, and its index.
    return (group, from, count, at) => {
      const start = startOf(group, column) + REFERENCE.bytes * from;
      group.bytes.copy(bytes, at, start, start + REFERENCE.bytes * count);
      // 32-bit arithmetic throughout is several times as fast as adding floats.
      const [low, high] = [group.heapAddress | 0, Math.floor(group.heapAddress / WORD) | 0];
      for (let word = (at >> 2) + 1, end = word + 4 * count; word < end; word += 4) {
        const sum = (((words[word] ?? missing("a collection's address")) | 0) + low) | 0;
        words[word] = sum;
        words[word + 1] = sum >>> 0 < low >>> 0 ? high + 1 : high;
      }
    };
  },
};

const SAMPLES = 1024;
const SAMPLE_ROWS = 1024;

function lengthsOf(elements: Elements, start: number, end: number): Uint32Array {
  const [words, lengths] = [new Uint32Array(elements.read(start, end).buffer), new Uint32Array(end - start)];
  for (let row = 0; row < lengths.length; row++) lengths[row] = words[4 * row] ?? missing("a cell's length");
  return lengths;
}

/**
 * The bytes that a column's text takes in heaps. Exact up to a million rows, and otherwise estimated from a million
 * evenly spread rows.
 */
function heapSize(elements: Elements, rows: number): StoredSize {
  const step = Math.max(1, Math.ceil(rows / (SAMPLES * SAMPLE_ROWS))) * SAMPLE_ROWS;
  let [bytes, seen] = [0, 0];
  for (let start = 0; start < rows; start += step) {
    for (const length of lengthsOf(elements, start, Math.min(rows, start + SAMPLE_ROWS))) {
      bytes += heapBytes(length);
      seen++;
    }
  }
  return seen === rows ? { bytes, estimated: false } : { bytes: Math.round((bytes * rows) / seen), estimated: true };
}

function open(object: StoredObject): NodeReader {
  const { file, path } = object;
  const [{ datatype, elements }, rows] = [datasetOf(object), sizeAlong(object, 0)];
  if (datatype.size !== REFERENCE.bytes) throw file.damaged(`${path} has a type that tsv2h5 does not write`);
  const { readText } = elements;
  return textReader(
    {
      path,
      encoding: "vlen",
      rows,
      cellBytes: STRING_BYTES,
      textLengths: (start, end) =>
        readText ? new Float64Array(end - start).fill(file.size / rows) : lengthsOf(elements, start, end),
      storedSize() {
        const referenceBytes = elements.storedBytes();
        if (referenceBytes === undefined) return undefined;
        const { bytes, estimated } = heapSize(elements, rows);
        return { bytes: referenceBytes + bytes, estimated };
      },
    },
    readText ?? ((start, end) => file.heaps.cells(elements.read(start, end), path, start)),
  );
}

export const variableLength: Encoding = {
  encodingType: "string-array",
  encodingVersion: "0.2.0",
  formatVersion: 1,
  skeletonBytes: 520,
  storage: AS_REFERENCE,
  // HDF5's filters would compress only the references, and never the text.
  nodes: (placement) => [datasetAt({ ...placement, deflate: 0 }, "text", "vlen", "references")],
  writers: { references },
  recognizes: (object) => isDatasetOf(object, "text", 1) && datasetOf(object).datatype.isVariableLength,
  open,
};
