// Runs several conversions, one after another, on the same threads.
import { existsSync, realpathSync } from "node:fs";
import { checkCombination } from "../../core/job/check-settings.ts";
import type { Finding } from "../../core/job/diagnostics.ts";
import { finding } from "../../core/job/diagnostics.ts";
import { ConversionError } from "../../core/job/errors.ts";
import { parseS3Url } from "../../core/job/names.ts";
import type { TableReport } from "../../core/job/report.ts";
import { type Report, timingsSince } from "../../core/job/report.ts";
import { required } from "../../core/job/required.ts";
import type { Settings } from "../../core/job/settings.ts";
import { characterEncodingOf } from "../../core/unpacking.ts";
import { InputFiles } from "../destinations/destination.ts";
import { PartlyPublished } from "../destinations/partly-published.ts";
import { type FoundInput, findInputs, inTurn } from "../inputs/find.ts";
import { STANDARD_INPUT } from "../inputs/locations.ts";
import type { FindOptions } from "../inputs/members.ts";
import type { Thread } from "../threads/worker-thread.ts";
import { Workers } from "../threads/workers.ts";
import { type Conversion, type JobOptions, runJob } from "./convert.ts";
import { DriftWatch } from "./drift.ts";
import { bytesOf, type Job } from "./jobs.ts";
import { stateOfOutput } from "./resume.ts";

export interface ConvertEachOptions extends Pick<JobOptions, "force" | "signal" | "onProgress"> {
  /** Skip a job whose output is up to date, and replace an output that is not. */
  readonly skipExisting: boolean;
  /** Worker threads. By default one for each core, as memory allows. */
  readonly workers?: number | undefined;
  /** Threads that are already running, to be used first. */
  readonly started?: readonly Thread[] | undefined;
  readonly onStart?: ((job: Job) => void) | undefined;
}

/** How one job ended. */
export type Outcome = { readonly job: Job } & (
  | { readonly status: "succeeded"; readonly report: Conversion }
  | { readonly status: "skipped" }
  | { readonly status: "failed"; readonly error: unknown; readonly timings: Report["timings"] }
);

/** Checks the settings, and finds the tables that the locations stand for. */
export async function findTables(
  locations: readonly string[],
  settings: Settings,
  options: FindOptions,
): Promise<FoundInput[]> {
  checkCombination(settings);
  await characterEncodingOf(settings);
  if (locations.filter((location) => location === STANDARD_INPUT).length > 1)
    throw new ConversionError("settings", "standard input can be read only once");
  return findInputs(locations, settings, options);
}

/** An existing output's real path. A link, or a disk that ignores case, can give one file several names. */
const canonicalName = (output: string): string =>
  parseS3Url(output) || !existsSync(output) ? output : realpathSync.native(output);

/** Returns undefined if the job was skipped, since its output is up to date. */
async function runUnlessDone(
  job: Job,
  settings: Settings,
  options: JobOptions,
  skipExisting: boolean,
  drift: DriftWatch,
): Promise<Conversion | undefined> {
  const state = skipExisting ? await stateOfOutput(job, settings, options.signal) : undefined;
  if (state === "current") return undefined;
  const replaced = `replaced ${job.output}, which was incomplete, or made from another input or with other settings`;
  const review = ({ columns, rows }: TableReport): Finding[] => [
    ...(rows > 0 ? drift.see({ location: job.output, columns }) : []),
    ...(state ? [finding("replaced-output", replaced)] : []),
  ];
  return runJob(job, settings, { ...options, force: options.force || state !== undefined, review });
}

/** Yields each job's outcome before the next job starts. One failure does not stop the rest, but an abort throws. */
export async function* convertEach(
  jobs: readonly Job[],
  settings: Settings,
  { skipExisting, workers: threadCount, started, onStart, ...options }: ConvertEachOptions,
): AsyncGenerator<Outcome> {
  const { signal } = options;
  const totalBytes = jobs.length > 1 ? jobs.reduce((sum, job) => sum + bytesOf(job), 0) : 0;
  const workers = new Workers(threadCount, totalBytes, started);
  const inputFiles = new InputFiles(jobs.flatMap(({ inputs }) => inputs.map(({ file }) => file)));
  const running: JobOptions = { ...options, inputFiles, cleared: new Set(), workers };
  /** The input of each output so far. */
  const made = new Map<string, string>();
  const drift = new DriftWatch();

  async function run(job: Job): Promise<Outcome> {
    const startedAt = new Date().toISOString();
    const { inputs, output } = job;
    const input = required(inputs[0], "a job's input");
    try {
      const earlierInput = made.get(canonicalName(output));
      if (inputs.length === 1 && input.failure !== undefined) throw input.failure;
      if (earlierInput !== undefined) {
        const remedy = `convert this ${input.member ? "member by itself, with --member and" : "file by itself, with"} -o`;
        throw new ConversionError("output", `${output} was just made from ${earlierInput}; ${remedy}`);
      }
      onStart?.(job);
      const done = await runUnlessDone(job, settings, running, skipExisting, drift);
      made.set(canonicalName(output), input.location);
      if (done === undefined) return { job, status: "skipped" };
      return { job, status: "succeeded", report: done };
    } catch (error) {
      if (!(error instanceof PartlyPublished)) signal?.throwIfAborted();
      return { job, status: "failed", error, timings: timingsSince(startedAt) };
    }
  }

  try {
    for await (const job of inTurn(jobs, signal)) yield await run(job);
  } finally {
    await workers.stop();
  }
}
