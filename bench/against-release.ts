// npm run bench:release -- FOLDER: this build against a built checkout of another. It prints a table, and records nothing.
import { rm } from "node:fs/promises";
import { Command } from "commander";
import { caseInput } from "./cases.ts";
import { ORDINARY_SHAPES } from "./generate.ts";
import { inputOf } from "./inputs.ts";
import { memory, spread, table, time } from "./markdown.ts";
import { type Contender, commandOf, takeTurns, tsv2h5 } from "./measure.ts";
import { withSharedOptions } from "./options.ts";
import type { Plan } from "./sections/plan.ts";
import { READING_BACK, readingBackTasks } from "./sections/reading-back.ts";
import { ROOT, say, withScratch } from "./workspace.ts";

const command = withSharedOptions(new Command("npm run bench:release --")).argument("<folder>").parse();
const { size, runs, shapes, file } = command.opts<Omit<Plan, "peers">>();
const builds = [ROOT, ...command.args];
const rows: string[][] = [];

async function compare(task: string, contenderOf: (build: string) => Contender, rounds = runs): Promise<void> {
  say(task);
  const [ours = [], theirs = []] = await takeTurns(builds.map(contenderOf), rounds);
  rows.push([task, time(ours), memory(ours), time(theirs), spread({ ours, theirs })]);
}

await withScratch(async () => {
  const small = await inputOf("mixed", { bytes: 1000 });
  await compare("Start-up", (build) => tsv2h5(small, [], "small.h5", build), 5 * runs);
  for (const shape of shapes) {
    const input = await caseInput(shape, size, file);
    if (input) await compare(shape, (build) => tsv2h5(input, input.flags, "output.h5", build));
  }
  for (const shape of ORDINARY_SHAPES) {
    const input = await inputOf(shape, { bytes: size });
    await compare(`${shape} --compact`, (build) => tsv2h5(input, ["--compact"], "output.h5", build));
  }
  for (const shape of READING_BACK) {
    const { converted, output, tasks } = await readingBackTasks(await inputOf(shape, { bytes: size }));
    for (const [label, args] of Object.entries(tasks))
      await compare(`${label} ${shape}`, (build) => ({ label, command: commandOf(build, label, ...args), output }));
    await rm(converted);
  }
});
console.log(table(["Task", "This build", "Its peak memory", "The other", "The other's time ÷ this build's"], rows));
