// What a whole column of times must agree on: the order of day and month, the zone, and the unit.

import * as detail from "../input/cells/details.ts";
import { exampleOf } from "../input/cells/facts.ts";
import type { Advice } from "../job/advice.ts";
import { act, give, refusal, worded } from "../job/advice.ts";
import type { ColumnType } from "../job/column-types.ts";
import { required } from "../job/required.ts";
import type { Remedy, Settings } from "../job/settings.ts";
import type { TableColumnFacts } from "./facts.ts";
import type { Column, TypeParameters } from "./schema.ts";
import { TIME_UNITS } from "./schema.ts";
import { showExample, showName, typeSetting } from "./wording.ts";

export const hasAll = ({ details }: TableColumnFacts, wanted: number): boolean => (details & wanted) === wanted;
export const ORDERS = detail.DAY_FIRST | detail.MONTH_FIRST;
export const areAllTimes = ({ details }: TableColumnFacts): boolean =>
  !(details & detail.NOT_TIME) && (details & (detail.WITH_ZONE | detail.WITHOUT_ZONE)) !== 0;

interface Conflict {
  /** Completes a sentence that starts with the column's name. */
  readonly why: string;
  readonly advice: readonly Advice[];
  /** The details of the cells to blame. */
  readonly blamed: number;
}

const EITHER_ORDER = give`${{ dateOrder: "dmy" }} or ${{ dateOrder: "mdy" }}`;

/** Why the column's times cannot be stored as one type. */
export function conflictIn(facts: TableColumnFacts): Conflict | undefined {
  const show = (wanted: number): string => showExample(exampleOf(facts, wanted));
  if (hasAll(facts, ORDERS)) {
    const why = `has the day first in ${show(detail.DAY_FIRST)}, but the month first in ${show(detail.MONTH_FIRST)}`;
    if (exampleOf(facts, detail.DAY_FIRST)?.table !== exampleOf(facts, detail.MONTH_FIRST)?.table)
      return { why, advice: [act`convert the parts apart, and open their folder`], blamed: ORDERS };
    const skipping = EITHER_ORDER.remedies.map((order): Remedy => ({ ...order, badRows: "skip" }));
    return {
      why,
      advice: [act`mend one`, worded(`${EITHER_ORDER.words} with --bad-rows skip`, ...skipping)],
      blamed: ORDERS,
    };
  }
  if (facts.hasOpenOrder) {
    const why = `does not show whether the day or the month comes first in ${show(detail.EITHER_ORDER)}`;
    return { why, advice: [EITHER_ORDER], blamed: detail.EITHER_ORDER };
  }
  const units = facts.details & detail.ANY_COUNT;
  if (units & (units - 1)) {
    const why = "has counts since 1970 of several sizes, as seconds beside milliseconds would be";
    return { why, advice: [act`write them all in one unit`, give`--epoch if they have one`], blamed: detail.WITH_ZONE };
  }
  if (units && !hasAll(facts, detail.SURE_COUNT)) {
    const why = `has counts since 1970, such as ${show(detail.WITH_ZONE)}, whose size does not show what they count`;
    return { why, advice: [give`--epoch with their unit: s, ms, us or ns`], blamed: detail.WITH_ZONE };
  }
  const zones = detail.WITH_ZONE | detail.WITHOUT_ZONE;
  if (hasAll(facts, zones)) {
    const why = `has a time zone in ${show(detail.WITH_ZONE)}, but none in ${show(detail.WITHOUT_ZONE)}`;
    return { why, advice: [give`every time a zone`], blamed: zones };
  }
  if (TIME_UNITS[facts.finestUnit] !== "nanoseconds" || !hasAll(facts, detail.FAR_TIME)) return undefined;
  const far = exampleOf(facts, detail.FAR_TIME);
  return {
    why: `has nanoseconds, which reach only from 1677 to 2262, and also ${showExample(far)}`,
    advice: [worded("--null with that cell if it means a missing time", ...(far ? [{ nulls: [far.text] }] : []))],
    blamed: detail.FAR_TIME,
  };
}

/** The type of a column whose cells are all times beyond doubt. A year of two digits needs its century given. */
export function certainTimeType(facts: TableColumnFacts, { century }: Settings): ColumnType | undefined {
  const lacksCentury = century === undefined && hasAll(facts, detail.TWO_DIGIT_YEAR);
  if (!areAllTimes(facts) || lacksCentury || conflictIn(facts)) return undefined;
  return hasAll(facts, detail.WITH_CLOCK) ? "timestamp" : "date";
}

export const isMonthFirst = ({ details }: TableColumnFacts): boolean => (details & ORDERS) === detail.MONTH_FIRST;

/** Throws if the column's times do not agree. */
export function timeParameters(column: Column, facts: TableColumnFacts, { schema }: Settings): TypeParameters {
  const conflict = conflictIn(facts);
  // Under a schema the unit does not follow the cells, unless they have nanoseconds.
  const least = schema && column.requestedType === "timestamp" ? TIME_UNITS.indexOf("microseconds") : 0;
  if (conflict === undefined)
    return {
      unit: required(TIME_UNITS[Math.max(least, facts.finestUnit)], "a unit of time"),
      ...(facts.gaps > 0 && { hasGaps: true }),
      isUtc: hasAll(facts, detail.WITH_ZONE),
    };
  const line = facts.examples.findLast((example) => example.detail & conflict.blamed)?.line;
  const asText = act`give ${typeSetting(column, "text")}`;
  throw refusal("input", `column ${showName(column)} ${conflict.why}`, [...conflict.advice, asText], line);
}
