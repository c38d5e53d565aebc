// The rule for numbers: a column of no given type becomes numbers only if cells that differ stay different, their digits
// come back, and their marks can be read in only one way. Otherwise it stays text, which loses nothing.
import { ODD_GROUPS, ROUNDED } from "../input/cells/details.ts";
import type { ColumnFacts } from "../input/cells/facts.ts";
import { hasClashingMarks } from "../input/cells/inference.ts";
import { MEASURED, SURE_COMMA, WHOLE } from "../input/cells/spellings.ts";
import { BOOLEAN, COMMA, POINT, POINT_OR_GROUP, TEXT } from "../input/cells/traits.ts";
import type { TableColumnFacts } from "./facts.ts";
import type { Doubt } from "./schema.ts";

/** What a table's delimiter and opening rows say about its marks, in any column, selected or not. */
export interface MarkHints {
  /** Whether semicolons separate its cells, as they do where the comma is the decimal mark. */
  readonly hasSemicolons: boolean;
  readonly hasDecimalCommas: boolean;
  readonly hasNumberLists: boolean;
}

/** What a column's cells would lose as numbers, however its marks are read. */
export function lossAsNumbers({ details, spellings, hasMixedStyles }: ColumnFacts): "digits" | "codes" | undefined {
  if (details & ROUNDED) return "digits";
  return hasMixedStyles && !(spellings & MEASURED) ? "codes" : undefined;
}

type JudgedFacts = ColumnFacts & Pick<TableColumnFacts, "hasUnsureCommas" | "hasOpenGroups">;

const holdsOnlyNumbers = ({ traits }: ColumnFacts): boolean => !(traits & (TEXT | BOOLEAN));

const MAX_CODE_COLUMNS = 100;

/**
 * Whether the columns for anndata's X show together that they are measurements: most, or very many, have mixed styles, as
 * numbers with a fixed count of significant digits do. A matrix never has so many columns of codes.
 */
export function areMeasurements(table: readonly ColumnFacts[]): boolean {
  const numbers = table.filter(holdsOnlyNumbers);
  const mixed = numbers.filter(({ hasMixedStyles }) => hasMixedStyles).length;
  return mixed > Math.max(2, Math.min(numbers.length / 2, MAX_CODE_COLUMNS));
}

/** Returns a function that says why one of these columns, although it holds only numbers, may not be numbers. */
export function doubtFinder(
  table: readonly JudgedFacts[],
  hints: MarkHints | undefined,
): (facts: JudgedFacts) => Doubt | undefined {
  const numbers = table.filter(holdsOnlyNumbers);
  const withCommas = numbers.filter(({ traits }) => (traits & (COMMA | POINT)) === COMMA);
  const hasPoints = numbers.some(({ traits }) => traits & POINT);
  const isSure = ({ spellings, hasUnsureCommas }: JudgedFacts): boolean =>
    (spellings & SURE_COMMA) !== 0 && !hasUnsureCommas;
  // Beside decimal points, or lists such as `255,0,0`, each column must show for itself that its commas are decimal.
  const commasAreDecimal = !hasPoints && !hints?.hasNumberLists && (hints?.hasSemicolons || withCommas.some(isSure));
  const mayHaveCommas = withCommas.length > 0 || hints?.hasDecimalCommas;

  function pointsMayGroup({ traits, spellings }: ColumnFacts): boolean {
    if ((traits & (POINT | POINT_OR_GROUP)) !== POINT_OR_GROUP) return false;
    return mayHaveCommas || (!hasPoints && (hints?.hasSemicolons || (spellings & WHOLE) !== 0));
  }

  return (facts) => {
    if (!holdsOnlyNumbers(facts)) return undefined;
    const hasDoubtfulGroups = facts.hasOpenGroups || facts.details & ODD_GROUPS;
    if (hasDoubtfulGroups || hasClashingMarks(facts.traits) || pointsMayGroup(facts)) return "grouping";
    if (facts.traits & COMMA && !commasAreDecimal && !isSure(facts)) return "lists";
    return lossAsNumbers(facts);
  };
}
