// npm run bench:large: full-size inputs, checked cell by cell, within their memory limits.
import { rm, stat } from "node:fs/promises";
import { Command } from "commander";
import { GiB } from "../core/job/limits.ts";
import { formatBytes } from "../core/job/text.ts";
import { pythonFile } from "../test/support/python.ts";
import { inputOf } from "./inputs.ts";
import { describeMachine } from "./machine.ts";
import { run, runAndKeep, tsv2h5 } from "./measure.ts";
import { PUBLISHED_RESULTS, publish } from "./publish.ts";
import { mergeResults, type Results } from "./results.ts";
import { sizeOf } from "./sections/scaling.ts";
import { WIDE_COLUMNS } from "./shapes/rows.ts";
import { say, script, withScratch } from "./workspace.ts";

const PAIR_ROWS = 18_000_000;
const WIDE_ROWS = 5600;
const MAX_PAIRS_MEMORY = 400e6;
const MAX_MEMORY_GROWTH = 1.5;
const MAX_ANNDATA_MEMORY = 1e9;

function expectUnder(what: string, bytes: number, limit: number): void {
  say(`${bytes < limit ? "ok" : "FAILED"}: ${what} is ${formatBytes(bytes)}, and its limit ${formatBytes(limit)}`);
  if (bytes >= limit) process.exitCode = 1;
}

async function pairs(scale: number): Promise<Results> {
  const rows = Math.round(PAIR_ROWS * scale);
  const tenth = await run(tsv2h5(await inputOf("text", { rows: Math.round(rows / 10) }), ["-j", "2"]));
  const input = await inputOf("text", { rows });
  const contender = tsv2h5(input, ["-j", "2"]);
  const whole = await runAndKeep(contender);
  expectUnder("peak memory", whole.peakBytes, MAX_PAIRS_MEMORY);
  expectUnder("peak memory, set against a tenth of the rows,", whole.peakBytes, MAX_MEMORY_GROWTH * tenth.peakBytes);
  const marks = [2 * GiB, 4 * GiB].map((mark) => String(Math.round(mark * scale)));
  const singledOut = await pythonFile(script("check_pairs"), input.path, contender.output, ...marks);
  say(
    `ok: h5py reads every cell, and one at a time the rows around bytes ${marks.join(" and ")}: ${singledOut.trim()}`,
  );
  const { size: outputBytes } = await stat(contender.output);
  await rm(contender.output);
  return { large: { ...sizeOf(input), outputBytes, whole, tenth } };
}

async function anndata(scale: number): Promise<Results> {
  const input = await inputOf("wide", { rows: Math.ceil(WIDE_ROWS * scale) }, true);
  const contender = tsv2h5(input, ["--anndata"], "ours.h5ad");
  const measured = await runAndKeep(contender);
  expectUnder("peak memory", measured.peakBytes, MAX_ANNDATA_MEMORY);
  await pythonFile(script("check_anndata"), input.path, contender.output);
  say("ok: anndata.read_h5ad gives every value and name");
  return { anndata: { ...sizeOf(input), columns: WIDE_COLUMNS, run: measured } };
}

const { scale, results } = new Command("npm run bench:large --")
  .option("--scale <fraction>", "of the full number of rows", Number, 1)
  .option("--results <file>", "where results are merged; only the default updates the docs", PUBLISHED_RESULTS)
  .parse()
  .opts<{ readonly scale: number; readonly results: string }>();

await mergeResults(results, await describeMachine());
await withScratch(async () => {
  for (const check of [pairs, anndata]) await mergeResults(results, await check(scale));
});
await publish(results);
