// What the zstd decoder and its driver must agree on. Both AssemblyScript and TypeScript read this file.

/** No block is larger, and none holds more text. */
export const MAX_BLOCK_BYTES = 128 * 1024;

// A block's types.
export const RAW_BLOCK = 0;
/** Its content is one byte, to be repeated. */
export const RUN_BLOCK = 1;
export const COMPRESSED_BLOCK = 2;

// What `unpackBlock` returns in place of a length.
export const INVALID = -1;
export const OUT_OF_MEMORY = -2;
