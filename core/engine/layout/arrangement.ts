// What every way of arranging a table's columns gives, and the pieces that they share.

import type { UnchunkedDataset } from "../../encodings/encoding.ts";
import { ENCODINGS, nodesFor } from "../../encodings/index.ts";
import { encodingAttributes } from "../../encodings/support/nodes.ts";
import type { Attributes, Names, Node } from "../../hdf5/structure.ts";
import type { Column, SchemaColumn } from "../../schema/schema.ts";
import { headerLinesOfColumn } from "./header-lines.ts";

export const isFed = (node: Node): node is UnchunkedDataset => "feed" in node;

export interface Arrangement {
  readonly nodes: readonly (Node | Names | UnchunkedDataset)[];
  /** For the root. */
  readonly attributes: Attributes;
  /** The paths of the nodes that hold columns, in order. */
  readonly columnOrder: readonly string[];
}

/** What all of a table's datasets share. */
export interface Extent {
  readonly rows: number;
  readonly deflate: number;
}

export function columnNodes(
  path: string,
  column: SchemaColumn,
  extent: Extent,
  forAnndata = false,
): Arrangement["nodes"] {
  const hasMissingText = column.type === "text" && column.parameters?.hasGaps === true;
  const attributes: Attributes = {
    ...(column.sourceName !== undefined && { source_name: column.sourceName }),
    ...headerLinesOfColumn(column),
    // As the CF conventions name them, and xarray shows them.
    ...(column.description !== undefined && { long_name: column.description }),
    ...(column.unit !== undefined && { units: column.unit }),
    ...(hasMissingText && { empty_is_missing: 1 }),
  };
  const needsMask = hasMissingText && forAnndata && column.strings === "fixed";
  return nodesFor({ path, attributes, columns: [column], ...extent }, needsMask ? ENCODINGS.nullableText : undefined);
}

export function namesOf(path: string, columns: readonly Column[]): Names {
  return {
    path,
    attributes: encodingAttributes("string-array"),
    names: columns.map(({ name, sourceName }) => sourceName || name),
  };
}
