// Text as anndata's categorical: `categories` has each distinct value once, and `codes` says which one each row has.
// Where empty cells are gaps, the empty value, which sorts first, is left out, and its code is -1.

import { adjacentCells, stringsOf, type TextCells } from "../hdf5/read/cells.ts";
import { numbersOf } from "../hdf5/read/values.ts";
import { codeTypeFor, definitionOf } from "../job/column-types.ts";
import { KiB } from "../job/limits.ts";
import { missing, required } from "../job/required.ts";
import { AS_BYTES } from "../kernel/assembly/codes.ts";
import { Dictionary, type DictionaryMemory, textCellsAt } from "../kernel/dictionary.ts";
import type { Categories } from "../schema/schema.ts";
import type { DatasetWriter, Encoding, FedDataset, NodeReader, StoredObject } from "./encoding.ts";
import { firstColumnOf } from "./encoding.ts";
import { fixed } from "./fixed.ts";
import { startOf } from "./support/copying.ts";
import { datasetIn, encodingAttributes } from "./support/nodes.ts";
import { arrayIn, openInside, STRING_BYTES, storedSizeOf } from "./support/reading.ts";
import { variableLength } from "./variable-length.ts";

const NO_CATEGORIES: Categories = { width: 1, bytes: new Uint8Array() };
const CODE_ARRAYS = [Int8Array, Int16Array, Int32Array];

const categoriesOf = ({ feed }: FedDataset): Categories =>
  required(feed.parameters?.categories, "a column's categories");

function dictionaryOf({ width, bytes }: Categories, memory: DictionaryMemory): Dictionary {
  const cells = { ends: new Uint32Array(bytes.length / width), text: new Uint8Array(bytes.length) };
  for (let code = 0, to = 0; code < cells.ends.length; code++) {
    // No category contains a NUL, so the first NUL marks its end.
    for (let at = code * width; at < (code + 1) * width && bytes[at] !== 0; at++)
      cells.text[to++] = bytes[at] ?? missing("a byte");
    cells.ends[code] = to;
  }
  const dictionary = new Dictionary(memory, cells.ends.length);
  dictionary.add(cells, 0, cells.ends.length);
  return dictionary;
}

const codes: DatasetWriter = {
  chunkBytes: 64 * KiB,
  isQueried: true,
  needsOnlyRowNumber: false,
  copier(dataset, memory) {
    const [column, dictionary] = [firstColumnOf(dataset), dictionaryOf(categoriesOf(dataset), memory.dictionaries)];
    const { size } = dictionary;
    const Codes = CODE_ARRAYS.find((array) => array.BYTES_PER_ELEMENT === dataset.elementBytes);
    const target = new (required(Codes, "the codes' type"))(memory.buffer);
    return (group, from, count, at) => {
      const cells = textCellsAt(group.bytes, startOf(group, column), group.count);
      const own = target.subarray(at / dataset.elementBytes);
      if (!dictionary.add(cells, from, count, size, own))
        throw new Error(`a cell of ${dataset.path} is in no category`);
      if (dataset.feed.parameters?.hasGaps) for (let row = 0; row < count; row++) own[row] = (own[row] ?? 0) - 1;
    };
  },
};

const categories: DatasetWriter = {
  chunkBytes: 256 * KiB,
  needsOnlyRowNumber: false,
  isConstant: true,
  copier(dataset, memory) {
    const { width, bytes: all } = categoriesOf(dataset);
    const bytes = all.subarray(dataset.feed.parameters?.hasGaps ? width : 0);
    return (_, from, count, at) => memory.bytes.set(bytes.subarray(from * width, (from + count) * width), at);
  },
};

/**
 * Looks up the text of these codes. The cells point into the categories' bytes, unless copying them takes less memory.
 */
function cellsFor(codes: Int32Array, all: TextCells): TextCells {
  const [starts, ends] = [new Uint32Array(codes.length), new Uint32Array(codes.length)];
  let total = 0;
  for (let row = 0; row < codes.length; row++) {
    const code = codes[row] ?? missing("a code");
    const start = code < 0 ? 0 : (all.starts[code] ?? missing("a category"));
    const end = code < 0 ? 0 : (all.ends[code] ?? missing("a category"));
    starts[row] = start;
    ends[row] = end;
    total += end - start;
  }
  if (all.bytes.length <= total) return { bytes: all.bytes, starts, ends };
  const bytes = Buffer.allocUnsafe(total);
  for (let row = 0, to = 0; row < codes.length; row++) {
    for (let at = starts[row] ?? 0, end = ends[row] ?? 0; at < end; at++)
      bytes[to++] = all.bytes[at] ?? missing("a byte");
  }
  const lengths = ends.map((end, row) => end - (starts[row] ?? 0));
  return adjacentCells(bytes, lengths);
}

function open(object: StoredObject): NodeReader {
  const { file, path } = object;
  const [stored, names] = [arrayIn(object, "codes"), openInside(object, "categories", fixed, variableLength)];
  if (definitionOf(stored.type).kind !== "integer") throw file.damaged(`${stored.path} does not hold integers`);
  let [cells, strings]: [TextCells?, string[]?] = [];
  function allCategories(): TextCells {
    const found = cells ?? names.cells(0, names.rows, [0])[0];
    cells = found && "bytes" in found ? found : missing("the categories' text");
    return cells;
  }
  function codesOf(start: number, end: number): Int32Array {
    const values = numbersOf(stored.type, stored.elements.read(start, end).buffer);
    const checked = new Int32Array(values.length);
    for (let row = 0; row < values.length; row++) {
      const code = Number(values[row]);
      if (code < -1 || code >= names.rows)
        throw file.damaged(`row ${start + row + 1} of ${path} has the code ${code}, which is no category's`);
      checked[row] = code;
    }
    return checked;
  }
  function read(start: number, end: number): string[] {
    strings ??= stringsOf(allCategories());
    const values: string[] = [];
    for (const code of codesOf(start, end)) values.push(code < 0 ? "" : (strings[code] ?? missing("a category")));
    return values;
  }
  return {
    path,
    type: "category",
    encoding: "categorical",
    rows: stored.length,
    columns: 1,
    // Rows share their strings in memory, but each takes its full length when exported, so count that.
    cellBytes: Math.max(STRING_BYTES, names.cellBytes),
    cells: (start, end, columns) => columns.map(() => cellsFor(codesOf(start, end), allCategories())),
    read: (start, end, columns) => columns.map(() => read(start, end)),
    storedSize() {
      const [own, ofNames] = [storedSizeOf(stored.elements), names.storedSize()];
      return own && ofNames && { ...ofNames, bytes: own.bytes + ofNames.bytes };
    },
  };
}

export const categorical: Encoding = {
  encodingType: "categorical",
  encodingVersion: "0.2.0",
  formatVersion: 2,
  skeletonBytes: 1800,
  storage: AS_BYTES,
  nodes(placement) {
    const { categories: { width, bytes } = NO_CATEGORIES, hasGaps } = placement.columns[0].parameters ?? {};
    const count = bytes.length / width - (hasGaps ? 1 : 0);
    return [
      { path: placement.path, attributes: { ...placement.attributes, ordered: false } },
      { ...datasetIn(placement, codeTypeFor(count), "categorical", "codes"), ...(hasGaps && { formatVersion: 3 }) },
      {
        ...datasetIn(placement, "text", "categorical", "categories"),
        attributes: encodingAttributes("string-array"),
        isFixedWidth: true,
        elementBytes: width,
        rows: count,
      },
    ];
  },
  writers: { codes, categories },
  recognizes: ({ dataset }) => dataset === undefined,
  open,
};
