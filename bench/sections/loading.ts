// The Python package against Parquet: loading whole tables, a query, and a scan's memory. With a baseline, also a random
// row's time and the outputs' sizes.
import { rm, stat } from "node:fs/promises";
import * as v from "valibot";
import { outputOf } from "../../test/support/program.ts";
import { pythonFile } from "../../test/support/python.ts";
import { generate } from "../generate.ts";
import { cachedInput, type Input } from "../inputs.ts";
import { run, tsv2h5 } from "../measure.ts";
import { LOADED_SHAPES, type Loading, type Results, timedTaskSchema } from "../results.ts";
import { ROOT, say, scratch, script } from "../workspace.ts";
import { versionOf } from "./baseline.ts";
import type { Plan } from "./plan.ts";

const SHAPES = {
  journeys: { flags: ["--compact"], toParquet: "to_parquet", tasks: ["pandas", "arrow", "duckdb", "polars"] },
  clicks: { flags: ["--compact"], toParquet: "to_parquet", tasks: ["pandas", "arrow"] },
  text: { flags: [], toParquet: "pairs_to_parquet", tasks: ["arrow"] },
} as const;

async function convert(input: Pick<Input, "path">, flags: readonly string[], name: string, build = ROOT) {
  const { command, output } = tsv2h5(input, flags, name, build);
  await outputOf(process.execPath, command.slice(1));
  return output;
}

async function scanPeak(file: string): Promise<number> {
  const command = ["python3", script("streamed_scan"), file];
  return (await run({ label: "a streamed scan", command, output: scratch("nothing") })).peakBytes;
}

/** Each build's reader reads the output that its own converter wrote. */
async function againstBaseline(ours: string, theirs: string, baseline: string, rounds: number) {
  const rowSeconds = { ours: [] as number[], theirs: [] as number[] };
  const turns = [
    async () => rowSeconds.ours.push(Number(await pythonFile(script("random_rows"), ROOT, ours))),
    async () => rowSeconds.theirs.push(Number(await pythonFile(script("random_rows"), baseline, theirs))),
  ];
  for (let round = 0; round < rounds; round++) for (const turn of round % 2 ? turns.toReversed() : turns) await turn();
  const outputBytes = { ours: (await stat(ours)).size, theirs: (await stat(theirs)).size };
  return { version: await versionOf(baseline), rowSeconds, outputBytes };
}

export async function* loading({ size, runs, baseline }: Plan): AsyncGenerator<Results> {
  const measured: Loading[] = [];
  for (const shape of LOADED_SHAPES) {
    const { flags, toParquet, tasks } = SHAPES[shape];
    const input = await cachedInput(`${shape}-${size}-bytes`, ".tsv", (path) => generate(shape, path, { bytes: size }));
    const parquet = scratch("theirs.parquet");
    await pythonFile(script(toParquet), input.path, parquet);
    const ours = await convert(input, flags, "ours.h5");
    const tenth = await convert(input, [...flags, "--limit", `${Math.ceil(input.rows / 10)}`], "tenth.h5");
    const older = baseline && (await convert(input, flags, "baseline.h5", baseline));
    await outputOf("sync", ["--file-system", scratch("")]);

    say(`  loading ${shape}`);
    const printed = await pythonFile(script("loading"), `${runs}`, ours, parquet, ...tasks);
    measured.push({
      shape,
      rows: input.rows,
      bytes: input.bytes,
      tasks: v.parse(v.array(timedTaskSchema), JSON.parse(printed)),
      scanPeakBytes: { tenth: await scanPeak(tenth), whole: await scanPeak(ours) },
      ...(baseline && older && { baseline: await againstBaseline(ours, older, baseline, runs) }),
    });
    await Promise.all([parquet, ours, tenth, ...(older ? [older] : [])].map((path) => rm(path)));
    yield { loading: measured };
  }
}
