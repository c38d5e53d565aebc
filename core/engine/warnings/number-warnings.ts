// What there is to say about columns of numbers: marks that can be read in two ways, and what a type loses.

import type { ColumnFacts } from "../../input/cells/facts.ts";
import { exampleOf } from "../../input/cells/facts.ts";
import { hasDecimalCommas, isDoubtful, isTooWide } from "../../input/cells/inference.ts";
import { COMMA, POINT } from "../../input/cells/traits.ts";
import type { Advice } from "../../job/advice.ts";
import { act, give, worded } from "../../job/advice.ts";
import type { DiagnosticCode } from "../../job/codes.ts";
import { isText, TYPES } from "../../job/column-types.ts";
import type { Finding } from "../../job/diagnostics.ts";
import type { Settings } from "../../job/settings.ts";
import type { JudgedColumn } from "../../schema/facts.ts";
import { hasPairs } from "../../schema/losses.ts";
import { retyped } from "../../schema/request.ts";
import type { Loss } from "../../schema/schema.ts";
import { showExample, typeSetting } from "../../schema/wording.ts";
import type { Plan } from "../plan/plan.ts";
import { aboutColumn, aboutColumns, firstFew } from "./columns.ts";

const WHICH_MARK = give`${{ decimal: "." }} or ${{ decimal: "," }} to say which is the decimal mark`;

/** About decimal marks and the marks that group thousands. */
export function markFindings({ tables }: Plan, columns: readonly JudgedColumn[]): Finding[] {
  const traits = columns.map(({ facts }) => facts.traits);
  const hasCommas = hasDecimalCommas(traits);
  const [texts, others] = [columns.filter(({ type }) => isText(type)), columns.filter(({ type }) => !isText(type))];
  const mayGroupWithPoints = tables.some(({ syntax, hints }) => syntax.delimiter === ";" || hints.hasDecimalCommas);
  // Beside decimal points, or lists such as `255,0,0`, a cell such as `0,35` may well be a list of two.
  const commasMayList = traits.some((own) => own & POINT) || tables.some(({ hints }) => hints.hasNumberLists);
  const tooWide = texts.filter(({ facts }) => isTooWide(facts.traits));
  return [
    ...aboutColumns(
      commasMayList ? "possible-lists" : "decimal-commas",
      // Pairs have a warning of their own.
      others.filter(({ facts }) => (facts.traits & COMMA) !== 0 && !hasPairs(facts)),
      (names) => `commas in ${names} were read as decimal marks`,
      [give`${{ decimal: "." }} if they are not`, give`${{ decimal: "," }} to confirm`],
    ),
    ...aboutColumns(
      "doubtful-grouping",
      texts.filter(({ facts }) => isDoubtful(facts.traits, hasCommas)),
      (names) => `${names} stayed text, since a point, comma or space in the numbers may group thousands`,
      [WHICH_MARK],
    ),
    ...aboutColumns(
      "possible-grouping",
      others.filter(({ facts }) => isDoubtful(facts.traits, hasCommas || mayGroupWithPoints)),
      (names) => `in ${names}, a number such as 1.234 was read as a fraction, but its point may group thousands`,
      [WHICH_MARK],
    ),
    ...aboutColumns(
      "integers-too-wide",
      tooWide,
      (names) => `${names} stayed text, since float64 would round some integers`,
      [
        worded("--type NAME=float64 to allow that", {
          types: Object.fromEntries(tooWide.map(({ column }) => [column.name, "float64"])),
        }),
      ],
    ),
  ];
}

const LOSSES: Readonly<Record<Loss["kind"], readonly [code: DiagnosticCode, what: string]>> = {
  digits: ["digits-lost", "has more digits than float64 keeps"],
  pair: ["possible-lists", "may be a pair of numbers, and loses its last 0 as a decimal"],
  "closing zero": ["possible-codes", "may be a code, and as a number cannot be told from one without the last 0"],
  plus: ["possible-codes", "may be a phone number, and loses its +"],
  exponent: ["possible-codes", "may be a code, but was read as a power of ten"],
  underflow: ["became-zero", "became 0"],
  integer: ["integer-rounded", "became another integer"],
};

function adviceOnInferredType({ column, type, facts }: JudgedColumn<ColumnFacts>, settings: Settings): Advice[] {
  if (column.matrix !== undefined) {
    const confirm = worded("--matrix with :float64", ...retyped(column, "float64", settings));
    return [act`leave the column out of --matrix and give it --type NAME=text`, act`end ${confirm} to confirm`];
  }
  const asText = typeSetting(column, "text");
  return hasPairs(facts)
    ? [give`${asText} or ${{ decimal: "." }} to keep the cells as written`, give`${{ decimal: "," }} to confirm`]
    : [give`${asText} to keep the cells as written`, give`${typeSetting(column, type)} to confirm`];
}

function adviceOnRequestedType({ column, type }: JudgedColumn<ColumnFacts>, settings: Settings): Advice[] {
  const wider = TYPES[type].narrow ? "float64" : "text";
  const flag =
    column.matrix === undefined
      ? typeSetting(column, wider)
      : worded("--matrix a wider type", ...retyped(column, wider, settings));
  return [give`${flag} if that matters`];
}

export function lossWarnings(columns: readonly JudgedColumn<ColumnFacts>[], settings: Settings): Finding[] {
  const warnings = columns.flatMap((judged) => {
    const { column, type, facts, losses = [] } = judged;
    const isInferred = (column.requestedType ?? "number") === "number";
    return losses.map(({ kind, detail }) => {
      const [[code, what], cell] = [LOSSES[kind], exampleOf(facts, detail)];
      const text = `is stored as ${type}, ${isInferred ? "but" : "in which"} ${showExample(cell)} ${what}`;
      const advice = (isInferred ? adviceOnInferredType : adviceOnRequestedType)(judged, settings);
      return [kind, aboutColumn(code, column, text, advice, cell)] as const;
    });
  });
  return firstFew(warnings);
}
