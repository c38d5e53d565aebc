export const NUL: u32 = 0x00;
export const TAB: u32 = 0x09;
export const LF: u32 = 0x0a;
export const CR: u32 = 0x0d;
export const SPACE: u32 = 0x20;
export const QUOTE: u32 = 0x22;
export const APOSTROPHE: u32 = 0x27;
export const PLUS: u32 = 0x2b;
export const COMMA_BYTE: u32 = 0x2c;
export const MINUS: u32 = 0x2d;
export const POINT_BYTE: u32 = 0x2e;
export const ZERO: u32 = 0x30;
export const COLON: u32 = 0x3a;
export const BACKSLASH: u32 = 0x5c;
export const LETTER_E: u32 = 0x65;
export const LETTER_T: u32 = 0x74;
export const LOWER_CASE: u32 = 0x20;

/** 2 ** 64 divided by the golden ratio. The top bits of a product with it make a good hash. */
export const HASH_FACTOR: u64 = ((<u64>0x9e3779b9) << 32) | 0x7f4a7c15;

export function byteAt(address: usize): u32 {
  return <u32>load<u8>(address);
}

export function isPadding(byte: u32): bool {
  return byte === SPACE || byte === TAB;
}

export function isDigit(byte: u32): bool {
  return byte - ZERO < 10;
}

/** The first byte of a byte-order mark in UTF-8, and all three, low byte first. */
export const BYTE_ORDER_MARK_START: u32 = 0xef;
const BYTE_ORDER_MARK: u32 = 0xbfbbef;

/** The address after the byte-order mark at `address`, or `address` if none is there. */
export function afterByteOrderMark(address: usize): usize {
  return (load<u32>(address) & 0xffffff) === BYTE_ORDER_MARK ? address + 3 : address;
}

export function padded(length: usize): usize {
  return (length + 7) & ~7;
}

export function sumOfLanes(lanes: v128): u64 {
  return (
    <u64>i32x4.extract_lane(lanes, 0) +
    i32x4.extract_lane(lanes, 1) +
    i32x4.extract_lane(lanes, 2) +
    i32x4.extract_lane(lanes, 3)
  );
}
