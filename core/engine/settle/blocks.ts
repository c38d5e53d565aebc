// Numbers a table's blocks across its shards.
import { countBlocks, NO_BLOCKS } from "../../input/rows/blocks.ts";
import { required } from "../../job/required.ts";
import type { InputTable } from "../plan/plan.ts";
import type { ConfirmedShard } from "./confirmed.ts";

/** The tables, with what each range must add to its own numbers of blocks. Each part of a merge starts a block. */
export function withBlockNumbers(
  tables: readonly InputTable[],
  confirmed: readonly (readonly ConfirmedShard[])[],
): InputTable[] {
  let count = NO_BLOCKS;
  return tables.map(({ blocksBefore: _, ...table }, index) => {
    count = { blocks: count.blocks, isOpen: false };
    const offsets = required(confirmed[index], "a table's shards").flatMap(({ range, report }) => {
      const { before, ...next } = countBlocks(count, report);
      count = next;
      return before > 0 && report.rows > 0 ? [[required(table.ranges[range], "a range").from, before] as const] : [];
    });
    return offsets.length > 0 ? { ...table, blocksBefore: Object.fromEntries(offsets) } : table;
  });
}

/** How many blocks one table has, and the line on which the second starts. */
export function blocksIn(shards: readonly ConfirmedShard[]): { blocks: number; secondLine: number } {
  let [count, secondLine] = [NO_BLOCKS, 0];
  for (const { report, linesBefore } of shards) {
    const { before, ...next } = countBlocks(count, report);
    if (count.blocks < 2 && next.blocks >= 2)
      secondLine = linesBefore + (before === 0 ? report.secondBlockLine : report.firstBlockLine);
    count = next;
  }
  return { blocks: count.blocks, secondLine };
}
