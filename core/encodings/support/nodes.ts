// Pieces that several encodings build their nodes from.
import type { Attributes } from "../../hdf5/structure.ts";
import { type ColumnType, definitionOf } from "../../job/column-types.ts";
import type { EncodingName, Placement, UnchunkedDataset } from "../encoding.ts";

/** The two attributes by which anndata, and tsv2h5's readers, know how an object is stored. */
export function encodingAttributes(type: string, version = "0.2.0"): Attributes {
  return { "encoding-type": type, "encoding-version": version };
}

/** A dataset at the placement's own path, with an element of `type` for each row. */
export function datasetAt(
  { path, attributes, columns, rows, deflate }: Placement,
  type: ColumnType,
  encoding: EncodingName,
  writer: string,
): UnchunkedDataset {
  const [{ parameters }] = columns;
  const feed = {
    encoding,
    writer,
    columns: columns.map(({ index }) => index),
    ...(parameters && { parameters }),
  };
  return { path, attributes, type, elementBytes: definitionOf(type).bytes, rows, deflate, feed };
}

/** The same, inside the group at the placement's path. The dataset and its writer share a name. */
export function datasetIn(
  placement: Placement,
  type: ColumnType,
  encoding: EncodingName,
  name: string,
): UnchunkedDataset {
  const inside = { ...placement, path: `${placement.path}/${name}`, attributes: encodingAttributes("array") };
  return datasetAt(inside, type, encoding, name);
}
