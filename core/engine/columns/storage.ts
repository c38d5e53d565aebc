// Turns the traits of columns' cells into the columns' types, and into the way that shards keep each one.
import { encodingOf } from "../../encodings/index.ts";
import { typeFor } from "../../input/cells/cell.ts";
import { hasDecimalCommas, typeOf } from "../../input/cells/inference.ts";
import { GAP, INEXACT } from "../../input/cells/traits.ts";
import type { Column } from "../../input/columns.ts";
import { type ColumnType, isWideInteger, TYPES } from "../../job/column-types.ts";
import { required } from "../../job/required.ts";
import type { Settings } from "../../job/settings.ts";
import {
  AS_BOOLEAN,
  AS_FLOAT,
  AS_INTEGER,
  AS_MASKED_INTEGER,
  AS_TIME,
  AS_TIME_MONTH_FIRST,
} from "../../kernel/assembly/codes.ts";
import { groupedBy } from "../layout/matrices.ts";
import type { SettledColumn } from "../warnings/warnings.ts";
import type { TableColumnFacts } from "./column-facts.ts";
import { narrowestInteger, smallerType } from "./compact.ts";
import { isMonthFirst } from "./times.ts";

/** Integers are kept as floats where that is exact, so that a column which turns out to be floats is not read twice. */
function storageOf(column: Column, type: ColumnType, facts: TableColumnFacts): number {
  const { storage } = encodingOf(column, type);
  if (storage !== undefined) return storage;
  const { kind, valueType } = TYPES[type];
  if (kind === "boolean") return AS_BOOLEAN;
  if (kind === "time") return isMonthFirst(facts) ? AS_TIME_MONTH_FIRST : AS_TIME;
  const needsAllBits =
    column.requestedType === undefined ? (facts.traits & INEXACT) !== 0 : isWideInteger(typeFor(column.requestedType));
  return needsAllBits ? (valueType ? AS_MASKED_INTEGER : AS_INTEGER) : AS_FLOAT;
}

/** The name of the matrix that a column with this inferred type goes in, if any. */
function matrixOf({ column, type, facts }: SettledColumn, { anndata, matrix }: Settings): string | undefined {
  const joinsX =
    anndata && !matrix?.length && column.requestedType === undefined && storageOf(column, type, facts) === AS_FLOAT;
  return joinsX ? "X" : column.matrix;
}

/** The one type that a matrix's columns share. Undefined for columns whose own types stand. */
function sharedType(members: readonly SettledColumn[]): ColumnType | undefined {
  if (members.some(({ type }) => type === "float64")) return "float64";
  return members.every(({ column }) => column.compacts?.type)
    ? narrowestInteger(members.map(({ facts }) => facts))
    : undefined;
}

export function resolveTypes(
  allFacts: readonly TableColumnFacts[],
  columns: readonly Column[],
  settings: Settings,
): { types: ColumnType[]; storage: number[] } {
  const hasCommas = hasDecimalCommas(allFacts.map(({ traits }) => traits));
  // In a count matrix, a column with no values at all is still a column of anndata's X.
  const gapsAreNumbers = settings.anndata && !settings.matrix?.length;
  const inferred = columns.map((column, index): SettledColumn => {
    const facts = required(allFacts[index], "a column's facts");
    const requestedType = column.requestedType ?? (gapsAreNumbers && facts.traits === GAP ? "number" : undefined);
    return { column, facts, type: typeOf(facts.traits, requestedType, hasCommas) };
  });
  const matrices = groupedBy(inferred, (each) => matrixOf(each, settings));
  const shared = new Map(
    [...matrices].flatMap(([name, members]) => (name === undefined ? [] : [[name, sharedType(members)]])),
  );
  const anndataIndex = settings.anndata ? inferred.find(({ type }) => type === "text") : undefined;

  function finalType(each: SettledColumn): ColumnType {
    const { column, type, facts } = each;
    const matrix = matrixOf(each, settings);
    // Without `compact`, each column of anndata's X keeps its own type here, for the warnings to go by.
    if (matrix !== undefined)
      return column.matrix !== undefined || column.compacts ? (shared.get(matrix) ?? type) : type;
    return column.compacts?.type && each !== anndataIndex ? smallerType(type, facts, settings) : type;
  }
  const resolved = inferred.map((each) => ({ ...each, type: finalType(each) }));
  return {
    types: resolved.map(({ type }) => type),
    storage: resolved.map(({ column, type, facts }) => storageOf(column, type, facts)),
  };
}
