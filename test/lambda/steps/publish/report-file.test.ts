import { expect, test } from "vitest";
import type { Report } from "../../../../core/job/report.ts";
import type { Run } from "../../../../lambda/deployment/payload.ts";
import { reportEnd, reportStart, runningReport } from "../../../../lambda/steps/publish/report-file.ts";
import { type Bucket, drop, newBucket, reportOf } from "../bucket.ts";

const KEY = "input/a.tsv";
const end = (bucket: Bucket, run: Run, status: Report["status"], holds?: () => Promise<boolean>) =>
  reportEnd(bucket, run, { ...runningReport(bucket, run), status }, holds);
const outcome = (bucket: Bucket) => [reportOf(bucket, KEY)?.runId, reportOf(bucket, KEY)?.status];

test("a report says running, then how the run ended, and never changes after", async () => {
  const bucket = newBucket();
  const run = await drop(bucket, KEY, "one");
  expect(await reportStart(bucket, run)).toMatchObject({ size: 3 });
  expect(reportOf(bucket, KEY)).toMatchObject({
    status: "running",
    source: { location: "s3://in/input/a.tsv", bytes: 3 },
  });
  await end(bucket, run, "succeeded");
  expect(await reportStart(bucket, run)).toBeUndefined();
  expect((await end(bucket, run, "failed")).status).toBe("succeeded");
  expect(outcome(bucket)).toEqual([run.id, "succeeded"]);
});

test("a run whose source is gone turns its own report to superseded", async () => {
  const bucket = newBucket();
  const run = await drop(bucket, KEY, "one");
  await reportStart(bucket, run);
  await bucket.input.remove([KEY]);
  await end(bucket, run, "failed");
  expect(outcome(bucket)).toEqual([run.id, "superseded"]);
});

test.each([
  ["other bytes", "two", false],
  ["the same bytes as a new version", "one", true],
])("an older run leaves alone the report of an upload of %s", async (_, body, versioned) => {
  const bucket = newBucket({}, { versioned });
  const older = await drop(bucket, KEY, "one");
  const newer = await drop(bucket, KEY, body);
  await reportStart(bucket, newer);
  await expect(reportStart(bucket, older)).rejects.toMatchObject({ kind: "superseded" });
  expect((await end(bucket, older, "succeeded")).status).toBe("superseded");
  expect(outcome(bucket)).toEqual([newer.id, "running"]);
});

test("a newer run that reports between an older one's check and its write still wins", async () => {
  const bucket = newBucket();
  const older = await drop(bucket, KEY, "one");
  await reportStart(bucket, older);
  let newer: Run | undefined;
  await end(bucket, older, "succeeded", async () => {
    newer = await drop(bucket, KEY, "two");
    await end(bucket, newer, "failed");
    return true;
  });
  expect(outcome(bucket)).toEqual([newer?.id, "failed"]);
});

test("a late plan does not put running over the report of another run of the same upload", async () => {
  const bucket = newBucket();
  const first = await drop(bucket, KEY, "one");
  const second = { ...first, id: "second" };
  await end(bucket, first, "succeeded");
  await end(bucket, second, "succeeded");
  await reportStart(bucket, first);
  expect(outcome(bucket)).toEqual(["second", "succeeded"]);
});

test("whatever else stands at the report's key is replaced", async () => {
  const bucket = newBucket();
  await bucket.output.put("output/a.tsv.report.json", Buffer.from("{not a report"));
  const run = await drop(bucket, KEY, "one");
  await reportStart(bucket, run);
  expect(outcome(bucket)).toEqual([run.id, "running"]);
});

test("a plan whose source is deleted while it writes running takes that back itself", async () => {
  const bucket = newBucket();
  const run = await drop(bucket, KEY, "one");
  const put: Bucket["output"]["put"] = async (...args) => {
    await bucket.input.remove([KEY]);
    return bucket.output.put(...args);
  };
  await expect(reportStart({ ...bucket, output: { ...bucket.output, put } }, run)).rejects.toThrow(
    "replaced or deleted",
  );
  expect(outcome(bucket)).toEqual([run.id, "superseded"]);
});
