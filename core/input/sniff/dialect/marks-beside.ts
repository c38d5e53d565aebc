// What stands beside the delimiter in every opening row, and so is likely to be part of it.

import type { SampleRow } from "../sample.ts";
import type { Shape } from "../shape.ts";

/** Marks that people join into delimiters. Cells often end in others, such as `%` and `.`, or start with `$` or `+`. */
const BEFORE = /[|:;,~^#@&*+=!_<>]+ *$/;
const AFTER = /^ *[|:;,~^&*=!_>]+/;

/** The header and the rows, if there are enough to judge by. */
function linesOf({ first, names, rows, width }: Shape): readonly SampleRow[] {
  const lines = (names ? [first, ...rows] : rows).filter((row) => row.width === width);
  return width > 1 && lines.length > 1 ? lines : [];
}

/** Whether a space follows every delimiter, as in a file that was typed. An empty or a quoted cell may lack it. */
export function hasSpaceAfterEach(shape: Shape, delimiter: string): boolean {
  const counts = (cell: string): boolean => cell !== "" && !cell.includes(delimiter) && !/["\r\n]/.test(cell);
  const lines = linesOf(shape).map(({ cells }) => cells.slice(1).filter(counts));
  return lines.some(({ length }) => length > 0) && lines.every((cells) => cells.every((cell) => cell.startsWith(" ")));
}

/** The delimiter with the marks that stand before or after it wherever it occurs, if there are any. */
export function withMarksBeside(shape: Shape, delimiter: string): string | undefined {
  const lines = linesOf(shape).map(({ cells }) => cells);
  // With one delimiter in a line and no header to show it, the mark may as well be a trait of one column.
  if (lines.length === 0 || (shape.width === 2 && !shape.names)) return undefined;
  function shared(pattern: RegExp, inner: (cells: readonly string[]) => readonly string[], outer: number): string {
    const markOf = (cell = ""): string => pattern.exec(outer === 0 ? cell.slice(0, 16) : cell.slice(-16))?.[0] ?? "";
    const mark = markOf(inner(lines[0] ?? [])[0]);
    const isEverywhere = lines.every((cells) => inner(cells).every((cell) => markOf(cell) === mark));
    return isEverywhere && !lines.every((cells) => markOf(cells.at(outer)) === mark) ? mark : "";
  }
  const [before, after] = [
    shared(BEFORE, (cells) => cells.slice(0, -1), -1),
    shared(AFTER, (cells) => cells.slice(1), 0),
  ];
  return before + after === "" ? undefined : before + delimiter + after;
}
