import { GiB, MiB } from "../../core/job/limits.ts";
import { DEPLOYMENT_DEFAULTS } from "./deployment.ts";
import {
  coreShare,
  MAX_INLINE_TASKS,
  MAX_PLACE_TASKS,
  MAX_SHARDS,
  NETWORK_BYTES_PER_SECOND,
  USUAL_CONCURRENCY,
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

/** Input bytes that one thread takes through each step in a second, network aside. `bench/lambda.ts` measures them. */
export const STEP_SPEEDS = { shard: 114e6, place: 565e6 };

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
const PART_BYTES = 15 * MiB;
/** Small requests, roughly: records, reports and the starts of downloads. */
const REQUESTS = { perRun: { put: 15, get: 40 }, perTask: { put: 4, get: 8 } };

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

/** What converting one uncompressed text file in a bucket takes. Storage, logs and the free tier are left out. */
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
  // The trigger, plan, settle and finish.
  const serial = { count: 4, seconds: 4 * INVOCATION_SECONDS };

  const tasks = shards + placeTasks;
  const { perRun, perTask } = REQUESTS;
  const dollars =
    (serial.seconds + shard.billed + place.billed) * (memoryBytes / GiB) * PRICES.gbSecond +
    shard.billed * (DEPLOYMENT_DEFAULTS.scratchBytes / GiB) * PRICES.scratchGbSecond +
    (serial.count + tasks) * PRICES.invocation +
    (STATES.count + shard.transitions + place.transitions) * PRICES.transition +
    (perRun.put + perTask.put * tasks + (2 * outputBytes) / PART_BYTES) * PRICES.put +
    (perRun.get + perTask.get * tasks) * PRICES.get;
  const seconds = STATES.count * STATES.seconds + serial.seconds + shard.elapsed + place.elapsed;
  return { shards, placeTasks, seconds, dollars };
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
  sweepsPerMonth: (730 * 60) / 5,
  /** Assumed for a sweep of an input prefix whose keys fit one page of a listing. */
  sweep: { gbSeconds: 0.5, put: 5, get: 3 },
  /** The queue's two. The others are billed only in the hours in which a run ends. */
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
