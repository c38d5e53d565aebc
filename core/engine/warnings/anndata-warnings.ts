// With no --matrix, anndata's X takes every column of numbers. These warnings say where that is likely to be a column
// too many or too few, and name the --matrix that would be right.

import { FRACTION } from "../../input/cells/traits.ts";
import { give } from "../../job/advice.ts";
import type { Finding } from "../../job/diagnostics.ts";
import { finding } from "../../job/diagnostics.ts";
import type { Remedy } from "../../job/settings.ts";
import type { JudgedColumn } from "../../schema/facts.ts";
import type { Column, Schema } from "../../schema/schema.ts";
import { showName } from "../../schema/wording.ts";
import type { Plan } from "../plan/plan.ts";
import { aboutColumn } from "./columns.ts";
import { fewStraysIn } from "./stray-warnings.ts";

/** Words that name a fact about a row, such as a gene's length, and never a sample. */
const ANNOTATION =
  /^(.* )?(id|ids|index|len|width|start|end|stop|pos|position|strand|chr|chrom|chromosome|gc|total|mean)$/;
/** Words that do so wherever they stand in a name, as in `length (bp)`. */
const ANNOTATION_ANYWHERE = /\b(entrez\w*|geneid|taxid|ncbi gene|length|gc content)\b/;

function isAnnotation({ name }: Column): boolean {
  const words =
    name
      .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  return [ANNOTATION, ANNOTATION_ANYWHERE].some((pattern) => pattern.test(words.join(" ")));
}

/** The columns as `--matrix` takes them, such as `2-2,7-12`. Ranges are used even for one column, since a name can be `2`. */
function asRanges(columns: readonly JudgedColumn[]): string {
  const ranges: [first: number, last: number][] = [];
  for (const { column } of columns) {
    const range = ranges.at(-1);
    if (range?.[1] === column.position) range[1]++;
    else ranges.push([column.position + 1, column.position + 1]);
  }
  return ranges.map(([first, last]) => `${first}-${last}`).join(",");
}

const matrixOf = (columns: readonly JudgedColumn[], typeSuffix = ""): Remedy => ({
  matrix: [`X=${asRanges(columns)}${typeSuffix}`],
});

/** The first doubt about X's columns: what is odd, and the column that may not belong. */
function doubtfulColumns(
  columns: readonly JudgedColumn[],
  x: readonly JudgedColumn[],
): [why: string, suspects: JudgedColumn[]] | undefined {
  const [first, ...others] = x;
  if (first === undefined) return undefined;
  const named = x.filter(({ column }) => isAnnotation(column));
  if (named[0] && named.length < x.length)
    return [`column ${showName(named[0].column)} went into X, although its name is not a sample's`, named];
  if (!columns.some(({ type }) => type === "text"))
    return ["no column of text names the rows, so every column of numbers went into X, even any of ids", [first]];
  if (first === columns[0])
    return [`column ${showName(first.column)} went into X, although it may name the rows`, [first]];
  const isOdd =
    others.length > 1 && !(first.facts.traits & FRACTION) && others.every(({ facts }) => facts.traits & FRACTION);
  return isOdd
    ? [`column ${showName(first.column)} went into X, although it alone holds only integers`, [first]]
    : undefined;
}

export function anndataWarnings(
  { settings }: Plan,
  columns: readonly JudgedColumn[],
  schema: Schema,
  rows: number,
): Finding[] {
  if (!settings.anndata || settings.matrix?.length) return [];
  const inX = new Set(schema.columns.flatMap(({ matrix, position }) => (matrix ? [position] : [])));
  const isInX = ({ column }: JudgedColumn): boolean => inX.has(column.position);
  const x = columns.filter(isInX);
  const warnings: Finding[] = [];

  const [why, suspects = []] = doubtfulColumns(columns, x) ?? [];
  const suspected = new Set(suspects);
  const samples = x.filter((column) => !suspected.has(column));
  const confirm = give`${matrixOf(x)} to confirm`;
  const leaveOut = samples.length > 0 && give`${matrixOf(samples)} to leave out such columns`;
  if (why)
    warnings.push(finding("anndata-extra-column", why, [leaveOut, confirm], { column: suspects[0]?.column.name }));

  const firstSample = samples[0] ? columns.indexOf(samples[0]) : -1;
  const left = columns.filter((column, at) => {
    if (isInX(column) || at === 0 || column.column.requestedType !== undefined || isAnnotation(column.column))
      return false;
    return fewStraysIn(column, rows) !== undefined || (firstSample >= 0 && at > firstSample);
  });
  if (left[0]) {
    const frame = settings.transpose ? "var" : "obs";
    const all = [...samples, ...left].sort((a, b) => a.column.position - b.column.position);
    const [because, advice] = left.every(({ type }) => type === "int64")
      ? ["float64 would round its integers", give`${matrixOf(all, ":float64")} to allow that`]
      : left.every(({ doubt }) => doubt === "codes" || doubt === "digits")
        ? ["its numbers were kept as text", give`${matrixOf(all, ":float64")} to take them as numbers`]
        : [
            "not all its cells are numbers",
            give`${matrixOf(all)}, with --null for any cell that means a missing number`,
          ];
    warnings.push(
      aboutColumn("anndata-missing-column", left[0].column, `went into ${frame} and not X, since ${because}`, [
        advice,
        confirm,
      ]),
    );
  }
  return warnings;
}
