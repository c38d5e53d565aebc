import { mkdirSync, rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout } from "node:timers/promises";
import { codeOf } from "../job/errors.ts";

// The lock is held for a few system calls, so one this old belongs to a process that was killed.
const ABANDONED_AFTER_MS = 10_000;

/** Calls `action`, which must be synchronous, while holding the lock at `path` against other threads and processes. */
export async function locked<T>(path: string, action: () => T): Promise<T> {
  while (!acquire(path)) await setTimeout(2);
  try {
    return action();
  } finally {
    rmSync(path, { recursive: true, force: true });
  }
}

function acquire(path: string): boolean {
  mkdirSync(dirname(path), { recursive: true });
  try {
    mkdirSync(path);
    return true;
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
    const held = statSync(path, { throwIfNoEntry: false });
    if (held && Date.now() - held.mtimeMs > ABANDONED_AFTER_MS) rmSync(path, { recursive: true, force: true });
    return false;
  }
}
