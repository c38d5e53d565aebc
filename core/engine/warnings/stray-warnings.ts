// Warns of columns that a few cells keep from being numbers, and says what those cells are likely to be.

import {
  LEADING_ZERO,
  MAX_NEAR_NUMBERS,
  STRAY,
  UNDERFLOW,
  WITH_ZONE,
  WITHOUT_ZONE,
} from "../../input/cells/details.ts";
import { EXAMPLE_CHARACTERS, exampleOf } from "../../input/cells/facts.ts";
import { WHOLE } from "../../input/cells/spellings.ts";
import { isChromosome, PLACEHOLDER } from "../../input/cells/strays.ts";
import { skipFooterFrom } from "../../input/errors/remedies.ts";
import type { Advice } from "../../job/advice.ts";
import { act, give } from "../../job/advice.ts";
import type { Finding } from "../../job/diagnostics.ts";
import { finding } from "../../job/diagnostics.ts";
import { required } from "../../job/required.ts";
import { counted, printable } from "../../job/text.ts";
import type { JudgedColumn, PlacedExample, TableColumnFacts } from "../../schema/facts.ts";
import { showExample, typeSetting } from "../../schema/wording.ts";
import type { Plan } from "../plan/plan.ts";
import { aboutColumn, firstFew } from "./columns.ts";

/** The share of a column's filled cells that may be strays, and the share where the first one looks like a placeholder. */
const FEW = 1 / 4;
const FEW_PLACEHOLDERS = 3 / 4;
const RARE = 1 / 200;
/** A footer has this many rows at most. */
const LONGEST_FOOTER = 5;
/** A table has at least this many rows before another can be said to follow it. */
const FEWEST_ROWS = 3;

/** The first stray of a column that holds numbers but for a few. */
export function fewStraysIn({ column, type, facts }: JudgedColumn, rows: number): PlacedExample | undefined {
  const stray = exampleOf(facts, STRAY);
  const isPlainlyText =
    facts.details & (LEADING_ZERO | WITH_ZONE | WITHOUT_ZONE) || facts.nearNumbers > MAX_NEAR_NUMBERS;
  if (stray === undefined || type !== "text" || column.requestedType !== undefined || isPlainlyText) return undefined;
  const [filled, share] = [rows - facts.gaps, PLACEHOLDER.test(stray.text) ? FEW_PLACEHOLDERS : FEW];
  // One token among numbers is a placeholder, however common it is.
  const isFew = facts.strays <= share * filled || (facts.hasOneStray && facts.strays > 1 && facts.strays < filled);
  return isFew && !isChromosome(column.name, stray.text) ? stray : undefined;
}

/** The row on which all the columns that have held numbers so far turn to text at once, if there are several. */
function turningRow(columns: readonly JudgedColumn[]): PlacedExample | undefined {
  const inferred = columns.filter(({ column }) => column.requestedType === undefined);
  if (inferred.some(({ type }) => type !== "text")) return undefined;
  const turns = inferred
    .flatMap(({ facts }) => exampleOf(facts, STRAY) ?? [])
    .filter(({ filledBefore }) => filledBefore > 0);
  const [first] = turns;
  if (first === undefined || turns.length < 2 || first.rowsBefore < FEWEST_ROWS) return undefined;
  const isTogether = turns.every(
    ({ table, line, text }) => table === first.table && line === first.line && !PLACEHOLDER.test(text),
  );
  return isTogether ? first : undefined;
}

/** The `--skip-footer` that drops a cell's line and all after it. */
function skipFooterAt({ table, line }: PlacedExample, tables: Plan["tables"], purpose: string): Advice | false {
  const caveat = tables.length > 1 ? "(which cuts as many lines off every part) " : "";
  return skipFooterFrom(line, required(tables[table], "an example's table"), caveat + purpose);
}

/** Whether a stray such as `16a` or `B12` stands among whole numbers, and is too common there to be a slip. */
function isCodeAmongCodes({ text }: PlacedExample, facts: TableColumnFacts, rows: number): boolean {
  const isSlip = facts.hasOneStray && facts.strays < RARE * rows;
  return !isSlip && (facts.spellings & ~WHOLE) === 0 && /^(\d+-?\p{L}\d*|\p{L}{1,3}-?\d+\p{L}?)$/u.test(text.trim());
}

/** Whether a column's strays are all in the lines that the sniffer's own warning calls more of the header. */
function areInSuspectedHeader({ table, line }: PlacedExample, strays: number, tables: Plan["tables"]): boolean {
  const suspected = required(tables[table], "an example's table").hints.suspectedHeader;
  if (suspected === undefined) return false;
  // The other parts of a merge are likely to have the same lines.
  return line - suspected.line + Math.ceil(strays / tables.length) <= suspected.rows;
}

function adviceOn(stray: PlacedExample, facts: TableColumnFacts, tables: Plan["tables"]): Advice | false {
  const { text, rowsAfter, rowsBefore } = stray;
  const asNull = give`${{ nulls: [text.trim()] }} if it means a missing number`;
  const canBeNull = text.length < EXAMPLE_CHARACTERS && printable(text) === text;
  if (PLACEHOLDER.test(text) && canBeNull) return asNull;
  const { isLimited } = required(tables[stray.table], "an example's table");
  // A cell such as `<0.01` or `(2.35)` belongs to a row, even at the very end.
  const isOddNumber = /\p{N}/u.test(text) && !/\p{L}{2}/u.test(text);
  if (!isLimited && !isOddNumber && rowsAfter < LONGEST_FOOTER && rowsBefore > rowsAfter)
    return skipFooterAt(stray, tables, "if the table ends above that line");
  const isRepeated = facts.strays > 1 && facts.hasOneStray && canBeNull && !isOddNumber;
  return isRepeated ? asNull : act`mend such cells`;
}

function whyText(settled: JudgedColumn, rows: number, tables: Plan["tables"], secondTableLine?: number): Finding[] {
  const { column, type, facts } = settled;
  const confirm = (): Advice => give`${typeSetting(column, "text")} to confirm`;
  const stray = fewStraysIn(settled, rows);
  const isToldOf = (first: PlacedExample): boolean =>
    (first.line === secondTableLine && facts.strays === 1) || areInSuspectedHeader(first, facts.strays, tables);
  if (stray && !isToldOf(stray)) {
    const others = facts.strays > 1 ? ` and ${counted(facts.strays - 1, "other cell")}` : "";
    const text = `stayed text because of ${showExample(stray)}${others}`;
    if (isCodeAmongCodes(stray, facts, rows))
      return [aboutColumn("codes-among-numbers", column, text, [confirm()], stray)];
    return [aboutColumn("stray-cells", column, text, [adviceOn(stray, facts, tables), confirm()], stray)];
  }
  if (type !== "text" || (facts.details & (UNDERFLOW | STRAY)) !== UNDERFLOW) return [];
  const tiny = exampleOf(facts, UNDERFLOW);
  const text = `stayed text because ${showExample(tiny)} is too small for float64`;
  const advice = [give`${typeSetting(column, "float64")} to store such values as 0`, confirm()];
  return [aboutColumn("too-small-for-float64", column, text, advice, tiny)];
}

export function strayWarnings({ tables }: Plan, columns: readonly JudgedColumn[], rows: number): Finding[] {
  const turn = turningRow(columns);
  const isSecondTable = turn !== undefined && turn.rowsAfter > 0;
  const found = columns.flatMap((column) => whyText(column, rows, tables, isSecondTable ? turn.line : undefined));
  const others = firstFew(found.map((each) => [each.code, each]));
  if (!isSecondTable) return others;
  const cause = `${showExample(turn)} seems to start a second table or a footer, so every column stayed text`;
  const advice = [act`split the file there`, skipFooterAt(turn, tables, "to keep only the rows above")];
  return [finding("second-table", cause, advice, { line: turn.line, source: turn.input }), ...others];
}
