import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, expect, it } from "vitest";
import { Random } from "../../../../bench/shapes/random.ts";
import { folderStore } from "../../../../core/store/folder.ts";
import type { Store } from "../../../../core/store/index.ts";
import { advance, endedRuns, enqueue, type Queue, queuedRuns } from "../../../../lambda/steps/intake/queue.ts";

const root = mkdtempSync(join(tmpdir(), "tsv2h5-queue-"));
afterAll(() => rmSync(root, { recursive: true }));

const upload = (id: string) => ({ id, key: `input/${id}.tsv`, etag: "e" });

/** A queue over what Step Functions promises of StartExecution. */
function newQueue(filesInFlight: number) {
  const inputs = new Map<string, string>();
  const running = new Set<string>();
  const seen = { started: () => [...inputs.keys()], running, most: 0 };
  const queue: Queue = {
    store: folderStore(root, crypto.randomUUID()),
    filesInFlight,
    createdAt: async () => 0,
    async start(run) {
      if (!inputs.has(run.id)) {
        inputs.set(run.id, run.startedAt);
        seen.most = Math.max(seen.most, running.add(run.id).size);
      }
      return running.has(run.id) && inputs.get(run.id) === run.startedAt ? "running" : "ended";
    },
  };
  const end = (id: string) => running.delete(id) && advance(queue, [id]);
  return { queue, seen, end };
}

const sweep = async (queue: Queue) =>
  advance(
    queue,
    (await endedRuns(queue)).map(({ id }) => id),
  );

it("starts the oldest uploads first, as slots come free", async () => {
  const { queue, seen, end } = newQueue(2);
  for (const id of ["d", "c", "b", "a"]) {
    await enqueue(queue.store, upload(id));
    await advance(queue);
    await sleep(2);
  }
  expect(seen.started()).toEqual(["d", "c"]);
  const runsOf = await queuedRuns(queue.store);
  expect(["d", "a", "z"].map((id) => runsOf(`input/${id}.tsv`))).toEqual([["d"], ["a"], []]);
  await end("c");
  expect([...seen.running]).toEqual(["d", "b"]);
});

it("drops an upload that comes again, while it runs or after it has ended", async () => {
  const { queue, seen, end } = newQueue(1);
  const deliver = (id: string) => enqueue(queue.store, upload(id)).then(() => advance(queue));
  await deliver("a");
  await deliver("a");
  await end("a");
  await deliver("a");
  await deliver("b");
  expect(seen.started()).toEqual(["a", "b"]);
  expect((await queuedRuns(queue.store))("input/a.tsv")).toEqual([]);
});

it("gets a slot back by a sweep when its execution ended unnoticed", async () => {
  const { queue, seen } = newQueue(1);
  await enqueue(queue.store, upload("a"));
  await advance(queue);
  await enqueue(queue.store, upload("b"));
  await sweep(queue);
  expect(seen.started()).toEqual(["a"]);
  seen.running.delete("a");
  await sweep(queue);
  expect(seen.started()).toEqual(["a", "b"]);
});

it.each([1, 2, 3])("keeps to the limit and loses no upload while callers race and die: seed %i", async (seed) => {
  const random = new Random(seed);
  const { queue, seen } = newQueue(3);
  // A call may fail before it has any effect, or after.
  const shaky = async <T>(call: () => Promise<T>) => {
    await sleep(random.below(3));
    if (random.below(25) === 0) throw new Error("lost");
    const answer = await call();
    if (random.below(25) === 0) throw new Error("lost");
    return answer;
  };
  const store: Store = {
    ...queue.store,
    get: (key: string) => shaky(() => queue.store.get(key)),
    put: (...args: Parameters<Store["put"]>) => shaky(() => queue.store.put(...args)),
    remove: (keys: string[]) => shaky(() => queue.store.remove(keys)),
    list: (prefix: string) => queue.store.list(prefix),
  };
  const attempt = (ended: string[]) =>
    advance({ ...queue, store, start: (run) => shaky(() => queue.start(run)) }, ended).catch((error) => {
      if (error.message !== "lost") throw error;
    });

  const ids = Array.from({ length: 30 }, (_, index) => `file-${index}`);
  const calls = [...ids, ...ids.slice(0, 10)].map((id) => enqueue(queue.store, upload(id)).then(() => attempt([])));
  for (let turn = 0; turn < 1000 && seen.started().length < ids.length; turn++) {
    await sleep(5);
    for (const id of [...seen.running]) if (random.below(2) === 0 && seen.running.delete(id)) calls.push(attempt([id]));
    if (turn % 10 === 9) await sweep(queue);
  }
  await Promise.all(calls);
  expect(seen.started().sort()).toEqual(ids.sort());
  expect(seen.most).toBe(3);
});
