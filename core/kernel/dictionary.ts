// Drives the kernel's dictionaries, which give each distinct cell a code without making a string of it.
import { KiB, MiB } from "../job/limits.ts";
import { required } from "../job/required.ts";
import * as codes from "./assembly/codes.ts";
import type { Kernel } from "./instance.ts";
import { aligned } from "./records.ts";
import { padded } from "./row-groups.ts";

/** Cells as a row group keeps them: where each one ends, and their text. */
export interface TextCells {
  readonly ends: Uint32Array;
  readonly text: Uint8Array;
}

/** @param start where the ends start in `bytes` */
export function textCellsAt(bytes: Uint8Array, start: number, count: number): TextCells {
  return {
    ends: new Uint32Array(bytes.buffer, bytes.byteOffset + start, count),
    text: bytes.subarray(start + padded(4 * count)),
  };
}

/** Memory grows in steps this large, since growing is slow and unused pages cost nothing. */
const GROWTH = 8 * MiB;
const FIRST_ENTRIES = 16;
/** The kernel reads and writes 8 bytes at a time, so every area has this much room after it. */
const OVERRUN = 8;

/** A kernel's memory, handed out to dictionaries. An area that one outgrows is not used again. */
export class DictionaryMemory {
  readonly kernel: Kernel;
  private end: number;
  private cells = { address: 0, room: 0 };

  constructor(kernel: Kernel) {
    this.kernel = kernel;
    this.end = kernel.exports.freeMemory.value;
  }

  /** Returns the address of a zeroed area. */
  allocate(bytes: number): number {
    const address = aligned(this.end);
    this.end = address + bytes + OVERRUN;
    if (this.end > this.kernel.bytes.length) this.kernel.growTo(this.end + GROWTH);
    this.kernel.bytes.fill(0, address, this.end);
    return address;
  }

  /** Copies cells into the kernel's memory, over those of the last call. Returns the addresses that `lookUp` takes. */
  hold({ ends, text }: TextCells, from: number, count: number): { bounds: number; text: number; bytes: number } {
    const start = from === 0 ? 0 : required(ends[from - 1], "a cell's end");
    const bytes = required(ends[from + count - 1], "a cell's end") - start;
    const needed = 4 * (count + 1) + bytes;
    if (needed > this.cells.room) {
      const room = Math.max(64 * KiB, 2 * needed);
      this.cells = { address: this.allocate(room), room };
    }
    const [bounds, copy] = [this.cells.address, this.cells.address + 4 * (count + 1)];
    const words = new Uint32Array(this.kernel.bytes.buffer, bounds, count + 1);
    words[0] = start;
    words.set(ends.subarray(from, from + count), 1);
    this.kernel.bytes.set(text.subarray(start, start + bytes), copy);
    // The bounds still count from the text's start, which may lie before the memory's: addresses wrap around.
    return { bounds, text: (copy - start) >>> 0, bytes };
  }
}

export class Dictionary {
  private readonly memory: DictionaryMemory;
  private readonly record: number;

  /** @param values how many it is known to get, so that it outgrows no smaller tables on the way */
  constructor(memory: DictionaryMemory, values = 0) {
    this.memory = memory;
    this.record = memory.allocate(codes.DICTIONARY_SIZE);
    this.growTable(Math.max(FIRST_ENTRIES, 2 ** Math.ceil(Math.log2(2 * values))));
  }

  get size(): number {
    return this.field(codes.DICTIONARY_VALUES);
  }

  /** The bytes of the longest value. */
  get longest(): number {
    return this.field(codes.DICTIONARY_LONGEST);
  }

  /**
   * Adds the new ones among `count` cells from row `from` on. Returns false, perhaps before it has seen them all, if
   * that makes more than `maxValues`.
   * @param target receives each cell's code
   */
  add(
    cells: TextCells,
    from: number,
    count: number,
    maxValues = Infinity,
    target?: Int8Array | Int16Array | Int32Array,
  ): boolean {
    const { kernel } = this.memory;
    for (let done = 0; done < count; ) {
      const some = Math.min(codes.DICTIONARY_BATCH, count - done);
      const { bounds, text, bytes } = this.memory.hold(cells, from + done, some);
      const found = kernel.exports.lookUp(this.record, bounds, text, some);
      target?.set(new Int32Array(kernel.bytes.buffer, kernel.exports.dictionaryCodes.value, found), done);
      done += found;
      if (found === some) continue;
      if (this.size >= maxValues) return false;
      this.makeRoom(bytes);
    }
    return this.size <= maxValues;
  }

  /** The values in the order of their codes, each byte as one character, so that strings sort as the bytes do. */
  values(): string[] {
    const text = this.text().toString("latin1");
    return Array.from({ length: this.size }, (_, code) => text.slice(this.startOf(code), this.startOf(code + 1)));
  }

  /** The values, laid out as `textCellsAt` expects. */
  serialize(): Buffer {
    const firstEnd = this.field(codes.DICTIONARY_STARTS) + 4;
    const [ends, text] = [this.memory.kernel.bytes.subarray(firstEnd, firstEnd + 4 * this.size), this.text()];
    return Buffer.concat([Buffer.concat([ends], padded(ends.length)), text], padded(ends.length) + padded(text.length));
  }

  private field(offset: number): number {
    return this.memory.kernel.bytes.readUInt32LE(this.record + offset);
  }

  private startOf(code: number): number {
    return this.memory.kernel.bytes.readUInt32LE(this.field(codes.DICTIONARY_STARTS) + 4 * code);
  }

  private text(): Buffer {
    const start = this.field(codes.DICTIONARY_TEXT);
    return this.memory.kernel.bytes.subarray(start, start + this.startOf(this.size));
  }

  private makeRoom(moreText: number): void {
    const entries = this.field(codes.DICTIONARY_ENTRIES);
    if (2 * this.size >= entries) {
      this.growTable(2 * entries);
      return;
    }
    const used = this.startOf(this.size);
    const room = 2 * used + moreText;
    this.moveArea(codes.DICTIONARY_TEXT, used, room);
    this.memory.kernel.bytes.writeUInt32LE(room, this.record + codes.DICTIONARY_TEXT_ROOM);
  }

  private growTable(entries: number): void {
    this.moveArea(codes.DICTIONARY_STARTS, this.size > 0 ? 4 * (this.size + 1) : 0, 4 * (entries / 2 + 1));
    this.memory.kernel.exports.moveEntries(this.record, this.memory.allocate(entries * codes.ENTRY_SIZE), entries);
  }

  private moveArea(field: number, used: number, room: number): void {
    const [old, address] = [this.field(field), this.memory.allocate(room)];
    this.memory.kernel.bytes.copyWithin(address, old, old + used).writeUInt32LE(address, this.record + field);
  }
}
