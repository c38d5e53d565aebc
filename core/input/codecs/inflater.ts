// Drives the inflater in assembly/inflate/, for gzip and zip.
import { crc32 } from "node:zlib";
import binary from "#decoders/inflate";
import type { Source } from "../../job/source.ts";
import * as codes from "./assembly/inflate/codes.ts";
import { compile } from "./compiled.ts";

/** What assembly/inflate/index.ts exports. Each is described where it is defined. */
interface Exports
  extends Readonly<Record<"inputArea" | "inputAt" | "outputArea" | "outputEnd" | "foldedArea", { value: number }>> {
  readonly memory: WebAssembly.Memory;
  startStream(): void;
  clearOutput(): void;
  inflate(from: number, to: number, limit: number): number;
  foldForCrc(text: number, length: number, register: number): number;
}

/** In zlib's words, which other programs also show for such a file. */
const DAMAGE: Readonly<Record<number, string>> = {
  [codes.BAD_BLOCK_TYPE]: "invalid block type",
  [codes.BAD_STORED_LENGTH]: "invalid stored block lengths",
  [codes.TOO_MANY_SYMBOLS]: "too many length or distance symbols",
  [codes.BAD_HEADER_CODES]: "invalid code lengths set",
  [codes.BAD_REPEAT]: "invalid bit length repeat",
  [codes.NO_END_CODE]: "invalid code -- missing end-of-block",
  [codes.BAD_LITERAL_CODES]: "invalid literal/lengths set",
  [codes.BAD_DISTANCE_CODES]: "invalid distances set",
  [codes.BAD_LITERAL]: "invalid literal/length code",
  [codes.BAD_DISTANCE]: "invalid distance code",
  [codes.TOO_FAR_BACK]: "invalid distance too far back",
};
const CUT_SHORT = "unexpected end of file";

/** The CRC whose register is all zeros. */
const EMPTY_REGISTER = 0xffffffff;

const compiled = compile(binary);
/**
 * Instances to reuse. A merge or a zip can have thousands of small inputs, and making an instance takes longer than
 * inflating one.
 */
const idle: Exports[] = [];

export interface Inflated {
  readonly crc: number;
  readonly length: number;
}

/**
 * Reads a source that holds deflate streams, and any bytes between them. A piece of text is valid until the next one.
 */
export class Inflater {
  isCutShort = false;
  readonly #exports: Exports;
  /** It never grows. */
  readonly #memory: Buffer;
  readonly #source: Source;
  readonly #pieceSize: number;
  readonly #damaged: (why: string) => Error;
  /** The addresses of the input that has been read and not used. */
  #from: number;
  #to: number;
  #bytesRead = 0;

  constructor(exports: Exports, source: Source, pieceSize: number, damaged: (why: string) => Error) {
    this.#exports = exports;
    this.#memory = Buffer.from(exports.memory.buffer);
    this.#source = source;
    this.#pieceSize = Math.min(pieceSize, codes.AREA_BYTES);
    this.#damaged = damaged;
    this.#from = exports.inputArea.value;
    this.#to = this.#from;
    exports.clearOutput();
  }

  /** How much of the source has been used. */
  get position(): number {
    return this.#bytesRead - (this.#to - this.#from);
  }

  /** Returns at least `least` bytes from the position on. They are valid until the next call. */
  async peek(least: number): Promise<Buffer> {
    while (this.#to - this.#from < least) await this.#readOn();
    return this.#memory.subarray(this.#from, this.#to);
  }

  /** Like `peek`, but returns exactly `length` bytes and moves past them. */
  async take(length: number): Promise<Buffer> {
    const bytes = (await this.peek(length)).subarray(0, length);
    this.#from += length;
    return bytes;
  }

  /** Inflates the stream at the position. Text that does not fill a piece is held for the next stream or for `rest`. */
  async *inflate(): AsyncGenerator<Buffer, Inflated> {
    const exports = this.#exports;
    let [crc, length] = [0, 0];
    exports.startStream();
    while (true) {
      const start = exports.outputEnd.value;
      const status = exports.inflate(this.#from, this.#to, exports.outputArea.value + this.#pieceSize);
      const why = DAMAGE[status];
      if (why !== undefined) throw this.#damaged(why);
      this.#from = exports.inputAt.value;
      crc = this.#crcOf(start, exports.outputEnd.value, crc);
      length += exports.outputEnd.value - start;
      if (status === codes.ENDED) return { crc, length };
      if (status === codes.NEEDS_INPUT) await this.#readOn();
      else yield* this.rest();
    }
  }

  /** The text that has not been given out, if there is any. */
  *rest(): Generator<Buffer> {
    const text = this.#memory.subarray(this.#exports.outputArea.value, this.#exports.outputEnd.value);
    if (text.length > 0) yield text;
    this.#exports.clearOutput();
  }

  async #readOn(): Promise<void> {
    const area = this.#exports.inputArea.value;
    const kept = this.#memory.copy(this.#memory, area, this.#from, this.#to);
    const length = Math.min(this.#pieceSize, codes.AREA_BYTES - kept, this.#source.size - this.#bytesRead);
    this.isCutShort = length === 0;
    if (this.isCutShort) throw this.#damaged(CUT_SHORT);
    [this.#from, this.#to] = [area, area + kept + length];
    await this.#source.read(this.#memory.subarray(area + kept, this.#to), this.#bytesRead);
    this.#bytesRead += length;
  }

  #crcOf(start: number, end: number, before: number): number {
    if (end - start < codes.LEAST_FOLDED_BYTES) return crc32(this.#memory.subarray(start, end), before);
    const folded = this.#exports.foldedArea.value;
    const length = this.#exports.foldForCrc(start, end - start, ~before);
    return crc32(this.#memory.subarray(folded, folded + length), EMPTY_REGISTER);
  }
}

/** Runs `read` with an inflater on the source, and yields all the text, including what is held at the end. */
export async function* withInflater<Result>(
  source: Source,
  pieceSize: number,
  damaged: (why: string) => Error,
  read: (input: Inflater) => AsyncGenerator<Buffer, Result>,
): AsyncGenerator<Buffer, Result> {
  const exports = idle.pop() ?? new WebAssembly.Instance<Exports>(compiled, {}).exports;
  const input = new Inflater(exports, source, pieceSize, damaged);
  try {
    const result = yield* read(input);
    yield* input.rest();
    return result;
  } catch (error) {
    // The text before a truncation is valid, and with `limit` it may be all that is needed.
    if (input.isCutShort) yield* input.rest();
    throw error;
  } finally {
    idle.push(exports);
  }
}

/** Lends the text of the one deflate stream that `source` starts with. */
export function inflateRaw(source: Source, pieceSize: number, damaged: (why: string) => Error): AsyncGenerator<Buffer> {
  return withInflater(source, pieceSize, damaged, (input) => input.inflate());
}
