// A run's progress. It is stored in the names of work objects, so reading it needs only permission to list the work
// bucket.
import type { Run, State } from "../../deployment/payload.ts";
import type { Context } from "../context.ts";
import { PROGRESS, progressKey, resultsFolder } from "./records.ts";
import { WorkArea } from "./work-area.ts";

/** The steps that take long, in the order in which they can follow each other in one round. */
const LONG_STEPS = ["unpack", "shard", "place"] as const;

export interface Progress {
  readonly step: (typeof LONG_STEPS)[number];
  readonly round: number;
  /** How many tasks the step has in this round, and how many have ended. Unpack is one task. */
  readonly tasks: number;
  readonly done: number;
}

/** Records the step that a run is about to take, if it is one of `LONG_STEPS`. */
export async function noteProgress(context: Context, { run, next, round, tasks }: State): Promise<void> {
  if (!LONG_STEPS.some((step) => step === next)) return;
  await new WorkArea(context, run).write(progressKey(round, next, next === "unpack" ? 1 : tasks.length), null);
}

/** Returns undefined before a run's first long step, and once it has ended. */
export async function progressOf(
  context: Pick<Context, "work" | "deployment">,
  run: Pick<Run, "id">,
): Promise<Progress | undefined> {
  const work = new WorkArea(context, run);
  const begun = (await work.names(PROGRESS)).flatMap((name) => {
    const [round, named, tasks] = name.slice(PROGRESS.length).split("/");
    return LONG_STEPS.filter((step) => step === named).map((step) => ({
      step,
      round: Number(round),
      tasks: Number(tasks),
    }));
  });
  const latest = begun
    .sort((a, b) => a.round - b.round || LONG_STEPS.indexOf(a.step) - LONG_STEPS.indexOf(b.step))
    .at(-1);
  if (latest === undefined) return undefined;
  return { ...latest, done: latest.step === "unpack" ? 0 : (await work.names(resultsFolder(latest.round))).length };
}
