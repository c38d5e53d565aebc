// Finds the outputs whose input is gone. They still count in a dataset, as after Spark has overwritten its parts.
import pMap from "p-map";
import * as v from "valibot";
import { parseS3Url } from "../../core/job/names.ts";
import type { Entry } from "../../core/store/index.ts";
import { REPORT_SUFFIX, reportKey } from "../../lambda/deployment/deployment.ts";
import { outputKey, storedReport } from "../../lambda/steps/runs.ts";
import { REQUESTS_AT_ONCE } from "./input-status.ts";
import type { Target } from "./locate.ts";

export interface Orphan {
  readonly inputKey: string;
  readonly outputKey: string;
}

/** @param inputs all that the target stands for */
export async function orphansOf({ deployment, output, key }: Target, inputs: readonly Entry[]): Promise<Orphan[]> {
  if (inputs.some((input) => input.key === key)) return [];
  const expected = new Set(inputs.map((input) => reportKey(deployment, input.key)));
  // `a.tsv.gz` may have taken the place of `a.tsv`, and with it the output.
  const stems = new Set(inputs.map((input) => outputKey(deployment, input.key, {})));
  const keys = new Set<string>();
  // The folder, since an output's name need not start as its input's does.
  const folder = key.slice(deployment.inputPrefix.length, key.lastIndexOf("/") + 1);
  for await (const entry of output.list(deployment.outputPrefix + folder)) keys.add(entry.key);
  const wanted = reportKey(deployment, key).slice(0, -REPORT_SUFFIX.length);
  const left = [...keys].filter(
    (each) => each.startsWith(wanted) && each.endsWith(REPORT_SUFFIX) && !expected.has(each),
  );

  async function orphanOf(report: string): Promise<Orphan[]> {
    const inputKey = deployment.inputPrefix + report.slice(deployment.outputPrefix.length, -REPORT_SUFFIX.length);
    const stored = v.safeParse(storedReport, (await output.get(report))?.bytes.toString());
    if (!stored.success) return [];
    // A run that failed leaves an earlier run's output, which its report does not name.
    const { output: made, settings = deployment.settings } = stored.output;
    const own = parseS3Url(made?.location ?? "")?.key ?? outputKey(deployment, inputKey, settings);
    const isAnothers = stems.has(outputKey(deployment, inputKey, {}));
    return keys.has(own) && !isAnothers ? [{ inputKey, outputKey: own }] : [];
  }
  return (await pMap(left, orphanOf, { concurrency: REQUESTS_AT_ONCE })).flat();
}
