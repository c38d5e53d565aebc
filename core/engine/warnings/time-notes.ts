// The notes about columns of times, and about those that `compact` left as text although they look like times.
import * as detail from "../../input/cells/details.ts";
import type { Example } from "../../input/cells/facts.ts";
import { exampleOf } from "../../input/cells/facts.ts";
import type { Advice } from "../../job/advice.ts";
import { flagsFor, give, worded } from "../../job/advice.ts";
import { TYPES } from "../../job/column-types.ts";
import type { Finding } from "../../job/diagnostics.ts";
import { present } from "../../job/diagnostics.ts";
import type { JudgedColumn } from "../../schema/facts.ts";
import { areAllTimes, conflictIn, hasAll, ORDERS } from "../../schema/times.ts";
import { showExample, typeSetting } from "../../schema/wording.ts";
import { aboutColumn, firstFew } from "./columns.ts";

function whyText({ column, facts }: JudgedColumn, shortYear: Example | undefined): [string, Finding][] {
  const conflict = conflictIn(facts);
  const hasShortYears = hasAll(facts, detail.TWO_DIGIT_YEAR);
  const asTime = typeSetting(column, hasAll(facts, detail.WITH_CLOCK) ? "timestamp" : "date");
  if (conflict) {
    // `compact` alone neither guesses a century nor skips a row.
    const needsType = hasShortYears || hasAll(facts, ORDERS);
    const withType = ({ words, remedies }: Advice): Advice =>
      worded(`${words}, and give ${flagsFor(asTime)}`, ...remedies.map((remedy) => ({ ...remedy, ...asTime })));
    const advice = conflict.advice.map((each) => (needsType && each.followsGive ? withType(each) : each));
    return [["conflict", aboutColumn("times-in-conflict", column, `stayed text, since it ${conflict.why}`, advice)]];
  }
  if (!hasShortYears) return [];
  const text = `stayed text, since ${showExample(shortYear)} has no century`;
  return [
    ["no century", aboutColumn("two-digit-years", column, text, [give`${asTime} to read it as a time`], shortYear)],
  ];
}

function notesOn(judged: JudgedColumn): [string, Finding][] {
  const { column, type, facts } = judged;
  if (!areAllTimes(facts)) return [];
  const shortYear = exampleOf(facts, detail.TWO_DIGIT_YEAR);
  if (TYPES[type].kind !== "time") return whyText(judged, shortYear);
  const century = `has years of two digits, as in ${showExample(shortYear)}; the last field of each date was read as a year from 1969 to 2068`;
  return present([
    hasAll(facts, detail.TWO_DIGIT_YEAR) && aboutColumn("two-digit-years", column, century, [], shortYear),
    hasAll(facts, detail.SHIFTED) &&
      aboutColumn("times-shifted", column, "has times with offsets, which are stored in UTC", []),
  ]).map((note) => [note.code, note]);
}

export const timeNotes = (columns: readonly JudgedColumn[]): Finding[] => firstFew(columns.flatMap(notesOn));
