import type { Block } from "./block.ts";
import { Random } from "./random.ts";

const words = (text: string) => text.trim().split(/\s+/);

const COMMON = words(`the and to of a in is for that you with it on are as I be your this or have at from can was will
  we by an not our all but they has more their one if about my so which out up he also when there time like been new get
  some do who what just other had his were any into its them no how make people than most only me would her these over
  first use great work us very well many way best year need after because help through good years know see even where
  day home back she take find business should then each want those such could may being while made much before world`);
const ONSETS = words(
  "b c c d f g h l m m n p p r r s s t t v w br ch cl cr fl gr pl pr sh sp st th tr con de re in ex",
);
const VOWELS = words("a a a e e e e i i i o o o u ea ou ai io ee y");
const CODAS = ["", "", "", "", "", "", ...words("n n r r s t l m nt st ck nd")];
const ENDINGS = ["", "", "", "", "", ...words("s s s e ed ed ing ing er ly al tion ment ity")];
const FOREIGN = words("é è ñ ü ö ç ø ł ’s ’s ’s ’t ’t ® € ° – … 東京 да 😀");

const VOCABULARY_SIZE = 200_000;
/** Every word fits one slot, so that it is copied as four 32-bit values. The last byte holds its length. */
const SLOT_BYTES = 16;
const DRAW_BITS = 21;

function inventWord(random: Random, rank: number): string {
  if (random.oneIn(60)) return String(random.below(10 ** (1 + random.below(4))));
  const syllables = 1 + random.below(rank < 1500 ? 2 : 3);
  let word = "";
  for (let count = 0; count < syllables; count++) word += random.pick(ONSETS) + random.pick(VOWELS);
  word += random.pick(CODAS) + random.pick(ENDINGS);
  if (random.oneIn(7)) word = word.charAt(0).toUpperCase() + word.slice(1);
  if (random.oneIn(70)) word += random.pick(FOREIGN);
  return Buffer.byteLength(word) < SLOT_BYTES ? word : inventWord(random, rank);
}

interface Vocabulary {
  readonly slots: DataView;
  /** Word numbers, each as often as Zipf's law has it. */
  readonly draws: Uint32Array;
}

function buildVocabulary(): Vocabulary {
  const random = new Random(200);
  const slots = Buffer.alloc(VOCABULARY_SIZE * SLOT_BYTES);
  for (let rank = 0; rank < VOCABULARY_SIZE; rank++) {
    slots[(rank + 1) * SLOT_BYTES - 1] = slots.write(COMMON[rank] ?? inventWord(random, rank), rank * SLOT_BYTES);
  }
  // The inverse of the distribution in which a word's share is 1 / (rank + shift): "the" is one word in twenty.
  const shift = 1.3;
  const draws = new Uint32Array(2 ** DRAW_BITS).map((_, at) =>
    Math.floor(shift * (1 + VOCABULARY_SIZE / shift) ** (at / 2 ** DRAW_BITS) - shift),
  );
  return { slots: new DataView(slots.buffer, slots.byteOffset), draws };
}

let vocabulary: Vocabulary | undefined;

const MAX_WORDS = 400;
const NONE = -1;

/**
 * Writes sentences. Words are drawn independently from 200,000, so the text has no repeated phrases and compresses
 * less well than English does.
 */
export class Prose {
  private readonly random: Random;
  private readonly vocabulary: Vocabulary;
  private readonly sentence = new Int32Array(MAX_WORDS);
  private count = 0;

  constructor(random: Random) {
    vocabulary ??= buildVocabulary();
    this.vocabulary = vocabulary;
    this.random = random;
  }

  /** Chooses the words of the next sentence: about `mean` of them, with a long tail. */
  compose(mean: number): void {
    const uniform = () => (this.random.bits() + 1) / 0x40000000;
    this.count = Math.min(MAX_WORDS, 2 + Math.floor((-Math.log(uniform() * uniform()) * (mean - 1.5)) / 2));
    for (let at = 0; at < this.count; at++) this.sentence[at] = this.draw();
  }

  /** Drops or replaces about one word in eight, as an editor would. */
  correct(): void {
    for (let at = 1 + this.random.below(8); at < this.count; at += 1 + this.random.below(15)) {
      this.sentence[at] = this.random.oneIn(6) ? NONE : this.draw();
    }
  }

  /** Writes the sentence. One in about `quoteEvery` has `quote` in it: as a pair, or alone. */
  write(block: Block, quote: string, quoteEvery: number): void {
    const { random, count } = this;
    const opens = random.oneIn(quoteEvery) ? random.below(count) : NONE;
    const closes = opens === NONE || random.oneIn(3) ? NONE : opens + random.below(count - opens);
    let comma = 2 + random.below(24);
    for (let at = 0; at < count; at++) {
      const word = this.sentence[at] ?? NONE;
      if (word === NONE) continue;
      if (at === comma) {
        block.ascii(",");
        comma += 2 + random.below(24);
      }
      if (at > 0) block.ascii(" ");
      if (at === opens) block.ascii(quote);
      const start = block.length;
      this.writeWord(block, word);
      if (at === 0) capitalize(block, start);
      if (at === closes) block.ascii(quote);
    }
    block.ascii(random.oneIn(12) ? random.pick(["?", "!", "", ":"]) : ".");
  }

  writeWord(block: Block, word = this.draw()): void {
    const { slots } = this.vocabulary;
    const slot = word * SLOT_BYTES;
    for (let at = 0; at < SLOT_BYTES; at += 4)
      block.view.setInt32(block.length + at, slots.getInt32(slot + at, true), true);
    block.length += slots.getUint8(slot + SLOT_BYTES - 1);
  }

  private draw(): number {
    return this.vocabulary.draws[this.random.bits() & (2 ** DRAW_BITS - 1)] ?? 0;
  }
}

function capitalize(block: Block, at: number): void {
  const [a, z, caseBit] = [0x61, 0x7a, 0x20];
  const byte = block.view.getUint8(at);
  if (byte >= a && byte <= z) block.view.setUint8(at, byte - caseBit);
}
