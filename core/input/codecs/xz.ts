// xz, with any number of streams, through XZ Embedded as the package xz-decompress compiles it to WebAssembly. The
// package's own wrapper makes one file wait for another, and takes no long window. So the build takes out the binary,
// and each file gets an instance of its own.
import binary from "#decoders/xz";
import { ConversionError } from "../../job/errors.ts";
import { GiB, MiB } from "../../job/limits.ts";
import type { Source } from "../../job/source.ts";
import { Cursor } from "../bytes/cursor.ts";
import { compile } from "./compiled.ts";
import { damaged, ENDS_TOO_SOON, windowTooLong } from "./refusals.ts";

interface Exports {
  readonly memory: WebAssembly.Memory;
  create_context(): number;
  supply_input(context: number, bytes: number): void;
  get_next_output(context: number): number;
}

/** Where a context's fields lie, in bytes from its start. */
const FIELD = { bufferBytes: 0, input: 4, inputUsed: 8, output: 16, outputBytes: 20 };
const RESULT = {
  ok: 0,
  streamEnd: 1,
  unsupportedCheck: 2,
  noMemory: 3,
  windowLimit: 4,
  unsupportedOptions: 6,
  needsInput: 8,
};

const USUAL_WINDOW_LIMIT = 64 * MiB;
/** The longest that `xz` writes. */
const LONGEST_WINDOW = 1.5 * GiB;

const compiled = compile(binary);

/**
 * Changes the longest window that a new decoder accepts. The binary exports no function for that, so the limit is found
 * by its usual value. The package is pinned exactly.
 * @param context the address of the last thing allocated
 */
function setWindowLimit({ buffer }: WebAssembly.Memory, context: number, wanted: number): void {
  const words = new Uint32Array(buffer, context);
  const at = words.indexOf(USUAL_WINDOW_LIMIT);
  if (at < 0) throw new Error("the decoder no longer keeps its window limit in the expected way");
  words[at] = wanted;
}

function errorFor(result: number, windowLimit: number): ConversionError {
  if (result === RESULT.windowLimit || result === RESULT.noMemory) return windowTooLong("xz", windowLimit);
  if (result === RESULT.needsInput) return damaged("xz", ENDS_TOO_SOON);
  if (result !== RESULT.unsupportedCheck && result !== RESULT.unsupportedOptions)
    return damaged("xz", "its data or a checksum is wrong");
  return new ConversionError(
    "input",
    "the xz file has a SHA-256 check or a filter other than LZMA2, which is not read; unpack it first, with `xz -d`",
  );
}

export async function* lend(source: Source, _pieceSize: number, maxWindowBytes = Infinity): AsyncGenerator<Buffer> {
  const windowLimit = Math.min(LONGEST_WINDOW, maxWindowBytes);
  const input = new Cursor(source);
  const { exports } = new WebAssembly.Instance<Exports>(compiled, {});
  const context = exports.create_context();
  setWindowLimit(exports.memory, context, windowLimit);
  // A view lasts only until the memory next grows.
  const memory = (): Buffer => Buffer.from(exports.memory.buffer);
  const field = (at: number): number => memory().readUInt32LE(context + at);

  for (let result = RESULT.ok; result !== RESULT.streamEnd; ) {
    const given = (await input.peek(1)).copy(memory(), field(FIELD.input), 0, field(FIELD.bufferBytes));
    // No bytes mean the file's end. Until then the decoder goes on from one stream to the next.
    exports.supply_input(context, given);
    memory().writeUInt32LE(0, context + FIELD.outputBytes);
    result = exports.get_next_output(context);
    if (result !== RESULT.ok && result !== RESULT.streamEnd) throw errorFor(result, windowLimit);
    input.skip(field(FIELD.inputUsed));
    const text = memory().subarray(field(FIELD.output), field(FIELD.output) + field(FIELD.outputBytes));
    if (text.length > 0) yield text;
  }
}
