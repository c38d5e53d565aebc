// `--limit` on a text that can be read only from its start, such as one that is compressed or comes from a pipe. Enough
// of its start is kept that a plan, given only that, finds the same dialect and the same rows as in the whole.

import { firstBytes } from "../../input/bytes/unpack.ts";
import { type Corrections, withCorrection } from "../../input/rows/corrections.ts";
import { CR, LF } from "../../input/rows/syntax.ts";
import { type Sniffed, sniff } from "../../input/sniff/sniff.ts";
import { emptyRunOf, reachOf } from "../../input/sniff/surroundings/footer.ts";
import { ConversionError } from "../../job/errors.ts";
import { KiB, MAX_ROW_BYTES } from "../../job/limits.ts";
import type { Settings } from "../../job/settings.ts";
import { type Source, slice } from "../../job/source.ts";
import { viewGroup } from "../../kernel/row-groups.ts";
import { alignParts } from "../../schema/heading.ts";
import { chooseColumns } from "../../schema/request.ts";
import { countRows } from "./limit.ts";
import { DISCARD } from "./sampling.ts";

export interface StreamedText {
  readonly name: string;
  /** Streams the text from its start, in pieces of about this size. */
  open(pieceBytes: number): AsyncIterable<Buffer>;
}

/** The start of a text that holds the wanted rows. */
export interface NeededStart {
  /** Streams that much of the text again. */
  open(): AsyncIterable<Buffer>;
  /** Lower bound on the wanted rows that it holds. */
  readonly rows: number;
  /** Whether the text ended, or was damaged, before it was certain that more text would change nothing. */
  readonly metEnd: boolean;
}

type Measured = Omit<NeededStart, "open"> & { readonly bytes: number };

/** Damage loses the whole piece that it is in, so pieces are small. */
const PIECE_BYTES = 32 * KiB;
const MARGIN_BYTES = 64 * KiB;

/** Yields the text. If the input is damaged, it stops after the last whole line and calls `onDamage`. */
async function* untilDamage(text: StreamedText, onDamage: (error: ConversionError) => void): AsyncGenerator<Buffer> {
  let unfinishedLine: Buffer = Buffer.alloc(0);
  try {
    for await (const chunk of text.open(PIECE_BYTES)) {
      const end = (chunk.includes(LF) ? chunk.lastIndexOf(LF) : chunk.lastIndexOf(CR)) + 1;
      yield* [unfinishedLine, chunk.subarray(0, end)];
      unfinishedLine = Buffer.from(chunk.subarray(end));
    }
    yield unfinishedLine;
  } catch (error) {
    if (!(error instanceof ConversionError) || error.kind !== "input") throw error;
    onDamage(error);
  }
}

class EndOfText extends Error {}

/**
 * A stream as a `Source` of unknown size, which must be read in order. The read that passes the stream's end is padded
 * with line ends, and the next one throws `EndOfText`.
 */
class InOrder implements Source {
  readonly size = Number.MAX_SAFE_INTEGER;
  position = 0;
  hasEnded = false;
  private held: Buffer = Buffer.alloc(0);
  private readonly chunks: AsyncIterator<Buffer>;
  private readonly lineEnd: number;

  constructor(chunks: AsyncIterator<Buffer>, lineEnd: number) {
    this.chunks = chunks;
    this.lineEnd = lineEnd;
  }

  async read(into: Uint8Array, start: number): Promise<void> {
    if (this.hasEnded) throw new EndOfText();
    const end = start + into.length;
    while (this.position < end) {
      if (this.held.length === 0) {
        const next = await this.chunks.next();
        if (next.done) {
          this.hasEnded = true;
          into.fill(this.lineEnd, Math.max(0, this.position - start));
          return;
        }
        this.held = next.value;
      }
      const isSkipping = this.position < start;
      const taken = this.held.subarray(0, (isSkipping ? start : end) - this.position);
      if (!isSkipping) into.set(taken, this.position - start);
      this.held = this.held.subarray(taken.length);
      this.position += taken.length;
    }
  }
}

/** Reads far enough past the counted rows that the plan cannot take any of them for a footer or closing empty lines. */
async function readMargin(text: InOrder, { footerRule }: Sniffed): Promise<void> {
  const end = text.position + reachOf(footerRule);
  for (let isBlank = true; !text.hasEnded && (isBlank || text.position <= end); ) {
    const piece = await slice(text, text.position, text.position + MARGIN_BYTES);
    isBlank = emptyRunOf(piece, footerRule) === piece.length || piece.every((byte) => byte === LF || byte === CR);
  }
}

/** Returns undefined if the table or the settings are refused. The plan meets the same error later, and reports it. */
async function unlessRefused<Result>(attempt: () => Promise<Result> | Result): Promise<Result | undefined> {
  try {
    return await attempt();
  } catch (error) {
    if (error instanceof ConversionError && error.kind !== "fault" && error.kind !== "superseded") return undefined;
    throw error;
  }
}

async function measure(
  stream: StreamedText,
  settings: Settings,
  rows: number,
  corrections: Corrections,
): Promise<Measured> {
  const { name } = stream;
  let damage: ConversionError | undefined;
  const open = () =>
    untilDamage(stream, (error) => {
      damage = error;
    });
  let head = { bytes: 0, metEnd: false };
  async function readHead(length: number): Promise<Buffer> {
    const bytes = await firstBytes(open(), length);
    head = { bytes: Math.max(head.bytes, bytes.length), metEnd: head.metEnd || bytes.length < length };
    return bytes;
  }
  const table = await unlessRefused(() => sniff(readHead, name, settings, corrections));
  if (table === undefined && damage) throw damage;
  if (table === undefined) return { ...head, rows: 0 };
  const aligned = await unlessRefused(() => {
    const { heading, alignments } = alignParts([table], settings);
    return { table: { ...table, ...alignments[0] }, columns: chooseColumns(heading, settings) };
  });
  const chosen = settings.badRows === "skip" ? aligned : { table, columns: [] };
  // A part of a merge may lack the header whose names the settings use.
  if (chosen === undefined) return { bytes: Infinity, rows: 0, metEnd: true };

  const chunks = open();
  const text = new InOrder(chunks, table.syntax.newline.charCodeAt(0));
  try {
    const request = { ...chosen, settings, maxRowBytes: MAX_ROW_BYTES };
    let found = 0;
    const cells = (encoded: Uint8Array): void => {
      // Empty lines are rows of a table of one column, unless they close it, which only the plan can tell.
      if (table.width > 1) found += viewGroup(encoded).count;
    };
    const report = await countRows(text, request, rows, { ...DISCARD, cells }).catch((error) => {
      if (!(error instanceof EndOfText)) throw error;
    });
    if (report?.correction) {
      const correction = { ...report.correction, line: table.dataLine - 1 + report.correction.line };
      const again = await measure(stream, settings, rows, withCorrection(table.corrections, correction, name));
      // The plan must read this far to find the same correction.
      return { ...again, bytes: Math.max(again.bytes, head.bytes, text.position) };
    }
    const hasRunOut = text.hasEnded && (report === undefined || report.end > text.position || report.stopped);
    if (hasRunOut && damage) throw damage;
    await readMargin(text, table);
    const metEnd = text.hasEnded || head.metEnd;
    return { bytes: Math.max(text.position, head.bytes), rows: metEnd || !report ? found : report.rows, metEnd };
  } finally {
    await chunks.return(undefined);
  }
}

async function* startOfStream(chunks: AsyncIterable<Buffer>, bytes: number): AsyncGenerator<Buffer> {
  let left = bytes;
  for await (const chunk of chunks) {
    yield chunk.subarray(0, Math.min(left, chunk.length));
    left -= chunk.length;
    if (left <= 0) return;
  }
}

/** Reads a text as far as its first `rows` rows need. Throws if the input is damaged before the end of those rows. */
export async function neededStart(stream: StreamedText, settings: Settings, rows: number): Promise<NeededStart> {
  const { bytes, ...measured } = await measure(stream, settings, rows, {});
  return { ...measured, open: () => startOfStream(stream.open(PIECE_BYTES), bytes) };
}
