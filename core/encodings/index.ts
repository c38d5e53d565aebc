// The table of encodings.
import type { Attributes, Node } from "../hdf5/structure.ts";
import { type ColumnType, definitionOf } from "../job/column-types.ts";
import { required } from "../job/required.ts";
import { excerpt } from "../job/text.ts";
import type { Column } from "../schema/schema.ts";
import { array } from "./array.ts";
import { categorical } from "./categorical.ts";
import type {
  DatasetWriter,
  Encoding,
  EncodingName,
  Feed,
  NodeReader,
  Placement,
  StoredObject,
  UnchunkedDataset,
} from "./encoding.ts";
import { fixed } from "./fixed.ts";
import { list } from "./list.ts";
import { matrix } from "./matrix.ts";
import { nullableBoolean, nullableInteger } from "./nullable.ts";
import { nullableText } from "./nullable-text.ts";
import { packed } from "./packed.ts";
import { records } from "./records.ts";
import { csc, csr } from "./sparse.ts";
import { encodingAttributes } from "./support/nodes.ts";
import { time } from "./time.ts";
import { variableLength } from "./variable-length.ts";
import { vector } from "./vector.ts";

export const ENCODINGS: Readonly<Record<EncodingName, Encoding>> = {
  // A time is an array with more attributes, so it must be tried first.
  time,
  array,
  matrix,
  csr,
  csc,
  vlen: variableLength,
  fixed,
  packed,
  records: records(writerOf),
  categorical,
  nullableInteger,
  nullableBoolean,
  nullableText,
  vector,
  list,
};

export function encodingOf(column: Column, type: ColumnType): Encoding {
  if (column.matrix !== undefined) return matrix;
  const { kind, encoding } = definitionOf(type);
  return ENCODINGS[encoding ?? (kind === "text" ? column.strings : "array")];
}

/**
 * The datasets and groups that store a column or a matrix. Without `encoding`, the columns' type and settings choose
 * it.
 */
export function nodesFor(placement: Placement, encoding?: Encoding): (Node | UnchunkedDataset)[] {
  const [first] = placement.columns;
  const { nodes, encodingType, encodingVersion } = encoding ?? encodingOf(first, first.type);
  const attributes: Attributes = { ...encodingAttributes(encodingType, encodingVersion), ...placement.attributes };
  return nodes({ ...placement, attributes });
}

export function writerOf({ encoding, writer }: Feed): DatasetWriter {
  return required(ENCODINGS[encoding].writers[writer], `the writer of ${writer}`);
}

/** @param encodingType the object's `encoding-type`. If another program has dropped it, shape and datatype decide. */
function encodingIn(object: StoredObject, encodingType: string | undefined): Encoding {
  const { file, path } = object;
  const named = Object.values(ENCODINGS).filter(
    (each) => encodingType === undefined || encodingType === each.encodingType || encodingType === each.formerType,
  );
  if (named.length === 0) throw file.needsNewerVersion(`stores ${excerpt(path)} as ${excerpt(encodingType ?? "")}`);
  const encoding = named.find((each) => each.recognizes(object));
  if (encoding === undefined) throw file.damaged(`${path} is no column or matrix`);
  const [version = encoding.encodingVersion] = object.attribute("encoding-version") ?? [];
  if (encodingType !== undefined && version !== encoding.encodingVersion)
    throw file.needsNewerVersion(`stores ${excerpt(path)} in version ${excerpt(String(version))} of its encoding`);
  return encoding;
}

export function openNode(object: StoredObject, encodingType: string | undefined): NodeReader {
  return encodingIn(object, encodingType).open(object);
}

/**
 * Opens one reader for the object, or for records one for each field. Each is paired with the object or field that it
 * reads.
 */
export function openNodes(object: StoredObject, encodingType: string | undefined): [NodeReader, StoredObject][] {
  const { open, openFields } = encodingIn(object, encodingType);
  return openFields?.(object, (field) => openNode(field, undefined)) ?? [[open(object), object]];
}
