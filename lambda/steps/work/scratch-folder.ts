import { createReadStream } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { MiB } from "../../../core/job/limits.ts";
import type { Context } from "../context.ts";

/** Calls `use` with an empty folder of its own in the context's scratch folder, and removes it afterwards. */
export async function withFolder<T>({ scratch }: Context, use: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(scratch, "tsv2h5-step-"));
  try {
    return await use(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Streams a file. As a generator it opens the file only when first read, so a write that fails early leaks nothing. */
export async function* piecesOfFile(path: string): AsyncGenerator<Buffer> {
  yield* createReadStream(path, { highWaterMark: MiB });
}
