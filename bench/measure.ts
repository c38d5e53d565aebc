import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { KiB } from "../core/job/limits.ts";
import { formatBytes } from "../core/job/text.ts";
import { outputOf } from "../test/support/program.ts";
import { pythonFile } from "../test/support/python.ts";
import type { Input } from "./inputs.ts";
import type { Run } from "./results.ts";
import { ROOT, say, scratch, script } from "./workspace.ts";

/** One way to turn an input into `output`, as a whole process. */
export interface Contender {
  readonly label: string;
  readonly command: readonly string[];
  readonly output: string;
}

/** @param build a checkout that has been built */
export const commandOf = (build: string, ...args: string[]): string[] => [
  process.execPath,
  join(build, "dist/cli.js"),
  ...args,
];

export function tsv2h5(
  input: Pick<Input, "path">,
  flags: readonly string[] = [],
  name = "ours.h5",
  build = ROOT,
): Contender {
  const output = scratch(name);
  return {
    label: ["tsv2h5", ...flags].join(" "),
    command: commandOf(build, "convert", input.path, "-o", output, "-q", ...flags),
    output,
  };
}

/** Times a process from start to exit, and leaves its output in place. */
export async function runAndKeep({ label, command, output }: Contender): Promise<Run> {
  await rm(output, { force: true });
  // What an earlier run left for the kernel to write is not this run's to wait for.
  await outputOf("sync", ["--file-system", scratch("")]);
  const usage = scratch("usage.txt");
  const began = performance.now();
  await outputOf("time", ["--format=%M", `--output=${usage}`, ...command], {
    hint: "The benchmarks need GNU time: apt-get install time.",
    env: { PYTHONDONTWRITEBYTECODE: "1" },
  });
  const seconds = Math.round(performance.now() - began) / 1000;
  const peakBytes = Number(await readFile(usage, "utf8")) * KiB;
  say(`  ${label}: ${seconds.toFixed(2)} s, ${formatBytes(peakBytes)}`);
  return { seconds, peakBytes };
}

export async function run(contender: Contender): Promise<Run> {
  const measured = await runAndKeep(contender);
  await rm(contender.output, { force: true });
  return measured;
}

/**
 * Runs the contenders in turn, `rounds` times, so that a slow spell of the machine falls on all alike. Every other
 * round is in reverse, so that none always goes first.
 */
export async function takeTurns(contenders: readonly Contender[], rounds: number): Promise<Run[][]> {
  const turns = contenders.map((contender) => ({ contender, runs: [] as Run[] }));
  for (let round = 0; round < rounds; round++) {
    for (const { contender, runs } of round % 2 === 0 ? turns : turns.toReversed()) runs.push(await run(contender));
  }
  return turns.map(({ runs }) => runs);
}

/** Fails unless every cell is the same. `theirs` is HDF5, or Parquet. */
export async function compareOutputs(ours: string, theirs: string): Promise<void> {
  await pythonFile(script(theirs.endsWith(".parquet") ? "compare_parquet" : "compare"), ours, theirs);
}
