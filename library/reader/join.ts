// Makes one table of several outputs, whose columns are matched by name.
import { isFloat, isText, isWideInteger } from "../../core/job/column-types.ts";
import { ConversionError } from "../../core/job/errors.ts";
import { required } from "../../core/job/required.ts";
import type { Settings } from "../../core/job/settings.ts";
import { excerpt, listed, printable } from "../../core/job/text.ts";
import { finder, valueRules } from "../../core/parsing.ts";
import type { NodeReader } from "../../core/reading.ts";
import { constantNode, nodeAs, onlyGaps } from "./adapters.ts";
import { type AddedColumn, partitionColumns, sourceColumn } from "./added-columns.ts";
import type { Catalog, Column, StoredColumn } from "./catalog.ts";
import { readCells } from "./file.ts";
import type { FoundOutput } from "./find.ts";
import { joinedType, withGaps } from "./joined-type.ts";

/** These mean what they do in a merge. */
export type JoinSettings = Pick<Settings, "select" | "partitions" | "sourceColumn">;

/** What is remembered of a file while it is closed. */
export interface SurveyedFile extends FoundOutput {
  readonly rows: number;
  /** Files that are alike share this. */
  readonly columns: ReadonlyMap<string, Column>;
  catalog(): Catalog;
}

/** One file's rows, with the columns of the whole table. */
export interface TablePart {
  readonly firstRow: number;
  readonly rows: number;
  /** They can be read until a few other parts have been asked for theirs. */
  stored(): readonly StoredColumn[];
}

interface JoinedColumn {
  readonly column: Column;
  /** The last file that widened its type. Empty if no file holds it. */
  readonly typedBy: string;
  /** The first file that has its unit, if it has one. */
  readonly unitBy?: string | undefined;
  /** What fills it in the files that do not hold it. */
  readonly cells?: AddedColumn["cells"] | undefined;
}

/** Whether a cell fits is found when it is read, and for this many rows of each file on opening. */
const CHECKED_ROWS = 4096;

function mismatch(first: string, second: string, difference: string): ConversionError {
  return new ConversionError(
    "input",
    `${printable(first)} and ${printable(second)} cannot be one table: ${difference}`,
  );
}

const TYPE_REMEDIES = "convert both with the same --type or --schema, or leave the column out with --select";

const UNIT_REMEDIES = "open them apart, or leave the column out with --select";

/** Whether a file's column has no unit where the table's has one. Text among numbers is checked as text. */
const lacksUnit = (own: Column | undefined, { unit }: Column): boolean =>
  own !== undefined && unit !== undefined && own.unit === undefined && !isText(own.type);

/** Each file must share over half of the names of whichever is narrower, it or the first. */
function checkNames(kinds: readonly SurveyedFile[]): void {
  const first = required(kinds[0], "a file");
  const onlyIn = (one: SurveyedFile, other: SurveyedFile): string[] =>
    [...one.columns.keys()].filter((name) => !other.columns.has(name));
  for (const other of kinds.slice(1)) {
    const [ours, theirs] = [onlyIn(first, other), onlyIn(other, first)];
    if (2 * (first.columns.size - ours.length) > Math.min(first.columns.size, other.columns.size)) continue;
    const difference = `only the first has ${listed(ours)}, and only the second ${listed(theirs)}`;
    throw mismatch(first.location, other.location, `${difference}; open them apart, or choose columns with --select`);
  }
}

function joinedColumn(column: Column, kinds: readonly SurveyedFile[]): JoinedColumn {
  const { name } = column;
  const holders = kinds.filter(({ columns }) => columns.has(name));
  const withUnit = holders.find(({ columns }) => columns.get(name)?.unit !== undefined);
  const tableUnit = withUnit?.columns.get(name)?.unit;
  let [type, typedBy] = [column.type, required(holders[0], "a file").location];
  for (const { columns, location } of holders) {
    const { type: own, unit } = required(columns.get(name), "a column");
    if (withUnit && unit !== undefined && unit !== tableUnit) {
      const units = `${excerpt(tableUnit ?? "")} in one and ${excerpt(unit)} in the other`;
      throw mismatch(withUnit.location, location, `${excerpt(name)} is in ${units}; ${UNIT_REMEDIES}`);
    }
    const joined = joinedType(type, own);
    if (joined === undefined)
      throw mismatch(typedBy, location, `${excerpt(name)} is ${type} in one and ${own} in the other; ${TYPE_REMEDIES}`);
    if (joined !== type && !isText(own)) typedBy = location;
    type = joined;
  }
  const lacker = kinds.find(({ columns }) => !columns.has(name));
  if (lacker) type = withGaps(type);
  const inUtc = holders.find(({ columns }) => columns.get(name)?.timezone);
  const facts = { ...(tableUnit && { unit: tableUnit }), ...(inUtc && { timezone: "UTC" as const }) };
  return { column: { ...column, type, ...facts }, typedBy: inUtc?.location ?? typedBy, unitBy: withUnit?.location };
}

function joinedColumns(files: readonly SurveyedFile[], kinds: readonly SurveyedFile[], settings: JoinSettings) {
  const union = new Map<string, Column>();
  for (const { columns } of kinds) for (const [name, own] of columns) if (!union.has(name)) union.set(name, own);
  const partitions = partitionColumns(files, settings.partitions);
  const added = new Map([...partitions].filter(([name]) => !union.has(name)));
  const source = settings.sourceColumn;
  if (source !== undefined && (union.has(source) || added.has(source)))
    throw new ConversionError(
      "input",
      `--source-column ${excerpt(source)} is the name of another column; choose another`,
    );
  if (source !== undefined) added.set(source, sourceColumn(files));
  for (const [name, { type }] of added) union.set(name, { name, type, sourcePosition: union.size + 1 });

  const all = [...union.values()];
  const find = settings.select && finder(all, []);
  const selected = find && settings.select?.flatMap((each) => find(each, "--select").map((at) => all[at]));
  const kept = selected ? new Set([...selected, ...all.filter(({ name }) => name === source)]) : all;
  return Array.from(kept, (each): JoinedColumn => {
    const column = required(each, "a column");
    const cells = (added.get(column.name) ?? partitions.get(column.name))?.cells;
    return { ...(added.has(column.name) ? { column, typedBy: "" } : joinedColumn(column, kinds)), cells };
  });
}

function plainNumberError({ column, unitBy }: JoinedColumn, location: string, cell: string): ConversionError {
  const unit = required(column.unit, "a unit");
  const difference = `${excerpt(column.name)} is in ${excerpt(unit)} in one, and has no unit in the other's ${excerpt(cell)}`;
  const field = `"unit": ${printable(JSON.stringify(unit))} and "bareNumber": true`;
  const declaring = `if that is in the same unit, convert both with a --schema whose field has ${field}`;
  return mismatch(required(unitBy, "a file"), location, `${difference}; ${declaring}; otherwise ${UNIT_REMEDIES}`);
}

/** A file's columns, as those of the table. @param place which of the table's files it is */
function adapted({ stored, settings, rows }: Catalog, location: string, place: number, all: readonly JoinedColumn[]) {
  const own = new Map(stored.map((entry) => [entry.column.name, entry]));
  const rules = valueRules(settings);
  // The columns of a matrix that take one type stay one node, which is read once for them all.
  const known = new Map<NodeReader, Map<string, NodeReader>>();
  const refuser =
    ({ column, typedBy }: JoinedColumn) =>
    (cell: string) => {
      const type = column.timezone ? "in UTC" : column.type;
      const difference = `${excerpt(column.name)} is ${type} in one, which cannot hold the other's ${excerpt(cell)}`;
      return mismatch(
        typedBy,
        location,
        `${difference}; ${column.timezone ? "give every time a zone" : TYPE_REMEDIES}`,
      );
    };
  const refuseIn = (node: NodeReader) => (index: number) => (cell: string) => {
    const name = stored.find((each) => each.node === node && each.index === index)?.column.name;
    return refuser(
      required(
        all.find((each) => each.column.name === name),
        "a column",
      ),
    )(cell);
  };
  return all.map((joined): StoredColumn => {
    const { column, cells } = joined;
    const { type, name } = column;
    const entry = own.get(name);
    if (entry === undefined)
      return { column, node: constantNode(type, cells?.[place] ?? "", rows, refuser(joined)), index: 0 };
    const lacksZone = column.timezone !== entry.column.timezone;
    const checked = (node: NodeReader): StoredColumn => ({
      ...entry,
      column,
      node: lacksUnit(entry.column, column) ? onlyGaps(node, (cell) => plainNumberError(joined, location, cell)) : node,
    });
    if (entry.node.type === type && !lacksZone) return checked(entry.node);
    const byType = known.get(entry.node) ?? new Map<string, NodeReader>();
    // Like text, times with no zone can stand beside those in UTC only where they are gaps.
    const from: NodeReader = lacksZone ? { ...entry.node, type: "text" } : entry.node;
    const node = byType.get(type) ?? nodeAs(type, from, rules, refuseIn(entry.node));
    known.set(entry.node, byType.set(type, node));
    return checked(node);
  });
}

function missingColumnWarnings(columns: readonly JoinedColumn[], files: readonly SurveyedFile[]): string[] {
  const lacking = columns.flatMap(({ column: { name }, typedBy, cells }) => {
    const file = typedBy && files.find((each, place) => !each.columns.has(name) && cells?.[place] === undefined);
    return file ? [{ name, file }] : [];
  });
  const [example] = lacking;
  if (example === undefined) return [];
  const names = listed(lacking.map(({ name }) => name));
  const cause = `only some files have ${names}, so others, such as ${printable(example.file.location)}, have gaps there`;
  return [`${cause}; give --select to choose the columns`];
}

/** Throws if the files cannot be one table. A file with no rows has no say, unless none has rows. */
export function joinFiles(
  surveyed: readonly SurveyedFile[],
  settings: JoinSettings,
): { columns: Column[]; parts: TablePart[]; warnings: string[] } {
  const withRows = surveyed.filter(({ rows }) => rows > 0);
  const files = withRows.length > 0 ? withRows : surveyed.slice(0, 1);
  const seen = new Set<unknown>();
  const kinds = files.filter(({ columns }) => seen.size < seen.add(columns).size);
  if (!settings.select) checkNames(kinds);
  const joined = joinedColumns(files, kinds, settings);

  const adaptedFrom = new WeakMap<Catalog, readonly StoredColumn[]>();
  let firstRow = 0;
  const parts = files.map((file, place): TablePart => {
    function stored(): readonly StoredColumn[] {
      const catalog = file.catalog();
      const columns = adaptedFrom.get(catalog) ?? adapted(catalog, file.location, place, joined);
      adaptedFrom.set(catalog, columns);
      return columns;
    }
    const mayNotFit = (column: Column): boolean => {
      const { name, type, timezone } = column;
      const { type: own = type, timezone: ownZone } = file.columns.get(name) ?? { timezone };
      if (ownZone !== timezone || lacksUnit(file.columns.get(name), column)) return true;
      return isText(own) ? !isText(type) : isWideInteger(own) && isFloat(type);
    };
    if (kinds.length > 1 && joined.some(({ column }) => mayNotFit(column))) {
      const doubtful = stored().filter(({ column }) => mayNotFit(column));
      readCells(doubtful, 0, Math.min(file.rows, CHECKED_ROWS));
    }
    firstRow += file.rows;
    return { firstRow: firstRow - file.rows, rows: file.rows, stored };
  });
  const warnings = settings.select || kinds.length === 1 ? [] : missingColumnWarnings(joined, files);
  return { columns: joined.map(({ column }) => column), parts, warnings };
}
