import { about } from "../../core/engine/index.ts";
import { checkCombination, parseSettings } from "../../core/job/check-settings.ts";
import type { Finding } from "../../core/job/diagnostics.ts";
import { diagnosticOf, enforceStrict, messagesOf } from "../../core/job/diagnostics.ts";
import { ConversionError, describeError, failureOf } from "../../core/job/errors.ts";
import { LISTED_NAMES, MAX_WORKERS } from "../../core/job/limits.ts";
import { rejectsName } from "../../core/job/names.ts";
import { checkPromisedFormat } from "../../core/job/promised-format.ts";
import type { TableReport } from "../../core/job/report.ts";
import { type Report, timingsSince } from "../../core/job/report.ts";
import { required } from "../../core/job/required.ts";
import type { Settings } from "../../core/job/settings.ts";
import { listed, printable } from "../../core/job/text.ts";
import { InputFiles } from "../destinations/destination.ts";
import { PartlyPublished } from "../destinations/partly-published.ts";
import { prepareDestination } from "../destinations/prepare.ts";
import { closeArchives, findInputs } from "../inputs/find.ts";
import { mergeWarnings } from "../inputs/merge-warnings.ts";
import { withInputs } from "../inputs/open.ts";
import { clearAbandoned, Scratch } from "../scratch.ts";
import { type AssembleOptions, assemble, type Progress } from "../threads/assemble.ts";
import { type Job, jobFor } from "./jobs.ts";
import { originMetadata } from "./resume.ts";

export interface ConvertOptions extends Settings {
  /** A file, a folder or an `s3://` URL. By default the output goes beside the input. */
  readonly output?: string | undefined;
  /** Replace an output that exists. */
  readonly force?: boolean | undefined;
  /** Worker threads. By default one for each core as memory allows, or none for a small input. */
  readonly workers?: number | undefined;
  /** Aborting cancels any requests to S3, leaves no output, and rejects with the signal's reason. */
  readonly signal?: AbortSignal | undefined;
  readonly onProgress?: ((progress: Progress) => void) | undefined;
}

/** The report of a conversion that succeeded. */
export type Conversion = Report &
  Required<
    Pick<Report, "rows" | "columns" | "dialect" | "output" | "notes" | "diagnostics" | "skippedRows" | "paddedRows">
  >;

function explained(error: unknown, folder: string): unknown {
  if (error instanceof ConversionError && error.kind !== "fault") return error;
  const { message } = failureOf(error);
  const isFull = /\b(ENOSPC|EDQUOT|EFBIG)\b|no space left/i.test(message);
  const remedy = `there is no room left in ${printable(folder)}; free some, or give -o for another disk`;
  return new ConversionError("fault", isFull ? remedy : describeError(error));
}

export interface JobOptions extends Pick<AssembleOptions, "workers" | "signal" | "onProgress"> {
  readonly force: boolean;
  /** Every input of the command, and not only this job's. */
  readonly inputFiles: InputFiles;
  /** The folders that the command has cleared of abandoned files. A job adds its own. */
  readonly cleared: Set<string>;
  /** What the command has to say about this job, once its columns are known and before its output is published. */
  readonly review?: ((table: TableReport) => readonly Finding[]) | undefined;
}

/** Makes one output. */
export async function runJob(
  { inputs: found, output: location }: Job,
  settings: Settings,
  options: JobOptions,
): Promise<Conversion> {
  const startedAt = new Date().toISOString();
  const { force, inputFiles, cleared, review, ...assembling } = options;
  const { signal } = options;
  const destination = await prepareDestination(location, inputFiles, force, signal).catch((error) => {
    signal?.throwIfAborted();
    throw explained(error, location);
  });
  if (!cleared.has(destination.folder)) clearAbandoned(destination.folder);
  cleared.add(destination.folder);
  const scratch = new Scratch(destination.folder);
  try {
    checkPromisedFormat(location, settings.anndata ? "anndata" : "HDF5");
    return await withInputs(found, settings, scratch, signal, async (inputs) => {
      const assembled = await assemble(inputs, settings, scratch, assembling);
      for (const { name, checkUnchanged } of inputs) {
        try {
          checkUnchanged();
        } catch (error) {
          throw about(name, error, inputs.length > 1);
        }
      }
      const aboutInputs = [...mergeWarnings(found), ...inputs.flatMap(({ notes }) => notes)];
      const diagnostics = [
        ...aboutInputs.map(diagnosticOf),
        ...assembled.report.diagnostics,
        ...(review?.(assembled.report) ?? []).map(diagnosticOf),
      ];
      enforceStrict(diagnostics, settings);
      await destination.publish(assembled, originMetadata(inputs, settings), scratch);
      const sources = inputs.map(({ report }) => report);
      return {
        status: "succeeded",
        source: required(sources[0], "the first source"),
        ...(sources.length > 1 && { merged: sources }),
        output: { location, bytes: assembled.bytes },
        ...(assembled.rejectsPath && { rejects: rejectsName(location) }),
        ...assembled.report,
        ...messagesOf(diagnostics),
        settings,
        timings: timingsSince(startedAt),
      };
    });
  } catch (error) {
    if (error instanceof PartlyPublished) throw error;
    signal?.throwIfAborted();
    throw explained(error, destination.folder);
  } finally {
    scratch.clear();
    destination.removeIfUnused?.();
  }
}

/**
 * Converts a table to HDF5. A failure rejects with a `ConversionError`, leaves no output, and harms none that exists.
 * The exception is a failure or an abort while the finished output is put in place: its message says what stands there.
 * @param input a path, an `s3://` URL or `-` for standard input; or a list of them, to merge into one output. A folder, a
 * glob or an archive stands for its tables, and must be in a list if it has several.
 */
export async function convert(input: string | readonly string[], options: ConvertOptions = {}): Promise<Conversion> {
  const { output, force = false, workers, signal, onProgress, ...given } = options;
  const settings = parseSettings(given);
  checkCombination(settings);
  if (workers !== undefined && !(Number.isInteger(workers) && workers >= 1 && workers <= MAX_WORKERS)) {
    throw new ConversionError("settings", `workers must be a whole number from 1 to ${MAX_WORKERS}`);
  }
  const isMerge = typeof input !== "string";
  if (isMerge && input.length === 0) throw new ConversionError("settings", "there is no input to convert");
  signal?.throwIfAborted();

  const found = await findInputs(isMerge ? input : [input], settings, { isMerge, signal });
  try {
    const [first, second] = found;
    if (first?.failure !== undefined) throw explained(about(first.location, first.failure, !!second), first.location);
    if (second && !isMerge) {
      const tables = listed(
        found.map(({ name }) => name),
        LISTED_NAMES,
      );
      const remedy = "put it in a list to merge them, or choose one (in an archive, with the setting member)";
      throw new ConversionError("input", `it stands for several tables: ${tables}; ${remedy}`);
    }
    const inputFiles = new InputFiles(found.map(({ file }) => file));
    const running = { force, inputFiles, cleared: new Set<string>(), workers, signal, onProgress };
    return await runJob(jobFor(found, output, settings), settings, running);
  } finally {
    await closeArchives(found);
  }
}
