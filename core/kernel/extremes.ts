import type { Extremes } from "../hdf5/bounds.ts";
import { type ColumnType, definitionOf } from "../job/column-types.ts";
import { required } from "../job/required.ts";
import { borrowKernel, returnKernel } from "./instance.ts";
import { aligned } from "./records.ts";

const RESULT_BYTES = 16;

/** Finds the least and the greatest of a chunk's elements. */
export function extremesOf(elements: Uint8Array, type: ColumnType): Extremes {
  const { kind, bytes, range, array } = definitionOf(type);
  const kernel = borrowKernel();
  const { findFloatExtremes, findSignedExtremes, findUnsignedExtremes, freeMemory, extremes } = kernel.exports;
  const find = kind === "float" ? findFloatExtremes : range[0] < 0 ? findSignedExtremes : findUnsignedExtremes;
  const start = aligned(freeMemory.value);
  kernel.growTo(start + elements.length);
  kernel.bytes.set(elements, start);
  const gaps = find(start, start + elements.length, bytes);
  const found = new array(
    Uint8Array.from(kernel.bytes.subarray(extremes.value, extremes.value + 2 * RESULT_BYTES)).buffer,
  );
  returnKernel(kernel);
  return [required(found[0], "the least"), required(found[RESULT_BYTES / bytes], "the greatest"), gaps > 0];
}
