// `tsv2h5 convert`: shows progress, and prints each conversion's outcome.

import { act } from "../core/job/advice.ts";
import { diagnosticOf, enforceStrict, finding } from "../core/job/diagnostics.ts";
import { describeError, failureOf } from "../core/job/errors.ts";
import { KiB } from "../core/job/limits.ts";
import { required } from "../core/job/required.ts";
import type { Settings } from "../core/job/settings.ts";
import { counted, formatBytes, printable, printableJson } from "../core/job/text.ts";
import type { Conversion } from "../library/convert/index.ts";
import {
  bytesOf,
  convertEach,
  type FoundInput,
  findTables,
  jobFor,
  jobsFor,
  type Outcome,
  PartlyPublished,
  STANDARD_INPUT,
  sourceOf,
} from "../library/convert/index.ts";
import type { Thread } from "../library/threads/worker-thread.ts";
import { EXIT, exitStatusOf, say, sayDiagnostics } from "./messages.ts";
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
  const found = await findTables(inputs, settings, { isMerge, signal });
  if (settings.member !== undefined && found.every(({ member, pipe, failure }) => !(member || pipe || failure))) {
    const advice = act`to choose among a folder's files, give a glob`;
    const ignored = [
      diagnosticOf(finding("member-ignored", "--member chose nothing, since no input is an archive", [advice])),
    ];
    enforceStrict(ignored, settings);
    sayDiagnostics(ignored);
  }
  return found;
}

/** What starts each message about a job. A merge's messages name their own files. */
export function labelOf([first, second]: readonly FoundInput[]): string {
  if (first === undefined || second !== undefined) return "";
  return `${first.location === STANDARD_INPUT ? "standard input" : first.location}: `;
}

/** Says what a folder or an archive left out, for a job that has no report to say it. */
export function sayNotesOf(inputs: readonly FoundInput[]): void {
  sayDiagnostics(inputs.flatMap(({ notes }) => notes).map(diagnosticOf), labelOf(inputs));
}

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

function printOutcome(outcome: Outcome, settings: Settings, { quiet, json }: BatchOptions): void {
  const { inputs, output } = outcome.job;
  const label = labelOf(inputs);
  if (outcome.status === "succeeded") {
    const { report } = outcome;
    sayDiagnostics(
      report.diagnostics.filter(({ level }) => !quiet || level === "warning"),
      label,
    );
    if (report.rejects && !quiet) say(`note: ${label}the rejects file is ${report.rejects}`);
    if (json || !quiet) console.log(json ? printableJson(report) : summary(report));
    return;
  }
  const source = sourceOf(required(inputs[0], "a job's input"));
  if (!quiet) sayNotesOf(inputs);
  if (outcome.status === "skipped") {
    if (json) console.log(printableJson({ status: "skipped", source, output: { location: output } }));
    else if (!quiet) console.log(printable(`skipped ${output}: it is up to date`));
    return;
  }
  const { error, timings } = outcome;
  say(`error: ${label}${describeError(error)}`);
  const written = error instanceof PartlyPublished && error.output && { output: { location: error.output } };
  const report = { status: "failed", source, ...written, settings, warnings: [], timings, error: failureOf(error) };
  if (json) console.log(printableJson(report));
}

/** Returns the exit status. */
export async function convertAll(
  inputs: readonly string[],
  settings: Settings,
  options: BatchOptions,
  signal: AbortSignal,
): Promise<number> {
  const { force = false, merge = false, skipExisting = false, quiet, started } = options;
  const found = await tablesOf(inputs, settings, merge, signal);
  const jobs = merge ? [jobFor(found, options.output, settings)] : jobsFor(found, options.output, settings);
  const bar = process.stderr.isTTY && !quiet ? await progressBar(jobs.map(bytesOf)) : undefined;
  const outcomes = convertEach(jobs, settings, {
    force,
    skipExisting,
    workers: options.jobs,
    started,
    signal,
    onStart: ({ output }) => bar?.begin(output),
    onProgress: bar?.update,
  });
  let status = 0;
  try {
    for await (const outcome of outcomes) {
      bar?.hide();
      printOutcome(outcome, settings, options);
      bar?.pass();
      if (outcome.status === "failed") status = Math.max(status, exitStatusOf(outcome.error));
      // The usual message after Ctrl-C, that nothing partial was left, would be untrue.
      if (signal.aborted && status === EXIT.partlyPublished) break;
    }
  } finally {
    bar?.hide();
  }
  return status;
}
