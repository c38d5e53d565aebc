import { writeU64 } from "../addresses.ts";
import { checksum } from "../checksum.ts";

/** Writes little-endian fields one after another. When it writes a whole file, `length` is the next field's address. */
export class ByteWriter {
  length = 0;
  #buffer = Buffer.allocUnsafe(128);

  /** What has been written. It can be changed in place, until more is written. */
  get written(): Buffer {
    return this.#buffer.subarray(0, this.length);
  }

  /** Reserves the next `bytes` bytes, and returns their offset. */
  #take(bytes: number): number {
    const start = this.length;
    this.length += bytes;
    if (this.length > this.#buffer.length) {
      const larger = Buffer.allocUnsafe(2 * this.length);
      larger.set(this.#buffer);
      this.#buffer = larger;
    }
    return start;
  }

  #fill(value: number, bytes: number): this {
    const start = this.#take(bytes);
    this.#buffer.fill(value, start, this.length);
    return this;
  }

  zeros(bytes: number): this {
    return this.#fill(0, bytes);
  }

  /** Adds zeros up to a multiple of 8 bytes. */
  pad(): this {
    return this.zeros(-this.length & 7);
  }

  bytes(bytes: ArrayLike<number>): this {
    const start = this.#take(bytes.length);
    this.#buffer.set(bytes, start);
    return this;
  }

  text(text: string): this {
    const start = this.#take(Buffer.byteLength(text));
    this.#buffer.write(text, start);
    return this;
  }

  /** An unsigned integer of up to 8 bytes. One that does not fit throws. */
  uint(value: number, bytes: number): this {
    const start = this.#take(bytes);
    if (bytes === 8) writeU64(this.#buffer, start, value);
    else this.#buffer.writeUIntLE(value, start, Math.min(bytes, 6));
    if (bytes === 7) this.#buffer[start + 6] = 0;
    return this;
  }

  u8(...values: number[]): this {
    return this.bytes(values);
  }

  u16(value: number): this {
    return this.uint(value, 2);
  }

  u32(value: number): this {
    return this.uint(value, 4);
  }

  /** With no value, writes what HDF5 takes for an undefined address or an unlimited size. */
  u64(value?: number): this {
    return value === undefined ? this.#fill(0xff, 8) : this.uint(value, 8);
  }

  /** Adds the checksum of all that was written from `start` on. */
  checksumFrom(start: number): this {
    return this.u32(checksum(this.#buffer.subarray(start, this.length)));
  }
}

/** How many bytes it takes to write any count up to `most`. */
export const bytesFor = (most: number): number => Math.floor(Math.log2(most) / 8) + 1;

export const powerOfTwoFrom = (least: number): number => 2 ** Math.ceil(Math.log2(least));
