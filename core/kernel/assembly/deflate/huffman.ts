// Builds the prefix codes of a deflate block (RFC 1951, section 3.2.2).

const MAX_SYMBOLS = 288;
const LONGEST_CODE = 15;
/** The used symbols, each as its count × 2 ** 16 + itself, so that they sort by count. */
const leaves: usize = memory.data(MAX_SYMBOLS * 8, 8);
/** For each node of the tree, leaves first: its weight, and its parent's index, which later becomes its depth. */
const weights: usize = memory.data(2 * MAX_SYMBOLS * 4, 4);
const parents: usize = memory.data(2 * MAX_SYMBOLS * 4, 4);
const nextCodes: usize = memory.data((LONGEST_CODE + 2) * 4, 4);

export function word(table: usize, index: u32): u32 {
  return load<u32>(table + index * 4);
}

export function setWord(table: usize, index: u32, value: u32): void {
  store<u32>(table + index * 4, value);
}

export function increment(table: usize, index: u32): void {
  setWord(table, index, word(table, index) + 1);
}

/** Shell's sort. */
function sortLeaves(count: u32): void {
  for (let gap: u32 = 40; gap > 0; gap /= 3) {
    for (let next = gap; next < count; next++) {
      const leaf = load<u64>(leaves + next * 8);
      let at = next;
      for (; at >= gap && load<u64>(leaves + (at - gap) * 8) > leaf; at -= gap)
        store<u64>(leaves + at * 8, load<u64>(leaves + (at - gap) * 8));
      store<u64>(leaves + at * 8, leaf);
    }
  }
}

/** Leaves each leaf's depth in `parents`, and returns the greatest. No leaf weighs less than `minWeight`. */
function buildTree(count: u32, minWeight: u32): u32 {
  for (let leaf: u32 = 0; leaf < count; leaf++)
    setWord(weights, leaf, max(minWeight, <u32>(load<u64>(leaves + leaf * 8) >> 16)));
  // Leaves and inner nodes are each in order of weight, so the lightest node is at the front of one of the two.
  const root: u32 = 2 * count - 2;
  let nextLeaf: u32 = 0;
  let nextInner = count;
  for (let node = count; node <= root; node++) {
    let weight: u32 = 0;
    for (let child = 0; child < 2; child++) {
      const takesLeaf = nextLeaf < count && (nextInner === node || word(weights, nextLeaf) <= word(weights, nextInner));
      const lightest = takesLeaf ? nextLeaf++ : nextInner++;
      weight += word(weights, lightest);
      setWord(parents, lightest, node);
    }
    setWord(weights, node, weight);
  }
  let deepest: u32 = 0;
  setWord(parents, root, 0);
  for (let node = <i32>root - 1; node >= 0; node--) {
    const depth = word(parents, word(parents, node)) + 1;
    setWord(parents, node, depth);
    deepest = max(deepest, depth);
  }
  return deepest;
}

function reversed(code: u32, length: u32): u32 {
  let result: u32 = 0;
  for (let bit: u32 = 0; bit < length; bit++) result = (result << 1) | ((code >> bit) & 1);
  return result;
}

/**
 * Writes, for each symbol, its code × 256 + its length at `codes`. A code's first bit is its lowest.
 * Returns how many bits the counted symbols take together.
 */
export function buildCodes(counts: usize, symbols: u32, longest: u32, codes: usize): u64 {
  let used: u32 = 0;
  for (let symbol: u32 = 0; symbol < symbols; symbol++) {
    // The first two symbols always get a code, since a code of fewer is incomplete.
    if (word(counts, symbol) || symbol < 2)
      store<u64>(leaves + used++ * 8, ((<u64>word(counts, symbol)) << 16) | symbol);
  }
  sortLeaves(used);
  // Making the rarest symbols heavier flattens the tree.
  for (let minWeight: u32 = 1; buildTree(used, minWeight) > longest; minWeight *= 4);

  memory.fill(codes, 0, symbols * 4);
  memory.fill(nextCodes, 0, (LONGEST_CODE + 2) * 4);
  for (let leaf: u32 = 0; leaf < used; leaf++) {
    setWord(codes, load<u16>(leaves + leaf * 8), word(parents, leaf));
    increment(nextCodes, word(parents, leaf) + 1);
  }
  for (let length: u32 = 2; length <= <u32>LONGEST_CODE; length++)
    setWord(nextCodes, length, (word(nextCodes, length - 1) + word(nextCodes, length)) << 1);
  let bits: u64 = 0;
  for (let symbol: u32 = 0; symbol < symbols; symbol++) {
    const length = word(codes, symbol);
    if (length === 0) continue;
    setWord(codes, symbol, (reversed(word(nextCodes, length), length) << 8) | length);
    increment(nextCodes, length);
    bits += <u64>word(counts, symbol) * length;
  }
  return bits;
}
