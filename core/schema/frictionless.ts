// Writes a table's schema as a Frictionless Table Schema, to which later conversions can be held.
import { valueRules } from "../input/cells/cell.ts";
import {
  ANY_COUNT,
  DAY_FIRST,
  EITHER_ORDER,
  MONTH_FIRST,
  POINT_GROUPS,
  TWO_DIGIT_YEAR,
  WITH_ZONE,
  WITHOUT_ZONE,
} from "../input/cells/details.ts";
import { exampleOf } from "../input/cells/facts.ts";
import { COMMA, GROUPED, SURE_GROUPS } from "../input/cells/traits.ts";
import { type ColumnType, definitionOf, nullableOf } from "../job/column-types.ts";
import type { Settings, TableSchema } from "../job/settings.ts";
import type { TableColumnFacts } from "./facts.ts";
import type { SchemaColumn } from "./schema.ts";
import { isMonthFirst } from "./times.ts";

type Field = TableSchema["fields"][number];

const ISO_TIME = /^\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d+)?(Z|[-+]\d\d:\d\d)?)?$/;

/** Every way to write these words that is in use. */
const inAnyCase = (...words: string[]): string[] => [
  ...new Set(words.flatMap((word) => [word, word.toUpperCase(), word.charAt(0).toUpperCase() + word.slice(1)])),
];
const BOOLEAN_WORDS = {
  trueValues: inAnyCase("true", "t", "yes", "y", "1"),
  falseValues: inAnyCase("false", "f", "no", "n", "0"),
};

function frictionlessType(type: ColumnType): string {
  const { kind } = definitionOf(type);
  if (kind === "list") return "string";
  if (kind === "time") return type === "date" ? "date" : "datetime";
  return kind === "text" ? "string" : kind === "float" ? "number" : kind;
}

/** The types that a field has unless its property `tsv2h5` names another. */
const USUAL_TYPES: readonly ColumnType[] = ["text", "float64", "nullable-int64", "nullable-bool", "date", "timestamp"];

/**
 * An inferred type is widened to the usual one of its kind, since tomorrow's cells may be larger, or gaps.
 * @param asked the type that the settings gave the column, if they did
 */
function fieldOf(
  column: SchemaColumn,
  facts: TableColumnFacts,
  asked: ColumnType | undefined,
  settings: Settings,
): Field {
  const { name, sourceName, type } = column;
  const { kind } = definitionOf(type);
  // The standard has no counts since 1970.
  const isCount = kind === "time" && (facts.details & ANY_COUNT || settings.epoch !== undefined);
  const isTime = kind === "time" && !isCount;
  const hasOrder = isTime && (facts.details & (DAY_FIRST | MONTH_FIRST | EITHER_ORDER)) !== 0;
  const isIso =
    !(facts.details & TWO_DIGIT_YEAR) && ISO_TIME.test(exampleOf(facts, WITH_ZONE | WITHOUT_ZONE)?.text ?? "");
  const hasCommas = kind === "float" && ((facts.traits & COMMA) !== 0 || settings.decimal === ",");
  const hasGroups =
    settings.decimal !== undefined || facts.traits & (GROUPED | SURE_GROUPS) || facts.details & POINT_GROUPS;
  const own = {
    ...(asked && (isCount || !USUAL_TYPES.includes(asked)) && { type: asked }),
    ...(hasOrder && { dateOrder: settings.dateOrder ?? (isMonthFirst(facts) ? "mdy" : "dmy") }),
  };
  return {
    // Another tool looks for the name that the header has.
    name: sourceName && sourceName.replaceAll("/", "_") === name ? sourceName : name,
    type: isCount ? "number" : frictionlessType(type),
    ...(kind === "boolean" && asked && BOOLEAN_WORDS),
    ...(column.unit !== undefined && { unit: column.unit }),
    ...(column.sign === "unit-or-none" ? { bareNumber: true } : facts.unit !== 0 && { bareNumber: false }),
    ...(isTime && !isIso && { format: "any" }),
    ...(hasCommas && { decimalChar: "," }),
    ...((kind === "integer" || kind === "float") &&
      hasGroups && { groupChar: hasCommas || settings.decimal === "," ? "." : "," }),
    ...(kind !== "text" && facts.gaps > 0 && { missingValues: [...valueRules(settings).nulls] }),
    ...(asked && nullableOf(asked) && { constraints: { required: true } }),
    ...(Object.keys(own).length > 0 && { tsv2h5: own }),
  };
}

export function tableSchemaOf(
  columns: readonly (readonly [column: SchemaColumn, facts: TableColumnFacts, asked: ColumnType | undefined])[],
  settings: Settings,
): TableSchema {
  return { fields: columns.map(([column, facts, asked]) => fieldOf(column, facts, asked, settings)) };
}
