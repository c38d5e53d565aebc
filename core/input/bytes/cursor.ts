import { KiB } from "../../job/limits.ts";
import type { Source } from "../../job/source.ts";

const LEAST_READ_BYTES = 256 * KiB;

/** Reads a source forwards, with a view of the bytes ahead. */
export class Cursor {
  readonly #source: Source;
  #position: number;
  #memory: Buffer = Buffer.alloc(0);
  #ahead = this.#memory;

  constructor(source: Source, position = 0) {
    this.#source = source;
    this.#position = position;
  }

  get position(): number {
    return this.#position;
  }

  /**
   * Returns at least `least` bytes from the position on, unless the source ends first. They are valid until the next
   * peek.
   */
  async peek(least: number): Promise<Buffer> {
    const held = this.#ahead.length;
    const left = this.#source.size - this.#position - held;
    if (held >= least || left <= 0) return this.#ahead;
    const length = held + Math.min(left, Math.max(least - held, LEAST_READ_BYTES));
    if (length > this.#memory.length) this.#memory = Buffer.allocUnsafeSlow(length);
    this.#ahead = this.#memory.subarray(0, this.#ahead.copy(this.#memory));
    await this.#source.read(this.#memory.subarray(held, length), this.#position + held);
    this.#ahead = this.#memory.subarray(0, length);
    return this.#ahead;
  }

  skip(length: number): void {
    this.#position += length;
    this.#ahead = this.#ahead.subarray(length);
  }
}
