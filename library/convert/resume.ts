// `--skip-existing`: whether an output was made from the same inputs, with the same settings.
import { existsSync, statSync } from "node:fs";
import { posix } from "node:path";
import { parseS3Url, rejectsName } from "../../core/job/names.ts";
import type { Settings } from "../../core/job/settings.ts";
import type { Metadata } from "../../core/store/index.ts";
import { fingerprintOf, openAddress, storeOf } from "../inputs/locations.ts";
import { locate } from "../inputs/open.ts";
import type { Job } from "./jobs.ts";

/** An output in S3 has its origin in this field of its metadata, so that it need not be downloaded to be judged. */
const ORIGIN_FIELD = "tsv2h5-origin";
/** An output in S3 has this field if a rejects file belongs beside it. */
export const REJECTS_FIELD = "tsv2h5-rejects";
/** Settings that only select inputs, name outputs or affect speed. */
const NO_EFFECT_ON_CONTENTS = ["member", "extension", "shardSize"];

interface Version {
  readonly name: string;
  readonly fingerprint?: string | undefined;
}

/** A digest of what an output is made from, or undefined if an input has no fingerprint. */
function originOf(inputs: readonly Version[], settings: Settings): string | undefined {
  if (inputs.some(({ fingerprint }) => fingerprint === undefined)) return undefined;
  const fields = Object.entries(settings).filter(([name]) => !NO_EFFECT_ON_CONTENTS.includes(name));
  return fingerprintOf(
    inputs.map(({ name, fingerprint }) => [posix.basename(name), fingerprint]),
    fields.sort(([a], [b]) => (a < b ? -1 : 1)),
  );
}

export function originMetadata(inputs: readonly Version[], settings: Settings): Metadata {
  return { [ORIGIN_FIELD]: originOf(inputs, settings) ?? "unknown" };
}

interface OutputRecord {
  /** Absent if the output is damaged, does not say, or lacks its rejects file. */
  readonly origin?: string | undefined;
  /** Whether tsv2h5 wrote it, and it holds nothing else. */
  readonly isReplaceable: boolean;
}

async function recordOf(output: string, signal?: AbortSignal): Promise<OutputRecord> {
  const url = parseS3Url(output);
  if (url) {
    const store = await storeOf(url.bucket, { signal });
    const { [ORIGIN_FIELD]: origin, [REJECTS_FIELD]: rejects } = (await store.head(url.key))?.metadata ?? {};
    if (origin === undefined) return { isReplaceable: false };
    // A job can fail between writing its output and its rejects file.
    return { isReplaceable: true, origin: rejects && !(await store.head(rejectsName(url.key))) ? undefined : origin };
  }
  const file = statSync(output, { throwIfNoEntry: false });
  if (!file?.isFile()) return { isReplaceable: false };
  const { isSealed, openTable } = await import("../reader/index.ts");
  const isReplaceable = file.size === 0 || (await isSealed(await openAddress({ path: output, size: file.size })));
  const table = await openTable(output).catch(() => undefined);
  table?.close();
  const lacksRejects = table?.sources.some(({ rejectedRows }) => rejectedRows) && !existsSync(rejectsName(output));
  return { isReplaceable, origin: table && !lacksRejects ? originOf(table.sources, table.settings) : undefined };
}

/** Returns undefined if there is no output, or an outdated file that only `--force` may replace. */
export async function stateOfOutput(
  { inputs, output }: Job,
  settings: Settings,
  signal?: AbortSignal,
): Promise<"current" | "outdated" | undefined> {
  const record = await recordOf(output, signal);
  if (record.origin === undefined) return record.isReplaceable ? "outdated" : undefined;
  const versions: Version[] = [];
  for (const input of inputs) {
    // Ignore errors here: the conversion reports them.
    const located = input.pipe ? undefined : await locate(input, signal).catch(() => undefined);
    versions.push({ name: input.name, fingerprint: located?.fingerprint });
  }
  if (record.origin === originOf(versions, settings)) return "current";
  return record.isReplaceable ? "outdated" : undefined;
}
