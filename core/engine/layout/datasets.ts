// Arranges a table's columns in the output: which groups and datasets there are, and what they are called.
import type { TypedColumn } from "../../encodings/encoding.ts";
import { ENCODINGS, encodingOf, nodesFor } from "../../encodings/index.ts";
import { encodingAttributes } from "../../encodings/support/nodes.ts";
import type { Attributes } from "../../hdf5/structure.ts";
import type { Column } from "../../input/columns.ts";
import { claimName, PAIR_NAMES } from "../../input/names.ts";
import { type ColumnType, isText } from "../../job/column-types.ts";
import { ConversionError } from "../../job/errors.ts";
import { GiB } from "../../job/limits.ts";
import { gzipLevelOf, type Settings } from "../../job/settings.ts";
import { excerpt, formatBytes } from "../../job/text.ts";
import { tunedForSize } from "../columns/compact.ts";
import type { Plan } from "../plan/plan.ts";
import { arrangeForAnndata } from "./anndata.ts";
import { type Arrangement, columnNodes, type Extent, isFed, namesOf } from "./arrangement.ts";
import { headerLinesOfMatrix } from "./header-line-nodes.ts";
import { groupedBy, matrixEncoding } from "./matrices.ts";
import { arrangeAsRecords } from "./records.ts";

const MAX_PADDING = 2 * GiB;

function checkPadding(columns: readonly TypedColumn[], rows: number, { records, anndata }: Settings): void {
  // Where `compact` could have packed the text, it chose the padding because offsets would take more.
  const padding = ({ type, strings, longest, textBytes, compacts }: TypedColumn): number =>
    strings === "fixed" && type === "text" && (anndata || !compacts?.text) ? longest * rows - textBytes : 0;
  const wasted = columns.reduce((sum, column) => sum + padding(column), 0);
  if (wasted <= MAX_PADDING) return;
  const worst = columns.reduce((a, b) => (padding(b) > padding(a) ? b : a));
  const [flag, remedy] = anndata
    ? ["--compact with --anndata", "--strings vlen"]
    : records
      ? ["--records", "--strings packed in its place"]
      : ["--strings fixed", "--strings packed"];
  throw new ConversionError(
    "limit",
    `${flag} would store ${formatBytes(wasted)} of padding, since the longest cell of ${excerpt(worst.name)} has ${worst.longest} bytes; give ${remedy}`,
  );
}

/** Without a header, two text columns are a sentence pair, and are named as one. */
export function withPairNames<Typed extends Column & { type: ColumnType }>(
  columns: readonly Typed[],
  { tables, settings }: Plan,
): readonly Typed[] {
  const isPair =
    tables.every(({ names, width }) => !names && width === 2) &&
    !settings.columns &&
    columns.length === 2 &&
    columns.every(({ type }) => isText(type));
  return isPair ? columns.map((column) => ({ ...column, name: PAIR_NAMES[column.position] ?? column.name })) : columns;
}

/** The attributes with which anndata's `read_elem` gives the root as a DataFrame, where it knows every encoding. */
function frameAttributes(columns: readonly TypedColumn[]): Attributes {
  const [first] = columns;
  const isReadable = columns.every(
    (column) => ![ENCODINGS.matrix, ENCODINGS.packed].includes(encodingOf(column, column.type)),
  );
  return first && isReadable ? { ...encodingAttributes("dataframe"), _index: first.name } : {};
}

function arrangePlainly(columns: readonly TypedColumn[], extent: Extent, { settings }: Plan): Arrangement {
  const members = groupedBy(columns, ({ matrix, name }) => matrix ?? name);
  const taken = new Map([...members.keys()].map((path) => [path, 1]));
  const nodes = [...members].flatMap(([path, own]) => {
    if (own[0].matrix === undefined) return columnNodes(path, own[0], extent);
    const names = claimName(`${path}_columns`, taken);
    const lines = own[0].headerLines && claimName(`${path}_header_lines`, taken);
    const attributes = { column_names: names, ...(lines && { column_header_lines: lines }) };
    return [
      ...nodesFor({ path, attributes, columns: own, ...extent }, matrixEncoding(own, settings)),
      namesOf(names, own),
      ...(lines ? [headerLinesOfMatrix(lines, own)] : []),
    ];
  });
  return { nodes, attributes: frameAttributes(columns), members: [...members.keys()], columns };
}

export function arrange(plan: Plan, typed: readonly TypedColumn[], rows: number): Arrangement {
  const columns = withPairNames(typed, plan);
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
