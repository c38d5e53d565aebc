// What this process may use, as a container or a scheduler limits it.
import { existsSync, readFileSync } from "node:fs";
import { availableParallelism, totalmem } from "node:os";
import { KiB, MiB } from "./limits.ts";

const LIMITS_FILE = "/proc/self/limits";
/** What the main thread and each other one take at most: of memory, and of addresses, most of which stay unused. */
const MEMORY = { main: 200 * MiB, thread: 80 * MiB };
/** What each column adds to a thread's memory. It counts only in a very wide table. */
const BYTES_PER_COLUMN = 9 * KiB;
const ADDRESSES = { main: 2048 * MiB, thread: 768 * MiB };

/** In bytes, as `ulimit -v` and `ulimit -d` set them on Linux. */
export function limitOn(resource: "address space" | "data size"): number {
  const limits = existsSync(LIMITS_FILE) ? readFileSync(LIMITS_FILE, "latin1") : "";
  return Number(new RegExp(`^Max ${resource} +(\\d+)`, "m").exec(limits)?.[1] ?? Infinity);
}

/** One for each core, as far as there is room for them. */
export function usualThreads(columns = 0): number {
  const memory = Math.min(totalmem(), process.constrainedMemory() || Infinity, limitOn("data size"));
  const fitting = Math.min(
    (memory - MEMORY.main) / (MEMORY.thread + columns * BYTES_PER_COLUMN),
    (limitOn("address space") - ADDRESSES.main) / ADDRESSES.thread,
  );
  return Math.max(0, Math.min(availableParallelism(), Math.floor(fitting)));
}
