// Where the header's further lines are stored: with a column, beside a matrix, with records, or in anndata's frame.

import { encodingAttributes } from "../../encodings/support/nodes.ts";
import type { Attributes, Names } from "../../hdf5/structure.ts";
import { claimName, legalName } from "../../input/names.ts";
import type { Surroundings } from "../../input/sniff/surroundings/surroundings.ts";
import { KiB } from "../../job/limits.ts";
import { required } from "../../job/required.ts";
import type { Column } from "../../schema/schema.ts";

/** Generous estimates of a skeleton's bytes: for a cell, apart from its text, and for anndata's dataset of a line. */
const BYTES_PER_CELL = 160;
const BYTES_PER_LINE = 2 * KiB;

export const headerLinesOfColumn = ({ headerLines }: Column): Attributes =>
  headerLines ? { header_lines: headerLines } : {};

/** A record's field has no attributes, and the root must hold nothing but the table, so the dataset has them all. */
export const headerLinesOfRecords = (columns: readonly Column[]): Attributes =>
  columns[0]?.headerLines ? { header_lines_json: JSON.stringify(columns.map(({ headerLines }) => headerLines)) } : {};

/** A 2-D dataset with a row for each of a matrix's columns, and the matrix's attribute that names it. */
export function headerLinesOfMatrix(
  matrix: string,
  columns: readonly Column[],
  takenNames: Map<string, number>,
): { readonly nodes: readonly Names[]; readonly attributes: Attributes } {
  if (!columns[0]?.headerLines) return { nodes: [], attributes: {} };
  const path = claimName(`${matrix}_header_lines`, takenNames);
  const names = columns.flatMap(({ headerLines = [] }) => headerLines);
  return {
    nodes: [{ path, attributes: encodingAttributes("string-array"), names, columns: names.length / columns.length }],
    attributes: { column_header_lines: path },
  };
}

/** For each header line, a column of the data frame that describes X's columns. A GCT names its lines itself. */
export function headerLinesInFrame(
  frame: string,
  { headerLines, gct }: Surroundings,
  x: readonly Column[],
): (Names & { readonly name: string })[] {
  const taken = new Map([["_index", 1]]);
  return headerLines.map((cells, index) => {
    const name = claimName((gct && legalName(cells[0] ?? "")) || `header_line_${index + 2}`, taken);
    const names = x.map((column) => required(column.headerLines?.[index], "a header line's cell"));
    return { name, path: `${frame}/${name}`, attributes: encodingAttributes("string-array"), names };
  });
}

/** An upper bound on what the header's lines add to a skeleton. */
export function headerLinesBytes(columns: readonly Column[]): number {
  const cells = columns.flatMap(({ headerLines = [] }) => headerLines);
  const cellBytes = cells.reduce((sum, cell) => sum + BYTES_PER_CELL + Buffer.byteLength(cell), 0);
  return cellBytes + BYTES_PER_LINE * (columns[0]?.headerLines?.length ?? 0);
}
