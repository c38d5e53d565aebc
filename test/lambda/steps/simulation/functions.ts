// Lambda and S3 at their worst.

import type { Store } from "../../../../core/store/index.ts";
import type { Context } from "../../../../lambda/steps/index.ts";
import { type Clock, MINUTE } from "./clock.ts";
import { type Fate, type Fault, faultyStore } from "./faulty-store.ts";
import type { FunctionName, World } from "./world.ts";

/** A function's code. `fate` is for its calls to services other than S3. */
export type Code<Answer> = (context: Context, fate: Fate) => Promise<Answer>;

const FAULTS: readonly Fault[] = ["fail", "lose the answer", "repeat", "cut"];
const MISHAPS = ["dies", "runs twice", "runs late", "outlives its timeout", "loses its answer"];
/** About as long as a conversion that meets no trouble. */
export const STALL_TICKS = 300;
/** Long enough for any other run to start and end. */
const LONG_STALL_TICKS = 8 * MINUTE;
/** A function stalls no more from this age on, so that it is over within Lambda's 15 minutes. */
const OLD_AGE = 14 * MINUTE;

const timeout = () => Object.assign(new Error("Task timed out"), { name: "Sandbox.Timedout" });

/** Each build has a shard format of its own, so an output is damaged if a run mixes two. */
function inFormatOf(build: number, work: Store): Store {
  const recode = (bytes: Uint8Array) => bytes.map((byte) => byte ^ build);
  async function* recoded(body: AsyncIterable<Uint8Array>) {
    for await (const piece of body) yield recode(piece);
  }
  const differs = (key: string) => build > 0 && key.includes("/shards/");
  return {
    ...work,
    upload: (key, body, options) => work.upload(key, differs(key) ? recoded(body) : body, options),
    open(key, pin) {
      const source = work.open(key, pin);
      if (!differs(key)) return source;
      return { ...source, read: (into, at) => source.read(into, at).then(() => into.set(recode(into))) };
    },
  };
}

/** Now and then a completion gives no answer and goes on for minutes, and an abort does not stop it. */
function withSlowCompletions({ bucket, clock, completing, random, weather, count }: World, output: Store): Store {
  return {
    ...output,
    async completeMultipart(multipart, parts, condition) {
      if (completing.has(multipart.id)) throw new Error("simulated fault: a completion is in flight");
      if (!bucket.output.uploads.has(multipart.id) || !random.oneIn(2 * weather.mishap))
        return output.completeMultipart(multipart, parts, condition);
      const copy = bucket.output.copyMultipart(multipart);
      completing.add(multipart.id);
      const land = async () => {
        const wasAborted = !bucket.output.uploads.has(multipart.id);
        const isCompleted = (await output.completeMultipart(copy, parts, condition)) === "completed";
        if (isCompleted && wasAborted) count("a completion lands after an abort");
        await output.abortMultipart(isCompleted ? multipart : copy);
        completing.delete(multipart.id);
      };
      clock.spawn(clock.sleep(random.below(random.oneIn(2) ? STALL_TICKS : 5 * MINUTE)).then(land));
      throw new Error("simulated fault: a completion gave no answer");
    },
  };
}

/** One copy of a function, which is killed after `life` calls. */
function copyOf<Answer>(world: World, name: FunctionName, code: Code<Answer>, life = Infinity) {
  const { clock, random, weather } = world;
  const oldAt = clock.now + OLD_AGE;
  let calls = 0;
  const fate =
    (sleep: Clock["sleep"], isOutput: boolean): Fate =>
    async (isWrite) => {
      // The races that matter lie between a check and the write to the output bucket that relies on it.
      const stalls = random.oneIn(isOutput && isWrite ? weather.stall : 20 * weather.stall);
      const isLong = stalls && random.oneIn(3);
      if (isLong && isOutput && isWrite) world.onLongStall?.();
      const ticks = random.below(isLong ? LONG_STALL_TICKS : stalls ? STALL_TICKS : 3);
      await sleep(1 + Math.max(0, Math.min(ticks, oldAt - clock.now)));
      // A killed step has no further effect, even from its catch blocks.
      if (++calls > life) return "fail";
      const fault = (random.oneIn(weather.fault) && FAULTS[random.below(FAULTS.length)]) || "none";
      if (fault !== "none") world.count(`a call: ${fault}`);
      return fault;
    };
  const context = world.contextOf(name);
  const faulty = (sleep: Clock["sleep"]) => ({
    ...context,
    input: faultyStore(context.input, fate(sleep, false)),
    output: faultyStore(withSlowCompletions(world, context.output), fate(sleep, true)),
    work: inFormatOf(world.builds.get(name) ?? 0, faultyStore(context.work, fate(sleep, false))),
  });
  return clock
    .attend((sleep) => code(faulty(sleep), fate(sleep, false)))
    .finally(() => {
      if (calls > life) throw timeout();
    });
}

export async function invoke<Answer>(world: World, name: FunctionName, code: Code<Answer>): Promise<Answer> {
  const { clock, random, weather } = world;
  const refusal = world.sleepers.call(name);
  if (refusal) throw refusal;
  const mishap = random.oneIn(weather.mishap) ? random.pick(MISHAPS) : undefined;
  if (mishap) world.count(`a step ${mishap}`);
  const stray = (after: number) =>
    clock.spawn(clock.sleep(after).then(() => copyOf(world, name, code).catch(() => undefined)));

  if (mishap === "runs twice") stray(random.below(5));
  if (mishap === "runs late") stray(random.below(random.oneIn(2) ? STALL_TICKS : LONG_STALL_TICKS));
  if (mishap === "outlives its timeout") {
    stray(0);
    await clock.sleep(random.below(30));
    throw timeout();
  }
  const answer = await copyOf(world, name, code, mishap === "dies" ? random.below(25) : Infinity);
  if (mishap === "loses its answer") throw timeout();
  return answer;
}
