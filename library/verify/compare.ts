// Defines when a stored value matches its cell, and gathers by its own reading what a column's numbers show.
import { isDeepStrictEqual } from "node:util";
import { type ColumnType, definitionOf, isList } from "../../core/job/column-types.ts";
import { replaceEach } from "../../core/job/text.ts";
import type { Column } from "../../core/parsing.ts";
import {
  type CellValue,
  type DateOrder,
  type Example,
  FactGatherer,
  fits,
  GAP,
  GROUPED,
  NUL_SYMBOL,
  OPEN_GROUPS,
  ordersFor,
  readCell,
  readCellAs,
  readList,
  readTime,
  readTimestamp,
  SEPARATORS,
  type Separator,
  type ValueRules,
} from "../../core/parsing.ts";

/** A way to read a column that its whole input decides: the order of day and month, or what separates elements. */
export type Way = DateOrder | Separator;

/** Whether a stored number, as the library gives it, is the cell's in this type. */
function isSameNumber(stored: unknown, cell: CellValue, type: ColumnType): boolean {
  const { kind, narrow } = definitionOf(type);
  if (kind === "integer") return stored === (typeof stored === "bigint" ? cell.integer : Number(cell.integer));
  return Object.is(stored, narrow ? narrow.round(cell.float) : cell.float);
}

export class ColumnCheck {
  readonly column: Column;
  readonly type: ColumnType;
  readonly facts: FactGatherer;
  /** Whether a NUL is read back as it is, and not as its symbol. */
  readonly keepsNul: boolean;
  /** Those that have suited every cell so far. */
  ways: readonly Way[];
  private readonly rules: ValueRules;

  /** @param restoresNuls whether the output says which character stands for a NUL, as one of version 0.1.0 does not */
  constructor(column: Column, type: ColumnType, rules: ValueRules, restoresNuls: boolean) {
    this.column = column;
    this.type = type;
    this.keepsNul = restoresNuls || (column.strings === "packed" && type === "text");
    this.rules = rules;
    this.ways = isList(type) ? SEPARATORS : ordersFor(rules.dateOrder);
    this.facts = new FactGatherer(rules.decimal);
  }

  /** Whether a stored value is what the source's cell means. */
  matches(stored: unknown, text: string, place: Pick<Example, "input" | "line">): boolean {
    const { column, type } = this;
    const { kind, valueType } = definitionOf(type);
    if (kind === "text") return stored === (this.keepsNul ? text : replaceEach(text, /\0/g, NUL_SYMBOL));
    if (kind === "time") return typeof stored === "string" && this.matchesTime(stored, text);
    if (kind === "list") return this.matchesList(stored, text);
    const cell = readCellAs(text, column.requestedType, this.rules);
    if (cell === undefined) return false;
    // Whether the column confirms that a comma groups thousands is judged at its end.
    const isInGroups = kind === "float" && cell.traits === GROUPED && cell.details & OPEN_GROUPS;
    if (!isInGroups && !fits(cell, column.requestedType === type || kind !== "float" ? type : "number")) return false;
    if (valueType && cell.traits === GAP) return Number.isNaN(stored);
    this.facts.add(text, cell, place);
    if (kind === "boolean") return stored === (cell.integer === 1n);
    return isSameNumber(stored, cell, type);
  }

  private matchesTime(stored: string, text: string): boolean {
    const { rules } = this;
    if (readCell(text, rules).traits === GAP) return stored === "";
    const kept = readTime(stored, "dmy");
    this.ways = ordersFor(undefined).filter((order) => {
      if (!this.ways.includes(order)) return false;
      const takesCounts = this.column.requestedType === "timestamp";
      const time = takesCounts ? readTimestamp(text, order, rules) : readTime(text, order, rules.century);
      return time !== undefined && isDeepStrictEqual(time, kept);
    });
    return this.ways.length > 0;
  }

  private matchesList(stored: unknown, text: string): boolean {
    const { element = "text", length } = definitionOf(this.type);
    const elements = stored === null ? undefined : Array.from(stored as ArrayLike<unknown>);
    const isRight = (separator: Separator): boolean => {
      const list = readList(text, this.type, this.rules, separator);
      if (list.is === "gap") return length === undefined ? stored === null : elements?.every(Number.isNaN) === true;
      if (list.is === "bad" || list.elements.length !== elements?.length) return false;
      return list.elements.every((own, at) =>
        typeof own === "string" ? own === elements[at] : isSameNumber(elements[at], own, element),
      );
    };
    if (element !== "text") return isRight("comma");
    this.ways = SEPARATORS.filter((separator) => this.ways.includes(separator) && isRight(separator));
    return this.ways.length > 0;
  }
}
