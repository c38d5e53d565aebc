// Inputs for comparing a decoder with its oracle.
import fc from "fast-check";

/** `DECODER_RUNS=5000 npx vitest run inflate zstd` tries more. */
export const RUNS = Number(process.env.DECODER_RUNS ?? 60);

/** Returns a function that gives whole numbers under its argument. */
export function seeded(seed: number) {
  let state = seed | 1;
  return (below: number): number => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

/** Texts that differ in their alphabet, in how skewed its use is, and in how much they repeat, from how far back. */
export const TEXTS = (maxBytes: number) =>
  fc
    .record({
      seed: fc.nat(),
      bytes: fc.oneof(fc.nat(300), fc.nat(maxBytes), fc.constant(maxBytes)),
      alphabet: fc.constantFrom(1, 2, 11, 64, 256),
      skew: fc.nat(4),
      matchPercent: fc.constantFrom(0, 2, 30, 95),
      longest: fc.constantFrom(6, 40, 600),
      farthest: fc.constantFrom(3, 20, 1000, 40_000, maxBytes),
    })
    .map(({ seed, bytes, alphabet, skew, matchPercent, longest, farthest }) => {
      const [random, text] = [seeded(seed), Buffer.alloc(bytes)];
      for (let at = 0; at < bytes; ) {
        if (at > 0 && random(100) < matchPercent) {
          const distance = 1 + random(Math.min(at, farthest));
          for (const end = Math.min(bytes, at + 3 + random(longest)); at < end; at++) text[at] = text[at - distance];
        } else {
          let byte = random(alphabet);
          for (let turn = 0; turn < skew; turn++) byte = random(byte + 1);
          text[at++] = byte;
        }
      }
      return text;
    });

/** Copies with a few bits changed, half of them near the start, where the headers are. */
export function withChanges(bytes: Buffer, seed: number, count: number): Buffer[] {
  const random = seeded(seed);
  return Array.from({ length: count }, () => {
    const changed = Buffer.from(bytes);
    for (let left = 1 + random(2); left > 0; left--)
      changed[random(random(2) ? bytes.length : Math.min(bytes.length, 80))] ^= 1 << random(8);
    return changed;
  });
}
