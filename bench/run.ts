// npm run bench. docs/benchmarks.md describes the method.
import { Command } from "commander";
import { describeMachine } from "./machine.ts";
import { someOf, withSharedOptions } from "./options.ts";
import { PUBLISHED_RESULTS, publish } from "./publish.ts";
import { loadResults, mergeResults, PEERS } from "./results.ts";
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
};

const options = withSharedOptions(new Command("npm run bench --"))
  .addOption(someOf("--sections", Object.keys(SECTIONS)))
  .addOption(someOf("--peers", PEERS))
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
