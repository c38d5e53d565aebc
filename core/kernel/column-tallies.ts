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

const NAMES = Object.keys(TALLIES).filter((name): name is ColumnTally => name in TALLIES);
const FIELD_WORDS = Uint8Array.from(NAMES, (name) => TALLIES[name].field / 4);

/** @param records the columns' records in the kernel's memory. A wide table's are too large to go through twice. */
export function readTallies(records: Buffer): ColumnTallies {
  const words = new Uint32Array(records.buffer, records.byteOffset, records.length / 4);
  const columns = records.length / codes.COLUMN_SIZE;
  const found = NAMES.map((): Uint32Array | undefined => undefined);
  for (let column = 0, record = 0; column < columns; column++, record += codes.COLUMN_SIZE / 4) {
    for (let tally = 0; tally < FIELD_WORDS.length; tally++) {
      const value = words[record + (FIELD_WORDS[tally] ?? 0)];
      if (!value) continue;
      const values = found[tally] ?? new Uint32Array(columns);
      values[column] = value;
      found[tally] = values;
    }
  }
  return Object.fromEntries(NAMES.flatMap((name, tally) => (found[tally] ? [[name, found[tally]]] : [])));
}

/** Tallies joined over several shards, which may need more than 32 bits. */
export type JoinedTallies = { readonly [Name in ColumnTally]?: Uint32Array | Float64Array };

export function joinTallies(all: readonly JoinedTallies[]): JoinedTallies {
  if (all.length === 1) return all[0] ?? {};
  const joined: { [Name in ColumnTally]?: Float64Array } = {};
  for (const name of NAMES) {
    const { join } = TALLIES[name];
    for (const { [name]: values } of all) {
      if (values === undefined) continue;
      joined[name] ??= new Float64Array(values.length);
      const known = joined[name];
      for (let column = 0; column < values.length; column++) {
        const value = values[column] ?? missing("a column's tally");
        const earlier = known[column] ?? missing("a column's tally");
        // In a wide table nearly every shard says what the one before did.
        if (value !== 0 && (value !== earlier || join === sum)) known[column] = join(earlier, value);
      }
    }
  }
  return joined;
}
