// What there is to say about columns of times, and about those that `compact` left as text although they look like times.
import * as detail from "../../input/cells/details.ts";
import { EXAMPLE_CHARACTERS, exampleOf } from "../../input/cells/facts.ts";
import type { Advice } from "../../job/advice.ts";
import { flagsFor, give, worded } from "../../job/advice.ts";
import { definitionOf } from "../../job/column-types.ts";
import type { Finding } from "../../job/diagnostics.ts";
import { present } from "../../job/diagnostics.ts";
import type { Settings } from "../../job/settings.ts";
import type { JudgedColumn } from "../../schema/facts.ts";
import { areAllTimes, conflictIn, hasAll, ORDERS } from "../../schema/times.ts";
import { showExample, typeSetting } from "../../schema/wording.ts";
import { aboutColumn, firstFew } from "./columns.ts";

const WHICH_CENTURY = [
  give`${{ century: 1900 }} for the 1900s`,
  give`${{ century: 2000 }} for the 2000s`,
  give`another first year, such as ${{ century: 1950 }} for 1950 to 2049`,
];

/** About a column of times among which one other token stands, such as `0000-00-00`. */
function placeholderWarning({ column, facts }: JudgedColumn): Finding | false {
  const cell = exampleOf(facts, detail.NOT_TIME);
  const hasTimes = (facts.details & (detail.WITH_ZONE | detail.WITHOUT_ZONE)) !== 0;
  if (!hasTimes || !facts.hasOneNonTime || cell === undefined) return false;
  const advice = [
    cell.text.length < EXAMPLE_CHARACTERS && give`${{ nulls: [cell.text.trim()] }} if it means a missing time`,
    give`${typeSetting(column, "text")} to confirm`,
  ];
  return aboutColumn(
    "stray-cells",
    column,
    `stayed text because of ${showExample(cell)}, which is no time`,
    advice,
    cell,
  );
}

function whyText({ column, facts }: JudgedColumn, lacksCentury: boolean): Finding | false {
  const conflict = conflictIn(facts);
  if (conflict) {
    // `compact` alone skips no row.
    const asTime = typeSetting(column, hasAll(facts, detail.WITH_CLOCK) ? "timestamp" : "date");
    const withType = ({ words, remedies }: Advice): Advice =>
      worded(`${words}, and give ${flagsFor(asTime)}`, ...remedies.map((remedy) => ({ ...remedy, ...asTime })));
    const advice = conflict.advice.map((each) => (hasAll(facts, ORDERS) && each.followsGive ? withType(each) : each));
    return aboutColumn("times-in-conflict", column, `stayed text, since it ${conflict.why}`, advice);
  }
  const cell = exampleOf(facts, detail.TWO_DIGIT_YEAR);
  const text = `stayed text, since ${showExample(cell)} has no century`;
  return lacksCentury && aboutColumn("two-digit-years", column, text, WHICH_CENTURY, cell);
}

function findingsOn(judged: JudgedColumn, { century }: Settings): (Finding | false)[] {
  const { column, type, facts } = judged;
  if (!areAllTimes(facts)) return [placeholderWarning(judged)];
  const lacksCentury = century === undefined && hasAll(facts, detail.TWO_DIGIT_YEAR);
  if (definitionOf(type).kind !== "time") return [whyText(judged, lacksCentury)];
  const cell = exampleOf(facts, detail.TWO_DIGIT_YEAR);
  const assumed = `has years of two digits, as in ${showExample(cell)}; the last field of each date was read as a year from 1969 to 2068`;
  const advice = [...WHICH_CENTURY.slice(0, 2), give`${{ century: detail.USUAL_CENTURY }} to confirm`];
  return [
    lacksCentury && aboutColumn("century-assumed", column, assumed, advice, cell),
    hasAll(facts, detail.SHIFTED) &&
      aboutColumn("times-shifted", column, "has times with offsets, which are stored in UTC", []),
  ];
}

export function timeFindings(columns: readonly JudgedColumn[], settings: Settings): Finding[] {
  const findings = present(columns.flatMap((column) => findingsOn(column, settings)));
  return firstFew(findings.map((found) => [found.code, found]));
}
