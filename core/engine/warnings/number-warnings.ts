// What there is to say about columns of numbers: marks that can be read in two ways, and what a type loses.

import { CLOSING_ZERO, CODE_LIKE, OTHER_FORM, ROUNDED } from "../../input/cells/details.ts";
import type { ColumnFacts, Example } from "../../input/cells/facts.ts";
import { exampleOf } from "../../input/cells/facts.ts";
import { isTooWide, typeOf } from "../../input/cells/inference.ts";
import { COMMA, FRACTION, POINT, POINT_OR_GROUP } from "../../input/cells/traits.ts";
import type { Advice } from "../../job/advice.ts";
import { act, give, worded } from "../../job/advice.ts";
import type { DiagnosticCode } from "../../job/codes.ts";
import { type ColumnType, definitionOf, isText } from "../../job/column-types.ts";
import type { Finding } from "../../job/diagnostics.ts";
import type { Settings } from "../../job/settings.ts";
import type { JudgedColumn } from "../../schema/facts.ts";
import { retyped } from "../../schema/request.ts";
import type { Doubt, Loss } from "../../schema/schema.ts";
import { showExample, typeSetting } from "../../schema/wording.ts";
import { aboutColumn, aboutColumns, firstFew } from "./columns.ts";

const WHICH_MARK = [
  give`${{ decimal: "." }} if the point is the decimal mark`,
  give`${{ decimal: "," }} if the comma is`,
];

/** Advice to give all these columns one type. */
function typeForAll(columns: readonly JudgedColumn[], type: ColumnType): Advice {
  const types = Object.fromEntries(
    columns.flatMap(({ column }) => Object.entries(typeSetting(column, type).types ?? {})),
  );
  return columns.length === 1 ? give`${{ types }}` : worded(`--type NAME=${type} for each`, { types });
}

/** About decimal marks and the marks that group thousands. */
export function markFindings(columns: readonly JudgedColumn[]): Finding[] {
  const [texts, others] = [columns.filter(({ type }) => isText(type)), columns.filter(({ type }) => !isText(type))];
  const doubting = (wanted: Doubt, among: readonly JudgedColumn[]) => among.filter(({ doubt }) => doubt === wanted);
  const [lists, grouped] = [doubting("lists", texts), doubting("grouping", texts)];
  const mixed = grouped.filter(
    ({ facts }) => facts.traits & COMMA && facts.traits & POINT && !(facts.traits & POINT_OR_GROUP),
  );
  const whole = grouped.filter(({ facts }) => !(facts.traits & FRACTION));
  const tooWide = texts.filter(({ facts, doubt }) => doubt === undefined && isTooWide(facts.traits));
  return [
    ...aboutColumns(
      "decimal-commas",
      others.filter(({ facts }) => (facts.traits & COMMA) !== 0),
      (names) => `commas in ${names} were read as decimal marks`,
      [give`${{ decimal: "." }} if they are not`, give`${{ decimal: "," }} to confirm`],
    ),
    ...aboutColumns(
      "possible-lists",
      lists,
      (names) => `${names} stayed text, since a cell such as 1,3 may be a list`,
      [give`${{ decimal: "," }} if the commas are decimal marks`, give`${typeForAll(lists, "text")} to confirm`],
    ),
    ...aboutColumns(
      "doubtful-grouping",
      grouped,
      (names) => `${names} stayed text, since a point, comma or space in the numbers may group thousands`,
      [
        ...WHICH_MARK,
        mixed.length > 0 && give`${typeForAll(mixed, "float64")} if both are decimal marks`,
        whole.length > 0 && give`${typeForAll(whole, "list<int32>")} if they are lists`,
      ],
    ),
    ...aboutColumns(
      "possible-grouping",
      doubting("grouping", others),
      (names) => `in ${names}, a number such as 1.234 was read as a fraction, but its point may group thousands`,
      WHICH_MARK,
    ),
    ...aboutColumns(
      "integers-too-wide",
      tooWide,
      (names) => `${names} stayed text, since float64 would round some integers`,
      [give`${typeForAll(tooWide, "float64")} to allow that`],
    ),
  ];
}

/** A cell that shows what a column loses as numbers, and the words that say so. */
export function describeLoss(loss: "codes" | "digits", facts: ColumnFacts): { cell?: Example; words: string } {
  const details = loss === "digits" ? [ROUNDED] : [CODE_LIKE, CLOSING_ZERO, OTHER_FORM];
  const [cell] = details.flatMap((detail) => exampleOf(facts, detail) ?? []);
  const value = Number(cell?.text.replace(",", "."));
  const what =
    loss === "digits"
      ? "has more digits than float64 keeps"
      : `may be a code${Number.isNaN(value) ? "" : `, and as a number cannot be told from ${value}`}`;
  return { ...(cell && { cell }), words: `${showExample(cell)} ${what}` };
}

/** About the columns that stayed text because numbers would not keep all that their cells say. */
export function keptTextWarnings(columns: readonly JudgedColumn[]): Finding[] {
  const warnings = columns.flatMap(({ column, type, facts, doubt }) => {
    if (!isText(type) || (doubt !== "codes" && doubt !== "digits")) return [];
    const { cell, words } = describeLoss(doubt, facts);
    const asNumbers = typeSetting(column, typeOf(facts.traits, "number"));
    const advice = [
      give`${asNumbers} ${doubt === "codes" ? "if they are numbers" : "to round them"}`,
      give`${typeSetting(column, "text")} to confirm`,
    ];
    const code = doubt === "codes" ? "possible-codes" : "too-many-digits";
    return [[code, aboutColumn(code, column, `stayed text, since ${words}`, advice, cell)] as const];
  });
  return firstFew(warnings);
}

const LOSSES: Readonly<Record<Loss["kind"], readonly [code: DiagnosticCode, what: string]>> = {
  digits: ["digits-lost", "has more digits than float64 keeps"],
  underflow: ["became-zero", "became 0"],
  integer: ["integer-rounded", "became another integer"],
};

function adviceOnDigits({ column }: JudgedColumn<ColumnFacts>, settings: Settings): Advice[] {
  if (column.matrix === undefined)
    return [give`${typeSetting(column, "text")} to keep them`, give`${typeSetting(column, "float64")} to confirm`];
  const confirm = worded("--matrix with :float64", ...retyped(column, "float64", settings));
  return [act`leave the column out of --matrix`, act`end ${confirm} to confirm`];
}

function adviceOnRequestedType({ column, type }: JudgedColumn<ColumnFacts>, settings: Settings): Advice[] {
  const { narrow, element, length } = definitionOf(type);
  const wider = !narrow ? "text" : length ? (`float64[${length}]` as const) : element ? "list<float64>" : "float64";
  const flag =
    column.matrix === undefined
      ? typeSetting(column, wider)
      : worded("--matrix a wider type", ...retyped(column, wider, settings));
  return [give`${flag} if that matters`];
}

/** About what the types that were asked for lose. */
export function lossWarnings(columns: readonly JudgedColumn<ColumnFacts>[], settings: Settings): Finding[] {
  const warnings = columns.flatMap((judged) => {
    const { column, type, facts, losses = [] } = judged;
    return losses.map(({ kind, detail }) => {
      const [[code, what], cell] = [LOSSES[kind], exampleOf(facts, detail)];
      const text = `is stored as ${type}, in which ${showExample(cell)} ${what}`;
      const advice = (kind === "digits" ? adviceOnDigits : adviceOnRequestedType)(judged, settings);
      return [kind, aboutColumn(code, column, text, advice, cell)] as const;
    });
  });
  return firstFew(warnings);
}
