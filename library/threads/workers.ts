// The threads of one command, which its jobs use in turn.

import { MiB } from "../../core/job/limits.ts";
import { usualThreads } from "../../core/job/process-limits.ts";
import { mainThread } from "./pool.ts";
import { BYTES_WORTH_STARTING, type Thread, workerThread } from "./worker-thread.ts";

/** Roughly the smallest shard. Less text than this for each thread would leave threads idle. */
const BYTES_WORTH_SHARING = MiB;

export class Workers {
  readonly #count: number | undefined;
  readonly #batchBytes: number;
  readonly #started: Thread[];
  readonly #main = mainThread();
  #stopping: Promise<unknown> = Promise.resolve();

  /**
   * @param count how many threads every job gets. By default that depends on the job's size.
   * @param batchBytes the size of all the jobs, if there are several to share the cost of starting a thread
   * @param started threads that are running already
   */
  constructor(count: number | undefined, batchBytes = 0, started: readonly Thread[] = []) {
    this.#started = [...started];
    this.#count = count;
    this.#batchBytes = batchBytes;
  }

  /** Starts any threads that are not running yet. */
  threadsFor(textBytes: number): readonly Thread[] {
    const worthwhile = Math.min(
      usualThreads(),
      Math.max(textBytes, this.#batchBytes) / BYTES_WORTH_STARTING,
      textBytes / BYTES_WORTH_SHARING,
    );
    const count = this.#count ?? Math.floor(worthwhile);
    while (this.#started.length < count) this.#started.push(workerThread(this.#started.length));
    return count > 0 ? this.#started.slice(0, count) : [this.#main];
  }

  /** Ends the threads for which a table of so many columns leaves no memory, and returns the rest. */
  async fitted(threads: readonly Thread[], columns: number): Promise<readonly Thread[]> {
    const count = this.#count ?? Math.max(1, usualThreads(columns));
    if (count < threads.length) await Promise.all(this.#started.splice(count).map((thread) => thread.stop()));
    return threads.slice(0, count);
  }

  /** Resolves when no thread can write any more. A later job gets new threads. */
  stop(): Promise<unknown> {
    const stopping = [this.#main, ...this.#started.splice(0)].map((thread) => thread.stop());
    this.#stopping = Promise.all([this.#stopping, ...stopping]).then(() => undefined);
    return this.#stopping;
  }
}
