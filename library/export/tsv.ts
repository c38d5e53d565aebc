import { isUtf8 } from "node:buffer";
import { KiB, MiB } from "../../core/job/limits.ts";
import { required } from "../../core/job/required.ts";
import { replaceEach } from "../../core/job/text.ts";
import type { NodeReader } from "../../core/reading.ts";
import type { Catalog } from "../reader/catalog.ts";
import { rowRanges } from "../reader/table.ts";
import { type Block, Formatter } from "./formatter.ts";

/** A small batch stays in the processor's cache. A wide table needs a larger one, since each node is a read. */
const BATCH_BYTES = { min: MiB, perMember: 16 * KiB, max: 64 * MiB } as const;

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

function headerLine({ stored }: Catalog): Buffer {
  const names = stored.map(({ column: { name } }) =>
    NEEDS_QUOTES.test(name) || name.startsWith("#") ? inQuotes(name) : name,
  );
  return Buffer.from(`${names.join("\t")}\n`);
}

function blockOf(node: NodeReader, start: number, end: number): Block {
  const { type, columns, wholeRows } = node;
  const cells = wholeRows ? { values: wholeRows(start, end) } : node.cells(start, end, [0])[0];
  return { type, columns, cells: required(cells, "a column's cells") };
}

/** A table as TSV, in pieces that each end with a row. */
export function* tsvOf(catalog: Catalog, observer: Observer): Generator<Buffer> {
  const { rows, stored } = catalog;
  const formatter = new Formatter();
  const nodes = [...new Set(stored.map(({ node }) => node))];
  function* blocks(start: number, end: number): Generator<Block> {
    let firstColumn = 0;
    for (const node of nodes) {
      const block = blockOf(node, start, end);
      observer.seeCells(block, firstColumn);
      firstColumn += block.columns;
      yield block;
    }
  }
  function seen(piece: Buffer): Buffer {
    // Another program may have stored bytes that are not UTF-8. They become U+FFFD, as they do in the library.
    const valid = isUtf8(piece) ? piece : Buffer.from(piece.toString());
    observer.seeText(valid);
    return valid;
  }
  yield seen(headerLine(catalog));
  const { min, perMember, max } = BATCH_BYTES;
  for (const [start, end] of rowRanges(stored, 0, rows, Math.min(max, min + nodes.length * perMember))) {
    for (const piece of formatter.lines(blocks(start, end), nodes.length, end - start)) yield seen(piece);
  }
  if (formatter.mayHideRows) observer.seeDoubtfulQuotes();
}
