// Each column as the output will hold it: its type, with all that its encoding must know about the whole file.
import type { Categories, TypedColumn } from "../../encodings/encoding.ts";
import { flagFor, showName } from "../../input/cells/column-messages.ts";
import type { Column } from "../../input/columns.ts";
import { TYPES } from "../../job/column-types.ts";
import { ConversionError } from "../../job/errors.ts";
import { required } from "../../job/required.ts";
import { counted, formatBytes } from "../../job/text.ts";
import type { Settled } from "../warnings/warnings.ts";
import { withSmallerText } from "./compact.ts";
import { MAX_CATEGORIES } from "./distinct-values.ts";
import { timeScaleOf } from "./times.ts";

function askedCategories(column: Column, categories: Categories | undefined): Categories {
  if (categories) return categories;
  const limit = `${counted(MAX_CATEGORIES.values, "distinct value")}, and ${formatBytes(MAX_CATEGORIES.bytes)} with each as wide as the longest`;
  throw new ConversionError(
    "limit",
    `column ${showName(column)} has too many values for a category, which takes ${limit}; give ${flagFor(column, "text")}, or drop its --type and give --compact`,
  );
}

export function typedColumns({ plan, confirmed, types, facts, categories }: Settled, rows: number): TypedColumn[] {
  const reports = confirmed.flat().map(({ report }) => report);
  const [measured, nonZeros] = [
    reports.flatMap(({ text }) => text ?? []),
    reports.flatMap(({ nonZeros }) => (nonZeros ? [nonZeros] : [])),
  ];
  const measure = (byColumn: Readonly<Record<number, number>>, index: number): number =>
    required(byColumn[index], "a column's size");
  // anndata's index must be plain text.
  const anndataIndex = plan.settings.anndata ? types.indexOf("text") : undefined;

  return plan.columns.map((planned, index) => {
    const own = required(facts[index], "a column's facts");
    const column: TypedColumn = {
      index,
      type: required(types[index], "a column's type"),
      longest: measured.reduce((most, { longest }) => Math.max(most, measure(longest, index)), 0),
      textBytes: measured.reduce((sum, { bytes }) => sum + measure(bytes, index), 0),
      nonZeros: nonZeros[0]?.[index] === undefined ? 0 : nonZeros.reduce((sum, each) => sum + measure(each, index), 0),
      // Last, as in `proposedColumns`.
      ...planned,
    };
    if (TYPES[column.type].kind === "time") return { ...column, time: timeScaleOf(column, own) };
    if (column.type === "category") return { ...column, categories: askedCategories(column, categories.get(index)) };
    if (column.type !== "text" || !column.compacts?.text) return column;
    return withSmallerText(column, own, index === anndataIndex ? undefined : categories.get(index), rows);
  });
}
