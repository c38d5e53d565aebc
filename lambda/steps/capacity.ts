// The limits of a deployment's functions, and the errors for inputs that exceed them.
import type { Plan, Sizing } from "../../core/engine/index.ts";
import { TALLY_BYTES } from "../../core/engine/index.ts";
import { ConversionError } from "../../core/job/errors.ts";
import { GiB } from "../../core/job/limits.ts";
import { formatBytes } from "../../core/job/text.ts";
import { MAX_PART_BYTES, MAX_PARTS, MIN_PART_BYTES } from "../../core/store/index.ts";
import type { Deployment } from "../deployment/deployment.ts";
import { MAX_PLACE_TASKS, MAX_SHARDS, USUAL_SHARD_BYTES } from "../deployment/fan-out.ts";
import { partBytesFor } from "./multipart/part-layout.ts";
import { SENDER_BUFFERS } from "./multipart/part-sender.ts";

/** Most of a shard may be on disk twice while its HDF5 file is put together, and may outgrow its estimate by half. */
const SCRATCH_PER_SHARD_BYTE = 3;
/** A function takes about two minutes to download a range of this size. */
const MAX_RANGE_BYTES = 8 * GiB;
const MAX_OBJECT_BYTES = MAX_PARTS * MAX_PART_BYTES;
/** The most memory that Lambda gives a function. */
const MAX_MEMORY_BYTES = 10 * GiB;
/** The rejects file is limited because finish copies it in one invocation. */
const MAX_REJECTS_BYTES = 10e9;
/**
 * A place task's share of the output, counted in parts of the minimum size. In S3 it is 240 MiB, a little under a
 * shard, so each shard of the usual size gets a task.
 */
const TASK_IN_MINIMUM_PARTS = 48;
/** A place task opens its shards one after another, so many small shards are spread over more tasks. */
const MAX_SHARDS_PER_TASK = 200;

/** One function counts the rows for `limit`, and may have to do so twice in its 900 seconds. */
const MAX_COUNTED_BYTES = 20e9;

export const USE_THE_CLI = "convert it on one machine with `tsv2h5 convert`";

const refusal = (message: string) => new ConversionError("limit", message);

export function sizing(maxShards = MAX_SHARDS): Sizing {
  return {
    shardBytes: (_, growth) => USUAL_SHARD_BYTES / Math.max(1, growth),
    maxShards,
    maxCountedBytes: MAX_COUNTED_BYTES,
  };
}

/** Limits the number of shards, because settle holds all their reports at once, and a wide table's are large. */
export function maxShardsFor({ memoryBytes }: Deployment, { columns }: Plan): number {
  // A report has tallies for each column. Text that is not variable-length adds two numbers to them.
  const bytesPerColumn = TALLY_BYTES + (columns.every(({ strings }) => strings === "vlen") ? 0 : 2 * 8);
  return Math.min(MAX_SHARDS, Math.floor(memoryBytes / 8 / (columns.length * bytesPerColumn)));
}

export function placeTaskCount(shards: number, shardBytes: number, minPartBytes: number): number {
  const wanted = Math.max(1, shardBytes / (TASK_IN_MINIMUM_PARTS * minPartBytes), shards / MAX_SHARDS_PER_TASK);
  return Math.min(MAX_PLACE_TASKS, Math.ceil(wanted));
}

export function checkInputSize({ maxInputBytes = Infinity }: Deployment, bytes: number): void {
  if (bytes <= maxInputBytes) return;
  const sizes = `${formatBytes(bytes)}, and this deployment takes ${formatBytes(maxInputBytes)} at most`;
  throw refusal(`the file is ${sizes}; raise maxInputSize, or ${USE_THE_CLI}`);
}

export function checkPlan(deployment: Deployment, { tables, growth, settings }: Plan): void {
  for (const { size, shardBytes } of tables) {
    checkOutputSize(deployment, size * growth);
    const rangeBytes = Math.min(size, shardBytes);
    if (rangeBytes <= MAX_RANGE_BYTES && rangeBytes * growth * SCRATCH_PER_SHARD_BYTE <= deployment.scratchBytes)
      continue;
    const remedy = shardBytes === settings.shardSize ? "give a smaller shardSize" : "split the file";
    const sizes = `${formatBytes(rangeBytes)} of input into about ${formatBytes(rangeBytes * growth)}`;
    throw refusal(`each shard would turn ${sizes}, too much for one function; ${remedy}, or ${USE_THE_CLI}`);
  }
}

/**
 * Refuses an output that is too large for S3 or for a function's memory. S3 allows only 10,000 parts, so parts grow
 * with the output, and a function holds several at once.
 */
export function checkOutputSize({ memoryBytes }: Deployment, bytes: number): void {
  const held = SENDER_BUFFERS * (partBytesFor(bytes, MAX_PLACE_TASKS, MIN_PART_BYTES) + MIN_PART_BYTES);
  if (bytes <= MAX_OBJECT_BYTES && held <= memoryBytes / 2) return;
  const remedy = held <= MAX_MEMORY_BYTES / 2 ? "give the deployment more memory, split the file" : "split the file";
  const why =
    bytes > MAX_OBJECT_BYTES
      ? "more than one S3 object holds; split the file"
      : `whose parts would not fit in a function; ${remedy}`;
  throw refusal(`the output would be about ${formatBytes(bytes)}, ${why}, or ${USE_THE_CLI}`);
}

export function checkRejectsSize(bytes: number): void {
  if (bytes <= MAX_REJECTS_BYTES) return;
  throw refusal(`about ${formatBytes(bytes)} of rows would be skipped; check the settings, or ${USE_THE_CLI}`);
}

export function scratchFullError({ scratchBytes }: Deployment): ConversionError {
  return refusal(`a shard outgrew a function's ${formatBytes(scratchBytes)} of disk; give a smaller shardSize`);
}
