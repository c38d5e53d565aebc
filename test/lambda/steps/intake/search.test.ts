import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { DENIED, type Store } from "../../../../core/store/index.ts";
import type { Run } from "../../../../lambda/deployment/payload.ts";
import { advance, enqueue, type Queue } from "../../../../lambda/steps/intake/queue.ts";
import { queueFromEvent } from "../../../../lambda/steps/intake/receipts.ts";
import { type SEARCH_BUDGET, searchUploads } from "../../../../lambda/steps/intake/search.ts";
import { uploadOf } from "../../../../lambda/steps/intake/trigger.ts";
import { reportEnd, runningReport } from "../../../../lambda/steps/publish/report-file.ts";
import { drop, newBucket, reportOf, runToEnd } from "../bucket.ts";

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;
const KEY = "input/a.tsv";

beforeEach(() => void vi.useFakeTimers({ toFake: ["Date"], now: Date.parse("2026-01-01T00:00:00Z") }));
afterEach(() => void vi.useRealTimers());
const wait = (ms: number) => vi.setSystemTime(Date.now() + ms);

/** A pipeline that is deployed a minute from now, whose runs do nothing but report a success. */
function scene(versioned = false) {
  const bucket = newBucket({}, { versioned });
  const createdAt = Date.now() + MINUTE;
  const runs = new Map<string, Run>();
  const queue: Queue = {
    store: bucket.work,
    filesInFlight: 4,
    createdAt: async () => createdAt,
    async start(run) {
      if (!runs.has(run.id)) await reportEnd(bucket, run, { ...runningReport(bucket, run), status: "succeeded" });
      runs.set(run.id, run);
      return "ended";
    },
  };
  /** Uploads an object, and returns a function that delivers its event. */
  async function upload(key = KEY, body = "a") {
    const { etag = "", versionId } = (await bucket.input.put(key, Buffer.from(body))) ?? {};
    const [announced, eventAt] = [uploadOf("in", { key, etag, versionId }, crypto.randomUUID()), Date.now()];
    return () => queueFromEvent(bucket, announced, eventAt).then(() => advance(queue));
  }
  const converted = () => [...runs.values()].map(({ key }) => key);
  async function sweep(context = bucket, budget?: typeof SEARCH_BUDGET) {
    wait(5 * MINUTE);
    await searchUploads(context, queue, Date.now(), budget).finally(() => advance(queue));
    return converted();
  }
  return { bucket, queue, upload, sweep, converted };
}

function deployed(versioned = false) {
  const made = scene(versioned);
  wait(MINUTE);
  return made;
}

test("finds an upload that sent no event, but not what was there before the deployment or is no input", async () => {
  const { upload, sweep } = scene();
  await upload("input/before.tsv");
  wait(MINUTE);
  for (const key of [KEY, "input/tsv2h5.json", "input/_SUCCESS", "input/x/", "output/a.h5", "inputs.tsv"])
    await upload(key);
  expect(await sweep()).toEqual([KEY]);
  expect(await sweep()).toEqual([KEY]);
});

test("leaves alone the older uploads under a prefix that the stack is given later", async () => {
  const { bucket, upload, sweep } = deployed();
  await upload("other/old.tsv");
  await upload("input/new.tsv");
  // However late the first sweep is, it goes back to the deployment.
  wait(30 * DAY);
  expect(await sweep()).toEqual(["input/new.tsv"]);
  await upload("other/later.tsv");
  const moved = { ...bucket, deployment: { ...bucket.deployment, inputPrefix: "other/" } };
  expect(await sweep(moved)).toEqual(["input/new.tsv", "other/later.tsv"]);
});

test.each([
  ["other bytes", "b", false],
  ["the same bytes", "a", false],
  ["the same bytes as a new version", "a", true],
])("finds %s at a key whose report is of an earlier upload", async (_, body, versioned) => {
  const { upload, sweep } = deployed(versioned);
  await (await upload())();
  wait(3000);
  await upload(KEY, body);
  expect(await sweep()).toEqual([KEY, KEY]);
});

test("finds the same bytes uploaded again while an earlier run of them was under way", async () => {
  const { bucket, upload, sweep } = deployed();
  const earlier = await drop(bucket, KEY, "a");
  wait(3000);
  await upload();
  await reportEnd(bucket, earlier, { ...runningReport(bucket, earlier), status: "succeeded" });
  expect(await sweep()).toEqual([KEY]);
});

test("finds a multipart upload that is dated hours before it appears", async () => {
  const { bucket, upload, sweep } = deployed();
  const modifiedAt = Date.now();
  await sweep();
  wait(DAY / 2);
  await sweep();
  await upload(KEY, "a".repeat(2 ** 21));
  async function* list(prefix: string) {
    for await (const entry of bucket.input.list(prefix)) yield { ...entry, modifiedAt };
  }
  expect(await sweep({ ...bucket, input: { ...bucket.input, list } })).toEqual([KEY]);
});

test("converts once if the event comes after the search, and again for a new upload of the same bytes", async () => {
  const { upload, sweep, converted } = deployed();
  const deliver = await upload();
  await sweep();
  await deliver();
  expect(converted()).toEqual([KEY]);
  await (await upload())();
  expect(converted()).toEqual([KEY, KEY]);
});

test("converts once if the event comes between the search's checks and its write", async () => {
  const { bucket, upload, sweep } = deployed();
  const deliver = await upload();
  const put: Store["put"] = async (key, ...rest) => {
    if (key.includes("receipts/")) await deliver();
    return bucket.work.put(key, ...rest);
  };
  expect(await sweep({ ...bucket, work: { ...bucket.work, put } })).toEqual([KEY]);
});

test("queues an upload whose trigger died after writing its receipt", async () => {
  const { bucket, upload, sweep } = deployed();
  const deliver = await upload();
  const { put } = bucket.work;
  bucket.work.put = (key, ...rest) =>
    key.includes("waiting/") ? Promise.reject(new Error("died")) : put(key, ...rest);
  await expect(deliver()).rejects.toThrow("died");
  bucket.work.put = put;
  expect(await sweep()).toEqual([KEY]);
});

test("does not convert again because a report was deleted", async () => {
  const { bucket, upload, sweep } = deployed();
  await (await upload(KEY, "a".repeat(2 ** 21)))();
  await bucket.output.remove(["output/a.tsv.report.json"]);
  expect(await sweep()).toEqual([KEY]);
  wait(2 * DAY);
  await sweep();
  await bucket.work.remove([...bucket.work.objects.keys()].filter((key) => key.startsWith("work/")));
  expect(await sweep()).toEqual([KEY]);
});

test.each([
  ["its own, from submit", "b", 1],
  ["an earlier upload's", "a", 2],
])("waits for a ticket of the key, which is %s", async (_, body, conversions) => {
  const { bucket, upload, sweep } = deployed();
  await upload(KEY, body);
  await enqueue(bucket.work, { id: "waiting", key: KEY, etag: (await bucket.input.head(KEY))?.etag ?? "" });
  await upload(KEY, "b");
  expect(await sweep()).toHaveLength(1);
  expect(await sweep()).toHaveLength(conversions);
});

test("goes on past an upload that cannot be checked, and comes back to it", async () => {
  const { bucket, upload, sweep, converted } = deployed();
  await upload();
  await upload("input/b.tsv");
  const head: Store["head"] = (key) => (key === KEY ? Promise.reject(new Error("slow down")) : bucket.input.head(key));
  await expect(sweep({ ...bucket, input: { ...bucket.input, head } })).rejects.toThrow("slow down");
  expect(converted()).toEqual(["input/b.tsv"]);
  expect(await sweep()).toEqual(["input/b.tsv", KEY]);
});

test.each([false, true])(
  "gives an upload that may not be read a failed report, after an earlier one: %s",
  async (isSecond) => {
    const { bucket, queue, upload, sweep } = deployed();
    if (isSecond) await (await upload(KEY, "earlier"))();
    wait(MINUTE);
    await upload();
    const denial = Object.assign(new Error("access was denied"), { code: DENIED });
    const denied = { ...bucket, input: { ...bucket.input, head: () => Promise.reject(denial) } };
    const start = vi.spyOn(queue, "start").mockImplementation(async (run) => {
      await runToEnd(denied, run);
      return "ended";
    });
    await sweep(denied);
    await sweep(denied);
    expect(start).toHaveBeenCalledOnce();
    expect(reportOf(bucket, KEY)).toMatchObject({ status: "failed", error: { message: "access was denied" } });
  },
);

test("keeps to its budget in a large bucket, and finds uploads ahead of its cursor and behind it", async () => {
  const { bucket, upload, sweep } = scene();
  for (let n = 100; n < 200; n++) await upload(`input/m/${n}.tsv`);
  wait(MINUTE);
  for (const name of ["x", "y", "z"]) await upload(`input/${name}.tsv`);
  let listed = 0;
  async function* list(prefix: string, after?: string) {
    for await (const entry of bucket.input.list(prefix, after)) if (++listed) yield entry;
  }
  const progress: number[][] = [];
  for (let sweeps = 0; sweeps < 5; sweeps++) {
    listed = 0;
    const found = await sweep({ ...bucket, input: { ...bucket.input, list } }, { listed: 40, checked: 2 });
    progress.push([listed, found.length]);
    if (sweeps === 0) await upload();
  }
  expect(progress).toEqual([
    [40, 0],
    [40, 0],
    [22, 2],
    [1, 3],
    [40, 4],
  ]);
});
