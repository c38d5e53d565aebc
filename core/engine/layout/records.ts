// Arranges a table as one dataset of records, and refuses what a record cannot hold.

import type { UnchunkedDataset } from "../../encodings/encoding.ts";
import { ENCODINGS, nodesFor } from "../../encodings/index.ts";
import { fieldsThatFit } from "../../hdf5/write/datatypes.ts";
import { give, refusal } from "../../job/advice.ts";
import { ConversionError } from "../../job/errors.ts";
import { MiB } from "../../job/limits.ts";
import { counted, excerpt, formatBytes } from "../../job/text.ts";
import type { SchemaColumn } from "../../schema/schema.ts";
import { type Arrangement, columnNodes, type Extent, isFed } from "./arrangement.ts";
import { headerLinesOfRecords } from "./header-lines.ts";

/** `pandas.read_hdf` finds a table of this name without being given a key. */
const PATH = "table";
/** Readers load whole records, and PyTables buffers many. */
const MAX_RECORD_BYTES = MiB;

/** The dataset that the column would have by itself. */
function fieldOf(column: SchemaColumn, extent: Extent): UnchunkedDataset {
  const [node, ...others] = columnNodes(column.name, column, extent);
  if (node !== undefined && isFed(node) && others.length === 0) return node;
  throw new ConversionError(
    "settings",
    `a record has one value for each column, and ${excerpt(column.name)} as ${column.type} needs more; give it another --type, or drop --records`,
  );
}

function checkCount(columns: readonly SchemaColumn[]): void {
  const fitting = fieldsThatFit(columns.map(({ name }) => name));
  if (fitting === columns.length) return;
  throw new ConversionError(
    "limit",
    `the table has ${counted(columns.length, "column")}, and with these names an HDF5 record has room for ${counted(fitting, "field")}; give --select, or --matrix in place of --records`,
  );
}

function checkWidth(fields: readonly UnchunkedDataset[]): void {
  const bytes = fields.reduce((sum, { elementBytes }) => sum + elementBytes, 0);
  if (bytes <= MAX_RECORD_BYTES) return;
  const widest = fields.reduce((a, b) => (b.elementBytes > a.elementBytes ? b : a));
  throw new ConversionError(
    "limit",
    `a record holds ${MAX_RECORD_BYTES / MiB} MiB at most, and each would take ${formatBytes(bytes)}, since the longest cell of ${excerpt(widest.path)} has ${counted(widest.elementBytes, "byte")}; leave it out with --select, or drop --records`,
  );
}

/** Refuses, before the file is read, what no cell can change: too many columns, or a type that was asked for. */
export function checkProposedFields(columns: readonly SchemaColumn[]): void {
  checkCount(columns);
  for (const column of columns) if (column.requestedType !== undefined) fieldOf(column, { rows: 0, deflate: 0 });
}

export function checkNoNuls(nuls: number): void {
  if (nuls === 0) return;
  const cause = `the text has ${counted(nuls, "NUL byte")}, which a record cannot hold, since NULs pad its text`;
  throw refusal("input", cause, [give`${{ strings: "packed", records: false }} in place of --records`]);
}

export function arrangeAsRecords(columns: readonly SchemaColumn[], extent: Extent): Arrangement {
  const [first, ...others] = columns;
  if (first === undefined) throw new Error("a table has no column");
  const fields = columns.map((column) => fieldOf(column, extent));
  checkWidth(fields);
  const nodes = nodesFor(
    { path: PATH, attributes: headerLinesOfRecords(columns), columns: [first, ...others], fields, ...extent },
    ENCODINGS.records,
  );
  return { nodes, attributes: {}, columnOrder: [PATH] };
}
