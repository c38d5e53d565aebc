// Arranges a table as anndata's: a matrix X, and a data frame for each of its axes.
import { rowNumbersAt } from "../../encodings/fixed.ts";
import { nodesFor } from "../../encodings/index.ts";
import { encodingAttributes } from "../../encodings/support/nodes.ts";
import type { Node } from "../../hdf5/structure.ts";
import { act, give, refusal } from "../../job/advice.ts";
import type { Some } from "../../job/lists.ts";
import { required } from "../../job/required.ts";
import type { SchemaColumn } from "../../schema/schema.ts";
import type { Plan } from "../plan/plan.ts";
import { type Arrangement, columnNodes, type Extent, namesOf } from "./arrangement.ts";
import { headerLinesInFrame } from "./header-lines.ts";
import { matrixEncoding, unitsOfMatrix } from "./matrices.ts";

function columnsOfX(columns: readonly SchemaColumn[], plan: Plan): Some<SchemaColumn> {
  const [first, ...others] = columns.filter(({ matrix }) => matrix !== undefined);
  if (first) return [first, ...others];
  const suspected = plan.tables[0]?.hints.suspectedHeader;
  throw refusal("input", "--anndata found no column of numbers for X", [
    suspected
      ? give`${suspected.remedy} if the text under the names is part of the header`
      : act`name the columns with --matrix X=COLUMNS`,
  ]);
}

function frame(path: string, children: readonly { readonly name: string }[]): Node {
  const order = children.map(({ name }) => name);
  return { path, attributes: { ...encodingAttributes("dataframe"), _index: "_index", "column-order": order } };
}

export function arrangeForAnndata(columns: readonly SchemaColumn[], extent: Extent, plan: Plan): Arrangement {
  // The frames that describe the table's rows, and the columns of its matrix.
  const [ofRows, ofColumns] = plan.settings.transpose ? ["var", "obs"] : ["obs", "var"];
  const x = columnsOfX(columns, plan);
  const index = columns.find(({ isIndex }) => isIndex);
  const annotations = columns.filter(({ isIndex, matrix }) => !isIndex && matrix === undefined);
  const headerLines = headerLinesInFrame(ofColumns, required(plan.tables[0], "a plan's table"), x);
  const indexPath = `${ofRows}/_index`;
  return {
    nodes: [
      ...nodesFor({ path: "X", attributes: unitsOfMatrix(x), columns: x, ...extent }, matrixEncoding(x, plan.settings)),
      frame(ofRows, annotations),
      ...(index
        ? columnNodes(indexPath, { ...index, sourceName: index.sourceName || index.name }, extent)
        : [rowNumbersAt(indexPath, extent.rows, extent.deflate)]),
      ...annotations.flatMap((column) => columnNodes(`${ofRows}/${column.name}`, column, extent, true)),
      frame(ofColumns, headerLines),
      namesOf(`${ofColumns}/_index`, x),
      ...headerLines,
      // anndata's `concat_on_disk` needs these, even when they are empty.
      ...["obsm", "varm", "layers", "obsp", "varp"].map((path) => ({
        path,
        attributes: encodingAttributes("dict", "0.1.0"),
      })),
    ],
    attributes: encodingAttributes("anndata", "0.1.0"),
    columnOrder: [...(index ? [indexPath] : []), ...annotations.map(({ name }) => `${ofRows}/${name}`), "X"],
  };
}
