import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "../../core/job/settings.ts";
import { drop, newBucket, reportOf, runToEnd, scratchFolder } from "../lambda/steps/bucket.ts";

/** Takes a table through the bucket's steps, with small parts. Gives the report, and the path of a copy of any output. */
export async function convertInBucket(body: string | Uint8Array, settings: Settings) {
  const bucket = newBucket({ settings: { ...settings, extension: "h5" } }, { minPartBytes: 2048 });
  await runToEnd(bucket, await drop(bucket, "input/a.tsv", body));
  const path = join(scratchFolder(), "a.h5");
  writeFileSync(path, bucket.output.objects.get("output/a.h5")?.bytes ?? "");
  return { report: reportOf(bucket, "input/a.tsv"), path };
}
