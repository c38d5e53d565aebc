// The seal shows that a file's structure is still as tsv2h5 wrote it. It lies in the superblock, in the scratch space of
// the root group's entry, which HDF5 does not read while that entry caches nothing.
//
//   "t2h5" | u32 CRC-32 of the skeleton's other bytes | u64 the skeleton's length
import { crc32 } from "node:zlib";
import { type Source, slice } from "../job/source.ts";
import { type FileBytes, u64At } from "./read/bytes.ts";
import { SUPERBLOCK } from "./write/skeleton.ts";

const SIGNATURE = "t2h5";
const SEAL = { start: 80, checksum: 84, length: 88 } as const;

const checksumOf = (skeleton: Buffer): number =>
  crc32(skeleton.subarray(SUPERBLOCK.bytes), crc32(skeleton.subarray(0, SEAL.start)));

/** @param skeleton with every address filled in */
export function seal(skeleton: Buffer): void {
  skeleton.write(SIGNATURE, SEAL.start, "latin1");
  skeleton.writeUInt32LE(checksumOf(skeleton), SEAL.checksum);
  skeleton.writeBigUInt64LE(BigInt(skeleton.length), SEAL.length);
}

/** Undefined for a file that has no seal. HDF5 wipes it when it opens a file for writing. */
function sealIn(start: Buffer): { checksum: number; length: number; end: number } | undefined {
  if (start.length < SUPERBLOCK.bytes || start.toString("latin1", SEAL.start, SEAL.checksum) !== SIGNATURE)
    return undefined;
  const [length, end] = [u64At(start, SEAL.length), u64At(start, SUPERBLOCK.endOfFile)];
  return { checksum: start.readUInt32LE(SEAL.checksum), length, end };
}

/** Whether tsv2h5 wrote the file, and nothing has been added to it or removed since. It may have been cut short. */
export async function isSealed(file: Source): Promise<boolean> {
  const found = sealIn(await slice(file, 0, SUPERBLOCK.bytes));
  if (found === undefined || file.size > found.end) return false;
  return file.size < found.length || checksumOf(await slice(file, 0, found.length)) === found.checksum;
}

/** Throws if the file has a seal that its structure does not fit. No other checksum covers a dataset's attributes. */
export function checkSeal(file: FileBytes): void {
  const found = sealIn(file.bytesAt(0, Math.min(file.size, SUPERBLOCK.bytes)));
  if (found && checksumOf(file.bytesAt(0, found.length)) !== found.checksum)
    throw file.damaged("its structure fails its checksum");
}
