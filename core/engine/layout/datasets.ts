// Arranges a table's columns in the output: which groups and datasets there are, and what they are called.
import { ENCODINGS, encodingOf, nodesFor } from "../../encodings/index.ts";
import { encodingAttributes } from "../../encodings/support/nodes.ts";
import type { Attributes } from "../../hdf5/structure.ts";
import { claimName } from "../../input/names.ts";
import { give, refusal } from "../../job/advice.ts";
import { GiB } from "../../job/limits.ts";
import { groupedBy } from "../../job/lists.ts";
import { gzipLevelOf, type Settings } from "../../job/settings.ts";
import { excerpt, formatBytes } from "../../job/text.ts";
import type { Schema, SchemaColumn } from "../../schema/schema.ts";
import type { Plan } from "../plan/plan.ts";
import { arrangeForAnndata } from "./anndata.ts";
import { type Arrangement, columnNodes, type Extent, isFed, namesOf } from "./arrangement.ts";
import { tunedForSize } from "./compression.ts";
import { headerLinesOfMatrix } from "./header-lines.ts";
import { matrixEncoding, unitsOfMatrix } from "./matrices.ts";
import { arrangeAsRecords } from "./records.ts";

const MAX_PADDING = 2 * GiB;

function checkPadding(columns: readonly SchemaColumn[], rows: number, { records, anndata }: Settings): void {
  // Where `compact` could have packed the text, it chose the padding because offsets would take more.
  const padding = ({ type, strings, longest, textBytes, compacts }: SchemaColumn): number =>
    strings === "fixed" && type === "text" && (anndata || !compacts?.text) ? longest * rows - textBytes : 0;
  const wasted = columns.reduce((sum, column) => sum + padding(column), 0);
  if (wasted <= MAX_PADDING) return;
  const worst = columns.reduce((a, b) => (padding(b) > padding(a) ? b : a));
  const flag = anndata ? "--compact with --anndata" : records ? "--records" : "--strings fixed";
  throw refusal(
    "limit",
    `${flag} would store ${formatBytes(wasted)} of padding, since the longest cell of ${excerpt(worst.name)} has ${worst.longest} bytes`,
    [
      records
        ? give`${{ strings: "packed", records: false }} in its place`
        : give`${{ strings: anndata ? "vlen" : "packed" }}`,
    ],
  );
}

/** The attributes with which anndata's `read_elem` gives the root as a DataFrame, where it knows every encoding. */
function frameAttributes(columns: readonly SchemaColumn[]): Attributes {
  const [first] = columns;
  const isReadable = columns.every(
    (column) =>
      ![ENCODINGS.matrix, ENCODINGS.packed, ENCODINGS.vector, ENCODINGS.list].includes(encodingOf(column, column.type)),
  );
  return first && isReadable ? { ...encodingAttributes("dataframe"), _index: first.name } : {};
}

function arrangePlainly(columns: readonly SchemaColumn[], extent: Extent, { settings }: Plan): Arrangement {
  const byPath = groupedBy(columns, ({ matrix, name }) => matrix ?? name);
  const taken = new Map([...byPath.keys()].map((path) => [path, 1]));
  const nodes = [...byPath].flatMap(([path, own]) => {
    if (own[0].matrix === undefined) return columnNodes(path, own[0], extent);
    const names = claimName(`${path}_columns`, taken);
    const lines = headerLinesOfMatrix(path, own, taken);
    const attributes = { column_names: names, ...unitsOfMatrix(own), ...lines.attributes };
    return [
      ...nodesFor({ path, attributes, columns: own, ...extent }, matrixEncoding(own, settings)),
      namesOf(names, own),
      ...lines.nodes,
    ];
  });
  return { nodes, attributes: frameAttributes(columns), columnOrder: [...byPath.keys()] };
}

export function arrange(plan: Plan, { columns }: Schema, rows: number): Arrangement {
  checkPadding(columns, rows, plan.settings);
  const extent = { rows, deflate: gzipLevelOf(plan.settings) };
  const arranged = plan.settings.records
    ? arrangeAsRecords(columns, extent)
    : plan.settings.anndata
      ? arrangeForAnndata(columns, extent, plan)
      : arrangePlainly(columns, extent, plan);
  if (!plan.settings.compact) return arranged;
  return { ...arranged, nodes: arranged.nodes.map((node) => (isFed(node) ? tunedForSize(node, plan.settings) : node)) };
}
