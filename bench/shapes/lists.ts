// What a model's inputs look like once they are dumped as text: embeddings and token ids.
import type { Random } from "./random.ts";
import type { RowWriter } from "./rows.ts";

export const EMBEDDING_LENGTH = 384;
const VOCABULARY = 50_000;

/** An id, and 384 floats of eight places in JSON's brackets, most of them below 0.1 in size, as a unit vector's are. */
export function embeddingRows(random: Random): RowWriter {
  return {
    header: ["id", "v"],
    write(block, row) {
      block.ascii(`${row}\t[`);
      for (let at = 0; at < EMBEDDING_LENGTH; at++) {
        if (at > 0) block.ascii(", ");
        block.ascii(random.oneIn(2) ? "-0." : "0.");
        block.ascii(random.oneIn(20) ? "1" : "0");
        block.digits(random, 7);
      }
      block.ascii("]");
    },
  };
}

/** An id, and 16 to 511 token ids in JSON's brackets, whose frequencies follow Zipf's law. */
export function tokenRows(random: Random): RowWriter {
  const tokens = Array.from({ length: 1 << 18 }, (_, at) => `${Math.floor(VOCABULARY ** (at / (1 << 18)))}`);
  return {
    header: ["id", "v"],
    write(block, row) {
      block.ascii(`${row}\t[`);
      for (let left = 16 + random.below(496); left > 0; left--) {
        block.ascii(random.pick(tokens));
        block.ascii(left > 1 ? ", " : "]");
      }
    },
  };
}
