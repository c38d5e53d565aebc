import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { withGrace } from "../../core/job/abort.ts";
import { accessFromEnvironment } from "../../core/job/bucket-access.ts";
import { ConversionError, codeOf, failureOf } from "../../core/job/errors.ts";
import { parseS3Url, type S3Location, s3Url } from "../../core/job/names.ts";
import type { Report } from "../../core/job/report.ts";
import { printable, printableJson } from "../../core/job/text.ts";
import { folderStore } from "../../core/store/folder.ts";
import type { Store } from "../../core/store/index.ts";
import { type Deployment, prefixesOverlap } from "../../lambda/deployment/deployment.ts";
import { type Context, type LogEntry, storesOf } from "../../lambda/steps/index.ts";
import { type Creation, creationsIn, trigger, type Upload, uploadOf } from "../../lambda/steps/runs.ts";
import { interruptibly } from "../interrupt.ts";
import { say } from "../messages.ts";
import { print } from "../print.ts";
import { oneBucketDeployment, type Prefixes } from "./default-deployment.ts";
import { inputsOf } from "./input-status.ts";
import { type Interruption, runLocally } from "./local-run.ts";
import { outcomeOf, sayWarnings } from "./report-text.ts";

export interface ReplayOptions extends Prefixes {
  readonly root?: string;
  readonly json?: boolean;
  readonly quiet?: boolean;
}

/** After Ctrl-C, the run has this long to report its failure and to remove its work objects and parts. */
const CLEAN_UP_MS = 10_000;

interface Signals {
  /** Ctrl-C, which cancels the steps. */
  readonly signal: AbortSignal;
  /** Aborts `CLEAN_UP_MS` after Ctrl-C, and cancels the clean-up too. */
  readonly cleanUpSignal: AbortSignal;
}

/**
 * Converts each upload in an event, in turn. Returns false if any failed.
 * @param subject the path of an event, or the URL of an input or a prefix, for which the event is made
 */
export async function replay(subject: string, options: ReplayOptions): Promise<boolean> {
  const url = parseS3Url(subject);
  const creations = url ? await interruptibly((signal) => creationsAt(url, options, signal)) : await readEvent(subject);
  if (creations.length === 0) say("nothing to convert: the event tells of no new object");
  return interruptibly((signal) =>
    withGrace(
      signal,
      () => CLEAN_UP_MS,
      (cleanUpSignal) => replayAll(creations, options, { signal, cleanUpSignal }),
    ),
  );
}

async function replayAll(creations: readonly Creation[], options: ReplayOptions, signals: Signals): Promise<boolean> {
  const { signal, cleanUpSignal } = signals;
  const storeOf = await storeMaker(options.root, cleanUpSignal);
  const scratch = await mkdtemp(join(tmpdir(), "tsv2h5-replay-"));
  // Do not print the error of a step that Ctrl-C cancelled.
  const log = (entry: LogEntry) => void (options.quiet || signal.aborted || sayStep(entry));
  let succeeded = true;
  try {
    for (const creation of creations) {
      const deployment = oneBucketDeployment(creation.bucket, options);
      const storesUntil = (until: AbortSignal) => storesOf(deployment, (bucket) => storeOf(bucket, until));
      const context = { deployment, ...storesUntil(cleanUpSignal), scratch, log };
      const interruption = { signal, stores: storesUntil(signal) };
      const uploads = await trigger(deployment, interruption.stores.input, creation);
      if (uploads.length === 0) sayIgnored(deployment, creation);
      for (const upload of uploads) {
        const report = await replayOne(context, upload, options, interruption);
        if (report.status !== "succeeded") signal.throwIfAborted();
        await show(report, options);
        succeeded &&= report.status !== "failed";
      }
    }
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
  return succeeded;
}

async function creationsAt(
  { bucket, key }: S3Location,
  options: ReplayOptions,
  signal: AbortSignal,
): Promise<Creation[]> {
  const deployment = oneBucketDeployment(bucket, options);
  const { inputPrefix } = deployment;
  if (!prefixesOverlap(key, inputPrefix))
    throw new ConversionError(
      "settings",
      printable(`${s3Url({ bucket, key })} is not under ${inputPrefix}; see --input-prefix`),
    );
  const input = (await storeMaker(options.root, signal))(bucket, signal);
  const entries = await inputsOf({ deployment, input, key: key.startsWith(inputPrefix) ? key : inputPrefix });
  return entries.map((entry) => ({ bucket, keys: [entry.key], etag: entry.etag }));
}

async function readEvent(path: string): Promise<Creation[]> {
  try {
    return creationsIn(JSON.parse(path === "-" ? await text(process.stdin) : await readFile(path, "utf8")));
  } catch (error) {
    const reason = codeOf(error) === "ENOENT" ? "there is no such file" : failureOf(error).message;
    throw new ConversionError(
      "input",
      printable(`${path}: ${error instanceof SyntaxError ? "not JSON: " : ""}${reason}`),
    );
  }
}

async function storeMaker(
  root: string | undefined,
  cleanUpSignal: AbortSignal,
): Promise<(bucket: string, signal: AbortSignal) => Store> {
  if (root !== undefined) return (bucket, signal) => folderStore(root, bucket, signal);
  const { s3Client, s3Store } = await import("../../core/store/s3.ts");
  const client = s3Client();
  return (bucket, signal) => s3Store(client, bucket, { ...accessFromEnvironment(), signal, cleanUpSignal });
}

async function replayOne(
  context: Context,
  upload: Upload,
  { root }: ReplayOptions,
  interruption: Interruption,
): Promise<Report> {
  const { bucket } = context.input;
  const { key, etag, versionId } = upload;
  const startedAt = new Date().toISOString();

  const head = await interruption.stores.input.head(key);
  if (head === undefined) {
    // A deployment assumes that a missing file was deleted. In a replay, a mistyped key or folder is far likelier.
    const message = root === undefined ? "there is no such object" : `there is no file ${join(root, bucket, key)}`;
    const source = { location: s3Url({ bucket, key }) };
    return { status: "failed", source, warnings: [], timings: { startedAt }, error: { kind: "input", message } };
  }
  // In a folder, use the file's own ETag, since the file is seldom the object from which the event was recorded.
  const object = root === undefined ? { key, etag, versionId } : { key, etag: head.etag };
  // A run that has ended cannot start again, so each replay gets a new run id.
  return runLocally(context, { ...uploadOf(bucket, object, crypto.randomUUID()), startedAt }, interruption);
}

async function show(report: Report, { json }: ReplayOptions): Promise<void> {
  const location = printable(report.source.location);
  sayWarnings(report);
  if (report.status === "failed") say(`error: ${location}: ${outcomeOf(report)}`);
  if (json) await print([`${printableJson(report)}\n`]);
  else if (report.status !== "failed") await print([`${location}: ${outcomeOf(report)}\n`]);
}

function sayStep({ level, step, task, seconds, message }: LogEntry): void {
  const name = task === undefined ? step : `${step} ${task}`;
  say(`  ${name.padEnd(10)} ${seconds.toFixed(2).padStart(6)} s${level === "error" ? `  ${message}` : ""}`);
}

function sayIgnored({ inputPrefix }: Deployment, { bucket, keys: [key] }: Creation): void {
  const reason = key.startsWith(inputPrefix)
    ? "it is not named like a table"
    : `it is not under ${inputPrefix} (see --input-prefix)`;
  say(`${s3Url({ bucket, key })} is ignored: ${reason}`);
}
