import pMap from "p-map";
import { ConversionError, failureOf } from "../../../core/job/errors.ts";
import { rejectsName, s3Url } from "../../../core/job/names.ts";
import { printable } from "../../../core/job/text.ts";
import { type Multipart, type Part, supersededError, unchanged } from "../../../core/store/index.ts";
import type { Run, State } from "../../deployment/payload.ts";
import type { Context } from "../context.ts";
import { sendOuterParts } from "../multipart/outer-parts.ts";
import { sum } from "../multipart/part-layout.ts";
import { ifLost } from "../multipart/part-sender.ts";
import { handOver, RECORDS_AT_ONCE } from "../next-state.ts";
import {
  multipartKey,
  type Placed,
  type PlaceRound,
  placedKey,
  type RunSetup,
  roundKey,
  type Success,
  setupKey,
  successKey,
} from "../work/records.ts";
import { goneError, WorkArea } from "../work/work-area.ts";
import { endRun } from "./end-run.ts";
import { checkRejectsReplaceable, checkReplaceable, isWrittenBy, outputMetadata } from "./output-metadata.ts";
import {
  CONDITIONAL_TRIES,
  contendedError,
  currentSource,
  isOverruled,
  ownReport,
  runningReport,
} from "./report-file.ts";

/** Completes the output and ends the run. If the multipart upload was lost, it asks settle for a new one. */
export async function finish(context: Context, state: State): Promise<State> {
  const { run, round } = state;
  const work = new WorkArea(context, run);
  const [setup, assembly, multipart] = await Promise.all([
    work.find(setupKey),
    work.find(roundKey(round)),
    work.find(multipartKey(round)),
  ]);
  // Read the report after the records. A delayed duplicate of settle can recreate records that were cleared, but by
  // then the report says that the run has ended.
  const status = (await ownReport(context, run))?.status;
  const isWhole = setup && assembly?.does === "place" && multipart;
  if (!isWhole && status === "running") throw goneError(roundKey(round).name);

  if (isWhole && (status ?? "running") === "running") {
    const isInPlace = async () => isWrittenBy(await context.output.head(setup.outputKey), run);
    const isDone =
      (await isInPlace()) || (await deliver(context, state, setup, assembly, multipart)) || (await isInPlace());
    if (!isDone) return handOver(state, "settle");
  }
  // The failure is reported only if the output is not this run's, which by now means that another run took over.
  await endRun(context, run, failureOf(supersededError(run.key)));
  return handOver(state, "done");
}

/** Sends the remaining parts and completes the output. Returns false if the multipart upload was lost. */
async function deliver(
  context: Context,
  { run, round }: State,
  setup: RunSetup,
  assembly: PlaceRound,
  multipart: Multipart,
): Promise<boolean> {
  const work = new WorkArea(context, run);
  const placed = await pMap(assembly.tasks, (_, task) => work.read(placedKey(round, task)), {
    concurrency: RECORDS_AT_ONCE,
  });
  if (!placed.every((result) => result !== "lost")) return false;
  if (placed.some((result) => result.rejects)) {
    const key = rejectsName(setup.outputKey);
    checkRejectsReplaceable(key, await context.output.head(key));
  }
  const parts = await sendOuterParts(context.output, multipart, work, assembly, placed).catch(ifLost);
  if (parts === "lost") return false;
  // Record the success before completing, so that fail can report it if this step dies just after completing.
  await work.write(successKey, successOf(context, run, setup, assembly, placed, parts));
  return complete(context, run, setup, multipart, parts);
}

/**
 * Completes the multipart upload, and returns false if it was lost.
 *
 * The order of the checks lets the newest upload win. A newer run writes its output only after its input was uploaded.
 * So either our check of the source sees that input, or the newer output breaks our write's condition and we check
 * again.
 */
async function complete(
  context: Context,
  run: Run,
  setup: RunSetup,
  multipart: Multipart,
  parts: readonly Part[],
): Promise<boolean> {
  for (let tries = 0; tries < CONDITIONAL_TRIES; tries++) {
    const present = await context.output.head(setup.outputKey);
    if (isWrittenBy(present, run)) return true;
    if (!(await currentSource(context, run))) throw supersededError(run.key);
    // A later run owns the report. If we replaced its output, neither run could report success.
    if (await isOverruled(context, run)) {
      throw new ConversionError("superseded", `a later run has taken over ${printable(run.key)}`);
    }
    checkReplaceable(setup.outputKey, present, run, setup.settings);
    const completion = await context.output.completeMultipart(multipart, parts, unchanged(present));
    if (completion !== "refused") return completion === "completed";
  }
  throw contendedError("output");
}

function successOf(
  context: Context,
  run: Run,
  { outputKey, settings, sourceBytes }: RunSetup,
  { layout }: PlaceRound,
  placed: readonly Placed[],
  parts: readonly Part[],
): Success {
  const location = s3Url({ bucket: context.output.bucket, key: outputKey });
  const rejects = placed.flatMap((result) => result.rejects ?? []);
  return {
    outputKey,
    rejects,
    metadata: outputMetadata(run, settings, layout.report.skippedRows),
    report: {
      ...runningReport(context, run, sourceBytes),
      status: "succeeded",
      output: { location, bytes: sum(parts.map((part) => part.size)) },
      ...(rejects.length > 0 && { rejects: rejectsName(location) }),
      settings,
      ...layout.report,
    },
  };
}
