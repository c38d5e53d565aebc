// The lines around a table that are skipped unasked, such as comments and titles. The output keeps them.
import { give } from "../../../job/advice.ts";
import { type Finding, finding } from "../../../job/diagnostics.ts";
import { MiB } from "../../../job/limits.ts";
import type { Settings } from "../../../job/settings.ts";
import { byteOrderMarkLength } from "../../bytes/signatures.ts";
import { lineOf } from "../sample.ts";
import type { Shape } from "../shape.ts";

export type SkippedLine = readonly [line: number, text: string];

/** For all the inputs of one output. Each line counts as its bytes and `BYTES_PER_LINE`. */
const MAX_KEPT_BYTES = MiB;
const BYTES_PER_LINE = 16;

const bytesOf = ([, text]: SkippedLine): number => BYTES_PER_LINE + Buffer.byteLength(text);

/** Stops once there are more than an output keeps. */
export function linesAbove(head: Buffer, { first, rule }: Shape, newline: string, settings: Settings): SkippedLine[] {
  const { skipLines, comment } = settings;
  const textOf = (start: number, end: number): string =>
    head.toString("utf8", start, Math.min(end, start + MAX_KEPT_BYTES + 1)).replace(/\r{0,2}\n$|\r$/, "");
  const lines: SkippedLine[] = [];
  let [start, bytes] = [byteOrderMarkLength(head), 0];
  for (let line = 1; skipLines === undefined && start < first.start && bytes <= MAX_KEPT_BYTES; line++) {
    const end = head.indexOf(newline, start) + 1 || first.start;
    const skipped = [line, textOf(start, end)] as const;
    start = end;
    if (skipped[1].trim() === "" || skipped[1][0] === comment) continue;
    lines.push(skipped);
    bytes += bytesOf(skipped);
  }
  return rule ? [...lines, [lineOf(rule), textOf(rule.start, rule.end)]] : lines;
}

interface WithLines {
  readonly keptLines: readonly SkippedLine[];
  readonly skippedLines: number;
  readonly findings: readonly Finding[];
}

/** Shares out the room for skipped lines among the inputs of one output. The same lines in several take it once. */
export class LineRoom {
  private bytesLeft = MAX_KEPT_BYTES;
  private readonly known = new Map<string, readonly SkippedLine[]>();
  private readonly fitted = new Set<readonly SkippedLine[]>();

  /** The table with as many of its lines as there is room for, and a warning if that is not all. */
  fit<Table extends WithLines>(table: Table): Table {
    const { keptLines: all, skippedLines, findings } = table;
    if (all.length === 0 || this.fitted.has(all)) return table;
    const key = JSON.stringify(all);
    const same = this.known.get(key);
    if (same) return { ...table, keptLines: same };
    const keptLines = all.filter((line) => {
      this.bytesLeft -= bytesOf(line);
      return this.bytesLeft >= 0;
    });
    const [line] = all[keptLines.length] ?? [];
    if (line === undefined) {
      this.known.set(key, all);
      this.fitted.add(all);
      return table;
    }
    const cause = `the lines above the table are not kept from line ${line} on, since an output keeps ${MAX_KEPT_BYTES / MiB} MiB of them`;
    const advice = [give`${{ skipLines: skippedLines }} to confirm that none of them is needed`];
    return { ...table, keptLines, findings: [...findings, finding("lines-not-kept", cause, advice, { line })] };
  }
}
