// Matrices in the kernel's memory and in row groups. The kernel counts every matrix's non-zeros, and of a sparse matrix
// it keeps nothing else. A sparse matrix stands where its last column would, and its other columns take no room:
//
//   each row's end as a u32, padded to 8 | an 8-byte value for each non-zero | a u32 column for each, padded to 8
//
// A row's end counts 12 bytes for each non-zero, which gives the whole the shape of a column kept as bytes.
// Booleans are kept as floats.
//
// A dense matrix that `isWide` takes the same room as its columns would, and has its floats there in the order of rows.
import { missing, required } from "../job/required.ts";
import * as codes from "./assembly/codes.ts";
import type { Kernel } from "./instance.ts";
import type { Matrix, RangeReport, ReadRequest } from "./request.ts";
import { type EncodedGroup, locateColumns } from "./row-groups.ts";

const recordOf = (records: number, column: number): number => records + column * codes.COLUMN_SIZE;

/** The room that the kernel needs for the non-zeros of one row group. */
export function candidateBytes({ matrices = [] }: ReadRequest, groupRows: number): number {
  const widest = Math.max(0, ...matrices.map(({ columns, isSparse }) => (isSparse ? columns.length : 0)));
  return (widest * groupRows + 1) * codes.CANDIDATE_SIZE;
}

/** A matrix with fewer columns than this is read faster column by column. */
const MIN_WIDE_COLUMNS = 32;

/** Whether a dense matrix with these columns is kept in the order of rows. */
export function isWide(columns: readonly number[], storage: readonly number[]): boolean {
  const first = required(columns[0], "a matrix's first column");
  return (
    columns.length >= MIN_WIDE_COLUMNS &&
    columns.every((column, place) => column === first + place && storage[column] === codes.AS_FLOAT)
  );
}

function codesOf({ columns, isSparse }: Matrix, storage: readonly number[]): [usual: number, ofLast: number] {
  if (isSparse) return [codes.IN_SPARSE_MATRIX, codes.ENDS_SPARSE_MATRIX];
  if (isWide(columns, storage)) return [codes.IN_WIDE_MATRIX, codes.ENDS_WIDE_MATRIX];
  return [codes.IN_DENSE_MATRIX, codes.IN_DENSE_MATRIX];
}

export function markMatrices(records: Buffer, { matrices = [], storage }: ReadRequest): void {
  for (const matrix of matrices) {
    const [[usual, ofLast], last] = [codesOf(matrix, storage), matrix.columns.at(-1)];
    for (const column of matrix.columns)
      records[recordOf(0, column) + codes.COLUMN_MATRIX] = column === last ? ofLast : usual;
  }
}

export function countedNonZeros(
  { bytes }: Kernel,
  { matrices = [] }: ReadRequest,
  records: number,
): Pick<RangeReport, "nonZeros"> {
  const countIn = ({ columns }: Matrix): number =>
    columns.reduce((sum, column) => sum + bytes.readUInt32LE(recordOf(records, column) + codes.COLUMN_NON_ZEROS), 0);
  const counts = matrices.map((matrix) => [matrix.columns[0], countIn(matrix)] as const);
  return counts.length > 0 ? { nonZeros: Object.fromEntries(counts) } : {};
}

/**
 * Returns a function like `locateColumns` that also knows sparse matrices. A matrix's start is stored as its first
 * column's.
 */
export function columnLocator(
  storage: readonly number[],
  matrices: readonly Matrix[],
): (encoded: EncodedGroup, starts: Uint32Array) => void {
  const inGroup = new Map(storage.map((kept, column) => [column, { column, kept }]));
  for (const { columns } of matrices.filter(({ isSparse }) => isSparse)) {
    for (const column of columns.slice(0, -1)) inGroup.delete(column);
    inGroup.set(required(columns.at(-1), "a matrix's last column"), { column: columns[0], kept: codes.AS_BYTES });
  }
  const stored = [...inGroup.values()];
  const [storedAs, storedStarts] = [stored.map(({ kept }) => kept), new Uint32Array(stored.length)];
  return (encoded, starts) => {
    locateColumns(encoded, storedAs, storedStarts);
    let index = 0;
    for (const { column } of stored) starts[column] = storedStarts[index++] ?? missing("a column's start");
  };
}
