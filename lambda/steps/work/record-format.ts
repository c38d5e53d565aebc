/*
 * A record is a gzipped V8 serialization, because records hold typed arrays, bigints and infinities.
 *
 * Most records, and the blobs that they name, make sense only to the build that wrote them. So they begin with a line
 * that names it, and no other build reads past that line.
 */
import { deserialize, serialize } from "node:v8";
import { gunzipSync, gzipSync } from "node:zlib";

export const NO_STAMP = Buffer.alloc(0);

export const stampOf = (build = "local"): Buffer => Buffer.from(`tsv2h5 build ${build}\n`);

export const hasStamp = (bytes: Buffer, stamp: Buffer): boolean => stamp.equals(bytes.subarray(0, stamp.length));

export function encodeRecord(value: unknown, stamp: Buffer): Buffer {
  return Buffer.concat([stamp, gzipSync(serialize(value), { level: 1 })]);
}

export function decodeRecord<Value>(bytes: Buffer, stamp: Buffer): Value {
  if (hasStamp(bytes, stamp)) return deserialize(gunzipSync(bytes.subarray(stamp.length)));
  // This is a fault, so that the step is retried while the deployment reaches the other functions.
  throw new Error("a deployment changed the code during this run; `tsv2h5 submit --failed` converts the file again");
}
