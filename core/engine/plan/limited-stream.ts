// `--limit` on a text that can be read only from its start, such as one that is compressed or comes from a pipe. Enough
// of its start is kept that a plan, given only that, finds the same dialect and the same rows as in the whole.

import { firstBytes } from "../../input/bytes/unpack.ts";
import { chooseColumns } from "../../input/columns.ts";
import { type Corrections, withCorrection } from "../../input/rows/corrections.ts";
import { CR, LF } from "../../input/rows/syntax.ts";
import { type Sniffed, sniff } from "../../input/sniff/sniff.ts";
import { reachOf } from "../../input/sniff/surroundings/footer.ts";
import { ConversionError } from "../../job/errors.ts";
import { KiB, MAX_ROW_BYTES } from "../../job/limits.ts";
import type { Settings } from "../../job/settings.ts";
import { type Source, slice } from "../../job/source.ts";
import { frameIn } from "../../kernel/frames.ts";
import { countRows } from "./limit.ts";
import { DISCARD } from "./sampling.ts";

export interface LimitedStream {
  readonly name: string;
  /** Streams the text from its start. */
  open(): AsyncIterable<Buffer>;
  readonly settings: Settings;
  /** How many rows are wanted of it. */
  readonly rows: number;
}

export interface Measured {
  /** How much of the text to keep. */
  readonly bytes: number;
  /** How many of the wanted rows were found, at least. */
  readonly rows: number;
  /** Whether the text's end, or damage, came too soon for more text to make no difference. */
  readonly metEnd: boolean;
}

/** The piece size to unpack with. Damage loses the piece that it is in, so pieces are small. */
export const LIMITED_PIECE_BYTES = 32 * KiB;
const MARGIN_BYTES = 64 * KiB;

/** One reading of a text. Where the input is damaged, the text ends quietly with the last whole line before that. */
class Reading {
  received = 0;
  damage: ConversionError | undefined;

  async *of(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    let openLine: Buffer = Buffer.alloc(0);
    try {
      for await (const chunk of chunks) {
        const end = (chunk.includes(LF) ? chunk.lastIndexOf(LF) : chunk.lastIndexOf(CR)) + 1;
        yield* this.counted(openLine, chunk.subarray(0, end));
        openLine = Buffer.from(chunk.subarray(end));
      }
      yield* this.counted(openLine);
    } catch (error) {
      if (!(error instanceof ConversionError) || error.kind !== "input") throw error;
      this.damage = error;
    }
  }

  private *counted(...pieces: Buffer[]): Generator<Buffer> {
    for (const piece of pieces) {
      this.received += piece.length;
      if (piece.length > 0) yield piece;
    }
  }
}

class EndOfText extends Error {}

/** A stream as a source of unknown size, for reads in order. One that passes the end gets line ends, and the next throws. */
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
    while (this.position < start + into.length) {
      if (this.held.length === 0) {
        const next = await this.chunks.next();
        if (next.done) {
          this.hasEnded = true;
          into.fill(this.lineEnd, Math.max(0, this.position - start));
          return;
        }
        this.held = next.value;
      }
      const taken = this.held.subarray(0, start + into.length - this.position);
      into.set(
        taken.subarray(Math.max(0, start - this.position)),
        Math.max(0, Math.min(into.length, this.position - start)),
      );
      this.held = this.held.subarray(taken.length);
      this.position += taken.length;
    }
  }
}

/** Reads on until no footer, and no run of empty lines that would close a table, can reach back to what was read. */
async function readMargin(text: InOrder, { footerRule }: Sniffed): Promise<void> {
  const end = text.position + reachOf(footerRule);
  for (let isBlank = true; !text.hasEnded && (isBlank || text.position <= end); ) {
    const piece = await slice(text, text.position, text.position + MARGIN_BYTES);
    isBlank = piece.every((byte) => byte === LF || byte === CR);
  }
}

/** Returns undefined for what is wrong with the table or the settings, which the plan will meet and report itself. */
async function unlessRefused<Result>(attempt: () => Promise<Result> | Result): Promise<Result | undefined> {
  try {
    return await attempt();
  } catch (error) {
    if (error instanceof ConversionError && error.kind !== "fault" && error.kind !== "superseded") return undefined;
    throw error;
  }
}

/** Throws the input's damage if that comes before the end of the wanted rows. */
export async function measureStream(stream: LimitedStream, corrections: Corrections = {}): Promise<Measured> {
  const { name, open, settings, rows } = stream;
  let head = { bytes: 0, metEnd: false };
  const headReading = new Reading();
  async function readHead(length: number): Promise<Buffer> {
    const bytes = await firstBytes(headReading.of(open()), length);
    head = { bytes: Math.max(head.bytes, bytes.length), metEnd: head.metEnd || bytes.length < length };
    return bytes;
  }
  const table = await unlessRefused(() => sniff(readHead, name, settings, corrections));
  if (table === undefined && headReading.damage) throw headReading.damage;
  if (table === undefined) return { ...head, rows: 0 };
  const columns = settings.badRows === "skip" ? await unlessRefused(() => chooseColumns(table, settings)) : [];
  // A part of a merge may lack the header whose names the settings use.
  if (columns === undefined) return { bytes: Infinity, rows: 0, metEnd: true };

  const reading = new Reading();
  const chunks = reading.of(open());
  const text = new InOrder(chunks, table.syntax.newline.charCodeAt(0));
  try {
    const request = { table, columns, settings, maxRowBytes: MAX_ROW_BYTES };
    let found = 0;
    const cells = (frame: Uint8Array): void => {
      // Empty lines are rows of a table of one column, unless they close it, which only the plan can tell.
      if (table.width > 1) found += frameIn(frame).count;
    };
    const report = await countRows(text, request, rows, { ...DISCARD, cells }).catch((error) => {
      if (!(error instanceof EndOfText)) throw error;
    });
    if (report?.correction) {
      const correction = { ...report.correction, line: table.dataLine - 1 + report.correction.line };
      const again = await measureStream(stream, withCorrection(table.corrections, correction, name));
      // The plan, too, reads this far before it finds that out.
      return { ...again, bytes: Math.max(again.bytes, head.bytes, text.position) };
    }
    const hasRunOut = report === undefined || report.end > reading.received || (report.stopped && text.hasEnded);
    if (hasRunOut && reading.damage) throw reading.damage;
    await readMargin(text, table);
    const metEnd = text.hasEnded || head.metEnd;
    return { bytes: Math.max(text.position, head.bytes), rows: metEnd || !report ? found : report.rows, metEnd };
  } finally {
    await chunks.return(undefined);
  }
}

/** The first `bytes` of a text. */
export async function* startOfStream(chunks: AsyncIterable<Buffer>, bytes: number): AsyncGenerator<Buffer> {
  let left = bytes;
  for await (const chunk of chunks) {
    yield chunk.subarray(0, Math.min(left, chunk.length));
    left -= chunk.length;
    if (left <= 0) return;
  }
}
