// What `compact` chooses for each column: the smallest storage that holds exactly the same values.
import { codeTypeFor } from "../../encodings/categorical.ts";
import type { Categories, TypedColumn, UnchunkedDataset } from "../../encodings/encoding.ts";
import { writerOf } from "../../encodings/index.ts";
import { rowBytes } from "../../hdf5/structure.ts";
import { BOOLEAN, GAP, INEXACT, INTEGER } from "../../input/cells/traits.ts";
import { type ColumnType, nullableOf, TYPES } from "../../job/column-types.ts";
import { KiB } from "../../job/limits.ts";
import { required } from "../../job/required.ts";
import type { Settings } from "../../job/settings.ts";
import type { TableColumnFacts } from "./column-facts.ts";
import { certainTimeType } from "./times.ts";

/** Of two types of one width, the signed one comes first, since differences of its values do not wrap around. */
const INTEGERS: readonly ColumnType[] = ["int8", "uint8", "int16", "uint16", "int32", "uint32"];
const LONGEST_QUICK_ELEMENT = 12;
const OFFSET_BYTES = 8;
/** Longer chunks compress better. */
const CHUNK = { rows: 65_536, leastBytes: 128 * KiB, maxBytes: 512 * KiB };

/** The narrowest type for the integers of all these columns. */
export function narrowestInteger(columns: readonly TableColumnFacts[]): ColumnType {
  const holds = (type: ColumnType): boolean => {
    const [least, most] = TYPES[type].range;
    return columns.every(({ greatest, mostNegative }) => greatest <= most && -mostNegative >= least);
  };
  return INTEGERS.find(holds) ?? "int64";
}

/** The type for a column that stands alone, and would otherwise have the type `inferred`. */
export function smallerType(inferred: ColumnType, facts: TableColumnFacts, { records }: Settings): ColumnType {
  const values = facts.traits & ~(GAP | INEXACT);
  const exact = values === INTEGER ? narrowestInteger([facts]) : values === BOOLEAN ? "bool" : undefined;
  if (exact === undefined) return certainTimeType(facts) ?? inferred;
  if (!(facts.traits & GAP)) return exact;
  // A record has one value for each column, and so no mask.
  return records ? inferred : required(nullableOf(exact), "a nullable type");
}

/** Chooses between a category, fixed text and packed text, by their sizes before compression. */
export function withSmallerText(
  column: TypedColumn,
  { nuls }: TableColumnFacts,
  categories: Categories | undefined,
  rows: number,
): TypedColumn {
  const { strings, longest, textBytes } = column;
  // Only packed text keeps NULs.
  if (strings === "packed" && nuls > 0) return column;
  const [fixedBytes, packedBytes] = [longest * rows, textBytes + OFFSET_BYTES * rows];
  const isFixed = strings === "fixed" || fixedBytes <= packedBytes;
  if (categories) {
    const count = categories.bytes.length / categories.width;
    const codeBytes = TYPES[codeTypeFor(count)].bytes * rows;
    const isSmaller = codeBytes <= fixedBytes && categories.bytes.length <= packedBytes;
    // Values that seldom repeat are names, and no categories, even where that would save a little.
    if (count > 0 && 2 * count <= rows && isSmaller) return { ...column, type: "category", categories };
  }
  return isFixed ? { ...column, strings: "fixed" } : column;
}

/** The kernel's deflate finds repeats only of whole elements, so prose and long text are left to zlib. */
function hasShortElements({ feed, elementBytes, fields }: UnchunkedDataset): boolean {
  const isProse = feed.encoding === "packed" && writerOf(feed).itemsIn !== undefined;
  return elementBytes <= LONGEST_QUICK_ELEMENT && !isProse && !fields && !writerOf(feed).isConstant;
}

/** Gives a compressed dataset the chunks and the filters that make it smallest. */
export function tunedForSize(dataset: UnchunkedDataset, { compress }: Settings): UnchunkedDataset {
  const { type, deflate, feed } = dataset;
  if (deflate === 0) return dataset;
  const wanted = Math.min(CHUNK.maxBytes, Math.max(CHUNK.leastBytes, CHUNK.rows * rowBytes(dataset)));
  return {
    ...dataset,
    chunkBytes: Math.max(writerOf(feed).chunkBytes, wanted),
    // Floats that were read from decimals repeat whole, and shuffling would hide that from deflate.
    isNeverShuffled: type === "float64",
    // A level that was asked for is one of zlib's.
    deflatesQuickly: compress === undefined && hasShortElements(dataset),
  };
}
