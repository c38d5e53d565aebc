import { groupedBy, type Some } from "../../core/job/lists.ts";
import { required } from "../../core/job/required.ts";
import { counted, excerpt, formatBytes, printable, printableJson } from "../../core/job/text.ts";
import type { NodeReader, StoredSize } from "../../core/reading.ts";
import { describeDialect } from "../../library/convert/index.ts";
import type { StoredColumn, StoredTable, Table, TableSource } from "../../library/reader/index.ts";
import { grid } from "./grid.ts";

/** A column as the first file that holds it stores it, and its size in all the files. */
interface Described extends Pick<StoredColumn, "column"> {
  /** Undefined for a column that no file holds, such as a partition. */
  node: Pick<NodeReader, "path" | "encoding"> | undefined;
  size: StoredSize | undefined;
}

/** A matrix's size is shared out evenly among its columns. */
function describedColumns({ table, parts }: StoredTable): Described[] {
  const all = table.columns.map(
    (column): Described => ({ column, node: undefined, size: { bytes: 0, estimated: false } }),
  );
  for (const part of parts) {
    const sizes = new Map<NodeReader, StoredSize | undefined>();
    for (const [at, { node }] of part.stored().entries()) {
      if (!sizes.has(node)) sizes.set(node, node.storedSize());
      const [described, size] = [required(all[at], "a column"), sizes.get(node)];
      if (node.path !== "") described.node ??= { path: node.path, encoding: node.encoding };
      described.size = sum([described.size, size && { ...size, bytes: size.bytes / node.columns }]);
    }
  }
  return all;
}

function sum(sizes: readonly (StoredSize | undefined)[]): StoredSize | undefined {
  return sizes.reduce(
    (one, other) => one && other && { bytes: one.bytes + other.bytes, estimated: one.estimated || other.estimated },
  );
}

const bytesOf = ({ files }: StoredTable): number => files.reduce((total, { bytes }) => total + bytes, 0);

/** What `inspect --json` prints. */
export function describeAsJson(location: string, stored: StoredTable): string {
  const { table, files } = stored;
  const { rows, sources, settings } = table;
  const columns = describedColumns(stored).map(({ column, node, size }) => ({
    ...column,
    path: node?.path,
    layout: node?.encoding,
    storedBytes: size && Math.round(size.bytes),
    storedBytesEstimated: size?.estimated || undefined,
  }));
  const format = files.reduce((newest, file) => Math.max(newest, file.format), 0);
  const ofFiles = files.length > 1 ? { files } : { runId: files[0]?.runId };
  const description = { location, bytes: bytesOf(stored), format, rows, columns, sources, settings, ...ofFiles };
  return `${printableJson({ ...description, skippedLines: table.skippedLines() }, 2)}\n`;
}

function describeSource({ name, bytes, firstRow, rows, dialect }: TableSource, isMerged: boolean): string {
  const size = bytes === undefined ? "" : `${formatBytes(bytes)}, `;
  const share = isMerged ? `: ${counted(rows, "row")} from row ${firstRow.toLocaleString("en-US")}` : "";
  return `${name} (${size}${describeDialect(dialect)})${share}`;
}

const MATRICES: Readonly<Partial<Record<NodeReader["encoding"], string>>> = {
  matrix: "matrix",
  csr: "sparse matrix",
  csc: "transposed sparse matrix",
};

/** A column by itself, or those of a matrix. */
type ColumnGroup = Some<Described>;

function detailsOf(columns: ColumnGroup): string {
  const [{ node, column: first }] = columns;
  const last = required(columns.at(-1), "a column").column;
  if (node === undefined) return "from the files' paths";
  const matrix = MATRICES[node.encoding];
  if (matrix !== undefined) {
    return `${matrix} of ${counted(columns.length, "column")}, ${excerpt(first.name, 30)} to ${excerpt(last.name, 30)}`;
  }
  const details = [
    (node.encoding === "fixed" || node.encoding === "packed") && node.encoding,
    node.encoding === "records" ? "field of the records" : node.path !== first.name && `at ${printable(node.path)}`,
    first.unit !== undefined && `in ${excerpt(first.unit)}`,
    first.sourceName !== undefined && `${excerpt(first.sourceName)} in the source`,
  ];
  return details.filter(Boolean).join(", ");
}

function sizeText(columns: ColumnGroup): string {
  const size = sum(columns.map((column) => column.size));
  return size ? `${size.estimated ? "~" : ""}${formatBytes(Math.round(size.bytes))}` : "unknown";
}

const SHOWN_LINES = 20;

function describeSkippedLines({ skippedLines, sources }: Table): string[] {
  const lines = skippedLines();
  const shown = lines
    .slice(0, SHOWN_LINES)
    .map(({ source, line, text }) => `line ${line}${sources.length > 1 ? ` of ${source}` : ""}: ${excerpt(text, 200)}`);
  const more = lines.length - shown.length;
  return [...shown, ...(more > 0 ? [`${counted(more, "more line")}, which --json gives`] : [])];
}

/** What `inspect` prints. */
export function describe(location: string, stored: StoredTable): string {
  const { table, files } = stored;
  const { rows, columns, sources, settings } = table;
  const groups = [
    ...groupedBy(describedColumns(stored), ({ column }) =>
      column.matrix ? `${column.type} ${column.matrix}` : column,
    ).values(),
  ];
  const shown = files.length > 1 ? sources.slice(0, SHOWN_LINES) : sources;
  const runId = files.length > 1 ? undefined : files[0]?.runId;
  const facts = [
    ...shown.map((source) => `source    ${describeSource(source, sources.length > 1)}`),
    ...(shown.length < sources.length ? [`source    ${sources.length - shown.length} more, which --json gives`] : []),
    ...describeSkippedLines(table).map((line) => `skipped   ${line}`),
    `settings  ${Object.keys(settings).length === 0 ? "the defaults" : JSON.stringify(settings)}`,
    ...(runId === undefined ? [] : [`run       ${runId}`]),
  ];
  const size = formatBytes(bytesOf(stored)) + (files.length > 1 ? ` in ${counted(files.length, "file")}` : "");
  return [
    `${printable(location)}: ${counted(rows, "row")}, ${counted(columns.length, "column")}, ${size}\n\n`,
    ...grid([
      { cells: ["column", ...groups.map(([{ column }]) => printable(column.matrix ?? column.name))] },
      { cells: ["type", ...groups.map(([{ column }]) => column.type)] },
      { cells: ["stored", ...groups.map(sizeText)], alignRight: true },
      { cells: ["", ...groups.map(detailsOf)] },
    ]),
    `\n${facts.map(printable).join("\n")}\n`,
  ].join("");
}
