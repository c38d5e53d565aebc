// A dialect as an automaton over bytes. It finds the first row of a range, which may start inside a quoted cell.
import { BACKSLASH, CR, quoteOf, type Syntax, WHITESPACE } from "../input/rows/syntax.ts";
import type { Kernel } from "./instance.ts";
import type { Window } from "./window.ts";

export const AT_ROW = 0;
const AT_CELL = 1;
const IN_PLAIN = 2;
const IN_QUOTES = 3;
const AFTER_QUOTE = 4;
const ESCAPED_IN_PLAIN = 5;
const ESCAPED_IN_QUOTES = 6;
const IN_COMMENT = 7;
/** One, two and all three bytes into a byte-order mark at a row's start. */
const IN_MARK = 8;
const AFTER_MARK = 10;
/** One byte into a delimiter of several. The states for its further bytes follow. */
const IN_DELIMITER = 11;

const BYTE_ORDER_MARK = Buffer.from("\ufeff");
const SPACE = 0x20;
const TAB = 0x09;

/**
 * A row of the transition table has this many states, and then as many anomaly flags. The kernel's lanes are laid out
 * alike.
 */
const LANES = 32;
const VECTOR_LANES = 16;

const delimiterBytes = ({ delimiter }: Syntax): Buffer => Buffer.from(delimiter === WHITESPACE ? " " : delimiter);
const statesOf = (syntax: Syntax): number[] =>
  Array.from({ length: IN_DELIMITER + delimiterBytes(syntax).length - 1 }, (_, state) => state);

/** Returns the next state, and whether the step is an anomaly: one that a well-formed file never takes. */
type Step = (state: number, byte: number) => [next: number, isAnomaly?: boolean];

function stepper(syntax: Syntax): Step {
  const delimiter = delimiterBytes(syntax);
  const quote = syntax.quotes === "none" ? undefined : quoteOf(syntax).charCodeAt(0);
  const newline = syntax.newline.charCodeAt(0);
  const through = (state: number, bytes: readonly number[]): number =>
    bytes.reduce((now, byte) => step(now, byte)[0], state);

  const step: Step = (state, byte) => {
    const isEscape = byte === BACKSLASH && syntax.escapes !== false;
    if (state === IN_COMMENT) return [byte === newline ? AT_ROW : IN_COMMENT];
    if (state === ESCAPED_IN_PLAIN || state === ESCAPED_IN_QUOTES) {
      const inCell = state === ESCAPED_IN_PLAIN ? IN_PLAIN : IN_QUOTES;
      return syntax.escapes === "backslash" || byte === quote || byte === BACKSLASH ? [inCell] : step(inCell, byte);
    }
    if (state === IN_QUOTES && quote !== undefined)
      return [byte === quote ? AFTER_QUOTE : isEscape ? ESCAPED_IN_QUOTES : IN_QUOTES];

    // Bytes that turn out to be no mark or delimiter are read again as what they are.
    if (state >= IN_DELIMITER) {
      const matched = state - IN_DELIMITER + 1;
      if (byte === delimiter[matched]) return [matched + 1 === delimiter.length ? AT_CELL : state + 1];
      return step(through(IN_PLAIN, [...delimiter.subarray(1, matched)]), byte);
    }
    if (state >= IN_MARK && state < AFTER_MARK) {
      const matched = state - IN_MARK + 1;
      return byte === BYTE_ORDER_MARK[matched]
        ? [state + 1]
        : step(through(AT_CELL, [...BYTE_ORDER_MARK.subarray(0, matched)]), byte);
    }

    const isAtRow = state === AT_ROW || state === AFTER_MARK;
    if (byte === newline) return [AT_ROW];
    if (state === AT_ROW && byte === BYTE_ORDER_MARK[0] && !syntax.keepsMarks) return [IN_MARK];
    if (isAtRow && byte === syntax.comment?.charCodeAt(0)) return [IN_COMMENT];
    if ((isAtRow || state === AT_CELL) && byte === SPACE && syntax.skipsInitialSpace) return [AT_CELL];
    if (byte === TAB && syntax.delimiter === WHITESPACE) return [AT_CELL];
    if (byte === delimiter[0]) return [delimiter.length === 1 ? AT_CELL : IN_DELIMITER];
    if (byte === quote) return state === IN_PLAIN ? [IN_PLAIN, true] : [IN_QUOTES];
    return [isEscape ? ESCAPED_IN_PLAIN : IN_PLAIN, state === AFTER_QUOTE && byte !== CR];
  };
  return step;
}

let cached: { readonly key: string; readonly table: Uint8Array } | undefined;

function tableFor(syntax: Syntax): Uint8Array {
  const key = JSON.stringify(syntax);
  if (cached?.key !== key) {
    const step = stepper(syntax);
    const table = new Uint8Array(256 * 2 * LANES);
    for (const state of statesOf(syntax)) {
      for (let byte = 0; byte < 256; byte++) {
        const [next, isAnomaly] = step(state, byte);
        table[byte * 2 * LANES + state] = next;
        table[byte * 2 * LANES + LANES + state] = isAnomaly ? 1 : 0;
      }
    }
    cached = { key, table };
  }
  return cached.table;
}

export class Automaton {
  private readonly kernel: Kernel;
  private readonly window: Window;
  private readonly block: number;
  private readonly states: readonly number[];
  private readonly quote: string;

  constructor(kernel: Kernel, window: Window, syntax: Syntax, block: number) {
    this.kernel = kernel;
    this.window = window;
    this.block = block;
    this.states = statesOf(syntax);
    this.quote = quoteOf(syntax);
    kernel.bytes.set(tableFor(syntax), kernel.exports.transitions.value);
  }

  /** The state at `to`, for each state that there might have been at the window's start. */
  async statesAt(to: number): Promise<number[]> {
    const { window } = this;
    this.lanes().fill(0).set(this.states);
    for (let at = window.start; at < to; at += this.block) {
      await window.move(at, Math.min(to, at + this.block));
      this.advance(at, window.end);
    }
    return [...this.lanes().subarray(0, this.states.length)];
  }

  /**
   * Guesses the state at `at`. The window starts a little earlier, either inside quotes or outside, so both are tried.
   * They usually reach the same state. If not, the one that meets fewer misplaced quotes is chosen.
   */
  async guess(at: number, limit: number): Promise<number> {
    const states = await this.statesAt(at);
    const [plain = IN_PLAIN, quoted = IN_QUOTES] = [states[IN_PLAIN], states[IN_QUOTES]];
    if (plain === quoted) return plain;
    const { window } = this;
    await window.move(at, Math.min(limit, at + this.block));
    // Only a quote, or the byte after one, can be an anomaly.
    const lastQuote = this.kernel.bytes
      .subarray(window.addressOf(at), window.addressOf(window.end))
      .lastIndexOf(this.quote);
    this.advance(at, Math.min(window.end, at + lastQuote + 2));
    const anomalies = this.lanes().subarray(LANES);
    return anomalies.readUInt8(IN_QUOTES) < anomalies.readUInt8(IN_PLAIN) ? quoted : plain;
  }

  /** The first row start from `from` on and before `to`, given the state at `from`. */
  async seekRow(from: number, to: number, state: number): Promise<number | undefined> {
    const { window } = this;
    this.lanes()[0] = state;
    let at = from;
    while (at < to && this.lanes()[0] !== AT_ROW) {
      await window.move(at, Math.min(to, at + this.block));
      at = window.offsetOf(this.kernel.exports.seekRow(window.addressOf(at), window.addressOf(window.end)));
    }
    return at < to ? at : undefined;
  }

  private lanes(): Buffer {
    const start = this.kernel.exports.lanes.value;
    return this.kernel.bytes.subarray(start, start + 2 * LANES);
  }

  private advance(from: number, to: number): void {
    const { advance, advanceWide } = this.kernel.exports;
    (this.states.length > VECTOR_LANES ? advanceWide : advance)(this.window.addressOf(from), this.window.addressOf(to));
  }
}
