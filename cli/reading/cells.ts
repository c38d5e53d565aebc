import { type ColumnType, definitionOf, isFloat } from "../../core/job/column-types.ts";
import { replaceEach } from "../../core/job/text.ts";

export type Cell = string | boolean | number | bigint;

/** The shortest text that reads back as this float64, and never as an integer. */
function floatText(value: number): string {
  if (Number.isNaN(value)) return "NaN";
  if (!Number.isFinite(value)) return value > 0 ? "Inf" : "-Inf";
  const text = Object.is(value, -0) ? "-0" : String(value);
  return Number.isInteger(value) && !text.includes("e") ? `${text}.0` : text;
}

/** A cell's exact value as text. A narrow float shows every digit that it has as a float64. */
export function cellText(cell: Cell, type: ColumnType): string {
  if (typeof cell === "number" && isFloat(type)) return floatText(cell);
  // A nullable type's gap.
  return Number.isNaN(cell) ? "NA" : String(cell);
}

/** A cell as a person wants to see it: a narrow float has only the digits that its type can tell apart. */
export function roundedCellText(cell: Cell, type: ColumnType): string {
  const digits = definitionOf(type).narrow?.shownDigits;
  // A list comes as JSON.
  if (typeof cell === "string" && digits !== undefined)
    return replaceEach(cell, /\d+\.\d+(e[-+]\d+)?/g, ([number]) => String(Number(Number(number).toPrecision(digits))));
  return cellText(typeof cell === "number" && digits !== undefined ? Number(cell.toPrecision(digits)) : cell, type);
}
