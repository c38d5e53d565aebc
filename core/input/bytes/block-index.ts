// Gives random access to a BGZF file's text. Tasks index the file's ranges in parallel, by following the sizes in the
// block headers. Each task guesses where its first block starts, and the index is used only if every guess is where the
// range before ended.
import { MiB } from "../../job/limits.ts";
import { required } from "../../job/required.ts";
import type { Source } from "../../job/source.ts";
import { blockAt, likelyBlocks, MAX_BLOCK_BYTES, textSizeOf } from "../codecs/bgzf.ts";
import { inflateBlock } from "../codecs/gzip.ts";
import { damaged } from "../codecs/refusals.ts";
import { Cursor } from "./cursor.ts";

/** For some of the blocks, in order, where each starts in the file and in the text. */
export interface BlockIndex {
  readonly fileOffsets: readonly number[];
  readonly textOffsets: readonly number[];
  readonly textBytes: number;
}

export interface FileRange {
  readonly from: number;
  readonly to: number;
}

/** The index of the blocks that start in one range. Its text offsets count from the first of them. */
export interface RangeIndex extends BlockIndex {
  /** Where the last block ends. */
  readonly end: number;
}

/** A read starts at most about this far before the block that it needs. */
const USUAL_SPACING = MiB;
/** Every shard fetches the whole index, so it is kept to about 2 MB. */
const MAX_ENTRIES = 100_000;

const nextBlock = async (cursor: Cursor): Promise<Buffer | undefined> => blockAt(await cursor.peek(MAX_BLOCK_BYTES), 0);

export async function indexRange(source: Source, { from, to }: FileRange): Promise<RangeIndex> {
  const spacing = Math.max(USUAL_SPACING, source.size / MAX_ENTRIES);
  const cursor = new Cursor(source, from);
  const [first] = likelyBlocks(await cursor.peek(2 * MAX_BLOCK_BYTES));
  if (first) cursor.skip(first.at);
  const [fileOffsets, textOffsets]: [number[], number[]] = [[], []];
  let textBytes = 0;
  for (let due = from; cursor.position < to; ) {
    const block = await nextBlock(cursor);
    if (block === undefined) break;
    if (cursor.position >= due) {
      fileOffsets.push(cursor.position);
      textOffsets.push(textBytes);
      due = cursor.position + spacing;
    }
    // A block that claims to be empty is skipped by every later read, so it is unpacked here to check the claim.
    textBytes += textSizeOf(block) || (await inflateBlock(block)).length;
    cursor.skip(block.length);
  }
  return { fileOffsets, textOffsets, textBytes, end: cursor.position };
}

/**
 * Joins the ranges' indexes. Returns undefined if the blocks are not contiguous, as when plain gzip lies between them.
 */
export function joinIndexes(ranges: readonly FileRange[], indexes: readonly RangeIndex[]): BlockIndex | undefined {
  const [fileOffsets, textOffsets]: [number[], number[]] = [[], []];
  let [end, textBytes] = [0, 0];
  for (const [range, { to }] of ranges.entries()) {
    if (end >= to) continue;
    const index = required(indexes[range], "a range's index");
    if (index.fileOffsets[0] !== end || index.end < to) return undefined;
    fileOffsets.push(...index.fileOffsets);
    textOffsets.push(...index.textOffsets.map((offset) => textBytes + offset));
    end = index.end;
    textBytes += index.textBytes;
  }
  return { fileOffsets, textOffsets, textBytes };
}

/**
 * The text of an indexed file. Consecutive reads of the text read the file sequentially. Reads must not overlap in
 * time.
 */
export class IndexedText implements Source {
  readonly size: number;
  readonly #file: Source;
  readonly #index: BlockIndex;
  #cursor: Cursor;
  /** Where the text of the block at the cursor starts. */
  #next = 0;
  /** The text that ends at `#next`, if its block was unpacked. */
  #held: Buffer = Buffer.alloc(0);

  constructor(file: Source, index: BlockIndex) {
    this.size = index.textBytes;
    this.#file = file;
    this.#index = index;
    this.#cursor = new Cursor(file);
  }

  async read(into: Uint8Array, position: number): Promise<void> {
    this.#seek(position);
    for (let filled = 0; filled < into.length; ) {
      const at = position + filled;
      if (at < this.#next) filled += this.#held.copy(into, filled, at - (this.#next - this.#held.length));
      else await this.#advanceTowards(at);
    }
  }

  /** Moves to the last entry at or before `position`, unless the cursor is nearer. */
  #seek(position: number): void {
    const { fileOffsets, textOffsets } = this.#index;
    const entry = textOffsets.findLastIndex((offset) => offset <= position);
    const textOffset = required(textOffsets[entry], "a block's place in the text");
    if (textOffset <= this.#next && position >= this.#next - this.#held.length) return;
    this.#cursor = new Cursor(this.#file, required(fileOffsets[entry], "a block's place in the file"));
    this.#next = textOffset;
    this.#held = Buffer.alloc(0);
  }

  async #advanceTowards(position: number): Promise<void> {
    const block = await nextBlock(this.#cursor);
    if (block === undefined) throw damaged("gzip", "a BGZF block is missing");
    this.#cursor.skip(block.length);
    this.#next += textSizeOf(block);
    this.#held = this.#next > position ? await inflateBlock(block) : Buffer.alloc(0);
  }
}
