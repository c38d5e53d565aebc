// Lines up the inputs of one table by the names of their columns, with a schema's fields and with their folders.

import { valueRules } from "../input/cells/cell.ts";
import { type ColumnName, legalName, nameColumns, withoutMark } from "../input/names.ts";
import { type Partitions, partitionsIn } from "../input/partitions.ts";
import type { Sniffed } from "../input/sniff/sniff.ts";
import type { ColumnType } from "../job/column-types.ts";
import { ConversionError } from "../job/errors.ts";
import { groupedBy } from "../job/lists.ts";
import { required } from "../job/required.ts";
import type { Settings } from "../job/settings.ts";
import { type FieldRules, heldSchema } from "../job/table-schema.ts";
import { excerpt } from "../job/text.ts";
import {
  type ColumnsFinding,
  checkMergeable,
  checkSameOrder,
  checkSchemaMatch,
  distinctParts,
  type NamedPart,
  partialColumnWarnings,
  schemaWarnings,
} from "./drift.ts";
import { partitionType } from "./partition-type.ts";

/** A column that the settings can select. Its position is its place in the heading. */
export interface HeadingColumn extends ColumnName, FieldRules {
  readonly headerLines?: readonly string[];
  /** The type that it has unless `types` says otherwise. */
  readonly fixedType?: ColumnType;
  /** Whether it is kept even where `select` does not name it. */
  readonly isAlwaysKept?: boolean;
}

export interface Heading {
  readonly columns: readonly HeadingColumn[];
  /** Whether the inputs have two columns, which neither a header nor the settings name. */
  readonly mayBePair: boolean;
}

/** For each column of a heading, where one input has its cells: at a position, or as one text for every row. */
export type CellSources = readonly (number | string)[];

export interface Part extends Pick<Sniffed, "names" | "width" | "headerLines" | "hasRows"> {
  /** Its path within the folder that was given, and as the user would find it. */
  readonly name?: string;
  readonly path?: string | undefined;
  /** Whether it is an input of a merge, if only the one. */
  readonly isMerged?: boolean | undefined;
  /** Given where they are known already, and not to be taken from its path. */
  readonly partitions?: Partitions | undefined;
}

/** How one input fills the heading's columns. */
export interface Alignment {
  /** Absent where each column's cells are at its own position. */
  readonly cellSources?: CellSources;
  /** Those of its folders that fill a column. */
  readonly partitions?: Partitions;
}

const pathOf = ({ path, name = "" }: Part): string => path ?? name;

/** For each part, the folders that become columns: in a merge, those below what was given and those that differ. */
function partitionColumns(parts: readonly Part[], { partitions: wanted }: Settings): Partitions[] {
  if (!(wanted ?? (parts.length > 1 || parts[0]?.isMerged))) return parts.map(({ partitions = [] }) => partitions);
  const all = parts.map((part) => part.partitions ?? partitionsIn(pathOf(part)));
  const names = new Set(
    parts.flatMap(({ name = "", partitions }) => (partitions ?? partitionsIn(name)).map(([key]) => key)),
  );
  const [first, maps] = [new Map(all[0]), all.map((own) => new Map(own))];
  for (const own of maps)
    for (const key of [...own.keys(), ...first.keys()]) if (wanted || own.get(key) !== first.get(key)) names.add(key);
  return all.map((own) => own.filter(([key]) => names.has(key)));
}

/** The names of the columns of a part without a header: those of the first part's header, or else the schema's. */
function namesWithoutHeader(part: Part, first: Part, fields: readonly ColumnName[], settings: Settings): ColumnName[] {
  if (first.names && first.width === part.width) return nameColumns(first, settings);
  if (settings.columns || fields.length === 0) return nameColumns(part, settings);
  const inPath = new Set((part.partitions ?? partitionsIn(pathOf(part))).map(([key]) => key));
  const own = part.width === fields.length ? fields : fields.filter(({ name }) => !inPath.has(name));
  if (own.length === part.width) return [...own];
  throw new ConversionError(
    "input",
    `its first line names none of the schema's fields, and as a row it has ${part.width} cells for the ${fields.length} fields; give --header if it is a header, or --columns to name its columns`,
  );
}

/** Parts that open alike share one list of names, so that a long merge works out each only once. */
function namedParts(parts: readonly Part[], fields: readonly ColumnName[], settings: Settings): NamedPart[] {
  const first = parts.find(({ names }) => names) ?? required(parts[0], "a part");
  const leading = parts.find(({ names, hasRows }) => names || hasRows) ?? first;
  const known = new Map<unknown, readonly ColumnName[]>();
  const fieldNames = new Set(fields.map(({ name }) => name));
  // A schema may leave out the # that opens a header.
  const asField = (own: ColumnName, at: number): ColumnName =>
    at === 0 && !fieldNames.has(own.name) && fieldNames.has(withoutMark(own.name))
      ? { name: withoutMark(own.name) }
      : own;
  return parts.map((part) => {
    const key = part.names ?? part.width;
    const columns =
      known.get(key) ??
      (part.names ? nameColumns(part, settings).map(asField) : namesWithoutHeader(part, leading, fields, settings));
    known.set(key, columns);
    return { path: pathOf(part), columns, hasHeader: part.names !== undefined, headerLines: part.headerLines };
  });
}

function fieldColumns({ schema }: Settings): HeadingColumn[] {
  const fields = schema ? heldSchema(schema).fields : [];
  const names = nameColumns({ names: fields.map(({ name }) => name), width: fields.length }, {});
  return fields.map(({ type, ...rules }, at) => ({ ...rules, ...names[at], fixedType: type }));
}

/** The heading's own columns: the schema's fields, and then the others in the order in which they first appear. */
function unionOf(parts: readonly NamedPart[], fields: readonly HeadingColumn[]): Map<string, HeadingColumn> {
  const union = new Map(fields.map((field) => [field.name, field]));
  const lineCount = parts[0]?.headerLines.length ?? 0;
  for (const { columns, headerLines } of distinctParts(parts)) {
    for (const [at, column] of columns.entries()) {
      const earlier =
        union.get(column.name) ?? (fields.length > 0 ? { ...column, fixedType: "text" as const } : column);
      const lacksLines = lineCount > 0 && headerLines.length === lineCount && !("headerLines" in earlier);
      union.set(
        column.name,
        lacksLines ? { ...earlier, headerLines: headerLines.map((cells) => cells[at] ?? "") } : earlier,
      );
    }
  }
  return union;
}

function alignmentOf({ columns: own }: NamedPart, heading: readonly HeadingColumn[], cells: Partitions): Alignment {
  if (own.length === heading.length && own.every(({ name }, at) => name === heading[at]?.name)) return {};
  const [positions, constants] = [new Map(own.map(({ name }, at) => [name, at])), new Map(cells)];
  return { cellSources: heading.map(({ name }) => positions.get(name) ?? constants.get(name) ?? "") };
}

/** Throws if the parts cannot be one table. A part that has no rows has no say, unless none has. */
export function alignParts(
  parts: readonly Part[],
  settings: Settings,
): { heading: Heading; alignments: Alignment[]; findings: ColumnsFinding[] } {
  const fields = fieldColumns(settings);
  const named = namedParts(parts, fields, settings);
  const fieldNames = new Set(fields.map(({ name }) => name));
  const asColumns = partitionColumns(parts, settings);
  // A field that the files lack may be in their folders' names.
  const folders = parts.map((part, at): Partitions => {
    const inPath =
      settings.partitions === false || fields.length === 0 ? [] : (part.partitions ?? partitionsIn(pathOf(part)));
    const all = [...inPath.filter(([key]) => fieldNames.has(key)), ...required(asColumns[at], "a part's folders")];
    return [...new Map(all.map(([key, cell]) => [legalName(key), cell]))].filter(([key]) => key !== "");
  });
  const withRows = [...parts.keys()].filter((at) => parts[at]?.hasRows);
  const counted = (withRows.length > 0 ? withRows : [0]).map((at) => ({
    ...required(named[at], "a part"),
    folders: folders[at] ?? [],
    inFolders: folders[at]?.map(([key]) => key) ?? [],
  }));
  if (settings.columns)
    checkSameOrder(
      parts.flatMap((part) => (part.names && part.hasRows ? [{ path: pathOf(part), names: part.names }] : [])),
    );
  if (settings.schema) checkSchemaMatch(counted, fields, heldSchema(settings.schema).fieldsMatch);
  else checkMergeable(counted, settings);

  const union = unionOf(counted, fields);
  const findings = settings.schema ? schemaWarnings(counted, fields) : partialColumnWarnings(counted, union);
  const rules = valueRules(settings);
  for (const [name, pairs] of groupedBy(
    counted.flatMap((part) => part.folders),
    ([key]) => key,
  )) {
    const mustBeText =
      partitionType(
        pairs.map(([, cell]) => cell),
        rules,
      ) === undefined;
    if (!union.has(name)) union.set(name, { name, ...(mustBeText && { fixedType: "text" }) });
  }
  const { sourceColumn } = settings;
  if (sourceColumn !== undefined && union.has(sourceColumn))
    throw new ConversionError(
      "input",
      `--source-column ${excerpt(sourceColumn)} is the name of another column; choose another`,
    );
  if (sourceColumn !== undefined)
    union.set(sourceColumn, { name: sourceColumn, fixedType: "text", isAlwaysKept: true });

  const blankLines = counted[0]?.headerLines.map(() => "") ?? [];
  const columns = Array.from(union.values(), (column) =>
    blankLines.length > 0 ? { headerLines: blankLines, ...column } : column,
  );
  const mayBePair = !settings.columns && !settings.schema && parts.every(({ names, width }) => width === 2 && !names);
  const alignments = named.map((part, at): Alignment => {
    const partitions = folders[at] ?? [];
    const cells: Partitions = sourceColumn === undefined ? partitions : [...partitions, [sourceColumn, part.path]];
    return { ...alignmentOf(part, columns, cells), ...(partitions.length > 0 && { partitions }) };
  });
  return { heading: { columns, mayBePair }, alignments, findings };
}

/** Where an input has the cells of the column at this position of the heading. */
export const sourceAt = ({ cellSources }: Alignment, position: number): number | string =>
  cellSources?.[position] ?? position;
