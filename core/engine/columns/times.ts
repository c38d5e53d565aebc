// What a whole column of times must agree on: the order of day and month, the zone, and the unit.
import type { TimeScale } from "../../encodings/encoding.ts";
import { type ColumnMessage, flagFor, showExample, showName } from "../../input/cells/column-messages.ts";
import * as detail from "../../input/cells/details.ts";
import { exampleOf } from "../../input/cells/facts.ts";
import type { Column } from "../../input/columns.ts";
import { type ColumnType, TYPES } from "../../job/column-types.ts";
import { ConversionError } from "../../job/errors.ts";
import { NANOSECONDS } from "../../kernel/assembly/codes.ts";
import type { SettledColumn } from "../warnings/warnings.ts";
import type { TableColumnFacts } from "./column-facts.ts";

const hasAll = ({ details }: TableColumnFacts, wanted: number): boolean => (details & wanted) === wanted;
const ORDERS = detail.DAY_FIRST | detail.MONTH_FIRST;
const isOrderOpen = ({ details }: TableColumnFacts): boolean =>
  (details & (ORDERS | detail.EITHER_ORDER)) === detail.EITHER_ORDER;
const areAllTimes = ({ details }: TableColumnFacts): boolean =>
  !(details & detail.NOT_TIME) && (details & (detail.WITH_ZONE | detail.WITHOUT_ZONE)) !== 0;

const GIVE_ORDER = "give --date-order dmy or --date-order mdy";

/** Why the column's times cannot be stored as one, with the detail of the cell to blame. */
function conflictIn(facts: TableColumnFacts): { readonly why: string; readonly blamed: number } | undefined {
  const show = (wanted: number): string => showExample(exampleOf(facts, wanted));
  if (hasAll(facts, ORDERS)) {
    const why = `has the day first in ${show(detail.DAY_FIRST)}, but the month first in ${show(detail.MONTH_FIRST)}; mend one, or ${GIVE_ORDER} with --bad-rows skip`;
    return { why, blamed: ORDERS };
  }
  if (isOrderOpen(facts))
    return {
      why: `does not show whether the day or the month comes first in ${show(detail.EITHER_ORDER)}; ${GIVE_ORDER}`,
      blamed: detail.EITHER_ORDER,
    };
  const zones = detail.WITH_ZONE | detail.WITHOUT_ZONE;
  if (hasAll(facts, zones))
    return {
      why: `has a time zone in ${show(detail.WITH_ZONE)}, but none in ${show(detail.WITHOUT_ZONE)}; give every time a zone`,
      blamed: zones,
    };
  if (facts.finestUnit === NANOSECONDS && hasAll(facts, detail.FAR_TIME)) {
    const why = `has nanoseconds, which reach only from 1677 to 2262, and also ${show(detail.FAR_TIME)}; give --null with that cell if it means a missing time`;
    return { why, blamed: detail.FAR_TIME };
  }
  return undefined;
}

/** The type of a column whose cells are all times beyond doubt. A year of two digits is a doubt. */
export function certainTimeType(facts: TableColumnFacts): ColumnType | undefined {
  if (!areAllTimes(facts) || hasAll(facts, detail.TWO_DIGIT_YEAR) || conflictIn(facts)) return undefined;
  return hasAll(facts, detail.WITH_CLOCK) ? "timestamp" : "date";
}

export const isMonthFirst = ({ details }: TableColumnFacts): boolean => (details & ORDERS) === detail.MONTH_FIRST;

/** Throws if the column's times do not agree. */
export function timeScaleOf(column: Column, facts: TableColumnFacts): TimeScale {
  const conflict = conflictIn(facts);
  if (conflict === undefined) return { unit: facts.finestUnit, isUtc: hasAll(facts, detail.WITH_ZONE) };
  const line = facts.examples.findLast((example) => example.detail & conflict.blamed)?.line;
  const message = `column ${showName(column)} ${conflict.why}, or give ${flagFor(column, "text")}`;
  throw new ConversionError("input", message, line);
}

/** The notes about a column that is times, or that `compact` left as text although it looks like them. */
export function timeNotes({ column, type, facts }: SettledColumn): ColumnMessage[] {
  if (!areAllTimes(facts)) return [];
  const note = (kind: string, text: string): ColumnMessage[] => [{ kind, column, text }];
  const shortYear = hasAll(facts, detail.TWO_DIGIT_YEAR) && showExample(exampleOf(facts, detail.TWO_DIGIT_YEAR));
  if (TYPES[type].kind !== "time") {
    const conflict = conflictIn(facts);
    const asked = flagFor(column, hasAll(facts, detail.WITH_CLOCK) ? "timestamp" : "date");
    // `compact` alone neither guesses a century nor skips a row.
    const also = shortYear || hasAll(facts, ORDERS) ? `, and give ${asked}` : "";
    if (conflict) return note("times in conflict", `stayed text, since it ${conflict.why}${also}`);
    return shortYear
      ? note(
          "short years as text",
          `stayed text, since ${shortYear} has no century; give ${asked} to read it as a time`,
        )
      : [];
  }
  return [
    ...(shortYear
      ? note(
          "short years",
          `has years of two digits, as in ${shortYear}; the last field of each date was read as a year from 1969 to 2068`,
        )
      : []),
    ...(hasAll(facts, detail.SHIFTED) ? note("offsets", "has times with offsets, which are stored in UTC") : []),
  ];
}
