// The start of a file. tsv2h5 writes version 0, and a program that rewrites the file may write a later one.
import { ConversionError } from "../../job/errors.ts";
import { type FileBytes, u64At } from "./bytes.ts";

const SIGNATURE = "\x89HDF\r\n\x1a\n";
const VERSION = SIGNATURE.length;
const CHECKED = { sizes: 9, end: 28, root: 36, bytes: 44, hasChecksum: true };
/**
 * For each superblock version, the offsets of three fields: the sizes of addresses and lengths, the end-of-file
 * address, and the root group's address.
 */
const SUPERBLOCKS = [
  { sizes: 13, end: 40, root: 64, bytes: 72, hasChecksum: false },
  { sizes: 13, end: 44, root: 68, bytes: 76, hasChecksum: false },
  CHECKED,
  CHECKED,
];

/** Checks that the file is HDF5 and whole, and returns the address of its root group. */
export function rootAddress(file: FileBytes): number {
  const start = file.bytesAt(0, Math.min(file.size, VERSION + 1));
  if (start.toString("latin1", 0, VERSION) !== SIGNATURE) {
    throw new ConversionError("input", `${file.label} is not an HDF5 file`);
  }
  const fields = SUPERBLOCKS[start[VERSION] ?? 0];
  if (fields === undefined) throw file.damaged("its superblock has an unknown version");
  if (file.size < fields.bytes) {
    throw new ConversionError("input", `${file.label} is truncated: it has only ${file.size} bytes`);
  }
  const block = fields.hasChecksum ? file.checkedAt(SIGNATURE, 0, fields.bytes) : file.bytesAt(0, fields.bytes);
  if (block[fields.sizes] !== 8 || block[fields.sizes + 1] !== 8) {
    throw file.damaged("its superblock does not give addresses 8 bytes");
  }
  const end = u64At(block, fields.end);
  if (end > file.size) {
    throw new ConversionError("input", `${file.label} is truncated: it has ${file.size} of its ${end} bytes`);
  }
  return u64At(block, fields.root);
}
