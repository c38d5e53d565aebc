// How long `verify` and `export` take on an output.
import { rm } from "node:fs/promises";
import { type Input, inputOf } from "../inputs.ts";
import { commandOf, runAndKeep, takeTurns, tsv2h5 } from "../measure.ts";
import type { Results } from "../results.ts";
import { ROOT, scratch } from "../workspace.ts";
import type { Plan } from "./plan.ts";
import { sizeOf } from "./scaling.ts";

export const READING_BACK = ["text", "numbers"] as const;

/** Converts the input, and returns each command's arguments. The caller removes `converted`. */
export async function readingBackTasks(input: Input) {
  const converting = tsv2h5(input);
  await runAndKeep(converting);
  const [converted, output] = [converting.output, scratch("exported.tsv")];
  return { converted, output, tasks: { verify: [input.path, converted], export: [converted, "-o", output] } };
}

export async function* readingBack({ size, runs }: Plan): AsyncGenerator<Results> {
  const measured: NonNullable<Results["readingBack"]> = [];
  for (const shape of READING_BACK) {
    const input = await inputOf(shape, { bytes: size });
    const { converted, output, tasks } = await readingBackTasks(input);
    for (const [task, args] of Object.entries(tasks)) {
      const [ours = []] = await takeTurns([{ label: task, command: commandOf(ROOT, task, ...args), output }], runs);
      measured.push({ task, shape, ...sizeOf(input), ours });
    }
    await rm(converted);
  }
  yield { readingBack: measured };
}
