import { BOOLEAN, GAP, INEXACT, INTEGER } from "../input/cells/traits.ts";
import { act, give, refusal } from "../job/advice.ts";
import { type ColumnType, codeTypeFor, definitionOf, nullableOf } from "../job/column-types.ts";
import { MiB } from "../job/limits.ts";
import { required } from "../job/required.ts";
import type { Settings } from "../job/settings.ts";
import { counted, formatBytes } from "../job/text.ts";
import type { TableColumnFacts } from "./facts.ts";
import type { Categories, Column, SchemaColumn } from "./schema.ts";
import { certainTimeType } from "./times.ts";
import { showName, typeSetting } from "./wording.ts";

/** Of two types of one width, the signed one comes first, since differences of its values do not wrap around. */
const INTEGERS: readonly ColumnType[] = ["int8", "uint8", "int16", "uint16", "int32", "uint32"];
const OFFSET_BYTES = 8;
/** For a column that was asked to be a category. Categories are stored at the width of the longest, which `bytes` counts. */
export const MAX_CATEGORIES = { values: 1_000_000, bytes: 64 * MiB };

/** The narrowest type for the integers of all these columns. */
export function narrowestInteger(columns: readonly TableColumnFacts[]): ColumnType {
  const holds = (type: ColumnType): boolean => {
    const [least, most] = definitionOf(type).range;
    return columns.every(({ greatest, mostNegative }) => greatest <= most && -mostNegative >= least);
  };
  return INTEGERS.find(holds) ?? "int64";
}

/** The type for a column that stands alone, and would otherwise have the type `inferred`. */
export function smallerType(inferred: ColumnType, facts: TableColumnFacts, settings: Settings): ColumnType {
  const values = facts.traits & ~(GAP | INEXACT);
  const exact = values === INTEGER ? narrowestInteger([facts]) : values === BOOLEAN ? "bool" : undefined;
  if (exact === undefined) return certainTimeType(facts, settings) ?? inferred;
  if (!(facts.traits & GAP)) return exact;
  // A record has one value for each column, and so no mask.
  return settings.records ? inferred : required(nullableOf(exact), "a nullable type");
}

/** Chooses between a category, fixed text and packed text, by their sizes before compression. */
export function smallerText(
  column: SchemaColumn,
  { nuls }: TableColumnFacts,
  categories: Categories | undefined,
  rows: number,
): Partial<Pick<SchemaColumn, "type" | "parameters" | "strings">> {
  const { strings, longest, textBytes } = column;
  // Only packed text keeps NULs.
  if (strings === "packed" && nuls > 0) return {};
  const [fixedBytes, packedBytes] = [longest * rows, textBytes + OFFSET_BYTES * rows];
  const isFixed = strings === "fixed" || fixedBytes <= packedBytes;
  if (categories) {
    const count = categories.bytes.length / categories.width;
    const codeBytes = definitionOf(codeTypeFor(count)).bytes * rows;
    const isSmaller = codeBytes <= fixedBytes && categories.bytes.length <= packedBytes;
    // Values that seldom repeat are names, and no categories, even where that would save a little.
    if (count > 0 && 2 * count <= rows && isSmaller) return { type: "category", parameters: { categories } };
  }
  return isFixed ? { strings: "fixed" } : {};
}

function categoriesFrom(values: readonly string[]): Categories {
  const texts = Array.from(new Set(values), (value) => Buffer.from(value)).sort(Buffer.compare);
  const width = texts.reduce((most, { length }) => Math.max(most, length), 1);
  const bytes = new Uint8Array(width * texts.length);
  for (const [code, text] of texts.entries()) bytes.set(text, code * width);
  return { width, bytes };
}

/** Throws if a column that was asked to be a category has too many values to have been listed. */
export function requestedCategories(column: Column, categories: Categories | undefined): Categories {
  if (column.allowed) return categoriesFrom(column.isRequired ? column.allowed : ["", ...column.allowed]);
  if (categories) return categories;
  const limit = `${counted(MAX_CATEGORIES.values, "distinct value")}, and ${formatBytes(MAX_CATEGORIES.bytes)} with each as wide as the longest`;
  throw refusal("limit", `column ${showName(column)} has too many values for a category, which takes ${limit}`, [
    give`${typeSetting(column, "text")}`,
    act`drop its --type and give --compact`,
  ]);
}
