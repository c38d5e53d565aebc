// From a dataset's stored elements to the values that the library returns.
import { type ColumnType, definitionOf, type NumberArray, SCALAR_TYPES } from "../../job/column-types.ts";
import { missing } from "../../job/required.ts";
import type { NumberCells } from "./cells.ts";
import { type Datatype, TYPE_CLASS } from "./datatype.ts";

/**
 * Consecutive cells of one column. 64-bit integers are bigints, and `float16` is widened, exactly, to a Float32Array.
 * A nullable type gives a plain array with NaN for each gap. A time gives ISO 8601 strings, with an empty one for a gap.
 * Lists and vectors are JSON in the same way.
 */
export type ColumnValues = string[] | boolean[] | NumberArray | (number | bigint | boolean)[];

/** A cell of a list or a vector. A list's gap is null. */
export type ListValue = NumberArray | string[] | null;

/** The type of a dataset of numbers or booleans. Undefined for text, and for types that tsv2h5 never writes. */
export function elementTypeOf({ typeClass, size, isSigned, isLittleEndian }: Datatype): ColumnType | undefined {
  if (typeClass === TYPE_CLASS.string || (size > 1 && !isLittleEndian)) return undefined;
  return SCALAR_TYPES.find((type) => {
    const { kind, bytes, range, hdf5Class } = definitionOf(type);
    return TYPE_CLASS[hdf5Class] === typeClass && bytes === size && (kind !== "integer" || range[0] < 0 === isSigned);
  });
}

/** Lookup tables from 16 bits to their value, for types such as float16 that are held as raw bits. */
const valueTables = new Map<ColumnType, Float32Array>();

export function numbersOf(type: ColumnType, bytes: ArrayBuffer): NumberArray {
  const { array, bits } = definitionOf(type);
  if (bits === undefined) return new array(bytes);
  const table = valueTables.get(type) ?? new Float32Array(2 ** 16).map((_, pattern) => bits.toValue(pattern));
  valueTables.set(type, table);
  const patterns = new Uint16Array(bytes);
  const values = new Float32Array(patterns.length);
  for (let at = 0; at < values.length; at++) values[at] = table[patterns[at] ?? 0] ?? missing("a float's value");
  return values;
}

export function valuesOf(type: ColumnType, { values, gaps }: NumberCells): ColumnValues {
  const isBoolean = definitionOf(type).kind === "boolean";
  if (!isBoolean && gaps === undefined) return values;
  const cells: (number | bigint | boolean)[] = [];
  for (let row = 0; row < values.length; row++) {
    const value = values[row] ?? missing("a cell");
    cells.push(gaps?.[row] ? Number.NaN : isBoolean ? value !== 0 : value);
  }
  return cells;
}
