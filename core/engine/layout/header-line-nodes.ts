// Where the header's further lines are stored for columns that share a matrix, and so have no attributes of their own.
import { encodingAttributes } from "../../encodings/support/nodes.ts";
import type { Names } from "../../hdf5/structure.ts";
import { claimName, legalName } from "../../input/names.ts";
import { required } from "../../job/required.ts";
import type { Column } from "../../schema/schema.ts";
import type { InputTable } from "../plan/plan.ts";

/** A 2-D dataset with a row for each of a matrix's columns, which holds that column's header lines. */
export function headerLinesOfMatrix(path: string, columns: readonly Column[]): Names {
  const names = columns.flatMap(({ headerLines = [] }) => headerLines);
  return { path, attributes: encodingAttributes("string-array"), names, columns: names.length / columns.length };
}

/** For each header line, a column of the data frame that describes X's columns. A GCT names its lines itself. */
export function headerLinesInFrame(
  frame: string,
  { headerLines, gct }: InputTable,
  x: readonly Column[],
): (Names & { readonly name: string })[] {
  const taken = new Map([["_index", 1]]);
  return headerLines.map((cells, index) => {
    const name = claimName((gct && legalName(cells[0] ?? "")) || `header_line_${index + 2}`, taken);
    const names = x.map(({ position }) => required(cells[position], "a header line's cell"));
    return { name, path: `${frame}/${name}`, attributes: encodingAttributes("string-array"), names };
  });
}
