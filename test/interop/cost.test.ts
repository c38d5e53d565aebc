// The cost model's counts, against what the deployed functions really ask of S3 and CloudWatch.
import * as v from "valibot";
import { expect, onTestFinished, test } from "vitest";
import { generateBuffer } from "../../bench/generate.ts";
import { s3Store } from "../../core/store/s3.ts";
import { createStack } from "../../infra/stack.ts";
import { IDLE, RUN_METRICS, usageOf } from "../../lambda/deployment/cost.ts";
import { startCloud } from "../support/cloud.ts";
import { startMinio } from "../support/minio.ts";
import type { S3Request } from "../support/policy-gate.ts";
import { appWith, deployed } from "../support/template.ts";
import { startWebhook } from "../support/webhook.ts";

const stack = deployed(createStack(appWith()));
const BUCKET = "pipelinebucket";

/** S3 bills a listing as it does a PUT, and a deletion not at all. */
function billed(requests: readonly S3Request[]): { put: number; get: number } {
  const paid = requests.filter(({ method, action }) => method !== "DELETE" && action !== "s3:DeleteObject");
  const get = paid.filter(({ action }) => action.startsWith("s3:GetObject")).length;
  return { put: paid.length - get, get };
}

const metricsSchema = v.object({
  _aws: v.object({ CloudWatchMetrics: v.array(v.object({ Metrics: v.array(v.object({ Name: v.string() })) })) }),
});

const metricsIn = (logs: readonly unknown[]) =>
  new Set(
    logs
      .flatMap((line) => (v.is(metricsSchema, line) ? line._aws.CloudWatchMetrics : []))
      .flatMap(({ Metrics }) => Metrics.map(({ Name }) => Name)),
  );

test.each([
  { name: "a small run", bytes: 1000, shards: 1, tolerance: 0 },
  // The model does not follow how each large object is cut into parts.
  { name: "a run of two full-size shards", bytes: 250_000_000, shards: 2, tolerance: 0.05 },
])("the model counts the requests, invocations and metrics of $name", async ({ bytes, shards, tolerance }) => {
  const webhook = await startWebhook();
  onTestFinished(() => void webhook.stop());
  const minio = await startMinio({ webhook: webhook.url });
  onTestFinished(minio.stop);
  await minio.createBuckets(BUCKET, "pipelineworkbucket");
  await minio.notify(BUCKET, "input/");
  const cloud = await startCloud(minio, stack);
  onTestFinished(cloud.stop);
  const bucket = s3Store(minio.client, BUCKET);

  async function usedBy(name: string, event: unknown) {
    await cloud.invoke(name, event);
    await cloud.idle();
    const { s3Requests, invocations, logs } = cloud.observed;
    return { ...billed(s3Requests.splice(0)), invoked: invocations.splice(0), metrics: metricsIn(logs.splice(0)).size };
  }
  const sweepIn = (minutes: number) =>
    usedBy("watch", { "detail-type": "Scheduled Event", time: new Date(Date.now() + minutes * 60_000).toISOString() });

  // The first sweep also sets up the search.
  await sweepIn(0);
  const idle = await sweepIn(1);
  await bucket.put("input/a.tsv", generateBuffer("text", { bytes }));
  const run = await usedBy("trigger", await webhook.next());
  const reviewing = await sweepIn(31);

  const callsOf = (step: string) => run.invoked.filter((name) => name === step).length;
  const outputBytes = (await bucket.head("output/a.h5"))?.size ?? 0;
  const modelled = usageOf({ shards: callsOf("shard"), placeTasks: callsOf("place"), outputBytes });
  const counted = {
    put: run.put + reviewing.put - idle.put,
    get: run.get + reviewing.get - idle.get,
  };
  expect(callsOf("shard")).toBe(shards);
  expect(idle).toMatchObject({ put: IDLE.sweep.put, get: IDLE.sweep.get, metrics: IDLE.metrics });
  expect(run.metrics).toBe(RUN_METRICS);
  expect(run.invoked).toHaveLength(modelled.invocations);
  for (const kind of ["put", "get"] as const) {
    const message = `${counted[kind]} ${kind} requests were made, and ${modelled[kind]} modelled`;
    expect(Math.abs(modelled[kind] / counted[kind] - 1), message).toBeLessThanOrEqual(tolerance);
  }
});
