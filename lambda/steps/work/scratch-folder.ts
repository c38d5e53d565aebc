import { closeSync, openSync, statSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { fileSource } from "../../../core/engine/index.ts";
import { MiB } from "../../../core/job/limits.ts";
import { pieces } from "../../../core/job/source.ts";
import type { UploadBody } from "../../../core/store/index.ts";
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

/** A file's bytes, to upload. The file is open only during each read, so a write that fails early leaks nothing. */
export function piecesOfFile(path: string): UploadBody {
  const { size } = statSync(path);
  async function read(into: Uint8Array, position: number): Promise<void> {
    const descriptor = openSync(path, "r");
    await fileSource(descriptor, size)
      .read(into, position)
      .finally(() => closeSync(descriptor));
  }
  return { source: { size, read }, [Symbol.asyncIterator]: () => pieces({ size, read }, MiB) };
}
