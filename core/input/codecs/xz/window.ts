import { MiB } from "../../../job/limits.ts";
import { damaged, WRONG_DATA } from "../refusals.ts";

const MAX_CHUNK_TEXT_BYTES = 2 * MiB;

/**
 * The latest text, which matches copy from: xz's "dictionary". It is a ring that wraps only between LZMA2 chunks, so
 * that each chunk's text is contiguous.
 */
export class Window {
  readonly size: number;
  readonly #ring: Buffer;
  #position = 0;
  #chunkStart = 0;
  /** Where the text ended when the ring last wrapped. */
  #wrappedAt = 0;
  /** The text since the last reset is this much longer than `#position`. */
  #offset = 0;

  constructor(size: number) {
    this.size = size;
    this.#ring = Buffer.allocUnsafeSlow(size + MAX_CHUNK_TEXT_BYTES);
  }

  /** The bytes of text since the last reset. */
  get length(): number {
    return this.#offset + this.#position;
  }

  reset(): void {
    this.#position = this.#offset = 0;
  }

  startChunk(textBytes: number): void {
    if (this.#position + textBytes > this.#ring.length) {
      this.#wrappedAt = this.#position;
      this.#offset += this.#position;
      this.#position = 0;
    }
    this.#chunkStart = this.#position;
  }

  chunkText(): Buffer {
    return this.#ring.subarray(this.#chunkStart, this.#position);
  }

  /** The byte that lies `distance` back, where 1 is the latest. */
  byteAt(distance: number): number {
    return this.#ring[this.#indexOf(distance)] ?? 0;
  }

  push(byte: number): void {
    this.#ring[this.#position++] = byte;
  }

  append(bytes: Buffer): void {
    this.#position += bytes.copy(this.#ring, this.#position);
  }

  copyMatch(distance: number, length: number): void {
    if (distance < 1 || distance > this.size || distance > this.length) throw damaged("xz", WRONG_DATA);
    const ring = this.#ring;
    const end = this.#position + length;
    let from = this.#indexOf(distance);
    const wrapsAt = distance > this.#position ? this.#wrappedAt : -1;
    for (let to = this.#position; to < end; to++) {
      ring[to] = ring[from++] ?? 0;
      if (from === wrapsAt) from = 0;
    }
    this.#position = end;
  }

  #indexOf(distance: number): number {
    const index = this.#position - distance;
    return index < 0 ? index + this.#wrappedAt : index;
  }
}
