// npm run bench. docs/benchmarks.md describes the method.
import { Command, InvalidArgumentError, Option } from "commander";
import { CASES } from "./cases.ts";
import { parseSize } from "./generate.ts";
import { describeMachine } from "./machine.ts";
import { PUBLISHED_RESULTS, publish } from "./publish.ts";
import { loadResults, mergeResults, PEERS } from "./results.ts";
import { baseline } from "./sections/baseline.ts";
import { compact } from "./sections/compact.ts";
import { lists } from "./sections/lists.ts";
import { loading } from "./sections/loading.ts";
import type { Plan, Section } from "./sections/plan.ts";
import { readingBack } from "./sections/reading-back.ts";
import { reads } from "./sections/reads.ts";
import { rereading, scale, startup, workers } from "./sections/scaling.ts";
import { shapes } from "./sections/shapes.ts";
import { sparse } from "./sections/sparse.ts";
import { training } from "./sections/training.ts";
import { say, withScratch } from "./workspace.ts";

const SECTIONS: Readonly<Record<string, Section>> = {
  startup,
  shapes,
  workers,
  scale,
  readingBack,
  rereading,
  compact,
  sparse,
  reads,
  training,
  loading,
  lists,
  baseline,
};

function someOf(flag: string, known: readonly string[]): Option {
  return new Option(`${flag} <a,b>`, `some of ${known.join(", ")}; or none`).default(known, "all").argParser((text) => {
    const chosen = text === "none" ? [] : text.split(",");
    if (chosen.every((name) => known.includes(name))) return chosen;
    throw new InvalidArgumentError(`Choose from ${known.join(", ")}.`);
  });
}

function count(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number, 1 or more.");
}

const options = new Command("npm run bench --")
  .addOption(someOf("--sections", Object.keys(SECTIONS)))
  .addOption(someOf("--shapes", CASES))
  .addOption(someOf("--peers", PEERS))
  .option("--size <bytes>", "of each input, such as 50M", parseSize, 1e9)
  .option("--runs <n>", "rounds of paired runs", count, 5)
  .option("--file <path>", "a TSV to repeat to size, as the shape file")
  .option("--baseline <folder>", "a built checkout of another release, to measure against")
  .option("--results <file>", "where results are merged; only the default updates the docs", PUBLISHED_RESULTS)
  .parse()
  .opts<Plan & { readonly sections: readonly string[]; readonly results: string }>();

if (options.sections.length > 0) await mergeResults(options.results, await describeMachine());
await withScratch(async () => {
  for (const [name, section] of Object.entries(SECTIONS).filter(([name]) => options.sections.includes(name))) {
    say(`section ${name}`);
    for await (const fresh of section(options, await loadResults(options.results))) {
      await mergeResults(options.results, fresh);
    }
  }
});
await publish(options.results);
