// Checked reads of a file's bytes. Addresses and lengths come from the file itself, so any of them may be wrong.
import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { ConversionError, codeOf } from "../../job/errors.ts";
import { MiB } from "../../job/limits.ts";
import { formatBytes, printable } from "../../job/text.ts";
import { checksum } from "../checksum.ts";

export const WORD = 2 ** 32;
export const CHECKSUM_BYTES = 4;
/** Limit on one read, so that offsets into its bytes fit in 31 bits. */
const MAX_PIECE_BYTES = 2048 * MiB - 1;

const OPEN_FAILURES: Readonly<Record<string, string>> = {
  ENOENT: "does not exist",
  ENOTDIR: "does not exist",
  EACCES: "cannot be read: permission denied",
};

/**
 * Reads an address or a size. A value above 2^53 is rounded, which is harmless: it is still past the end of any file.
 */
export const u64At = (bytes: Buffer, at: number): number => bytes.readUInt32LE(at) + bytes.readUInt32LE(at + 4) * WORD;

/** Undefined for the address that HDF5 calls undefined, which has every bit set. */
export function addressAt(bytes: Buffer, at: number): number | undefined {
  return (bytes.readInt32LE(at) & bytes.readInt32LE(at + 4)) === -1 ? undefined : u64At(bytes, at);
}

/** An unsigned integer of 1 to 8 bytes. */
export function unsignedAt(bytes: Buffer, at: number, size: number): number {
  return size <= 4 ? bytes.readUIntLE(at, size) : bytes.readUInt32LE(at) + bytes.readUIntLE(at + 4, size - 4) * WORD;
}

/** Like `subarray`, but throws a RangeError if the range is out of bounds, as Buffer's read methods do. */
export function partOf(bytes: Buffer, at: number, length: number): Buffer {
  if (at < 0 || at + length > bytes.length) throw new RangeError("a field is longer than its structure");
  return bytes.subarray(at, at + length);
}

export const paddedTo8 = (length: number): number => Math.ceil(length / 8) * 8;

export class FileBytes {
  readonly size: number;
  /** Differs if the file has been replaced or written to. */
  readonly version: string;
  /** The file's name in messages. */
  readonly label: string;
  private descriptor: number | undefined;

  constructor(path: string, name: string) {
    this.label = printable(name);
    try {
      this.descriptor = openSync(path, "r");
      const status = fstatSync(this.descriptor);
      if (!status.isFile()) throw new ConversionError("input", `${this.label} is not a file`);
      this.size = status.size;
      this.version = `${status.ino} ${status.size} ${status.mtimeMs}`;
    } catch (error) {
      this.close();
      const failure = OPEN_FAILURES[codeOf(error) ?? ""];
      throw failure === undefined ? error : new ConversionError("input", `${this.label} ${failure}`);
    }
  }

  damaged(reason: string): ConversionError {
    return new ConversionError("input", `${this.label} is damaged: ${printable(reason)}`);
  }

  /** @param what completes a sentence about the file, such as `stores x as y` */
  needsNewerVersion(what: string): ConversionError {
    return new ConversionError(
      "input",
      `${this.label} ${what}, which this tsv2h5 does not know: a newer tsv2h5 is needed`,
    );
  }

  /** @param what an HDF5 feature that tsv2h5 never writes, so that another program must have added it */
  rewritten(what: string): ConversionError {
    return new ConversionError(
      "input",
      `${this.label} has ${printable(what)}, which tsv2h5 neither writes nor reads: try h5dump or h5py`,
    );
  }

  /** Runs a parser, and reports a RangeError from it (a field outside its structure) as damage to the file. */
  parsing<Result>(what: string, parse: () => Result): Result {
    try {
      return parse();
    } catch (error) {
      throw error instanceof RangeError ? this.damaged(`${what} is broken`) : error;
    }
  }

  /** Allocates an uninitialized buffer to read into, with an ArrayBuffer of its own. */
  allocate(length: number): Buffer<ArrayBuffer> {
    if (length <= MAX_PIECE_BYTES) return Buffer.allocUnsafeSlow(length);
    throw new ConversionError("limit", `${this.label}: ${formatBytes(length)} is too much for one read`);
  }

  bytesAt(address: number, length: number): Buffer {
    this.checkRange(address, length);
    const bytes = length < Buffer.poolSize ? Buffer.allocUnsafe(length) : this.allocate(length);
    this.readInto(bytes, 0, length, address);
    return bytes;
  }

  /** Reads a structure, and checks that it starts with this signature. */
  signedAt(signature: string, address: number, length: number): Buffer {
    const bytes = this.bytesAt(address, length);
    if (bytes.toString("latin1", 0, signature.length) === signature) return bytes;
    throw this.damaged(`the structure at byte ${address} does not start with ${signature}`);
  }

  /** Like `signedAt`, and also verifies the checksum that follows the structure's `length` bytes. */
  checkedAt(signature: string, address: number, length: number): Buffer {
    const bytes = this.signedAt(signature, address, length + CHECKSUM_BYTES);
    this.checkSum(address, bytes.subarray(0, length), bytes.readUInt32LE(length));
    return bytes.subarray(0, length);
  }

  checkSum(address: number, bytes: Buffer, stored: number): void {
    if (checksum(bytes) !== stored) throw this.damaged(`the structure at byte ${address} fails its checksum`);
  }

  readInto(target: Uint8Array, at: number, length: number, address: number): void {
    const descriptor = this.checkOpen();
    this.checkRange(address, length);
    for (let done = 0; done < length; ) {
      const read = readSync(descriptor, target, at + done, Math.min(length - done, MAX_PIECE_BYTES), address + done);
      if (read === 0) throw this.damaged("it shrank while being read");
      done += read;
    }
  }

  /** Returns the file's descriptor. */
  checkOpen(): number {
    if (this.descriptor === undefined) throw new Error(`${this.label} is closed`);
    return this.descriptor;
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
  }

  private checkRange(address: number, length: number): void {
    if (address + length > this.size) throw this.damaged(`it points at byte ${address + length}, past its end`);
  }
}
