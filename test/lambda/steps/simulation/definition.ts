// The rules by which the synthesized state machine retries and catches an error.
import { readFileSync } from "node:fs";
import * as v from "valibot";
import type { Random } from "../../../../bench/shapes/random.ts";
import { required } from "../../../../core/job/required.ts";
import { SECOND } from "./clock.ts";

const errorsSchema = v.array(v.string());
const retrierSchema = v.object({
  ErrorEquals: errorsSchema,
  IntervalSeconds: v.number(),
  MaxAttempts: v.number(),
  BackoffRate: v.number(),
  MaxDelaySeconds: v.number(),
  JitterStrategy: v.picklist(["FULL", "NONE"]),
});
const taskSchema = v.object({ Retry: v.optional(v.array(retrierSchema), []) });
const stateSchema = v.object({
  ...taskSchema.entries,
  Catch: v.optional(v.array(v.object({ ErrorEquals: errorsSchema, Next: v.string() })), []),
  ItemProcessor: v.optional(v.object({ StartAt: v.string(), States: v.record(v.string(), taskSchema) })),
});
const definitionSchema = v.pipe(v.string(), v.parseJson(), v.object({ States: v.record(v.string(), stateSchema) }));

export type States = v.InferOutput<typeof definitionSchema>["States"];
export type Retrier = v.InferOutput<typeof retrierSchema>;

/** Returns a new copy of the states that the build synthesized. */
export const synthesizedStates = (): States =>
  v.parse(definitionSchema, readFileSync("dist/state-machine.json", "utf8")).States;

const ruleFor = <Rule extends { ErrorEquals: string[] }>(rules: readonly Rule[], error: string) =>
  rules.find(({ ErrorEquals }) => ErrorEquals.includes(error) || ErrorEquals.includes("States.ALL"));

/** The retriers of a task, or of each task of a Map. */
export function retriersOf(states: States, name: string): Retrier[] {
  const { Retry, ItemProcessor: items } = required(states[name], `the state ${name}`);
  return items ? required(items.States[items.StartAt], `the task of ${name}`).Retry : Retry;
}

/** The state that follows when `name` fails with `error`. */
export function catcherOf(states: States, name: string, error: string): string | undefined {
  return ruleFor(required(states[name], `the state ${name}`).Catch, error)?.Next;
}

/** Follows one task's retries. The function returns the ticks to wait after an error, or undefined to give up. */
export function backoffOf(retriers: readonly Retrier[], random: Random): (error: string) => number | undefined {
  const retries = new Map<Retrier, number>();
  return (error) => {
    const retrier = ruleFor(retriers, error);
    const made = (retrier && retries.get(retrier)) ?? 0;
    if (retrier === undefined || made >= retrier.MaxAttempts) return undefined;
    retries.set(retrier, made + 1);
    const ticks = SECOND * Math.min(retrier.MaxDelaySeconds, retrier.IntervalSeconds * retrier.BackoffRate ** made);
    return retrier.JitterStrategy === "FULL" ? random.below(ticks) : ticks;
  };
}
