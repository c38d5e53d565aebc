// Measurements as the text of a table's cells.
import { formatBytes } from "../core/job/text.ts";
import { median, type Pairs, peakOf, type Run, ratioOf, ratiosOf, secondsOf } from "./results.ts";

export type Row = readonly string[];

export function table(header: Row, rows: readonly Row[], textColumns = 1): string {
  const rule = header.map((_, at) => (at < textColumns ? "---" : "--:"));
  return [header, rule, ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

export const figure = (value: number) =>
  value.toLocaleString("en-US", { maximumSignificantDigits: value < 1000 ? 3 : 4 });
export const whole = (value: number) => value.toLocaleString("en-US");
export const time = (runs: readonly Run[]) => `${secondsOf(runs).toFixed(2)} s`;
export const milliseconds = (rounds: readonly number[]) => `${figure(1000 * median(rounds))} ms`;
export const memory = (runs: readonly Run[]) => formatBytes(peakOf(runs));
export const rate = (bytes: number, runs: readonly Run[]) => `${whole(Math.round(bytes / 1e6 / secondsOf(runs)))} MB/s`;
export const times = (ratio: number) => `${ratio.toFixed(ratio < 10 ? 2 : 1)}×`;

/** The median of the rounds' ratios, and the least and the greatest. */
export function spread(pairs: Pairs): string {
  const ratios = ratiosOf(pairs);
  const range = [Math.min(...ratios), Math.max(...ratios)].map((ratio) => times(ratio).slice(0, -1));
  return ratios.length > 1 ? `${times(ratioOf(pairs))} (${range.join("–")})` : times(ratioOf(pairs));
}
