// XXH64 of a frame's text, with a seed of 0. It consumes stripes of 32 bytes. An unfinished stripe is not saved,
// because its bytes are still in the window, just before the next block's text.

const PRIME_1: u64 = ((<u64>0x9e3779b1) << 32) | 0x85ebca87;
const PRIME_2: u64 = ((<u64>0xc2b2ae3d) << 32) | 0x27d4eb4f;
const PRIME_3: u64 = ((<u64>0x165667b1) << 32) | 0x9e3779f9;
const PRIME_4: u64 = ((<u64>0x85ebca77) << 32) | 0xc2b2ae63;
const PRIME_5: u64 = ((<u64>0x27d4eb2f) << 32) | 0x165667c5;
const STRIPE: u32 = 32;

const lanes: usize = memory.data(STRIPE, 16);
let total: u64 = 0;

function mixed(lane: u64, word: u64): u64 {
  return rotl(lane + word * PRIME_2, 31) * PRIME_1;
}

export function startChecksum(): void {
  store<u64>(lanes, PRIME_1 + PRIME_2);
  store<u64>(lanes, PRIME_2, 8);
  store<u64>(lanes, 0, 16);
  store<u64>(lanes, 0 - PRIME_1, 24);
  total = 0;
}

export function addToChecksum(text: usize, length: u32): void {
  let a = load<u64>(lanes);
  let b = load<u64>(lanes, 8);
  let c = load<u64>(lanes, 16);
  let d = load<u64>(lanes, 24);
  for (let at = text - <usize>(total % STRIPE); at + STRIPE <= text + length; at += STRIPE) {
    a = inline.always(mixed(a, load<u64>(at)));
    b = inline.always(mixed(b, load<u64>(at, 8)));
    c = inline.always(mixed(c, load<u64>(at, 16)));
    d = inline.always(mixed(d, load<u64>(at, 24)));
  }
  store<u64>(lanes, a);
  store<u64>(lanes, b, 8);
  store<u64>(lanes, c, 16);
  store<u64>(lanes, d, 24);
  total += length;
}

function joinedLanes(): u64 {
  let hash = rotl(load<u64>(lanes), 1) + rotl(load<u64>(lanes, 8), 7);
  hash += rotl(load<u64>(lanes, 16), 12) + rotl(load<u64>(lanes, 24), 18);
  for (let at = lanes; at < lanes + STRIPE; at += 8) hash = (hash ^ mixed(0, load<u64>(at))) * PRIME_1 + PRIME_4;
  return hash;
}

/** The low half of the hash, which is what a frame stores, of the text that ends at `end`. */
export function checksumAt(end: usize): u32 {
  let hash = (total < STRIPE ? PRIME_5 : joinedLanes()) + total;
  let at = end - <usize>(total % STRIPE);
  for (; at + 8 <= end; at += 8) hash = rotl(hash ^ mixed(0, load<u64>(at)), 27) * PRIME_1 + PRIME_4;
  for (; at + 4 <= end; at += 4) hash = rotl(hash ^ (<u64>load<u32>(at) * PRIME_1), 23) * PRIME_2 + PRIME_3;
  for (; at < end; at++) hash = rotl(hash ^ (<u64>load<u8>(at) * PRIME_5), 11) * PRIME_1;
  hash = (hash ^ (hash >> 33)) * PRIME_2;
  hash = (hash ^ (hash >> 29)) * PRIME_3;
  return <u32>(hash ^ (hash >> 32));
}
