// Runs a shard into an HDF5 file, most of which is written while the range is still being read.
import { closeSync, openSync, rmSync } from "node:fs";
import { join } from "node:path";
import { SHARD_HEAD_BYTES, type Span, shardHead } from "../../hdf5/shard-file.ts";
import { MiB } from "../../job/limits.ts";
import type { Source } from "../../job/source.ts";
import { AS_REFERENCE } from "../../kernel/assembly/codes.ts";
import type { Range } from "../../kernel/request.ts";
import type { InputTable, Plan } from "../plan/plan.ts";
import { runShard, type ShardReport } from "./shard.ts";
import { Spool, writeAt } from "./spool.ts";

export interface ShardFile {
  readonly path: string;
  readonly spans: Readonly<Record<"heap" | "cells" | "rejects", Span>>;
}

/** Copies a spool to the end of the file, unless it is the file. Returns where its bytes lie there. */
async function moveInto(file: Spool, spool: Spool, ownBytes: number): Promise<Span> {
  if (spool === file) return { address: SHARD_HEAD_BYTES, size: ownBytes };
  const [address, buffer] = [file.size, Buffer.allocUnsafeSlow(Math.min(MiB, spool.size))];
  for (let at = 0; at < spool.size; at += buffer.length) {
    const piece = buffer.subarray(0, spool.size - at);
    await spool.source().read(piece, at);
    file.append(piece);
  }
  return { address, size: spool.size };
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
  const opened: number[] = [];
  function open(name: string, start = 0): Spool {
    const spool = new Spool(openSync(join(folder, name), "wx+"), start);
    opened.push(spool.descriptor);
    if (start === 0) rmSync(join(folder, name));
    return spool;
  }
  try {
    // The dataset that is usually the largest goes straight into the file. The others wait in spools, and follow it.
    const file = open("shard.h5", SHARD_HEAD_BYTES);
    const [heap, cells] = plan.storage.includes(AS_REFERENCE) ? [file, open("cells")] : [open("heap"), file];
    const [rejects, heapStart] = [open("rejects"), heap.size];
    const report = await runShard(plan, table, range, text, {
      heap: (bytes) => heap.append(bytes) - heapStart,
      cells: (bytes) => cells.append(bytes),
      rejects: (bytes) => rejects.append(bytes),
    });
    if ("states" in report || report.stopped || report.rowError || report.rows + report.skippedRows === 0)
      return { report };
    const ownBytes = file.size - SHARD_HEAD_BYTES;
    const spans = {
      heap: await moveInto(file, heap, ownBytes),
      cells: await moveInto(file, cells, ownBytes),
      rejects: await moveInto(file, rejects, ownBytes),
    };
    writeAt(file.descriptor, await shardHead(spans), 0);
    return { report, file: { path: join(folder, "shard.h5"), spans } };
  } finally {
    for (const descriptor of opened) closeSync(descriptor);
  }
}
