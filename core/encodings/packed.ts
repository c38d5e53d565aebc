// Text as a group of two datasets: `bytes` has every cell end to end, and `offsets` says where each one starts.
import { adjacentCells } from "../hdf5/read/cells.ts";
import { KiB } from "../job/limits.ts";
import { AS_EXACT_BYTES } from "../kernel/assembly/codes.ts";
import { type DatasetWriter, type Encoding, firstColumnOf, type NodeReader, type StoredObject } from "./encoding.ts";
import { textBefore, textStartOf } from "./support/copying.ts";
import { datasetIn } from "./support/nodes.ts";
import { offsetsReader, offsetsWriter } from "./support/offsets.ts";
import { arrayIn, STRING_BYTES, storedSizeOf, textReader } from "./support/reading.ts";

/** Its items are the bytes of the text. */
const bytes: DatasetWriter = {
  chunkBytes: 32 * KiB,
  needsOnlyRowNumber: false,
  itemsIn: (group, column) => textBefore(group, column, group.count),
  copier(dataset, memory) {
    const column = firstColumnOf(dataset);
    return (group, from, count, at) => {
      const start = textStartOf(group, column) + from;
      group.bytes.copy(memory.bytes, at, start, start + count);
    };
  },
};

function open(object: StoredObject): NodeReader {
  const { file, path } = object;
  const [text, offsets] = [arrayIn(object, "bytes", "uint8"), arrayIn(object, "offsets", "int64")];
  const locate = offsetsReader(file, offsets, text.length);
  return textReader(
    {
      path,
      encoding: "packed",
      rows: offsets.length - 1,
      cellBytes: STRING_BYTES,
      textLengths: (start, end) => locate(start, end).lengths,
      storedSize: () => storedSizeOf(text.elements, offsets.elements),
    },
    (start, end) => {
      const { first, last, lengths } = locate(start, end);
      return adjacentCells(text.elements.read(first, last), lengths);
    },
  );
}

export const packed: Encoding = {
  encodingType: "packed-strings",
  encodingVersion: "0.1.0",
  formatVersion: 1,
  skeletonBytes: 1800,
  storage: AS_EXACT_BYTES,
  nodes: (placement) => [
    { path: placement.path, attributes: placement.attributes },
    { ...datasetIn(placement, "uint8", "packed", "bytes"), rows: placement.columns[0].textBytes },
    { ...datasetIn(placement, "int64", "packed", "offsets"), rows: placement.rows + 1 },
  ],
  writers: { bytes, offsets: offsetsWriter(textBefore) },
  recognizes: ({ dataset }) => dataset === undefined,
  open,
};
