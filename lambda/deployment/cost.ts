import { GiB, MiB } from "../../core/job/limits.ts";
import { DEPLOYMENT_DEFAULTS } from "./deployment.ts";
import {
  coreShare,
  MAX_INLINE_TASKS,
  MAX_PLACE_TASKS,
  MAX_SHARDS,
  NETWORK_BYTES_PER_SECOND,
  USUAL_CONCURRENCY,
  USUAL_FILES_IN_FLIGHT,
  USUAL_SHARD_BYTES,
} from "./fan-out.ts";

/** A model, from list prices and from speeds off AWS. */
export interface Estimate {
  readonly shards: number;
  readonly placeTasks: number;
  /** From the upload to the report. */
  readonly seconds: number;
  readonly dollars: number;
}

export interface Capacity {
  readonly memoryBytes?: number;
  /** How many tasks of a fan-out run at once. */
  readonly concurrency?: number;
  /** How much output each shard gives. */
  readonly shardBytes?: number;
}

/** Input bytes that each step takes in a second of processor time. `bench/lambda.ts` measures them. */
export const STEP_SPEEDS = { shard: 181e6, place: 135e6 };

/** Assumed for each invocation: starting, and its few small requests. */
const INVOCATION_SECONDS = 0.5;
/** The states that a run of one round passes through, and the time assumed for each. */
const STATES = { count: 12, seconds: 0.05 };
/** What a Distributed Map takes beyond its tasks, as users of Step Functions have measured it. */
const DISTRIBUTED_MAP_SECONDS = 7;
/** About how many tasks a Map starts in a second, however many may run at once. */
const STARTS_PER_SECOND = 100;
/** Output bytes for each input byte, on text of about 125 bytes a cell. */
const GROWTH = 1.3;
/** The bytes are sent twice, in parts of these sizes. */
const PART_BYTES = { shards: 16 * MiB, output: 15 * MiB };
/** The invocations of trigger, plan, settle and finish, for which a run waits, and then that of watch. */
const SERIAL_INVOCATIONS = { awaited: 4, all: 5 };
/** Requests to S3 from an upload's event to its run's review, apart from the parts of large objects. */
const REQUESTS = {
  perRun: { put: 27, get: 46 },
  perShard: { put: 3, get: 8 },
  perPlaceTask: { put: 2, get: 7 },
};
/** Plan's further reads of a file that is large enough to be sampled all along. */
const SAMPLING = { fromBytes: 8 * MiB, get: 17 };
/** The metrics that a successful run writes. Each is billed for the hours in which some run ends. */
export const RUN_METRICS = 6;
const HOURS_PER_MONTH = 730;

/** US dollars in us-east-1, on arm64. A listing costs as much as a PUT. */
const PRICES = {
  gbSecond: 0.0000133334,
  scratchGbSecond: 0.0000000309,
  invocation: 0.2e-6,
  transition: 0.025e-3,
  put: 0.005e-3,
  get: 0.0004e-3,
  metricMonth: 0.3,
  alarmMetricMonth: 0.1,
  dashboardMonth: 3,
};

type Size = Pick<Estimate, "shards" | "placeTasks"> & { readonly outputBytes: number };

/** What a run of one round asks of S3 and Lambda. `test/interop/cost.test.ts` compares it with real runs. */
export function usageOf({ shards, placeTasks, outputBytes }: Size): Record<"put" | "get" | "invocations", number> {
  const { perRun, perShard, perPlaceTask } = REQUESTS;
  const small = (kind: "put" | "get") => perRun[kind] + shards * perShard[kind] + placeTasks * perPlaceTask[kind];
  return {
    put: small("put") + Math.round(outputBytes / PART_BYTES.shards + outputBytes / PART_BYTES.output),
    get: small("get") + (outputBytes < SAMPLING.fromBytes ? 0 : SAMPLING.get),
    invocations: SERIAL_INVOCATIONS.all + shards + placeTasks,
  };
}

/**
 * What converting one uncompressed text file in a bucket takes. Storage, logs and the free tier are left out, and so are
 * the metrics, which runs share: `costOfFiles` adds them.
 */
export function estimate(inputBytes: number, capacity: Capacity = {}, speeds = STEP_SPEEDS): Estimate {
  const { memoryBytes = DEPLOYMENT_DEFAULTS.memoryBytes } = capacity;
  const { concurrency = USUAL_CONCURRENCY, shardBytes = USUAL_SHARD_BYTES } = capacity;
  const outputBytes = inputBytes * GROWTH;
  const shards = Math.min(MAX_SHARDS, Math.max(1, Math.ceil(outputBytes / shardBytes)));
  const placeTasks = Math.min(MAX_PLACE_TASKS, shards);
  const core = coreShare(memoryBytes);

  // Work and network are added, although they overlap in part.
  const fanOut = (tasks: number, speed: number, moved: number) => {
    const each = INVOCATION_SECONDS + (inputBytes / (speed * core) + moved / NETWORK_BYTES_PER_SECOND) / tasks;
    const overhead = overheadOf(tasks);
    return {
      billed: each * tasks,
      elapsed: overhead.seconds + Math.max(each * Math.ceil(tasks / concurrency), tasks / STARTS_PER_SECOND),
      transitions: overhead.transitions,
    };
  };
  const shard = fanOut(shards, speeds.shard, inputBytes + outputBytes);
  const place = fanOut(placeTasks, speeds.place, 2 * outputBytes);
  const serial = {
    billed: SERIAL_INVOCATIONS.all * INVOCATION_SECONDS,
    elapsed: SERIAL_INVOCATIONS.awaited * INVOCATION_SECONDS,
  };

  const { put, get, invocations } = usageOf({ shards, placeTasks, outputBytes });
  const dollars =
    (serial.billed + shard.billed + place.billed) * (memoryBytes / GiB) * PRICES.gbSecond +
    shard.billed * (DEPLOYMENT_DEFAULTS.scratchBytes / GiB) * PRICES.scratchGbSecond +
    invocations * PRICES.invocation +
    (STATES.count + shard.transitions + place.transitions) * PRICES.transition +
    put * PRICES.put +
    get * PRICES.get;
  const seconds = STATES.count * STATES.seconds + serial.elapsed + shard.elapsed + place.elapsed;
  return { shards, placeTasks, seconds, dollars };
}

/** US dollars for files that are queued together, with their metrics for each hour in which one of them ends. */
export function costOfFiles(
  sizes: readonly number[],
  capacity: Capacity = {},
  filesInFlight = USUAL_FILES_IN_FLIGHT,
): number {
  const runs = sizes.map((size) => estimate(size, capacity));
  const total = (figure: "seconds" | "dollars") => runs.reduce((sum, run) => sum + run[figure], 0);
  const hours = Math.min(runs.length, Math.ceil(total("seconds") / filesInFlight / 3600));
  return total("dollars") + (hours * RUN_METRICS * PRICES.metricMonth) / HOURS_PER_MONTH;
}

/** What the state machine adds to a fan-out, beyond its one state in `STATES`. */
function overheadOf(tasks: number): { seconds: number; transitions: number } {
  if (tasks === 1) return { seconds: 0, transitions: 0 };
  if (tasks <= MAX_INLINE_TASKS) return { seconds: STATES.seconds, transitions: tasks };
  // Each task is an execution, whose start and end are billed too.
  return { seconds: DISTRIBUTED_MAP_SECONDS, transitions: 3 * tasks };
}

/** What a default stack is billed for while no file arrives. A test compares the counts with its template. */
export const IDLE = {
  sweepsPerMonth: (HOURS_PER_MONTH * 60) / 5,
  /** Assumed for a sweep of an input prefix whose keys fit one page of a listing. */
  sweep: { gbSeconds: 0.5, put: 5, get: 3 },
  /** The queue's two. */
  metrics: 2,
  /** An alarm is billed for each metric that it reads. */
  alarmMetrics: 19,
};

/** US dollars for a month with no upload. Storage, logs and the free tier are left out. */
export function idleCost(): Record<"sweep" | "metrics" | "alarms" | "dashboard", number> {
  const { gbSeconds, put, get } = IDLE.sweep;
  return {
    sweep:
      IDLE.sweepsPerMonth * (PRICES.invocation + gbSeconds * PRICES.gbSecond + put * PRICES.put + get * PRICES.get),
    metrics: IDLE.metrics * PRICES.metricMonth,
    alarms: IDLE.alarmMetrics * PRICES.alarmMetricMonth,
    dashboard: PRICES.dashboardMonth,
  };
}
