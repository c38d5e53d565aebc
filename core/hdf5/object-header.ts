// A version 1 object header, which has no checksum and so can be changed in place.
//
//   header    u8 version | u8 0 | u16 messages | u32 references | u32 size | u32 0 | messages …
//   message   u16 type | u16 size | u8 flags | 3 × u8 0 | body

export const MESSAGE_TYPE = {
  none: 0x00,
  dataspace: 0x01,
  linkInfo: 0x02,
  datatype: 0x03,
  fill: 0x05,
  link: 0x06,
  externalFiles: 0x07,
  layout: 0x08,
  groupInfo: 0x0a,
  filters: 0x0b,
  attribute: 0x0c,
  continuation: 0x10,
  symbolTable: 0x11,
  attributeInfo: 0x15,
} as const;

// A version 3 layout message:
//   contiguous   u8 3 | u8 1 | u64 address | u64 size
//   chunked      u8 3 | u8 2 | u8 dimensions | u64 the index's address | …
export const LAYOUT = { version: 0, class: 1, address: 2, size: 10, dimensions: 2, index: 3 } as const;
export const CONTIGUOUS = 1;
export const CHUNKED = 2;
