// What every encoding needs in order to copy cells from a shard's row group into a chunk.
import { missing } from "../../job/required.ts";
import { DictionaryMemory } from "../../kernel/dictionary.ts";
import { borrowKernel, returnKernel } from "../../kernel/instance.ts";
import { type EncodedGroup, padded } from "../../kernel/row-groups.ts";

/** A shard's row group, and its place in the output. */
export interface RowGroup extends EncodedGroup {
  /** For each column, the offset of its cells in the row group's bytes. */
  readonly starts: Uint32Array;
  /** The output address of the shard's heap, which must be added to the addresses in the row group's references. */
  readonly heapAddress: number;
  /** How many rows of the output come before it, and how many items, as `itemCount` reads them. */
  readonly rowsBefore: number;
  readonly itemsBefore: Float64Array;
}

/** Copies `count` of a group's elements, from its element `from` on, to byte `at` of the chunk memory. */
export type Copy = (group: RowGroup, from: number, count: number, at: number) => void;

/** Counts of items have an entry for each column, and then another for each: the elements of its lists. */
export function itemCount(counts: Float64Array, column: number, countsElements = false): number {
  return counts[column + (countsElements ? counts.length / 2 : 0)] ?? missing("a column's count of items");
}

export const WORD = 2 ** 32;

/** Holds the chunks that are being filled. */
export class ChunkMemory {
  readonly buffer: ArrayBuffer;
  readonly bytes: Buffer;
  readonly words: Uint32Array;
  private dictionaryMemory: DictionaryMemory | undefined;

  constructor(size: number) {
    this.buffer = new ArrayBuffer(padded(size));
    this.bytes = Buffer.from(this.buffer);
    this.words = new Uint32Array(this.buffer);
  }

  /** Room for the dictionaries of categories. It is made when first needed. */
  get dictionaries(): DictionaryMemory {
    this.dictionaryMemory ??= new DictionaryMemory(borrowKernel());
    return this.dictionaryMemory;
  }

  /** Call it once no more cells will be copied. */
  release(): void {
    if (this.dictionaryMemory) returnKernel(this.dictionaryMemory.kernel);
  }

  writeInt64(value: number, at: number): void {
    // Storing a number in a word keeps its low 32 bits.
    this.words[at >> 2] = value;
    this.words[(at >> 2) + 1] = Math.floor(value / WORD);
  }
}

export const startOf = ({ starts }: RowGroup, column: number): number => starts[column] ?? missing("a column's start");

/** For a column kept as bytes: the offset of its text in the row group's bytes. */
export const textStartOf = (group: RowGroup, column: number): number =>
  startOf(group, column) + padded(4 * group.count);

/** For a column kept as bytes: how much of its text belongs to the rows before `row`. */
export function textBefore(group: RowGroup, column: number, row: number): number {
  return row === 0 ? 0 : (group.words[(startOf(group, column) >> 2) + row - 1] ?? missing("a cell's end"));
}
