// Arranges a table as anndata's: a matrix X, and a data frame for each of its axes.
import { rowNumbersAt } from "../../encodings/array.ts";
import type { TypedColumn } from "../../encodings/encoding.ts";
import { nodesFor } from "../../encodings/index.ts";
import { encodingAttributes } from "../../encodings/support/nodes.ts";
import type { Node } from "../../hdf5/structure.ts";
import { claimName } from "../../input/names.ts";
import { isFloat } from "../../job/column-types.ts";
import { ConversionError } from "../../job/errors.ts";
import { required } from "../../job/required.ts";
import type { Plan } from "../plan/plan.ts";
import { type Arrangement, columnNodes, type Extent, namesOf } from "./arrangement.ts";
import { headerLinesInFrame } from "./header-line-nodes.ts";
import { isInMatrix, matrixEncoding, type Some } from "./matrices.ts";

/** The columns of anndata's X: the matrix, or with none given, every column of numbers that float64 holds. */
function columnsOfX(columns: readonly TypedColumn[], plan: Plan): Some<TypedColumn> {
  const [first, ...others] = columns.filter(({ index }) => isInMatrix(plan, index));
  if (first === undefined) {
    const lines = plan.tables[0]?.hints.likelyHeaderLines;
    const remedy = lines
      ? `give --header-lines ${lines} if the text under the names is part of the header`
      : "name the columns with --matrix X=COLUMNS";
    throw new ConversionError("input", `--anndata found no column of numbers for X; ${remedy}`);
  }
  const types = [first, ...others].map(({ type }) => type);
  const type = types.every((each) => each === first.type) ? first.type : types.some(isFloat) ? "float64" : "int64";
  const inX = (column: TypedColumn): TypedColumn => ({ ...column, type, matrix: "X" });
  return [inX(first), ...others.map(inX)];
}

function frame(path: string, members: readonly { readonly name: string }[]): Node {
  const order = members.map(({ name }) => name);
  return { path, attributes: { ...encodingAttributes("dataframe"), _index: "_index", "column-order": order } };
}

export function arrangeForAnndata(columns: readonly TypedColumn[], extent: Extent, plan: Plan): Arrangement {
  // The frames that describe the table's rows, and the columns of its matrix.
  const [ofRows, ofColumns] = plan.settings.transpose ? ["var", "obs"] : ["obs", "var"];
  const x = columnsOfX(columns, plan);
  const inX = new Set(x.map(({ index }) => index));
  const index = columns.find(({ type }) => type === "text");
  const others = columns.filter((column) => column !== index && !inX.has(column.index));
  const taken = new Map([["_index", 1], ...others.map(({ name }): [string, number] => [name, 1])]);
  const annotations = others.map((column) =>
    column.name === "_index" ? { ...column, name: claimName("_index", taken), sourceName: "_index" } : column,
  );
  const headerLines = headerLinesInFrame(ofColumns, required(plan.tables[0], "a plan's table"), x);
  const indexPath = `${ofRows}/_index`;
  return {
    nodes: [
      ...nodesFor({ path: "X", attributes: {}, columns: x, ...extent }, matrixEncoding(x, plan.settings)),
      frame(ofRows, annotations),
      ...(index
        ? columnNodes(indexPath, { ...index, sourceName: index.sourceName || index.name }, extent)
        : [rowNumbersAt(indexPath, extent.rows, extent.deflate)]),
      ...annotations.flatMap((column) => columnNodes(`${ofRows}/${column.name}`, column, extent)),
      frame(ofColumns, headerLines),
      namesOf(`${ofColumns}/_index`, x),
      ...headerLines,
    ],
    attributes: encodingAttributes("anndata", "0.1.0"),
    members: [...(index ? [indexPath] : []), ...annotations.map(({ name }) => `${ofRows}/${name}`), "X"],
    columns: [...(index ? [index] : []), ...annotations, ...x],
  };
}
