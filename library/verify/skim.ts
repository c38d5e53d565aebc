// Fast path that skips the cells of a column whose bytes plainly match. It reports no difference: every cell that it stops
// at goes to `ColumnCheck`, which defines what matches. So do the cells that may show something new about a column.

import { definitionOf, type TypeDefinition } from "../../core/job/column-types.ts";
import { missing } from "../../core/job/required.ts";
import { MEASURED, ROUNDED } from "../../core/parsing.ts";
import type { TextCells } from "../../core/reading.ts";
import type { ColumnCheck } from "./compare.ts";
import type { SourceRows } from "./source/rows.ts";
import type { StoredNumbers, StoredRows } from "./stored.ts";

/** A cell such as `NA`, `true` or `inf`, and the stored value that it was found to match. */
interface Word {
  readonly bytes: Buffer;
  readonly value: number;
}

const MAX_WORDS = 16;
/** From this length on, a call of `Buffer.compare` is quicker than a loop. */
const LONG_CELL_BYTES = 40;
const DATE_BYTES = "yyyy-mm-dd".length;
const SPACE = 0x20;

function areSameBytes(a: Buffer, aStart: number, b: Buffer, bStart: number, length: number): boolean {
  if (length >= LONG_CELL_BYTES) return a.compare(b, bStart, bStart + length, aStart, aStart + length) === 0;
  for (let at = 0; at < length; at++) if (a[aStart + at] !== b[bStart + at]) return false;
  return true;
}

export class Skimmer {
  private readonly check: ColumnCheck;
  private readonly source: SourceRows;
  private readonly index: number;
  private readonly type: TypeDefinition;
  /** Whether the column was given its type, which allows a fraction to be rounded. */
  private readonly isRequested: boolean;
  private readonly readsNumbers: boolean;
  /** The traits of the cells that `ColumnCheck` has accepted so far. */
  private words: readonly Word[] = [];
  private spellings: Set<number> | undefined;
  private knowsAllSpellings = false;
  private mayRound: boolean;

  /** @param index the column's place within its dataset or group */
  constructor(check: ColumnCheck, source: SourceRows, index: number) {
    const { requestedType } = check.column;
    this.check = check;
    this.source = source;
    this.index = index;
    this.type = definitionOf(check.type);
    this.isRequested = requestedType !== undefined && requestedType !== "number";
    this.readsNumbers = this.type.kind !== "boolean" && (!this.isRequested || requestedType === check.type);
    this.mayRound = this.isRequested;
  }

  /**
   * Returns the first of these rows of the piece that does not plainly match, or `to`.
   * @param firstRow the row of the piece that `stored` starts with
   */
  skim(stored: StoredRows, firstRow: number, from: number, to: number): number {
    if ("lists" in stored) return from;
    return "bytes" in stored ? this.skimText(stored, firstRow, from, to) : this.skimNumbers(stored, firstRow, from, to);
  }

  /** Remembers a cell that `ColumnCheck` accepted, so that similar cells can be skipped. */
  learn(text: string, stored: unknown): void {
    const { facts } = this.check;
    const { number } = this.source;
    if (typeof stored === "string" || typeof stored === "object") return;
    const [bytes, value] = [Buffer.from(text), Number(stored)];
    if (typeof stored === "boolean" || !Number.isFinite(value)) {
      if (this.words.length < MAX_WORDS)
        this.words = [...this.words, { bytes: Buffer.alloc(bytes.length, bytes), value }];
      return;
    }
    this.mayRound ||= (facts.details & ROUNDED) !== 0;
    this.knowsAllSpellings = (facts.spellings & MEASURED) !== 0;
    if (this.knowsAllSpellings) this.spellings = undefined;
    else if (number.read(bytes, 0, bytes.length)) this.spellings = (this.spellings ?? new Set()).add(number.spelling);
  }

  private skimText({ bytes: stored, starts, ends }: TextCells, firstRow: number, from: number, to: number): number {
    const { source, check } = this;
    const { cells } = source;
    const { position } = check.column;
    const isTime = this.type.kind === "time";
    // A time that is written as it is stored matches in either order of day and month, unless it stands for a gap.
    if (isTime && source.hasTimesForGaps) return from;
    const mayHoldNul = !check.keepsNul && source.holdsNul;
    for (let row = from; row < to; row++) {
      const cell = source.cellAt(row, position);
      const start = cell < 0 ? 0 : (cells.starts[cell] ?? missing("a cell"));
      const length = cell < 0 ? 0 : (cells.ends[cell] ?? missing("a cell")) - start;
      const storedStart = starts[row - firstRow] ?? missing("a stored cell");
      if (storedStart + length !== ends[row - firstRow]) return row;
      let same = 0;
      if (isTime && length > DATE_BYTES && cells.bytes[start + DATE_BYTES] === SPACE) {
        // The space stands for the T of ISO 8601.
        if (!areSameBytes(cells.bytes, start, stored, storedStart, DATE_BYTES)) return row;
        same = DATE_BYTES + 1;
      }
      if (!areSameBytes(cells.bytes, start + same, stored, storedStart + same, length - same)) return row;
      if (mayHoldNul) for (let at = start; at < start + length; at++) if (cells.bytes[at] === 0) return row;
    }
    return to;
  }

  private skimNumbers({ floats, halves, width }: StoredNumbers, firstRow: number, from: number, to: number): number {
    const { source, readsNumbers, knowsAllSpellings, spellings, mayRound } = this;
    const { number } = source;
    const { bytes, starts, ends } = source.cells;
    const { position } = this.check.column;
    const isFloat = this.type.kind === "float";
    const round = this.type.narrow?.round;
    let knownSpelling = 0;
    for (let row = from; row < to; row++) {
      const cell = source.cellAt(row, position);
      const start = cell < 0 ? 0 : (starts[cell] ?? missing("a cell"));
      const end = cell < 0 ? 0 : (ends[cell] ?? missing("a cell"));
      const element = (row - firstRow) * width + this.index;
      const stored = floats[element] ?? missing("a stored cell");
      if (!readsNumbers || !number.read(bytes, start, end)) {
        if (this.isKnownWord(start, end, stored)) continue;
        return row;
      }
      const { float, excess, isInteger, spelling } = number;
      if (isFloat) {
        const rounded = round === undefined ? float : round(float);
        if (!Object.is(stored, rounded)) return row;
        const isKept = isInteger ? excess === 0 : mayRound || number.keepsDigits;
        if (!isKept || (rounded !== float && (isInteger || rounded === 0 || !Number.isFinite(rounded)))) return row;
      } else {
        const remainder = halves === undefined ? 0 : (halves[2 * element] ?? missing("a cell"));
        // Whole floats that are near each other have an exact difference.
        if (!isInteger || float - stored + excess !== remainder) return row;
      }
      if (knowsAllSpellings || spelling === 0 || spelling === knownSpelling) continue;
      if (!spellings?.has(spelling)) return row;
      knownSpelling = spelling;
    }
    return to;
  }

  private isKnownWord(start: number, end: number, stored: number): boolean {
    for (const { bytes, value } of this.words) {
      if (bytes.length === end - start && areSameBytes(this.source.cells.bytes, start, bytes, 0, bytes.length))
        return Object.is(stored, value);
    }
    return false;
  }
}
