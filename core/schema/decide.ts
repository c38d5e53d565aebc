// Decides the schema from the settings and the facts. `chooseTypes` comes first, since shards must know how to keep each
// column before they can measure its text or list its categories. `schemaOf` then settles the rest.
import { typeFor } from "../input/cells/cell.ts";
import { EMPTY_TEXT } from "../input/cells/details.ts";
import { typeOf } from "../input/cells/inference.ts";
import { GAP, INEXACT, POINT_OR_GROUP } from "../input/cells/traits.ts";
import { claimName, PAIR_NAMES } from "../input/names.ts";
import { type ColumnType, definitionOf, isFloat, isText, isWideInteger } from "../job/column-types.ts";
import { groupedBy } from "../job/lists.ts";
import { required } from "../job/required.ts";
import { hasMissingText, type Settings } from "../job/settings.ts";
import { withUnit } from "./amounts.ts";
import { narrowestInteger, requestedCategories, smallerText, smallerType } from "./compact.ts";
import { areMeasurements, doubtFinder, type MarkHints } from "./doubts.ts";
import type { JudgedColumn, TableColumnFacts } from "./facts.ts";
import { lossesIn } from "./losses.ts";
import type { Categories, Column, Loss, Schema, SchemaColumn, TypeChoice } from "./schema.ts";
import { timeParameters } from "./times.ts";

/** What is known of a table before its rows are read. */
export interface SchemaRequest {
  readonly columns: readonly Column[];
  readonly settings: Settings;
  /** Whether the source has two columns, which neither a header nor the settings name. */
  readonly mayBePair: boolean;
  readonly marks?: MarkHints;
}

/** What only the whole file shows. Columns count as in the request. */
export interface WholeTable {
  readonly rows: number;
  readonly facts: readonly TableColumnFacts[];
  /** For the columns whose distinct values were counted and are few enough. */
  readonly categories: ReadonlyMap<number, Categories>;
}

/** Whether float64 may round the column's integers. */
export function needsAllBits({ requestedType }: Column, { traits }: TableColumnFacts): boolean {
  return requestedType === undefined ? (traits & INEXACT) !== 0 : isWideInteger(typeFor(requestedType));
}

/** With no `matrix`, anndata's X takes every column of plain numbers that float64 holds. */
function matrixOf({ column, type, facts }: JudgedColumn, { anndata, matrix }: Settings): string | undefined {
  if (!anndata) return column.matrix;
  if (matrix?.length) return column.matrix === undefined ? undefined : "X";
  const { kind, encoding } = definitionOf(type);
  const isNumbers = (kind === "integer" || kind === "float") && encoding === undefined;
  return isNumbers && !needsAllBits(column, facts) ? "X" : undefined;
}

/** The one type that a matrix's columns share. Undefined where their own types stand. */
function sharedType(columns: readonly JudgedColumn[]): ColumnType | undefined {
  if (columns.some(({ type }) => type === "float64")) return "float64";
  return columns.every(({ column }) => column.compacts?.type)
    ? narrowestInteger(columns.map(({ facts }) => facts))
    : undefined;
}

/** The type of each column's cells, with what that type loses of them. */
export function chooseTypes(
  { columns, settings, marks }: Omit<SchemaRequest, "mayBePair">,
  allFacts: readonly TableColumnFacts[],
): TypeChoice[] {
  const doubtAbout = doubtFinder(allFacts, marks);
  // In a count matrix, a column with no values at all is still a column of anndata's X.
  const gapsAreNumbers = settings.anndata && !settings.matrix?.length;
  const takesStyles = gapsAreNumbers && areMeasurements(allFacts);
  const inferred = columns.map((column, index): JudgedColumn => {
    const facts = required(allFacts[index], "a column's facts");
    const requestedType = column.requestedType ?? (gapsAreNumbers && facts.traits === GAP ? "number" : undefined);
    // Where a type is asked for, only a point that may group thousands is a doubt. amounts.ts judges other groups.
    const mayBeDoubted =
      requestedType === undefined || (typeFor(requestedType) === "float64" && facts.traits & POINT_OR_GROUP);
    const found = mayBeDoubted ? doubtAbout(facts) : undefined;
    const doubt = found === "codes" && takesStyles ? undefined : found;
    const staysText = doubt !== undefined && requestedType === undefined;
    return { column, facts, doubt, type: staysText ? "text" : typeOf(facts.traits, requestedType) };
  });
  const isOpen = ({ column }: JudgedColumn): boolean => (column.requestedType ?? "number") === "number";
  const matrices = groupedBy(inferred.filter(isOpen), (each) => matrixOf(each, settings));
  const shared = new Map([...matrices].map(([name, own]) => [name, name === undefined ? name : sharedType(own)]));
  const anndataIndex = settings.anndata ? inferred.find(({ type }) => type === "text") : undefined;

  function finalType(each: JudgedColumn, matrix: string | undefined): ColumnType {
    const { column, type, facts, doubt } = each;
    if (!isOpen(each) || each === anndataIndex || (doubt && type === "text")) return type;
    if (matrix === undefined) return column.compacts?.type ? smallerType(type, facts, settings) : type;
    // Without `compact`, a column that joins anndata's X unasked keeps its own type here, for the warnings to go by.
    return column.matrix !== undefined || column.compacts ? (shared.get(matrix) ?? type) : type;
  }
  return inferred.map((each) => {
    const matrix = matrixOf(each, settings);
    const type = finalType(each, matrix);
    return { type, matrix, losses: lossesIn(each.column, type, each.facts), doubt: each.doubt };
  });
}

/** The column with its type's parameters, and under `compact` the smallest way to store its text. */
function completed(column: SchemaColumn, whole: WholeTable, { settings, marks }: SchemaRequest): SchemaColumn {
  const facts = required(whole.facts[column.index], "a column's facts");
  const { kind } = definitionOf(column.type);
  if (kind === "time") return { ...column, parameters: timeParameters(column, facts, settings) };
  if (kind === "list") return { ...column, parameters: { hasGaps: facts.gaps > 0 } };
  if (kind !== "text") return column.requestedType === undefined ? column : withUnit(column, facts, marks);
  const values = whole.categories.get(column.index);
  // anndata's index must be plain text.
  const text: SchemaColumn =
    column.type === "category"
      ? { ...column, parameters: { categories: requestedCategories(column, values) } }
      : {
          ...column,
          ...(column.compacts?.text && smallerText(column, facts, column.isIndex ? undefined : values, whole.rows)),
        };
  // A schema's categories have the empty one whether or not the day's cells do.
  const hasEmpty = facts.details & EMPTY_TEXT || text.parameters?.categories?.bytes[0] === 0;
  const hasGaps = hasEmpty && hasMissingText(settings) && !column.isIndex;
  return hasGaps ? { ...text, parameters: { ...text.parameters, hasGaps: true } } : text;
}

/** Without a header, two text columns are a sentence pair, and are named as one. */
function withPairNames(columns: readonly SchemaColumn[]): readonly SchemaColumn[] {
  const own = columns.filter(({ position }) => position < PAIR_NAMES.length);
  const isTaken = columns.some((column) => !own.includes(column) && PAIR_NAMES.includes(column.name));
  if (own.length !== 2 || isTaken || !own.every(({ type }) => isText(type))) return columns;
  return columns.map((column) => ({ ...column, name: PAIR_NAMES[column.position] ?? column.name }));
}

/** PyTables refuses fields with these names, or misreads the table. */
const RESERVED_FIELD = /^(_[cfgv]_|__members__$)/;

function asRecordFields(columns: readonly SchemaColumn[]): SchemaColumn[] {
  const taken = new Map(columns.map(({ name }) => [name, 1]));
  return columns.map((column) => {
    const { name, sourceName = name } = column;
    return RESERVED_FIELD.test(name) ? { ...column, name: claimName(name.slice(1), taken), sourceName } : column;
  });
}

/** The index, then the other annotations of the rows, and then X's columns, which all take one type. */
function inAnndataOrder(columns: readonly SchemaColumn[]): SchemaColumn[] {
  const x = columns.filter(({ matrix }) => matrix !== undefined);
  const [only, ...others] = new Set(x.map(({ type }) => type));
  const type = only && others.length === 0 ? only : x.some(({ type }) => isFloat(type)) ? "float64" : "int64";
  const annotations = columns.filter(({ matrix, isIndex }) => matrix === undefined && !isIndex);
  const taken = new Map([["_index", 1], ...annotations.map(({ name }): [string, number] => [name, 1])]);
  return [
    ...columns.filter(({ isIndex }) => isIndex),
    ...annotations.map((column) =>
      column.name === "_index" ? { ...column, name: claimName("_index", taken), sourceName: "_index" } : column,
    ),
    ...x.map((column) => ({ ...column, type })),
  ];
}

const NO_LOSSES: readonly Loss[] = [];

/** @param whole without it, the schema is a proposal, whose types have no parameters and whose text has no size */
export function schemaOf(request: SchemaRequest, choices: readonly TypeChoice[], whole?: WholeTable): Schema {
  const { settings, mayBePair } = request;
  const anndataIndex = settings.anndata ? choices.findIndex(({ type }) => type === "text") : -1;
  const typed = request.columns.map((requested, index) => {
    const { type, matrix, losses = NO_LOSSES, doubt } = required(choices[index], "a column's type");
    const { longest = 0, textBytes = 0, elements = 0, nonZeros = 0 } = whole?.facts[index] ?? {};
    // Spread first, each copy would get a hidden class of its own, which slows a wide table.
    const column: SchemaColumn = {
      index,
      type,
      cellType: type,
      losses,
      doubt,
      longest,
      textBytes,
      elements,
      nonZeros,
      isIndex: index === anndataIndex,
      ...requested,
      ...(matrix !== undefined && { matrix }),
    };
    return whole ? completed(column, whole, request) : column;
  });
  const named = mayBePair ? withPairNames(typed) : typed;
  return { columns: settings.anndata ? inAnndataOrder(named) : settings.records ? asRecordFields(named) : named };
}
