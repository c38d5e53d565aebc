import binary from "#kernel-binary";
import { KiB, MiB } from "../job/limits.ts";
import { required } from "../job/required.ts";
import { MAX_POWER, MIN_POWER } from "./assembly/codes.ts";

interface Global {
  readonly value: number;
}

type Addresses =
  | "freeMemory"
  | "powersOfFive"
  | "transitions"
  | "lanes"
  | "firstBytes"
  | "dictionaryCodes"
  | "delimiterBytes"
  | "extremes"
  | "tallyArea";
type Results = "rows" | "lines" | "position" | "foundCells" | "heapBytes" | "typeErrors";

/** What assembly/index.ts exports. Each is described where it is defined. */
export interface Exports extends Readonly<Record<Addresses | Results, Global>> {
  readonly memory: WebAssembly.Memory;
  setDialect(
    delimiterLength: number,
    newline: number,
    quote: number,
    quotes: number,
    comment: number,
    width: number,
    options: number,
  ): void;
  setHeader(records: number, cells: number, plainText: number, plainLength: number): void;
  hasEscapedQuotes(start: number, end: number): number;
  countBackslashes(): void;
  setValueRules(area: number, tokens: number, values: number, first: boolean, mark: number): void;
  setTimeRules(century: number, epochPlaces: number): void;
  setListRoom(forCell: number, forText: number): void;
  setNulSymbol(bytes: number): void;
  setBlocksBefore(count: number): void;
  setRuleArea(area: number): void;
  startShard(rowRecords: number, cellRecords: number): void;
  setCandidateArea(area: number): void;
  startGroup(maxRows: number): void;
  readRows(from: number, limit: number, end: number): number;
  dropTypeErrors(): void;
  writeColumns(columns: number, count: number, target: number, heap: number): number;
  deflateChunk(
    chunk: number,
    length: number,
    width: number,
    shuffles: boolean,
    scratch: number,
    target: number,
  ): number;
  toIntegers(start: number, end: number, width: number): void;
  toGapMask(start: number, end: number): void;
  toTimeCounts(start: number, end: number, unitNanoseconds: number): void;
  findFloatExtremes(start: number, end: number, width: number): number;
  findSignedExtremes(start: number, end: number, width: number): number;
  findUnsignedExtremes(start: number, end: number, width: number): number;
  lookUp(dictionary: number, bounds: number, text: number, count: number): number;
  moveEntries(dictionary: number, table: number, entries: number): void;
  advance(start: number, end: number): void;
  advanceWide(start: number, end: number): void;
  seekRow(start: number, end: number): number;
}

/** What assembly/host.ts imports. */
export interface Host {
  readRareCell(start: number, length: number, column: number, value: number): number;
  readRareList(
    start: number,
    length: number,
    column: number,
    row: number,
    elements: number,
    text: number,
    textBefore: number,
    value: number,
  ): number;
  noteExample(column: number, row: number, details: number): void;
}

const PAGE = 64 * KiB;
/** Memory never shrinks, so an instance that a huge row has grown past this is not kept. */
const MAX_IDLE_BYTES = 128 * MiB;

let compiled: WebAssembly.Module | undefined;
const idle: Kernel[] = [];

function writePowersOfFive(target: Buffer): void {
  for (let power = MIN_POWER; power <= MAX_POWER; power++) {
    const exact = 5n ** BigInt(Math.abs(power));
    const bits = BigInt(Math.floor(Math.abs(power) * Math.log2(5)) + 1);
    const top = power >= 0 ? (exact << 128n) >> bits : (1n << (bits + 127n)) / exact;
    target.writeBigUInt64LE(top >> 64n, (power - MIN_POWER) * 16);
    target.writeBigUInt64LE(BigInt.asUintN(64, top), (power - MIN_POWER) * 16 + 8);
  }
}

export class Kernel {
  readonly exports: Exports;
  /** A view of the instance's whole memory. `growTo` replaces it. */
  bytes: Buffer;
  host: Host | undefined;

  constructor() {
    compiled ??= new WebAssembly.Module(Buffer.from(binary, "base64"));
    const present = (): Host => required(this.host, "the kernel's host");
    const host: Host = {
      readRareCell: (start, length, column, value) => present().readRareCell(start, length, column, value),
      readRareList: (...all) => present().readRareList(...all),
      noteExample: (column, row, details) => present().noteExample(column, row, details),
    };
    this.exports = new WebAssembly.Instance<Exports>(compiled, { host }).exports;
    this.bytes = Buffer.from(this.exports.memory.buffer);
    writePowersOfFive(this.bytes.subarray(this.exports.powersOfFive.value));
  }

  growTo(size: number): void {
    if (size <= this.bytes.length) return;
    this.exports.memory.grow(Math.ceil((size - this.bytes.length) / PAGE));
    this.bytes = Buffer.from(this.exports.memory.buffer);
  }
}

/** Returns an instance that nothing else is using. */
export const borrowKernel = (): Kernel => idle.pop() ?? new Kernel();

export function returnKernel(kernel: Kernel): void {
  kernel.host = undefined;
  if (kernel.bytes.length <= MAX_IDLE_BYTES) idle.push(kernel);
}

export async function withKernel<T>(use: (kernel: Kernel) => Promise<T>): Promise<T> {
  const kernel = borrowKernel();
  const result = await use(kernel);
  returnKernel(kernel);
  return result;
}
