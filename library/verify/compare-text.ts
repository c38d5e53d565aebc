// Compares one source's text with its rows in the output, on any number of threads. Threads split pieces at once, but
// every decision is taken in the order of the text, so the result does not depend on threads or timing.

import { ConversionError, errorOf } from "../../core/job/errors.ts";
import { MAX_ROW_BYTES } from "../../core/job/limits.ts";
import { required } from "../../core/job/required.ts";
import { counted } from "../../core/job/text.ts";
import type { Sniffed } from "../../core/parsing.ts";
import { type BlockCount, countBlocks, describeRowError, quoteOf } from "../../core/parsing.ts";
import type { Checker, Comparison, Task } from "./checker.ts";
import type { Findings } from "./findings.ts";
import type { Piece } from "./source/pieces.ts";
import { LONG_BYTES } from "./source/split.ts";

/** Where the next piece starts. */
interface Position {
  readonly row: number;
  readonly line: number;
  readonly blocks: BlockCount;
  /** Text before it that is not yet part of a whole row. */
  readonly held: readonly Uint8Array[];
  /** How much of `held` was found to hold no row's end. */
  readonly triedBytes: number;
  /** Whether nothing from here on counts: a limit was reached, or a row was bad or one too many. */
  readonly isOver: boolean;
}

/** A piece whose start is confirmed. */
interface Confirmed {
  readonly next: Position;
  readonly compare?: () => Promise<Comparison>;
}

export interface TextComparison {
  readonly task: Task;
  readonly sniffed: Sniffed;
  readonly findings: Findings;
  /** In a merge, those of the inputs before it. */
  readonly earlierBlocks: number;
}

const SHOWN_BYTES = 1000;

/** The row of the output at which `--limit` ends the source. */
const rowLimit = ({ settings }: Task): number => settings.limit ?? Infinity;

function tooLong(text: Buffer, line: number, sniffed: Sniffed): ConversionError {
  const { syntax } = sniffed;
  const isQuoted = syntax.quotes !== "none" && text.includes(syntax.newline) && text.includes(quoteOf(syntax));
  const kind = isQuoted ? "quote-too-long" : "too-long";
  return describeRowError({ kind, line, text: text.toString("utf8", 0, SHOWN_BYTES) }, sniffed);
}

/** Leaves room after the text for cells that are written anew. It takes no memory until it is used. */
function joined(parts: readonly Uint8Array[], length: number): Buffer {
  const text = Buffer.allocUnsafeSlow(length + Math.min(length, LONG_BYTES)).subarray(0, length);
  parts.reduce((at, part) => {
    text.set(part, at);
    return at + part.length;
  }, 0);
  return text;
}

/** Has a thread split a piece as if it started at a row, and again with the text before it if it did not. */
async function confirm(
  checker: Checker,
  piece: Piece,
  start: Promise<Position>,
  { task, sniffed }: TextComparison,
): Promise<Confirmed> {
  let split = await checker.split(piece);
  const position = await start;
  const { row, line, held, triedBytes, isOver } = position;
  if (isOver) return { next: position };
  let rest = split.bytes.subarray(split.contents.bytes);
  if (held.length > 0) {
    const parts = [...held, split.bytes];
    const length = parts.reduce((sum, part) => sum + part.length, 0);
    if (triedBytes > MAX_ROW_BYTES) throw tooLong(joined(parts, length), line, sniffed);
    // Trying again only once there is twice as much keeps a long row's cost in proportion.
    if (!piece.isLast && length < 2 * triedBytes && length <= MAX_ROW_BYTES)
      return { next: { ...position, held: parts } };
    split = await checker.split({ bytes: joined(parts, length), isLast: piece.isLast, isGiven: true });
    rest = split.bytes;
  }
  const { contents } = split;
  const limit = rowLimit(task);
  const rows = Math.min(contents.rows, limit - row);
  const isLimited = row + rows === limit;
  const { before: blocksBefore, ...blocks } = countBlocks(position.blocks, contents);
  return {
    next: {
      blocks,
      row: row + rows,
      line: line + contents.lines,
      held: rest.length > 0 ? [rest] : [],
      triedBytes: rest.length,
      isOver: isLimited || contents.rowError !== undefined || row + rows > task.endRow,
    },
    async compare() {
      const comparison = await checker.compare({ firstRow: row, firstLine: line, rows, blocksBefore });
      const own = isLimited ? undefined : contents.rowError;
      const rowError = comparison.rowError ?? (own && { ...own, line: line + own.line });
      return { ...comparison, ...(rowError && { rowError }) };
    },
  };
}

/** Throws the first difference, or returns how many blocks there are so far. Waits for its threads before it returns or throws. */
export async function compareText(
  pieces: AsyncIterable<Piece>,
  checkers: readonly Checker[],
  comparing: TextComparison,
): Promise<number> {
  const { task, sniffed, findings, earlierBlocks } = comparing;
  const { firstRow } = task;
  if (rowLimit(task) <= firstRow) {
    checkCount(firstRow, task);
    return earlierBlocks;
  }
  const blocks = { blocks: earlierBlocks, isOpen: false };
  const first: Position = { row: firstRow, line: sniffed.dataLine, blocks, held: [], triedBytes: 0, isOver: false };
  let [position, reached, count] = [Promise.resolve(first), first, 0];
  const started: Promise<{ next: Position; comparison: Comparison | undefined }>[] = [];

  function start(piece: Piece): void {
    const checker = required(checkers[count % checkers.length], "a thread");
    const [before, ready] = [position, count++ < checkers.length ? checker.begin(task) : Promise.resolve()];
    const confirmed = ready.then(() => confirm(checker, piece, before, comparing));
    position = confirmed.then(({ next }) => next);
    started.push(confirmed.then(async ({ next, compare }) => ({ next, comparison: await compare?.() })));
    // An error is thrown when its piece's turn comes.
    for (const promise of [position, started.at(-1)]) promise?.catch(() => undefined);
  }

  async function finishOldest(): Promise<void> {
    const { next, comparison } = await required(started.shift(), "a piece");
    reached = next;
    if (comparison === undefined) return;
    const failure = findings.add(comparison);
    if (failure) throw errorOf(failure);
    if (comparison.rowError) throw describeRowError(comparison.rowError, sniffed);
  }

  try {
    let unreadable: { readonly error: unknown } | undefined;
    for await (const piece of untilError(pieces, (error) => (unreadable = { error }))) {
      if (started.length === checkers.length) await finishOldest();
      if (reached.isOver) break;
      start(piece);
    }
    while (started.length > 0 && !reached.isOver) await finishOldest();
    if (unreadable && !reached.isOver) throw unreadable.error;
  } finally {
    await Promise.allSettled(started);
  }
  checkCount(reached.row, task);
  findings.endInput();
  return reached.blocks.blocks;
}

async function* untilError<Item>(items: AsyncIterable<Item>, onError: (error: unknown) => void): AsyncGenerator<Item> {
  try {
    yield* items;
  } catch (error) {
    onError(error);
  }
}

function checkCount(reachedRow: number, { firstRow, endRow }: Task): void {
  if (reachedRow === endRow) return;
  throw new ConversionError(
    "input",
    `it has ${counted(reachedRow - firstRow, "row")}, and the output has ${endRow - firstRow}`,
  );
}
