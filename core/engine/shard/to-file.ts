// Runs a shard into an HDF5 file, most of which is written while the range is still being read.
import { closeSync, openSync, rmSync } from "node:fs";
import { join } from "node:path";
import { createShardFile, type ShardFileWriter, type Spans, spansIn } from "../../hdf5/shard-file.ts";
import { MiB } from "../../job/limits.ts";
import { pieces, type Source } from "../../job/source.ts";
import type { Range } from "../../kernel/request.ts";
import type { InputTable, Plan } from "../plan/plan.ts";
import { runShard, type ShardReport } from "./shard.ts";
import { Spool } from "./spool.ts";

const CHUNK_BYTES = MiB;

type DatasetName = "heap" | "cells" | "rejects";

export interface ShardFile {
  readonly path: string;
  /** Where each dataset lies in it. `spanSource` reads one. */
  readonly spans: Readonly<Record<DatasetName, Spans>>;
}

/** Cuts one dataset's bytes into chunks as they come. */
class Chunker {
  size = 0;
  readonly #chunk = Buffer.allocUnsafeSlow(CHUNK_BYTES);
  readonly #take: (chunk: Uint8Array) => void;

  constructor(take: (chunk: Uint8Array) => void) {
    this.#take = take;
  }

  /** Returns where the bytes start. */
  append(bytes: Uint8Array): number {
    for (let at = 0; at < bytes.length; ) {
      const filled = this.size % CHUNK_BYTES;
      const piece = bytes.subarray(at, at + CHUNK_BYTES - filled);
      this.#chunk.set(piece, filled);
      at += piece.length;
      this.size += piece.length;
      if (this.size % CHUNK_BYTES === 0) this.#take(this.#chunk);
    }
    return this.size - bytes.length;
  }

  end(): void {
    if (this.size % CHUNK_BYTES > 0) this.#take(this.#chunk.subarray(0, this.size % CHUNK_BYTES));
  }
}

/**
 * Place streams each dataset by itself, so their chunks must not be mixed in the file. The first to fill a chunk, which
 * is usually the largest, goes straight in. The others wait in spools, and follow it.
 */
class Datasets {
  readonly chunkers: Readonly<Record<DatasetName, Chunker>>;
  readonly #file: ShardFileWriter;
  readonly #folder: string;
  readonly #spools = new Map<string, Spool>();
  #direct: { readonly name: string; readonly append: (chunk: Uint8Array) => void } | undefined;

  constructor(file: ShardFileWriter, folder: string) {
    this.#file = file;
    this.#folder = folder;
    const chunkerOf = (name: DatasetName): Chunker => new Chunker((chunk) => this.#take(name, chunk));
    this.chunkers = { heap: chunkerOf("heap"), cells: chunkerOf("cells"), rejects: chunkerOf("rejects") };
  }

  async end(): Promise<void> {
    for (const chunker of Object.values(this.chunkers)) chunker.end();
    for (const [name, { size }] of Object.entries(this.chunkers)) {
      if (name === this.#direct?.name) continue;
      // Chunks of one size that just cover the bytes, since the last is stored whole.
      const chunkBytes = size === 0 ? 1 : Math.ceil(size / Math.ceil(size / CHUNK_BYTES));
      const append = this.#file.addDataset(name, chunkBytes);
      for await (const chunk of size === 0 ? [] : pieces(this.#spoolOf(name).source(), chunkBytes)) append(chunk);
    }
  }

  close(): void {
    for (const { descriptor } of this.#spools.values()) closeSync(descriptor);
    this.#file.close();
  }

  #take(name: string, chunk: Uint8Array): void {
    if (chunk.length === CHUNK_BYTES) this.#direct ??= { name, append: this.#file.addDataset(name, CHUNK_BYTES) };
    if (name === this.#direct?.name) this.#direct.append(chunk);
    else this.#spoolOf(name).append(chunk);
  }

  #spoolOf(name: string): Spool {
    const opened = this.#spools.get(name);
    if (opened) return opened;
    const path = join(this.#folder, name);
    const spool = new Spool(openSync(path, "wx+"));
    this.#spools.set(name, spool);
    rmSync(path);
    return spool;
  }
}

/**
 * `folder` needs room for twice the shard at most. There is no file for a scan, or for a range that gave no rows to keep
 * or to reject.
 */
export async function runShardToFile(
  plan: Plan,
  table: InputTable,
  range: Range,
  text: Source,
  folder: string,
): Promise<{ report: ShardReport; file?: ShardFile }> {
  const path = join(folder, "shard.h5");
  const datasets = new Datasets(await createShardFile(path), folder);
  const { heap, cells, rejects } = datasets.chunkers;
  let report: ShardReport;
  try {
    report = await runShard(plan, table, range, text, {
      heap: (bytes) => heap.append(bytes),
      cells: (bytes) => cells.append(bytes),
      rejects: (bytes) => rejects.append(bytes),
    });
    if ("states" in report || report.stopped || report.rowError || report.rows + report.skippedRows === 0)
      return { report };
    await datasets.end();
  } finally {
    datasets.close();
  }
  const spans = {
    heap: await spansIn(path, "heap", heap.size),
    cells: await spansIn(path, "cells", cells.size),
    rejects: await spansIn(path, "rejects", rejects.size),
  };
  return { report, file: { path, spans } };
}
