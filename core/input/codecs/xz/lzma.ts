// LZMA's symbols: a literal byte, a match with a new distance, or a match that repeats one of the last four distances.
import { damaged, WRONG_DATA } from "../refusals.ts";
import { RangeDecoder } from "./range-decoder.ts";
import type { Window } from "./window.ts";

/** The state sums up the kinds of the last few symbols. From this one on, the latest was a match. */
const FIRST_MATCH_STATE = 7;
const STATES = 12;
const STATE_AFTER_LITERAL = Uint8Array.of(0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 4, 5);
/** Up to four low bits of a symbol's position in the text choose among some probabilities. */
const MAX_CONTEXT_BITS = 4;
const POSITIONS = 1 << MAX_CONTEXT_BITS;
const MIN_MATCH = 2;
/** A distance starts with a slot, which gives its size and top two bits. From this slot on, its middle bits are even. */
const FIRST_FAR_SLOT = 14;
const SLOT_BITS = 6;
const FAR_LOW_BITS = 4;

// Where each kind of probability starts. A length has two choices, and then a tree for each of three sizes.
const SHORT_LENGTHS = 2;
const MIDDLE_LENGTHS = SHORT_LENGTHS + POSITIONS * 8;
const LONG_LENGTHS = MIDDLE_LENGTHS + POSITIONS * 8;
const LENGTH_PROBABILITIES = LONG_LENGTHS + 256;
const LITERAL_PROBABILITIES = 3 * 256;

const IS_MATCH = 0;
const IS_REPEAT = IS_MATCH + STATES * POSITIONS;
const IS_PAST_FIRST = IS_REPEAT + STATES;
const IS_PAST_SECOND = IS_PAST_FIRST + STATES;
const IS_PAST_THIRD = IS_PAST_SECOND + STATES;
const IS_OVER_ONE_BYTE = IS_PAST_THIRD + STATES;
const SLOTS = IS_OVER_ONE_BYTE + STATES * POSITIONS;
const NEAR_DISTANCES = SLOTS + (4 << SLOT_BITS);
const FAR_DISTANCES = NEAR_DISTANCES + (1 << (FIRST_FAR_SLOT / 2));
const MATCH_LENGTHS = FAR_DISTANCES + (1 << FAR_LOW_BITS);
const REPEAT_LENGTHS = MATCH_LENGTHS + LENGTH_PROBABILITIES;
const LITERALS = REPEAT_LENGTHS + LENGTH_PROBABILITIES;

export class LzmaDecoder {
  readonly #input = new RangeDecoder(LITERALS + (LITERAL_PROBABILITIES << MAX_CONTEXT_BITS));
  /** The last four distances, latest first. */
  readonly #distances = new Int32Array(4);
  #state = 0;
  #previousByteBits = 0;
  #literalPositionMask = 0;
  #positionMask = 0;

  /** Takes the byte that holds what xz calls lc, lp and pb. */
  setProperties(byte: number): void {
    const [lc, lp, pb] = [byte % 9, Math.floor(byte / 9) % 5, Math.floor(byte / 45)];
    if (lc + lp > MAX_CONTEXT_BITS || pb > MAX_CONTEXT_BITS) throw damaged("xz", WRONG_DATA);
    this.#previousByteBits = lc;
    this.#literalPositionMask = (1 << lp) - 1;
    this.#positionMask = (1 << pb) - 1;
  }

  resetState(): void {
    this.#input.resetProbabilities();
    this.#distances.fill(1);
    this.#state = 0;
  }

  /** Adds the text of one chunk to the window. */
  decode(bytes: Buffer, textBytes: number, window: Window): void {
    const input = this.#input;
    input.start(bytes);
    for (let left = textBytes; left > 0; ) {
      const position = window.length & this.#positionMask;
      if (input.bit(IS_MATCH + this.#state * POSITIONS + position) === 0) {
        window.push(this.#literal(window));
        left--;
        continue;
      }
      const length = input.bit(IS_REPEAT + this.#state) === 0 ? this.#newMatch(position) : this.#repeat(position);
      left -= length;
      if (left < 0) throw damaged("xz", WRONG_DATA);
      window.copyMatch(this.#distances[0] ?? 0, length);
    }
    if (!input.finished) throw damaged("xz", WRONG_DATA);
  }

  #literal(window: Window): number {
    const previous = window.length === 0 ? 0 : window.byteAt(1);
    const position = window.length & this.#literalPositionMask;
    const context = (position << this.#previousByteBits) | (previous >> (8 - this.#previousByteBits));
    const base = LITERALS + context * LITERAL_PROBABILITIES;
    const followsMatch = this.#state >= FIRST_MATCH_STATE;
    this.#state = STATE_AFTER_LITERAL[this.#state] ?? 0;
    // After a match, the byte that would have continued it predicts each bit, until one differs.
    let predicted = followsMatch ? window.byteAt(this.#distances[0] ?? 0) : 0;
    let predicting = followsMatch ? 256 : 0;
    let node = 1;
    while (node < 256) {
      predicted <<= 1;
      const bit = this.#input.bit(base + predicting + (predicted & predicting) + node);
      node = (node << 1) | bit;
      predicting &= ~(predicted ^ (bit << 8));
    }
    return node - 256;
  }

  /** Reads a match's length, which it returns, and its distance, which becomes the latest. */
  #newMatch(position: number): number {
    this.#state = this.#state < FIRST_MATCH_STATE ? 7 : 10;
    const length = this.#length(MATCH_LENGTHS, position);
    this.#makeLatest(this.#distance(length) + 1, 3);
    return length;
  }

  /** As `#newMatch`, for a match that uses one of the last four distances again. */
  #repeat(position: number): number {
    const input = this.#input;
    const state = this.#state;
    if (input.bit(IS_PAST_FIRST + state) === 1) {
      const index = input.bit(IS_PAST_SECOND + state) === 0 ? 1 : 2 + input.bit(IS_PAST_THIRD + state);
      this.#makeLatest(this.#distances[index] ?? 0, index);
    } else if (input.bit(IS_OVER_ONE_BYTE + state * POSITIONS + position) === 0) {
      this.#state = state < FIRST_MATCH_STATE ? 9 : 11;
      return 1;
    }
    this.#state = state < FIRST_MATCH_STATE ? 8 : 11;
    return this.#length(REPEAT_LENGTHS, position);
  }

  /** Puts a distance first among the last four, and drops the one at `dropped`. */
  #makeLatest(distance: number, dropped: number): void {
    for (let index = dropped; index > 0; index--) this.#distances[index] = this.#distances[index - 1] ?? 0;
    this.#distances[0] = distance;
  }

  #length(base: number, position: number): number {
    const input = this.#input;
    if (input.bit(base) === 0) return MIN_MATCH + input.tree(base + SHORT_LENGTHS + position * 8, 3);
    if (input.bit(base + 1) === 0) return MIN_MATCH + 8 + input.tree(base + MIDDLE_LENGTHS + position * 8, 3);
    return MIN_MATCH + 16 + input.tree(base + LONG_LENGTHS, 8);
  }

  /** One less than the distance of a new match. Negative from 2 GiB on, which is more than any window. */
  #distance(length: number): number {
    const input = this.#input;
    const slot = input.tree(SLOTS + (Math.min(length - MIN_MATCH, 3) << SLOT_BITS), SLOT_BITS);
    if (slot < 4) return slot;
    const lowBits = (slot >> 1) - 1;
    const high = (2 | (slot & 1)) << lowBits;
    if (slot < FIRST_FAR_SLOT) return high | input.reversedTree(NEAR_DISTANCES + high - slot, lowBits);
    const middle = input.evenBits(lowBits - FAR_LOW_BITS) << FAR_LOW_BITS;
    return high | middle | input.reversedTree(FAR_DISTANCES, FAR_LOW_BITS);
  }
}
