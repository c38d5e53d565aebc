// A dataset's filters, and undoing the two that tsv2h5 writes.
//
//   version 1   u8 1 | u8 filters | 6 × u8 0 | for each: u16 id | u16 name's size | u16 flags | u16 values | name | values
//   version 2   u8 2 | u8 filters | the same, but with no padding, and no name for the ids that HDF5 reserves
import { inflateSync } from "node:zlib";
import { missing } from "../../job/required.ts";

const DEFLATE = 1;
const SHUFFLE = 2;
const RESERVED_IDS = 256;
/** The least that zlib accepts as the size of its output buffer. */
const LEAST_BUFFER = 64;

export interface Filter {
  readonly id: number;
  /** Its first parameter. For shuffle, that is the bytes of an element. */
  readonly parameter: number;
  readonly parameters: number;
}

export function filtersIn(message: Buffer): Filter[] {
  const isOld = message.readUInt8(0) === 1;
  let at = isOld ? 8 : 2;
  function takeU16(): number {
    at += 2;
    return message.readUInt16LE(at - 2);
  }
  return Array.from({ length: message.readUInt8(1) }, () => {
    const id = takeU16();
    const [nameBytes, _flags, values] = [isOld || id >= RESERVED_IDS ? takeU16() : 0, takeU16(), takeU16()];
    const parameter = values > 0 ? message.readUInt32LE(at + nameBytes) : 0;
    at += nameBytes + 4 * (values + (isOld ? values % 2 : 0));
    return { id, parameter, parameters: values };
  });
}

export const canUndo = ({ id }: Filter): boolean => id === DEFLATE || id === SHUFFLE;

/**
 * Whether h5wasm should undo the filter: Fletcher-32, szip, n-bit or scale-offset. None of these has exactly one
 * parameter, so such a filter is deflate with a damaged id.
 */
export const libraryCanUndo = ({ id, parameters }: Filter): boolean => id >= 3 && id <= 6 && parameters !== 1;

function unshuffle(shuffled: Buffer, elementBytes: number): Buffer {
  if (elementBytes <= 1 || elementBytes > shuffled.length) return shuffled;
  const chunk = Buffer.allocUnsafe(shuffled.length);
  const whole = shuffled.length - (shuffled.length % elementBytes);
  for (let byte = 0, from = 0; byte < elementBytes; byte++) {
    for (let to = byte; to < whole; to += elementBytes) chunk[to] = shuffled[from++] ?? missing("a byte of a chunk");
  }
  shuffled.copy(chunk, whole, whole);
  return chunk;
}

/**
 * Undoes a chunk's filters. The result should have `chunkBytes` bytes. Throws zlib's error if it cannot be inflated.
 * @param skipped a bit for each filter that the chunk did not go through
 */
export function unfilter(stored: Buffer, filters: readonly Filter[], skipped: number, chunkBytes: number): Buffer {
  // With room to spare, zlib needs no second buffer to find that the stream has ended.
  const room = chunkBytes + LEAST_BUFFER;
  return filters.reduceRight((bytes, { id, parameter }, at) => {
    if (skipped & (1 << at)) return bytes;
    return id === SHUFFLE
      ? unshuffle(bytes, parameter)
      : inflateSync(bytes, { chunkSize: room, maxOutputLength: room });
  }, stored);
}
