import { isUtf8 } from "node:buffer";
import { KiB, MiB } from "../../core/job/limits.ts";
import type { Some } from "../../core/job/lists.ts";
import { replaceEach } from "../../core/job/text.ts";
import type { Column, StoredColumn } from "../reader/catalog.ts";
import { rowRanges } from "../reader/file.ts";
import { partsWith, type StoredTable } from "../reader/table.ts";
import { type Block, Formatter } from "./formatter.ts";

/** A small batch stays in the processor's cache. A wide table needs a larger one, since each node is a read. */
const BATCH_BYTES = { min: MiB, perNode: 16 * KiB, max: 64 * MiB } as const;

/** Receives an export's cells and text as they are written. */
export interface Observer {
  /** @param firstColumn the place of the block's first column in the table, counted from 0 */
  seeCells(block: Block, firstColumn: number): void;
  seeText(piece: Buffer): void;
  /** Called if the lines of a quoted cell could each be taken for a row. */
  seeDoubtfulQuotes(): void;
}

/** A byte-order mark that opens a line is skipped unless it is quoted. The formatter quotes cells by the same rule. */
const NEEDS_QUOTES = /["\t\n\r]|^\ufeff/;

const inQuotes = (text: string): string => `"${replaceEach(text, /"/g, '""')}"`;

function headerLine(columns: readonly Column[]): Buffer {
  const names = columns.map(({ name }) => (NEEDS_QUOTES.test(name) || name.startsWith("#") ? inQuotes(name) : name));
  return Buffer.from(`${names.join("\t")}\n`);
}

/** Neighbouring columns that one node holds. */
type Run = Some<StoredColumn>;

function runsOf(stored: readonly StoredColumn[]): Run[] {
  const runs: Run[] = [];
  for (const entry of stored) {
    const last = runs.at(-1);
    if (last?.[0].node === entry.node) last.push(entry);
    else runs.push([entry]);
  }
  return runs;
}

/** A matrix whose columns are all wanted, in its own order, is one block. Any other column is a block of its own. */
function blockReader(run: Run): { count: number; read(start: number, end: number): Block[] } {
  const [{ type, columns, wholeRows, cells }, indexes] = [run[0].node, run.map(({ index }) => index)];
  return wholeRows && indexes.length === columns && indexes.every((index, at) => index === at)
    ? { count: 1, read: (start, end) => [{ type, columns, cells: { values: wholeRows(start, end) } }] }
    : {
        count: run.length,
        read: (start, end) => cells(start, end, indexes).map((own) => ({ type, columns: 1, cells: own })),
      };
}

/** A table's first `limit` rows as TSV, in pieces that each end with a row. */
export function* tsvOf({ table, parts }: StoredTable, observer: Observer, limit = Infinity): Generator<Buffer> {
  const formatter = new Formatter();
  function* blocks(readers: readonly ReturnType<typeof blockReader>[], start: number, end: number): Generator<Block> {
    let firstColumn = 0;
    for (const { read } of readers) {
      for (const block of read(start, end)) {
        observer.seeCells(block, firstColumn);
        firstColumn += block.columns;
        yield block;
      }
    }
  }
  function seen(piece: Buffer): Buffer {
    // Another program may have stored bytes that are not UTF-8. They become U+FFFD, as they do in the library.
    const valid = isUtf8(piece) ? piece : Buffer.from(piece.toString());
    observer.seeText(valid);
    return valid;
  }
  yield seen(headerLine(table.columns));
  const { min, perNode, max } = BATCH_BYTES;
  for (const [part, first, last] of partsWith(parts, 0, Math.min(limit, table.rows))) {
    const stored = part.stored();
    const readers = runsOf(stored).map(blockReader);
    const count = readers.reduce((sum, reader) => sum + reader.count, 0);
    for (const [start, end] of rowRanges(stored, first, last, Math.min(max, min + readers.length * perNode)))
      for (const piece of formatter.lines(blocks(readers, start, end), count, end - start)) yield seen(piece);
  }
  if (formatter.mayHideRows) observer.seeDoubtfulQuotes();
}
