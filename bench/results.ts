import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import * as v from "valibot";
import { CASES } from "./cases.ts";
import { LIST_SHAPES, ORDINARY_SHAPES } from "./generate.ts";

export const PEERS = ["pyarrow", "polars", "duckdb"] as const;
export type Peer = (typeof PEERS)[number];
export const peerTitle = (peer: Peer): string => (peer === "duckdb" ? "DuckDB to Parquet" : `${peer} + h5py`);

const run = v.object({ seconds: v.number(), peakBytes: v.number() });
const runs = v.array(run);
const size = { rows: v.number(), bytes: v.number() };

/** `ours[n]` and `theirs[n]` ran in the same round. */
const pairs = v.object({ ours: runs, theirs: runs });
const shape = v.object({ ...size, ours: runs, against: v.record(v.picklist([...PEERS, "cp"]), pairs) });

/** Microseconds a pair of cells. */
export const readCostsSchema = v.object({
  random: v.number(),
  randomKeptOpen: v.number(),
  inOrder: v.number(),
  blocks: v.number(),
  scan: v.number(),
});
/** Milliseconds. */
export const wideCostsSchema = v.object({ row: v.number(), column: v.number() });
/** One way to read sentence pairs from many files. Rates are pairs a second through a DataLoader. */
export const readerCostsSchema = v.object({
  openSeconds: v.number(),
  privateBytes: v.number(),
  firstMicros: v.number(),
  rowMicros: v.number(),
  loaderRate: v.number(),
  batchesRate: v.optional(v.number()),
});
const outputBytes = v.object({ ours: v.number(), theirs: v.number() });
const layout = { ...size, flags: v.optional(v.string()), outputBytes: v.number() };

export const LOADED_SHAPES = ["journeys", "clicks", "text"] as const;
/** Each round's seconds, for calls that are timed inside one process. */
const seconds = { ours: v.array(v.number()), theirs: v.array(v.number()) };
export const timedTaskSchema = v.object({ task: v.picklist(["pandas", "arrow", "duckdb", "polars"]), ...seconds });
const loading = v.object({
  shape: v.picklist(LOADED_SHAPES),
  ...size,
  tasks: v.array(timedTaskSchema),
  scanPeakBytes: v.object({ tenth: v.number(), whole: v.number() }),
});
export type Loading = v.InferOutput<typeof loading>;

const resultsSchema = v.partial(
  v.object({
    machine: v.object({ hardware: v.string(), software: v.string() }),
    shapes: v.record(v.picklist(CASES), shape),
    workers: v.object({ ...size, one: runs, two: runs }),
    scale: v.record(v.picklist(CASES), v.object({ ...size, tenth: runs, whole: runs })),
    readingBack: v.array(v.object({ task: v.string(), shape: v.picklist(CASES), ...size, ours: runs })),
    rereading: v.array(v.object({ ...size, ours: run, theirs: run })),
    startup: v.object({ ...size, ours: runs, node: runs }),
    /** An entry with no `flags` is the layout of the script that tsv2h5 replaces. */
    reads: v.array(v.object({ ...layout, costs: readCostsSchema })),
    wideReads: v.array(v.object({ ...layout, costs: wideCostsSchema })),
    training: v.object({
      ...size,
      files: v.number(),
      ours: readerCostsSchema,
      arrow: readerCostsSchema,
      h5py: readerCostsSchema,
    }),
    loading: v.array(loading),
    lists: v.record(
      v.picklist(LIST_SHAPES),
      v.object({
        ...size,
        layouts: v.array(v.object({ flags: v.string(), ...pairs.entries, outputBytes, toArrow: timedTaskSchema })),
      }),
    ),
    large: v.object({ ...size, outputBytes: v.number(), whole: run, tenth: run }),
    compact: v.record(v.picklist(ORDINARY_SHAPES), v.object({ ...size, ...pairs.entries, outputBytes })),
    sparse: v.object({
      ...size,
      ours: runs,
      theirs: run,
      outputBytes,
    }),
    anndata: v.object({ ...size, columns: v.number(), run }),
  }),
);

export type Run = v.InferOutput<typeof run>;
export type ShapeResult = v.InferOutput<typeof shape>;
export type Results = v.InferOutput<typeof resultsSchema>;

export async function loadResults(path: string): Promise<Results> {
  return existsSync(path) ? v.parse(resultsSchema, JSON.parse(await readFile(path, "utf8"))) : {};
}

/** Replaces the sections in `fresh`, and keeps the others. A file names one machine, so it holds no other's figures. */
export async function mergeResults(path: string, fresh: Results): Promise<void> {
  const kept = await loadResults(path);
  if (kept.machine && fresh.machine && kept.machine.hardware !== fresh.machine.hardware) {
    throw new Error(
      `${path} was measured on ${kept.machine.hardware}, and this machine has ${fresh.machine.hardware}. ` +
        "Name another file with --results, or delete that one and measure every section again.",
    );
  }
  await writeFile(path, `${JSON.stringify({ ...kept, ...fresh }, null, 2)}\n`);
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}

export const secondsOf = (runs: readonly Run[]) => median(runs.map(({ seconds }) => seconds));
export const peakOf = (runs: readonly Run[]) => Math.max(...runs.map(({ peakBytes }) => peakBytes));

export type Pairs = Record<"ours" | "theirs", readonly Run[]>;

/** How many times as long theirs took, in each round. */
export const ratiosOf = ({ ours, theirs }: Pairs): number[] =>
  theirs.map(({ seconds }, round) => seconds / (ours[round]?.seconds ?? NaN));

export const ratioOf = (pairs: Pairs): number => median(ratiosOf(pairs));
