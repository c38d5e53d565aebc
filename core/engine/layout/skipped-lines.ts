// The root attribute that keeps the lines which were skipped unasked.
import type { Attributes } from "../../hdf5/structure.ts";
import type { SkippedLine } from "../../input/sniff/surroundings/skipped-lines.ts";
import type { InputTable } from "../plan/plan.ts";

/** A closing count of rows. Lines that the settings cut off are not wanted. */
function linesBelow({ footer, lastLine }: InputTable): SkippedLine[] {
  const isCount = footer?.statedRows !== undefined && footer.lines > 0;
  return isCount && lastLine !== undefined ? [[lastLine, footer.text]] : [];
}

/** The inputs of a merge that have the same lines share one entry. */
export function skippedLinesAttribute(tables: readonly InputTable[]): Attributes {
  const sourcesOf = new Map<readonly SkippedLine[], number[]>();
  for (const [index, table] of tables.entries()) {
    for (const lines of [table.keptLines, linesBelow(table)].filter(({ length }) => length > 0))
      sourcesOf
        .set(lines, sourcesOf.get(lines) ?? [])
        .get(lines)
        ?.push(index);
  }
  const entries = Array.from(sourcesOf, ([lines, sources]) => ({ sources, lines }));
  return entries.length > 0 ? { skipped_lines: JSON.stringify(entries) } : {};
}
