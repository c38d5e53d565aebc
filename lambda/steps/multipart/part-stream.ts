import type { Part } from "../../../core/store/index.ts";
import type { PartLayout, TaskParts } from "./part-layout.ts";
import type { PartSender } from "./part-sender.ts";

type Sizes = Pick<PartLayout, "partBytes" | "minPartBytes">;

/** The buffer size that a `PartStream` needs from its sender. */
export function streamBufferBytes({ partBytes, minPartBytes }: Sizes): number {
  return partBytes + minPartBytes;
}

/**
 * Cuts a stream of unknown length into parts. It sends a part only once a minimum part's worth of bytes has followed
 * it. So wherever the stream ends after that, the remainder is large enough to be a part.
 */
export class PartStream {
  readonly parts: Part[] = [];
  readonly #sender: PartSender;
  readonly #sizes: Sizes;
  readonly #numbers: TaskParts["numbers"];
  #buffer: Buffer | undefined;
  #length = 0;

  constructor(sender: PartSender, sizes: Sizes, numbers: TaskParts["numbers"]) {
    this.#sender = sender;
    this.#sizes = sizes;
    this.#numbers = numbers;
  }

  /** The bytes that have been written and not yet sent. */
  get unsent(): Uint8Array {
    return this.#buffer?.subarray(0, this.#length) ?? new Uint8Array();
  }

  /** Copies the bytes, so the caller may reuse them once the promise resolves. */
  async write(bytes: Uint8Array): Promise<void> {
    const { partBytes, minPartBytes } = this.#sizes;
    for (let at = 0; at < bytes.length; ) {
      this.#buffer ??= await this.#sender.buffer();
      const piece = bytes.subarray(at, at + partBytes + minPartBytes - this.#length);
      this.#buffer.set(piece, this.#length);
      this.#length += piece.length;
      at += piece.length;
      if (this.#length < partBytes + minPartBytes) continue;
      const full = this.#buffer;
      this.#send(full, partBytes);
      // The new buffer may be `full` itself, if its part has been sent already. `copy` handles the overlap.
      this.#buffer = await this.#sender.buffer();
      this.#length = full.copy(this.#buffer, 0, partBytes, partBytes + minPartBytes);
    }
  }

  /** Sends the remaining bytes as a last part, however few they are. */
  end(): void {
    if (this.#buffer && this.#length > 0) this.#send(this.#buffer, this.#length);
    this.#buffer = undefined;
    this.#length = 0;
  }

  #send(buffer: Buffer, size: number): void {
    const part = { number: this.#numbers.first + this.parts.length, size };
    if (part.number >= this.#numbers.end) throw new Error(`part ${part.number} is past the numbers reserved for it`);
    this.parts.push(part);
    this.#sender.send(part, buffer);
  }
}

/** Sends a place task's chunks as parts, and keeps back the bytes that finish must send instead. */
export class ChunkStream {
  readonly #stream: PartStream;
  readonly #minPartBytes: number;
  readonly #kept: Buffer[] = [];
  #owed: number;

  constructor(sender: PartSender, sizes: Sizes, { numbers, topUp }: TaskParts) {
    this.#stream = new PartStream(sender, sizes, numbers);
    this.#minPartBytes = sizes.minPartBytes;
    this.#owed = topUp;
  }

  async write(bytes: Uint8Array): Promise<void> {
    const held = bytes.subarray(0, this.#owed);
    if (held.length > 0) this.#kept.push(Buffer.from(held));
    this.#owed -= held.length;
    await this.#stream.write(bytes.subarray(held.length));
  }

  /**
   * Returns the parts that were sent, and the bytes left for finish: those that fill up part 1, or too few to make a
   * part.
   */
  end(): { readonly kept: Buffer; readonly parts: readonly Part[] } {
    if (this.#stream.unsent.length >= this.#minPartBytes) this.#stream.end();
    return { kept: Buffer.concat([...this.#kept, this.#stream.unsent]), parts: this.#stream.parts };
  }
}
