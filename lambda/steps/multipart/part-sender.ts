import type { Multipart, Part, Store } from "../../../core/store/index.ts";

/** How many parts may be on the network while the next is being filled. */
const IN_FLIGHT = 2;
/** How many parts' worth of memory a sender holds. */
export const SENDER_BUFFERS = IN_FLIGHT + 1;

/** The multipart upload was aborted or completed, so it accepts no more parts. */
export class MultipartLost extends Error {
  constructor() {
    super("the output's multipart upload is no longer open");
  }
}

export function ifLost(error: unknown): "lost" {
  if (error instanceof MultipartLost) return "lost";
  throw error;
}

/** Sends parts in the background, reusing a few buffers. */
export class PartSender {
  readonly #store: Store;
  readonly #multipart: Multipart;
  readonly #bufferBytes: number;
  readonly #idle: Buffer[] = [];
  readonly #sending = new Set<Promise<void>>();
  #failure: { readonly error: unknown } | undefined;

  constructor(store: Store, multipart: Multipart, bufferBytes: number) {
    this.#store = store;
    this.#multipart = multipart;
    this.#bufferBytes = bufferBytes;
  }

  /** Returns a buffer to fill and pass to `send`. Waits while too many parts are on the network. */
  async buffer(): Promise<Buffer> {
    while (this.#sending.size > IN_FLIGHT) await Promise.race(this.#sending);
    if (this.#failure) throw this.#failure.error;
    return this.#idle.pop() ?? Buffer.allocUnsafeSlow(this.#bufferBytes);
  }

  send(part: Part, buffer: Buffer): void {
    const sending: Promise<void> = this.sendNow(part.number, buffer.subarray(0, part.size))
      .then(() => void this.#idle.push(buffer))
      .catch((error: unknown) => {
        this.#failure ??= { error };
      })
      .finally(() => this.#sending.delete(sending));
    this.#sending.add(sending);
  }

  /** Sends a part of any size from the caller's own memory. */
  async sendNow(number: number, bytes: Uint8Array): Promise<void> {
    if (!(await this.#store.putPart(this.#multipart, number, bytes))) throw new MultipartLost();
  }

  /**
   * Calls `send`, then waits for every part in flight even if `send` failed, because Lambda freezes unfinished work.
   */
  async during<T>(send: () => Promise<T>): Promise<T> {
    const result = await send().finally(() => Promise.all(this.#sending));
    if (this.#failure) throw this.#failure.error;
    return result;
  }
}
