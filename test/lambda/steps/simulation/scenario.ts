import { Random } from "../../../../bench/shapes/random.ts";
import { STEP_NAMES } from "../../../../lambda/deployment/payload.ts";
import type { Context } from "../../../../lambda/steps/index.ts";
import { queuedRuns } from "../../../../lambda/steps/intake/queue.ts";
import { uploadOf } from "../../../../lambda/steps/intake/trigger.ts";
import { type Bucket, newBucket } from "../bucket.ts";
import { Clock, MINUTE, SECOND } from "./clock.ts";
import { type States, synthesizedStates } from "./definition.ts";
import { STALL_TICKS } from "./functions.ts";
import { EVENT_ATTEMPTS, Machine, PERSISTENT } from "./machine.ts";
import { checkPromises, type History, KEY, OUTPUT } from "./promises.ts";
import { Sleepers } from "./sleep.ts";
import { type Workload, workloadOf } from "./tables.ts";
import { DENIALS, denying, withDenials } from "./unreadable.ts";
import type { FunctionName, Weather, World } from "./world.ts";

const NEVER = 2 ** 25;
const CALM: Weather = { fault: NEVER, stall: 4, mishap: NEVER, attempts: 3 };
const WEATHERS: readonly Weather[] = [
  CALM,
  { fault: 100, stall: 4, mishap: 8, attempts: 7 },
  { fault: 30, stall: 6, mishap: 4, attempts: 7 },
  { fault: 60, stall: 3, mishap: 4, attempts: 2 },
  { fault: 15, stall: 6, mishap: 3, attempts: 3 },
];

const FUNCTIONS: readonly FunctionName[] = [...STEP_NAMES, "trigger", "watch"];
const MAX_SWEEPS = 500;
const STATES = synthesizedStates();

export interface Options {
  readonly folder: string;
  readonly count?: (what: string) => void;
  /** Changes what a function is given, to plant a bug in what it does. */
  readonly plant?: (context: Context, name: FunctionName) => Context;
  /** Another state machine, to plant a bug in its rules. */
  readonly states?: States;
}

/** Races a few uploads of one key through the real functions, and throws unless the bucket ends as it promises to. */
export async function simulate(seed: number, options: Options): Promise<void> {
  const { folder, count = () => undefined, plant, states = STATES } = options;
  const workload = workloadOf(seed);
  const random = new Random(seed);
  const bucket = newBucket({ settings: workload.settings }, workload.stores, folder);
  const weather = WEATHERS[random.below(WEATHERS.length)] ?? CALM;
  const builds = new Map<FunctionName, number>();
  const input = withDenials(bucket.input);
  const contextOf = (name: FunctionName) => {
    const context = { ...bucket, input, build: `build-${builds.get(name) ?? 0}` };
    return plant?.(context, name) ?? context;
  };
  const clock = new Clock();
  const rareRandom = new Random(-seed);
  // The sweep calls watch every five minutes, so that never goes inactive.
  const asleep = rareRandom.oneIn(3) ? FUNCTIONS.filter((name) => name !== "watch" && rareRandom.oneIn(2)) : [];
  const sleepers = new Sleepers(asleep, clock, rareRandom);
  const world: World = {
    ...{ bucket, contextOf, clock, random, rareRandom, weather, states, sleepers, builds, count },
    completing: new Set(),
  };
  const filesInFlight = random.oneIn(4) ? 1 + random.below(2) : 8;
  const machine = new Machine(world, filesInFlight);
  const history: History = { changes: [], outputs: watchOutputs(bucket), isCalm: weather === CALM, filesInFlight };

  await clock.run(() => {
    clock.spawn(makeChanges(world, machine, workload, history));
    return sweepUntilRest(world, machine);
  });
  await checkPromises(world, machine, history);
}

/** Returns a list that gains every output that is ever in the bucket. */
function watchOutputs({ output }: Bucket): History["outputs"] {
  const outputs: History["outputs"] = [];
  const { completeMultipart } = output;
  output.completeMultipart = async (...args) => {
    const completion = completeMultipart(...args);
    const found = output.objects.get(OUTPUT);
    if (found && found.bytes !== outputs.at(-1)?.bytes) outputs.push({ runId: found.metadata["tsv2h5-run"], ...found });
    return completion;
  };
  return outputs;
}

/** Sweeps until one that came a whole interval after everything else had ended leaves the queue empty. */
async function sweepUntilRest({ bucket, clock, random }: World, machine: Machine): Promise<void> {
  const hasNotes = () => [...bucket.work.objects.keys()].some((key) => key.startsWith("queue/ended/"));
  const isAtRest = async () => clock.busy === 1 && !hasNotes() && (await queuedRuns(bucket.work))(KEY).length === 0;
  await clock.sleep(random.below(5 * MINUTE));
  for (let sweeps = 0, wasAtRest = false; sweeps < MAX_SWEEPS; sweeps++) {
    const gotThrough = await machine.watch({ "detail-type": "Scheduled Event", time: Date.now() }, 1);
    if (gotThrough && wasAtRest && (await isAtRest())) return;
    wasAtRest = await isAtRest();
    await clock.sleep(5 * MINUTE);
  }
  throw new Error("the pipeline never comes to rest");
}

/** Gives the functions a new build, one by one and in any order. */
function deploy({ builds, clock, random, count }: World, build: number): void {
  count("deployments");
  const [start, length] = [random.below(STALL_TICKS), 1 + random.below(STALL_TICKS)];
  for (const name of FUNCTIONS) {
    const update = () => builds.set(name, Math.max(build, builds.get(name) ?? 0));
    clock.spawn(clock.sleep(start + random.below(length)).then(update));
  }
}

async function makeChanges(world: World, machine: Machine, { tables }: Workload, { changes }: History): Promise<void> {
  const { bucket, clock, random, rareRandom } = world;
  for (let left = 1 + random.below(4); left > 0; left--) {
    // Either at any time, or just when it hurts most: between some run's checks and its write.
    const stall = new Promise<void>((begun) => {
      world.onLongStall = begun;
    });
    const waitsForStall = changes.length > 0 && random.oneIn(2);
    const lastChangeAt = clock.now;
    await (waitsForStall
      ? Promise.race([stall, clock.sleep(5000)])
      : clock.sleep(random.below(random.oneIn(2) ? 80 : 2000)));
    const table = changes.length > 0 && random.oneIn(10) ? undefined : tables[random.below(tables.length)];
    const isRepeat = changes.some((change) => change.table === table);
    if (table === undefined) {
      await bucket.input.remove([KEY]);
      changes.push({});
      continue;
    }
    const denied = rareRandom.oneIn(8) ? rareRandom.pick(DENIALS) : undefined;
    const { etag = "", versionId } = (await bucket.input.put(KEY, table.bytes, { metadata: denying(denied) })) ?? {};
    const object = { key: KEY, etag, ...(versionId && { versionId }) };
    const submitted = random.oneIn(6) ? uploadOf("in", object, `submit ${changes.length}`) : undefined;
    const upload = uploadOf("in", object, String(changes.length));
    changes.push({ table, etag, submitted, denied });
    if (random.oneIn(8)) deploy(world, changes.length);

    // Events come late, twice, out of order or never. But S3's dates cannot tell two uploads of the same bytes apart
    // within two seconds, and then only the event can.
    const mayBeLost = !isRepeat || clock.now - lastChangeAt > 2 * SECOND;
    const eventAt = Math.floor(Date.now() / 1000) * 1000;
    const later = (action: () => Promise<void>) => {
      const delay = random.below(random.oneIn(12) ? 15 * MINUTE : random.oneIn(4) ? 500 : 10);
      clock.spawn(clock.sleep(delay).then(action));
    };
    const deliveries = mayBeLost && random.oneIn(8) ? 0 : random.oneIn(10) ? 2 : 1;
    if (deliveries === 0) world.count(`an ${denied ? "unreadable " : ""}upload sends no event`);
    for (let delivery = 0; delivery < deliveries; delivery++)
      later(() => machine.trigger(upload, eventAt, mayBeLost ? EVENT_ATTEMPTS : PERSISTENT));
    if (submitted) later(() => machine.submit(submitted));
  }
}
