// Converts numbers and booleans from the form in which shards keep them to the output's types.
import { type ColumnType, definitionOf } from "../../job/column-types.ts";
import { AS_FLOAT } from "../../kernel/assembly/codes.ts";
import { type Conversion, convertFloats, toIntegers } from "../../kernel/elements.ts";
import type { Views } from "../../kernel/row-groups.ts";
import type { ChunkMemory } from "./copying.ts";

/** Converts `count` cells, from cell `first` of `cells` on, to byte `at` of the chunk memory. */
export type Convert = (cells: Views, first: number, count: number, at: number) => void;

export function inKernel(conversion: Conversion, memory: ChunkMemory): Convert {
  return (cells, first, count, at) =>
    convertFloats(conversion, cells.bytes.subarray(8 * first, 8 * (first + count)), memory.bytes, at);
}

export function converter(type: ColumnType, storage: number, memory: ChunkMemory): Convert {
  const { kind, bytes, array, bits } = definitionOf(type);
  const isStoredAlike = storage !== AS_FLOAT || (kind === "float" && bytes === 8);
  if (isStoredAlike)
    return (cells, first, count, at) => cells.bytes.copy(memory.bytes, at, first * bytes, (first + count) * bytes);
  const target = new array(memory.buffer);
  if (kind !== "float" || target instanceof BigInt64Array || target instanceof BigUint64Array)
    return inKernel(toIntegers(bytes), memory);
  return ({ floats }, first, count, at) => {
    const values = floats.subarray(first, first + count);
    target.set(bits ? values.map(bits.of) : values, at / bytes);
  };
}
