import { MiB } from "./limits.ts";

/** A larger buffer was made for something unusual, such as a very long row, and is not kept. */
const MAX_KEPT_BYTES = 16 * MiB;

/**
 * A pool of large buffers, such as messages to the threads. A new one each time would cost more than filling it, in
 * page faults and in the garbage collections that memory outside the heap sets off.
 */
export class SpareBuffers {
  readonly #spare: ArrayBufferLike[] = [];

  /** Returns at least `minBytes`, in an ArrayBuffer that nothing else uses. */
  take(minBytes: number): Buffer {
    const spare = this.#spare.pop();
    return spare && spare.byteLength >= minBytes ? Buffer.from(spare) : Buffer.allocUnsafeSlow(minBytes);
  }

  copyOf(bytes: Buffer): Buffer {
    const memory = this.take(bytes.length);
    return memory.subarray(0, bytes.copy(memory));
  }

  /** Returns the whole ArrayBuffer behind `bytes` to the pool. */
  giveBack(bytes: Uint8Array | undefined): void {
    if (bytes && bytes.buffer.byteLength <= MAX_KEPT_BYTES) this.#spare.push(bytes.buffer);
  }
}
