// Lists of any length, as Arrow keeps them, with the names of the H5Col convention: a group of `OFFSETS` into `VALUES`,
// and where there are gaps a `MASK` that is true for each cell that is present. For text, `VALUES` is a group of
// `OFFSETS` into `CHARS`.
import { adjacentCells, stringsOf } from "../hdf5/read/cells.ts";
import { type ListValue, numbersOf } from "../hdf5/read/values.ts";
import { type ColumnType, definitionOf, isColumnType } from "../job/column-types.ts";
import { KiB } from "../job/limits.ts";
import { missing, required } from "../job/required.ts";
import { padded } from "../kernel/row-groups.ts";
import { type DatasetWriter, type Encoding, firstColumnOf, type NodeReader, type StoredObject } from "./encoding.ts";
import type { RowGroup } from "./support/copying.ts";
import {
  ELEMENT_TEXT_BYTES,
  elementsBefore,
  elementsStartOf,
  isGap,
  listReader,
  numberCopier,
} from "./support/lists.ts";
import { datasetAt, encodingAttributes } from "./support/nodes.ts";
import { offsetsReader, offsetsWriter } from "./support/offsets.ts";
import { arrayIn, STRING_BYTES, type StoredArray, storedSizeOf } from "./support/reading.ts";

const elementsIn = (group: RowGroup, column: number): number => elementsBefore(group, column, group.count);

/** How many bytes of a group's text belong to its elements before `element`. */
function bytesBefore(group: RowGroup, column: number, element: number): number {
  return element === 0
    ? 0
    : (group.words[elementsStartOf(group, column) / 4 + element - 1] ?? missing("an element's end"));
}

const numbers: DatasetWriter = {
  chunkBytes: 64 * KiB,
  needsOnlyRowNumber: false,
  itemsIn: elementsIn,
  countsElements: true,
  copier: (dataset, memory) => numberCopier(dataset.type, firstColumnOf(dataset), memory),
};

const characters: DatasetWriter = {
  chunkBytes: 32 * KiB,
  needsOnlyRowNumber: false,
  itemsIn: (group, column) => bytesBefore(group, column, elementsIn(group, column)),
  copier(dataset, memory) {
    const column = firstColumnOf(dataset);
    return (group, from, count, at) => {
      const start = elementsStartOf(group, column) + padded(4 * elementsIn(group, column)) + from;
      group.bytes.copy(memory.bytes, at, start, start + count);
    };
  },
};

const mask: DatasetWriter = {
  chunkBytes: 64 * KiB,
  needsOnlyRowNumber: false,
  copier(dataset, { bytes: target }) {
    const column = firstColumnOf(dataset);
    return (group, from, count, at) => {
      for (let row = 0; row < count; row++) target[at + row] = isGap(group, column, from + row) ? 0 : 1;
    };
  },
};

/** The elements of all of a column's lists. */
interface Values {
  readonly type: ColumnType;
  readonly length: number;
  readonly arrays: readonly StoredArray[];
  /** About what each takes as text. */
  readonly textBytes: number;
  read(first: number, last: number): NonNullable<ListValue>;
}

function valuesIn(list: StoredObject): Values {
  const object = list.file.objectAt(`${list.path}/VALUES`);
  if (object.dataset) {
    const stored = arrayIn(list, "VALUES");
    const { type, length, elements } = stored;
    const read: Values["read"] = (first, last) => numbersOf(type, elements.read(first, last).buffer);
    return { type, length, arrays: [stored], textBytes: ELEMENT_TEXT_BYTES, read };
  }
  const [text, offsets] = [arrayIn(object, "CHARS", "uint8"), arrayIn(object, "OFFSETS", "uint64")];
  const locate = offsetsReader(list.file, offsets, text.length);
  function read(start: number, end: number): string[] {
    const { first, last, lengths } = locate(start, end);
    return stringsOf(adjacentCells(text.elements.read(first, last), lengths));
  }
  const textBytes = STRING_BYTES + text.length / offsets.length;
  return { type: "text", length: offsets.length - 1, arrays: [text, offsets], textBytes, read };
}

function open(object: StoredObject): NodeReader {
  const { file, path } = object;
  const [offsets, values] = [arrayIn(object, "OFFSETS", "uint64"), valuesIn(object)];
  const present = object.attributeNames.includes("has_gaps") ? arrayIn(object, "MASK", "bool") : undefined;
  const [type, rows] = [`list<${values.type}>`, offsets.length - 1];
  if (!isColumnType(type) || (present && present.length !== rows))
    throw file.damaged(`${path} does not hold lists of numbers or of text, and a mask as long as they are`);
  const locate = offsetsReader(file, offsets, values.length);
  const arrays = [offsets, ...values.arrays, ...(present ? [present] : [])];
  return listReader(
    {
      path,
      type,
      encoding: "list",
      rows,
      cellBytes: STRING_BYTES,
      textLengths: (start, end) => locate(start, end).lengths.map((count) => count * values.textBytes),
      storedSize: () => storedSizeOf(...arrays.map(({ elements }) => elements)),
    },
    (start, end) => {
      const { first, last, lengths } = locate(start, end);
      const [all, isPresent] = [values.read(first, last), present?.elements.read(start, end)];
      let at = 0;
      return Array.from(lengths, (length, row) => {
        at += length;
        if (isPresent?.[row] === 0) return null;
        return Array.isArray(all) ? all.slice(at - length, at) : all.subarray(at - length, at);
      });
    },
  );
}

export const list: Encoding = {
  encodingType: "list",
  encodingVersion: "0.1.0",
  formatVersion: 3,
  skeletonBytes: 4000,
  nodes(placement) {
    const { path, attributes, rows } = placement;
    const [{ type, elements, textBytes, parameters }] = placement.columns;
    const element = required(definitionOf(type).element, "a list's type");
    const dataset = (name: string, own: ColumnType, writer: string, length: number) => ({
      ...datasetAt(
        { ...placement, path: `${path}/${name}`, attributes: encodingAttributes("array") },
        own,
        "list",
        writer,
      ),
      rows: length,
    });
    const values =
      element === "text"
        ? [
            { path: `${path}/VALUES`, attributes: { CLASS: "STRING_VALUES" } },
            dataset("VALUES/OFFSETS", "uint64", "textOffsets", elements + 1),
            dataset("VALUES/CHARS", "uint8", "characters", textBytes),
          ]
        : [dataset("VALUES", element, "numbers", elements)];
    return [
      {
        path,
        attributes: {
          ...attributes,
          CLASS: "LIST_COLUMN",
          KIND: "OFFSETS",
          ...(parameters?.hasGaps && { has_gaps: 1 }),
        },
      },
      dataset("OFFSETS", "uint64", "offsets", rows + 1),
      ...values,
      ...(parameters?.hasGaps ? [dataset("MASK", "bool", "mask", rows)] : []),
    ];
  },
  writers: {
    offsets: offsetsWriter(elementsBefore, true),
    textOffsets: { ...offsetsWriter(bytesBefore), itemsIn: elementsIn, countsElements: true },
    numbers,
    characters,
    mask,
  },
  recognizes: ({ dataset }) => dataset === undefined,
  open,
};
