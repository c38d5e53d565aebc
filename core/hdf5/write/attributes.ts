// Attribute messages, of version 1. Each of the name, the datatype and the dataspace is padded to 8 bytes.
//
//   u8 1 | u8 0 | u16 name's size | u16 datatype's | u16 dataspace's | name, NUL | datatype | dataspace | value
import type { Attributes } from "../structure.ts";
import { ByteWriter } from "./byte-writer.ts";
import { elementType } from "./datatypes.ts";
import type { TextHeap } from "./text-heap.ts";

const HAS_MAXIMUM = 1;
const DATATYPES = {
  text: elementType("text"),
  int32: elementType("int32"),
  int64: elementType("int64"),
  bool: elementType("bool"),
};

/** A version 1 dataspace. A scalar has no sizes. If it `grows`, its first dimension has no limit. */
export function dataspace(sizes: readonly number[], grows = false): Buffer {
  const message = new ByteWriter().u8(1, sizes.length, sizes.length > 0 ? HAS_MAXIMUM : 0).pad();
  for (const size of sizes) message.u64(size);
  for (const [dimension, size] of sizes.entries()) message.u64(grows && dimension === 0 ? undefined : size);
  return message.written;
}

export function attributeMessage(name: string, value: Attributes[string], heap: TextHeap): Buffer {
  const start = (datatype: Buffer, count: number): ByteWriter => {
    const space = dataspace(typeof value === "object" ? [count] : []);
    const message = new ByteWriter()
      .u8(1, 0)
      .u16(Buffer.byteLength(name) + 1)
      .u16(datatype.length)
      .u16(space.length);
    return message.text(name).u8(0).pad().bytes(datatype).pad().bytes(space);
  };
  const integers = (datatype: Buffer, values: Int8Array | Int32Array | BigInt64Array): Buffer =>
    start(datatype, values.length).bytes(new Uint8Array(values.buffer)).written;
  const texts = (values: readonly string[]): Buffer => {
    const message = start(DATATYPES.text, values.length);
    for (const text of values) heap.store(text, message);
    return message.written;
  };
  if (typeof value === "string") return texts([value]);
  if (typeof value === "boolean") return integers(DATATYPES.bool, Int8Array.of(Number(value)));
  if (typeof value === "number") return integers(DATATYPES.int64, BigInt64Array.of(BigInt(value)));
  if ("int32" in value) return integers(DATATYPES.int32, Int32Array.from(value.int32));
  if ("int64" in value) return integers(DATATYPES.int64, BigInt64Array.from(value.int64, BigInt));
  return texts(value);
}
