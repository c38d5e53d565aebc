// What the kernel gathers about each column, as shards report it, and how the reports of several shards are joined.
import { SEVERAL_TOKENS } from "../input/cells/details.ts";
import { missing } from "../job/required.ts";
import * as codes from "./assembly/codes.ts";

const anyBit = (a: number, b: number): number => (a | b) >>> 0;
const sum = (a: number, b: number): number => a + b;
const oneToken = (a: number, b: number): number => (a === 0 || a === b ? b : SEVERAL_TOKENS);

const TALLIES = {
  traits: { field: codes.COLUMN_TRAITS, join: anyBit },
  details: { field: codes.COLUMN_DETAILS, join: anyBit },
  spellings: { field: codes.COLUMN_SPELLINGS, join: anyBit },
  strayToken: { field: codes.COLUMN_STRAY_TOKEN, join: oneToken },
  nonTimeToken: { field: codes.COLUMN_NON_TIME_TOKEN, join: oneToken },
  unit: { field: codes.COLUMN_UNIT, join: oneToken },
  gaps: { field: codes.COLUMN_GAPS, join: sum },
  strays: { field: codes.COLUMN_STRAYS, join: sum },
  nearNumbers: { field: codes.COLUMN_NEAR_NUMBERS, join: sum },
  nuls: { field: codes.COLUMN_NULS, join: sum },
  greatest: { field: codes.COLUMN_MAX_INTEGER, join: Math.max },
  mostNegative: { field: codes.COLUMN_NEGATED_MIN, join: Math.max },
  finestUnit: { field: codes.COLUMN_FINEST_UNIT, join: Math.max },
};

export type ColumnTally = keyof typeof TALLIES;

/** A value for each column. A tally that is 0 in every column is left out, to keep a very wide table's reports small. */
export type ColumnTallies = { readonly [Name in ColumnTally]?: Uint32Array };

/** Upper bound on the bytes that one column adds to a report. */
export const TALLY_BYTES = Uint32Array.BYTES_PER_ELEMENT * Object.keys(TALLIES).length;

/** @param records the columns' records in the kernel's memory */
export function readTallies(records: Buffer): ColumnTallies {
  const words = new Uint32Array(records.buffer, records.byteOffset, records.length / 4);
  const recordWords = codes.COLUMN_SIZE / 4;
  return Object.fromEntries(
    Object.entries(TALLIES).flatMap(([name, { field }]) => {
      let values: Uint32Array | undefined;
      for (let column = 0, word = field / 4; word < words.length; column++, word += recordWords) {
        const value = words[word] ?? missing("a column's tally");
        if (value === 0) continue;
        values ??= new Uint32Array(words.length / recordWords);
        values[column] = value;
      }
      return values ? [[name, values]] : [];
    }),
  );
}

/** Joins one tally over shards. Returns a function from a column's index to its value. */
export function joinTally(
  name: ColumnTally,
  shards: readonly ColumnTallies[],
  columns: number,
): (column: number) => number {
  const { join } = TALLIES[name];
  const joined = new Float64Array(columns);
  const at = (column: number): number => joined[column] ?? missing("a column's tally");
  for (const { [name]: values } of shards) {
    for (let column = 0; values && column < columns; column++) {
      const value = values[column] ?? missing("a column's tally");
      if (value !== 0) joined[column] = join(at(column), value);
    }
  }
  return at;
}
