// Drives the formatter in assembly/, which writes cells as TSV without making a string of any.
import binary from "#formatter-binary";
import { type ColumnType, definitionOf, type NumberArray } from "../../core/job/column-types.ts";
import { KiB } from "../../core/job/limits.ts";
import { required } from "../../core/job/required.ts";
import type { Cells } from "../../core/reading.ts";
import * as codes from "./assembly/codes.ts";

/** A column, or a matrix's columns with one whole row after another, for the rows of a batch. */
export interface Block {
  readonly type: ColumnType;
  readonly columns: number;
  readonly cells: Cells;
}

type Globals = "freeMemory" | "powersOfTen" | "nextRow" | "mayHideRows";

/** What assembly/index.ts exports. Each is described where it is defined. */
interface Exports extends Readonly<Record<Globals, { readonly value: number }>> {
  readonly memory: WebAssembly.Memory;
  writeRows(blocks: number, count: number, from: number, to: number, target: number, limit: number): number;
}

const PAGE = 64 * KiB;
const PIECE_BYTES = 1024 * KiB;

const KINDS = new Map<unknown, number>([
  [Int8Array, codes.INT8],
  [Int16Array, codes.INT16],
  [Int32Array, codes.INT32],
  [BigInt64Array, codes.INT64],
  [Uint8Array, codes.UINT8],
  [Uint16Array, codes.UINT16],
  [Uint32Array, codes.UINT32],
  [BigUint64Array, codes.UINT64],
  [Float32Array, codes.FLOAT32],
  [Float64Array, codes.FLOAT64],
]);

function writePowersOfTen(target: Buffer): void {
  for (let power = codes.LEAST_TEN; power <= codes.MAX_TEN; power++) {
    const exact = 10n ** BigInt(Math.abs(power));
    const bits = BigInt(exact.toString(2).length);
    const [dividend, divisor] = power >= 0 ? [exact << 128n, 1n << bits] : [1n << (bits + 127n), exact];
    const top = (dividend + divisor - 1n) / divisor;
    target.writeBigUInt64LE(BigInt.asUintN(64, top), (power - codes.LEAST_TEN) * 16);
    target.writeBigUInt64LE(top >> 64n, (power - codes.LEAST_TEN) * 16 + 8);
  }
}

export class Formatter {
  private readonly exports: Exports;
  /** All of its memory. Growing replaces it. */
  private bytes: Buffer;
  private used = 0;

  constructor() {
    const compiled = new WebAssembly.Module(Buffer.from(binary, "base64"));
    this.exports = new WebAssembly.Instance<Exports>(compiled, {}).exports;
    this.bytes = Buffer.from(this.exports.memory.buffer);
    writePowersOfTen(this.bytes.subarray(this.exports.powersOfTen.value));
  }

  /** The rows of `count` blocks, in pieces that each end with a row. A block is let go once it has been copied in. */
  *lines(blocks: Iterable<Block>, count: number, rows: number): Generator<Buffer> {
    this.used = this.exports.freeMemory.value;
    const first = this.reserve(count * codes.BLOCK_BYTES);
    let [at, longestRow] = [first, 0];
    for (const block of blocks) {
      longestRow += this.describe(block, at);
      at += codes.BLOCK_BYTES;
    }
    const target = this.reserve(PIECE_BYTES + longestRow);
    for (let row = 0; row < rows; row = this.exports.nextRow.value) {
      const end = this.exports.writeRows(first, count, row, rows, target, target + PIECE_BYTES);
      yield Buffer.from(this.bytes.subarray(target, end >>> 0));
    }
  }

  /** Whether the lines of some row so far could each be taken for a row, if its quotes were data. */
  get mayHideRows(): boolean {
    return this.exports.mayHideRows.value !== 0;
  }

  /** Copies a block in, and writes its fields at `at`. Returns the most that one of its rows can take as text. */
  private describe({ type, columns, cells }: Block, at: number): number {
    const set = (field: number, value: number): number => this.bytes.writeUInt32LE(value, at + field);
    set(codes.BLOCK_COLUMNS, columns);
    if ("bytes" in cells) {
      set(codes.BLOCK_KIND, codes.TEXT);
      set(codes.BLOCK_VALUES, this.copyIn(cells.bytes));
      set(codes.BLOCK_STARTS, this.copyIn(cells.starts));
      set(codes.BLOCK_ENDS, this.copyIn(cells.ends));
      return 2 * cells.bytes.length + '""\t'.length;
    }
    const kind = definitionOf(type).kind === "boolean" ? codes.BOOLEAN : KINDS.get(cells.values.constructor);
    set(codes.BLOCK_KIND, required(kind, "a kind of cell"));
    set(codes.BLOCK_VALUES, this.copyIn(cells.values));
    set(codes.BLOCK_GAPS, cells.gaps ? this.copyIn(cells.gaps) : 0);
    return columns * codes.LONGEST_NUMBER;
  }

  private copyIn({ buffer, byteOffset, byteLength }: NumberArray): number {
    const address = this.reserve(byteLength);
    this.bytes.set(new Uint8Array(buffer, byteOffset, byteLength), address);
    return address;
  }

  private reserve(length: number): number {
    const address = Math.ceil(this.used / 8) * 8;
    this.used = address + length;
    const lacking = this.used + codes.OVERRUN - this.bytes.length;
    if (lacking > 0) {
      // Growing is slow, and memory that is never touched costs nothing.
      this.exports.memory.grow(Math.ceil(Math.max(lacking, this.bytes.length / 2) / PAGE));
      this.bytes = Buffer.from(this.exports.memory.buffer);
    }
    return address;
  }
}
