// Reads an output's list of columns and sources from its attributes.
import * as v from "valibot";
import { type ColumnType, definitionOf } from "../../core/job/column-types.ts";
import { ConversionError } from "../../core/job/errors.ts";
import type { DialectReport } from "../../core/job/report.ts";
import { required } from "../../core/job/required.ts";
import type { Settings } from "../../core/job/settings.ts";
import { counted } from "../../core/job/text.ts";
import type { Hdf5File, NodeReader, StoredObject } from "../../core/reading.ts";
import { ENCODINGS, openNode, openNodes } from "../../core/reading.ts";
import { withNulsRestored } from "./nuls.ts";

const NEWEST_FORMAT = Math.max(...Object.values(ENCODINGS).map(({ formatVersion }) => formatVersion));
/** One index names the table's rows, and the other the matrix's columns. A transposed table's rows are variables. */
const ANNDATA = { matrix: "X", observations: "obs/_index", variables: "var/_index" } as const;

export interface Column {
  /** Unique in the table. */
  readonly name: string;
  readonly type: ColumnType;
  /** What the header called the column, where that could not be its name. */
  readonly sourceName?: string;
  /** The column's position in the source, counted from 1. */
  readonly sourcePosition: number;
  /** Its currency or percent sign, or the unit that a schema gave it. */
  readonly unit?: string;
  /** For times that were written with a zone. */
  readonly timezone?: "UTC";
  /** The 2-D dataset that holds the column, if one does. */
  readonly matrix?: string;
}

/** An input that rows came from. A table has one, unless it was merged. */
export interface TableSource {
  readonly name: string;
  readonly bytes?: number;
  /** Differs between two versions of the input. `--skip-existing` compares it. */
  readonly fingerprint?: string;
  /** Counted from 0, as `read` counts. */
  readonly firstRow: number;
  readonly rows: number;
  /** How many more went to the rejects file, if any did. */
  readonly rejectedRows?: number;
  /** The cells that the names of its folders gave, by column; and its path, if a column holds that. */
  readonly partitions?: readonly (readonly [name: string, cell: string])[];
  readonly path?: string;
  readonly dialect: DialectReport;
}

/** A comment, a title or a footer that was no row of the table. */
export interface SkippedLine {
  /** The name of the input that it stood in, and its number there, from 1. */
  readonly source: string;
  readonly line: number;
  readonly text: string;
}

export interface StoredColumn {
  readonly column: Column;
  readonly node: NodeReader;
  /** The column's index within its node, counted from 0. */
  readonly index: number;
}

export interface Catalog {
  readonly format: number;
  readonly rows: number;
  readonly columns: readonly Column[];
  readonly stored: readonly StoredColumn[];
  readonly sources: readonly TableSource[];
  readonly settings: Settings;
  readonly runId?: string;
  /** Whether its text comes back with the NULs that a symbol stands for. */
  readonly restoresNuls: boolean;
  skippedLines(): SkippedLine[];
}

/** Schema for a value that is only informative. An unknown value is tolerated, since a later release may write one. */
const descriptive = <Known>(schema: v.GenericSchema<unknown, unknown>) =>
  v.custom<Known>((value) => v.is(schema, value));

const dialectSchema = v.object({
  compression: descriptive<DialectReport["compression"]>(v.string()),
  encoding: v.string(),
  delimiter: v.string(),
  newline: descriptive<DialectReport["newline"]>(v.string()),
  quotes: descriptive<DialectReport["quotes"]>(v.string()),
  escapes: descriptive<DialectReport["escapes"]>(v.string()),
  quoteChar: v.optional(v.string()),
  skipInitialSpace: v.optional(v.boolean()),
  trailingDelimiter: v.optional(v.boolean()),
  skippedHeaders: v.optional(v.number()),
  skippedMarks: v.optional(v.number()),
  comment: v.optional(v.string()),
  header: v.boolean(),
  skippedLines: v.number(),
  headerLines: v.optional(v.number()),
  footerLines: v.optional(v.number()),
  closingEmptyRows: v.optional(v.boolean()),
  keepsDoubtfulPairs: v.optional(v.boolean()),
});
const storedSettingsSchema = descriptive<Settings>(v.looseObject({}));
const sourceSchema = v.object({
  name: v.string(),
  bytes: v.optional(v.number()),
  fingerprint: v.optional(v.string()),
  firstRow: v.number(),
  rows: v.number(),
  rejectedRows: v.optional(v.number()),
  partitions: v.optional(v.array(v.tuple([v.string(), v.string()]))),
  path: v.optional(v.string()),
  dialect: dialectSchema,
});

const skippedLinesSchema = v.array(
  v.object({ sources: v.array(v.number()), lines: v.array(v.tuple([v.number(), v.string()])) }),
);

const only = <Item>(item: v.GenericSchema<unknown, Item>) =>
  v.pipe(
    v.strictTuple([item]),
    v.transform(([value]) => value),
  );
const json = <Value>(value: v.GenericSchema<unknown, Value>) => only(v.pipe(v.string(), v.parseJson(), value));
const oneString = only(v.string());
const oneNumber = only(v.number());

/** An object's attributes: `optional` gives undefined for one that is absent, and both refuse one that is malformed. */
function attributesOf({ file, path, attributeNames: names, attribute }: StoredObject) {
  function required<Value>(name: string, schema: v.GenericSchema<unknown, Value>): Value {
    const parsed = v.safeParse(schema, attribute(name));
    if (parsed.success) return parsed.output;
    throw file.damaged(`the attribute ${name} of ${path} is missing or malformed`);
  }
  function optional<Value>(name: string, schema: v.GenericSchema<unknown, Value>): Value | undefined {
    return names.includes(name) ? required(name, schema) : undefined;
  }
  return { required, optional };
}

type Named = Omit<Column, "sourcePosition">;

/** The object at a path, and its `encoding-type`. */
function objectAt(file: Hdf5File, path: string): [StoredObject, string | undefined] {
  const object = file.objectAt(path);
  return [object, attributesOf(object).optional("encoding-type", oneString)];
}

/** Opens the nodes one at a time, so that a wide table's object headers are not all in memory together. */
function* nodesAt(file: Hdf5File, paths: readonly string[]): Generator<[NodeReader, StoredObject]> {
  for (const path of paths) yield* openNodes(...objectAt(file, path));
}

function columnsOf(node: NodeReader, object: StoredObject, isAnndata: boolean): Named[] {
  const { path, type } = node;
  const { file } = object;
  const attributes = attributesOf(object);
  if (ENCODINGS[node.encoding].isMatrix) {
    const namesOfX = node.encoding === "csc" ? ANNDATA.observations : ANNDATA.variables;
    const namesPath = isAnndata && path === ANNDATA.matrix ? namesOfX : attributes.required("column_names", oneString);
    const names = openNode(...objectAt(file, namesPath));
    if (names.type !== "text" || names.rows !== node.columns) {
      throw file.damaged(`${namesPath} does not name the ${counted(node.columns, "column")} of ${path}`);
    }
    const [cells = []] = names.read(0, names.rows, [0]);
    const units = attributes.optional(
      "column_units_json",
      json(v.pipe(v.array(v.nullable(v.string())), v.length(node.columns))),
    );
    return [...cells].map((name, at) => {
      const unit = units?.[at];
      return { name: String(name), type, matrix: path, ...(unit && { unit }) };
    });
  }
  const sourceName = attributes.optional("source_name", oneString);
  // anndata fixes the index dataset's name, so the column's own name is in an attribute. An index of row numbers has
  // none.
  if (isAnndata && (path === ANNDATA.observations || path === ANNDATA.variables))
    return sourceName === undefined ? [] : [{ name: sourceName, type }];
  const unit = definitionOf(type).kind === "time" ? undefined : attributes.optional("units", oneString);
  const isUtc = attributes.optional("timezone", oneString) === "UTC";
  const name = path.slice(path.lastIndexOf("/") + 1);
  return [
    {
      name,
      type,
      ...(sourceName === undefined ? {} : { sourceName }),
      ...(unit && { unit }),
      ...(isUtc && { timezone: "UTC" }),
    },
  ];
}

/**
 * A matrix keeps the header's names, which may repeat. Datasets keep their names, and repeats in a matrix get a number.
 */
function withUniqueNames(stored: readonly StoredColumn[]): StoredColumn[] {
  const all = new Set(stored.map(({ column }) => column.name));
  const counts = new Map(stored.flatMap(({ column }) => (column.matrix === undefined ? [[column.name, 1]] : [])));
  return stored.map((entry) => {
    const { name, matrix } = entry.column;
    if (matrix === undefined) return entry;
    const last = counts.get(name);
    let count = last === undefined ? 1 : last + 1;
    while (count > 1 && all.has(`${name}_${count}`)) count++;
    counts.set(name, count);
    return count === 1 ? entry : { ...entry, column: { ...entry.column, name: `${name}_${count}`, sourceName: name } };
  });
}

/** The row count. It includes rows that another program appended to every column, even if it did not update `NROWS`. */
function rowsOf(file: Hdf5File, declared: number, nodes: readonly NodeReader[]): number {
  const rows = Math.max(declared, nodes[0]?.rows ?? declared);
  const odd = nodes.find((node) => node.rows !== rows);
  if (odd) throw file.damaged(`${odd.path} has ${counted(odd.rows, "row")}, where the table has ${rows}`);
  return rows;
}

export function readCatalog(file: Hdf5File): Catalog {
  const root = attributesOf(file.objectAt("/"));
  const format = root.optional("tsv2h5_format", oneNumber);
  if (format === undefined) {
    throw new ConversionError(
      "input",
      `${file.label} is an HDF5 file, but not one that tsv2h5 wrote: try h5dump or h5py`,
    );
  }
  if (format > NEWEST_FORMAT) {
    throw new ConversionError(
      "input",
      `${file.label} has format version ${format}, and this tsv2h5 reads up to ${NEWEST_FORMAT}: update tsv2h5`,
    );
  }
  const isAnndata = root.optional("encoding-type", oneString) === "anndata";
  const positions = root.required("source-columns", v.array(v.number()));
  const nodes: NodeReader[] = [];
  const found: (Omit<StoredColumn, "column"> & { readonly column: Named })[] = [];
  const paths = root.required("column-order", v.array(v.string()));
  const nulSymbol = root.optional("nul_symbol", only(v.pipe(v.string(), v.length(1))));
  for (const [opened, object] of nodesAt(file, paths)) {
    const node = nulSymbol === undefined ? opened : withNulsRestored(opened, nulSymbol);
    const columns = columnsOf(node, object, isAnndata);
    if (columns.length > 0) nodes.push(node);
    for (const [index, column] of columns.entries()) {
      found.push({ column, node, index });
    }
  }
  if (positions.length !== found.length) {
    throw file.damaged(`it lists ${counted(positions.length, "column")} and holds ${found.length}`);
  }
  const stored = withUniqueNames(
    found.map((entry, at) => ({
      ...entry,
      column: { ...entry.column, sourcePosition: required(positions[at], "a column's position") },
    })),
  );
  const runId = root.optional("run_id", oneString);
  const sources = root.required("sources", json(v.array(sourceSchema)));
  const skipped = root.optional("skipped_lines", json(skippedLinesSchema)) ?? [];
  return {
    restoresNuls: nulSymbol !== undefined,
    skippedLines: () =>
      skipped
        .flatMap((entry) => entry.sources.map((index) => ({ index, lines: entry.lines })))
        .sort((a, b) => a.index - b.index || (a.lines[0]?.[0] ?? 0) - (b.lines[0]?.[0] ?? 0))
        .flatMap(({ index, lines }) =>
          lines.map(([line, text]) => ({ source: sources[index]?.name ?? "", line, text })),
        ),
    format,
    rows: rowsOf(file, root.required("NROWS", oneNumber), nodes),
    columns: stored.map(({ column }) => column),
    stored,
    sources,
    settings: root.required("settings", json(storedSettingsSchema)),
    ...(runId === undefined ? {} : { runId }),
  };
}
