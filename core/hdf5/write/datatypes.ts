// Datatype messages. Each starts:  u8 version in the high half, class in the low | 3 × u8 flags | u32 size
import { type ColumnType, definitionOf } from "../../job/column-types.ts";
import { required } from "../../job/required.ts";
import type { Dataset, Field } from "../structure.ts";
import { ByteWriter, bytesFor } from "./byte-writer.ts";

const CLASS = {
  integer: 0x10,
  float: 0x11,
  string: 0x13,
  bitfield: 0x14,
  enum: 0x18,
  variableLength: 0x19,
  compound: 0x36,
} as const;
const SIGNED = 0x08;
const IMPLIED_LEADING_BIT = 0x20;
const NULL_PADDED_UTF8 = 0x11;
const NULL_TERMINATED_STRING = 0x01;
const UTF8 = 1;
const EXPONENT_BITS: Readonly<Record<number, number>> = { 2: 5, 4: 8, 8: 11 };

/** A datatype that uses all its bits. Its properties are the bit offset and the precision, each a u16. */
function allBits(typeClass: number, flags: readonly [number, number], bytes: number): ByteWriter {
  return new ByteWriter()
    .u8(typeClass, ...flags, 0)
    .u32(bytes)
    .u16(0)
    .u16(8 * bytes);
}

const integerType = (bytes: number, isSigned: boolean): Buffer =>
  allBits(CLASS.integer, [isSigned ? SIGNED : 0, 0], bytes).written;

/** IEEE 754. It ends:  u8 exponent's place | u8 its bits | u8 mantissa's place | u8 its bits | u32 bias */
function floatType(bytes: number): Buffer {
  const exponent = required(EXPONENT_BITS[bytes], "the size of a float's exponent");
  const [sign, mantissa] = [8 * bytes - 1, 8 * bytes - 1 - exponent];
  return allBits(CLASS.float, [IMPLIED_LEADING_BIT, sign], bytes)
    .u8(mantissa, exponent, 0, mantissa)
    .u32(2 ** (exponent - 1) - 1).written;
}

const fixedTextType = (bytes: number): Buffer =>
  new ByteWriter().u8(CLASS.string, NULL_PADDED_UTF8, 0, 0).u32(bytes).written;

/**
 * The enumeration that h5py reads as numpy's bool: FALSE and TRUE over int8. Both names come first, then both values.
 */
function booleanType(): Buffer {
  const start = new ByteWriter().u8(CLASS.enum, 2, 0, 0).u32(1).bytes(integerType(1, true));
  return start.text("FALSE\0\0\0TRUE\0\0\0\0").u8(0, 1).written;
}

/** Text is variable-length. */
export function elementType(type: ColumnType): Buffer {
  const { hdf5Class, bytes, range } = definitionOf(type);
  switch (hdf5Class) {
    case "string":
      return new ByteWriter()
        .u8(CLASS.variableLength, NULL_TERMINATED_STRING, UTF8, 0)
        .u32(bytes)
        .bytes(integerType(1, false)).written;
    case "float":
      return floatType(bytes);
    case "integer":
      return integerType(bytes, range[0] < 0);
    case "enum":
      return booleanType();
  }
}

function fieldType({ type, elementBytes }: Field): Buffer {
  const { hdf5Class } = definitionOf(type);
  if (hdf5Class === "string") return fixedTextType(elementBytes);
  // PyTables, and so pandas, would read h5py's enumeration as int8. Its own boolean is a bit field.
  return hdf5Class === "enum" ? allBits(CLASS.bitfield, [0, 0], elementBytes).written : elementType(type);
}

/** A version 3 compound. Each field has its name, a NUL, its offset and its datatype. */
function recordType(fields: readonly Field[], size: number): Buffer {
  const message = new ByteWriter().u8(CLASS.compound).u16(fields.length).u8(0).u32(size);
  let offset = 0;
  for (const field of fields) {
    message.text(field.name).u8(0).uint(offset, bytesFor(size)).bytes(fieldType(field));
    offset += field.elementBytes;
  }
  return message.written;
}

export function datatypeOf({ type, isFixedWidth, elementBytes, fields }: Dataset): Buffer {
  if (fields) return recordType(fields, elementBytes);
  return isFixedWidth ? fixedTextType(elementBytes) : elementType(type);
}

/** A message of an object header has a 16-bit size. */
const MAX_MESSAGE_BYTES = 65_000;
/**
 * The bytes of a text field, apart from its name, in a version 1 compound. h5py writes that version when it copies one.
 */
const TEXT_FIELD_BYTES = 40;

/** How many of these fields, counted from the first, fit in one compound datatype. */
export function fieldsThatFit(names: readonly string[]): number {
  let bytes = 0;
  const tooMany = names.findIndex((name) => {
    bytes += TEXT_FIELD_BYTES + 8 * Math.ceil((Buffer.byteLength(name) + 1) / 8);
    return bytes > MAX_MESSAGE_BYTES;
  });
  return tooMany < 0 ? names.length : tooMany;
}
