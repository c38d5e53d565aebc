const rotate = (word: number, bits: number): number => (word << bits) | (word >>> (32 - bits));

/** The input is taken three words at a time, and its last block is padded with zeros. */
const BLOCK_BYTES = 12;
const MIX = [4, 6, 8, 16, 19, 4];
const FINAL = [14, 11, 25, 16, 4, 14, 24];

/** HDF5's metadata checksum, and its hash of names: Bob Jenkins's lookup3, seeded with 0. `bytes` is not empty. */
export function checksum(bytes: Uint8Array): number {
  const blocks = Buffer.concat([bytes], BLOCK_BYTES * Math.ceil(bytes.length / BLOCK_BYTES));
  let a = (0xdeadbeef + bytes.length) | 0;
  let b = a;
  let c = a;
  for (let at = 0; ; at += BLOCK_BYTES) {
    a = (a + blocks.readInt32LE(at)) | 0;
    b = (b + blocks.readInt32LE(at + 4)) | 0;
    c = (c + blocks.readInt32LE(at + 8)) | 0;
    if (at + BLOCK_BYTES === blocks.length) break;
    // Each step changes two of the three words, and then they change places.
    for (const bits of MIX) {
      const changed = (a - c) ^ rotate(c, bits);
      a = b;
      b = (c + b) | 0;
      c = changed;
    }
  }
  for (const bits of FINAL) {
    const changed = ((c ^ b) - rotate(b, bits)) | 0;
    c = a;
    a = b;
    b = changed;
  }
  return b >>> 0;
}
