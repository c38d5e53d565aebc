import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { setImmediate } from "node:timers/promises";
import * as v from "valibot";
import { ExecutionError, StateMachine, type StateMachineDefinition } from "#interpreter";
import { KiB } from "../../core/job/limits.ts";
import { STEP_NAMES, type State, type StepName } from "../../lambda/deployment/payload.ts";

/** Calls the function of one step. */
export type Invoke = (step: StepName, payload: unknown) => Promise<unknown>;

export type Ending = { readonly status: "SUCCEEDED" } | { readonly status: "FAILED"; readonly error: Error };

const MAX_PAYLOAD_BYTES = 256 * KiB;
/** This delay replaces the definition's retry delays, which add up to minutes. */
const RETRY_DELAY_MS = 50;

/** The state machine's definition, as CDK synthesized it when the package was built. */
export async function builtDefinition(): Promise<StateMachineDefinition> {
  return JSON.parse(await readFile(createRequire(import.meta.url).resolve("#dist/state-machine.json"), "utf8"));
}

/** Runs one execution in this process. When it returns, no task is still at work. */
export async function execute(definition: StateMachineDefinition, input: State, invoke: Invoke): Promise<Ending> {
  const atWork = new Set<Promise<unknown>>();
  let stopped = false;
  const drain = () => {
    stopped = true;
    return Promise.allSettled(atWork);
  };

  // After an item has failed, Step Functions starts no more of a Map's items, but the interpreter goes on. If the run
  // has failed, they are skipped. If a Distributed Map took over from an inline one, the next step waits for them.
  const taskOf = (step: StepName) => async (payload: unknown) => {
    if (step === "fail") await drain();
    else if (stopped) return null;
    while (!isFannedOut(step) && atWork.size > 0) await Promise.allSettled(atWork).then(() => setImmediate());
    const call = invoke(step, transmitted(payload)).catch(asLambdaError);
    atWork.add(call);
    return transmitted(await call.finally(() => atWork.delete(call)));
  };

  const tasks = tasksIn(definition.States);
  const overrides = {
    taskResourceLocalHandlers: Object.fromEntries(tasks.map(({ name, step }) => [name, taskOf(step)])),
    retryIntervalOverrides: Object.fromEntries(tasks.map(({ name }) => [name, RETRY_DELAY_MS])),
  };
  try {
    const machine = new StateMachine(definition, { validationOptions: { noValidate: true } });
    await machine.run(transmitted(input), { overrides }).result;
    return { status: "SUCCEEDED" };
  } catch (error) {
    if (error instanceof ExecutionError && error.cause instanceof Error)
      return { status: "FAILED", error: error.cause };
    throw error;
  } finally {
    await drain();
  }
}

const isFannedOut = (step: StepName) => step === "shard" || step === "place";

/** Lists a definition's tasks, including those inside Maps. The last word of a task's name is its step. */
export function tasksIn(
  states: StateMachineDefinition["States"],
): { name: string; step: StepName; resource: string }[] {
  return Object.entries(states).flatMap(([name, state]) => {
    if (state.Type === "Map") return tasksIn(state.ItemProcessor?.States ?? {});
    if (state.Type !== "Task") return [];
    return [{ name, step: v.parse(v.picklist(STEP_NAMES), name.split(" ").at(-1)), resource: state.Resource }];
  });
}

/** Passes a value through JSON and checks its size, as Step Functions does between states. The interpreter does not. */
function transmitted(value: unknown) {
  const json = JSON.stringify(value ?? null);
  if (Buffer.byteLength(json) <= MAX_PAYLOAD_BYTES) return JSON.parse(json);
  const error = new Error(`a state's payload is larger than the limit of ${MAX_PAYLOAD_BYTES} bytes`);
  throw Object.assign(error, { name: "States.DataLimitExceeded", isRetryable: false, isCatchable: false });
}

/** Step Functions sees a function's error as its name, with Lambda's description of it as the cause. */
function asLambdaError(thrown: unknown): never {
  const { name, message } = thrown instanceof Error ? thrown : new Error(String(thrown));
  throw Object.assign(new Error(JSON.stringify({ errorType: name, errorMessage: message })), { name });
}
