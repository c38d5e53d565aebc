// Which columns go in matrices, and how a matrix is stored.
import type { Encoding, TypedColumn } from "../../encodings/encoding.ts";
import { ENCODINGS } from "../../encodings/index.ts";
import { typeFor } from "../../input/cells/cell.ts";
import { type ColumnType, TYPES } from "../../job/column-types.ts";
import { ConversionError } from "../../job/errors.ts";
import { required } from "../../job/required.ts";
import type { Settings } from "../../job/settings.ts";
import { excerpt } from "../../job/text.ts";
import { AS_FLOAT } from "../../kernel/assembly/codes.ts";
import type { Matrix } from "../../kernel/request.ts";
import type { Plan } from "../plan/plan.ts";

export type Some<Item> = [Item, ...Item[]];

/** The items that have each key, in order. */
export function groupedBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Some<Item>> {
  const groups = new Map<Key, Some<Item>>();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.get(key)?.push(item) === undefined) groups.set(key, [item]);
  }
  return groups;
}

/** Whether the plan's column with this index goes in a matrix. */
export function isInMatrix({ columns, storage, settings }: Plan, index: number): boolean {
  const { requestedType = "number", matrix } = required(columns[index], "a plan's column");
  if (!settings.anndata || settings.matrix?.length) return matrix !== undefined;
  return storage[index] === AS_FLOAT && TYPES[typeFor(requestedType)].encoding === undefined;
}

/** Every shard asks, and in a wide table the answer takes milliseconds. */
const knownMatrices = new WeakMap<Plan, Matrix[]>();

export function matricesOf(plan: Plan): Matrix[] {
  const known = knownMatrices.get(plan);
  if (known) return known;
  const inMatrices = [...plan.columns.keys()].filter((index) => isInMatrix(plan, index));
  const groups = groupedBy(inMatrices, (index) => plan.columns[index]?.matrix);
  const matrices = Array.from(groups.values(), (columns) => ({ columns, isSparse: plan.settings.sparse === true }));
  knownMatrices.set(plan, matrices);
  return matrices;
}

/** scipy, which holds anndata's sparse matrices, has no float16. */
const canBeSparse = (type: ColumnType): boolean => type !== "float16";

export function matrixEncoding([{ type }]: Some<TypedColumn>, { sparse, transpose }: Settings): Encoding {
  if (sparse && !canBeSparse(type))
    throw new ConversionError("settings", `scipy and anndata have no sparse ${type}: give float32, or drop --sparse`);
  return ENCODINGS[transpose ? "csc" : sparse ? "csr" : "matrix"];
}

/** A smaller matrix takes too little room to be worth a note. */
const FEWEST_CELLS = 1_000_000;
const INDEX_BYTES = { ofNonZero: 4, ofRow: 8 };

/** Suggests --sparse for each dense matrix that it would at least halve. */
export function sparseNotes(stored: readonly TypedColumn[], rows: number, settings: Settings): string[] {
  if (settings.sparse) return [];
  return [...groupedBy(stored, ({ matrix }) => matrix)].flatMap(([name, columns]) => {
    const [{ type, nonZeros }] = columns;
    const [cells, { bytes }] = [rows * columns.length, TYPES[type]];
    const sparseBytes = nonZeros * (bytes + INDEX_BYTES.ofNonZero) + rows * INDEX_BYTES.ofRow;
    if (name === undefined || !canBeSparse(type) || cells < FEWEST_CELLS || 2 * sparseBytes > cells * bytes) return [];
    const zeros = Math.floor((100 * (cells - nonZeros)) / cells);
    const transpose = settings.anndata ? ", and --transpose with it if the file's columns are the observations" : "";
    return [`${zeros}% of the matrix ${excerpt(name, 30)} is zeros; give --sparse to store only the rest${transpose}`];
  });
}
