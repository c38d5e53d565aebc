// JSON is no table, although its commas may cut its lines evenly.

import { act, give } from "../../job/advice.ts";
import { finding } from "../../job/diagnostics.ts";
import { KiB } from "../../job/limits.ts";
import type { DelimiterChoice } from "./dialect/delimiter.ts";
import type { Head } from "./row-bounds.ts";

const OPENS_OBJECT = /^\s*\{\s*"(?:[^"\\]|\\.)*"\s*:/;
const OPENS_LIST = /^\s*\[\s*(\{\s*"|\[)/;

/** For JSON or JSON Lines, keeps each line whole and says why. A table whose first column holds JSON is left alone. */
export function recognizeJson({ bytes }: Head, start: number): DelimiterChoice | undefined {
  const text = bytes.toString("utf8", start, start + 64 * KiB);
  const isObject = OPENS_OBJECT.test(text);
  if (!isObject && !OPENS_LIST.test(text)) return undefined;
  const [firstLine = ""] = text.split(/[\r\n]/, 1).map((line) => line.trim());
  const hasEnded = firstLine.length < text.length;
  if (firstLine.includes("\t") || (hasEnded && !/[[\]{},]$/.test(firstLine))) return undefined;
  const isLines = isObject && (!hasEnded || firstLine.endsWith("}"));
  const [format, rows] = isLines ? ["JSON Lines", "[.[]]"] : ["JSON", isObject ? ".KEY[] | [.[]]" : ".[] | [.[]]"];
  return {
    delimiter: "\t",
    warning: finding("json-input", `the file is ${format}, not a table, so each line was stored as one cell of text`, [
      act`make a CSV of it first, as jq -r '${rows} | @csv' does for flat records`,
      give`${{ delimiter: "tab" }} to confirm`,
    ]),
  };
}
