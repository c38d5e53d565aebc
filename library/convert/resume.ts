// `--skip-existing`: whether an output was made from the same inputs, with the same settings.
import { statSync } from "node:fs";
import { posix } from "node:path";
import { MiB } from "../../core/job/limits.ts";
import { parseS3Url, rejectsName } from "../../core/job/names.ts";
import type { Settings } from "../../core/job/settings.ts";
import { slice } from "../../core/job/source.ts";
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

/** Returns undefined unless tsv2h5 wrote the output, and no origin if the output is damaged or does not say. */
async function recordOf(
  output: string,
  signal?: AbortSignal,
): Promise<{ readonly origin?: string | undefined } | undefined> {
  const url = parseS3Url(output);
  if (url) {
    const store = await storeOf(url.bucket, { signal });
    const { [ORIGIN_FIELD]: origin, [REJECTS_FIELD]: rejects } = (await store.head(url.key))?.metadata ?? {};
    if (origin === undefined) return undefined;
    // A job can fail between writing its output and its rejects file.
    return rejects && !(await store.head(rejectsName(url.key))) ? {} : { origin };
  }
  const file = statSync(output, { throwIfNoEntry: false });
  if (!file?.isFile()) return undefined;
  const { openTable } = await import("../reader/table.ts");
  const table = await openTable(output).catch(() => undefined);
  if (table === undefined) {
    const head = await slice(await openAddress({ path: output, size: file.size }), 0, MiB);
    return head.length === 0 || head.includes("tsv2h5_format") ? {} : undefined;
  }
  table.close();
  return { origin: originOf(table.sources, table.settings) };
}

/** Returns undefined if there is no output, or a file that tsv2h5 did not write: that one only `--force` replaces. */
export async function stateOfOutput(
  { inputs, output }: Job,
  settings: Settings,
  signal?: AbortSignal,
): Promise<"current" | "outdated" | undefined> {
  const record = await recordOf(output, signal);
  if (record === undefined) return undefined;
  const versions: Version[] = [];
  for (const input of inputs) {
    // Ignore errors here: the conversion reports them.
    const located = input.pipe ? undefined : await locate(input, signal).catch(() => undefined);
    versions.push({ name: input.name, fingerprint: located?.fingerprint });
  }
  return record.origin !== undefined && record.origin === originOf(versions, settings) ? "current" : "outdated";
}
