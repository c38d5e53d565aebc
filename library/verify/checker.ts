// One thread's work: it splits a piece of a source, and compares the rows once it is told where they belong.

import { type Failure, failureOf, lineError } from "../../core/job/errors.ts";
import { MiB } from "../../core/job/limits.ts";
import { missing, required } from "../../core/job/required.ts";
import { counted, excerpt } from "../../core/job/text.ts";
import type { ColumnFacts, RowError } from "../../core/parsing.ts";
import type { StoredColumn } from "../reader/catalog.ts";
import { type OutputFile, rowRanges } from "../reader/file.ts";
import { ColumnCheck, type Way } from "./compare.ts";
import { Skimmer } from "./skim.ts";
import type { Piece } from "./source/pieces.ts";
import { type Contents, type Reading, SourceRows } from "./source/rows.ts";
import { readStored, type StoredRows, valueAt } from "./stored.ts";

/** One source, with its `columns` in the output's order, and the rows that the output has for it. */
export interface Task extends Reading {
  readonly firstRow: number;
  readonly endRow: number;
  /** The source's name, if it is one of several. */
  readonly input?: string;
}

export interface Split {
  readonly contents: Contents;
  /** The piece, handed back. Of one that was given, only the rest that was not read. */
  readonly bytes: Uint8Array;
}

/** Where the piece that was split last belongs, and how many of its rows count. */
export interface Placement {
  readonly firstRow: number;
  readonly firstLine: number;
  readonly rows: number;
  /** What to add to its own numbers of blocks. */
  readonly blocksBefore: number;
}

/** A cell that differs, unless its column may still be written in one of `ways`. */
export interface Difference {
  readonly row: number;
  readonly column: number;
  readonly ways: readonly Way[];
  readonly failure: Failure;
}

export interface Comparison {
  /** In the order of rows, and then of columns. */
  readonly differences: readonly Difference[];
  /** A bad row after those. */
  readonly rowError?: RowError;
  /** This thread's facts for each column whose facts the piece may have changed. */
  readonly facts: ReadonlyMap<number, ColumnFacts>;
}

/** Takes one call at a time. It gets only some of a table's pieces, but must get those in order. */
export interface Checker {
  begin(task: Task): Promise<void>;
  split(piece: Piece): Promise<Split>;
  compare(placement: Placement): Promise<Comparison>;
}

/** About how much of the output is read at once. */
const STORED_BYTES = 16 * MiB;

/** Two texts, each from a little before where they first differ. */
function contrast(source: string, stored: string): string {
  let at = 0;
  while (at < source.length && source[at] === stored[at]) at++;
  const shown = (text: string): string => excerpt(at > 30 ? `…${text.slice(at - 20)}` : text, 60);
  return `${shown(source)}, but the output has ${shown(stored)}`;
}

interface CheckedColumn extends StoredColumn {
  readonly check: ColumnCheck;
  readonly skimmer: Skimmer;
}

export class TableChecker implements Checker {
  private readonly columns: readonly StoredColumn[];
  private readonly restoresNuls: boolean;
  private current: { task: Task; source: SourceRows; checks: readonly CheckedColumn[] } | undefined;

  constructor({ catalog }: OutputFile) {
    this.columns = catalog.stored;
    this.restoresNuls = catalog.restoresNuls;
  }

  async begin(task: Task): Promise<void> {
    const source = new SourceRows(task);
    const checks = this.columns.map(({ column, node, index }, at) => {
      const check = new ColumnCheck(
        required(task.columns[at], "a column"),
        column.type,
        source.rules,
        this.restoresNuls,
      );
      return { column, node, index, check, skimmer: new Skimmer(check, source, index) };
    });
    this.current = { task, source, checks };
  }

  async split(piece: Piece): Promise<Split> {
    const contents = await required(this.current, "a task").source.read(piece);
    const isKept = piece.isGiven && contents.bytes > 0;
    return { contents, bytes: isKept ? new Uint8Array(piece.bytes.subarray(contents.bytes)) : piece.bytes };
  }

  async compare({ firstRow, firstLine, rows, blocksBefore }: Placement): Promise<Comparison> {
    const { task, source, checks } = required(this.current, "a task");
    const lineOf = (row: number): number => firstLine + source.rows.lineOf(row);
    const input = task.input === undefined ? {} : { input: task.input };
    const differences: Difference[] = [];
    const facts = new Map<number, ColumnFacts>();
    const differ = (row: number, column: number, ways: readonly Way[], message: string): void => {
      differences.push({ row, column, ways, failure: failureOf(lineError(lineOf(row), message)) });
    };

    const storedRows = Math.min(rows, task.endRow - firstRow);
    /** The first row that surely differs, or `rows`. */
    let end = storedRows;
    for (const [start, stop] of rowRanges(this.columns, firstRow, firstRow + storedRows, STORED_BYTES)) {
      const [from, to] = [start - firstRow, stop - firstRow];
      let stored: StoredRows | undefined;
      for (let column = 0; column < checks.length; column++) {
        const { column: named, node, index, check, skimmer } = checks[column] ?? missing("a column");
        if (stored === undefined || node !== checks[column - 1]?.node) stored = readStored(node, start, stop);
        const last = Math.min(to, end);
        for (let row = from; row < last; row++) {
          row = skimmer.skim(stored, from, row, last);
          if (row === last) break;
          const { value, isValid } = valueAt(check.type, stored, row - from, index);
          const { ways, column: own } = check;
          const text = own.numbersBlocks ? String(blocksBefore + source.blockOf(row)) : source.text(row, own);
          const matches = isValid && check.matches(value, text, { line: lineOf(row), ...input });
          if (!matches || check.ways.length < ways.length) {
            const message = `column ${excerpt(named.name)} is ${contrast(text, typeof value === "object" ? `[${value ?? ""}]` : String(value))} at index ${firstRow + row}`;
            differ(row, column, matches ? check.ways : [], message);
          }
          if (!matches) {
            end = row;
            break;
          }
          skimmer.learn(text, value);
          facts.set(column, check.facts);
        }
      }
      if (end < to) break;
    }
    if (end === storedRows && end < rows) {
      const stored = counted(task.endRow - task.firstRow, "row");
      differ(end, 0, [], `this row is missing from the output, which has ${stored} for this file`);
    }
    differences.sort((a, b) => a.row - b.row || a.column - b.column);
    const typeError = end < rows ? source.typeErrorIn(end) : undefined;
    if (typeError === undefined) return { differences, facts };
    return {
      differences: differences.filter(({ row }) => row < end),
      rowError: { ...typeError, line: lineOf(end) },
      facts,
    };
  }
}
