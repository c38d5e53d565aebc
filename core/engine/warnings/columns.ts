// Findings about columns. A wide table may have thousands that are alike, so only a few are shown.

import type { Example } from "../../input/cells/facts.ts";
import type { MaybeAdvice } from "../../job/advice.ts";
import type { DiagnosticCode } from "../../job/codes.ts";
import type { Finding } from "../../job/diagnostics.ts";
import { finding } from "../../job/diagnostics.ts";
import { groupedBy } from "../../job/lists.ts";
import type { JudgedColumn } from "../../schema/facts.ts";
import type { Column } from "../../schema/schema.ts";
import { showName } from "../../schema/wording.ts";

const SHOWN_COLUMNS = 3;

/**
 * @param text completes a sentence that starts with the column's name
 * @param cell the cell that shows it
 */
export function aboutColumn(
  code: DiagnosticCode,
  column: Column,
  text: string,
  advice: MaybeAdvice,
  cell?: Example,
): Finding {
  return finding(code, `column ${showName(column)} ${text}`, advice, {
    column: column.name,
    line: cell?.line,
    source: cell?.input,
  });
}

/** The first few findings of each kind. The last that is kept counts the others. */
export function firstFew(findings: readonly (readonly [kind: string, found: Finding])[]): Finding[] {
  return [...groupedBy(findings, ([kind]) => kind).values()].flatMap((own) => {
    const moreColumns = own.length - SHOWN_COLUMNS;
    const shown = own.slice(0, SHOWN_COLUMNS);
    return shown.map(([, found], at) =>
      moreColumns > 0 && at === SHOWN_COLUMNS - 1 ? { ...found, moreColumns } : found,
    );
  });
}

/** One finding for all these columns, or none if there are none. `say` is given words such as `columns “a”, “b”`. */
export function aboutColumns(
  code: DiagnosticCode,
  columns: readonly JudgedColumn[],
  say: (columns: string) => string,
  advice: MaybeAdvice,
): Finding[] {
  const [first, second] = columns;
  if (first === undefined) return [];
  const names = columns.slice(0, SHOWN_COLUMNS).map(({ column }) => showName(column));
  const more = columns.length > SHOWN_COLUMNS ? ` and ${columns.length - SHOWN_COLUMNS} more` : "";
  const cause = say(`${second ? "columns" : "column"} ${names.join(", ")}${more}`);
  return [finding(code, cause, advice, second ? {} : { column: first.column.name })];
}
