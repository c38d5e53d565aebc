// The messages that say what a dataset or an attribute holds: its datatype and its dataspace.
import { paddedTo8, u64At, unsignedAt } from "./bytes.ts";

/** HDF5's classes of datatype. */
export const TYPE_CLASS = { integer: 0, float: 1, string: 3, bitfield: 4, compound: 6, enum: 8, sequence: 9 } as const;

export interface Datatype {
  /** Variable-length text is a `string`. */
  readonly typeClass: number;
  /** The bytes of one element in the file. */
  readonly size: number;
  readonly isSigned: boolean;
  readonly isLittleEndian: boolean;
  readonly isVariableLength: boolean;
  /** Present only for a compound datatype. */
  readonly fields?: readonly StoredField[];
}

export interface StoredField extends Datatype {
  readonly name: string;
  readonly offset: number;
}

//   datatype   u8 version and class | 24 bits of flags | u32 size | properties, which depend on the class
const DATATYPE = { flags: 1, size: 4, properties: 8 } as const;
const FLAG = { bigEndian: 0x01, signed: 0x08, sequenceKind: 0x0f } as const;
const SEQUENCE_OF_TEXT = 1;
const PROPERTY_BYTES: Readonly<Record<number, number>> = {
  [TYPE_CLASS.integer]: 4,
  [TYPE_CLASS.float]: 12,
  [TYPE_CLASS.string]: 0,
  [TYPE_CLASS.bitfield]: 4,
};
/** What follows a field's offset in version 1: room for the dimensions of an array. */
const DIMENSIONS_BYTES = 28;

/** Parses a datatype, and also returns the offset of its end. That is NaN for a class that tsv2h5 does not use. */
function datatypeAt(message: Buffer, start: number): [Datatype, end: number] {
  const [version, typeClass] = [message.readUInt8(start) >> 4, message.readUInt8(start) & 0x0f];
  const [flags, size] = [message.readUInt16LE(start + DATATYPE.flags), message.readUInt32LE(start + DATATYPE.size)];
  const isVariableLength = typeClass === TYPE_CLASS.sequence && (flags & FLAG.sequenceKind) === SEQUENCE_OF_TEXT;
  const datatype: Datatype = {
    typeClass: isVariableLength ? TYPE_CLASS.string : typeClass,
    size,
    isSigned: (flags & FLAG.signed) !== 0,
    isLittleEndian: (flags & FLAG.bigEndian) === 0,
    isVariableLength,
  };
  let at = start + DATATYPE.properties;
  function takeName(): string {
    const end = message.indexOf(0, at);
    if (end < 0) throw new RangeError("a name does not end");
    const name = message.toString("utf8", at, end);
    at += version < 3 ? paddedTo8(end + 1 - at) : end + 1 - at;
    return name;
  }
  // The flags hold the number of fields of a compound, or the number of values of an enumeration.
  if (typeClass === TYPE_CLASS.compound) {
    const offsetBytes = version < 3 ? 4 : Math.ceil((32 - Math.clz32(size)) / 8);
    const fields = Array.from({ length: flags }, (): StoredField => {
      const [name, offset] = [takeName(), unsignedAt(message, at, offsetBytes)];
      const [field, end] = datatypeAt(message, at + offsetBytes + (version === 1 ? DIMENSIONS_BYTES : 0));
      if (field.size === 0 || offset + field.size > size) throw new RangeError("a field lies outside its record");
      at = end;
      return { ...field, name, offset };
    });
    return [{ ...datatype, fields }, at];
  }
  if (typeClass === TYPE_CLASS.enum) {
    at = datatypeAt(message, at)[1];
    for (let value = 0; value < flags; value++) takeName();
    return [datatype, at + flags * size];
  }
  if (typeClass === TYPE_CLASS.sequence) return [datatype, datatypeAt(message, at)[1]];
  return [datatype, at + (PROPERTY_BYTES[typeClass] ?? Number.NaN)];
}

export function datatypeIn(message: Buffer): Datatype {
  const [datatype] = datatypeAt(message, 0);
  if (datatype.size === 0) throw new RangeError("elements have no size");
  return datatype;
}

//   version 1   u8 1 | u8 rank | u8 flags | 5 × u8 0 | a u64 for each dimension …
//   version 2   u8 2 | u8 rank | u8 flags | u8 kind  | a u64 for each dimension …
const DATASPACE = { version: 0, rank: 1, kind: 3 } as const;
const NO_ELEMENTS = 2;

/** A scalar has no dimensions. */
export function shapeIn(message: Buffer): number[] {
  const isOld = message.readUInt8(DATASPACE.version) === 1;
  if (!isOld && message.readUInt8(DATASPACE.kind) === NO_ELEMENTS) return [0];
  const shape: number[] = [];
  for (let dimension = 0; dimension < message.readUInt8(DATASPACE.rank); dimension++)
    shape.push(u64At(message, (isOld ? 8 : 4) + 8 * dimension));
  return shape;
}

export const productOf = (sizes: readonly number[]): number => sizes.reduce((product, size) => product * size, 1);
