import { ConversionError } from "../../core/job/errors.ts";
import { excerpt } from "../../core/job/text.ts";
import {
  DEPLOYMENT_DEFAULTS,
  type Deployment,
  folderPrefix,
  prefixesOverlap,
} from "../../lambda/deployment/deployment.ts";

export interface Prefixes {
  readonly inputPrefix?: string;
  readonly outputPrefix?: string;
}

/** The deployment that `replay` stands in for: the defaults, with inputs, outputs and work in one bucket. */
export function oneBucketDeployment(bucket: string, prefixes: Prefixes = {}): Deployment {
  const inputPrefix = folderPrefix(prefixes.inputPrefix ?? DEPLOYMENT_DEFAULTS.inputPrefix);
  const outputPrefix = folderPrefix(prefixes.outputPrefix ?? DEPLOYMENT_DEFAULTS.outputPrefix);
  const { workPrefix } = DEPLOYMENT_DEFAULTS;
  if (
    prefixesOverlap(inputPrefix, outputPrefix) ||
    [inputPrefix, outputPrefix].some((prefix) => prefixesOverlap(prefix, workPrefix))
  ) {
    throw new ConversionError(
      "settings",
      `--input-prefix ${excerpt(inputPrefix)} and --output-prefix ${excerpt(outputPrefix)} must overlap neither each other nor ${workPrefix}`,
    );
  }
  return {
    ...DEPLOYMENT_DEFAULTS,
    inputBucket: bucket,
    inputPrefix,
    outputBucket: bucket,
    outputPrefix,
    workBucket: bucket,
  };
}
