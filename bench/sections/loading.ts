// The Python package against Parquet: loading whole tables, a query, and a scan's memory.
import { rm } from "node:fs/promises";
import * as v from "valibot";
import { outputOf } from "../../test/support/program.ts";
import { pythonFile } from "../../test/support/python.ts";
import { type Input, inputOf } from "../inputs.ts";
import { run, tsv2h5 } from "../measure.ts";
import { LOADED_SHAPES, type Loading, type Results, timedTaskSchema } from "../results.ts";
import { say, scratch, script } from "../workspace.ts";
import type { Plan } from "./plan.ts";

const SHAPES = {
  journeys: { flags: ["--compact"], toParquet: "to_parquet", tasks: ["pandas", "arrow", "duckdb", "polars"] },
  clicks: { flags: ["--compact"], toParquet: "to_parquet", tasks: ["pandas", "arrow"] },
  text: { flags: [], toParquet: "pairs_to_parquet", tasks: ["arrow"] },
} as const;

async function convert(input: Pick<Input, "path">, flags: readonly string[], name: string) {
  const { command, output } = tsv2h5(input, flags, name);
  await outputOf(process.execPath, command.slice(1));
  return output;
}

async function scanPeak(file: string): Promise<number> {
  const command = ["python3", script("streamed_scan"), file];
  return (await run({ label: "a streamed scan", command, output: scratch("nothing") })).peakBytes;
}

export async function* loading({ size, runs }: Plan): AsyncGenerator<Results> {
  const measured: Loading[] = [];
  for (const shape of LOADED_SHAPES) {
    const { flags, toParquet, tasks } = SHAPES[shape];
    const input = await inputOf(shape, { bytes: size });
    const parquet = scratch("theirs.parquet");
    await pythonFile(script(toParquet), input.path, parquet);
    const ours = await convert(input, flags, "ours.h5");
    const tenth = await convert(input, [...flags, "--limit", `${Math.ceil(input.rows / 10)}`], "tenth.h5");
    await outputOf("sync", ["--file-system", scratch("")]);

    say(`  loading ${shape}`);
    const printed = await pythonFile(script("loading"), `${runs}`, ours, parquet, ...tasks);
    measured.push({
      shape,
      rows: input.rows,
      bytes: input.bytes,
      tasks: v.parse(v.array(timedTaskSchema), JSON.parse(printed)),
      scanPeakBytes: { tenth: await scanPeak(tenth), whole: await scanPeak(ours) },
    });
    await Promise.all([parquet, ours, tenth].map((path) => rm(path)));
    yield { loading: measured };
  }
}
