// An output's key and S3 metadata. The metadata says where the output came from, and so who may replace it.
import { createHash } from "node:crypto";
import { ConversionError } from "../../../core/job/errors.ts";
import type { Settings } from "../../../core/job/settings.ts";
import { excerpt, printable } from "../../../core/job/text.ts";
import type { Metadata, ObjectHead } from "../../../core/store/index.ts";
import { outputName } from "../../../core/unpacking.ts";
import type { Deployment } from "../../deployment/deployment.ts";
import type { Run } from "../../deployment/payload.ts";

/** What identifies the bytes from which an output is made. */
export type SourceIdentity = Pick<Run, "key" | "etag" | "versionId">;

/** The names of the metadata fields. */
const FIELDS = {
  run: "tsv2h5-run",
  startedAt: "tsv2h5-started-at",
  /** A digest of the source's key, which may itself be too long for metadata. */
  source: "tsv2h5-source",
  /** The start of the source's file name, URL-encoded, for messages. */
  sourceName: "tsv2h5-source-name",
  sourceEtag: "tsv2h5-source-etag",
  /** A digest of the settings. */
  settings: "tsv2h5-settings",
  skippedRows: "tsv2h5-skipped-rows",
} as const;

const NAME_CHARACTERS = 80;

/** Returns the key in the output bucket for an input's output. */
export function outputKey(
  { inputPrefix, outputPrefix }: Pick<Deployment, "inputPrefix" | "outputPrefix">,
  inputKey: string,
  settings: Settings,
): string {
  const nameAt = inputKey.lastIndexOf("/") + 1;
  return outputPrefix + inputKey.slice(inputPrefix.length, nameAt) + outputName(inputKey.slice(nameAt), settings);
}

export function outputMetadata(run: Run, settings: Settings, skippedRows: number): Metadata {
  const name = Array.from(run.key.slice(run.key.lastIndexOf("/") + 1)).slice(0, NAME_CHARACTERS);
  return {
    [FIELDS.run]: run.id,
    [FIELDS.startedAt]: run.startedAt,
    [FIELDS.source]: digest(run.key),
    [FIELDS.sourceName]: new URLSearchParams({ "": name.join("") }).toString().slice(1),
    [FIELDS.sourceEtag]: run.etag,
    [FIELDS.settings]: settingsDigest(settings),
    [FIELDS.skippedRows]: String(skippedRows),
  };
}

/** Whether the output was made from this source with these settings, so that converting again would change nothing. */
export function isCurrentOutput(output: ObjectHead | undefined, source: SourceIdentity, settings: Settings): boolean {
  return isMadeFrom(output, source) && output?.metadata[FIELDS.settings] === settingsDigest(settings);
}

export function isWrittenBy(object: ObjectHead | undefined, run: Run): boolean {
  return object?.metadata[FIELDS.run] === run.id;
}

/** Whether the object exists and was not written by this pipeline. */
export function isForeign(object: ObjectHead | undefined): boolean {
  return object !== undefined && object.metadata[FIELDS.run] === undefined;
}

export function checkRejectsReplaceable(key: string, rejects: ObjectHead | undefined): void {
  if (!isForeign(rejects)) return;
  const problem = `the skipped rows belong in ${printable(key)}, which exists and was not written by this pipeline`;
  throw new ConversionError("output", `${problem}; delete it, or rename this input`);
}

export function hasRejects(output: ObjectHead | undefined): boolean {
  return Number(output?.metadata[FIELDS.skippedRows]) > 0;
}

/**
 * Throws if the existing output must not be replaced: it belongs to another input, this pipeline did not write it, or a
 * later run made it from the same bytes with other settings.
 */
export function checkReplaceable(key: string, output: ObjectHead | undefined, run: Run, settings: Settings): void {
  if (output === undefined) return;
  const { metadata } = output;
  if (metadata[FIELDS.source] !== digest(run.key)) {
    const encodedName = metadata[FIELDS.sourceName];
    const name = encodedName && new URLSearchParams(`=${encodedName}`).get("");
    const origin = name ? `was made from another input, ${excerpt(name)}` : "was not written by this pipeline";
    throw new ConversionError("output", `${printable(key)} exists and ${origin}; delete it, or rename this input`);
  }
  const startedAt = metadata[FIELDS.startedAt];
  const isLater = startedAt !== undefined && Date.parse(startedAt) > Date.parse(run.startedAt);
  if (isLater && isMadeFrom(output, run) && !isCurrentOutput(output, run, settings)) {
    throw new ConversionError("superseded", `a later run has converted ${printable(run.key)} with other settings`);
  }
}

function isMadeFrom(output: ObjectHead | undefined, { key, etag }: SourceIdentity): boolean {
  return output?.metadata[FIELDS.source] === digest(key) && output.metadata[FIELDS.sourceEtag] === etag;
}

/** The digest ignores the order of the fields, and the shard size, which never changes a value. */
function settingsDigest(settings: Settings): string {
  const fields = Object.entries(settings).filter(([name, value]) => name !== "shardSize" && value !== undefined);
  return digest(JSON.stringify(fields.sort(([a], [b]) => (a < b ? -1 : 1))));
}

function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 32);
}
