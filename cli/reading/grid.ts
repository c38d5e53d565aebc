import widthOf from "string-width";

export const GAP = "  ";

const graphemes = new Intl.Segmenter();

/** Cuts text, between whole characters, so that it takes at most `maxWidth` of a terminal's columns. */
export function shorten(text: string, maxWidth: number): string {
  if (widthOf(text) <= maxWidth) return text;
  let [kept, width] = ["", 0];
  for (const { segment } of graphemes.segment(text)) {
    width += widthOf(segment);
    if (width >= maxWidth) break;
    kept += segment;
  }
  return `${kept}…`;
}

export interface GridColumn {
  readonly cells: readonly string[];
  readonly alignRight?: boolean;
}

export function widest({ cells }: GridColumn): number {
  return cells.reduce((width, cell) => Math.max(width, widthOf(cell)), 0);
}

/** Columns side by side, as lines with their line ends. */
export function grid(columns: readonly GridColumn[]): string[] {
  const padded = columns.map((column) => {
    const width = widest(column);
    return column.cells.map((cell) => {
      const padding = " ".repeat(width - widthOf(cell));
      return column.alignRight ? padding + cell : cell + padding;
    });
  });
  return (padded[0] ?? []).map(
    (_, row) =>
      `${padded
        .map((cells) => cells[row])
        .join(GAP)
        .trimEnd()}\n`,
  );
}
