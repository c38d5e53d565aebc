// An attribute message. In version 1, its name, datatype and dataspace are each padded to 8 bytes.
//
//   u8 version | u8 flags | u16 name's size | u16 datatype's | u16 dataspace's | in version 3, a u8 | those three | value
import { paddedTo8, partOf } from "./bytes.ts";
import { paddedCells, stringsOf } from "./cells.ts";
import { type Datatype, datatypeIn, productOf, shapeIn, TYPE_CLASS } from "./datatype.ts";
import { type Heaps, REFERENCE } from "./heaps.ts";

const ATTRIBUTE = { version: 0, flags: 1, nameSize: 2, datatypeSize: 4, dataspaceSize: 6, name: 8 } as const;

/** A scalar is returned as a list of one value. Undefined unless the attribute is text or 32- or 64-bit integers. */
export type AttributeValue = string[] | number[] | undefined;

const nameStart = (body: Buffer): number => ATTRIBUTE.name + (body.readUInt8(ATTRIBUTE.version) === 3 ? 1 : 0);

export function attributeName(body: Buffer): string {
  const start = nameStart(body);
  return body.toString("utf8", start, start + body.readUInt16LE(ATTRIBUTE.nameSize) - 1);
}

/** @param what the attribute's name in error messages */
export function attributeValue(body: Buffer, heaps: Heaps, what: string): AttributeValue {
  const isPadded = body.readUInt8(ATTRIBUTE.version) === 1;
  // A set flag means that the datatype or the dataspace is shared, and so stored outside this message.
  if (!isPadded && body.readUInt8(ATTRIBUTE.flags) !== 0) return undefined;
  const room = (field: number): number => (isPadded ? paddedTo8(body.readUInt16LE(field)) : body.readUInt16LE(field));
  const datatypeAt = nameStart(body) + room(ATTRIBUTE.nameSize);
  const dataspaceAt = datatypeAt + room(ATTRIBUTE.datatypeSize);
  const datatype = datatypeIn(body.subarray(datatypeAt, dataspaceAt));
  const count = productOf(shapeIn(body.subarray(dataspaceAt)));
  const value = partOf(body, dataspaceAt + room(ATTRIBUTE.dataspaceSize), count * datatype.size);
  if (!datatype.isVariableLength) return fixedSizeValue(datatype, value);
  if (datatype.size !== REFERENCE.bytes) return undefined;
  return Array.from({ length: count }, (_, at) => heaps.text(value, at * REFERENCE.bytes, what));
}

/** The value of an attribute whose elements lie end to end in `bytes`. */
export function fixedSizeValue({ typeClass, size, isLittleEndian }: Datatype, bytes: Buffer): AttributeValue {
  const each = (read: (at: number) => number): number[] =>
    Array.from({ length: bytes.length / size }, (_, at) => read(at * size));
  if (bytes.length === 0) return [];
  if (typeClass === TYPE_CLASS.string) return stringsOf(paddedCells(bytes, size));
  if (typeClass !== TYPE_CLASS.integer || !isLittleEndian) return undefined;
  if (size === 8) return each((at) => Number(bytes.readBigInt64LE(at)));
  return size === 4 ? each((at) => bytes.readInt32LE(at)) : undefined;
}
