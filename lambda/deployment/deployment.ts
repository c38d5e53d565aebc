import * as v from "valibot";
import { bucketAccessSchema } from "../../core/job/bucket-access.ts";
import { GiB, MiB } from "../../core/job/limits.ts";
import { settingsSchema } from "../../core/job/settings.ts";

/** The environment variable in which every function finds its `Deployment`, as JSON. */
export const DEPLOYMENT_VARIABLE = "TSV2H5_DEPLOYMENT";

/** Where one deployment reads and writes, and what its functions can hold. A prefix is empty or ends in `/`. */
export const deploymentSchema = v.object({
  inputBucket: v.string(),
  inputPrefix: v.string(),
  outputBucket: v.string(),
  outputPrefix: v.string(),
  workBucket: v.string(),
  workPrefix: v.string(),
  /** What the requests to each bucket carry. */
  access: v.optional(v.object({ input: bucketAccessSchema, output: bucketAccessSchema, work: bucketAccessSchema })),
  settings: settingsSchema,
  memoryBytes: v.number(),
  /** Room in `/tmp` for the shard function. */
  scratchBytes: v.number(),
  maxInputBytes: v.optional(v.number()),
});

export type Deployment = Readonly<v.InferOutput<typeof deploymentSchema>>;

/** What a deployment has where it is given nothing else. New accounts allow 3,008 MiB of memory at most. */
export const DEPLOYMENT_DEFAULTS = {
  inputPrefix: "input/",
  outputPrefix: "output/",
  workPrefix: "work/",
  settings: {},
  memoryBytes: 2048 * MiB,
  scratchBytes: 4 * GiB,
} as const satisfies Partial<Deployment>;

/** A prefix as a deployment holds it: `input` means the folder `input/`. */
export function folderPrefix(prefix: string): string {
  return prefix === "" || prefix.endsWith("/") ? prefix : `${prefix}/`;
}

/** Whether one key can lie under both prefixes. */
export function prefixesOverlap(a: string, b: string): boolean {
  return a.startsWith(b) || b.startsWith(a);
}

export const REPORT_SUFFIX = ".report.json";

/** The key, in the output bucket, of an input's report. */
export function reportKey(deployment: Pick<Deployment, "inputPrefix" | "outputPrefix">, inputKey: string): string {
  return `${deployment.outputPrefix}${inputKey.slice(deployment.inputPrefix.length)}${REPORT_SUFFIX}`;
}
