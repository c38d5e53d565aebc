// Defines when a stored value matches its cell, and gathers by its own reading what a column's numbers show.
import { isDeepStrictEqual } from "node:util";
import { type ColumnType, TYPES } from "../../core/job/column-types.ts";
import { replaceEach } from "../../core/job/text.ts";
import type { Column } from "../../core/parsing.ts";
import {
  type DateOrder,
  type Example,
  FactGatherer,
  fits,
  GAP,
  NUL_SYMBOL,
  ordersFor,
  readCell,
  readCellAs,
  readTime,
  type ValueRules,
} from "../../core/parsing.ts";

export class ColumnCheck {
  readonly column: Column;
  readonly type: ColumnType;
  readonly facts: FactGatherer;
  /** Whether a NUL is read back as it is, and not as its symbol. */
  readonly keepsNul: boolean;
  /** The orders of day and month that have suited every cell so far. */
  orders: readonly DateOrder[];
  private readonly rules: ValueRules;

  /** @param restoresNuls whether the output says which character stands for a NUL, as one of version 0.1.0 does not */
  constructor(column: Column, type: ColumnType, rules: ValueRules, restoresNuls: boolean) {
    this.column = column;
    this.type = type;
    this.keepsNul = restoresNuls || (column.strings === "packed" && type === "text");
    this.rules = rules;
    this.orders = ordersFor(rules.dateOrder);
    this.facts = new FactGatherer(rules.decimal);
  }

  /** Whether a stored value is what the source's cell means. */
  matches(stored: unknown, text: string, place: Pick<Example, "input" | "line">): boolean {
    const { column, type } = this;
    const { kind, narrow, valueType } = TYPES[type];
    if (kind === "text") return stored === (this.keepsNul ? text : replaceEach(text, /\0/g, NUL_SYMBOL));
    if (kind === "time") return typeof stored === "string" && this.matchesTime(stored, text);
    const cell = readCellAs(text, column.requestedType, this.rules);
    if (cell === undefined || !fits(cell, column.requestedType === type || kind !== "float" ? type : "number"))
      return false;
    if (valueType && cell.traits === GAP) return Number.isNaN(stored);
    this.facts.add(text, cell, place);
    if (kind === "boolean") return stored === (cell.integer === 1n);
    if (kind === "integer") return stored === (typeof stored === "bigint" ? cell.integer : Number(cell.integer));
    return Object.is(stored, narrow ? narrow.round(cell.float) : cell.float);
  }

  private matchesTime(stored: string, text: string): boolean {
    if (readCell(text, this.rules).traits === GAP) return stored === "";
    const kept = readTime(stored, "dmy");
    this.orders = this.orders.filter((order) => {
      const time = readTime(text, order, this.rules.century);
      return time !== undefined && isDeepStrictEqual(time, kept);
    });
    return this.orders.length > 0;
  }
}
