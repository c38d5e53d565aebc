import { MiB } from "../../core/job/limits.ts";

/** A larger buffer was made for something unusual, such as a very long row, and is not kept. */
const MAX_KEPT_BYTES = 16 * MiB;

/**
 * Buffers that go to the threads and come back. A new one for each message would cost more than inflating its text, in
 * page faults and in the garbage collections that memory outside the heap sets off.
 */
export class SpareBuffers {
  readonly #spare: ArrayBufferLike[] = [];

  /** Returns `least` bytes or more, in memory of their own. */
  take(least: number): Buffer {
    const spare = this.#spare.pop();
    return spare && spare.byteLength >= least ? Buffer.from(spare) : Buffer.allocUnsafeSlow(least);
  }

  copyOf(bytes: Buffer): Buffer {
    const memory = this.take(bytes.length);
    return memory.subarray(0, bytes.copy(memory));
  }

  /** Takes all the memory that `bytes` is a view of. */
  giveBack(bytes: Uint8Array | undefined): void {
    if (bytes && bytes.buffer.byteLength <= MAX_KEPT_BYTES) this.#spare.push(bytes.buffer);
  }
}
