// The files and counters that all threads share.

/** Indexes into the counters. */
export const COUNTER = {
  outputEnd: 0,
  nextTask: 1,
  stopped: 2,
  stoppedTable: 3,
  bytesRead: 4,
  length: 5,
} as const;

/** Descriptors belong to the process, so every thread can use them. */
export interface Workspace {
  readonly output: number;
  /** One pair for each thread. */
  readonly spools: readonly { readonly cells: number; readonly rejects: number }[];
  readonly counters: BigInt64Array;
}

/** Takes room at the end of the output, and returns its address. */
export function reserve({ counters }: Workspace, bytes: number): number {
  return Number(Atomics.add(counters, COUNTER.outputEnd, BigInt(bytes)));
}

/** Whether the round has been stopped for this table, or for any table if none is given. */
export function isStopped({ counters }: Workspace, table?: number): boolean {
  const stoppedTable = Number(Atomics.load(counters, COUNTER.stoppedTable)) - 1;
  return (
    Atomics.load(counters, COUNTER.stopped) !== 0n || (table === undefined ? stoppedTable >= 0 : stoppedTable === table)
  );
}
