import { SFNClient } from "@aws-sdk/client-sfn";
import pMap from "p-map";
import { ConversionError } from "../../core/job/errors.ts";
import type { Settings } from "../../core/job/settings.ts";
import { counted, formatBytes, printable } from "../../core/job/text.ts";
import type { Entry } from "../../core/store/index.ts";
import { costOfFiles } from "../../lambda/deployment/cost.ts";
import type { Dispatch } from "../../lambda/deployment/dispatch.ts";
import { executionQueue } from "../../lambda/handlers/executions.ts";
import { advance, enqueue, isCurrentOutput, outputKey, settingsFor, uploadOf } from "../../lambda/steps/runs.ts";
import { say } from "../messages.ts";
import { print } from "../print.ts";
import { inputsOf, REQUESTS_AT_ONCE, statusesOf } from "./input-status.ts";
import { locate, type Target } from "./locate.ts";

export interface SubmitOptions {
  readonly failed?: boolean;
  readonly dryRun?: boolean;
}

/** Queues the inputs that need converting. Returns false if an invalid settings file left any out. */
export async function submit(url: string, options: SubmitOptions): Promise<boolean> {
  const target = await locate(url);
  const { dispatch } = target;
  if ("missing" in dispatch) {
    if (!options.dryRun) throw new ConversionError("input", printable(`cannot submit ${url}: ${dispatch.missing}`));
    say(`assuming the default prefixes and settings: ${dispatch.missing}`);
  }
  const inputs = await inputsOf(target);
  const { due, mistakes } = await dueInputs(target, inputs, options);
  for (const mistake of mistakes) say(`error: ${mistake}; the files that it applies to are left out`);
  if (!options.dryRun && !("missing" in dispatch)) await queueAll(target, dispatch, due);

  const bytes = due.reduce((sum, { size }) => sum + size, 0);
  const amount = `${due.length.toLocaleString("en-US")} of ${counted(inputs.length, "file")}, ${formatBytes(bytes)}`;
  await print([
    ...due.map(({ key, size }) => `${formatBytes(size).padStart(7)}  ${printable(key)}\n`),
    options.dryRun ? `would submit ${amount}, at an estimated ${costOf(target, due)}\n` : `submitted ${amount}\n`,
  ]);
  if (options.dryRun && due.some(({ key }) => /\.b?gz(ip|f)?$/i.test(key))) {
    say("warning: the estimate takes compressed files at their stored size, so it is too low for them");
  }
  return mistakes.length === 0;
}

/** Returns the inputs that need converting, and the errors of invalid settings files, whose inputs are left out. */
export async function dueInputs(target: Target, inputs: readonly Entry[], { failed }: SubmitOptions) {
  const mistakes = new Set<string>();
  const settingsByFolder = new Map<string, Promise<Settings | undefined>>();
  function settingsOf(key: string): Promise<Settings | undefined> {
    const folder = key.slice(0, key.lastIndexOf("/") + 1);
    const settings =
      settingsByFolder.get(folder) ??
      settingsFor(target.deployment, target.input, key).catch((error: unknown) => {
        if (!(error instanceof ConversionError && error.kind === "settings")) throw error;
        mistakes.add(error.message);
        return undefined;
      });
    settingsByFolder.set(folder, settings);
    return settings;
  }

  const statuses = await statusesOf(target, inputs);
  const candidates = statuses.filter(({ status, isQueued }) => (failed ? status === "failed" : !isQueued));
  const due = await pMap(
    candidates,
    async ({ entry, status }) => {
      const settings = await settingsOf(entry.key);
      if (settings === undefined) return [];
      // Convert even if the output is current, as after a change was undone, so that the report agrees with the output.
      if (status !== "succeeded") return [entry];
      const output = await target.output.head(outputKey(target.deployment, entry.key, settings));
      return isCurrentOutput(output, entry, settings) ? [] : [entry];
    },
    { concurrency: REQUESTS_AT_ONCE },
  );
  return { due: due.flat(), mistakes: [...mistakes] };
}

async function queueAll({ input, work }: Target, dispatch: Dispatch, entries: readonly Entry[]): Promise<void> {
  // This id takes the place of an event's sequencer, so that a file which was converted before gets a new execution.
  const submission = crypto.randomUUID();
  const uploads = entries.map(({ key, etag }) => uploadOf(input.bucket, { key, etag }, submission));
  await pMap(uploads, (upload) => enqueue(work, upload), { concurrency: REQUESTS_AT_ONCE });
  await advance(executionQueue(new SFNClient(), work, dispatch));
}

function costOf({ deployment: { memoryBytes }, dispatch }: Target, entries: readonly Entry[]): string {
  const sizes = entries.map(({ size }) => size);
  const dollars = costOfFiles(sizes, { memoryBytes }, "missing" in dispatch ? undefined : dispatch.filesInFlight);
  return `$${dollars.toFixed(dollars > 0 && dollars < 0.1 ? 4 : 2)}`;
}
