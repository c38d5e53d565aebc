// The worker threads of `verify`, which its outputs use in turn. Each thread opens the output for itself.

import { MiB } from "../../core/job/limits.ts";
import { usualThreads } from "../../core/job/process-limits.ts";
import { required } from "../../core/job/required.ts";
import type { OutputFile } from "../reader/file.ts";
import { type Thread, workerThread } from "../threads/worker-thread.ts";
import { type Checker, type Comparison, type Placement, type Split, TableChecker, type Task } from "./checker.ts";
import type { Piece } from "./source/pieces.ts";

export type Request =
  | { readonly path: string; readonly name: string }
  | { readonly task: Task }
  | Piece
  | { readonly placement: Placement }
  | { readonly close: true };

export interface Result {
  readonly split?: Split;
  readonly comparison?: Comparison;
}

/** The main thread compares about this much in the time that a thread takes to start. */
const BYTES_WORTH_STARTING = 12 * MiB;
/** Rough lower bound on a cell's text, to estimate the work. A compressed output's size would understate it. */
const CELL_BYTES = 4;

/** A small young generation makes V8 collect more often, which frees a thread's large buffers sooner. */
const LIMITS = { maxYoungGenerationSizeMb: 12 };

const checkerOn = (thread: Thread<Request, Result>): Checker => ({
  begin: (task) => thread.run({ task }).then(() => undefined),
  split: async (piece) => required((await thread.run(piece)).split, "a piece's contents"),
  compare: async (placement) => required((await thread.run({ placement })).comparison, "a comparison"),
});

function threadsWorthStarting({ catalog, file }: OutputFile): number {
  const bytes = Math.max(file.size, catalog.rows * catalog.columns.length * CELL_BYTES);
  const count = Math.min(usualThreads(), Math.floor(bytes / BYTES_WORTH_STARTING));
  return count > 1 ? count : 0;
}

export class Threads {
  private readonly count: number | undefined;
  private readonly started: Thread<Request, Result>[] = [];

  /** @param count how many threads every output gets. By default that depends on its size, and a small one gets none. */
  constructor(count?: number) {
    this.count = count;
  }

  /** Returns once `path` is no longer needed. */
  async open(stored: OutputFile, path: string, name: string): Promise<Checker[]> {
    const count = this.count ?? threadsWorthStarting(stored);
    if (count === 0) return [new TableChecker(stored)];
    while (this.started.length < count) this.started.push(workerThread(this.started.length, "verify-worker", LIMITS));
    const threads = this.started.slice(0, count);
    await Promise.all(threads.map((thread) => thread.run({ path, name }))).catch(async (error) => {
      await this.stop();
      throw error;
    });
    return threads.map(checkerOn);
  }

  /** Has the threads close their output. If one has died, the next output gets new ones. */
  async close(): Promise<void> {
    await Promise.all(this.started.map((thread) => thread.run({ close: true }))).catch(() => this.stop());
  }

  async stop(): Promise<void> {
    await Promise.all(this.started.splice(0).map((thread) => thread.stop()));
  }
}
