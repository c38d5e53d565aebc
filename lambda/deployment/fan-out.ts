// How work is shared out among Lambdas.
import { MiB } from "../../core/job/limits.ts";

/**
 * What a shard is meant to come to: seconds of work, and a small share of `/tmp` in case the samples misled.
 * docs/deploying.md compares it with other sizes.
 */
export const USUAL_SHARD_BYTES = 256 * MiB;
/** Their numbers make 49 KB of a state's 256 KiB, and settle reads all their reports in one invocation. */
export const MAX_SHARDS = 10_000;
/** Each may end in a short part, or leave up to 5 MiB for finish to gather. */
export const MAX_PLACE_TASKS = 1000;
/** An inline Map runs at most this many tasks at once. A fan-out of more is a Distributed Map. */
export const MAX_INLINE_TASKS = 40;
/** The default of `shardConcurrency`: the least at which every inline Map runs all its tasks at once. */
export const USUAL_CONCURRENCY = MAX_INLINE_TASKS;
/** The default of `filesInFlight`. */
export const USUAL_FILES_IN_FLIGHT = 4;

/** The longest that Lambda lets a function run. */
export const STEP_SECONDS = 900;
export const NETWORK_BYTES_PER_SECOND = 78e6;

/** Lambda gives a whole core at this much memory, and a share of one below it. */
const MEMORY_OF_ONE_CORE = 1769 * MiB;

export const coreShare = (memoryBytes: number): number => Math.min(1, memoryBytes / MEMORY_OF_ONE_CORE);
