// How shards keep each column's cells, which follows from the column's type.
import { encodingOf } from "../../encodings/index.ts";
import { separatorFor } from "../../input/cells/list.ts";
import { type ColumnType, definitionOf } from "../../job/column-types.ts";
import { groupedBy } from "../../job/lists.ts";
import { required } from "../../job/required.ts";
import type { Settings } from "../../job/settings.ts";
import * as codes from "../../kernel/assembly/codes.ts";
import type { Matrix } from "../../kernel/request.ts";
import { needsAllBits, type SchemaRequest } from "../../schema/decide.ts";
import type { TableColumnFacts } from "../../schema/facts.ts";
import type { Column, TypeChoice } from "../../schema/schema.ts";
import { isMonthFirst } from "../../schema/times.ts";

export interface Storage {
  /** The types that the samples suggest, or that an earlier round has found. */
  readonly proposed: readonly TypeChoice[];
  /** For each column, one of the kernel's `AS_…` codes. */
  readonly storage: readonly number[];
  readonly matrices: readonly Matrix[];
}

/** Integers are kept as floats where that is exact, so that a column which turns out to be floats is not read twice. */
function codeFor(column: Column, type: ColumnType, facts: TableColumnFacts, { listSeparator }: Settings): number {
  const { storage } = encodingOf(column, type);
  if (storage !== undefined) return storage;
  const { kind, valueType } = definitionOf(type);
  if (kind === "list")
    return (listSeparator ?? separatorFor(facts.details)) === "comma" ? codes.AS_LIST : codes.AS_LIST_CUT_AT_SPACES;
  if (kind === "boolean") return codes.AS_BOOLEAN;
  if (kind === "time") return isMonthFirst(facts) ? codes.AS_TIME_MONTH_FIRST : codes.AS_TIME;
  if (!needsAllBits(column, facts)) return codes.AS_FLOAT;
  return valueType ? codes.AS_MASKED_INTEGER : codes.AS_INTEGER;
}

export function storageFor(
  { columns, settings }: Omit<SchemaRequest, "mayBePair">,
  choices: readonly TypeChoice[],
  facts: readonly TableColumnFacts[],
): Storage {
  const inMatrices = [...choices.keys()].filter((index) => choices[index]?.matrix !== undefined);
  const matrices = groupedBy(inMatrices, (index) => choices[index]?.matrix);
  return {
    proposed: choices.map(({ type, matrix }) => (matrix === undefined ? { type } : { type, matrix })),
    storage: columns.map((column, index) =>
      codeFor(
        column,
        required(choices[index], "a column's type").type,
        required(facts[index], "a column's facts"),
        settings,
      ),
    ),
    matrices: Array.from(matrices.values(), (own) => ({ columns: own, isSparse: settings.sparse === true })),
  };
}
