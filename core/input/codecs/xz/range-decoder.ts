// LZMA's arithmetic decoder. Each bit is decoded against a probability, which then adapts to the bit.
// `range` and `code` are unsigned, but are kept as signed 32-bit integers, which V8 does not box.

const PROBABILITY_BITS = 11;
const CERTAIN = 1 << PROBABILITY_BITS;
/** A probability moves 1/32 of the way towards the bit that was decoded. */
const ADAPTATION_SHIFT = 5;
/** A zero, and then the first code. */
const START_BYTES = 5;

export class RangeDecoder {
  readonly #probabilities: Uint16Array;
  #bytes: Buffer = Buffer.alloc(0);
  #position = 0;
  #range = 0;
  #code = 0;

  constructor(probabilityCount: number) {
    this.#probabilities = new Uint16Array(probabilityCount);
  }

  resetProbabilities(): void {
    this.#probabilities.fill(CERTAIN / 2);
  }

  start(bytes: Buffer): void {
    this.#bytes = bytes;
    this.#position = START_BYTES;
    this.#range = -1;
    this.#code = bytes.length < START_BYTES ? 0 : bytes.readInt32BE(1);
  }

  /** Whether exactly the bytes given to `start` were used. Reading past their end gives zeros, and is noticed here. */
  get finished(): boolean {
    return this.#bytes[0] === 0 && this.#position === this.#bytes.length && this.#code === 0;
  }

  /** @param context the index of the bit's probability */
  bit(context: number): number {
    const probability = this.#probabilities[context] ?? 0;
    const bound = Math.imul(this.#range >>> PROBABILITY_BITS, probability);
    // All ones if the bit is 1. The bits are hard to predict, so masks are faster than a branch.
    const mask = -Number(this.#code >>> 0 >= bound >>> 0) | 0;
    this.#code = (this.#code - (bound & mask)) | 0;
    this.#range = (bound & ~mask) | ((this.#range - bound) & mask);
    this.#probabilities[context] =
      probability +
      (((CERTAIN - probability) >> ADAPTATION_SHIFT) & ~mask) -
      ((probability >> ADAPTATION_SHIFT) & mask);
    this.#refill();
    return mask & 1;
  }

  /** A number, highest bit first. The bits so far choose each bit's probability, from those after `base`. */
  tree(base: number, bits: number): number {
    let node = 1;
    for (let bit = 0; bit < bits; bit++) node = (node << 1) | this.bit(base + node);
    return node - (1 << bits);
  }

  /** As `tree`, but lowest bit first. */
  reversedTree(base: number, bits: number): number {
    let node = 1;
    let value = 0;
    for (let bit = 0; bit < bits; bit++) {
      node = (node << 1) | this.bit(base + node);
      value |= (node & 1) << bit;
    }
    return value;
  }

  /** A number whose bits are each as likely to be 0 as 1. */
  evenBits(bits: number): number {
    let value = 0;
    for (let bit = 0; bit < bits; bit++) {
      this.#range >>>= 1;
      const mask = ~((this.#code - this.#range) >> 31);
      this.#code = (this.#code - (this.#range & mask)) | 0;
      value = (value << 1) | (mask & 1);
      this.#refill();
    }
    return value;
  }

  #refill(): void {
    if (this.#range >>> 24 !== 0) return;
    this.#range <<= 8;
    this.#code = (this.#code << 8) | (this.#bytes[this.#position++] ?? 0);
  }
}
