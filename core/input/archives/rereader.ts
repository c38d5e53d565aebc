import { MiB } from "../../job/limits.ts";

/**
 * One reading of the stream from its start. It keeps its latest pieces, which hold the bytes from `start` up to `end`.
 */
interface Pass {
  readonly pieces: AsyncGenerator<Buffer>;
  readonly held: Buffer[];
  start: number;
  end: number;
}

/** Enough to go back to a table's start after sniffing and sampling its head. */
const LOOKBACK_BYTES = 8 * MiB;

/**
 * Gives random access to a stream that can only be read from its start. Reading forwards, or a little way back, costs
 * nothing extra. Reading further back starts another pass.
 */
export class Rereader {
  readonly #start: () => AsyncGenerator<Buffer>;
  readonly #maxPasses: number;
  /** Ordered from least to most recently used. */
  #passes: Pass[] = [];
  #queue: Promise<unknown> = Promise.resolve();

  /**
   * @param maxPasses how many passes to keep open. With several, reading each member twice need not restart the stream.
   */
  constructor(start: () => AsyncGenerator<Buffer>, maxPasses = 1) {
    this.#start = start;
    this.#maxPasses = maxPasses;
  }

  /** Returns the number of bytes read, which is less than `into.length` only at the stream's end. */
  read(into: Uint8Array, position: number): Promise<number> {
    return this.#inTurn(async () => {
      const pass = await this.#takePass(position);
      const count = await fill(pass, into, position);
      // A pass that has thrown is not put back, since its stream would then seem to have ended.
      this.#passes.push(pass);
      return count;
    });
  }

  close(): Promise<void> {
    return this.#inTurn(async () => {
      for (const { pieces } of this.#passes.splice(0)) await pieces.return(undefined);
    });
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#queue.then(work);
    this.#queue = done.catch(() => undefined);
    return done;
  }

  async #takePass(position: number): Promise<Pass> {
    const [nearest] = this.#passes.filter(({ start }) => start <= position).sort((a, b) => b.end - a.end);
    this.#passes = this.#passes.filter((pass) => pass !== nearest);
    if (nearest) return nearest;
    if (this.#passes.length === this.#maxPasses) await this.#passes.shift()?.pieces.return(undefined);
    return { pieces: this.#start(), held: [], start: 0, end: 0 };
  }
}

async function fill(pass: Pass, into: Uint8Array, position: number): Promise<number> {
  const end = position + into.length;
  const copy = (piece: Buffer, at: number): void => {
    if (at < end && at + piece.length > position)
      piece.copy(into, Math.max(0, at - position), Math.max(0, position - at));
  };
  let at = pass.end;
  for (let index = pass.held.length - 1, piece = pass.held[index]; piece && at > position; piece = pass.held[--index]) {
    at -= piece.length;
    copy(piece, at);
  }
  while (pass.end < end) {
    const next = await pass.pieces.next();
    if (next.done) break;
    copy(next.value, pass.end);
    pass.held.push(next.value);
    pass.end += next.value.length;
    for (
      let first = pass.held[0];
      first && pass.end - pass.start - first.length > LOOKBACK_BYTES;
      first = pass.held[0]
    ) {
      pass.held.shift();
      pass.start += first.length;
    }
  }
  return Math.max(0, Math.min(end, pass.end) - position);
}
