// What lists and vectors share: their elements in a row group, and their cells as a reader gives them.
import { adjacentCells, type TextCells } from "../../hdf5/read/cells.ts";
import { rowBatches } from "../../hdf5/read/row-batches.ts";
import type { ListValue } from "../../hdf5/read/values.ts";
import { type ColumnType, definitionOf } from "../../job/column-types.ts";
import { missing } from "../../job/required.ts";
import { AS_FLOAT, AS_INTEGER, LIST_HEADER } from "../../kernel/assembly/codes.ts";
import { padded } from "../../kernel/row-groups.ts";
import type { NodeReader } from "../encoding.ts";
import { type ChunkMemory, type Copy, type RowGroup, startOf } from "./copying.ts";
import { converter } from "./numbers.ts";
import { SLAB_BYTES, textReader } from "./reading.ts";

/** How many of a group's elements belong to its rows before `row`. */
export function elementsBefore(group: RowGroup, column: number, row: number): number {
  return row === 0 ? 0 : (group.words[(startOf(group, column) + LIST_HEADER) / 4 + row - 1] ?? missing("a list's end"));
}

export function isGap(group: RowGroup, column: number, row: number): boolean {
  return group.bytes[startOf(group, column) + LIST_HEADER + 4 * group.count + row] === 1;
}

/** The offset of a column's elements in a row group's bytes. */
export const elementsStartOf = (group: RowGroup, column: number): number =>
  startOf(group, column) + LIST_HEADER + padded(5 * group.count);

/** Copies the numbers of a column's lists, as if they were all one list. */
export function numberCopier(type: ColumnType, column: number, memory: ChunkMemory): Copy {
  const { bits, bytes } = definitionOf(type);
  const [convert, size] = [converter(type, bits ? AS_FLOAT : AS_INTEGER, memory), bits ? 8 : bytes];
  return (group, from, count, at) => convert(group, elementsStartOf(group, column) / size + from, count, at);
}

/** A list as JSON, with `NaN` and `Infinity` as Python writes them. A gap is the empty text. */
function listText(list: ListValue): string {
  if (list === null || Array.isArray(list)) return list ? JSON.stringify(list) : "";
  const text = list.join();
  const hasNegativeZero =
    (list instanceof Float32Array || list instanceof Float64Array) && list.some((each) => Object.is(each, -0));
  return `[${hasNegativeZero ? Array.from(list, (each) => (Object.is(each, -0) ? "-0" : each)).join() : text}]`;
}

/** Builds the reader of a node that holds lists. As cells and as values, they are text. */
export function listReader(
  facts: Omit<NodeReader, "columns" | "cells" | "read">,
  listsOf: (start: number, end: number) => ListValue[],
): NodeReader {
  function lists(start: number, end: number): ListValue[] {
    return [...rowBatches(start, end, SLAB_BYTES, facts.cellBytes, [facts])].flatMap((range) => listsOf(...range));
  }
  function cells(start: number, end: number): TextCells {
    const texts = listsOf(start, end).map((list) => Buffer.from(listText(list)));
    return adjacentCells(
      Buffer.concat(texts),
      texts.map(({ length }) => length),
    );
  }
  return { ...textReader(facts, cells), lists };
}

/** About the most that a number takes as text, which is what a batch must have room for. */
export const ELEMENT_TEXT_BYTES = 24;
