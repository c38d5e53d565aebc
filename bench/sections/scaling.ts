// How time changes with the workers and with the input's size.
import { rm } from "node:fs/promises";
import { type Case, caseInput } from "../cases.ts";
import { type Input, inputOf } from "../inputs.ts";
import { type Contender, compareOutputs, runAndKeep, takeTurns, tsv2h5 } from "../measure.ts";
import type { Results } from "../results.ts";
import { scratch, script } from "../workspace.ts";
import type { Plan } from "./plan.ts";

export const sizeOf = ({ rows, bytes }: Pick<Input, "rows" | "bytes">) => ({ rows, bytes });

export async function* workers({ size, runs }: Plan): AsyncGenerator<Results> {
  const input = await inputOf("text", { bytes: size });
  const [one = [], two = []] = await takeTurns([tsv2h5(input, ["-j", "1"]), tsv2h5(input, ["-j", "2"])], runs);
  yield { workers: { ...sizeOf(input), one, two } };
}

const SCALED: readonly Case[] = ["text", "numbers", "wide", "gzip"];

export async function* scale({ size, runs, shapes }: Plan): AsyncGenerator<Results> {
  const measured: NonNullable<Results["scale"]> = {};
  for (const shape of shapes.filter((name) => SCALED.includes(name))) {
    const [small, large] = [await caseInput(shape, size / 10), await caseInput(shape, size)];
    if (small === undefined || large === undefined) continue;
    const [tenth = [], whole = []] = await takeTurns([tsv2h5(small, small.flags), tsv2h5(large, large.flags)], runs);
    measured[shape] = { ...sizeOf(large), tenth, whole };
  }
  yield { scale: measured };
}

export function rereadingScript({ path, rows }: Input, flags: readonly string[] = []): Contender {
  const output = scratch("rereading.h5");
  return {
    label: "the rereading script",
    command: ["python3", script("rereading"), path, output, `${rows}`, ...flags],
    output,
  };
}

export async function* rereading({ size }: Plan): AsyncGenerator<Results> {
  const measured: NonNullable<Results["rereading"]> = [];
  for (const tenths of [1, 2, 4]) {
    const input = await inputOf("text", { bytes: Math.ceil((size * tenths) / 10) });
    const [ours, theirs] = [tsv2h5(input), rereadingScript(input)];
    measured.push({ ...sizeOf(input), ours: await runAndKeep(ours), theirs: await runAndKeep(theirs) });
    await compareOutputs(ours.output, theirs.output);
    await Promise.all([rm(ours.output), rm(theirs.output)]);
  }
  yield { rereading: measured };
}

export async function* startup({ runs }: Plan): AsyncGenerator<Results> {
  const input = await inputOf("mixed", { bytes: 1000 });
  const idle = { label: "node alone", command: [process.execPath, "--eval", "0"], output: scratch("nothing") };
  const [ours = [], node = []] = await takeTurns([tsv2h5(input), idle], 3 * runs);
  yield { startup: { ...sizeOf(input), ours, node } };
}
