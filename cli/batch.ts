// `tsv2h5 convert`: one conversion after another, and what is said about each.
import { existsSync, realpathSync } from "node:fs";
import { characterEncodingOf } from "../core/input/bytes/unpack.ts";
import { ConversionError, failureOf } from "../core/job/errors.ts";
import { KiB } from "../core/job/limits.ts";
import { parseS3Url } from "../core/job/names.ts";
import { timingsSince } from "../core/job/report.ts";
import { required } from "../core/job/required.ts";
import { checkCombination, type Settings } from "../core/job/settings.ts";
import { counted, excerpt, formatBytes, printable, printableJson } from "../core/job/text.ts";
import { type Conversion, type JobOptions, runJob } from "../library/convert/convert.ts";
import { type Job, jobFor, jobsFor } from "../library/convert/jobs.ts";
import { stateOfOutput } from "../library/convert/resume.ts";
import { InputFiles } from "../library/destinations/destination.ts";
import { PartlyPublished } from "../library/destinations/partly-published.ts";
import { type FoundInput, findInputs, inTurn, sourceOf } from "../library/inputs/find.ts";
import { STANDARD_INPUT } from "../library/inputs/locations.ts";
import type { Thread } from "../library/threads/worker-thread.ts";
import { Workers } from "../library/threads/workers.ts";
import { describeError, EXIT, exitStatusOf, say } from "./messages.ts";
import { progressBar } from "./progress.ts";

export interface BatchOptions {
  readonly output?: string;
  readonly force?: boolean;
  readonly jobs?: number;
  readonly quiet?: boolean;
  readonly json?: boolean;
  readonly merge?: boolean;
  readonly skipExisting?: boolean;
  /** Threads that were started while this module loaded. */
  readonly started?: readonly Thread[];
}

/** Checks a command's settings, and finds the tables that its arguments stand for. */
export async function tablesOf(
  inputs: readonly string[],
  settings: Settings,
  isMerge: boolean,
  signal: AbortSignal,
): Promise<FoundInput[]> {
  checkCombination(settings);
  await characterEncodingOf(settings);
  if (inputs.filter((input) => input === STANDARD_INPUT).length > 1)
    throw new ConversionError("settings", "standard input can be read only once");
  const found = await findInputs(inputs, settings, { isMerge, signal });
  if (settings.member !== undefined && found.every(({ member, pipe, failure }) => !(member || pipe || failure)))
    say("warning: --member chose nothing, since no input is an archive; to choose among a folder's files, give a glob");
  return found;
}

/** What starts each message about a job. A merge's messages name their own files. */
export function labelOf([first, second]: readonly FoundInput[]): string {
  if (first === undefined || second !== undefined) return "";
  return `${first.location === STANDARD_INPUT ? "standard input" : first.location}: `;
}

/** Says what a folder or an archive left out, for a job that has no report to say it. */
export function sayNotesOf(inputs: readonly FoundInput[]): void {
  for (const note of inputs.flatMap(({ notes }) => notes)) say(`note: ${labelOf(inputs)}${note}`);
}

/** One name for an output that exists, even where a link or a disk that ignores case gives it several. */
const placeOf = (output: string): string =>
  parseS3Url(output) || !existsSync(output) ? output : realpathSync.native(output);

/** A smaller input's output is mostly HDF5's own structures, which no setting shrinks. */
const LEAST_WORTH_COMPACTING = 64 * KiB;
/** Each compressed dataset has an index of its own, so `compact` makes a short, wide table larger. */
const LEAST_COLUMN_WORTH_COMPACTING = 8 * KiB;

function summary({
  source,
  merged = [source],
  output,
  rows,
  columns,
  settings,
  timings: { seconds = 0 },
}: Conversion): string {
  const read = merged.reduce((sum, { bytes = 0 }) => sum + bytes, 0);
  const written = required(output.bytes, "the output's size");
  const table = `${counted(rows, "row")} × ${counted(columns.length, "column")}, ${formatBytes(written)}`;
  const canShrink = read >= LEAST_WORTH_COMPACTING && written >= LEAST_COLUMN_WORTH_COMPACTING * columns.length;
  const isLarge = written > 2 * read && canShrink && !settings?.compact;
  const advice = isLarge
    ? `; that is ${(written / read).toFixed(1)} times the input, and --compact would make it smaller`
    : "";
  return printable(
    `wrote ${output.location}: ${table}, in ${seconds.toFixed(2)} s (${formatBytes(read / Math.max(seconds, 0.001))}/s)${advice}`,
  );
}

function disagreement(first: Conversion, other: Conversion): string | undefined {
  const describe = ({ columns }: Conversion, at: number): string =>
    `${excerpt(columns[at]?.name ?? "")} (${columns[at]?.type})`;
  const at = first.columns.findIndex(
    ({ name, type }, index) => name !== other.columns[index]?.name || type !== other.columns[index]?.type,
  );
  const start = `${other.output.location} and ${first.output.location} have different columns`;
  if (first.columns.length !== other.columns.length)
    return `${start}: ${other.columns.length} in one and ${first.columns.length} in the other`;
  return at < 0
    ? undefined
    : `${start}: ${describe(other, at)} in one is ${describe(first, at)} in the other; give --type or --columns to make them alike`;
}

const bytesOf = ({ inputs }: Job): number => inputs.reduce((sum, { bytes }) => sum + bytes, 0);

/** Returns undefined if the job was passed over, since its output is up to date. */
async function runUnlessDone(
  job: Job,
  settings: Settings,
  options: JobOptions,
  skipExisting: boolean,
): Promise<Conversion | undefined> {
  const state = skipExisting ? await stateOfOutput(job, settings, options.signal) : undefined;
  if (state === "current") return undefined;
  if (state === undefined) return runJob(job, settings, options);
  const done = await runJob(job, settings, { ...options, force: true });
  const replaced = `replaced ${job.output}, which was damaged, or made from another input or with other settings`;
  return { ...done, notes: [...done.notes, replaced] };
}

/** Returns the exit status. One failure does not stop the rest. */
export async function convertAll(
  inputs: readonly string[],
  settings: Settings,
  options: BatchOptions,
  signal: AbortSignal,
): Promise<number> {
  const { force = false, merge = false, skipExisting = false, quiet, json } = options;
  const found = await tablesOf(inputs, settings, merge, signal);
  const jobs = merge ? [jobFor(found, options.output, settings)] : jobsFor(found, options.output, settings);
  const sizes = jobs.map(bytesOf);
  const bar = process.stderr.isTTY && !quiet ? await progressBar(sizes) : undefined;
  const workers = new Workers(
    options.jobs,
    jobs.length > 1 ? sizes.reduce((sum, size) => sum + size) : 0,
    options.started,
  );
  const inputFiles = new InputFiles(found.map(({ file }) => file));
  const running: JobOptions = { force, inputFiles, cleared: new Set(), workers, signal, onProgress: bar?.update };
  /** The input of each output so far. */
  const made = new Map<string, string>();
  let first: Conversion | undefined;
  let status = 0;

  function tell(label: string, done: Conversion): void {
    first ??= done;
    const differs = disagreement(first, done);
    const report = { ...done, warnings: [...done.warnings, ...(differs ? [differs] : [])] };
    for (const note of quiet ? [] : done.notes) say(`note: ${label}${note}`);
    for (const warning of report.warnings) say(`warning: ${label}${warning}`);
    if (done.rejects && !quiet) say(`note: ${label}the rejects file is ${done.rejects}`);
    if (json || !quiet) console.log(json ? printableJson(report) : summary(done));
  }

  async function take(job: Job): Promise<void> {
    const startedAt = new Date().toISOString();
    const { inputs: own, output } = job;
    const [label, input] = [labelOf(own), required(own[0], "a job's input")];
    const source = sourceOf(input);
    try {
      const place = placeOf(output);
      if (own.length === 1 && input.failure !== undefined) throw input.failure;
      if (made.has(place)) {
        const remedy = `convert this ${input.member ? "member by itself, with --member and" : "file by itself, with"} -o`;
        throw new ConversionError("output", `${output} was just made from ${made.get(place)}; ${remedy}`);
      }
      bar?.begin(output);
      const done = await runUnlessDone(job, settings, running, skipExisting).finally(bar?.hide);
      made.set(placeOf(output), input.location);
      if (done) return tell(label, done);
      if (!quiet) sayNotesOf(own);
      if (json) console.log(printableJson({ status: "skipped", source, output: { location: output } }));
      else if (!quiet) console.log(printable(`skipped ${output}: it is up to date`));
    } catch (error) {
      if (!(error instanceof PartlyPublished)) signal.throwIfAborted();
      status = Math.max(status, exitStatusOf(error));
      if (!quiet) sayNotesOf(own);
      say(`error: ${label}${describeError(error)}`);
      const timings = timingsSince(startedAt);
      const written = error instanceof PartlyPublished && error.output && { output: { location: error.output } };
      if (json)
        console.log(
          printableJson({
            status: "failed",
            source,
            ...written,
            settings,
            warnings: [],
            timings,
            error: failureOf(error),
          }),
        );
    } finally {
      bar?.pass();
    }
  }

  try {
    for await (const job of inTurn(jobs, signal)) {
      await take(job);
      // The usual message after Ctrl-C, that nothing partial was left, would be untrue.
      if (signal.aborted && status === EXIT.partlyPublished) break;
    }
  } finally {
    await workers.stop();
  }
  return status;
}
