import { counted, excerpt, formatBytes, printable, printableJson } from "../../core/job/text.ts";
import type { NodeReader, StoredSize } from "../../core/reading.ts";
import { describeDialect } from "../../library/convert/index.ts";
import type { StoredColumn, StoredTable, TableSource } from "../../library/reader/index.ts";
import { grid } from "./grid.ts";

/** A dataset or group of an output, with the columns that it holds. */
interface ColumnGroup {
  readonly node: NodeReader;
  readonly columns: StoredColumn["column"][];
  readonly size: StoredSize | undefined;
}

function columnGroups(stored: readonly StoredColumn[]): ColumnGroup[] {
  const found: ColumnGroup[] = [];
  for (const { node, column } of stored) {
    if (found.at(-1)?.node !== node) found.push({ node, columns: [], size: node.storedSize() });
    found.at(-1)?.columns.push(column);
  }
  return found;
}

/** What `inspect --json` prints. A matrix's size is shared out evenly among its columns. */
export function describeAsJson(location: string, { catalog, fileBytes }: StoredTable): string {
  const { format, rows, sources, settings, runId } = catalog;
  const columns = columnGroups(catalog.stored).flatMap(({ node, columns, size }) =>
    columns.map((column) => ({
      ...column,
      path: node.path,
      layout: node.encoding,
      storedBytes: size && Math.round(size.bytes / node.columns),
      storedBytesEstimated: size?.estimated || undefined,
    })),
  );
  const description = { location, bytes: fileBytes, format, rows, columns, sources, settings, runId };
  return `${printableJson({ ...description, skippedLines: catalog.skippedLines() }, 2)}\n`;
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

function detailsOf({ node, columns }: ColumnGroup): string {
  const [first, last] = [columns[0], columns.at(-1)];
  if (first === undefined || last === undefined) return "";
  const matrix = MATRICES[node.encoding];
  if (matrix !== undefined) {
    return `${matrix} of ${counted(columns.length, "column")}, ${excerpt(first.name, 30)} to ${excerpt(last.name, 30)}`;
  }
  const details = [
    (node.encoding === "fixed" || node.encoding === "packed") && node.encoding,
    node.encoding === "records" ? "field of the records" : node.path !== first.name && `at ${printable(node.path)}`,
    first.sourceName !== undefined && `${excerpt(first.sourceName)} in the source`,
  ];
  return details.filter(Boolean).join(", ");
}

const sizeText = ({ size }: ColumnGroup) =>
  size ? `${size.estimated ? "~" : ""}${formatBytes(size.bytes)}` : "unknown";
const nameText = ({ node, columns }: ColumnGroup) => printable(columns[0]?.matrix ?? columns[0]?.name ?? node.path);

const SHOWN_LINES = 20;

function describeSkippedLines({ skippedLines, sources }: StoredTable["catalog"]): string[] {
  const lines = skippedLines();
  const shown = lines
    .slice(0, SHOWN_LINES)
    .map(({ source, line, text }) => `line ${line}${sources.length > 1 ? ` of ${source}` : ""}: ${excerpt(text, 200)}`);
  const more = lines.length - shown.length;
  return [...shown, ...(more > 0 ? [`${counted(more, "more line")}, which --json gives`] : [])];
}

/** What `inspect` prints. */
export function describe(location: string, { catalog, fileBytes }: StoredTable): string {
  const { rows, stored, sources, settings, runId } = catalog;
  const groups = columnGroups(stored);
  const facts = [
    ...sources.map((source) => `source    ${describeSource(source, sources.length > 1)}`),
    ...describeSkippedLines(catalog).map((line) => `skipped   ${line}`),
    `settings  ${Object.keys(settings).length === 0 ? "the defaults" : JSON.stringify(settings)}`,
    ...(runId === undefined ? [] : [`run       ${runId}`]),
  ];
  return [
    `${printable(location)}: ${counted(rows, "row")}, ${counted(stored.length, "column")}, ${formatBytes(fileBytes)}\n\n`,
    ...grid([
      { cells: ["column", ...groups.map(nameText)] },
      { cells: ["type", ...groups.map(({ node }) => node.type)] },
      { cells: ["stored", ...groups.map(sizeText)], alignRight: true },
      { cells: ["", ...groups.map(detailsOf)] },
    ]),
    `\n${facts.map(printable).join("\n")}\n`,
  ].join("");
}
