// The warnings and notes about a table that converted, from what all its shards found.

import type { Categories, TypedColumn } from "../../encodings/encoding.ts";
import { type JudgedColumn, showName, summarize } from "../../input/cells/column-messages.ts";
import { hasDecimalCommas, isDoubtful, isTooWide } from "../../input/cells/inference.ts";
import { hasPairs, lossesOf } from "../../input/cells/losses.ts";
import { COMMA, POINT, POINT_OR_GROUP } from "../../input/cells/traits.ts";
import { type ColumnType, TYPES } from "../../job/column-types.ts";
import type { DialectReport, TableReport } from "../../job/report.ts";
import { required } from "../../job/required.ts";
import { gzipLevelOf } from "../../job/settings.ts";
import { counted, printable } from "../../job/text.ts";
import type { TableColumnFacts } from "../columns/column-facts.ts";
import { timeNotes } from "../columns/times.ts";
import { sparseNotes } from "../layout/matrices.ts";
import type { InputTable, Plan } from "../plan/plan.ts";
import { type ConfirmedShard, total } from "../settle/chain.ts";
import { anndataWarnings } from "./anndata-warnings.ts";
import { rowNotes, rowWarnings } from "./row-warnings.ts";
import { strayWarnings } from "./stray-warnings.ts";

/** A plan with the results of its shards, once all of them are confirmed. */
export interface Settled {
  readonly plan: Plan;
  /** By table. */
  readonly confirmed: readonly (readonly ConfirmedShard[])[];
  /** By column. */
  readonly facts: readonly TableColumnFacts[];
  readonly types: readonly ColumnType[];
  /** By column, for those whose distinct values were counted and are few enough. */
  readonly categories: ReadonlyMap<number, Categories>;
}

export interface SettledColumn extends JudgedColumn {
  readonly facts: TableColumnFacts;
}

type Messages = Pick<TableReport, "warnings" | "notes">;

const WIDE_TABLE = 500;

export function dialectOf(
  { syntax, byteFormat, names, skippedLines, sampleHasQuotes, headerLines, hasRule, footer, repeats }: InputTable,
  confirmed: readonly ConfirmedShard[],
): DialectReport {
  const rowsHaveQuotes = total(confirmed, "rowsWithQuotes") > 0;
  const [skippedHeaders, skippedMarks] = [
    repeats?.areSkipped ? total(confirmed, "headerRepeats") : 0,
    total(confirmed, "marks"),
  ];
  return {
    ...byteFormat,
    delimiter: syntax.delimiter,
    newline: syntax.newline === "\n" ? "lf" : "cr",
    quotes: syntax.quotes !== "trial" ? syntax.quotes : rowsHaveQuotes || sampleHasQuotes ? "csv" : "none",
    ...(syntax.quoteChar !== undefined && { quoteChar: syntax.quoteChar }),
    escapes: syntax.escapes || "none",
    ...(syntax.skipsInitialSpace && { skipInitialSpace: true }),
    ...(syntax.hasTrailingDelimiter && { trailingDelimiter: true }),
    ...(skippedHeaders > 0 && { skippedHeaders }),
    ...(skippedMarks > 0 && { skippedMarks }),
    ...(syntax.comment !== undefined && { comment: syntax.comment }),
    header: names !== undefined,
    skippedLines,
    ...((hasRule || headerLines.length > 0) && { headerLines: 1 + (hasRule ? 1 : headerLines.length) }),
    ...(footer && footer.bytes > 0 && { footerLines: footer.lines }),
  };
}

function columnMessages({ settings, tables }: Plan, columns: readonly SettledColumn[]): Messages {
  const traits = columns.map(({ facts }) => facts.traits);
  const hasCommas = hasDecimalCommas(traits);
  const aboutColumns = (
    applies: (traits: number, isText: boolean, column: SettledColumn) => boolean,
    say: (columns: string) => string,
  ): string[] => {
    const names = columns
      .filter((column) => applies(column.facts.traits, TYPES[column.type].kind === "text", column))
      .map(({ column }) => showName(column));
    const more = names.length > 3 ? ` and ${names.length - 3} more` : "";
    return names.length === 0
      ? []
      : [say(`${names.length === 1 ? "column" : "columns"} ${names.slice(0, 3).join(", ")}${more}`)];
  };
  const decimal = "give --decimal . or --decimal , to say which is the decimal mark";
  const mayGroupWithPoints = tables.some(({ syntax, hints }) => syntax.delimiter === ";" || hints.hasDecimalCommas);
  const numbers = columns.filter(({ type }) => TYPES[type].kind === "integer" || TYPES[type].kind === "float").length;
  const decimalCommas = aboutColumns(
    // Pairs have a warning of their own.
    (own, isText, { facts }) => !isText && (own & COMMA) !== 0 && !hasPairs(facts),
    (names) =>
      `commas in ${names} were read as decimal marks; give --decimal . if they are not, or --decimal , to confirm`,
  );
  // Beside decimal points, or lists such as `255,0,0`, a cell such as `0,35` may well be a list of two.
  const commasMayList = traits.some((own) => own & POINT) || tables.some(({ hints }) => hints.hasNumberLists);
  return {
    warnings: [
      ...(commasMayList ? decimalCommas : []),
      ...aboutColumns(
        (own, isText) => isText && isDoubtful(own, hasCommas),
        (names) => `${names} stayed text, since a point, comma or space in the numbers may group thousands; ${decimal}`,
      ),
      ...aboutColumns(
        (own, isText) =>
          !isText &&
          (isDoubtful(own, hasCommas) || (mayGroupWithPoints && (own & (POINT | POINT_OR_GROUP)) === POINT_OR_GROUP)),
        (names) =>
          `in ${names}, a number such as 1.234 was read as a fraction, but its point may group thousands; ${decimal}`,
      ),
      ...(gzipLevelOf(settings) > 0 &&
      !settings.anndata &&
      columns.some(({ column, type }) => column.strings === "vlen" && type === "text")
        ? ["HDF5 cannot compress variable-length text, so it is stored as it is; give --strings packed to compress it"]
        : []),
    ],
    notes: [
      ...(commasMayList ? [] : decimalCommas),
      ...aboutColumns(
        (own, isText) => isText && isTooWide(own),
        (names) =>
          `${names} stayed text, since float64 would round some integers; give --type NAME=float64 to allow that`,
      ),
      ...(numbers >= WIDE_TABLE && !settings.matrix?.length && !settings.anndata
        ? [
            `with ${counted(numbers, "column")} of numbers, rows read far faster from one 2-D dataset; see --matrix and --anndata`,
          ]
        : []),
    ],
  };
}

/** @param stored the columns as the output holds them */
export function messagesAbout(settled: Settled, stored: readonly TypedColumn[]): Messages {
  const { tables } = settled.plan;
  const named = (table: InputTable, messages: readonly string[]): string[] =>
    messages.map((text) => (tables.length > 1 ? `${printable(table.name)}: ${text}` : text));
  const { plan, facts, types } = settled;
  const rows = total(settled.confirmed.flat(), "rows");
  const judged = plan.columns.map((column, index) => ({
    column,
    type: required(types[index], "a column's type"),
    facts: required(facts[index], "a column's facts"),
  }));
  const columns = columnMessages(plan, judged);
  return {
    warnings: [
      ...tables.flatMap((table, index) =>
        named(table, [...table.warnings, ...rowWarnings(table, settled.confirmed[index] ?? [], settled.plan.settings)]),
      ),
      ...columns.warnings,
      ...summarize(judged.flatMap((column) => lossesOf(column, plan.settings))),
      ...strayWarnings(plan, judged, rows),
      ...anndataWarnings(plan, judged, stored, rows),
    ],
    notes: [
      ...tables.flatMap((table, index) =>
        named(table, [...table.notes, ...rowNotes(table, settled.confirmed[index] ?? [])]),
      ),
      ...columns.notes,
      ...summarize(judged.flatMap(timeNotes)),
      ...sparseNotes(stored, total(settled.confirmed.flat(), "rows"), settled.plan.settings),
    ],
  };
}
