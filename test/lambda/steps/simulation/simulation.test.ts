// A range of seeds, or one: SIMULATION_SEEDS=1-100000 npx vitest run test/lambda/steps/simulation -t "every race"
import { expect, test, vi } from "vitest";
import { isDenied, type Store } from "../../../../core/store/index.ts";
import type { Context } from "../../../../lambda/steps/index.ts";
import { scratchFolder } from "../bucket.ts";
import { retriersOf, type States, synthesizedStates } from "./definition.ts";
import { forget } from "./memo.ts";
import { type Options, simulate } from "./scenario.ts";
import { SEEDS_PER_WORKLOAD } from "./tables.ts";
import { DENIAL } from "./unreadable.ts";
import type { FunctionName } from "./world.ts";

vi.mock("../../../../core/engine/index.ts", async (original) =>
  (await import("./memo.ts")).rememberingEngine(await original()),
);
vi.mock("../../../../lambda/steps/work/record-format.ts", async (original) =>
  (await import("./memo.ts")).recordsInMemory(await original()),
);
// With shard files remembered, a step needs no folder of its own and reads no file.
vi.mock("../../../../lambda/steps/work/scratch-folder.ts", async () => {
  const { shardFiles } = await import("./memo.ts");
  return {
    withFolder: ({ scratch }: Context, use: (folder: string) => Promise<unknown>) => use(scratch),
    piecesOfFile: (path: string) => [shardFiles.get(path)],
  };
});

const range = (first: number, last: number) => Array.from({ length: last - first + 1 }, (_, index) => first + index);

/** Twenty seeds of each of the first workloads. */
const someSeeds = (workloads: number) =>
  range(0, workloads - 1).flatMap((workload) => range(1, 20).map((seed) => workload * SEEDS_PER_WORKLOAD + seed));

/** Each of these once ended wrong. */
const FAILED_ONCE: readonly number[] = [1482, 1646, 1964, 2328, 2492, 7320, 34475, 419848];

const [first, last = first] = process.env.SIMULATION_SEEDS?.split("-").map(Number) ?? [];
const SEEDS = first && last ? range(first, last) : [...someSeeds(10), ...FAILED_ONCE];
const PROGRESS_EVERY = 1000;
const NO_TIME_LIMIT = 0;

test(
  "every race ends with the newest upload's exact output, or with a failed report and the previous output",
  async () => {
    const folder = scratchFolder();
    const counts: Record<string, number> = {};
    const count = (what: string) => {
      counts[what] = (counts[what] ?? 0) + 1;
    };
    const failures: string[] = [];
    for (const seed of SEEDS) {
      await simulate(seed, { folder, count }).catch((error: unknown) => {
        failures.push(`seed ${seed}: ${error}`);
        console.error(failures.at(-1));
      });
      if (seed % PROGRESS_EVERY === 0) console.log(`up to seed ${seed}, ${failures.length} failed`);
    }
    if (first) console.table(Object.fromEntries(Object.entries(counts).sort()));
    expect(failures).toEqual([]);
  },
  NO_TIME_LIMIT,
);

test("a seed gives the same run every time, whether or not the engine's work is remembered", async () => {
  const folder = scratchFolder();
  const trace = async (before: () => void) => {
    const events: string[] = [];
    for (const seed of range(1, 10)) {
      before();
      await simulate(seed, { folder, count: (what) => events.push(what) });
    }
    return events;
  };
  const fresh = await trace(forget);
  expect(fresh.length).toBeGreaterThan(100);
  expect(await trace(() => undefined)).toEqual(fresh);
});

const changing =
  (bucket: "input" | "output" | "work", change: (store: Store) => Partial<Store>): Options["plant"] =>
  (context) => ({ ...context, [bucket]: { ...context[bucket], ...change(context[bucket]) } });

const damaged = (bytes: Uint8Array) => Buffer.from(Buffer.from(bytes).toString("latin1").replace("xx", "xy"), "latin1");

/** Gives a function denials that it cannot tell from other faults. */
const blindToDenials =
  (blind: FunctionName): Options["plant"] =>
  (context, name) => {
    const head: Store["head"] = (key) =>
      context.input.head(key).catch((error: unknown) => Promise.reject(isDenied(error) ? new Error(DENIAL) : error));
    return name === blind ? { ...context, input: { ...context.input, head } } : context;
  };

const PLANTED: readonly [bug: string, broken: RegExp, plant: Options["plant"]][] = [
  ["a search that stops at an unreadable upload", /never comes to rest/, blindToDenials("watch")],
  ["a fail that must read the source", /access was denied/, blindToDenials("fail")],
  [
    "an unconditional complete",
    /never replaces a newer/,
    changing("output", (output) => ({ completeMultipart: (upload, parts) => output.completeMultipart(upload, parts) })),
  ],
  [
    "an unconditional report",
    /report is/,
    changing("output", (output) => ({
      put: (key, bytes, options) => output.put(key, bytes, { ...options, condition: undefined }),
    })),
  ],
  [
    "a part that is damaged",
    /every output is exact/,
    changing("output", (output) => ({ putPart: (upload, n, bytes) => output.putPart(upload, n, damaged(bytes)) })),
  ],
  [
    "a search that finds nothing",
    /report is the newest/,
    changing("input", (input) => ({ list: () => input.list("nothing/") })),
  ],
  [
    "receipts that are not read",
    /converted once/,
    changing("work", (work) => ({
      get: async (key) => (key.includes("/receipts/") ? undefined : work.get(key)),
      put: (key, bytes, options) => work.put(key, bytes, key.includes("/receipts/") ? {} : options),
    })),
  ],
  [
    "builds that read each other's work",
    /every output is exact|only a bad row fails/,
    (context) => ({ ...context, build: "any" }),
  ],
  [
    "a review that overlooks a late completion",
    /a failed run leaves the previous output/,
    (context, name) => {
      const get: Store["get"] = async (key) => (key.endsWith("/success") ? undefined : context.work.get(key));
      return name === "watch" ? { ...context, work: { ...context.work, get } } : context;
    },
  ],
];

async function isCaught(broken: RegExp, bug: Omit<Options, "folder">): Promise<boolean> {
  const folder = scratchFolder();
  const catches = (seed: number) =>
    simulate(seed, { folder, ...bug }).then(
      () => false,
      (error: unknown) => broken.test(String(error)),
    );
  for (const seed of someSeeds(50)) if (await catches(seed)) return true;
  return false;
}

test.each(PLANTED)("the simulation catches %s", async (_, broken, plant) => {
  expect(await isCaught(broken, { plant })).toBe(true);
});

const isForSleep = ({ ErrorEquals }: { ErrorEquals: string[] }) => ErrorEquals.includes("Lambda.ENINotReadyException");

const retrying = (state: string, MaxAttempts: number) => (states: States) => {
  for (const retrier of retriersOf(states, state).filter(isForSleep)) retrier.MaxAttempts = MaxAttempts;
};

test.each([
  ["a serial step that does not wait", retrying("plan", 0)],
  ["a single task that does not wait", retrying("single shard", 0)],
  ["a Distributed Map that waits only two minutes", retrying("each place", 6)],
  ["a fail that does not wait", retrying("fail", 0)],
  [
    "an inline Map that gives up waiting",
    (states: States) => states["each inline shard"]?.Catch.find(isForSleep)?.ErrorEquals.splice(0),
  ],
])("the simulation catches %s for a sleeping function", async (_, change) => {
  const states = synthesizedStates();
  change(states);
  expect(await isCaught(/a sleeping function fails no run|the function is not ready/, { states })).toBe(true);
});
