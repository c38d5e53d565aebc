// How large each layout is, and how fast h5py reads it.
import { rm, stat } from "node:fs/promises";
import * as v from "valibot";
import { required } from "../../core/job/required.ts";
import { outputOf } from "../../test/support/program.ts";
import { pythonFile } from "../../test/support/python.ts";
import { type Input, inputOf } from "../inputs.ts";
import { type Contender, runAndKeep, tsv2h5 } from "../measure.ts";
import { type Results, readCostsSchema, wideCostsSchema } from "../results.ts";
import { scratch, script } from "../workspace.ts";
import type { Plan } from "./plan.ts";
import { rereadingScript, sizeOf } from "./scaling.ts";

async function write(input: Input, contender: Contender, flags?: string) {
  await runAndKeep(contender);
  const layout = { ...sizeOf(input), flags, outputBytes: (await stat(contender.output)).size };
  return { layout, path: contender.output };
}

function convert(input: Input, flags: string) {
  return write(input, tsv2h5(input, flags.split(" ").filter(Boolean), `layout${flags.replace(/\W+/g, "-")}.h5`), flags);
}

/** Times h5py on files of sentence pairs, which take turns. */
async function readCosts(paths: readonly string[], runs: number) {
  await outputOf("sync", ["--file-system", scratch("")]);
  return v.parse(v.array(readCostsSchema), JSON.parse(await pythonFile(script("read_speed"), String(runs), ...paths)));
}

export async function* reads({ size, runs }: Plan): AsyncGenerator<Results> {
  const text = await inputOf("text", { bytes: size });
  // Padding sentences to the longest wastes so much that, at the full size, the conversion would be refused.
  const tenth = await inputOf("text", { bytes: Math.ceil(size / 10) });
  const files = [
    await write(text, rereadingScript(text, ["--single-pass"])),
    await convert(text, ""),
    await convert(text, "--strings packed"),
    await convert(text, "--strings packed --compress gzip"),
    await convert(tenth, "--strings fixed"),
    await convert(tenth, "--strings fixed --compress gzip"),
  ];
  const costs = await readCosts(
    files.map(({ path }) => path),
    runs,
  );
  await Promise.all(files.map(({ path }) => rm(path)));
  yield { reads: files.map(({ layout }, at) => ({ ...layout, costs: required(costs[at], "a file's read costs") })) };

  const wide = await inputOf("wide", { bytes: Math.ceil(size / 10) });
  const wideReads: NonNullable<Results["wideReads"]> = [];
  for (const flags of ["", "--matrix x=2-", "--matrix x=2-:float32", "--matrix x=2-:float32 --compress gzip"]) {
    const { layout, path } = await convert(wide, flags);
    wideReads.push({
      ...layout,
      costs: v.parse(wideCostsSchema, JSON.parse(await pythonFile(script("read_wide"), path))),
    });
    await rm(path);
  }
  yield { wideReads };
}
