// A compressed dataset's attribute `chunk_bounds`, by which a query skips chunks. It is text, with a line for each chunk:
//
//   least greatest gaps check
//
// Editing a chunk leaves no mark on a file, so `check` ties a line to the chunk as it was stored. docs/format.md defines it.
import { crc32 } from "node:zlib";
import { definitionOf } from "../job/column-types.ts";
import { chunkCount, type Dataset } from "./structure.ts";

export const BOUNDS_ATTRIBUTE = "chunk_bounds";
/** Two floats of 25 characters, a flag, a CRC-32, three spaces and a line feed. */
export const MAX_BOUNDS_LINE_BYTES = 65;
/** They include the deflate stream's checksum of all the chunk's elements. */
const CHECKED_TAIL_BYTES = 16;

/** Gaps are left out of the least and the greatest. Where all are gaps, the least is above the greatest. */
export type Extremes = readonly [least: number | bigint, greatest: number | bigint, hasGaps: boolean];

/** Only a compressed chunk has a checksum that shows an edit. In a dataset of one chunk there is little to skip. */
export function hasBounds(dataset: Dataset): boolean {
  if (!dataset.isQueried || dataset.deflate === 0 || chunkCount(dataset) < 2) return false;
  const { kind, bits } = definitionOf(dataset.type);
  return kind !== "text" && kind !== "list" && bits === undefined;
}

/**
 * Returns a chunk's line of the attribute.
 * @param rows those of the chunk, without its padding
 * @param stored the chunk after its filters
 */
export function boundsLine(
  { type }: Dataset,
  rows: number,
  [least, greatest, hasGaps]: Extremes,
  stored: Uint8Array,
): string {
  const figures = `${least} ${greatest} ${Number(hasGaps)}`;
  const check = crc32(`${type} ${rows} ${stored.length} ${figures}`, crc32(stored.subarray(-CHECKED_TAIL_BYTES)));
  return `${figures} ${check}\n`;
}
