import type { Run, State } from "../deployment/payload.ts";
import type { RunRound } from "./work/records.ts";

/** How many records are fetched at once where a step needs one from every task. */
export const RECORDS_AT_ONCE = 32;

/** Returns the state that sends the run to a step which has no tasks. */
export function handOver({ run, round }: Pick<State, "run" | "round">, next: State["next"]): State {
  return { run, next, round, tasks: [] };
}

/** Returns the state that begins a round, with the numbers of the tasks to start. */
export function beginRound(run: Run, round: number, record: RunRound): State {
  if (record.does === "index") return { run, next: "shard", round, tasks: [...record.ranges.keys()] };
  if (record.does === "place") return { run, next: "place", round, tasks: [...record.tasks.keys()] };
  const tasks = record.rounds.flatMap((its, range) => (its === round ? [range] : []));
  return { run, next: tasks.length > 0 ? "shard" : "settle", round, tasks };
}
