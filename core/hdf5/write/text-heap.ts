// The global heap that holds the text of attributes and names. kernel/assembly/text.ts shows its collections, objects and references.
import { writeU64 } from "../addresses.ts";
import type { ByteWriter } from "./byte-writer.ts";

/** A collection and an object each start with a header of this size. */
export const HEADER = { signature: "GCOL\x01", index: 0, size: 8, bytes: 16 } as const;
export const LEAST_COLLECTION = 4096;

export class TextHeap {
  readonly #file: ByteWriter;
  readonly #address: number;
  #collection = 0;
  /** The offsets at which the current collection's free space starts and ends. */
  #spare = 0;
  #end = 0;
  #objects = 0;

  /** @param address where the first byte of `file` will lie in the output */
  constructor(file: ByteWriter, address = 0) {
    this.#file = file;
    this.#address = address;
  }

  /**
   * Adds `text` to the heap, and its reference to `target`. Equal texts get separate objects, because HDF5 frees an
   * object when its reference is overwritten.
   */
  store(text: string, target: ByteWriter): void {
    const length = Buffer.byteLength(text);
    const size = HEADER.bytes + Math.ceil(length / 8) * 8;
    if (this.#spare + size + HEADER.bytes > this.#end) this.#startCollection(size);
    const file = this.#file.written;
    file.writeUInt16LE(++this.#objects, this.#spare + HEADER.index);
    writeU64(file, this.#spare + HEADER.size, length);
    file.write(text, this.#spare + HEADER.bytes);
    this.#spare += size;
    // The free space is object 0, whose length includes its own header.
    writeU64(file, this.#spare + HEADER.size, this.#end - this.#spare);
    target
      .u32(length)
      .u64(this.#address + this.#collection)
      .u32(this.#objects);
  }

  #startCollection(objectBytes: number): void {
    const size = Math.max(LEAST_COLLECTION, objectBytes + 2 * HEADER.bytes);
    this.#collection = this.#file.pad().length;
    this.#spare = this.#file.text(HEADER.signature).pad().u64(size).length;
    this.#end = this.#file.zeros(size - HEADER.bytes).length;
    this.#objects = 0;
  }
}
