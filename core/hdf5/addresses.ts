// Addresses and sizes are u64 in a file, and exact as numbers up to 8 PiB.

const WORD = 2 ** 32;

export const UNDEFINED_ADDRESS = 0xffff_ffff_ffff_ffffn;

export function readU64(bytes: Buffer, at: number): number {
  return Number(bytes.readBigUInt64LE(at));
}

export function writeU64(bytes: Buffer, at: number, value: number): void {
  bytes.writeUInt32LE(value % WORD, at);
  bytes.writeUInt32LE(Math.floor(value / WORD), at + 4);
}
