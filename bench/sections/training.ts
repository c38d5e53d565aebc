// The Python reader over ten files of sentence pairs, against Arrow and h5py.
import { rm } from "node:fs/promises";
import * as v from "valibot";
import { outputOf } from "../../test/support/program.ts";
import { pythonFile } from "../../test/support/python.ts";
import { type Input, inputOf } from "../inputs.ts";
import { tsv2h5 } from "../measure.ts";
import { type Results, readerCostsSchema } from "../results.ts";
import { say, scratch, script } from "../workspace.ts";
import type { Plan } from "./plan.ts";

const FILES = 10;
/** In each round, at the default size. */
const RANDOM_READS = 200_000;

const namesOf = (stem: string) => Array.from({ length: FILES }, (_, part) => `${stem}-${part}`);

async function convertEach(input: Input, stem: string): Promise<string[]> {
  const contenders = namesOf(stem).map((name) => tsv2h5(input, [], name));
  for (const { command } of contenders) await outputOf(process.execPath, command.slice(1));
  return contenders.map(({ output }) => output);
}

/** At the default size, ten files of 1.8 million rows. Each is made from the same input, and has its own pages. */
export async function* training({ size, runs }: Plan): AsyncGenerator<Results> {
  const input = await inputOf("text", { rows: Math.ceil((size * 18) / 10_000) });
  const arrow = namesOf("pairs.arrow").map(scratch);
  await pythonFile(script("arrow_pairs"), input.path, ...arrow);
  const ours = await convertEach(input, "pairs.h5");
  await outputOf("sync", ["--file-system", scratch("")]);

  say("  reading");
  const readers = [
    ["tsv2h5", ours],
    ["arrow", arrow],
    ["h5py", ours],
  ];
  const reads = Math.ceil((RANDOM_READS * size) / 1e9);
  const printed = await pythonFile(script("training"), `${runs}`, `${reads}`, JSON.stringify(readers));
  await Promise.all([...arrow, ...ours].map((path) => rm(path)));

  const costs = readerCostsSchema;
  const measured = v.parse(v.tuple([costs, costs, costs]), JSON.parse(printed));
  yield {
    training: {
      files: FILES,
      rows: FILES * input.rows,
      bytes: FILES * input.bytes,
      ours: measured[0],
      arrow: measured[1],
      h5py: measured[2],
    },
  };
}
