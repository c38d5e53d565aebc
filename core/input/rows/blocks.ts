// Blocks are runs of rows with empty lines between them, such as the sentences of a CoNLL file. Each stretch of a text
// numbers its own from 1, and this turns those numbers into the table's.

export interface BlockStretch {
  readonly blocks: number;
  /** Whether an empty line stands before its first row, and after its last. */
  readonly opensWithEmptyLine: number | boolean;
  readonly endsInEmptyLine: number | boolean;
}

export interface BlockCount {
  /** How many blocks have started, and whether the next row would belong to the last of them. */
  readonly blocks: number;
  readonly isOpen: boolean;
}

export const NO_BLOCKS: BlockCount = { blocks: 0, isOpen: false };

/** Returns the count after a stretch, with what to add to the stretch's own numbers. */
export function countBlocks(earlier: BlockCount, stretch: BlockStretch): BlockCount & { readonly before: number } {
  const goesOn = earlier.isOpen && stretch.blocks > 0 && !stretch.opensWithEmptyLine;
  const before = earlier.blocks - (goesOn ? 1 : 0);
  const isOpen = !stretch.endsInEmptyLine && (stretch.blocks > 0 || earlier.isOpen);
  return { before, blocks: before + stretch.blocks, isOpen };
}
