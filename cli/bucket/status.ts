import { setTimeout as sleep } from "node:timers/promises";
import { s3Url } from "../../core/job/names.ts";
import { counted, printable, printableJson } from "../../core/job/text.ts";
import { say } from "../messages.ts";
import { print } from "../print.ts";
import { type InputStatus, listInputs, noInputs, statusesOf } from "./input-status.ts";
import { locate, type Target } from "./locate.ts";
import { type Orphan, orphansOf } from "./orphans.ts";
import { outcomeOf, progressText, sayWarnings } from "./report-text.ts";

export interface StatusOptions {
  readonly wait?: boolean;
  readonly json?: boolean;
}

/** How long to wait between polls, and how long an upload's event may take to reach the queue. */
const PATIENCE = { pollMs: 2000, eventMs: 60_000 };
const MAX_SHOWN_RUNNING = 4;

/** Prints each input's status. Returns false if any has failed or, with `wait`, never ended. */
export async function status(url: string, { wait, json }: StatusOptions): Promise<boolean> {
  const target = await locate(url);
  const entries = await listInputs(target);
  const orphans = await orphansOf(target, entries);
  if (entries.length + orphans.length === 0) throw noInputs(target);
  if ("missing" in target.dispatch) say(`reading reports from output/: ${target.dispatch.missing}`);
  const first = await statusesOf(target, entries);
  const statuses = wait ? await untilEnded(target, first) : first;

  await print(statuses.map((input) => `${json ? asJson(target, input) : asLine(input)}\n`));
  await print(orphans.map((orphan) => `${describeOrphan(target, orphan, json)}\n`));
  if (!json) for (const { report } of statuses) if (report) sayWarnings(report);
  if (statuses.length > 1) say(tally(statuses));
  const has = (status: InputStatus["status"]) => statuses.some((input) => input.status === status);
  if (orphans.length > 0)
    say(
      `${counted(orphans.length, "output")} whose input is gone would still be read with the others; nothing was deleted`,
    );
  if (has("unconverted")) say("`tsv2h5 submit` converts files that were there before the pipeline was");
  if (wait && has("running"))
    say("a report says running, but its job has ended; `tsv2h5 submit` converts the file again");
  return !has("failed") && !(wait && (has("unconverted") || has("running")));
}

/** Polls the inputs that have yet to succeed or fail. An input that is deleted meanwhile is left out. */
export async function untilEnded(target: Target, first: readonly InputStatus[], { pollMs, eventMs } = PATIENCE) {
  const deadline = Date.now() + eventMs;
  // Without a deployment there is no queue to check, so a `running` report is believed.
  const hasQueue = !("missing" in target.dispatch);
  const isOpen = ({ status, isQueued }: InputStatus) => {
    if (status === "succeeded" || status === "failed") return false;
    return isQueued || (status === "running" && !hasQueue) || Date.now() < deadline;
  };
  let statuses = first;
  for (let said = ""; statuses.some(isOpen); ) {
    const progress = [tally(statuses), ...progressOfEach(statuses)].join("; ");
    if (progress !== said) say(`waiting: ${progress}`);
    said = progress;
    await sleep(pollMs);

    const before = new Map(statuses.map((input) => [input.entry.key, input]));
    // List the inputs again, since a file may be replaced while we wait for it.
    const entries = (await listInputs(target)).filter(({ key }) => before.has(key));
    const open = entries.filter(({ key, etag }) => {
      const input = before.get(key);
      return input === undefined || input.entry.etag !== etag || isOpen(input);
    });
    for (const input of await statusesOf(target, open)) before.set(input.entry.key, input);
    statuses = entries.flatMap(({ key }) => before.get(key) ?? []);
  }
  return statuses;
}

/** Says how far the first few running inputs are. */
function progressOfEach(statuses: readonly InputStatus[]): string[] {
  return statuses
    .flatMap(({ entry, progress }) => (progress ? [`${printable(entry.key)} ${progressText(progress)}`] : []))
    .slice(0, MAX_SHOWN_RUNNING);
}

function asLine({ status, entry, report, progress }: InputStatus): string {
  const details = [report && outcomeOf(report), progress && progressText(progress)].filter(Boolean).join(", ");
  return [status.padEnd("unconverted".length), printable(entry.key), details].filter(Boolean).join("  ");
}

function asJson({ input }: Target, { status, entry: { key, size, etag }, report, progress }: InputStatus): string {
  const source = { location: s3Url({ bucket: input.bucket, key }), bytes: size, etag };
  return printableJson({ ...(report ?? { status, source }), progress });
}

function describeOrphan({ input, output }: Target, { inputKey, outputKey }: Orphan, json: boolean | undefined): string {
  const [source, made] = [
    s3Url({ bucket: input.bucket, key: inputKey }),
    s3Url({ bucket: output.bucket, key: outputKey }),
  ];
  if (json) return printableJson({ status: "orphaned", source: { location: source }, output: { location: made } });
  return ["orphaned".padEnd("unconverted".length), printable(inputKey), printable(`is gone, but ${made} is left`)].join(
    "  ",
  );
}

function tally(statuses: readonly InputStatus[]): string {
  const counts = new Map<string, number>();
  for (const { status } of statuses) counts.set(status, (counts.get(status) ?? 0) + 1);
  const parts = [...counts].sort().map(([status, count]) => `${count.toLocaleString("en-US")} ${status}`);
  return `${counted(statuses.length, "file")}, ${parts.join(", ")}`;
}
