// Reads and writes files by descriptor. The calls are synchronous, which in a worker thread is cheaper than using
// Node's thread pool.
import { readSync, writeSync } from "node:fs";
import { ConversionError } from "../../job/errors.ts";
import { MiB } from "../../job/limits.ts";
import type { Source } from "../../job/source.ts";

/** A write locks its file, so a larger one would block the other threads for too long. Smaller ones cost Linux more. */
const MAX_WRITE_BYTES = MiB;

export function writeAt(descriptor: number, bytes: Uint8Array, position: number): void {
  for (let done = 0; done < bytes.length; )
    done += writeSync(descriptor, bytes, done, Math.min(MAX_WRITE_BYTES, bytes.length - done), position + done);
}

export function fileSource(descriptor: number, size: number): Source {
  return {
    size,
    async read(into, position) {
      for (let done = 0; done < into.length; ) {
        const count = readSync(descriptor, into, done, into.length - done, position + done);
        if (count === 0) throw new ConversionError("superseded", "the file was cut short while it was being read");
        done += count;
      }
    },
  };
}

/** A scratch file that is written from start to end. */
export class Spool {
  readonly descriptor: number;
  size: number;

  constructor(descriptor: number, size = 0) {
    this.descriptor = descriptor;
    this.size = size;
  }

  /** Returns where the bytes start. */
  append(bytes: Uint8Array): number {
    writeAt(this.descriptor, bytes, this.size);
    this.size += bytes.length;
    return this.size - bytes.length;
  }

  source(): Source {
    return fileSource(this.descriptor, this.size);
  }
}
