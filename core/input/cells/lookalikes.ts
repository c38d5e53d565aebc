// Tells from a column's opening cells that it looks like a type which is read only when it is asked for.
import type { ColumnType, ElementType } from "../../job/column-types.ts";
import { type CellValue, couldBeNumber, readCellAs, type ValueRules, withoutPadding } from "./cell.ts";
import { readList } from "./list.ts";
import { INTEGER } from "./traits.ts";

const BOOLEAN_PAIRS = [/^(yes|no)$/i, /^[tf]$/i, /^[yn]$/i];
const TIME_NAME = /time|epoch|(^|[^a-z])(ts|date|at|created|updated|modified)($|[^a-z])/i;
const SURE_COUNT = /^1\d{9}(\d{3}){0,3}(\.\d+)?$/;
/** Judging a list takes long, so only about this much of a column's text is judged. */
const JUDGED_CHARACTERS = 8192;
const FEWEST_CELLS = 3;

function isBoolean(cells: readonly string[]): boolean {
  const pair = BOOLEAN_PAIRS.find((each) => cells.every((cell) => each.test(cell)));
  return pair !== undefined && new Set(cells.map((cell) => cell.toLowerCase())).size === 2;
}

function areAmounts(cells: readonly string[], rules: ValueRules): boolean {
  const isAmount = (cell: string): boolean => readCellAs(cell, "float64", rules) !== undefined;
  return cells.some((cell) => /[\p{Sc}%]|^\(.*[.,]/u.test(cell)) && cells.every(isAmount);
}

/** Whether the number is a float32 as some program prints one: in full, or with no more digits than one needs. */
function isFloat32({ float }: CellValue): boolean {
  const narrow = Math.fround(float);
  return Object.is(narrow, float) || [6, 7, 8, 9].some((digits) => Number(narrow.toPrecision(digits)) === float);
}

function elementTypeFor(elements: readonly CellValue[]): Exclude<ElementType, "text"> {
  if (elements.some(({ traits }) => !(traits & INTEGER))) return elements.every(isFloat32) ? "float32" : "float64";
  return elements.every(({ float }) => Math.abs(float) < 2 ** 31) ? "int32" : "int64";
}

function elementsOf(cells: readonly string[], type: ColumnType, rules: ValueRules) {
  const lists: (readonly (string | CellValue)[])[] = [];
  let judged = 0;
  for (const cell of cells) {
    const list = readList(cell, type, rules, "comma");
    if (list.is !== "list") return undefined;
    judged += cell.length;
    if (lists.push(list.elements) >= FEWEST_CELLS && judged > JUDGED_CHARACTERS) break;
  }
  return lists.some(({ length }) => length > 1) ? lists : undefined;
}

function listType(cells: readonly string[], rules: ValueRules): ColumnType | undefined {
  const inBrackets = cells.every((cell) => /^[[{]/.test(cell));
  // Without brackets, a number in groups, a telephone number or a pair such as `1,3` is as likely.
  const isBare =
    cells.every((cell) => /^[-\d]/.test(cell)) &&
    cells.some((cell) => /[ ,][-\d].*[ ,][-\d]/.test(cell) && !couldBeNumber(cell));
  const hasCodes = cells.some((cell) => /(^|[[{ ,])0\d/.test(cell));
  const lists = (inBrackets || isBare) && !hasCodes ? elementsOf(cells, "list<float64>", rules) : undefined;
  if (lists === undefined) return inBrackets && elementsOf(cells, "list<text>", rules) ? "list<text>" : undefined;
  const element = elementTypeFor(lists.flat().filter((each) => typeof each !== "string"));
  const [length = 0, ...others] = new Set(lists.map((list) => list.length));
  return others.length === 0 && lists.length > 1 && element.startsWith("float")
    ? `${element}[${length}]`
    : `list<${element}>`;
}

export function lookalikeOf(name: string, written: readonly string[], rules: ValueRules): ColumnType | undefined {
  const cells = written.map(withoutPadding).filter((cell) => !rules.nulls.has(cell));
  if (cells.length === 0) return undefined;
  if (isBoolean(cells)) return cells.length < written.length ? "nullable-bool" : "bool";
  if (TIME_NAME.test(name) && cells.every((cell) => SURE_COUNT.test(cell))) return "timestamp";
  return areAmounts(cells, rules) ? "float64" : listType(cells, rules);
}
