import { expect, test } from "vitest";
import { DENIED, type Store } from "../../../../core/store/index.ts";
import { FINAL_ERROR, firstState, RETRYABLE_ERROR, type Run } from "../../../../lambda/deployment/payload.ts";
import { fail, finish, plan, settle, shard } from "../../../../lambda/steps/index.ts";
import { advance, type Bucket, caught, drop, MAP_ERROR, newBucket, reportOf, runToEnd } from "../bucket.ts";
import { readCells } from "../simulation/tables.ts";

const KEY = "input/a.tsv";
const OUTPUT = "output/a.h5";
const REJECTS = "output/a.h5.rejects.tsv";

const table = (word: string, more = "") => `id\tword\n1\t${word}\n${more}`;
const start = (bucket: Bucket, run: Run, until: "shard" | "place" | "finish") =>
  advance(bucket, firstState(run), until);
const withOutput = (bucket: Bucket, changes: Partial<Store>) => ({
  ...bucket,
  output: { ...bucket.output, ...changes },
});

/** The report's status, the output's word, and whatever work is left besides what a review needs. */
async function outcome(bucket: Bucket): Promise<unknown[]> {
  const bytes = bucket.output.objects.get(OUTPUT)?.bytes;
  const word = bytes && (await readCells(bytes, bucket.scratch)).word?.[0];
  const work = [...bucket.work.objects.keys()].filter((key) => !key.endsWith("/success"));
  return [reportOf(bucket, KEY)?.status, word, ...work, ...bucket.output.uploads.keys()];
}

async function convert(bucket: Bucket, body: string, key = KEY): Promise<void> {
  await runToEnd(bucket, await drop(bucket, key, body));
}

const headed = () => newBucket({ settings: { header: true } });

test("A, then B, then A again converts A again, and a bad upload leaves it as it is", async () => {
  const bucket = headed();
  for (const word of ["A", "B", "A"]) {
    await convert(bucket, table(word));
    expect(await outcome(bucket)).toEqual(["succeeded", word]);
  }
  await convert(bucket, table("C", "oops\n"));
  expect(await outcome(bucket)).toEqual(["failed", "A"]);
});

test("a newer upload that completes between an older one's checks and its completion still wins", async () => {
  const bucket = headed();
  const older = await drop(bucket, KEY, table("older"));
  const overtaken = withOutput(bucket, {
    async completeMultipart(...args) {
      await convert(bucket, table("newer"));
      return bucket.output.completeMultipart(...args);
    },
  });
  await runToEnd(overtaken, older);
  expect(await outcome(bucket)).toEqual(["succeeded", "newer"]);
  expect(bucket.announced).toHaveLength(1);
});

test("an older upload that completes between a newer one's checks and its completion is replaced", async () => {
  const bucket = headed();
  const older = await start(bucket, await drop(bucket, KEY, table("older")), "finish");
  const overtaking = withOutput(bucket, {
    async completeMultipart(...args) {
      let completion: ReturnType<Store["completeMultipart"]> | undefined;
      const newer = withOutput(bucket, {
        async completeMultipart(...own) {
          completion ??= bucket.output.completeMultipart(...args);
          expect(await completion).toBe("completed");
          return bucket.output.completeMultipart(...own);
        },
      });
      await runToEnd(newer, await drop(bucket, KEY, table("newer")));
      return completion ?? "lost";
    },
  });
  await finish(overtaking, older);
  expect(await outcome(bucket)).toEqual(["succeeded", "newer"]);
});

test("steps that come after the end change nothing", async () => {
  const bucket = headed();
  const run = await drop(bucket, KEY, table("A"));
  const state = await start(bucket, run, "finish");
  await finish(bucket, state);
  const before = new Map(bucket.output.objects);
  expect([(await plan(bucket, firstState(run))).next, (await finish(bucket, state)).next]).toEqual(["done", "done"]);
  await expect(settle(bucket, { ...state, round: 0 })).rejects.toThrow("the run has ended");
  expect(await fail(bucket, { run, error: MAP_ERROR })).toEqual({ status: "succeeded" });
  expect(bucket.output.objects).toEqual(before);
  expect(await outcome(bucket)).toEqual(["succeeded", "A"]);
});

test("fail reports the success of a finish that died after completing", async () => {
  const bucket = newBucket({ settings: { header: true, badRows: "skip" } });
  const dying = withOutput(bucket, {
    async completeMultipart(...args) {
      await bucket.output.completeMultipart(...args);
      throw new Error("killed");
    },
  });
  await runToEnd(dying, await drop(bucket, KEY, table("A", "oops\n")));
  expect(await outcome(bucket)).toEqual(["succeeded", "A"]);
  expect(bucket.announced).toMatchObject([{ status: "succeeded", rows: 1, skippedRows: 1 }]);
  expect(String(bucket.output.objects.get(REJECTS)?.bytes)).toMatch(/^3\t.*\toops$/m);
});

test("a finish that outlives fail cannot complete", async () => {
  const bucket = headed();
  const run = await drop(bucket, KEY, table("A"));
  const outliving = withOutput(bucket, {
    async completeMultipart(...args) {
      await fail(bucket, { run, error: { Error: "Sandbox.Timedout", Cause: "Task timed out" } });
      return bucket.output.completeMultipart(...args);
    },
  });
  await finish(outliving, await start(bucket, run, "finish"));
  expect(await outcome(bucket)).toEqual(["failed", undefined]);
  expect(reportOf(bucket, KEY)?.error).toEqual({ kind: "fault", message: "Sandbox.Timedout: Task timed out" });
});

test.each(["place", "finish"] as const)("an upload that is lost before %s is begun again", async (step) => {
  const bucket = headed();
  const state = await start(bucket, await drop(bucket, KEY, table("A")), step);
  for (const id of bucket.output.uploads.keys()) await bucket.output.abortMultipart({ key: OUTPUT, id });
  expect((await advance(bucket, state)).round).toBe(state.round + 1);
  expect(await outcome(bucket)).toEqual(["succeeded", "A"]);
});

test("uploads are not begun again for ever", async () => {
  const bucket = headed();
  await runToEnd(withOutput(bucket, { completeMultipart: async () => "lost" }), await drop(bucket, KEY, table("A")));
  expect(await outcome(bucket)).toEqual(["failed", undefined]);
  expect(reportOf(bucket, KEY)?.error?.message).toBe("the output's multipart upload was lost 3 times");
});

test("of two inputs with one output's name, the second to finish fails and names the first", async () => {
  const bucket = headed();
  const csv = await start(bucket, await drop(bucket, "input/a.csv", "id,word\n1,csv\n"), "finish");
  await convert(bucket, table("tsv"));
  await runToEnd(bucket, csv.run, csv);
  expect(await outcome(bucket)).toEqual(["succeeded", "tsv"]);
  expect(reportOf(bucket, "input/a.csv")?.error).toEqual({
    kind: "output",
    message: expect.stringContaining("“a.tsv”"),
  });
});

test("a file that is not ours is refused at plan, for good", async () => {
  const bucket = headed();
  await bucket.output.put(OUTPUT, Buffer.from("someone's own"));
  await expect(plan(bucket, firstState(await drop(bucket, KEY, table("A"))))).rejects.toMatchObject({
    name: FINAL_ERROR,
    message: expect.stringContaining("was not written by this pipeline"),
  });
});

test("a run keeps the settings that it was planned with", async () => {
  const bucket = headed();
  const state = await start(bucket, await drop(bucket, KEY, table("A")), "shard");
  await bucket.input.put("input/tsv2h5.json", Buffer.from('{"extension": 5}'));
  await runToEnd(bucket, state.run, firstState(state.run));
  expect(await outcome(bucket)).toEqual(["succeeded", "A"]);

  await convert(bucket, table("B"));
  expect(reportOf(bucket, KEY)?.error).toEqual({
    kind: "settings",
    message: "input/tsv2h5.json: extension must be letters and digits, such as hf5, not “5”",
  });
});

test("the rejects file goes when a clean upload replaces the output, and stays when an upload fails", async () => {
  const bucket = newBucket({ settings: { header: true, badRows: "skip" } });
  await convert(bucket, table("A", "oops\n"));
  await convert(bucket, "");
  expect([...(await outcome(bucket)), bucket.output.objects.has(REJECTS)]).toEqual(["failed", "A", true]);
  await convert(bucket, table("B"));
  expect([...(await outcome(bucket)), bucket.output.objects.has(REJECTS)]).toEqual(["succeeded", "B", false]);
});

test("a shard's own error reaches the report through the Map, and one that was got over does not", async () => {
  const bucket = newBucket({ settings: { header: true, shardSize: 2 } });
  const { run, round } = await start(bucket, await drop(bucket, KEY, table("A")), "shard");
  const broken = (message: string) => {
    const open = () => ({ size: 12, read: () => Promise.reject(new Error(message)), close: async () => undefined });
    return { ...bucket, input: { ...bucket.input, open } };
  };
  await expect(shard(broken("a blip"), { run, round, task: 0 })).rejects.toMatchObject({ name: RETRYABLE_ERROR });
  await shard(bucket, { run, round, task: 0 });
  await expect(shard(broken("Access Denied"), { run, round, task: 1 })).rejects.toThrow();
  await fail(bucket, { run, error: MAP_ERROR });
  expect(reportOf(bucket, KEY)?.error).toEqual({ kind: "fault", message: "Access Denied" });
  expect(await outcome(bucket)).toEqual(["failed", undefined]);
});

test.each([false, true])(
  "a source that is deleted mid-run ends it as superseded (versioned: %s)",
  async (versioned) => {
    const bucket = newBucket({}, { versioned });
    const state = await start(bucket, await drop(bucket, KEY, table("A")), "shard");
    await bucket.input.remove([KEY]);
    const error = await advance(bucket, state, "place").catch(caught);
    expect(error).toMatchObject({ Error: FINAL_ERROR });
    await fail(bucket, { run: state.run, error: MAP_ERROR });
    expect([...(await outcome(bucket)), ...bucket.announced]).toEqual(["superseded", undefined]);
  },
);

test("an event that could not be sent is sent by the retry", async () => {
  const bucket = headed();
  const state = await start(bucket, await drop(bucket, KEY, table("A")), "finish");
  await expect(finish({ ...bucket, announce: () => Promise.reject(new Error("no bus")) }, state)).rejects.toThrow();
  await finish(bucket, state);
  expect(bucket.announced).toEqual([reportOf(bucket, KEY)]);
});

/** Uploads the same bytes again after a change of settings, and gives the run, which starts after `older`. */
async function dropAgain(bucket: Bucket, older: Run, body: string, settings: object): Promise<Run> {
  await bucket.input.put("input/tsv2h5.json", Buffer.from(JSON.stringify(settings)));
  return { ...(await drop(bucket, KEY, body)), startedAt: new Date(Date.parse(older.startedAt) + 1).toISOString() };
}

test.each([
  ["success", table("A", `${"2\tB\n".repeat(50)}oops\n`), { badRows: "skip" }, ["succeeded", "A"]],
  ["failure", table("A"), { hedaer: false }, ["failed", undefined]],
])("a later run's %s with the same bytes stands, whatever the older run comes to", async (_, body, settings, ends) => {
  const bucket = headed();
  const older = await start(bucket, await drop(bucket, KEY, body), "shard");
  const newer = await dropAgain(bucket, older.run, body, settings);
  await runToEnd(bucket, newer);
  await runToEnd(bucket, older.run, older);
  expect(await outcome(bucket)).toEqual(ends);
  expect(bucket.announced.map(({ runId }) => runId)).toEqual([newer.id]);
});

test("a later run's fault does not stop an older run of the same bytes", async () => {
  const bucket = headed();
  const older = await start(bucket, await drop(bucket, KEY, table("A")), "shard");
  await fail(bucket, { run: await dropAgain(bucket, older.run, table("A"), {}), error: MAP_ERROR });
  await runToEnd(bucket, older.run, older);
  expect(await outcome(bucket)).toEqual(["succeeded", "A"]);
});

test("a task that was killed is reported with the likely remedies", async () => {
  const bucket = headed();
  const { run } = await start(bucket, await drop(bucket, KEY, table("A")), "shard");
  await fail(bucket, { run, error: MAP_ERROR });
  expect(reportOf(bucket, KEY)?.error?.message).toMatch(/out of memory or time.*memory.*shardSize.*shardConcurrency/);
});

test("a source that may not be looked at gets a failed report, but not over a newer upload's", async () => {
  const bucket = headed();
  const head = () => Promise.reject(Object.assign(new Error("access was denied"), { code: DENIED }));
  const denied = { ...bucket, input: { ...bucket.input, head } };
  const first = await drop(bucket, KEY, table("A"));
  const second = await drop(bucket, KEY, table("B"));
  await runToEnd(denied, second);
  await runToEnd(denied, first);
  expect(reportOf(bucket, KEY)).toMatchObject({
    runId: second.id,
    status: "failed",
    error: { kind: "fault", message: "access was denied" },
  });
});

test("a rejects file that is not ours is neither removed nor replaced", async () => {
  const bucket = newBucket({ settings: { header: true, badRows: "skip" } });
  await bucket.output.put(REJECTS, Buffer.from("someone's own"));
  await convert(bucket, table("A"));
  expect(await outcome(bucket)).toEqual(["succeeded", "A"]);
  await convert(bucket, table("B", "oops\n"));
  expect(await outcome(bucket)).toEqual(["failed", "A"]);
  expect(reportOf(bucket, KEY)?.error).toEqual({ kind: "output", message: expect.stringContaining(REJECTS) });
  expect(String(bucket.output.objects.get(REJECTS)?.bytes)).toBe("someone's own");
});
