// The checksums that can follow an xz block's data.
import { crc32 } from "node:zlib";

/** Adds text to a checksum, which starts as zeros and is kept as the file stores it. */
export interface Check {
  readonly bytes: number;
  update(sum: Buffer, text: Buffer): void;
}

const CRC64_POLYNOMIAL = 0xc96c5795d7870f42n;

/** The remainder of each byte followed by 0, 1, 2 and 3 zero bytes, so that four bytes can be added in one step. */
const REMAINDERS = Array.from({ length: 4 * 256 }, (_, index) => {
  let remainder = BigInt(index & 255);
  for (let bit = 8 * (1 + (index >> 8)); bit > 0; bit--)
    remainder = (remainder >> 1n) ^ ((remainder & 1n) * CRC64_POLYNOMIAL);
  return remainder;
});
const LOW = Int32Array.from(REMAINDERS, (remainder) => Number(BigInt.asIntN(32, remainder)));
const HIGH = Int32Array.from(REMAINDERS, (remainder) => Number(remainder >> 32n));

const remainderOf = (table: Int32Array, word: number): number =>
  (table[768 + (word & 255)] ?? 0) ^
  (table[512 + ((word >>> 8) & 255)] ?? 0) ^
  (table[256 + ((word >>> 16) & 255)] ?? 0) ^
  (table[word >>> 24] ?? 0);

function updateCrc64(sum: Buffer, text: Buffer): void {
  const words = new DataView(text.buffer, text.byteOffset, text.length);
  let low = ~sum.readInt32LE(0);
  let high = ~sum.readInt32LE(4);
  let at = 0;
  for (; at + 4 <= text.length; at += 4) {
    const word = low ^ words.getInt32(at, true);
    low = high ^ remainderOf(LOW, word);
    high = remainderOf(HIGH, word);
  }
  for (; at < text.length; at++) {
    const byte = (low ^ words.getUint8(at)) & 255;
    low = ((low >>> 8) | (high << 24)) ^ (LOW[byte] ?? 0);
    high = (high >>> 8) ^ (HIGH[byte] ?? 0);
  }
  sum.writeInt32LE(~low, 0);
  sum.writeInt32LE(~high, 4);
}

/** By the number that a stream's header gives them. */
export const CHECKS: ReadonlyMap<number, Check> = new Map<number, Check>([
  [0, { bytes: 0, update: () => undefined }],
  [1, { bytes: 4, update: (sum, text) => sum.writeUInt32LE(crc32(text, sum.readUInt32LE())) }],
  [4, { bytes: 8, update: updateCrc64 }],
]);
