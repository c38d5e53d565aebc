// What a whole column that was asked to be numbers must agree on: the mark that groups thousands, and its sign.
import { OPEN_GROUPS, OTHER_UNIT, POINT_GROUPS, SEVERAL_TOKENS, WITH_UNIT } from "../input/cells/details.ts";
import { exampleOf } from "../input/cells/facts.ts";
import { COMMA, POINT, POINT_OR_GROUP } from "../input/cells/traits.ts";
import { act, give, type MaybeAdvice, refusal } from "../job/advice.ts";
import { isFloat } from "../job/column-types.ts";
import { excerpt, printable } from "../job/text.ts";
import type { MarkHints } from "./doubts.ts";
import type { TableColumnFacts } from "./facts.ts";
import type { SchemaColumn } from "./schema.ts";
import { showExample, showName, typeSetting } from "./wording.ts";

/** Where these are written, the comma groups thousands. */
const UNITS_WITH_POINTS = /^[$£¥₹]$/;
const SIGN = /^(%|\p{Lu}*\p{Sc})$/u;

function unitIn({ unit }: TableColumnFacts): string | undefined {
  if (unit <= SEVERAL_TOKENS) return undefined;
  return Buffer.from(Uint32Array.of(unit).buffer).toString().replaceAll("\0", "");
}

/** The detail of a cell whose groups the column does not confirm, or 0. */
function doubtfulGroups({ type }: SchemaColumn, facts: TableColumnFacts, marks: MarkHints | undefined): number {
  const { traits, details } = facts;
  if (details & POINT_GROUPS && (traits & (POINT | POINT_OR_GROUP) || details & OPEN_GROUPS)) return POINT_GROUPS;
  const unit = unitIn(facts);
  const mayHaveCommas = marks?.hasSemicolons || marks?.hasDecimalCommas || traits & COMMA;
  const hasPointUnit = UNITS_WITH_POINTS.test(unit ?? "") && !mayHaveCommas;
  // Money seldom has three places, so `€1.234` may be a thousand and more.
  const isMoney = unit !== undefined && unit !== "%";
  if (isMoney && !hasPointUnit && (traits & (POINT | POINT_OR_GROUP)) === POINT_OR_GROUP) return WITH_UNIT;
  const isConfirmed = traits & POINT || hasPointUnit || (!isFloat(type) && !mayHaveCommas);
  return isConfirmed && !(traits & COMMA) ? 0 : details & OPEN_GROUPS;
}

/** The column, with the sign of its cells as its unit. Throws if the cells do not agree with each other or with a schema. */
export function withUnit(column: SchemaColumn, facts: TableColumnFacts, marks: MarkHints | undefined): SchemaColumn {
  const show = (detail: number): string => showExample(exampleOf(facts, detail));
  const refuse = (why: string, detail: number, advice: MaybeAdvice): Error => {
    const asText = column.matrix === undefined && act`give ${typeSetting(column, "text")}`;
    return refusal("input", `column ${showName(column)} ${why}`, [...advice, asText], exampleOf(facts, detail)?.line);
  };
  const doubtful = column.requestedType !== "number" && doubtfulGroups(column, facts, marks);
  if (doubtful)
    throw refuse(`does not show which mark groups thousands in cells like ${show(doubtful)}`, doubtful, [
      give`${{ decimal: "." }} if the point is the decimal mark`,
      give`${{ decimal: "," }} if the comma is`,
    ]);
  const unit = unitIn(facts);
  const mend = act`write all its cells with one sign`;
  if (facts.unit !== 0 && unit === undefined) {
    const other = exampleOf(facts, OTHER_UNIT) ? show(OTHER_UNIT) : "a later cell";
    throw refuse(`has one sign in ${show(WITH_UNIT)}, and another in ${other}`, OTHER_UNIT, [mend]);
  }
  const { sign = "any", unit: declared } = column;
  if (unit !== undefined && sign !== "any" && unit !== declared) {
    const expected = declared === undefined ? "gives it no unit" : `gives it the unit ${excerpt(declared)}`;
    throw refuse(`has ${show(WITH_UNIT)}, but the schema ${expected}`, WITH_UNIT, [
      act`write its cells as the schema says`,
      act`give its field "unit": ${JSON.stringify(unit)} if every file is in that unit`,
    ]);
  }
  const kept = unit ?? declared;
  if (kept === undefined) return column;
  const { plainInput } = facts;
  // Beside `12%`, a plain `0.12` may mean the same. Accounts often have a currency's sign in only some rows of a file.
  const hasPlainNumbers = kept === "%" ? facts.spellings !== 0 : SIGN.test(kept) && plainInput !== undefined;
  if (!hasPlainNumbers || sign === "unit-or-none") return { ...column, unit: kept };
  const place = plainInput === undefined ? "" : ` in ${printable(plainInput)}`;
  const why =
    unit === undefined
      ? `has plain numbers${place}, but the schema gives it the unit ${excerpt(kept)}`
      : unit === "%"
        ? `has percentages such as ${show(WITH_UNIT)}, and also plain numbers${place}`
        : `has amounts such as ${show(WITH_UNIT)}, but only plain numbers${place}`;
  throw refuse(why, WITH_UNIT, [
    mend,
    act`give its field in a schema "unit": ${JSON.stringify(kept)} and "bareNumber": true if the plain numbers are in that unit`,
  ]);
}
