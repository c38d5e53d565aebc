// With no header, two text columns are named `input` and `labels`, which is wrong where the labels come first.
import type { Settings } from "../../../job/settings.ts";
import { valueRules } from "../../cells/cell.ts";
import { columnOf } from "../sample.ts";
import type { Shape } from "../shape.ts";
import { holdsValues, isSentence, wordsIn } from "./header-votes.ts";

/** Labels repeat: at most this share of them are distinct. */
const MAX_DISTINCT = 0.75;

/** Whether the first of two columns holds short labels that repeat, and the second texts that are longer and vary. */
export function hasLabelsFirst({ names, width, rows }: Shape, settings: Settings): boolean {
  if (names || width !== 2 || settings.columns || settings.select) return false;
  const [labels, texts] = [columnOf(rows, 0), columnOf(rows, 1)];
  if (!settings.allText && holdsValues(labels, valueRules(settings))) return false;
  if (labels.every((label) => label.startsWith("__label__"))) return true;
  const isLabel = (text: string): boolean => wordsIn(text) <= 3 && !isSentence(text) && !/[.!?]$/.test(text);
  const length = (cells: readonly string[]): number => cells.reduce((sum, cell) => sum + cell.length, 0);
  const [kinds, distinctTexts] = [new Set(labels).size, new Set(texts).size];
  const areLabels = labels.every(isLabel) && kinds <= MAX_DISTINCT * rows.length;
  return areLabels && distinctTexts > kinds && length(texts) > 1.5 * length(labels);
}
