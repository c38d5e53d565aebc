// How a matrix is stored.
import type { Encoding } from "../../encodings/encoding.ts";
import { ENCODINGS } from "../../encodings/index.ts";
import type { Attributes } from "../../hdf5/structure.ts";
import type { ColumnType } from "../../job/column-types.ts";
import { ConversionError } from "../../job/errors.ts";
import type { Some } from "../../job/lists.ts";
import type { Settings } from "../../job/settings.ts";
import type { SchemaColumn } from "../../schema/schema.ts";

/** scipy, which holds anndata's sparse matrices, has no float16. */
export const canBeSparse = (type: ColumnType): boolean => type !== "float16";

/** JSON keeps this small for a matrix of very many columns. */
export const unitsOfMatrix = (columns: readonly SchemaColumn[]): Attributes =>
  columns.some(({ unit }) => unit !== undefined)
    ? { column_units_json: JSON.stringify(columns.map(({ unit }) => unit ?? null)) }
    : {};

export function matrixEncoding([{ type }]: Some<SchemaColumn>, { sparse, transpose }: Settings): Encoding {
  if (sparse && !canBeSparse(type))
    throw new ConversionError("settings", `scipy and anndata have no sparse ${type}: give float32, or drop --sparse`);
  return ENCODINGS[transpose ? "csc" : sparse ? "csr" : "matrix"];
}
