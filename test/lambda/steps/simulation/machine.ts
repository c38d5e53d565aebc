// The services around the steps: Step Functions, and EventBridge calling trigger and watch.
import { REPORTED_ERROR } from "../../../../lambda/deployment/dispatch.ts";
import { FINAL_ERROR, firstState, type Run, type State } from "../../../../lambda/deployment/payload.ts";
import { type Context, fail } from "../../../../lambda/steps/index.ts";
import { advance, enqueue, type Queue } from "../../../../lambda/steps/intake/queue.ts";
import { queueFromEvent } from "../../../../lambda/steps/intake/receipts.ts";
import type { Upload } from "../../../../lambda/steps/intake/trigger.ts";
import { type Watched, watch } from "../../../../lambda/steps/intake/watch.ts";
import { caught, MAP_ERROR, STEPS } from "../bucket.ts";
import { EPOCH, MINUTE, SECOND } from "./clock.ts";
import { backoffOf, catcherOf, retriersOf } from "./definition.ts";
import { type Fate, faultyCall } from "./faulty-store.ts";
import { type Code, invoke, STALL_TICKS } from "./functions.ts";
import { NotReadyError } from "./sleep.ts";
import type { FunctionName, World } from "./world.ts";

interface Execution {
  readonly run: Run;
  status: "RUNNING" | "SUCCEEDED" | "FAILED" | "ABORTED";
}

/** Where in an execution a function is called. */
interface Caller {
  readonly execution: Execution;
  readonly state: string;
}

/** So many attempts that a function gets through in the end. */
export const PERSISTENT = 200;
/** Lambda's own, for a function that an event calls. */
export const EVENT_ATTEMPTS = 3;

export class Machine {
  readonly executions = new Map<string, Execution>();
  mostAtOnce = 0;
  /** The states that ended a run because their function was still asleep. */
  readonly impatient: string[] = [];
  readonly #world: World;
  readonly #filesInFlight: number;

  constructor(world: World, filesInFlight: number) {
    this.#world = world;
    this.#filesInFlight = filesInFlight;
  }

  async trigger(upload: Upload, eventAt: number, attempts: number): Promise<void> {
    const code: Code<void> = async (context, fate) => {
      const { id } = await queueFromEvent(context, upload, eventAt);
      if (id !== upload.id) this.#world.count("an event comes after the search found its upload");
      await advance(this.#queue(context, fate));
    };
    await this.#retried("trigger", code, attempts).catch(() => this.#world.count("an event is a dead letter"));
  }

  submit(upload: Upload): Promise<void> {
    const code: Code<void> = (context, fate) =>
      enqueue(context.work, upload).then(() => advance(this.#queue(context, fate)));
    return this.#retried("trigger", code, PERSISTENT);
  }

  /** Returns whether watch got through. */
  watch(event: Watched, attempts: number): Promise<boolean> {
    return this.#retried("watch", (context, fate) => watch(context, this.#queue(context, fate), event), attempts).then(
      () => true,
      () => false,
    );
  }

  #queue({ work }: Context, fate: Fate): Queue {
    return {
      store: work,
      filesInFlight: this.#filesInFlight,
      createdAt: () => faultyCall(fate, false, async () => EPOCH),
      start: (run) => faultyCall(fate, true, async () => this.#start(run)),
    };
  }

  #start(run: Run): "running" | "ended" {
    const known = this.executions.get(run.id);
    if (known) return known.status === "RUNNING" && known.run.startedAt === run.startedAt ? "running" : "ended";
    const execution: Execution = { run, status: "RUNNING" };
    this.executions.set(run.id, execution);
    const running = [...this.executions.values()].filter(({ status }) => status === "RUNNING");
    this.mostAtOnce = Math.max(this.mostAtOnce, running.length);
    this.#world.count("executions");
    this.#world.clock.spawn(this.#execute(execution).then((status) => this.#end(execution, status)));
    return "running";
  }

  async #end(execution: Execution, status: Exclude<Execution["status"], "RUNNING">): Promise<void> {
    const { clock, random, count } = this.#world;
    if (execution.status !== "RUNNING") return;
    execution.status = status;
    if (status === "ABORTED") count("an execution is stopped");
    if (random.oneIn(10)) return count("an execution's end sends no event");
    await clock.sleep(random.below(10));
    const detail = { name: execution.run.id, status, input: firstState(execution.run), error: REPORTED_ERROR };
    await this.watch({ "detail-type": "Step Functions Execution Status Change", detail }, EVENT_ATTEMPTS);
  }

  async #execute(execution: Execution): Promise<"SUCCEEDED" | "FAILED"> {
    const { clock, random, weather } = this.#world;
    const { run } = execution;
    const task = <Answer>(name: FunctionName, code: Code<Answer>, attempts = weather.attempts) =>
      this.#retried(name, code, attempts, { execution, state: name });
    try {
      for (let state = firstState(run), turn = 0; state.next !== "done"; turn++) {
        const now = state;
        const { next, round } = now;
        if (turn === 1 && random.oneIn(8 * weather.mishap))
          clock.spawn(clock.sleep(random.below(2 * STALL_TICKS)).then(() => this.#end(execution, "ABORTED")));
        if (next === "shard" || next === "place") {
          const call = (state: string, n: number) =>
            this.#retried(next, (context) => STEPS[next](context, { run, round, task: n }), weather.attempts, {
              execution,
              state,
            });
          await this.#fanOut(this.#fanOutState(next, now.tasks.length), now.tasks, call);
          state = { ...now, next: next === "shard" ? "settle" : "finish" };
        } else {
          state = await task<State>(next, (context) => STEPS[next](context, now));
        }
      }
      return "SUCCEEDED";
    } catch (error) {
      if (execution.status !== "RUNNING") return "FAILED";
      // Fail meets the same troubles, but gets through in the end: without it nothing could write the report.
      const ending = task("fail", (context) => fail(context, { run, error: caught(error) }), PERSISTENT);
      const { status } = await ending.catch((thrown: unknown) => {
        if (execution.status === "RUNNING") throw thrown;
        return { status: "failed" };
      });
      return status === "failed" ? "FAILED" : "SUCCEEDED";
    }
  }

  /** These tables have few tasks, so a fan-out may be run as if it had more. */
  #fanOutState(step: string, tasks: number): string {
    const kinds = [...(tasks === 1 ? ["single"] : []), "each inline", "each"];
    return `${this.#world.rareRandom.pick(kinds)} ${step}`;
  }

  /** As in Step Functions, the first failure ends the Map and hides its cause, while the other functions run on. */
  async #fanOut(
    state: string,
    tasks: readonly number[],
    call: (state: string, task: number) => Promise<null>,
  ): Promise<void> {
    const items = tasks.map((task) => call(state, task));
    this.#world.clock.spawn(Promise.allSettled(items));
    await Promise.all(items).catch((error: unknown) => {
      const catcher = error instanceof NotReadyError && catcherOf(this.#world.states, state, error.name);
      if (catcher && catcher !== "fail") return this.#fanOut(catcher, tasks, call);
      this.#world.hasMapFailed = true;
      // A fan-out of few tasks is no Distributed Map, and passes the error on.
      if (this.#world.random.oneIn(2)) throw error;
      throw Object.assign(new Error(MAP_ERROR.Cause), { name: MAP_ERROR.Error });
    });
  }

  /** A task that finds its function asleep follows the state machine's own rules. Other errors get `attempts`. */
  async #retried<Answer>(name: FunctionName, code: Code<Answer>, attempts: number, caller?: Caller) {
    const { clock, random, rareRandom, states, count } = this.#world;
    const execution = caller?.execution;
    const backoff = caller && backoffOf(retriersOf(states, caller.state), rareRandom);
    for (let attempt = 1; ; ) {
      if (execution && execution.status !== "RUNNING") throw new Error("the execution has ended");
      try {
        return await invoke(this.#world, name, code);
      } catch (error) {
        if (error instanceof NotReadyError) count(`asleep: ${caller?.state ?? name}`);
        if (error instanceof NotReadyError && caller && backoff) {
          const ticks = backoff(error.name);
          if (ticks === undefined) {
            if ((catcherOf(states, caller.state, error.name) ?? "fail") === "fail") this.impatient.push(caller.state);
            throw error;
          }
          await clock.sleep(ticks);
          continue;
        }
        if (attempt === attempts || (execution && caught(error).Error === FINAL_ERROR)) throw error;
        await clock.sleep(random.below(Math.min(MINUTE, SECOND * 2 ** attempt++)));
      }
    }
  }
}
